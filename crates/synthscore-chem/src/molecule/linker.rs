//! The shape of a building block between its reactive groups, from its bonds alone.
//!
//! The shortest path between two groups is taken as a chain with ideal lengths and angles. Flory's
//! transfer matrices then average over its torsions, so no conformer is made.

use smallvec::SmallVec;

use super::graph::{CARBON, CLASS_RADIUS, Graph, NITROGEN, OXYGEN, Order};
use super::{Group, Molecule};

/// A larger ring bends like a chain.
const LARGEST_STIFF_RING: usize = 8;

/// The way from one reactive group to another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Strut {
    /// The root-mean-square distance between the two atoms that form imines, in ångströms.
    pub span: f64,
    /// The mean cosine between its first and last bonds: 1 if the groups point away from each
    /// other, and -1 if they point the same way.
    pub straightness: f64,
    pub bonds: u32,
    /// Single bonds outside rings, other than the first and the last.
    pub rotors: u32,
    /// Its atoms that are in no ring and bend the path.
    pub hinges: u32,
    pub aromatic_atoms: u32,
    pub saturated_ring_atoms: u32,
    pub heteroatoms: u32,
    /// Its saturated atoms that carry more than the path.
    pub branches: u32,
}

/// A molecule as a building block. Every spelling and stereoisomer gives the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linker {
    pub groups: u32,
    /// How many of the groups differ from each other.
    pub distinct_groups: u32,
    /// One for each two groups.
    pub struts: SmallVec<[Strut; 3]>,
    /// Heavy atoms, as are those below.
    pub atoms: u32,
    /// Those that lie neither on a strut nor in one of its rings.
    pub side_atoms: u32,
    pub side_rotors: u32,
    pub aromatic_atoms: u32,
    pub polar_atoms: u32,
    pub hydrogen_donors: u32,
    /// Over the carbons that carry a group: their neighbours, and those of them that branch.
    pub anchor_degrees: u32,
    pub anchor_crowding: u32,
    pub ring_anchors: u32,
    pub aromatic_anchors: u32,
    /// The smallest ring that a strut passes through, or 0.
    pub smallest_ring: u32,
}

type Ring = Option<SmallVec<[usize; 8]>>;

impl Molecule {
    /// The molecule as a block that joins others through `groups`.
    pub fn linker(&self, groups: impl Iterator<Item = Group>) -> Linker {
        let graph = &self.graph;
        let classes = graph.atom_classes(CLASS_RADIUS);
        let mut groups: SmallVec<[Group; 4]> = groups.collect();
        groups.sort_by_key(|group| classes[group.bonder]);
        let (mut struts, mut smallest_ring) = (SmallVec::new(), None::<usize>);
        let mut is_frame = SmallVec::<[bool; 64]>::from_elem(false, graph.atoms.len());
        for (at, last) in groups.iter().enumerate().skip(1) {
            let distances = distances(graph, last.bonder);
            for first in &groups[..at] {
                let path = Path::new(graph, first.bonder, &distances, &classes);
                let rings = path.rings.iter().flatten();
                smallest_ring = rings.clone().map(|ring| ring.len()).chain(smallest_ring).min();
                for &bond in rings.flatten().chain(&path.bonds) {
                    graph.bonds[bond].ends.iter().for_each(|&end| is_frame[end as usize] = true);
                }
                struts.push(path.strut());
            }
        }
        let count = |test: &dyn Fn(usize) -> bool| {
            (0..graph.atoms.len()).filter(|&at| graph.atoms[at].element > 1 && test(at)).count()
                as u32
        };
        let over_anchors =
            |value: &dyn Fn(usize) -> usize| groups.iter().map(|g| value(g.anchor) as u32).sum();
        let is_polar = |at: usize| matches!(graph.atoms[at].element, NITROGEN | OXYGEN);
        let side_rotors = graph.bonds.iter().filter(|bond| {
            let ends = bond.ends.map(usize::from);
            (bond.order, bond.in_ring) == (Order::Single, false)
                && ends.iter().all(|&end| heavy_degree(graph, end) > 1)
                && ends.iter().any(|&end| !is_frame[end])
        });
        Linker {
            groups: groups.len() as u32,
            distinct_groups: groups.chunk_by(|a, b| classes[a.bonder] == classes[b.bonder]).count()
                as u32,
            struts,
            atoms: count(&|_| true),
            side_atoms: count(&|at| !is_frame[at]),
            side_rotors: side_rotors.count() as u32,
            aromatic_atoms: count(&|at| graph.atoms[at].aromatic),
            polar_atoms: count(&is_polar),
            hydrogen_donors: count(&|at| is_polar(at) && graph.total_hydrogens(at) > 0),
            anchor_degrees: over_anchors(&|at| heavy_degree(graph, at)),
            anchor_crowding: over_anchors(&|at| {
                graph.links(at).filter(|&(next, _)| heavy_degree(graph, next) > 2).count()
            }),
            ring_anchors: over_anchors(&|at| graph.atoms[at].in_ring.into()),
            aromatic_anchors: over_anchors(&|at| graph.atoms[at].aromatic.into()),
            smallest_ring: smallest_ring.unwrap_or(0) as u32,
        }
    }
}

