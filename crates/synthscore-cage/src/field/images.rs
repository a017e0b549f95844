//! From an asymmetric unit to the whole molecule, and its gradient back again.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};

use crate::point::{Point, to_points};
use crate::symmetry::{Symmetry, transposed};

struct Image {
    /// The atom of the unit that it is an image of.
    source: usize,
    columns: [Point; 3],
    rows: [Point; 3],
}

pub struct Images {
    images: Vec<Image>,
    /// Of the whole molecule, in the order of the symmetry's images.
    pub points: Vec<Point>,
    pub gradient: Vec<Point>,
}

impl Images {
    pub fn new(symmetry: &Symmetry) -> Self {
        let single = |matrix: [_; 3]| matrix.map(|column| to_points(&[column])[0]);
        let images = symmetry.images.iter().map(|image| Image {
            source: image.source,
            columns: single(image.matrix),
            rows: single(transposed(image.matrix)),
        });
        let zeros = vec![[0.0; 4]; symmetry.images.len()];
        Self { images: images.collect(), points: zeros.clone(), gradient: zeros }
    }

    pub fn expand(&mut self, level: Level, unit: &[Point]) {
        dispatch!(level, simd => {
            for (image, point) in self.images.iter().zip(&mut self.points) {
                product(simd, &image.columns, &unit[image.source]).store_array(point);
            }
        });
    }

    /// Overwrites `unit` with the gradient with respect to the unit's atoms.
    pub fn fold(&self, level: Level, unit: &mut [Point]) {
        unit.fill([0.0; 4]);
        dispatch!(level, simd => {
            for (image, slope) in self.images.iter().zip(&self.gradient) {
                let sum = &mut unit[image.source];
                (f32x4::load_array_ref(simd, sum) + product(simd, &image.rows, slope)).store_array(sum);
            }
        });
    }
}

#[inline(always)]
fn product<S: Simd>(simd: S, [a, b, c]: &[Point; 3], &[x, y, z, _]: &Point) -> f32x4<S> {
    let last = f32x4::load_array_ref(simd, c) * z;
    f32x4::load_array_ref(simd, a).mul_add(x, f32x4::load_array_ref(simd, b).mul_add(y, last))
}
