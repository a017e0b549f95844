//! The force-field kernel: energy and gradient in single precision, vectorised at run time.

mod bonded;
mod images;
mod lanes;
mod pairs;
#[cfg(test)]
mod tests;

pub use fearless_simd::Level;
use fearless_simd::dispatch;

use self::bonded::Batch;
use self::images::Images;
use self::pairs::Pairs;
use synthscore_chem::geometry::{Bend, CosineBend, OutOfPlane, Stretch, Terms, Torsion, Vec3};

pub use super::point::{Point, to_points, to_position};
use super::stereo::{CisTrans, Handedness, Stereo};
use super::symmetry::Symmetry;

/// One molecule's terms, with restraints on its stereochemistry.
pub struct ForceField {
    level: Level,
    kernel: Kernel,
    /// For a field that takes only the atoms of an asymmetric unit.
    images: Option<Images>,
}

struct Kernel {
    stretches: Batch<Stretch, 2, 3>,
    bends: Batch<Bend, 3, 6>,
    cosine_bends: Batch<CosineBend, 3, 5>,
    torsions: Batch<Torsion, 4, 7>,
    out_of_planes: Batch<OutOfPlane, 4, 4>,
    centres: Batch<Handedness, 4, 2>,
    double_bonds: Batch<CisTrans, 4, 2>,
    pairs: Pairs,
}

impl ForceField {
    /// The field of a molecule of `atoms` atoms, with no restraints.
    pub fn new(atoms: usize, terms: &Terms) -> Self {
        let kernel = Kernel {
            stretches: Batch::new(&terms.stretches),
            bends: Batch::new(&terms.bends),
            cosine_bends: Batch::new(&terms.cosine_bends),
            torsions: Batch::new(&terms.torsions),
            out_of_planes: Batch::new(&terms.out_of_planes),
            centres: Batch::new(&[]),
            double_bonds: Batch::new(&[]),
            pairs: Pairs::new(terms.kind, atoms, &terms.pairs),
        };
        Self { level: Level::new(), kernel, images: None }
    }

    /// The field of one asymmetric unit. It takes the unit's atoms, and gives the unit's share of
    /// the energy. `terms` and `stereo` are the whole molecule's.
    pub(super) fn of_unit(symmetry: &Symmetry, terms: &Terms, stereo: &Stereo) -> Self {
        let mut field = Self::new(symmetry.images.len(), &symmetry.unit_terms(terms));
        field.restrain(&symmetry.unit_stereo(stereo));
        field.images = (symmetry.order > 1).then(|| Images::new(symmetry));
        field
    }

    /// Holds the kernel to an instruction set, to measure it as on another CPU.
    pub fn hold_to(&mut self, level: Level) {
        self.level = level;
    }

    /// Replaces the restraints. They add no energy to a sound geometry.
    pub(super) fn restrain(&mut self, stereo: &Stereo) {
        self.kernel.centres = Batch::new(&stereo.centres);
        self.kernel.double_bonds = Batch::new(&stereo.double_bonds);
    }

    /// Replaces the terms that are softened for dynamics, and while bonds close.
    pub(super) fn set_bonds(&mut self, terms: &Terms) {
        self.kernel.stretches = Batch::new(&terms.stretches);
        self.kernel.bends = Batch::new(&terms.bends);
        self.kernel.torsions = Batch::new(&terms.torsions);
    }

    /// Overwrites `gradient` and returns the energy in kcal/mol. Both slices have a point an atom.
    pub fn evaluate(&mut self, points: &[Point], gradient: &mut [Point]) -> f64 {
        self.apply::<true>(points, gradient)
    }

    /// The same without the energy, which dynamics does not need.
    pub fn gradient(&mut self, points: &[Point], gradient: &mut [Point]) {
        self.apply::<false>(points, gradient);
    }

    fn apply<const ENERGY: bool>(&mut self, points: &[Point], gradient: &mut [Point]) -> f64 {
        let Self { level, kernel, images } = self;
        let Some(images) = images else {
            return kernel.evaluate::<ENERGY>(*level, points, gradient);
        };
        images.expand(*level, points);
        let energy = kernel.evaluate::<ENERGY>(*level, &images.points, &mut images.gradient);
        images.fold(*level, gradient);
        energy
    }

    pub fn energy(&mut self, points: &[Point]) -> f64 {
        self.evaluate(points, &mut vec![[0.0; 4]; points.len()])
    }

    /// The middle of the whole molecule, whose images are those of the last evaluation.
    pub(super) fn middle(&self, points: &[Point]) -> Vec3 {
        let whole = self.images.as_ref().map_or(points, |images| &images.points);
        Vec3::mean(whole.iter().map(to_position))
    }
}

impl Kernel {
    fn evaluate<const ENERGY: bool>(
        &mut self,
        level: Level,
        points: &[Point],
        gradient: &mut [Point],
    ) -> f64 {
        gradient.fill([0.0; 4]);
        dispatch!(level, simd => {
            self.stretches.apply::<_, ENERGY>(simd, points, gradient)
                + self.bends.apply::<_, ENERGY>(simd, points, gradient)
                + self.cosine_bends.apply::<_, ENERGY>(simd, points, gradient)
                + self.torsions.apply::<_, ENERGY>(simd, points, gradient)
                + self.out_of_planes.apply::<_, ENERGY>(simd, points, gradient)
                + self.centres.apply::<_, ENERGY>(simd, points, gradient)
                + self.double_bonds.apply::<_, ENERGY>(simd, points, gradient)
                + self.pairs.apply::<_, ENERGY>(simd, points, gradient)
        })
    }
}
