//! Cheap counts of a molecule's size, symmetry, rings and groups. No spelling changes any of them.

use super::graph::{CARBON, CLASS_RADIUS, Graph, NITROGEN, OXYGEN, SULFUR};
use super::groups::substituents;
use super::morgan::Environment;

pub const DESCRIPTORS: usize = 44;

/// Larger rings count as one size.
const LARGEST_RING: usize = 8;

/// `environments` are the molecule's own, to radius 2.
pub fn descriptors(graph: &Graph, environments: &[Environment]) -> [u8; DESCRIPTORS] {
    let percent = |count: usize| 100 * count / graph.atoms.len();
    let fragments = distinct_fragments(environments);
    let all_fragments = fragments.iter().sum();
    let symmetry = symmetry(graph);
    let atoms = atoms(graph);
    let parts: [&[usize]; 6] = [
        &atoms,
        &symmetry,
        &rings(graph),
        &groups(graph),
        &fragments,
        &[all_fragments, percent(all_fragments) / 2, percent(symmetry[0]), percent(atoms[0])],
    ];
    let mut values = parts.into_iter().flatten();
    [(); DESCRIPTORS].map(|()| *values.next().expect("the parts fill it").min(&255) as u8)
}

fn add<const N: usize>(counts: &mut [usize; N], found: [bool; N]) {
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

/// Sets of equivalent atoms: all, then those of one atom, of branch points, of ends and of
/// heteroatoms. Last, atoms with four different neighbours.
fn symmetry(graph: &Graph) -> [usize; 6] {
    let classes = graph.atom_classes(CLASS_RADIUS);
    let is_centre = |atom: usize| {
        let around = || graph.links(atom).map(|(other, _)| classes[other]);
        graph.connections(atom) == 4
            && graph.degree(atom) >= 3
            && around().enumerate().all(|(at, class)| around().take(at).all(|other| other != class))
    };
    let mut sorted: Vec<(u64, usize)> = classes.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by_key(|(class, _)| *class);
    let mut counts = [0; 6];
    for equivalent in sorted.chunk_by(|a, b| a.0 == b.0) {
        let atom = equivalent[0].1;
        let (degree, is_hetero) = (graph.degree(atom), graph.atoms[atom].element != CARBON);
        add(&mut counts, [true, equivalent.len() == 1, degree > 2, degree == 1, is_hetero, false]);
    }
    counts[5] = (0..classes.len()).filter(|&atom| is_centre(atom)).count();
    counts
}

/// Independent rings, then ring bonds by the size of their smallest ring, from three up.
fn rings(graph: &Graph) -> [usize; LARGEST_RING] {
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

/// Amines, alcohols, aldehydes, acids and each halide; then their number, and how many kinds.
fn groups(graph: &Graph) -> [usize; 10] {
    let mut counts = [0; 10];
    for group in substituents(graph) {
        let kind = match graph.atoms[group.root].element {
            NITROGEN => 0,
            OXYGEN => 1,
            CARBON => 1 + group.oxygens.len(),
            9 => 4,
            17 => 5,
            35 => 6,
            _ => 7,
        };
        counts[9] += usize::from(counts[kind] == 0);
        counts[8] += 1;
        counts[kind] += 1;
    }
    counts
}

/// How many different fragments there are of each radius.
fn distinct_fragments(environments: &[Environment]) -> [usize; 3] {
    let key = |found: &Environment| u64::from(found.radius) << 32 | u64::from(found.id);
    let mut keys: Vec<_> = environments.iter().map(key).collect();
    keys.sort_unstable();
    keys.dedup();
    [0, 1, 2].map(|radius| keys.iter().filter(|&key| key >> 32 == radius).count())
}