fn heavy_degree(graph: &Graph, atom: usize) -> usize {
    graph.connections(atom) - graph.total_hydrogens(atom)
}

/// Each atom's distance from `start`, in bonds.
fn distances(graph: &Graph, start: usize) -> SmallVec<[u16; 64]> {
    let mut distances = SmallVec::from_elem(u16::MAX, graph.atoms.len());
    let mut queue = SmallVec::<[usize; 64]>::from_elem(start, 1);
    distances[start] = 0;
    let mut done = 0;
    while let Some(&atom) = queue.get(done) {
        for (next, _) in graph.links(atom) {
            if distances[next] == u16::MAX {
                distances[next] = distances[atom] + 1;
                queue.push(next);
            }
        }
        done += 1;
    }
    distances
}

/// Bond n joins atoms n and n + 1, and lies in ring n if in any.
struct Path<'a> {
    graph: &'a Graph,
    atoms: SmallVec<[usize; 16]>,
    bonds: SmallVec<[usize; 16]>,
    rings: SmallVec<[Ring; 16]>,
}

impl<'a> Path<'a> {
    /// Goes downhill in `distances`. The classes break ties, so that no spelling changes the path.
    fn new(graph: &'a Graph, mut atom: usize, distances: &[u16], classes: &[u64]) -> Self {
        let (atoms, bonds, rings) = Default::default();
        let mut path = Self { graph, atoms, bonds, rings };
        loop {
            path.atoms.push(atom);
            let nearer = graph.links(atom).filter(|&(next, _)| distances[next] < distances[atom]);
            let Some((next, bond)) = nearer.min_by_key(|&(next, _)| classes[next]) else {
                return path;
            };
            let in_ring = graph.bonds[bond].in_ring;
            path.rings
                .push(in_ring.then(|| graph.smallest_ring(bond, LARGEST_STIFF_RING)).flatten());
            path.bonds.push(bond);
            atom = next;
        }
    }

    fn is_saturated(&self, at: usize) -> bool {
        self.graph.neighbours(self.atoms[at]).all(|(_, bond)| bond.order == Order::Single)
    }

    fn is_linear(&self, at: usize) -> bool {
        let atom = self.atoms[at];
        self.graph.atoms[atom].element == CARBON && self.graph.connections(atom) == 2
    }

    fn length(&self, at: usize) -> f64 {
        let saturated = u8::from(self.is_saturated(at)) + u8::from(self.is_saturated(at + 1));
        let between_carbons = match self.graph.bonds[self.bonds[at]].order {
            Order::Triple => 1.20,
            Order::Double => 1.34,
            Order::Aromatic => 1.40,
            _ => 1.46 + 0.035 * f64::from(saturated),
        };
        let extra = |at: usize| match self.graph.atoms[self.atoms[at]].element {
            NITROGEN | OXYGEN => -0.06,
            11.. => 0.3,
            _ => 0.0,
        };
        between_carbons + extra(at) + extra(at + 1)
    }

    /// The angle at atom `at`, in degrees.
    fn angle(&self, at: usize) -> f64 {
        let size = |ring: &Ring| ring.as_ref().map(|ring| ring.len().min(6) as f64);
        let inner = |size: f64| 180.0 - 360.0 / size;
        let shares = |ring: &Ring, bond: usize| ring.iter().flatten().any(|&own| own == bond);
        let (before, after) = (&self.rings[at - 1], &self.rings[at]);
        let shared = [(before, self.bonds[at]), (after, self.bonds[at - 1])];
        let shared = shared.into_iter().find(|&(ring, bond)| shares(ring, bond));
        match (shared.and_then(|found| size(found.0)), size(before), size(after)) {
            _ if self.is_linear(at) => 180.0,
            (Some(size), ..) if self.is_saturated(at) => inner(size).min(111.0),
            (Some(size), ..) => inner(size),
            _ if self.is_saturated(at) => 112.0,
            (None, Some(first), Some(second)) => 360.0 - inner(first) - inner(second),
            (None, Some(size), None) | (None, None, Some(size)) => 180.0 - inner(size) / 2.0,
            (None, None, None) => 120.0,
        }
    }

