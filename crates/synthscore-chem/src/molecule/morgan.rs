//! RDKit's Morgan environments, with or without added hydrogens.
//!
//! Hydrogens never become atoms here. Past radius 1 a hydrogen sees the same bonds as its parent
//! did a round earlier, so RDKit drops it; until then it follows from its parent.

use chematic_core::Element;
use chematic_core::atomic_weight::{rdkit_average_atomic_weight, rdkit_isotope_mass};
use smallvec::{SmallVec, smallvec};

use super::graph::{Atom, Graph, HYDROGEN, Order, mix};

/// An atom's surroundings out to some radius. RDKit's count fingerprint counts their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environment {
    pub id: u32,
    /// The centre, or the atom that carries it if it is an added hydrogen.
    pub atom: u16,
    pub radius: u8,
    pub on_hydrogen: bool,
    /// How many equal hydrogens it stands for; otherwise 1.
    pub count: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hydrogens {
    Implicit,
    /// As after RDKit's `AddHs`.
    Added,
}

/// Boost's `hash_combine` in 32 bits.
#[inline]
const fn combine(seed: u32, value: u32) -> u32 {
    seed ^ value.wrapping_add(0x9e37_79b9).wrapping_add(seed << 6).wrapping_add(seed >> 2)
}

/// A neighbour as a sort key: the bond's order, then the neighbour's id.
#[inline]
fn neighbour(order: Order, id: u32) -> u64 {
    (order as u64) << 32 | u64::from(id)
}

#[inline]
fn extend(id: u32, neighbour: u64) -> u32 {
    combine(id, combine(combine(0, (neighbour >> 32) as u32), neighbour as u32))
}

#[inline]
fn atom_id(atom: &Atom, connections: usize, hydrogens: usize) -> u32 {
    let extra_mass = match Element::from_atomic_number(atom.element) {
        Some(element) if atom.isotope != 0 => {
            (rdkit_isotope_mass(element, atom.isotope) - rdkit_average_atomic_weight(element))
                as i32
        }
        _ => 0,
    };
    let charge = i32::from(atom.charge) as u32;
    let parts =
        [atom.element.into(), connections as u32, hydrogens as u32, charge, extra_mass as u32];
    let id = parts.into_iter().fold(0, combine);
    if atom.in_ring { combine(id, 1) } else { id }
}

pub fn environments(graph: &Graph, radius: u8, hydrogens: Hydrogens) -> Vec<Environment> {
    let added = if hydrogens == Hydrogens::Added { graph.atoms.len() } else { 0 };
    match (graph.bonds.len() + added).div_ceil(64) {
        0 | 1 => Expansion::<1>::new(graph, radius, hydrogens).run(radius),
        2 => Expansion::<2>::new(graph, radius, hydrogens).run(radius),
        3 | 4 => Expansion::<4>::new(graph, radius, hydrogens).run(radius),
        5..=16 => Expansion::<16>::new(graph, radius, hydrogens).run(radius),
        // A SMILES has fewer atoms and bonds than characters.
        _ => Expansion::<128>::new(graph, radius, hydrogens).run(radius),
    }
}

/// The equal environments of one molecule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DistinctFragment {
    pub id: u32,
    pub radius: u8,
    /// It stops at 255.
    pub count: u8,
    /// Its centre is in a chain (0), an aliphatic ring (1) or an aromatic ring (2).
    pub site: u8,
}

