//! A symmetric molecule as its asymmetric unit: one atom of each set that rotations exchange.
//!
//! With a group of twelve rotations, a step costs a twelfth as much, and there are a twelfth as
//! many torsions to get right.

use std::collections::VecDeque;

use synthscore_chem::geometry::{
    Bend, CosineBend, Graph, OutOfPlane, Pair, Stretch, Terms, Torsion, Vec3,
};

use super::point::{Point, to_points, to_position};
use super::stereo::Stereo;

/// By columns.
pub type Matrix = [Vec3; 3];

pub const IDENTITY: Matrix = [Vec3([1., 0., 0.]), Vec3([0., 1., 0.]), Vec3([0., 0., 1.])];

pub fn transposed(matrix: Matrix) -> Matrix {
    IDENTITY.map(|axis| axis.along(matrix))
}

/// An atom of the molecule, as the image of one in the unit.
pub struct Image {
    /// Its place in the unit.
    pub source: usize,
    /// For an atom on an axis, this also projects onto the axis.
    pub matrix: Matrix,
    /// How many atoms have the same source, over the group's order.
    share: f64,
}

pub struct Symmetry {
    pub order: usize,
    /// The molecule's atoms that make up the unit.
    pub unit: Vec<usize>,
    /// Those of one source are together, and the unit's own atom is the last of them. So the unit's
    /// atoms meet every kind of pair among the images before them.
    pub images: Vec<Image>,
    /// Each atom's place among the images.
    places: Vec<usize>,
}

impl Symmetry {
    /// `exchanges` has each rotation, the identity first, and where it takes each atom. The unit
    /// grows along the bonds, and crosses one of `joints` only when it must, so it is in one piece
    /// and has whole blocks where it can.
    pub fn new(graph: &Graph, exchanges: &[(Matrix, Vec<usize>)], joints: &[[usize; 2]]) -> Self {
        let (order, neighbours) = (exchanges.len(), graph.neighbours());
        let (mut unit, mut images) = (Vec::new(), Vec::new());
        let mut places = vec![None; graph.atoms.len()];
        let (mut pending, mut beyond) = (VecDeque::new(), VecDeque::from([joints[0][0]]));
        while let Some(atom) = pending.pop_front().or_else(|| beyond.pop_front()) {
            if places[atom].is_some() {
                continue;
            }
            let in_place = exchanges.iter().filter(|exchange| exchange.1[atom] == atom).count();
            let share = (in_place as f64).recip();
            let mut targets: Vec<_> = exchanges.iter().map(|exchange| exchange.1[atom]).collect();
            targets.sort_unstable_by_key(|&target| (target == atom, target));
            targets.dedup();
            for target in targets {
                let ways = exchanges.iter().filter(|exchange| exchange.1[atom] == target);
                let matrix = [0, 1, 2].map(|axis| Vec3::mean(ways.clone().map(|way| way.0[axis])));
                places[target] = Some(images.len());
                images.push(Image { source: unit.len(), matrix, share });
            }
            unit.push(atom);
            for &next in &neighbours[atom] {
                let crosses = joints.contains(&[atom, next]) || joints.contains(&[next, atom]);
                if crosses { &mut beyond } else { &mut pending }.push_back(next);
            }
        }
        let places = places.into_iter().map(|place| place.expect("a cage is in one piece"));
        Self { order, unit, images, places: places.collect() }
    }

    pub fn unit_of(&self, whole: &[Point]) -> Vec<Point> {
        self.unit.iter().map(|&atom| whole[atom]).collect()
    }

    pub fn whole(&self, unit: &[Point]) -> Vec<Point> {
        let images = self.places.iter().map(|&place| &self.images[place]);
        let place = |image: &Image| to_position(&unit[image.source]).spanned_by(image.matrix);
        to_points(&Vec::from_iter(images.map(place)))
    }

    fn is_in_unit(&self, atom: usize) -> bool {
        self.unit[self.images[self.places[atom]].source] == atom
    }

    /// A term's atoms among the images, and its weight in the unit's energy; or `None` if an image
    /// of it stands for it. A term belongs to those of its atoms that have the last source.
    fn term<const N: usize>(&self, atoms: [usize; N]) -> Option<([usize; N], f64)> {
        let places = atoms.map(|atom| self.places[atom]);
        let last = (0..N).max_by_key(|&index| places[index])?;
        if !self.is_in_unit(atoms[last]) {
            return None;
        }
        let Image { source, share, .. } = self.images[places[last]];
        let owners = places.iter().filter(|&&place| self.images[place].source == source).count();
        Some((places, share / owners as f64))
    }

    /// The terms, among the images, whose energy is the molecule's over the group's order.
    pub fn unit_terms(&self, terms: &Terms) -> Terms {
        let stretch = |term: &Stretch| {
            let (atoms, weight) = self.term(term.atoms)?;
            Some(Stretch { atoms, k: weight * term.k, ..*term })
        };
        let bend = |term: &Bend| {
            let (atoms, weight) = self.term(term.atoms)?;
            let coupling = term.coupling.map(|k| weight * k);
            Some(Bend { atoms, k: weight * term.k, coupling, ..*term })
        };
        let cosine_bend = |term: &CosineBend| {
            let (atoms, weight) = self.term(term.atoms)?;
            Some(CosineBend { atoms, polynomial: term.polynomial.map(|k| weight * k) })
        };
        let torsion = |term: &Torsion| {
            let (atoms, weight) = self.term(term.atoms)?;
            Some(Torsion { atoms, polynomial: term.polynomial.map(|k| weight * k) })
        };
        let out_of_plane = |term: &OutOfPlane| {
            let (atoms, weight) = self.term(term.atoms)?;
            let polynomial = term.polynomial.map(|k| weight * k);
            Some(OutOfPlane { atoms, k: weight * term.k, polynomial })
        };
        let pair = |term: &Pair| {
            let (atoms, weight) = self.term(term.atoms.map(|atom| atom as usize))?;
            let [depth, coulomb] = [term.depth, term.coulomb].map(|k| weight as f32 * k);
            Some(Pair { atoms: atoms.map(|atom| atom as u32), depth, coulomb, ..*term })
        };
        Terms {
            kind: terms.kind,
            stretches: terms.stretches.iter().filter_map(stretch).collect(),
            bends: terms.bends.iter().filter_map(bend).collect(),
            cosine_bends: terms.cosine_bends.iter().filter_map(cosine_bend).collect(),
            torsions: terms.torsions.iter().filter_map(torsion).collect(),
            out_of_planes: terms.out_of_planes.iter().filter_map(out_of_plane).collect(),
            pairs: terms.pairs.iter().filter_map(pair).collect(),
        }
    }

    /// The conditions on the unit's own centres and double bonds, among the images.
    pub fn unit_stereo(&self, stereo: &Stereo) -> Stereo {
        let mut own = stereo.clone();
        own.centres.retain(|centre| self.is_in_unit(centre.atoms[0]));
        own.double_bonds.retain(|bond| bond.atoms[1..3].iter().any(|&atom| self.is_in_unit(atom)));
        let mut renumbered = Stereo::default();
        renumbered.extend(&own, |atom| Some(self.places[atom]));
        renumbered
    }
}
