//! The fast route: hydrogens and aromaticity of ordinary organic molecules.
//!
//! It answers only where RDKit's answer is certain, and leaves the rest to `strict`. A property
//! test holds the two equal.

use super::graph::{Bond, CARBON, Graph, HYDROGEN, NITROGEN, OXYGEN, Order, PHOSPHORUS, SULFUR};

/// What an atom brings to an aromatic ring.
#[derive(Clone, Copy, PartialEq)]
enum Donor {
    Never,
    Electrons(u8),
    Unsure,
}

/// Completes a graph as written. After `None` its hydrogens and bond orders are unusable.
pub fn perceive(graph: &mut Graph, in_brackets: impl Fn(usize) -> bool) -> Option<()> {
    for bond in &mut graph.bonds {
        if bond.order == Order::Aromatic && !bond.in_ring {
            bond.order = Order::Single;
        }
    }
    let mut unpaired = vec![false; graph.atoms.len()];
    for (atom, unpaired) in unpaired.iter_mut().enumerate() {
        *unpaired = fill_valence(graph, atom, in_brackets(atom))?;
    }
    let donors: Vec<_> =
        (0..unpaired.len()).map(|atom| donor(graph, atom, unpaired[atom])).collect();
    if donors.iter().all(|&donor| donor == Donor::Never) {
        return graph.atoms.iter().all(|atom| !atom.aromatic).then_some(());
    }
    kekulizes(graph, &unpaired).then_some(())?;
    mark_aromatic(graph, &donors)
}

/// Adds the implied hydrogens. True for a lower-case atom that still lacks its double bond.
fn fill_valence(graph: &mut Graph, index: usize, in_brackets: bool) -> Option<bool> {
    let (atom, valence) = (graph.atoms[index], graph.valence(index));
    let ordinary = match (atom.element, atom.charge) {
        (CARBON | NITROGEN | OXYGEN | SULFUR, 0) | (NITROGEN, 1) => true,
        _ if atom.aromatic => false,
        (HYDROGEN, 0) => atom.isotope != 0 && atom.hydrogens == 0,
        // RDKit separates the charges of P(=O)=C and of halogen oxides.
        (PHOSPHORUS, 0) => valence <= 3 || graph.degree(index) > 3,
        (5 | 14, 0) => true,
        (_, -1 | 0) if atom.is_halogen() => valence <= 1,
        (NITROGEN | OXYGEN, -1) => true,
        (_, charge) => charge == 1 && atom.is_alkali_metal(),
    };
    let mut valences = atom.valences().iter().map(|&full| usize::from(full));
    let spare = valences.find(|&full| ordinary && full >= valence)? - valence;
    match (atom.aromatic, in_brackets, spare) {
        (_, _, 0) => Some(false),
        (true, _, 1) => (atom.element <= NITROGEN).then_some(true),
        (_, true, _) => None,
        (aromatic, false, _) => {
            graph.atoms[index].hydrogens = spare as u8 - u8::from(aromatic);
            Some(aromatic)
        }
    }
}

fn donor(graph: &Graph, index: usize, unpaired: bool) -> Donor {
    let atom = &graph.atoms[index];
    if !atom.in_ring || graph.connections(index) > 3 {
        return Donor::Never;
    }
    let mut multiple = graph
        .neighbours(index)
        .filter(|(_, bond)| matches!(bond.order, Order::Double | Order::Triple));
    match (multiple.next(), multiple.next(), atom.element, atom.charge) {
        (None, ..) if unpaired => Donor::Electrons(1),
        (None, _, NITROGEN, 0) => Donor::Electrons(2),
        (None, _, OXYGEN | SULFUR, 0) if graph.connections(index) == 2 => Donor::Electrons(2),
        (Some((other, bond)), None, CARBON | NITROGEN, 0 | 1)
            if bond.order == Order::Double && !unpaired =>
        {
            match (bond.in_ring, atom.element, other.element) {
                (true, ..) if !atom.aromatic => Donor::Electrons(1),
                (false, CARBON, CARBON) => Donor::Electrons(1),
                (false, CARBON, NITROGEN | OXYGEN | SULFUR) => Donor::Electrons(0),
                _ => Donor::Unsure,
            }
        }
        _ => Donor::Unsure,
    }
}

/// Whether the atoms that lack a double bond can all pair up. It may miss a pairing in odd rings.
fn kekulizes(graph: &Graph, unpaired: &[bool]) -> bool {
    struct Pairing<'a> {
        graph: &'a Graph,
        unpaired: &'a [bool],
        partner: Vec<Option<u16>>,
        /// The search that last visited each atom.
        visited: Vec<u16>,
    }
    impl Pairing<'_> {
        fn augment(&mut self, atom: usize, search: u16) -> bool {
            self.visited[atom] = search;
            let (graph, unpaired) = (self.graph, self.unpaired);
            for displace in [false, true] {
                for (other, bond) in graph.links(atom) {
                    let open = unpaired[other] && graph.bonds[bond].order == Order::Aromatic;
                    let taken = self.partner[other];
                    if !open || self.visited[other] == search || taken.is_some() != displace {
                        continue;
                    }
                    self.visited[other] = search;
                    if taken.is_none_or(|rival| self.augment(rival.into(), search)) {
                        self.partner[atom] = Some(other as u16);
                        self.partner[other] = Some(atom as u16);
                        return true;
                    }
                }
            }
            false
        }
    }
    let atoms = unpaired.len();
    let mut pairing =
        Pairing { graph, unpaired, partner: vec![None; atoms], visited: vec![u16::MAX; atoms] };
    (0..atoms).all(|atom| {
        !unpaired[atom] || pairing.partner[atom].is_some() || pairing.augment(atom, atom as u16)
    })
}

/// Succeeds when every cycle of donors is covered by small rings that are aromatic on their own.
fn mark_aromatic(graph: &mut Graph, donors: &[Donor]) -> Option<()> {
    let conjugated = |bond: &Bond| {
        bond.in_ring && bond.ends.iter().all(|&end| donors[usize::from(end)] != Donor::Never)
    };
    let candidates = graph.cyclic_bonds(conjugated);
    let mut aromatic = vec![false; graph.bonds.len()];
    for bond in 0..aromatic.len() {
        if !candidates[bond] || aromatic[bond] {
            continue;
        }
        let ring = graph.smallest_ring(bond, 6)?;
        let ends = ring.iter().flat_map(|&bond| graph.bonds[bond].ends);
        let electrons = ends.map(|end| match donors[usize::from(end)] {
            Donor::Electrons(electrons) => Some(electrons),
            _ => None,
        });
        // Each atom ends two of the ring's bonds.
        if ring.len() >= 5 && electrons.sum::<Option<u8>>() == Some(2 * 6) {
            ring.iter().for_each(|&bond| aromatic[bond] = true);
        }
    }
    (aromatic == candidates).then_some(())?;
    for (bond, aromatic) in graph.bonds.iter_mut().zip(aromatic) {
        if aromatic {
            bond.order = Order::Aromatic;
        } else if bond.order == Order::Aromatic {
            return None;
        }
    }
    for atom in 0..graph.atoms.len() {
        if graph.atoms[atom].in_ring {
            let aromatic = graph.neighbours(atom).any(|(_, bond)| bond.order == Order::Aromatic);
            (aromatic || !graph.atoms[atom].aromatic).then_some(())?;
            graph.atoms[atom].aromatic = aromatic;
        }
    }
    Some(())
}