    /// How trans the path lies across bond `at` on average: 1 is trans, and -1 cis.
    fn torsion(&self, at: usize) -> f64 {
        if at == 0 {
            return 0.0;
        }
        let is_flat = !self.is_saturated(at) && !self.is_saturated(at + 1);
        let Some(ring) = &self.rings[at] else {
            return match self.graph.bonds[self.bonds[at]].order {
                Order::Double => 1.0,
                _ if self.is_saturated(at) && self.is_saturated(at + 1) && self.bonds.len() > 3 => {
                    0.3
                }
                _ => 0.0,
            };
        };
        let within = [at - 1, at + 1].iter().filter(|&&at| ring.contains(&self.bonds[at])).count();
        match (within, ring.len()) {
            (1, _) if is_flat => 1.0,
            _ if is_flat => -1.0,
            (0, 6..) => -0.5,
            (0, _) => 0.0,
            (1, 6..) => 0.9,
            (1, _) => 0.5,
            (_, 6..) => -0.6,
            _ => -0.9,
        }
    }

    fn strut(&self) -> Strut {
        let Some(last) = self.bonds.len().checked_sub(1) else { return Strut::default() };
        // In the frame of the current bond: the mean way to the end, and the last bond's direction.
        let (mut rest, mut heading) = ([self.length(last), 0.0], [1.0, 0.0]);
        let mut square = rest[0] * rest[0];
        for at in (0..last).rev() {
            let (sine, cosine) = (180.0 - self.angle(at + 1)).to_radians().sin_cos();
            let (torsion, length) = (self.torsion(at), self.length(at));
            let turn =
                |[x, y]: [f64; 2]| [cosine * x + sine * y, torsion * (sine * x - cosine * y)];
            (rest, heading) = (turn(rest), turn(heading));
            square += length * (length + 2.0 * rest[0]);
            rest[0] += length;
        }
        let atom = |at: usize| &self.graph.atoms[self.atoms[at]];
        let count = |test: &dyn Fn(usize) -> bool| (1..=last).filter(|&at| test(at)).count() as u32;
        let is_in_ring = |at: usize| self.rings[at - 1].is_some() || self.rings[at].is_some();
        let is_single = |at: usize| self.graph.bonds[self.bonds[at]].order == Order::Single;
        Strut {
            span: square.max(0.0).sqrt(),
            straightness: heading[0],
            bonds: self.bonds.len() as u32,
            rotors: count(&|at| at < last && is_single(at) && self.rings[at].is_none()),
            hinges: count(&|at| !is_in_ring(at) && !self.is_linear(at)),
            aromatic_atoms: count(&|at| atom(at).aromatic),
            saturated_ring_atoms: count(&|at| is_in_ring(at) && self.is_saturated(at)),
            heteroatoms: count(&|at| atom(at).element != CARBON),
            branches: count(&|at| {
                self.is_saturated(at) && heavy_degree(self.graph, self.atoms[at]) > 2
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linker(smiles: &str) -> Linker {
        let molecule = Molecule::parse(smiles).unwrap();
        molecule.linker(molecule.reactive_groups())
    }

    #[test]
    fn rigid_linkers_have_their_true_spans_and_angles() {
        for (smiles, span, straightness) in [
            ("O=Cc1ccc(C=O)cc1", 5.8, 1.0),
            ("O=Cc1cccc(C=O)c1", 5.0, 0.5),
            ("O=Cc1ccccc1C=O", 2.9, -0.5),
            ("O=Cc1ccc(C#Cc2ccc(C=O)cc2)cc1", 12.6, 1.0),
            ("O=Cc1ccc2cc(C=O)ccc2c1", 8.0, 1.0),
            ("N[C@@H]1CCCC[C@H]1N", 2.9, -0.3),
        ] {
            let strut = linker(smiles).struts[0];
            assert!((strut.span - span).abs() < 0.2, "{smiles}: {strut:?}");
            assert!((strut.straightness - straightness).abs() < 0.05, "{smiles}: {strut:?}");
        }
    }

    #[test]
    fn a_chain_has_hinges_and_a_substituent_is_to_the_side() {
        let block = linker("NCC(CCCC)CN");
        assert_eq!((block.struts[0].rotors, block.struts[0].hinges), (2, 3));
        assert_eq!((block.side_atoms, block.side_rotors, block.distinct_groups), (4, 3, 1));
    }

    #[test]
    fn spelling_changes_nothing() {
        for [first, second] in [
            ["NC1CC(C)C(N)CC1", "C1(N)CCC(N)CC1C"],
            ["O=Cc1cc(C=O)c(Cl)c(CC=O)n1", "c1(Cl)c(CC=O)nc(C=O)cc1C=O"],
        ] {
            assert_eq!(linker(first), linker(second));
        }
    }
}
