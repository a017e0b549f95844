//! The ways in which a building block can turn into itself, and so sit on an axis of a cage.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use synthscore_chem::geometry::{Graph, Vec3};

use super::stereo::Stereo;

/// Searches in different orders, which between them find each kind of turn.
const ORDERS: usize = 8;
/// A block that has a turn gives it up in a few steps an atom. One with many like branches and no
/// turn could otherwise take for ever to say so.
const STEPS_AN_ATOM: usize = 50;

/// A renumbering that keeps a block's bonds and stereochemistry, and that a rotation can bring about.
pub struct Turn {
    /// How many places on it takes each site.
    pub shift: usize,
    atoms: Vec<usize>,
}

impl Turn {
    /// Where `atom` goes when the turn is repeated until the sites have moved by `shift`.
    pub fn by(&self, shift: usize, atom: usize) -> usize {
        (0..shift / self.shift).fold(atom, |atom, _| self.atoms[atom])
    }
}

/// One turn of each kind. `bonders` run round the block, and `stereo` holds in `conformer`.
pub fn turns(graph: &Graph, bonders: &[usize], stereo: &Stereo, conformer: &[Vec3]) -> Vec<Turn> {
    let neighbours = graph.neighbours();
    let classes = classes(graph, &neighbours);
    let mut order = vec![bonders[0]];
    for next in 0..graph.atoms.len() {
        let Some(&atom) = order.get(next) else { break };
        let unseen: Vec<_> = neighbours[atom].iter().filter(|a| !order.contains(a)).collect();
        order.extend(unseen);
    }
    // The many ways to match hydrogens are all as good, so they must not be tried in turn.
    order.sort_by_key(|&atom| neighbours[atom].len() == 1);

    let mut random = Pcg64Mcg::seed_from_u64(0);
    let (mut found, mut kinds) = (Vec::new(), Vec::new());
    for shift in (1..bonders.len()).filter(|&shift| bonders.len().is_multiple_of(shift)) {
        for _ in 0..ORDERS {
            let mut candidates = order.clone();
            candidates.shuffle(&mut random);
            let mut matching = Matching {
                neighbours: &neighbours,
                classes: &classes,
                stereo,
                conformer,
                order: &order,
                candidates: &candidates,
                period: bonders.len() / shift,
                images: vec![None; graph.atoms.len()],
                steps: STEPS_AN_ATOM * graph.atoms.len(),
            };
            let sites_match = bonders.iter().enumerate().all(|(site, &bonder)| {
                let image = bonders[(site + shift) % bonders.len()];
                matching.images[bonder] = Some(image);
                classes[bonder] == classes[image]
            });
            if !sites_match || !matching.complete() {
                continue;
            }
            let atoms: Vec<_> = matching.images.into_iter().flatten().collect();
            // Turns differ in kind by what the axis passes through.
            let on_axis = (0..atoms.len()).filter(|&atom| atoms[atom] == atom).count();
            let across = graph.bonds.iter().filter(|bond| atoms[bond.atoms[0]] == bond.atoms[1]);
            let kind =
                (shift, on_axis, if bonders.len() == 2 * shift { across.count() } else { 0 });
            if atoms.len() == graph.atoms.len() && !kinds.contains(&kind) {
                kinds.push(kind);
                found.push(Turn { shift, atoms });
            }
        }
    }
    found
}

/// Atoms that look alike however far one looks have the same number.
fn classes(graph: &Graph, neighbours: &[Vec<usize>]) -> Vec<usize> {
    fn numbered<T: PartialEq>(keys: &[T]) -> Vec<usize> {
        keys.iter().map(|key| keys.iter().take_while(|&other| other != key).count()).collect()
    }
    let mut classes = numbered(&graph.atoms);
    loop {
        let surroundings = |(around, &class): (&Vec<usize>, &usize)| {
            let mut around: Vec<_> = around.iter().map(|&atom| classes[atom]).collect();
            around.sort_unstable();
            (class, around)
        };
        let finer = numbered(&Vec::from_iter(neighbours.iter().zip(&classes).map(surroundings)));
        if finer == classes {
            return classes;
        }
        classes = finer;
    }
}

/// A backtracking search that follows each atom round its cycle.
struct Matching<'a> {
    neighbours: &'a [Vec<usize>],
    classes: &'a [usize],
    stereo: &'a Stereo,
    conformer: &'a [Vec3],
    /// The order in which atoms are given images, and that in which images are tried.
    order: &'a [usize],
    candidates: &'a [usize],
    /// An atom stays on the axis, or comes back after this many turns.
    period: usize,
    images: Vec<Option<usize>>,
    steps: usize,
}