/// In no particular order.
pub fn distinct(graph: &Graph, environments: &[Environment]) -> Vec<DistinctFragment> {
    let slots = (4 * environments.len()).next_power_of_two();
    // An open-addressed set of indices into `found`, whose first entry stands for a vacancy.
    let mut table: SmallVec<[u16; 512]> = smallvec![0; slots];
    let mut found = vec![DistinctFragment::default(); environments.len() + 1];
    let (table, mut used) = (&mut table[..], 0);
    for &Environment { id, atom, radius, .. } in environments {
        let mut slot = mix(id.into()) as usize & (slots - 1);
        let is_other = |old: &DistinctFragment| (old.id != id) | (old.radius != radius);
        while (table[slot] != 0) & is_other(&found[usize::from(table[slot])]) {
            slot = (slot + 1) & (slots - 1);
        }
        let is_new = u16::from(table[slot] == 0);
        used += is_new;
        table[slot] += is_new * used;
        let (old, atom) = (&mut found[usize::from(table[slot])], &graph.atoms[usize::from(atom)]);
        let site = old.site.max(u8::from(atom.in_ring) + u8::from(atom.aromatic));
        *old = DistinctFragment { id, radius, count: old.count.saturating_add(1), site };
    }
    found.truncate(usize::from(used) + 1);
    found.swap_remove(0);
    found
}

/// An atom in one round.
#[derive(Clone, Copy)]
struct Sphere<const WORDS: usize> {
    /// A bit for each bond inside, and one for all the added hydrogens of each atom.
    bonds: [u64; WORDS],
    id: u32,
}

/// An atom whose environment has not yet repeated another.
#[derive(Clone, Copy)]
struct Centre {
    atom: u16,
    hydrogens: u8,
    hydrogen_id: u32,
}

struct Expansion<'a, const WORDS: usize> {
    graph: &'a Graph,
    /// Every atom's sphere, a round after another.
    spheres: Vec<Sphere<WORDS>>,
    centres: Vec<Centre>,
    /// An open-addressed set of the spheres seen, by their bonds: indices into `found`.
    seen: Vec<u32>,
    found: Vec<Environment>,
}

const VACANT: u32 = u32::MAX;

impl<'a, const WORDS: usize> Expansion<'a, WORDS> {
    fn new(graph: &'a Graph, radius: u8, hydrogens: Hydrogens) -> Self {
        let (atoms, rounds) = (graph.atoms.len(), usize::from(radius));
        let mut spheres = Vec::with_capacity(atoms * (rounds + 1));
        let mut found = Vec::with_capacity(atoms * (rounds + 3));
        let mut centres = Vec::with_capacity(atoms);
        let hydrogen = Atom { element: HYDROGEN, ..Atom::default() };
        let hydrogen_ids = [atom_id(&hydrogen, 1, 0), atom_id(&hydrogen, 1, 1)];
        let labelled = graph.atoms.iter().any(|atom| atom.element == HYDROGEN);
        for (index, atom) in graph.atoms.iter().enumerate() {
            let total = if labelled { graph.total_hydrogens(index) } else { atom.hydrogens.into() };
            let id = atom_id(atom, graph.connections(index), total);
            spheres.push(Sphere { bonds: [0; WORDS], id });
            let centre = Centre {
                atom: index as u16,
                hydrogens: if hydrogens == Hydrogens::Added { atom.hydrogens } else { 0 },
                hydrogen_id: hydrogen_ids[usize::from(atom.element == HYDROGEN)],
            };
            found.push(Environment {
                id,
                atom: centre.atom,
                radius: 0,
                on_hydrogen: false,
                count: 1,
            });
            if centre.hydrogens > 0 || graph.degree(index) > 0 {
                centres.push(centre);
            }
        }
        // Atoms of one shape follow each other, so that the branches on it are predicted.
        centres.sort_unstable_by_key(|centre| (graph.degree(centre.atom.into()), centre.hydrogens));
        let seen = vec![VACANT; (4 * atoms * rounds).next_power_of_two()];
        Self { graph, spheres, centres, seen, found }
    }

    fn run(mut self, radius: u8) -> Vec<Environment> {
        let atoms = self.graph.atoms.len();
        let mut alive = vec![true; atoms];
        self.emit_hydrogens(0);
        for round in 1..=radius {
            // An atom that has dropped out keeps its bonds, and its id becomes 0.
            let last = self.spheres.len() - atoms;
            self.spheres.extend_from_within(last..);
            self.spheres[last + atoms..].iter_mut().for_each(|sphere| sphere.id = 0);
            for centre in 0..self.centres.len() {
                let atom = self.grow(centre, last, round);
                if let Some(repeat) = self.emit(atom, round) {
                    alive[repeat] = false;
                }
            }
            if round == 1 {
                self.emit_hydrogens(1);
            }
            self.centres.retain(|centre| alive[usize::from(centre.atom)]);
        }
        self.found
    }

