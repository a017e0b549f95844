//! Moré and Thuente's line search (ACM Trans. Math. Softw. 1994), with SciPy's settings.

/// The share of the first slope that a step must gain, and the share that may be left.
const SUFFICIENT: f64 = 1e-3;
const CURVATURE: f64 = 0.9;
/// A bracket narrower than this share of the step ends the search.
const TIGHT: f64 = 0.1;
const MAX_TRIALS: usize = 20;

#[derive(Clone, Copy)]
pub struct Trial {
    pub step: f64,
    pub value: f64,
    pub slope: f64,
}

impl Trial {
    /// The same, on the function less a line of this slope.
    fn tilted(self, slope: f64) -> Self {
        Self { value: self.value - slope * self.step, slope: self.slope - slope, ..self }
    }

    /// The share of the way to `other` at which the cubic through both has its minimum.
    fn cubic_share(self, other: Self) -> Option<f64> {
        let width = other.step - self.step;
        let theta = 3.0 * (self.value - other.value) / width + self.slope + other.slope;
        let square = theta * theta - self.slope * other.slope;
        let gamma = square.sqrt().copysign(width);
        (square > 0.0)
            .then(|| (gamma - self.slope + theta) / (2.0 * gamma - self.slope + other.slope))
    }

    fn towards(self, other: Self, share: f64) -> f64 {
        self.step + share * (other.step - self.step)
    }
}

/// The step to take, of at most `longest`. `start` is the trial at no step, and slopes downhill.
pub fn search(at: impl Fn(f64) -> Trial, start: Trial, longest: f64) -> Option<f64> {
    let needed = SUFFICIENT * start.slope;
    let (mut best, mut far, mut step) = (start, None::<Trial>, 1.0);
    let (mut limits, mut widths, mut has_turned) = ([0.0, 5.0], [longest, 2.0 * longest], false);
    let is_stuck = |step: f64, [low, high]: [f64; 2]| {
        step <= low || step >= high || high - low <= TIGHT * high
    };
    for _ in 0..MAX_TRIALS {
        let trial = at(step);
        let falls = trial.value <= start.value + step * needed;
        if (far.is_some() && is_stuck(step, limits))
            || (falls && step == longest && trial.slope <= needed)
            || (falls && trial.slope.abs() <= -CURVATURE * start.slope)
        {
            return Some(step);
        }
        has_turned |= falls && trial.slope >= 0.0;
        let tilt = if !has_turned && !falls && trial.value <= best.value { needed } else { 0.0 };
        let [old, new] = [best, trial].map(|trial| trial.tilted(tilt));
        step = next_step(old, new, far.map(|far| far.tilted(tilt)), limits);
        if new.value > old.value {
            far = Some(trial);
        } else {
            far = if new.slope * old.slope < 0.0 { Some(best) } else { far };
            best = trial;
        }
        if let Some(far) = far {
            let width = (far.step - best.step).abs();
            if width >= 0.66 * widths[1] {
                step = best.towards(far, 0.5);
            }
            (widths, limits) =
                ([width, widths[0]], [best.step.min(far.step), best.step.max(far.step)]);
        } else {
            limits = [1.1, 4.0].map(|growth| step + growth * (step - best.step));
        }
        step = step.clamp(0.0, longest);
        if far.is_some() && is_stuck(step, limits) {
            step = best.step;
        }
    }
    None
}

/// The paper's four cases, by how `new` compares with the best trial before it.
fn next_step(old: Trial, new: Trial, far: Option<Trial>, [low, high]: [f64; 2]) -> f64 {
    let cubic = |from: Trial, to: Trial| from.towards(to, from.cubic_share(to).unwrap_or(0.5));
    let secant = new.towards(old, new.slope / (new.slope - old.slope));
    let by_distance = |a: f64, b: f64| {
        if (a - new.step).abs() < (b - new.step).abs() { [a, b] } else { [b, a] }
    };
    let onward = if new.step > old.step { high } else { low };
    if new.value > old.value {
        let mean_slope = (new.value - old.value) / (new.step - old.step);
        let quadratic = old.towards(new, old.slope / (old.slope - mean_slope) / 2.0);
        let cubic = cubic(old, new);
        let is_nearer = (cubic - old.step).abs() <= (quadratic - old.step).abs();
        if is_nearer { cubic } else { cubic.midpoint(quadratic) }
    } else if new.slope * old.slope < 0.0 {
        by_distance(cubic(new, old), secant)[1]
    } else if new.slope.abs() < old.slope.abs() {
        let beyond = new.cubic_share(old).filter(|&share| share < 0.0);
        let [nearer, further] =
            by_distance(beyond.map_or(onward, |share| new.towards(old, share)), secant);
        far.map_or(further.min(high).max(low), |far| by_distance(nearer, new.towards(far, 0.66))[0])
    } else {
        far.map_or(onward, |far| cubic(new, far))
    }
}