impl Matching<'_> {
    fn complete(&mut self) -> bool {
        match self.order.iter().find(|&&atom| self.images[atom].is_none()) {
            Some(&first) => self.follow(first, first, 1),
            None => true,
        }
    }

    /// `atom` is the last of the `length` atoms so far in the cycle that starts at `first`.
    fn follow(&mut self, first: usize, atom: usize, length: usize) -> bool {
        self.steps = self.steps.saturating_sub(1);
        for &image in self.candidates {
            let closes = image == first;
            let is_free = match length {
                _ if closes => length == 1 || length == self.period,
                _ => length < self.period && image != atom && self.images[image].is_none(),
            };
            if !is_free || self.classes[image] != self.classes[atom] || self.steps == 0 {
                continue;
            }
            self.images[atom] = Some(image);
            if self.is_sound(atom, image)
                && if closes { self.complete() } else { self.follow(first, image, length + 1) }
            {
                return true;
            }
            self.images[atom] = None;
        }
        false
    }

    fn is_sound(&self, atom: usize, image: usize) -> bool {
        let mut bonded = self.neighbours[atom].iter().filter_map(|&other| self.images[other]);
        if !bonded.all(|other| self.neighbours[image].contains(&other)) {
            return false;
        }
        let turned = |atoms: [usize; 4]| {
            let [a, b, c, d] = atoms.map(|atom| self.images[atom]);
            Some([a?, b?, c?, d?].map(|image| self.conformer[image]))
        };
        let (centres, bonds) = (&self.stereo.centres, &self.stereo.double_bonds);
        self.neighbours[atom].iter().chain([&atom]).all(|&atom| self.fits_axis(atom))
            && centres
                .iter()
                .all(|centre| turned(centre.atoms).is_none_or(|at| Vec3::volume(at) > 0.0))
            && bonds.iter().all(|bond| {
                turned(bond.atoms).is_none_or(|at| bond.sign * Vec3::dihedral_cosine(at) > 0.0)
            })
    }

    /// Three atoms in a row can lie on the axis only if their bonds are in line, and an atom with
    /// three bonds can lie on a twofold axis only if it is flat.
    fn fits_axis(&self, atom: usize) -> bool {
        let stays = |atom: usize| self.images[atom] == Some(atom);
        if !stays(atom) {
            return true;
        }
        let bond =
            |end: usize| (self.conformer[end] - self.conformer[atom]).unit().unwrap_or_default();
        if let (2, &[a, b, c]) = (self.period, &self.neighbours[atom][..])
            && bond(a).dot(bond(b).cross(bond(c))).abs() > 0.5
        {
            return false;
        }
        let mut on_axis = self.neighbours[atom].iter().copied().filter(|&other| stays(other));
        on_axis.next().zip(on_axis.next()).is_none_or(|(a, b)| bond(a).dot(bond(b)) < -0.95)
    }
}

#[cfg(test)]
mod tests {
    use crate::block::{BuildingBlock, Role};
    use crate::error::KeepGoing;

    #[test]
    fn a_block_has_the_turns_that_a_rotation_can_bring_about() {
        for (smiles, shifts) in [
            ("N[C@@H]1CCCC[C@H]1N", &[1][..]),
            ("N[C@@H]1CCCC[C@@H]1N", &[]),
            ("C[C@@H](N)CN", &[]),
            ("NCC(C)(C)CN", &[1]),
            ("NCC(O)CN", &[]),
            ("NCCNCCN", &[]),
            // The ring may lie along the axis or across it.
            ("NCc1ccc(CN)cc1", &[1, 1]),
            ("NCc1cc(C#N)cc(CN)c1", &[1]),
            ("NCc1cc(C)cc(CN)c1", &[]),
            ("CC(CN)(CN)CN", &[1]),
            ("N[C@H]1C[C@@H](N)C[C@@H](N)C1", &[1]),
            ("NCc1cc(CN)c(CN)cc1CN", &[2]),
        ] {
            let role = Role::Amine { aromatic: false };
            let block = BuildingBlock::new(smiles, role, KeepGoing(&|| true)).unwrap();
            assert_eq!(
                Vec::from_iter(block.turns.iter().map(|turn| turn.shift)),
                shifts,
                "{smiles}"
            );
        }
    }
}
