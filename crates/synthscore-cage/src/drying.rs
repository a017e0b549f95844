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
use super::solvent::SHUT;

const TRIAL: Anneal = Anneal { temperature: 1000.0, squeeze: 0.12 };
/// Hotter, so that the cage forgets where it started.
const FOLDING: Anneal = Anneal { temperature: 1500.0, squeeze: 0.4 };
/// Folding starts in turn from each search's shape that is within this of the lowest (kcal/mol).
const REACHABLE: f64 = 30.0;
/// The share of trials that may end in a shape that is not persistent.
const ALLOWED: f64 = 0.45;
const LEAST_TRIALS: usize = 8;
/// The trials end early once their verdict is this many standard errors clear.
const CERTAIN: f64 = 3.0;
/// A verdict that is less clear than this may differ with another seed.
const LIKELY: f64 = 1.5;

/// What is reported of the cage that has the shape `solvated`. `terms` are those of a vacuum, and
/// `searched` has the shapes that the searches ended on, lowest first.
pub fn dry(
    assembly: &Assembly,
    terms: &Terms,
    solvated: Finding,
    searched: &[Shape],
    effort: Effort,
    random: &mut impl Rng,
    keep_going: KeepGoing,
) -> Result<Finding, CageError> {
    let mut explorer = Explorer::free(assembly, terms, keep_going);
    let mut trial = |from: &Shape, anneal: Anneal| -> Result<Option<(Shape, Label)>, CageError> {
        let anneal = Anneal { squeeze: anneal.squeeze * random.random_range(0.5..1.5), ..anneal };
        let Some(shape) = explorer.anneal(from, anneal, random)? else { return Ok(None) };
        let label = pores::measure(&assembly.structure(&shape.points))?.label(assembly.topology);
        Ok(Some((shape, label)))
    };

    // A capsule's cavity is so near the 1 Å of a persistent cage that only lost windows count.
    let is_capsule = assembly.topology.layout().vertices.len() == 2;
    let (mut lost, mut kept, mut trials) = (Vec::new(), 0, 0);
    while trials < effort.trials() {
        match trial(&solvated.shape, TRIAL)? {
            Some((_, Label::Persistent)) => kept += 1,
            Some((_, Label::Undetermined)) if is_capsule => kept += 1,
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
    // A cage that only loses its regular shape is sampled as it is, and not crushed.
    let (starts, anneal) = if mean_cavity(&lost) >= SHUT {
        (std::slice::from_ref(&solvated.shape), TRIAL)
    } else {
        let is_near = |shape: &Shape| shape.energy < searched[0].energy + REACHABLE;
        (&searched[..searched.partition_point(is_near)], FOLDING)
    };
    let mut folded = Vec::new();
    for from in starts.iter().cycle().take((effort.trials() - trials).max(effort.trials() / 2)) {
        folded.extend(trial(from, anneal)?);
    }
    if folded.iter().all(|shape| shape.1 == Label::Persistent) {
        folded = lost;
    }
    Ok(typical(folded))
}

/// By how many standard errors the trials that lost the shape exceed their allowed share.
fn excess(lost: usize, kept: usize) -> f64 {
    let (allowed, trials) = (ALLOWED, (lost + kept).max(1) as f64);
    (lost as f64 - allowed * trials) / (allowed * (1.0 - allowed) * trials).sqrt()
}

fn mean_cavity(shapes: &[(Shape, Label)]) -> f64 {
    shapes.iter().map(|shape| shape.0.cavity).sum::<f64>() / shapes.len() as f64
}

/// The shape whose cavity is nearest the mean, of those with the commoner of the two labels that
/// are not persistent. There must be one.
fn typical(shapes: Vec<(Shape, Label)>) -> Finding {
    let mean = mean_cavity(&shapes);
    let cavity_spread = cavity_spread(shapes.iter().map(|shape| &shape.0));
    let count = |label| shapes.iter().filter(|shape| shape.1 == label).count();
    let collapses = count(Label::Collapsed) >= count(Label::Undetermined);
    let label = if collapses { Label::Collapsed } else { Label::Undetermined };
    let candidates = shapes.into_iter().filter(|shape| shape.1 == label).map(|shape| shape.0);
    let shape =
        candidates.min_by(|a, b| (a.cavity - mean).abs().total_cmp(&(b.cavity - mean).abs()));
    Finding { shape: shape.expect("a trial lost the shape"), cavity_spread, converged: false }
}
