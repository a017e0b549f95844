//! Positions as the force field holds them, in single precision.

use synthscore_chem::geometry::Vec3;

/// An atom's x, y and z, padded with a zero so that it loads in one piece.
pub type Point = [f32; 4];

pub fn to_points(positions: &[Vec3]) -> Vec<Point> {
    positions.iter().map(|&Vec3([x, y, z])| [x as f32, y as f32, z as f32, 0.0]).collect()
}

pub fn to_position(&[x, y, z, _]: &Point) -> Vec3 {
    Vec3([x, y, z].map(f64::from))
}
