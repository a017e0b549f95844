//! Terms between bonded atoms, sixteen at a time.

use std::f32::consts::FRAC_PI_2;
use std::marker::PhantomData;

use fearless_simd::prelude::*;
use synthscore_chem::geometry::{Bend, CosineBend, OutOfPlane, Stretch, Torsion};

use super::lanes::{LANES, Lanes, Line, Vectors, acos, complement, polynomial};
use crate::point::Point;
use crate::stereo::{CisTrans, Handedness};

/// The energy in each lane, and its gradient at each of the term's atoms.
type Evaluated<S, const ATOMS: usize> = (Lanes<S>, [Vectors<S>; ATOMS]);

/// A kind of term. With every parameter zero it must give no energy and no force.
pub trait Potential<const ATOMS: usize, const PARAMETERS: usize> {
    fn pack(&self) -> ([usize; ATOMS], [f64; PARAMETERS]);

    fn evaluate<S: Simd>(
        atoms: [Vectors<S>; ATOMS],
        parameters: [Lanes<S>; PARAMETERS],
    ) -> Evaluated<S, ATOMS>;
}

/// All the terms of one kind, packed into lanes.
pub struct Batch<T, const ATOMS: usize, const PARAMETERS: usize> {
    chunks: Vec<([[u16; LANES]; ATOMS], [Line; PARAMETERS])>,
    kind: PhantomData<T>,
}

impl<T: Potential<A, P>, const A: usize, const P: usize> Batch<T, A, P> {
    pub fn new(terms: &[T]) -> Self {
        let count = terms.len().div_ceil(LANES);
        let mut chunks = vec![([[0; LANES]; A], [Line::default(); P]); count];
        for (index, term) in terms.iter().enumerate() {
            // Neighbouring terms share atoms. Apart, their additions need not wait on each other.
            let (chunk, lane) = (&mut chunks[index % count], index / count);
            let (atoms, parameters) = term.pack();
            for (lanes, atom) in chunk.0.iter_mut().zip(atoms) {
                lanes[lane] = atom as u16;
            }
            for (line, parameter) in chunk.1.iter_mut().zip(parameters) {
                line.0[lane] = parameter as f32;
            }
        }
        Self { chunks, kind: PhantomData }
    }

    /// Adds to `gradient`. It returns the energy if `ENERGY` is set, and otherwise zero.
    #[inline(always)]
    pub fn apply<S: Simd, const ENERGY: bool>(
        &self,
        simd: S,
        points: &[Point],
        gradient: &mut [Point],
    ) -> f64 {
        let zero = Lanes::splat(simd, 0.0);
        let mut total = zero;
        for (atoms, lines) in &self.chunks {
            let mut positions = [Vectors([zero; 3]); A];
            for i in 0..A {
                positions[i] = Vectors::gather(simd, points, &atoms[i]);
            }
            let mut parameters = [zero; P];
            for i in 0..P {
                parameters[i] = lines[i].load(simd);
            }
            let (energy, slopes) = T::evaluate(positions, parameters);
            if ENERGY {
                total += energy;
            }
            for i in 0..A {
                slopes[i].scatter(simd, gradient, &atoms[i]);
            }
        }
        f64::from(total.reduce_sum())
    }
}

impl Potential<2, 3> for Stretch {
    fn pack(&self) -> ([usize; 2], [f64; 3]) {
        (self.atoms, [self.length, self.k, self.cubic])
    }

    #[inline(always)]
    fn evaluate<S: Simd>([a, b]: [Vectors<S>; 2], p: [Lanes<S>; 3]) -> Evaluated<S, 2> {
        let [length, k, cubic] = p;
        let bond = (a - b).direction();
        let d = bond.length - length;
        let (kd, cd) = (k * d, cubic * d);
        let energy = kd * d * cd.mul_add(7.0 / 12.0, 1.0).mul_add(cd, 1.0);
        let slope = bond.unit * (kd * cd.mul_add(7.0 / 3.0, 3.0).mul_add(cd, 2.0));
        (energy, [slope, -slope])
    }
}

impl Potential<3, 6> for Bend {
    fn pack(&self) -> ([usize; 3], [f64; 6]) {
        let ([r1, r2], [k1, k2]) = (self.lengths, self.coupling);
        (self.atoms, [self.angle, self.k, r1, r2, k1, k2])
    }

    #[inline(always)]
    fn evaluate<S: Simd>([a, b, c]: [Vectors<S>; 3], p: [Lanes<S>; 6]) -> Evaluated<S, 3> {
        let [angle, k, r1, r2, k1, k2] = p;
        let (first, second) = ((a - b).direction(), (c - b).direction());
        let (cos, [by_a, by_c]) = first.cosine(second);
        let t = acos(cos) - angle;
        let stretch = k1.mul_add(first.length - r1, k2 * (second.length - r2));
        let energy = t * (k * t).mul_add(t.mul_add(-0.4, 1.0), stretch);
        let slope = -(k * t).mul_add(t.mul_add(-1.2, 2.0), stretch) / complement(cos);
        let at_a = by_a.mul_add(slope, first.unit * (k1 * t));
        let at_c = by_c.mul_add(slope, second.unit * (k2 * t));
        (energy, [at_a, -(at_a + at_c), at_c])
    }
}

