//! The ring features that SAScore penalises, as RDKit counts them.

use std::collections::BTreeMap;

use super::graph::Graph;
use super::{descriptors, limits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RingComplexity {
    /// Atoms that are all that two rings share.
    pub spiro_atoms: usize,
    /// Atoms at an end of two or more bonds that two rings share.
    pub bridgeheads: usize,
    /// Whether a ring has more than eight atoms.
    pub macrocycle: bool,
}

/// A smallest ring, as bit sets.
pub struct Ring {
    atoms: Vec<u64>,
    bonds: Vec<u64>,
}

impl Ring {
    pub fn new(graph: &Graph, atoms: &[usize]) -> Self {
        let mut ring = Self {
            atoms: vec![0; graph.atoms.len().div_ceil(64)],
            bonds: vec![0; graph.bonds.len().div_ceil(64)],
        };
        atoms.iter().for_each(|atom| ring.atoms[atom / 64] |= 1 << (atom % 64));
        for &atom in atoms {
            for bond in ring.bonds_at(graph, atom) {
                ring.bonds[bond / 64] |= 1 << (bond % 64);
            }
        }
        ring
    }

    /// A smallest ring has no shortcut, so every bond between its atoms is its own.
    fn bonds_at(&self, graph: &Graph, atom: usize) -> [usize; 2] {
        let is_own = |&(other, bond): &(usize, usize)| {
            self.atoms[other / 64] >> (other % 64) & 1 == 1 && graph.bonds[bond].in_ring
        };
        let mut bonds = graph.links(atom).filter(is_own).map(|(_, bond)| bond);
        [(); 2].map(|()| bonds.next().unwrap_or_default())
    }

    pub fn shared_bonds(&self, other: &Self) -> u32 {
        shared(&self.bonds, &other.bonds)
    }
}

fn shared(first: &[u64], second: &[u64]) -> u32 {
    first.iter().zip(second).map(|(a, b)| (a & b).count_ones()).sum()
}

pub fn complexity(graph: &Graph) -> RingComplexity {
    let is_junction = |atom| graph.neighbours(atom).filter(|(_, bond)| bond.in_ring).count() > 2;
    let junctions: Vec<_> = (0..graph.atoms.len()).filter(|&atom| is_junction(atom)).collect();
    if junctions.is_empty() {
        // Each ring stands alone, so there is no need to list them.
        let macrocycle = descriptors::rings(graph).last().is_some_and(|&bonds| bonds > 0);
        return RingComplexity { macrocycle, ..RingComplexity::default() };
    }
    let cycles = limits::rings(graph).unwrap_or_default();
    let rings: Vec<_> = cycles.iter().map(|cycle| Ring::new(graph, cycle)).collect();
    // The rings through each junction, by the two bonds that they take there. Rings that take the
    // same two need no comparing, which keeps a macrocycle of many small rings quick.
    let mut passages = vec![BTreeMap::<[usize; 2], Vec<usize>>::new(); junctions.len()];
    for (index, (cycle, ring)) in cycles.iter().zip(&rings).enumerate() {
        for &atom in cycle {
            if let Ok(at) = junctions.binary_search(&atom) {
                passages[at].entry(ring.bonds_at(graph, atom)).or_default().push(index);
            }
        }
    }
    let atoms_where = |bonds_in_common: usize, test: fn(&Ring, &Ring) -> bool| {
        let found = passages.iter().filter(|ways| {
            ways.iter().enumerate().any(|(at, (bonds, these))| {
                ways.iter().take(at).any(|(other_bonds, those)| {
                    bonds.iter().filter(|bond| other_bonds.contains(bond)).count()
                        == bonds_in_common
                        && these.iter().any(|&a| those.iter().any(|&b| test(&rings[a], &rings[b])))
                })
            })
        });
        found.count()
    };
    RingComplexity {
        spiro_atoms: atoms_where(0, |a, b| shared(&a.atoms, &b.atoms) == 1),
        bridgeheads: atoms_where(1, |a, b| a.shared_bonds(b) > 1),
        macrocycle: cycles.iter().any(|cycle| cycle.len() > 8),
    }
}
