//! A stand-in for the solvent in which cages form and crystallise.
//!
//! Two parts of a molecule that touch must first shed the solvent that touched each, so they gain
//! only a share of what they would in a vacuum.

use synthscore_chem::geometry::{Graph, Terms};

use super::explorer::Shape;

const SHARE: f32 = 0.6;
/// A cavity under the first of these holds no solvent, and one over the second holds plenty (Å).
pub const SHUT: f64 = 4.0;
const WIDE: f64 = 8.0;
/// What the solvent inside a wide cage is worth, in kcal/mol for each of the cage's atoms.
const FILLED: f64 = 0.03;

/// Drops the shut shapes if solvent would hold the cage wide open. Whether it stays open is for
/// drying to say. `shapes` are in order of energy.
pub fn fill(shapes: &mut Vec<Shape>) {
    let Some(lowest) = shapes.first() else { return };
    let reach = lowest.energy + FILLED * lowest.points.len() as f64;
    if lowest.cavity < SHUT
        && shapes.iter().any(|shape| shape.cavity > WIDE && shape.energy < reach)
    {
        shapes.retain(|shape| shape.cavity >= SHUT);
    }
}

/// Weakens the van der Waals terms. Those across a torsion are part of its barrier, and stay.
pub fn immerse(terms: &mut Terms, graph: &Graph) {
    let neighbours = graph.neighbours();
    let bonded_to = |atoms: &[usize]| {
        atoms.iter().flat_map(|&atom| &neighbours[atom]).copied().collect::<Vec<_>>()
    };
    let across: Vec<_> = neighbours.iter().map(|first| bonded_to(&bonded_to(first))).collect();
    for pair in &mut terms.pairs {
        if !across[pair.atoms[0] as usize].contains(&(pair.atoms[1] as usize)) {
            pair.depth *= SHARE;
        }
    }
}
