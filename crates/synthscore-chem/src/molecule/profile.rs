//! What `mpscore-general` reads of a molecule: the descriptors, then the shape of its skeleton.
//!
//! Model files hold weights by position, so no count may change its place or its meaning.

use smallvec::{SmallVec, smallvec};

use super::{
    descriptors::{self, DESCRIPTORS, Symmetry},
    graph::{Atom, Bond, CARBON, Graph, OXYGEN, Order, mix},
    groups,
    morgan::{self, DistinctFragment, Environment},
};

/// The number of [`Profile::counts`].
pub const PROFILE: usize = DESCRIPTORS + 25;

/// A flag's value, which is large enough for a penalised regression to give it its due.
const SET: usize = 20;

type PerAtom<T> = SmallVec<[T; 64]>;

pub struct Profile {
    /// They start with the molecule's descriptors.
    pub counts: [u8; PROFILE],
    pub fragments: Vec<DistinctFragment>,
    pub stereocentres: Stereocentres,
    /// The most rings that are fused, bridged or spiro-joined into one system.
    pub fused_rings: usize,
    /// Whether a ring has more than eight atoms.
    pub macrocycle: bool,
    /// Whether it has two halides of one element, two hydroxyls, two acids, and so on.
    pub repeats_a_group: bool,
}

/// Atoms with four different neighbours, whether or not their handedness is given.
#[derive(Clone, Copy)]
pub struct Stereocentres {
    pub all: usize,
    pub in_rings: usize,
    pub in_one_ring_system: usize,
}

/// The most of each thing that any one part of a molecule has.
#[derive(Clone, Copy, Default)]
struct Part {
    atoms: u16,
    /// Two for each ring after the first.
    fusions: u16,
    stereocentres: u16,
    branches: u16,
    ring_heteroatoms: u16,
    aliphatic_ring_atoms: u16,
}

impl Part {
    fn combine(self, other: Self, with: impl Fn(u16, u16) -> u16) -> Self {
        Self {
            atoms: with(self.atoms, other.atoms),
            fusions: with(self.fusions, other.fusions),
            stereocentres: with(self.stereocentres, other.stereocentres),
            branches: with(self.branches, other.branches),
            ring_heteroatoms: with(self.ring_heteroatoms, other.ring_heteroatoms),
            aliphatic_ring_atoms: with(self.aliphatic_ring_atoms, other.aliphatic_ring_atoms),
        }
    }
}

/// Sets of atoms, each led by its lowest one.
struct Parts(PerAtom<u16>);

impl Parts {
    fn new(atoms: usize) -> Self {
        Self((0..atoms as u16).collect())
    }

    fn join(&mut self, bond: &Bond) {
        let leaders = &mut self.0[..];
        let [a, b] = bond.ends.map(|mut atom| {
            while leaders[usize::from(atom)] != atom {
                atom = leaders[usize::from(atom)];
            }
            atom
        });
        for atom in [a, b, bond.ends[0], bond.ends[1]] {
            leaders[usize::from(atom)] = a.min(b);
        }
    }

    /// How many parts have at least `smallest` atoms, and the most that one of those has.
    fn largest(&self, atoms: &[Part], smallest: u16) -> (usize, Part) {
        let mut sums = PerAtom::from_slice(atoms);
        let (sums, mut count, mut most) = (&mut sums[..], 0, Part::default());
        // An atom's leader comes before it, so a part is whole when the walk gets there.
        for (atom, &leader) in self.0.iter().enumerate().rev() {
            let leader = usize::from(leader);
            if leader != atom {
                sums[leader] = sums[leader].combine(sums[atom], u16::wrapping_add);
            } else if sums[atom].atoms >= smallest {
                count += 1;
                most = most.combine(sums[atom], u16::max);
            }
        }
        (count, most)
    }
}

