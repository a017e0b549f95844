//! Sixteen lanes of single-precision arithmetic.
//!
//! The width is the same on every CPU, and division and roots are exact, so every instruction set
//! with fused multiply-add rounds alike. Everything here must inline into a `dispatch!`, which is
//! why the kernels use plain loops and no closures.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};

use crate::point::Point;

pub const LANES: usize = 16;

pub type Lanes<S> = f32x16<S>;

/// One vector's worth of numbers, on its own cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Line(pub [f32; LANES]);

impl Line {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        Lanes::load_array_ref(simd, &self.0)
    }
}

/// A three-dimensional vector in each lane.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub [Lanes<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, [x, y, z, _]: Point) -> Self {
        Self([Lanes::splat(simd, x), Lanes::splat(simd, y), Lanes::splat(simd, z)])
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[Line; 3]) -> Self {
        Self([x.load(simd), y.load(simd), z.load(simd)])
    }

    #[inline(always)]
    pub fn store(self, lines: &mut [Line; 3]) {
        for (line, lanes) in lines.iter_mut().zip(self.0) {
            lanes.store_array(&mut line.0);
        }
    }

    #[inline(always)]
    pub fn gather(simd: S, points: &[Point], atoms: &[u16; LANES]) -> Self {
        let mut rows = [Lanes::splat(simd, 0.0); 4];
        for (row, &[a, b, c, d]) in rows.iter_mut().zip(atoms.as_chunks().0) {
            let a = f32x4::load_array_ref(simd, &points[usize::from(a)]);
            let b = f32x4::load_array_ref(simd, &points[usize::from(b)]);
            let c = f32x4::load_array_ref(simd, &points[usize::from(c)]);
            let d = f32x4::load_array_ref(simd, &points[usize::from(d)]);
            *row = a.combine(b).combine(c.combine(d));
        }
        let (xz_low, y_low) = rows[0].deinterleave(rows[1]);
        let (xz_high, y_high) = rows[2].deinterleave(rows[3]);
        let (x, z) = xz_low.deinterleave(xz_high);
        Self([x, y_low.unzip_low(y_high), z])
    }

    /// Adds each lane's vector to its atom's point.
    #[inline(always)]
    pub fn scatter(self, simd: S, points: &mut [Point], atoms: &[u16; LANES]) {
        let [x, y, z] = self.0;
        let (xz_low, xz_high) = x.interleave(z);
        let (y_low, y_high) = y.interleave(0.0);
        let (first, second) = xz_low.interleave(y_low);
        let (third, fourth) = xz_high.interleave(y_high);
        let mut rows = [Line::default(); 4];
        first.store_array(&mut rows[0].0);
        second.store_array(&mut rows[1].0);
        third.store_array(&mut rows[2].0);
        fourth.store_array(&mut rows[3].0);
        for (lane, &atom) in atoms.iter().enumerate() {
            let addend = f32x4::load_array_ref(simd, &rows[lane / 4].0.as_chunks().0[lane % 4]);
            let point = &mut points[usize::from(atom)];
            (f32x4::load_array_ref(simd, point) + addend).store_array(point);
        }
    }

    /// The sums over all lanes of x, y, z and `extra`.
    #[inline(always)]
    pub fn sum_with(self, extra: Lanes<S>) -> [f32; 4] {
        let [x, y, z] = self.0;
        let xz = x.zip_low(z) + x.zip_high(z);
        let yw = y.zip_low(extra) + y.zip_high(extra);
        let (low, high) = (xz.zip_low(yw) + xz.zip_high(yw)).split();
        let (low, high) = (low + high).split();
        (low + high).to_array()
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<S> {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        a.mul_add(x, b.mul_add(y, c * z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b.mul_sub(z, c * y), c.mul_sub(x, a * z), a.mul_sub(y, b * x)])
    }

    /// `self * factor + addend`
    #[inline(always)]
    pub fn mul_add(self, factor: Lanes<S>, addend: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, addend.0);
        Self([a.mul_add(factor, x), b.mul_add(factor, y), c.mul_add(factor, z)])
    }

    #[inline(always)]
    pub fn direction(self) -> Direction<S> {
        // The floor keeps coincident or collinear atoms from giving infinite forces.
        let length = self.dot(self).max(1e-6).sqrt();
        let inverse = length.recip();
        Direction { unit: self * inverse, length, inverse }
    }
}

/// A vector as its direction, its length and one over its length.
#[derive(Clone, Copy)]
pub struct Direction<S: Simd> {
    pub unit: Vectors<S>,
    pub length: Lanes<S>,
    pub inverse: Lanes<S>,
}

impl<S: Simd> Direction<S> {
    /// The cosine between two vectors, and its gradient with respect to each.
    #[inline(always)]
    pub fn cosine(self, other: Self) -> (Lanes<S>, [Vectors<S>; 2]) {
        let cos = self.unit.dot(other.unit).max(-1.0).min(1.0);
        let by_self = self.unit.mul_add(-cos, other.unit) * self.inverse;
        let by_other = other.unit.mul_add(-cos, self.unit) * other.inverse;
        (cos, [by_self, by_other])
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self([-self.0[0], -self.0[1], -self.0[2]])
    }
}

impl<S: Simd> Mul<Lanes<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Lanes<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// A polynomial's value and slope at `x`. The lowest power comes first.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(
    coefficients: [Lanes<S>; N],
    x: Lanes<S>,
) -> (Lanes<S>, Lanes<S>) {
    let mut slope = coefficients[N - 1];
    let mut value = slope.mul_add(x, coefficients[N - 2]);
    for power in (0..N - 2).rev() {
        slope = slope.mul_add(x, value);
        value = value.mul_add(x, coefficients[power]);
    }
    (value, slope)
}

/// The sine that goes with a cosine, or the reverse, kept far enough from zero to divide by.
#[inline(always)]
pub fn complement<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.mul_add(-x, 1.0).max(1e-4).sqrt()
}

/// Abramowitz and Stegun's formula 4.4.46, which is as exact as single precision.
#[inline(always)]
pub fn acos<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    const SERIES: [f32; 7] = [
        0.006_670_09,
        -0.017_088_126,
        0.030_891_88,
        -0.050_174_303,
        0.088_978_99,
        -0.214_598_8,
        FRAC_PI_2,
    ];
    let magnitude = x.abs();
    let mut sum = Lanes::splat(x.token(), -0.001_262_491_1);
    for coefficient in SERIES {
        sum = sum.mul_add(magnitude, coefficient);
    }
    let angle = (-magnitude + 1.0).sqrt() * sum;
    x.simd_lt(0.0).select(-angle + PI, angle)
}
