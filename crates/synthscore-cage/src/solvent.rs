//! A stand-in for the solvent in which cages form and crystallise.
//!
//! Two parts of a molecule that touch must first shed the solvent that touched each, so they gain
//! only a share of what they would in a vacuum.

use synthscore_chem::geometry::{Graph, Terms};

const SHARE: f32 = 0.6;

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