impl Potential<3, 5> for CosineBend {
    fn pack(&self) -> ([usize; 3], [f64; 5]) {
        (self.atoms, self.polynomial)
    }

    #[inline(always)]
    fn evaluate<S: Simd>([a, b, c]: [Vectors<S>; 3], p: [Lanes<S>; 5]) -> Evaluated<S, 3> {
        let (cos, [by_a, by_c]) = (a - b).direction().cosine((c - b).direction());
        let (energy, slope) = polynomial(p, cos);
        let (at_a, at_c) = (by_a * slope, by_c * slope);
        (energy, [at_a, -(at_a + at_c), at_c])
    }
}

/// The cosine of a dihedral angle, and what its gradient needs.
struct Dihedral<S: Simd> {
    cos: Lanes<S>,
    bonds: [Vectors<S>; 3],
    by_normals: [Vectors<S>; 2],
}

impl<S: Simd> Dihedral<S> {
    #[inline(always)]
    fn new([a, b, c, d]: [Vectors<S>; 4]) -> Self {
        let (first, axis, last) = (a - b, c - b, d - c);
        let (cos, by_normals) = first.cross(axis).direction().cosine(last.cross(axis).direction());
        Self { cos, bonds: [first, axis, last], by_normals }
    }

    /// The gradient of an energy with this `slope` in the cosine.
    #[inline(always)]
    fn gradient(self, slope: Lanes<S>) -> [Vectors<S>; 4] {
        let [first, axis, last] = self.bonds;
        let (near, far) = (self.by_normals[0] * slope, self.by_normals[1] * slope);
        let (at_a, at_d) = (axis.cross(near), axis.cross(far));
        let by_axis = near.cross(first) + far.cross(last);
        [at_a, -(at_a + by_axis), by_axis - at_d, at_d]
    }
}

impl Potential<4, 7> for Torsion {
    fn pack(&self) -> ([usize; 4], [f64; 7]) {
        (self.atoms, self.polynomial)
    }

    #[inline(always)]
    fn evaluate<S: Simd>(atoms: [Vectors<S>; 4], p: [Lanes<S>; 7]) -> Evaluated<S, 4> {
        let dihedral = Dihedral::new(atoms);
        let (energy, slope) = polynomial(p, dihedral.cos);
        (energy, dihedral.gradient(slope))
    }
}

impl Potential<4, 4> for OutOfPlane {
    fn pack(&self) -> ([usize; 4], [f64; 4]) {
        let [c0, c1, c2] = self.polynomial;
        (self.atoms, [self.k, c0, c1, c2])
    }

    #[inline(always)]
    fn evaluate<S: Simd>([a, b, c, d]: [Vectors<S>; 4], p: [Lanes<S>; 4]) -> Evaluated<S, 4> {
        let [k, c0, c1, c2] = p;
        let (first, second) = (a - b, c - b);
        let normal = first.cross(second).direction();
        let (sin, [by_normal, by_d]) = normal.cosine((d - b).direction());
        let (chi, cos) = (-acos(sin) + FRAC_PI_2, complement(sin));
        let (series, series_slope) = polynomial([c0, c1, c2], cos);
        let slope = (k * chi).mul_sub(2.0, sin * series_slope) / cos;
        let (by_normal, at_d) = (by_normal * slope, by_d * slope);
        let (at_a, at_c) = (second.cross(by_normal), by_normal.cross(first));
        ((k * chi).mul_add(chi, series), [at_a, -(at_a + at_c + at_d), at_c, at_d])
    }
}

/// Nothing until the centre flattens to its floor, and then a wall.
impl Potential<4, 2> for Handedness {
    fn pack(&self) -> ([usize; 4], [f64; 2]) {
        (self.atoms, [self.floor, 30.0])
    }

    #[inline(always)]
    fn evaluate<S: Simd>([centre, a, b, c]: [Vectors<S>; 4], p: [Lanes<S>; 2]) -> Evaluated<S, 4> {
        let [floor, k] = p;
        let (a, b, c) = (a - centre, b - centre, c - centre);
        let excess = (a.dot(b.cross(c)) - floor).min(0.0);
        let slope = k * excess * 2.0;
        let (at_a, at_b, at_c) = (b.cross(c) * slope, c.cross(a) * slope, a.cross(b) * slope);
        (k * excess * excess, [-(at_a + at_b + at_c), at_a, at_b, at_c])
    }
}

/// Nothing until the double bond twists by 45°, and then a slope all the way to the wrong side.
impl Potential<4, 2> for CisTrans {
    fn pack(&self) -> ([usize; 4], [f64; 2]) {
        (self.atoms, [self.sign, 20.0])
    }

    #[inline(always)]
    fn evaluate<S: Simd>(atoms: [Vectors<S>; 4], [sign, k]: [Lanes<S>; 2]) -> Evaluated<S, 4> {
        let dihedral = Dihedral::new(atoms);
        let excess = dihedral.cos.mul_sub(sign, 0.7).min(0.0);
        (k * excess * excess, dihedral.gradient(k * excess * sign * 2.0))
    }
}
