//! The fast route to the number of stereocentres, as RDKit's `FindMolChiralCenters` counts them.
//!
//! A count needs to know only which neighbours differ, and not which ranks first. So hashes stand
//! in for CIP ranks. It answers only where RDKit's answer is certain, and a property test holds it
//! equal to `strict`.

use smallvec::SmallVec;

use super::graph::{CARBON, Graph, HYDROGEN, NITROGEN, Order, PHOSPHORUS, mix};

const ARSENIC: u8 = 33;

type Classes = SmallVec<[u64; 64]>;

/// Tetrahedral centres, specified or not, of the `graph` that `smiles` writes.
pub fn count(smiles: &str, graph: &Graph) -> Option<usize> {
    let atoms = graph.atoms.len();
    let is_covalent = |order| !matches!(order, Order::Dative | Order::Quadruple);
    (0..atoms).all(|atom| is_ordinary(graph, atom)).then_some(())?;
    graph.bonds.iter().all(|bond| is_covalent(bond.order)).then_some(())?;

    let is_branch = |&atom: &usize| graph.degree(atom) >= 3 && graph.connections(atom) == 4;
    let mut tied: SmallVec<[usize; 16]> = (0..atoms).filter(is_branch).collect();
    let mut centres = SmallVec::<[usize; 16]>::new();
    let mut classes: Classes = graph.atoms.iter().map(|atom| mix(atom.element.into())).collect();
    let mut distinct = 0;
    // RDKit gives up after this many rounds.
    for _ in 0..atoms / 2 + 1 {
        if tied.is_empty() {
            return Some(centres.len());
        }
        refine(graph, &mut classes);
        tied.retain(|&mut atom| {
            let mut twins = twins(graph, &classes, atom).peekable();
            let is_centre = twins.peek().is_none();
            centres.extend(is_centre.then_some(atom));
            // No later round can tell two like end atoms apart, as on a gem-dimethyl carbon.
            !is_centre && twins.all(|twin| graph.degree(twin) > 1)
        });
        let mut sorted = classes.clone();
        sorted.sort_unstable();
        let now = sorted.chunk_by(u64::eq).count();
        if tied.is_empty() || std::mem::replace(&mut distinct, now) == now {
            // Stereo marks can tell like branches apart, as in the middle of a meso compound.
            let may_be_marked = |atom: usize| {
                centres.contains(&atom) && smiles.contains('@')
                    || graph.neighbours(atom).any(|(_, bond)| bond.order == Order::Double)
                        && smiles.contains(['/', '\\'])
            };
            let has_twin =
                |atom| classes.iter().filter(|&&class| class == classes[atom]).count() > 1;
            let is_sure =
                tied.is_empty() || !(0..atoms).any(|atom| may_be_marked(atom) && has_twin(atom));
            return is_sure.then_some(centres.len());
        }
    }
    None
}

/// Not an isotope, nor an atom that can be a centre with a lone pair.
fn is_ordinary(graph: &Graph, index: usize) -> bool {
    let atom = &graph.atoms[index];
    let may_be_pyramid = graph.degree(index) == 3 && atom.hydrogens == 0;
    match atom.element {
        _ if atom.isotope != 0 => false,
        HYDROGEN | PHOSPHORUS | ARSENIC => false,
        // A bridgehead, or the nitrogen of an aziridine, cannot invert.
        NITROGEN if may_be_pyramid && atom.in_ring && !atom.aromatic => {
            let in_ring = || graph.links(index).filter(|&(_, bond)| graph.bonds[bond].in_ring);
            in_ring().count() == 2 && in_ring().all(|link| graph.smallest_ring(link.1, 3).is_none())
        }
        CARBON | NITROGEN => true,
        _ => !may_be_pyramid,
    }
}

/// Splits each class by its atoms' hydrogens and neighbours, which count by their bond order.
fn refine(graph: &Graph, classes: &mut [u64]) {
    let mut sums: Classes = graph.atoms.iter().map(|atom| atom.hydrogens.into()).collect();
    for bond in &graph.bonds {
        let [a, b] = bond.ends.map(usize::from);
        let halves = if bond.order == Order::Aromatic { 3 } else { 2 * bond.order as u64 };
        sums[a] = sums[a].wrapping_add(classes[b].wrapping_mul(halves));
        sums[b] = sums[b].wrapping_add(classes[a].wrapping_mul(halves));
    }
    classes.iter_mut().zip(sums).for_each(|(class, sum)| *class = mix(class.rotate_left(17) ^ sum));
}

/// The neighbours of an atom that are of the class of an earlier one.
fn twins(graph: &Graph, classes: &[u64], atom: usize) -> impl Iterator<Item = usize> {
    let neighbours = move || graph.links(atom).map(|link| link.0);
    let repeats = move |&(at, own): &(usize, usize)| {
        neighbours().take(at).any(|other| classes[other] == classes[own])
    };
    neighbours().enumerate().filter(repeats).map(|(_, twin)| twin)
}
