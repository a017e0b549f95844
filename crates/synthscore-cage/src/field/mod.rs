//! The force-field kernel: energy and gradient in single precision, vectorised at run time.

mod bonded;
mod lanes;
mod pairs;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};

use self::bonded::Batch;
use self::pairs::Pairs;
use synthscore_chem::geometry::{Bend, CosineBend, OutOfPlane, Stretch, Terms, Torsion};

pub use super::point::{Point, to_points, to_position};
use super::stereo::{CisTrans, Handedness, Stereo};

/// One molecule's terms, with restraints on its stereochemistry.
pub struct ForceField {
    level: Level,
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
        Self {
            level: Level::new(),
            stretches: Batch::new(&terms.stretches),
            bends: Batch::new(&terms.bends),
            cosine_bends: Batch::new(&terms.cosine_bends),
            torsions: Batch::new(&terms.torsions),
            out_of_planes: Batch::new(&terms.out_of_planes),
            centres: Batch::new(&[]),
            double_bonds: Batch::new(&[]),
            pairs: Pairs::new(terms.kind, atoms, &terms.pairs),
        }
    }

    /// Replaces the restraints. They add no energy to a sound geometry.
    pub(super) fn restrain(&mut self, stereo: &Stereo) {
        self.centres = Batch::new(&stereo.centres);
        self.double_bonds = Batch::new(&stereo.double_bonds);
    }

    /// Replaces the terms that assembly softens while it closes bonds.
    pub(super) fn set_bonds(
        &mut self,
        stretches: &[Stretch],
        bends: &[Bend],
        torsions: &[Torsion],
    ) {
        self.stretches = Batch::new(stretches);
        self.bends = Batch::new(bends);
        self.torsions = Batch::new(torsions);
    }

    /// Overwrites `gradient` and returns the energy in kcal/mol. Both slices have a point an atom.
    pub fn evaluate(&mut self, points: &[Point], gradient: &mut [Point]) -> f64 {
        gradient.fill([0.0; 4]);
        dispatch!(self.level, simd => {
            self.stretches.apply(simd, points, gradient)
                + self.bends.apply(simd, points, gradient)
                + self.cosine_bends.apply(simd, points, gradient)
                + self.torsions.apply(simd, points, gradient)
                + self.out_of_planes.apply(simd, points, gradient)
                + self.centres.apply(simd, points, gradient)
                + self.double_bonds.apply(simd, points, gradient)
                + self.pairs.apply(simd, points, gradient)
        })
    }

    pub fn energy(&mut self, points: &[Point]) -> f64 {
        self.evaluate(points, &mut vec![[0.0; 4]; points.len()])
    }
}
