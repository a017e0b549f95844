//! Whether a cage keeps its shape once the solvent is gone.
//!
//! The cage is freed from its symmetry, and heated, squeezed and quenched in a vacuum, many times.
//! A rigid cage springs back. A floppy one has countless folded shapes, and no search finds the
//! lowest of them twice, so a typical one stands for them all.

use rand::{Rng, RngExt};
use synthscore_chem::geometry::Terms;

use super::assembly::Assembly;
use super::effort::Effort;
use super::error::{CageError, KeepGoing};
use super::explorer::{Anneal, Explorer, Shape};
use super::pores::{self, Label};
use super::search::{Finding, cavity_spread};

/// In kelvin.
const TEMPERATURE: f32 = 1000.0;
/// The mean squeeze in a trial, and that which folds a cage that failed (kcal/mol/Å).
const TRIAL_SQUEEZE: f32 = 0.2;
const FOLDING_SQUEEZE: f32 = 0.6;
/// The share of trials that may end in a shape that is not persistent.
const ALLOWED: f64 = 0.5;
const LEAST_TRIALS: usize = 8;
/// The trials end early once their verdict is this many standard errors clear.
const CERTAIN: f64 = 3.0;
/// A verdict that is less clear than this may differ with another seed.
const LIKELY: f64 = 1.5;

/// What is reported of the cage that has the shape `solvated`. `terms` are those of a vacuum.
pub fn dry(
    assembly: &Assembly,
    terms: &Terms,
    solvated: Finding,
    effort: Effort,
    random: &mut impl Rng,
    keep_going: KeepGoing,
) -> Result<Finding, CageError> {
    let mut explorer = Explorer::free(assembly, terms, keep_going);
    let mut trial = |from: &Shape, squeeze: f32| -> Result<Option<(Shape, Label)>, CageError> {
        let anneal =
            Anneal { temperature: TEMPERATURE, squeeze: squeeze * random.random_range(0.5..1.5) };
        let Some(shape) = explorer.anneal(from, anneal, random)? else { return Ok(None) };
        let label = pores::measure(&assembly.structure(&shape.points))?.label(assembly.topology);
        Ok(Some((shape, label)))
    };

    let (mut lost, mut kept, mut trials) = (Vec::new(), 0, 0);
    while trials < effort.trials() {
        match trial(&solvated.shape, TRIAL_SQUEEZE)? {
            Some((_, Label::Persistent)) => kept += 1,
            other => lost.extend(other),
        }
        trials += 1;
        if trials >= LEAST_TRIALS && excess(lost.len(), kept).abs() >= CERTAIN {
            break;
        }
    }
    let excess = excess(lost.len(), kept);
    if excess <= 0.0 {
        return Ok(Finding { converged: solvated.converged && excess <= -LIKELY, ..solvated });
    }
    let mut folded: Vec<(Shape, Label)> = Vec::new();
    for _ in 0..(effort.trials() - trials).max(effort.trials() / 2) {
        let from = folded.last().map_or(&solvated.shape, |last| &last.0);
        let found = trial(from, FOLDING_SQUEEZE)?;
        folded.extend(found.filter(|found| found.1 != Label::Persistent));
    }
    Ok(typical(if folded.is_empty() { lost } else { folded }))
}

/// By how many standard errors the trials that lost the shape exceed their allowed share.
fn excess(lost: usize, kept: usize) -> f64 {
    let (allowed, trials) = (ALLOWED, (lost + kept).max(1) as f64);
    (lost as f64 - allowed * trials) / (allowed * (1.0 - allowed) * trials).sqrt()
}

/// Of at least one shape, that whose cavity is nearest the mean.
fn typical(mut shapes: Vec<(Shape, Label)>) -> Finding {
    let mean = shapes.iter().map(|shape| shape.0.cavity).sum::<f64>() / shapes.len() as f64;
    let cavity_spread = cavity_spread(shapes.iter().map(|shape| &shape.0));
    shapes.sort_by(|a, b| (a.0.cavity - mean).abs().total_cmp(&(b.0.cavity - mean).abs()));
    Finding { shape: shapes.swap_remove(0).0, cavity_spread, converged: false }
}
