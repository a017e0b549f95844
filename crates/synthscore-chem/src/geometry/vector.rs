//! Points and directions, in ångströms.

use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3(pub [f64; 3]);

impl Vec3 {
    pub const ZERO: Self = Self([0.0; 3]);

    pub fn mean(points: impl IntoIterator<Item = Self>) -> Self {
        let (sum, count) = points.into_iter().fold((Self::ZERO, 0), |(s, n), p| (s + p, n + 1));
        sum * (1.0 / f64::from(count.max(1)))
    }

    pub fn dot(self, other: Self) -> f64 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// This direction at length 1, or `None` for a vector too short to have one.
    pub fn unit(self) -> Option<Self> {
        let length = self.length();
        (length > 1e-6).then(|| self * (1.0 / length))
    }

    /// Right-handed axes: the first along `self`, the second as near to `hint` as it can be.
    /// An axis that the two leave open, as a linear molecule does, is chosen freely.
    pub fn axes(self, hint: Self) -> [Self; 3] {
        let (x, y) = (Self([1.0, 0.0, 0.0]), Self([0.0, 1.0, 0.0]));
        let first = self.unit().unwrap_or(x);
        let third = [hint, x, y].into_iter().find_map(|v| first.cross(v).unit()).unwrap_or(y);
        [first, third.cross(first), third]
    }

    /// The components of this vector along `axes`.
    pub fn along(self, axes: [Self; 3]) -> Self {
        Self(axes.map(|axis| self.dot(axis)))
    }

    /// The vector that has these components along `axes`.
    pub fn spanned_by(self, axes: [Self; 3]) -> Self {
        axes[0] * self.0[0] + axes[1] * self.0[1] + axes[2] * self.0[2]
    }

    /// How far round the first of `axes` this lies from the second, anticlockwise, from 0 to 2π.
    pub fn turn(self, axes: [Self; 3]) -> f64 {
        self.dot(axes[2]).atan2(self.dot(axes[1])).rem_euclid(std::f64::consts::TAU)
    }

    /// The signed volume that the bonds from the first point to the other three span.
    pub fn volume([centre, a, b, c]: [Self; 4]) -> f64 {
        (a - centre).dot((b - centre).cross(c - centre))
    }

    /// The cosine of a dihedral angle: 1 for cis, -1 for trans, 0 where it is undefined.
    pub fn dihedral_cosine([a, b, c, d]: [Self; 4]) -> f64 {
        let normals = (a - b).cross(c - b).unit().zip((d - c).cross(c - b).unit());
        normals.map_or(0.0, |(first, second)| first.dot(second))
    }
}

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Neg for Vec3 {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(|x| -x))
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|x| x * factor))
    }
}