/// `environments` are the molecule's own, to radius 2.
pub fn profile(graph: &Graph, environments: &[Environment]) -> Profile {
    let (symmetry, fragments) = (Symmetry::of(graph), morgan::distinct(graph, environments));
    let (rings, groups) = (descriptors::rings(graph), groups::by_kind(graph));
    let (size, is_centre) = (graph.atoms.len(), &symmetry.is_centre[..]);

    let mut ring_bonds: PerAtom<u16> = smallvec![0; size];
    let mut is_carbonyl: PerAtom<bool> = smallvec![false; size];
    for bond in &graph.bonds {
        let [a, b] = bond.ends.map(usize::from);
        for (own, other) in [(a, b), (b, a)] {
            ring_bonds[own] += u16::from(bond.in_ring);
            is_carbonyl[own] |= bond.order == Order::Double && graph.atoms[other].element == OXYGEN;
        }
    }
    let atoms: PerAtom<Part> = (graph.atoms.iter().enumerate())
        .map(|(at, atom)| Part {
            atoms: 1,
            fusions: ring_bonds[at].saturating_sub(2),
            stereocentres: is_centre[at].into(),
            branches: (graph.degree(at) > 2).into(),
            ring_heteroatoms: (atom.in_ring && atom.element != CARBON).into(),
            aliphatic_ring_atoms: (atom.in_ring && !atom.aromatic).into(),
        })
        .collect();

    // Pieces are what is left after cutting the bonds that routine couplings make.
    let (mut systems, mut pieces, mut bonds) = (Parts::new(size), Parts::new(size), [0; 5]);
    for bond in &graph.bonds {
        let [a, b] = bond.ends.map(usize::from);
        let (first, second) = (&graph.atoms[a], &graph.atoms[b]);
        let degree = graph.degree(a).min(graph.degree(b));
        let is_link = !bond.in_ring & (bond.order == Order::Single) & (degree > 1);
        let is_coupled = (first.element != CARBON)
            | (second.element != CARBON)
            | (first.aromatic & second.aromatic);
        if bond.in_ring {
            systems.join(bond);
        }
        if !(is_link & is_coupled) {
            pieces.join(bond);
        }
        let is_side_chain = is_link & !is_coupled & (first.in_ring | second.in_ring);
        let found = [
            is_centre[a] & is_centre[b],
            bond.in_ring & (degree > 2),
            bond.in_ring & (bond.order == Order::Double),
            (first.element != CARBON) & (second.element != CARBON),
            is_side_chain & !is_carbonyl[a] & !is_carbonyl[b],
        ];
        descriptors::add(&mut bonds, found);
    }
    let ((systems, system), (pieces, piece)) =
        (systems.largest(&atoms, 2), pieces.largest(&atoms, 1));

    let base = descriptors::assemble(graph, &symmetry, rings, groups, &fragments);
    let percent = |count: usize| 100 * count / size;
    let atoms_where =
        |test: fn(&Atom) -> bool| percent(graph.atoms.iter().filter(|atom| test(atom)).count());
    let most_alike = groups.into_iter().max().unwrap_or(0);
    let skeleton: [usize; PROFILE - DESCRIPTORS] = [
        most_alike,
        SET * usize::from(most_alike >= 2),
        SET * usize::from(most_alike >= 2 && most_alike == groups.iter().sum::<usize>()),
        percent(symmetry.lone_atoms()),
        atoms_where(|atom| atom.aromatic),
        atoms_where(|atom| atom.element != CARBON),
        bonds[0],
        bonds[1],
        bonds[2],
        bonds[3],
        bonds[4],
        systems,
        system.atoms.into(),
        system.fusions.into(),
        system.stereocentres.into(),
        system.ring_heteroatoms.into(),
        system.aliphatic_ring_atoms.into(),
        pieces,
        piece.atoms.into(),
        piece.stereocentres.into(),
        piece.branches.into(),
        piece.ring_heteroatoms.into(),
        piece.aliphatic_ring_atoms.into(),
        percent(piece.atoms.into()),
        SET * usize::from(2 * symmetry.lone_atoms() < size),
    ];
    let mut counts = [0; PROFILE];
    counts[..DESCRIPTORS].copy_from_slice(&base);
    counts[DESCRIPTORS..].copy_from_slice(&skeleton.map(|count| count.min(255) as u8));
    let centres = || graph.atoms.iter().zip(is_centre).filter(|(_, is_centre)| **is_centre);
    Profile {
        counts,
        fragments,
        stereocentres: Stereocentres {
            all: centres().count(),
            in_rings: centres().filter(|(atom, _)| atom.in_ring).count(),
            in_one_ring_system: system.stereocentres.into(),
        },
        fused_rings: usize::from(system.fusions) / 2 + systems.min(1),
        macrocycle: rings.last().is_some_and(|&bonds| bonds > 0),
        repeats_a_group: most_alike >= 2,
    }
}

