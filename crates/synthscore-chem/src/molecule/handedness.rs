//! A hash of which way round the plain stereocentres are, for a tenth of what canonicalising costs.
//!
//! It reads only carbons with four unlike neighbours. Their hand is a fact of the structure, so every
//! spelling gives the same hash. Other stereoisomers, such as cis and trans, may share one.

use smallvec::SmallVec;

use super::graph::{CARBON, CLASS_RADIUS, Graph, mix};
use super::syntax::{self, Written};

/// `None` unless `smiles` writes just the atoms of `graph`, with no mark such as `@TH1`.
pub fn hash(smiles: &str, graph: &Graph) -> Option<u64> {
    if !smiles.contains('@') {
        return Some(0);
    }
    let written = syntax::read(smiles).ok()?;
    let has_class = ["@T", "@A", "@S", "@O"].iter().any(|mark| smiles.contains(mark));
    if has_class || written.positions.len() != graph.atoms.len() {
        return None;
    }
    let classes = graph.atom_classes(CLASS_RADIUS);
    let centre = |atom: usize| {
        let text = smiles[written.positions[atom].into()..].strip_prefix('[')?.split_once(']')?.0;
        let is_plain = graph.atoms[atom].element == CARBON && graph.connections(atom) == 4;
        if !is_plain || !text.contains('@') {
            return None;
        }
        let is_odd = is_odd(&neighbours(&written, atom, &classes))?;
        Some(mix(classes[atom] ^ u64::from(is_odd == text.contains("@@"))))
    };
    Some((0..graph.atoms.len()).filter_map(centre).fold(0, u64::wrapping_add))
}

/// Where each neighbour is written, and its class. A hydrogen has no class.
fn neighbours(
    written: &Written,
    atom: usize,
    classes: &[u64],
) -> SmallVec<[(u16, Option<u64>); 4]> {
    let Written { graph, positions, ring_bonds, .. } = written;
    let bonded = graph.links(atom).map(|(other, bond)| {
        let labels = ring_bonds.iter().find(|ring| usize::from(ring.bond) == bond);
        let end = usize::from(usize::from(graph.bonds[bond].ends[1]) == atom);
        (labels.map_or(positions[other], |ring| ring.labels[end]), Some(classes[other]))
    });
    bonded.chain((0..graph.atoms[atom].hydrogens).map(|_| (positions[atom], None))).collect()
}

/// Whether an odd number of swaps turns the written order into that of the classes, if those differ.
fn is_odd(neighbours: &[(u16, Option<u64>)]) -> Option<bool> {
    let mut pairs = neighbours
        .iter()
        .enumerate()
        .flat_map(|(at, a)| neighbours[..at].iter().map(move |b| (a, b)));
    pairs.try_fold(false, |odd, (a, b)| (a.1 != b.1).then_some(odd ^ ((a.0 < b.0) != (a.1 < b.1))))
}
