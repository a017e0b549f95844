//! The groups that form imines, and those that the MPScore paper exchanges for them.

use serde::Serialize;
use smallvec::SmallVec;
use utoipa::ToSchema;

use super::graph::{CARBON, Graph, NITROGEN, OXYGEN, Order, SULFUR};

/// Deuterium and tritium count as hydrogen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Groups {
    /// `[CX3H1](=O)[#6]`
    pub aldehydes: u32,
    /// `[NX3H2][CX4;!$(C([NH2])[#7,#8,#16])]`
    pub amines: u32,
    /// `[NX3H2]c`
    pub aromatic_amines: u32,
}

pub fn count(graph: &Graph) -> Groups {
    let mut groups = Groups::default();
    for (index, atom) in graph.atoms.iter().enumerate() {
        if atom.aromatic || graph.connections(index) != 3 {
            continue;
        }
        let bound = |element: u8, order: Order| {
            let found = graph.links(index).find(|&(other, bond)| {
                graph.atoms[other].element == element && graph.bonds[bond].order == order
            });
            found.map(|(other, _)| other)
        };
        match (atom.element, graph.total_hydrogens(index)) {
            (CARBON, 1) => {
                let oxygen = bound(OXYGEN, Order::Double).filter(|&o| !graph.atoms[o].aromatic);
                groups.aldehydes += u32::from(oxygen.and(bound(CARBON, Order::Single)).is_some());
            }
            (NITROGEN, 2) => match bound(CARBON, Order::Single) {
                Some(carbon) if graph.atoms[carbon].aromatic => groups.aromatic_amines += 1,
                Some(carbon) => groups.amines += u32::from(is_alkyl(graph, carbon)),
                None => {}
            },
            _ => {}
        }
    }
    groups
}

/// Whether an amine's carbon is saturated and no aminal, hemiaminal or thioaminal.
fn is_alkyl(graph: &Graph, carbon: usize) -> bool {
    let hetero = graph
        .neighbours(carbon)
        .filter(|(other, _)| matches!(other.element, NITROGEN | OXYGEN | SULFUR));
    graph.connections(carbon) == 4 && hetero.count() == 1
}

/// A primary amine, aldehyde, carboxylic acid, hydroxyl or halogen on a carbon.
pub struct Substituent {
    /// The carbon that carries it.
    pub carrier: usize,
    /// Its atom on that carbon.
    pub root: usize,
    /// The other atoms of an aldehyde or an acid.
    pub oxygens: SmallVec<[usize; 2]>,
}

pub fn substituents(graph: &Graph) -> impl Iterator<Item = Substituent> {
    let is_terminal_oxygen = |atom: usize| {
        let oxygen = &graph.atoms[atom];
        (oxygen.element, oxygen.charge, graph.degree(atom)) == (OXYGEN, 0, 1)
    };
    let is_carbonyl = move |atom: usize| {
        graph.links(atom).any(|(other, bond)| {
            graph.bonds[bond].order == Order::Double && is_terminal_oxygen(other)
        })
    };
    graph.atoms.iter().enumerate().filter_map(move |(root, atom)| {
        let fits = match (atom.element, graph.degree(root), atom.hydrogens) {
            (NITROGEN, 1, 2) | (OXYGEN, 1, 1) => true,
            (CARBON, 2, 1) | (CARBON, 3, 0) => !atom.in_ring && is_carbonyl(root),
            (_, degree, hydrogens) => atom.is_halogen() && (degree, hydrogens) == (1, 0),
        };
        if !fits || atom.charge != 0 {
            return None;
        }
        let neighbours = || graph.links(root).map(|(other, _)| other);
        let carrier = neighbours().find(|&other| graph.atoms[other].element == CARBON)?;
        let oxygens: SmallVec<_> =
            neighbours().filter(|&other| is_terminal_oxygen(other)).collect();
        // The hydroxyl of an acid is part of that.
        let whole = oxygens.len() + 1 == graph.degree(root)
            && !(atom.element == OXYGEN && is_carbonyl(carrier));
        whole.then_some(Substituent { carrier, root, oxygens })
    })
}