/// A hash of what tautomers share: which atoms are bonded, the hydrogens of each carbon, and the
/// number of the other hydrogens. Model files hold these, so it must never change.
pub fn tautomer_hash(graph: &Graph) -> u64 {
    const ROUNDS: usize = 5;
    let label = |atom: &Atom| {
        let fixed = if atom.element == CARBON { atom.hydrogens } else { 0 };
        mix(u64::from(atom.isotope) << 16 | u64::from(atom.element) << 8 | u64::from(fixed))
    };
    let mut classes: PerAtom<[u64; 2]> = graph.atoms.iter().map(|atom| [label(atom), 0]).collect();
    let classes = &mut classes[..];
    for _ in 0..ROUNDS {
        for [a, b] in graph.bonds.iter().map(|bond| bond.ends.map(usize::from)) {
            classes[a][1] = classes[a][1].wrapping_add(classes[b][0]);
            classes[b][1] = classes[b][1].wrapping_add(classes[a][0]);
        }
        for [class, around] in classes.iter_mut() {
            *class = mix(class.rotate_left(17) ^ std::mem::take(around));
        }
    }
    let hydrogens = graph.atoms.iter().map(|atom| u64::from(atom.hydrogens)).sum();
    classes.iter().map(|class| class[0]).fold(mix(hydrogens), u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use crate::molecule::{Hydrogens, Molecule};

    fn profile(smiles: &str) -> super::Profile {
        let molecule = Molecule::parse(smiles).unwrap();
        let environments = molecule.environments(2, Hydrogens::Implicit);
        let profile = molecule.profile(&environments);
        assert!(profile.counts.starts_with(&molecule.descriptors(&environments)));
        profile
    }

    #[test]
    fn tautomers_share_a_hash_and_other_isomers_do_not() {
        let hash = |smiles| Molecule::parse(smiles).unwrap().tautomer_hash();
        assert_eq!(hash("CN(C)C(=N)NC(=N)N"), hash("CN(C)C(N)=NC(N)=N"));
        assert_eq!(hash("Oc1ccccn1"), hash("O=c1cccc[nH]1"));
        assert_ne!(hash("Oc1ccccn1"), hash("Oc1cccnc1"));
        assert_ne!(hash("CC=CC"), hash("C=CCC"));
        assert_ne!(hash("CN=NC"), hash("CNNC"));
    }

    #[test]
    fn a_profile_finds_ring_systems_and_their_stereocentres() {
        let morphine = profile("CN1CCC23C4C1CC5=C2C(=C(C=C5)O)OC3C(C=C4)O");
        assert_eq!((morphine.fused_rings, morphine.stereocentres.in_one_ring_system), (5, 5));
        assert_eq!(morphine.counts, profile("Oc1ccc2CC3N(C)CCC45C3C=CC(O)C4Oc1c25").counts);
        let sucrose = profile("OCC1OC(OC2(CO)OC(CO)C(O)C2O)C(O)C(O)C1O");
        let centres = sucrose.stereocentres;
        assert_eq!((sucrose.fused_rings, centres.all, centres.in_one_ring_system), (1, 9, 5));
        let crown = profile("C1COCCOCCOCCO1");
        assert!(crown.macrocycle && !crown.repeats_a_group && sucrose.repeats_a_group);
        assert_eq!(profile("CCO").fused_rings, 0);
    }
}
