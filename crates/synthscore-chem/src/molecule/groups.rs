//! The groups that form imines, and those that the MPScore paper exchanges for them.

use serde::Serialize;
use smallvec::SmallVec;

use super::graph::{CARBON, Graph, NITROGEN, OXYGEN, Order, SULFUR};

/// Deuterium and tritium count as hydrogen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Groups {
    /// `[CX3H1](=O)[#6]`
    pub aldehydes: u32,
    /// `[NX3H2][CX4;!$(C([NH2])[#7,#8,#16])]`
    pub amines: u32,
    /// `[NX3H2]c`
    pub aromatic_amines: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GroupKind {
    Aldehyde,
    Amine,
    AromaticAmine,
}

/// One group that can form an imine.
#[derive(Clone, Copy)]
pub struct Group {
    pub kind: GroupKind,
    /// The carbon or nitrogen that forms the bond.
    pub bonder: usize,
    /// The carbon that the bonder hangs from.
    pub anchor: usize,
}

pub fn reactive(graph: &Graph) -> impl Iterator<Item = Group> {
    graph.atoms.iter().enumerate().filter_map(|(bonder, atom)| {
        if atom.aromatic || graph.connections(bonder) != 3 {
            return None;
        }
        let bound = |element: u8, order: Order| {
            let found = graph.links(bonder).find(|&(other, bond)| {
                graph.atoms[other].element == element && graph.bonds[bond].order == order
            });
            found.map(|(other, _)| other)
        };
        let anchor = bound(CARBON, Order::Single)?;
        let kind = match (atom.element, graph.total_hydrogens(bonder)) {
            (CARBON, 1) if !graph.atoms[bound(OXYGEN, Order::Double)?].aromatic => {
                GroupKind::Aldehyde
            }
            (NITROGEN, 2) if graph.atoms[anchor].aromatic => GroupKind::AromaticAmine,
            (NITROGEN, 2) if is_alkyl(graph, anchor) => GroupKind::Amine,
            _ => return None,
        };
        Some(Group { kind, bonder, anchor })
    })
}

pub fn count(graph: &Graph) -> Groups {
    let mut groups = Groups::default();
    for group in reactive(graph) {
        match group.kind {
            GroupKind::Aldehyde => groups.aldehydes += 1,
            GroupKind::Amine => groups.amines += 1,
            GroupKind::AromaticAmine => groups.aromatic_amines += 1,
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

/// Amines, alcohols, aldehydes, acids, fluorides, chlorides, bromides and iodides.
pub const KINDS: usize = 8;

/// How many substituents there are of each kind.
pub fn by_kind(graph: &Graph) -> [usize; KINDS] {
    let mut counts = [0; KINDS];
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
        counts[kind] += 1;
    }
    counts
}

/// Whether two different atoms carry like ends: NH₂ or NH, OH or SH, CHO, or one halogen.
pub fn has_like_ends(graph: &Graph) -> bool {
    let mut carriers = [None; 7];
    (0..graph.atoms.len()).filter(|&end| graph.degree(end) == 1).any(|end| {
        let Some((carrier, _)) = graph.links(end).next() else { return false };
        let kind = match (graph.atoms[end].element, graph.atoms[end].hydrogens) {
            (NITROGEN, 1..) => 0,
            (OXYGEN | SULFUR, 1) => 1,
            (OXYGEN, 0) if graph.atoms[carrier].hydrogens == 1 => 2,
            (9, _) => 3,
            (17, _) => 4,
            (35, _) => 5,
            (53, _) => 6,
            _ => return false,
        };
        *carriers[kind].get_or_insert(carrier) != carrier
    })
}
