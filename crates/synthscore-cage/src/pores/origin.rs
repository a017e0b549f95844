//! The point that pywindow casts its rays from.
//!
//! It is where L-BFGS-B (Byrd, Lu, Nocedal and Zhu, SIAM J. Sci. Comput. 1995), with forward
//! differences, stalls on the ridges of the clearance. A twentieth of an ångström changes which ray
//! is a window's widest, so matching pywindow's sizes takes the same search, with SciPy's tolerances.

use synthscore_chem::geometry::Vec3;

use super::line_search::{self, Trial};
use super::spheres::Spheres;
use crate::symmetry::{IDENTITY, Matrix};

const DIFFERENCE: f64 = 1e-8;
const LEAST_GAIN: f64 = 2.22e-9;
const LEAST_SLOPE: f64 = 1e-5;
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
    let gradient = Vec3(IDENTITY.map(|axis| (at(point + axis * DIFFERENCE) - value) / DIFFERENCE));
    Sample { point, value, gradient }
}

/// Each coordinate stays within `bound` of the origin.
pub fn find(spheres: &Spheres, bound: f64) -> Vec3 {
    let (mut here, mut history) = (sample(spheres, Vec3::ZERO), Vec::new());
    for iteration in 0..100 {
        if (clamped(here.point - here.gradient, bound) - here.point).length() <= LEAST_SLOPE {
            break;
        }
        let direction = target(here, &history, bound) - here.point;
        let longest =
            if iteration == 0 { 1.0 } else { least(room(here.point, direction, bound)).max(1.0) };
        let trial = |step: f64| {
            let Sample { value, gradient, .. } = sample(spheres, here.point + direction * step);
            Trial { step, value, slope: gradient.dot(direction) }
        };
        let start = Some(trial(0.0)).filter(|start| start.slope < 0.0);
        let Some(length) = start.and_then(|start| line_search::search(trial, start, longest))
        else {
            if std::mem::take(&mut history).is_empty() {
                break;
            }
            continue;
        };
        let next = sample(spheres, here.point + direction * length);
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

/// The low point of the quadratic model within the bounds: down the gradient, sliding along each
/// wall that it meets, and then by Newton's step in the coordinates that are still free.
fn target(here: Sample, history: &[(Vec3, Vec3)], bound: f64) -> Vec3 {
    let hessian = hessian(history);
    let slope_at = |point: Vec3| here.gradient + (point - here.point).spanned_by(hessian);
    let only = |free: [bool; 3], vector: Vec3| {
        Vec3([0, 1, 2].map(|i| if free[i] { vector.0[i] } else { 0.0 }))
    };
    let walls = room(here.point, -here.gradient, bound);
    let (mut point, mut passed, mut free) = (here.point, 0.0, walls.map(|wall| wall > 0.0));
    while free.contains(&true) {
        let down = -only(free, here.gradient);
        let wall = least([0, 1, 2].map(|i| if free[i] { walls[i] } else { f64::INFINITY }));
        let length = (-slope_at(point).dot(down) / down.dot(down.spanned_by(hessian))).max(0.0);
        point = point + down * length.min(wall - passed);
        if length < wall - passed {
            break;
        }
        (passed, free) = (wall, walls.map(|other| other > wall));
    }
    if history.is_empty() {
        return point;
    }
    let [a, b, c] = [0, 1, 2].map(|i| if free[i] { only(free, hessian[i]) } else { IDENTITY[i] });
    let adjugate = [b.cross(c), c.cross(a), a.cross(b)];
    let newton = only(free, slope_at(point)).along(adjugate) * -a.dot(adjugate[0]).recip();
    let projected = clamped(point + newton, bound);
    if (projected - here.point).dot(here.gradient) > 0.0 {
        return point + newton * least(room(point, newton, bound)).min(1.0);
    }
    projected
}

/// BFGS's estimate, from the last steps and the change in gradient over each.
fn hessian(history: &[(Vec3, Vec3)]) -> Matrix {
    let scale =
        history.last().map_or(1.0, |&(step, change)| change.length_squared() / step.dot(change));
    let update = |hessian: Matrix, &(step, change): &(Vec3, Vec3)| {
        let expected = step.spanned_by(hessian);
        let column = |vector: Vec3, i: usize| vector * (vector.0[i] / step.dot(vector));
        [0, 1, 2].map(|i| hessian[i] - column(expected, i) + column(change, i))
    };
    history[history.len().saturating_sub(MEMORY)..]
        .iter()
        .fold(IDENTITY.map(|axis| axis * scale), update)
}

/// How many times `direction` each coordinate can move before it meets its bound.
fn room(Vec3(point): Vec3, Vec3(direction): Vec3, bound: f64) -> [f64; 3] {
    [0, 1, 2].map(|i| (bound - point[i] * direction[i].signum()) / direction[i].abs())
}

fn least([a, b, c]: [f64; 3]) -> f64 {
    a.min(b).min(c)
}

fn clamped(point: Vec3, bound: f64) -> Vec3 {
    Vec3(point.0.map(|x| x.clamp(-bound, bound)))
}
