//! Cheap counts of a molecule's size, symmetry, rings and groups. No spelling changes any of them.

use smallvec::{SmallVec, smallvec};

use super::graph::{CARBON, CLASS_RADIUS, Graph, NITROGEN, OXYGEN, SULFUR};
use super::groups::{self, KINDS};
use super::morgan::{self, DistinctFragment, Environment};

pub const DESCRIPTORS: usize = 44;

/// Larger rings count as one size.
const LARGEST_RING: usize = 8;

/// `environments` are the molecule's own, to radius 2.
pub fn descriptors(graph: &Graph, environments: &[Environment]) -> [u8; DESCRIPTORS] {
    let fragments = morgan::distinct(graph, environments);
    assemble(graph, &Symmetry::of(graph), rings(graph), groups::by_kind(graph), &fragments)
}

pub fn assemble(
    graph: &Graph,
    symmetry: &Symmetry,
    rings: [usize; LARGEST_RING],
    groups: [usize; KINDS],
    fragments: &[DistinctFragment],
) -> [u8; DESCRIPTORS] {
    let percent = |count: usize| 100 * count / graph.atoms.len();
    let (atoms, symmetry, all_fragments) = (atoms(graph), symmetry.counts, fragments.len());
    let parts: [&[usize]; 7] = [
        &atoms,
        &symmetry,
        &rings,
        &groups,
        &[groups.iter().sum(), groups.iter().filter(|&&count| count > 0).count()],
        &[0, 1, 2].map(|radius| fragments.iter().filter(|found| found.radius == radius).count()),
        &[all_fragments, percent(all_fragments) / 2, percent(symmetry[0]), percent(atoms[0])],
    ];
    let mut values = parts.into_iter().flatten();
    [(); DESCRIPTORS].map(|()| *values.next().expect("the parts fill it").min(&255) as u8)
}

#[inline]
pub fn add<const N: usize>(counts: &mut [usize; N], found: [bool; N]) {
    counts.iter_mut().zip(found).for_each(|(count, found)| *count += usize::from(found));
}

/// Saturated carbons first.
fn atoms(graph: &Graph) -> [usize; 13] {
    let mut counts = [0; 13];
    for (index, atom) in graph.atoms.iter().enumerate() {
        let is_carbon = atom.element == CARBON;
        let is_fusion = graph.neighbours(index).filter(|(_, bond)| bond.in_ring).count() > 2;
        let found = [
            is_carbon && graph.connections(index) == 4,
            true,
            is_carbon,
            atom.element == NITROGEN,
            atom.element == OXYGEN,
            atom.element == SULFUR,
            !is_carbon,
            !is_carbon && atom.in_ring,
            atom.in_ring,
            atom.aromatic,
            is_fusion,
            is_fusion && !atom.aromatic,
            graph.degree(index) == 4,
        ];
        add(&mut counts, found);
    }
    counts
}

/// Which atoms are equivalent.
pub struct Symmetry {
    /// Sets of equivalent atoms: all, then those of one atom, of branch points, of ends and of
    /// heteroatoms. Last, atoms with four different neighbours.
    counts: [usize; 6],
    /// For each atom, whether it has four different neighbours.
    pub is_centre: SmallVec<[bool; 64]>,
}

impl Symmetry {
    pub fn of(graph: &Graph) -> Self {
        let classes = graph.atom_classes(CLASS_RADIUS);
        let is_centre = |atom: usize| {
            let around = || graph.links(atom).map(|(other, _)| classes[other]);
            (graph.connections(atom) == 4) & (graph.degree(atom) >= 3)
                && (around().enumerate())
                    .all(|(at, class)| around().take(at).all(|other| other != class))
        };
        let is_centre: SmallVec<_> = (0..classes.len()).map(is_centre).collect();
        // An open-addressed table of the classes: one atom of each, and how many it has.
        let slots = (4 * classes.len()).next_power_of_two();
        let mut table: SmallVec<[(u16, u16); 256]> = smallvec![(0, 0); slots];
        let (table, mut counts, mut repeated) = (&mut table[..], [0; 6], 0);
        for (atom, &class) in classes.iter().enumerate() {
            let mut slot = class as usize & (slots - 1);
            while (table[slot].1 > 0) & (classes[usize::from(table[slot].0)] != class) {
                slot = (slot + 1) & (slots - 1);
            }
            table[slot] = (atom as u16, table[slot].1 + 1);
            repeated += usize::from(table[slot].1 == 2);
            let (degree, is_hetero) = (graph.degree(atom), graph.atoms[atom].element != CARBON);
            let kinds = [true, true, degree > 2, degree == 1, is_hetero, false];
            add(&mut counts, kinds.map(|is_kind| is_kind & (table[slot].1 == 1)));
        }
        counts[1] -= repeated;
        counts[5] = is_centre.iter().filter(|&&is_centre| is_centre).count();
        Self { counts, is_centre }
    }

    /// The atoms that are like no other.
    pub fn lone_atoms(&self) -> usize {
        self.counts[1]
    }
}

/// Independent rings, then ring bonds by the size of their smallest ring, from three up.
pub fn rings(graph: &Graph) -> [usize; LARGEST_RING] {
    let mut counts = [0; LARGEST_RING];
    counts[0] = (graph.bonds.len() + 1).saturating_sub(graph.atoms.len());
    let is_plain =
        |end: u16| graph.neighbours(end.into()).filter(|link| link.1.in_ring).count() == 2;
    let mut counted = vec![false; graph.bonds.len()];
    for bond in 0..counted.len() {
        if !graph.bonds[bond].in_ring || counted[bond] {
            continue;
        }
        let ring = graph.smallest_ring(bond, LARGEST_RING);
        let size = ring.as_ref().map_or(LARGEST_RING + 1, |ring| ring.len());
        // A ring fused to no other needs one search for all its bonds.
        match ring.filter(|ring| ring.iter().flat_map(|&bond| graph.bonds[bond].ends).all(is_plain))
        {
            Some(ring) => {
                ring.iter().for_each(|&bond| counted[bond] = true);
                counts[size - 2] += size;
            }
            None => counts[size - 2] += 1,
        }
    }
    counts
}