    /// Works out a centre's sphere from those of the round that starts at `last`.
    #[inline]
    fn grow(&mut self, centre: usize, last: usize, round: u8) -> usize {
        let (graph, centre) = (self.graph, &mut self.centres[centre]);
        let (before, now) = self.spheres[last..].split_at_mut(graph.atoms.len());
        let (atom, layer) = (usize::from(centre.atom), u32::from(round - 1));
        let mut bonds = before[atom].bonds;
        let mut neighbours = SmallVec::<[u64; 4]>::new();
        for (other, bond) in graph.links(atom) {
            bonds.iter_mut().zip(&before[other].bonds).for_each(|(own, other)| *own |= other);
            bonds[bond / 64 % WORDS] |= 1 << (bond % 64);
            neighbours.push(neighbour(graph.bonds[bond].order, before[other].id));
        }
        if centre.hydrogens > 0 {
            let bit = graph.bonds.len() + atom;
            bonds[bit / 64 % WORDS] |= 1 << (bit % 64);
            (0..centre.hydrogens)
                .for_each(|_| neighbours.push(neighbour(Order::Single, centre.hydrogen_id)));
            let parent = neighbour(Order::Single, before[atom].id);
            let next = extend(combine(layer, centre.hydrogen_id), parent);
            centre.hydrogen_id = if round <= 2 { next } else { 0 };
        }
        for end in 1..neighbours.len() {
            for at in (0..end).rev() {
                let (a, b) = (neighbours[at], neighbours[at + 1]);
                (neighbours[at], neighbours[at + 1]) = (a.min(b), a.max(b));
            }
        }
        let id = neighbours.iter().copied().fold(combine(layer, before[atom].id), extend);
        now[atom] = Sphere { bonds, id };
        atom
    }

    /// Of the spheres with the same bonds only the earliest counts, and in one round the one with
    /// the lowest id. Gives the atom that drops out.
    #[inline]
    fn emit(&mut self, atom: usize, round: u8) -> Option<usize> {
        let atoms = self.graph.atoms.len();
        let sphere = &self.spheres[usize::from(round) * atoms + atom];
        let new = Environment {
            id: sphere.id,
            atom: atom as u16,
            radius: round,
            on_hydrogen: false,
            count: 1,
        };
        let mut slot = sphere.bonds.iter().fold(0, |hash, word| mix(hash ^ word)) as usize;
        loop {
            slot &= self.seen.len() - 1;
            let Some(old) = self.found.get_mut(self.seen[slot] as usize) else {
                self.seen[slot] = self.found.len() as u32;
                self.found.push(new);
                return None;
            };
            if self.spheres[usize::from(old.radius) * atoms + usize::from(old.atom)].bonds
                == sphere.bonds
            {
                let wins = old.radius == round && (new.id, new.atom) < (old.id, old.atom);
                return Some(if wins { std::mem::replace(old, new).atom.into() } else { atom });
            }
            slot += 1;
        }
    }

    fn emit_hydrogens(&mut self, radius: u8) {
        for &Centre { atom, hydrogens: count, hydrogen_id: id } in &self.centres {
            let new = Environment { id, atom, radius, on_hydrogen: true, count };
            if count == 0 {
                continue;
            } else if radius == 0 || self.graph.connections(atom.into()) > 1 {
                self.found.push(new);
            } else if let Some(parent) = self.found.iter_mut().rfind(|other| other.atom == atom) {
                // Both atoms of HCl see the same one bond.
                *parent = if id < parent.id { new } else { *parent };
            }
        }
    }
}
