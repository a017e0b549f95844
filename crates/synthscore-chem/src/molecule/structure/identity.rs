//! What tells one compound from another: hashes to look a structure up by, and its stereochemistry.

use chematic_smiles::{
    rdkit_atom_stereocenter_counts, rdkit_legacy_stereo, rdkit_unassigned_stereo,
};
use smallvec::SmallVec;

use crate::molecule::{
    Molecule,
    graph::{CARBON, Graph, Order, mix},
    strict,
};

/// Each round sees one bond further. This spans a chain of 128 atoms from its middle.
const MAX_ROUNDS: usize = 64;

type Labels = SmallVec<[u64; 64]>;

impl Molecule {
    /// A hash of each atom with its neighbours. Close isomers share it, but it costs very little.
    pub fn neighbour_hash(&self) -> u64 {
        refined(&self.graph, labels(&self.graph), 1)
    }

    /// Equal for stereoisomers, for resonance forms and for tautomers that move hydrogens only
    /// between heteroatoms. Unlike `graph_hash`, it tells long chains and ring cages apart.
    pub fn constitution_hash(&self) -> u64 {
        let graph = &self.graph;
        let plain = labels(graph);
        let mut seeded = plain.clone();
        // Refining cannot see how rings close: cubane and cuneane look alike to it.
        for atom in (0..seeded.len()).filter(|&atom| is_ring_junction(graph, atom)) {
            seeded[atom] ^= ring_distances(graph, &plain, atom);
        }
        refined(graph, seeded, (graph.atoms.len() / 2 + 1).min(MAX_ROUNDS))
    }

    /// The CIP descriptors that the SMILES fixes, in lower case: those of double bonds, then centres.
    pub fn configuration(&self) -> String {
        let stereo = strict::unsanitised(&self.smiles).ok();
        let Some(stereo) = stereo.and_then(|molecule| rdkit_legacy_stereo(&molecule).ok()) else {
            return String::new();
        };
        let bonds = stereo.bond_stereo.iter().filter_map(|stereo| match stereo {
            2 => Some('z'),
            3 => Some('e'),
            _ => None,
        });
        let centres = stereo.atom_cip.iter().flatten().map(|code| code.to_ascii_lowercase().into());
        bonds.chain(centres).collect()
    }

    /// Whether the SMILES leaves a stereocentre, a ring's cis or trans, or a C=C bond unspecified.
    pub fn has_unspecified_stereo(&self) -> bool {
        let graph = &self.graph;
        let is_carbon = |atom: usize| graph.atoms.get(atom).is_some_and(|a| a.element == CARBON);
        let is_branch =
            |atom: usize| is_carbon(atom) && graph.connections(atom) == 4 && graph.degree(atom) > 2;
        if !(0..graph.atoms.len()).any(is_branch) && alkenes(graph).next().is_none() {
            return false;
        }
        let Ok(molecule) = strict::unsanitised(&self.smiles) else { return false };
        let (atoms, bonds) = rdkit_unassigned_stereo(&molecule).unwrap_or_default();
        let mut atoms = atoms.iter().map(|atom| atom.0 as usize).filter(|&atom| is_carbon(atom));
        let is_alkene = |bond: &chematic_core::BondIdx| {
            let bond = molecule.bond(*bond);
            is_carbon(bond.atom1.0 as usize) && is_carbon(bond.atom2.0 as usize)
        };
        // The bridgeheads of adamantane are reported too, and are no centres by CIP's rules.
        let has_centre = || rdkit_atom_stereocenter_counts(&molecule).is_ok_and(|all| all.1 > 0);
        bonds.iter().any(is_alkene)
            || atoms.clone().any(|atom| !is_ring_junction(graph, atom))
            || atoms.next().is_some() && has_centre()
    }

    /// Whether every carbon of a C=C bond has a hydrogen, so that E means trans and Z means cis.
    pub fn has_plain_alkenes(&self) -> bool {
        alkenes(&self.graph).flatten().all(|atom| self.graph.atoms[atom].hydrogens > 0)
    }

    /// 2, 3 or 4 if the only aromatic ring is an ortho-, meta- or para-disubstituted benzene.
    pub fn benzene_position(&self) -> Option<usize> {
        let graph = &self.graph;
        let ring: Vec<_> = (0..graph.atoms.len()).filter(|&at| graph.atoms[at].aromatic).collect();
        let is_plain =
            |&at: &usize| graph.atoms[at].element == CARBON && !is_ring_junction(graph, at);
        let substituted: Vec<_> = ring.iter().filter(|&&at| graph.degree(at) == 3).collect();
        match substituted[..] {
            [&first, second] if ring.len() == 6 && ring.iter().all(is_plain) => {
                (2..=4).find(|position| graph.within(first, position - 1).contains(second))
            }
            _ => None,
        }
    }
}

/// The two carbons of each C=C bond.
fn alkenes(graph: &Graph) -> impl Iterator<Item = [usize; 2]> {
    let double = graph.bonds.iter().filter(|bond| bond.order == Order::Double);
    double
        .map(|bond| bond.ends.map(usize::from))
        .filter(|ends| ends.iter().all(|&end| graph.atoms[end].element == CARBON))
}

