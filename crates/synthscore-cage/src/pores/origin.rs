//! The point that pywindow casts its rays from.
//!
//! It is where a quasi-Newton search with forward differences stalls on the ridges of the
//! clearance. A twentieth of an ångström changes which ray is a window's widest, so matching
//! pywindow's sizes takes the same kind of search, with SciPy's tolerances.

use synthscore_chem::geometry::Vec3;

use super::spheres::Spheres;

const AXES: [Vec3; 3] = [Vec3([1.0, 0.0, 0.0]), Vec3([0.0, 1.0, 0.0]), Vec3([0.0, 0.0, 1.0])];
const DIFFERENCE: f64 = 1e-8;
const LEAST_GAIN: f64 = 2.2e-9;
const MEMORY: usize = 10;

/// Minus the diameter of the sphere at a point, and its gradient.
#[derive(Clone, Copy)]
struct Sample {
    point: Vec3,
    value: f64,
    gradient: Vec3,
}

fn sample(spheres: &Spheres, point: Vec3) -> Sample {
    let at = |point| -2.0 * spheres.clearance(point);
    let value = at(point);
    let gradient = Vec3(AXES.map(|axis| (at(point + axis * DIFFERENCE) - value) / DIFFERENCE));
    Sample { point, value, gradient }
}

/// Each coordinate stays within `bound` of the origin.
pub fn find(spheres: &Spheres, bound: f64) -> Vec3 {
    let (mut here, mut history) = (sample(spheres, Vec3::ZERO), Vec::new());
    for iteration in 0..100 {
        let recent = &history[history.len().saturating_sub(MEMORY)..];
        let scale = history.last().map_or(1.0, |&(step, change): &(Vec3, Vec3)| {
            step.dot(change) / change.length_squared()
        });
        let target = here.point - inverse_hessian(here.gradient, recent, scale);
        let direction = Vec3(target.0.map(|x| x.clamp(-bound, bound))) - here.point;
        let room =
            |i: usize| (bound - here.point.0[i] * direction.0[i].signum()) / direction.0[i].abs();
        let longest = if iteration == 0 { 1.0 } else { room(0).min(room(1)).min(room(2)).max(1.0) };
        let Some(next) = line_search(spheres, here, direction, longest) else {
            if std::mem::take(&mut history).is_empty() {
                break;
            }
            continue;
        };
        let (step, change) = (next.point - here.point, next.gradient - here.gradient);
        if step.dot(change) > -f64::EPSILON * step.dot(here.gradient) {
            history.push((step, change));
        }
        let gain = std::mem::replace(&mut here, next).value - next.value;
        if gain <= LEAST_GAIN * next.value.abs().max(1.0) {
            break;
        }
    }
    here.point
}

/// BFGS's estimate, from past steps and the change in gradient over each, applied to `vector`.
fn inverse_hessian(vector: Vec3, history: &[(Vec3, Vec3)], scale: f64) -> Vec3 {
    let Some((&(step, change), older)) = history.split_last() else { return vector * scale };
    let share = step.dot(vector) / step.dot(change);
    let inner = inverse_hessian(vector - change * share, older, scale);
    inner + step * (share - change.dot(inner) / step.dot(change))
}

/// A point that meets the strong Wolfe conditions, or the better end of a tight bracket.
fn line_search(spheres: &Spheres, start: Sample, direction: Vec3, longest: f64) -> Option<Sample> {
    let slope = |sample: Sample| sample.gradient.dot(direction);
    let (mut best, mut other, mut length) = ((0.0, start), None, 1.0);
    for _ in (0..20).take_while(|_| slope(start) < 0.0) {
        let trial = sample(spheres, start.point + direction * length);
        let falls = trial.value <= start.value + 1e-3 * length * slope(start);
        if falls && slope(trial).abs() <= -0.9 * slope(start) {
            return Some(trial);
        }
        if trial.value > best.1.value {
            other = Some((length, trial));
        } else {
            other = if slope(trial) * slope(best.1) < 0.0 { Some(best) } else { other };
            best = (length, trial);
        }
        length = match other {
            None if length >= longest => return Some(trial),
            None => longest.min(5.0 * length),
            Some((end, _)) if (end - best.0).abs() <= 0.1 * end.max(best.0) => return Some(best.1),
            Some((end, far)) => {
                // The minimum of the cubic through both ends.
                let (width, a, b) = (end - best.0, slope(best.1), slope(far));
                let theta = 3.0 * (best.1.value - far.value) / width + a + b;
                let gamma = (theta * theta - a * b).max(0.0).sqrt().copysign(width);
                let share = (gamma - a + theta) / (2.0 * gamma - a + b);
                best.0 + width * if share.is_nan() { 0.5 } else { share.clamp(0.01, 0.9) }
            }
        };
    }
    None
}
