//! The ring features that SAScore penalises, as RDKit counts them.

use std::collections::BTreeMap;

use super::graph::Graph;
use super::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RingComplexity {
    /// Atoms that are all that two rings share.
    pub spiro_atoms: usize,
    /// Atoms at an end of two or more bonds that two rings share.
    pub bridgeheads: usize,
    /// Whether a ring has more than eight atoms.
    pub macrocycle: bool,
}

struct Ring {
    atoms: Vec<u64>,
    bonds: Vec<u64>,
}

fn shared(first: &[u64], second: &[u64]) -> u32 {
    first.iter().zip(second).map(|(a, b)| (a & b).count_ones()).sum()
}

pub fn complexity(graph: &Graph) -> RingComplexity {
    let cycles = limits::rings(graph).unwrap_or_default();
    // The rings through each atom, by the two bonds that they take there. Rings that take the
    // same two need no comparing, which keeps a macrocycle of many small rings quick.
    let mut passages = vec![BTreeMap::<[usize; 2], Vec<usize>>::new(); graph.atoms.len()];
    let mut rings = Vec::with_capacity(cycles.len());
    for (index, cycle) in cycles.iter().enumerate() {
        let mut ring = Ring {
            atoms: vec![0; graph.atoms.len().div_ceil(64)],
            bonds: vec![0; graph.bonds.len().div_ceil(64)],
        };
        cycle.iter().for_each(|atom| ring.atoms[atom / 64] |= 1 << (atom % 64));
        for &atom in cycle {
            // A smallest ring has no shortcut, so every bond between its atoms is its own.
            let inside =
                |&(other, _): &(usize, usize)| ring.atoms[other / 64] >> (other % 64) & 1 == 1;
            let mut bonds = graph.links(atom).filter(inside).map(|(_, bond)| bond);
            let bonds = [(); 2].map(|()| bonds.next().unwrap_or_default());
            bonds.iter().for_each(|bond| ring.bonds[bond / 64] |= 1 << (bond % 64));
            passages[atom].entry(bonds).or_default().push(index);
        }
        rings.push(ring);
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
        bridgeheads: atoms_where(1, |a, b| shared(&a.bonds, &b.bonds) > 1),
        macrocycle: cycles.iter().any(|cycle| cycle.len() > 8),
    }
}