fn is_ring_junction(graph: &Graph, atom: usize) -> bool {
    graph.atoms[atom].in_ring
        && graph.degree(atom) > 2
        && graph.neighbours(atom).filter(|(_, bond)| bond.in_ring).count() > 2
}

/// The hydrogens on carbon fix the bond orders, up to tautomers and resonance.
fn labels(graph: &Graph) -> Labels {
    let label = |element: u8, hydrogens: u8, isotope: u16| {
        let fixed = if element == CARBON { hydrogens } else { 0 };
        mix(u64::from(element) | u64::from(fixed) << 8 | u64::from(isotope) << 16)
    };
    graph.atoms.iter().map(|atom| label(atom.element, atom.hydrogens, atom.isotope)).collect()
}

fn refined(graph: &Graph, mut labels: Labels, rounds: usize) -> u64 {
    let mut sums = Labels::from_elem(0, labels.len());
    let (labels, sums) = (&mut labels[..], &mut sums[..]);
    for _ in 0..rounds {
        for [a, b] in graph.bonds.iter().map(|bond| bond.ends.map(usize::from)) {
            sums[a] = sums[a].wrapping_add(labels[b]);
            sums[b] = sums[b].wrapping_add(labels[a]);
        }
        for (label, sum) in labels.iter_mut().zip(&mut *sums) {
            *label = mix(label.rotate_left(17) ^ std::mem::take(sum));
        }
    }
    let totals = (graph.atoms.iter())
        .map(|atom| i64::from(atom.hydrogens) + (i64::from(atom.charge) << 32))
        .sum::<i64>();
    mix(labels.iter().copied().fold(totals as u64, u64::wrapping_add))
}

/// A hash of the bonds of its ring system by their distance from `start`.
fn ring_distances(graph: &Graph, labels: &[u64], start: usize) -> u64 {
    let mut distances = SmallVec::<[u16; 128]>::from_elem(0, labels.len());
    let mut queue = SmallVec::<[u16; 128]>::from_elem(start as u16, 1);
    distances[start] = 1;
    let (mut done, mut hash) = (0, 0u64);
    while let Some(atom) = queue.get(done).copied().map(usize::from) {
        for (next, _) in graph.links(atom).filter(|&(_, bond)| graph.bonds[bond].in_ring) {
            if distances[next] == 0 {
                distances[next] = distances[atom] + 1;
                queue.push(next as u16);
            }
            let ends = u64::from(distances[atom]) << 16 | u64::from(distances[next]);
            hash = hash.wrapping_add(mix(labels[atom] ^ ends));
        }
        done += 1;
    }
    hash
}

#[cfg(test)]
mod tests {
    use super::*;

    fn molecule(smiles: &str) -> Molecule {
        Molecule::parse(smiles).unwrap()
    }

    #[test]
    fn spellings_and_tautomers_share_their_hashes() {
        for pair in [
            ["CC(=O)Oc1ccccc1C(=O)O", "OC(=O)C1=CC=CC=C1OC(C)=O"],
            ["CN(C)C(=N)N=C(N)N", "CN(C)C(=N)NC(=N)N"],
            ["Cc1c[nH]cn1", "Cc1cnc[nH]1"],
            ["CS(C)=O", "C[S+](C)[O-]"],
        ] {
            let [a, b] = pair.map(molecule).map(|m| (m.neighbour_hash(), m.constitution_hash()));
            assert_eq!(a, b, "{pair:?}");
        }
    }

    #[test]
    fn isomers_that_look_alike_nearby_have_different_constitutions() {
        let ester = |acid, alcohol| format!("{}C(=O)O{}", "C".repeat(acid), "C".repeat(alcohol));
        for pair in [
            [&*ester(19, 22), &*ester(21, 20)],
            ["C1CCC2CCCCC2C1", "C1CCC(C1)C1CCCC1"],
            ["C12C3C4C1C5C2C3C45", "C12C3C1C4C5C4C3C25"],
            ["C1C2C1C3CC3C4C2C4", "C1C2C3CC4C1C4CC23"],
            ["CC(C)=O", "CC(O)=C"],
            ["O=C1C=CC(=O)C=C1", "Oc1ccc(O)cc1"],
        ] {
            let [a, b] = pair.map(|smiles| molecule(smiles).constitution_hash());
            assert_ne!(a, b, "{pair:?}");
        }
    }

    #[test]
    fn stereochemistry_is_read_and_its_absence_noticed() {
        assert_eq!(molecule("N[C@@H]1CCCC[C@H]1N").configuration(), "rr");
        assert_eq!(molecule("C/C=C\\[C@H](C)O").configuration(), "zs");
        for open in ["CC(N)CN", "CC=CC", "NC1CCC(N)CC1", "CC1(C)C2CCC1(C)C(=O)C2"] {
            assert!(molecule(open).has_unspecified_stereo(), "{open}");
        }
        for fixed in ["C[C@H](N)CN", "CC(C)O", "C1=CCCCC1", "NC12CC3CC(CC(C3)C1)C2", "CC(=N)N"] {
            assert!(!molecule(fixed).has_unspecified_stereo(), "{fixed}");
        }
    }
}
