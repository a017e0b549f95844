//! What keeps the work on one molecule short. Checked before chematic sees it.

use std::collections::BTreeSet;

use chematic_perception::relevant_cycles_from_graph;

use super::graph::{Graph, Order};
use crate::diagnostic::{InputCode, InputError};

pub const MAX_CHARACTERS: usize = 10_000;
pub const MAX_HEAVY_ATOMS: usize = 1_000;
/// chematic's parser recurses once a level, and stops here.
pub const MAX_BRANCH_DEPTH: usize = 500;
const MAX_RING_CLOSURES: usize = 200;
/// Rings of equal size all count, so each para-phenylene in a macrocycle doubles them.
const MAX_RINGS: usize = 1_200;
/// Aromaticity is tried on every set of up to six rings of a fused system.
const MAX_RING_SETS: f64 = 3e6;

pub fn exceeded(limit: usize, what: &str) -> InputError {
    InputError::new(InputCode::LimitExceeded, format!("a SMILES may have at most {limit} {what}"))
}

/// The work budget for ring perception. `settled` says that aromaticity needs no ring sets.
pub fn check_rings(graph: &Graph, closures: usize, settled: bool) -> Result<(), InputError> {
    // Too few to make more rings than the budget, however they are joined.
    if closures <= 5 || (settled && closures <= MAX_RINGS.ilog2() as usize) {
        return Ok(());
    }
    if closures > MAX_RING_CLOSURES {
        return Err(exceeded(MAX_RING_CLOSURES, "ring closures"));
    }
    let rings = rings(graph).ok_or_else(|| exceeded(MAX_RINGS, "distinct smallest rings"))?;
    if !settled && ring_sets(graph, &rings) > MAX_RING_SETS {
        let detail = "too many conjugated rings are fused together to work out which are aromatic";
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    Ok(())
}

/// The atoms of each ring that is not a sum of smaller ones, in order round it, as RDKit lists them.
pub fn rings(graph: &Graph) -> Option<Vec<Vec<usize>>> {
    let bonds = graph.bonds.iter().map(|bond| {
        (usize::from(bond.ends[0]), usize::from(bond.ends[1]), bond.order != Order::Dative)
    });
    relevant_cycles_from_graph(graph.atoms.len(), &bonds.collect::<Vec<_>>(), MAX_RINGS).ok()
}

/// An upper bound on the sets of rings that chematic tries.
fn ring_sets(graph: &Graph, rings: &[Vec<usize>]) -> f64 {
    let may_be_flat = |&atom: &usize| graph.connections(atom) <= 3;
    let flat = rings.iter().filter(|ring| ring.len() <= 24 && ring.iter().all(may_be_flat));
    let bonds = |ring: &[usize]| -> BTreeSet<_> {
        ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| (a.min(b), a.max(b))).collect()
    };
    let mut left: Vec<_> = flat.map(|ring| bonds(ring)).collect();
    let mut sets = 0.0;
    while let Some(first) = left.pop() {
        // Rings are fused where they share just one bond.
        let (mut open, mut size) = (vec![first], 0usize);
        while let Some(ring) = open.pop() {
            size += 1;
            open.extend(left.extract_if(.., |other| ring.intersection(other).take(2).count() == 1));
        }
        sets += (0..6).map(|k| size.saturating_sub(k) as f64 / (k + 1) as f64).product::<f64>();
    }
    sets
}
