//! The lowest shape of a cage in solvent.
//!
//! Cages that can be made are nearly always symmetric, and a whole cage has too many shapes for any
//! search to cover. So each search keeps one of the point groups that the cage can have. Searches
//! share nothing, which lets their agreement show whether the lowest shape was found.

use rand::{Rng, RngExt};
use synthscore_chem::geometry::Terms;

use super::assembly::Assembly;
use super::effort::Effort;
use super::error::{CageError, KeepGoing, failed};
use super::explorer::{Anneal, Explorer, Shape};
use super::quench::Tolerance;
use super::solvent;

/// Smaller groups cost too much to search well, and are used only by cages that have no other.
const LEAST_ORDER: usize = 3;
/// How many placements may fail in a row before a search is given up.
const PLACEMENTS: usize = 4;
/// How many searches may all fail before their groups are given up.
const FAILURES: usize = 10;
/// A search ends after this many anneals in a row have gained nothing. One that is within
/// `PROMISING` kcal/mol of the lowest shape so far is given longer.
const PATIENCE: usize = 4;
const MORE_PATIENCE: usize = 12;
const PROMISING: f64 = 8.0;
/// Shapes this far above the lowest are low in energy (kcal/mol).
const LOW: f64 = 3.0;
/// Two shapes are the same if their energies (kcal/mol) and cavities (Å) are this close.
const SAME_ENERGY: f64 = 1.0;
const SAME_CAVITY: f64 = 0.25;

/// A shape, and how far the searches agreed on it.
pub struct Finding {
    pub shape: Shape,
    pub cavity_spread: f64,
    pub converged: bool,
}

/// Also gives the shape that each search ended on, lowest first.
pub fn search(
    assembly: &Assembly,
    terms: &Terms,
    effort: Effort,
    random: &mut impl Rng,
    keep_going: KeepGoing,
) -> Result<(Finding, Vec<Shape>), CageError> {
    let least = LEAST_ORDER.min(assembly.groups[0].order());
    let large = assembly.groups.partition_point(|group| group.order() >= least);
    // Blocks that cannot close with symmetry may still do so without.
    for groups in [&assembly.groups[..large], &assembly.groups[large..]] {
        let (mut shapes, mut spent) = (Vec::<Shape>::new(), 0.0);
        for (searches, group) in groups.iter().cycle().enumerate() {
            let share = spent / effort.anneals();
            let is_done = match shapes.len() {
                0 => searches >= FAILURES,
                found => {
                    share >= 1.0 || (share >= 0.3 && repeats(&shapes) >= (found / 3).clamp(3, 10))
                }
            };
            if is_done && searches >= groups.len().max(2) {
                break;
            }
            let symmetry = assembly.symmetry(group, assembly.draw_turns(random));
            let mut explorer = Explorer::new(assembly, terms, symmetry, keep_going);
            let lowest = shapes.first().map_or(f64::INFINITY, |shape| shape.energy);
            let (shape, anneals) = descend(&mut explorer, lowest, random)?;
            spent += anneals as f64 / group.order() as f64;
            shapes.extend(shape);
            shapes.sort_by(|a, b| a.energy.total_cmp(&b.energy));
        }
        solvent::fill(&mut shapes);
        let Some(lowest) = shapes.first() else { continue };
        let low = shapes.iter().take_while(|shape| shape.energy < lowest.energy + LOW);
        let finding = Finding {
            cavity_spread: cavity_spread(low),
            converged: repeats(&shapes) >= 3.min(shapes.len()).max(2),
            shape: released(Explorer::free(assembly, terms, keep_going), lowest, random)?,
        };
        return Ok((finding, shapes));
    }
    Err(failed(
        "the building blocks cannot close into this topology with E imines and their own \
         stereochemistry",
    ))
}

/// One search: it anneals its lowest shape until that stops gaining. Gives that shape, and the
/// cost in anneals. `lowest` is the energy to beat, and only says how hard to try.
fn descend(
    explorer: &mut Explorer,
    lowest: f64,
    random: &mut impl Rng,
) -> Result<(Option<Shape>, usize), CageError> {
    let (mut start, mut anneals) = (None, 0);
    while start.is_none() && anneals < PLACEMENTS {
        (start, anneals) = (explorer.start(random)?, anneals + 1);
    }
    let Some(mut best) = start else { return Ok((None, anneals)) };
    let mut idle = 0;
    let patience = |shape: &Shape| {
        if lowest.is_finite() && shape.energy < lowest + PROMISING {
            MORE_PATIENCE
        } else {
            PATIENCE
        }
    };
    while idle < patience(&best) {
        let anneal = Anneal {
            temperature: random.random_range(500.0..1500.0),
            squeeze: random.random_range(-0.1..0.3),
        };
        (anneals, idle) = (anneals + 1, idle + 1);
        if let Some(found) = explorer.anneal(&best, anneal, random)?
            && found.energy < best.energy
        {
            idle = if found.energy < best.energy - SAME_ENERGY { 0 } else { idle };
            best = found;
        }
    }
    // A large cage can twist for almost nothing, so its cavity settles long after its energy.
    if best.energy < lowest + 2.0 * LOW {
        best = explorer.relax(&best.points, Tolerance::FINAL)?.unwrap_or(best);
    }
    Ok((Some(best), anneals))
}

/// How many of `shapes`, which are in order of energy, are the same as the first.
fn repeats(shapes: &[Shape]) -> usize {
    let is_same = |shape: &&Shape| {
        shape.energy - shapes[0].energy < SAME_ENERGY
            && (shape.cavity - shapes[0].cavity).abs() < SAME_CAVITY
    };
    shapes.iter().filter(is_same).count()
}

pub fn cavity_spread<'a>(shapes: impl Iterator<Item = &'a Shape> + Clone) -> f64 {
    let cavities = shapes.map(|shape| shape.cavity);
    cavities.clone().fold(f64::MIN, f64::max) - cavities.fold(f64::MAX, f64::min)
}

/// Symmetry can hold a shape on a ridge. This nudges it, and takes where it falls if that is lower.
fn released(mut free: Explorer, shape: &Shape, random: &mut impl Rng) -> Result<Shape, CageError> {
    let mut points = shape.points.clone();
    for point in &mut points {
        point[..3].iter_mut().for_each(|x| *x += random.random_range(-0.05..0.05));
    }
    let mut fallen = free.relax(&points, Tolerance::RANKING)?;
    if let Some(lower) = fallen.take_if(|fallen| fallen.energy < shape.energy - SAME_ENERGY) {
        return Ok(free.relax(&lower.points, Tolerance::FINAL)?.unwrap_or(lower));
    }
    Ok(shape.clone())
}
