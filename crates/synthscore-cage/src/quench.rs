//! Energy minimisation by L-BFGS.
//!
//! It is written here because the kernel's single-precision energies are too noisy for the exact
//! line searches of library minimisers.

use std::collections::VecDeque;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::error::{CageError, KeepGoing};
use super::field::ForceField;
use super::point::Point;

/// How many past steps shape the next one.
const MEMORY: usize = 8;
/// No coordinate moves further in one step (Å), so atoms cannot jump through rings.
const LONGEST_MOVE: f32 = 0.3;
/// A rise in energy that may be rounding alone (kcal/mol).
const NOISE: f64 = 2e-4;

/// When to stop.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The root-mean-square force on an atom, in kcal/mol/Å.
    force: f32,
    iterations: usize,
}

impl Tolerance {
    pub const ROUGH: Self = Self { force: 0.5, iterations: 150 };
    pub const RANKING: Self = Self { force: 0.03, iterations: 1_000 };
    pub const FINAL: Self = Self { force: 0.003, iterations: 5_000 };
}

/// A step that was taken, the change in gradient over it, and one over their product.
struct Secant {
    step: Vec<Point>,
    change: Vec<Point>,
    weight: f32,
}

/// Moves `points` to a nearby minimum and returns its energy.
pub fn quench(
    field: &mut ForceField,
    points: &mut [Point],
    tolerance: Tolerance,
    keep_going: KeepGoing,
) -> Result<f64, CageError> {
    let mut gradient = vec![[0.0; 4]; points.len()];
    let (mut trial, mut trial_gradient) = (gradient.clone(), gradient.clone());
    let mut energy = field.evaluate(points, &mut gradient);
    let mut history = VecDeque::with_capacity(MEMORY + 1);
    for _ in 0..tolerance.iterations {
        if dot(&gradient, &gradient) <= tolerance.force.powi(2) * points.len() as f32 {
            break;
        }
        let mut step = newton_step(&gradient, &history);
        let mut accepted = None;
        for _ in 0..8 {
            keep_going.check()?;
            trial.copy_from_slice(points);
            add_scaled(&mut trial, 1.0, &step);
            let trial_energy = field.evaluate(&trial, &mut trial_gradient);
            if trial_energy <= energy + NOISE {
                accepted = Some(trial_energy);
                break;
            }
            scale(&mut step, 0.3);
        }
        let Some(lower) = accepted else {
            if history.is_empty() {
                break;
            }
            history.clear();
            continue;
        };
        let mut change = trial_gradient.clone();
        add_scaled(&mut change, -1.0, &gradient);
        let curvature = dot(&step, &change);
        if curvature > 1e-12 && curvature.is_finite() {
            history.push_front(Secant { step, change, weight: curvature.recip() });
            history.truncate(MEMORY);
        }
        energy = lower;
        points.copy_from_slice(&trial);
        std::mem::swap(&mut gradient, &mut trial_gradient);
    }
    Ok(energy)
}

/// The two-loop recursion, over a history that has its newest entry first.
fn newton_step(gradient: &[Point], history: &VecDeque<Secant>) -> Vec<Point> {
    let mut step = gradient.to_vec();
    let mut shares = [0.0; MEMORY];
    for (secant, share) in history.iter().zip(&mut shares) {
        *share = secant.weight * dot(&secant.step, &step);
        add_scaled(&mut step, -*share, &secant.change);
    }
    // With no history, assume the stiffness of a bond.
    let stiffness =
        history.front().map_or(1e3, |last| last.weight * dot(&last.change, &last.change));
    scale(&mut step, stiffness.recip());
    for (secant, share) in history.iter().zip(shares).rev() {
        let correction = share - secant.weight * dot(&secant.change, &step);
        add_scaled(&mut step, correction, &secant.step);
    }
    // As bits, magnitudes compare in a way that vectorises.
    let longest = step.as_flattened().iter().map(|x| x.abs().to_bits()).max().unwrap_or(0);
    scale(&mut step, -(LONGEST_MOVE / f32::from_bits(longest)).min(1.0));
    step
}

fn dot(a: &[Point], b: &[Point]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_flattened().as_chunks(), b.as_flattened().as_chunks());
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    dispatch!(Level::new(), simd => {
        let mut sum = f32x16::splat(simd, 0.0);
        for (a, b) in a.iter().zip(b) {
            sum += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
        }
        sum.reduce_sum() + rest
    })
}

fn add_scaled(sum: &mut [Point], factor: f32, addend: &[Point]) {
    dispatch!(Level::new(), _ => {
        for (sum, addend) in sum.as_flattened_mut().iter_mut().zip(addend.as_flattened()) {
            *sum += factor * addend;
        }
    });
}

fn scale(vector: &mut [Point], factor: f32) {
    vector.as_flattened_mut().iter_mut().for_each(|x| *x *= factor);
}
