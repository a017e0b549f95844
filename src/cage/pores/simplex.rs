//! Nelder and Mead's search, for clearances, which have a ridge wherever two atoms are equally near.

const TOLERANCE: f64 = 1e-4;
const ITERATIONS: usize = 200;

/// A local maximum near `start`, and the value there.
pub fn maximise<const D: usize>(
    function: impl Fn([f64; D]) -> f64,
    start: [f64; D],
    step: f64,
) -> ([f64; D], f64) {
    // A simplex can flatten against a ridge and stall. A fresh one carries on from there.
    let (stalled, _) = climb(&function, start, step);
    climb(&function, stalled, -step)
}

fn climb<const D: usize>(
    function: &impl Fn([f64; D]) -> f64,
    start: [f64; D],
    step: f64,
) -> ([f64; D], f64) {
    let at = |point| (point, function(point));
    let between = |from: [f64; D], to: [f64; D], share: f64| {
        at(std::array::from_fn(|i| from[i] + share * (to[i] - from[i])))
    };
    let corner = |axis| std::array::from_fn(|i| start[i] + if i == axis { step } else { 0.0 });
    let mut corners: Vec<_> = (0..=D).map(|axis| at(corner(axis))).collect();
    for iteration in 0.. {
        corners.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (best, worst) = (corners[0], corners[D]);
        if iteration == ITERATIONS || (0..D).all(|i| (best.0[i] - worst.0[i]).abs() < TOLERANCE) {
            break;
        }
        let middle =
            std::array::from_fn(|i| corners[..D].iter().map(|c| c.0[i]).sum::<f64>() / D as f64);
        let reflected = between(middle, worst.0, -1.0);
        if reflected.1 > best.1 {
            let expanded = between(middle, worst.0, -2.0);
            corners[D] = if expanded.1 > reflected.1 { expanded } else { reflected };
        } else if reflected.1 > corners[D - 1].1 {
            corners[D] = reflected;
        } else {
            let contracted =
                between(middle, worst.0, if reflected.1 > worst.1 { -0.5 } else { 0.5 });
            if contracted.1 > worst.1.max(reflected.1) {
                corners[D] = contracted;
            } else {
                corners[1..].iter_mut().for_each(|corner| *corner = between(best.0, corner.0, 0.5));
            }
        }
    }
    corners[0]
}
