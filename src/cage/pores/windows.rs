//! Windows: the bundles of rays that leave the cavity without touching an atom.

use std::f64::consts::PI;

use super::simplex::maximise;
use super::spheres::{Neck, Spheres};
use crate::chem::geometry::Vec3;

/// A ray with this many open rays near it, itself included, lies in a window.
const DENSE: usize = 5;

struct Ray {
    direction: Vec3,
    neck: Neck,
}

/// The diameters of the windows around the origin, largest first. `radius` is the molecule's.
pub fn find(spheres: &Spheres, radius: f64) -> Vec<f64> {
    let area = 4.0 * PI * radius * radius;
    let count = (250.0 * area.log10()) as usize;
    let open: Vec<_> = spiral(count)
        .filter_map(|direction| Some(Ray { direction, neck: spheres.neck(direction)? }))
        .collect();
    // pywindow's reach, from the mean distance to the ten nearest rays on the enclosing sphere.
    let spacing = 1.2 * (area / count as f64).sqrt();
    let reach = (spacing + spacing.sqrt()) / radius;
    let mut windows: Vec<_> = widest_of_each_cluster(&open, reach)
        .into_iter()
        .map(|ray| diameter(spheres, ray))
        .collect();
    windows.sort_by(|a, b| b.total_cmp(a));
    windows
}

/// Evenly spread directions, on a golden spiral.
fn spiral(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        let z = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (sin, cos) = (PI * (3.0 - 5f64.sqrt()) * index as f64).sin_cos();
        let ring = (1.0 - z * z).sqrt();
        Vec3([ring * cos, ring * sin, z])
    })
}

/// Clusters the rays by density (DBSCAN).
fn widest_of_each_cluster(rays: &[Ray], reach: f64) -> Vec<&Ray> {
    let near = |ray: usize| {
        let apart = move |other: usize| rays[other].direction - rays[ray].direction;
        (0..rays.len()).filter(move |&other| apart(other).length_squared() <= reach * reach)
    };
    let dense: Vec<_> = (0..rays.len()).map(|ray| near(ray).count() >= DENSE).collect();
    let mut taken = vec![false; rays.len()];
    let mut clusters = Vec::new();
    for seed in 0..rays.len() {
        if taken[seed] || !dense[seed] {
            continue;
        }
        let (mut widest, mut pending) = (&rays[seed], vec![seed]);
        while let Some(ray) = pending.pop() {
            if rays[ray].neck.clearance > widest.neck.clearance {
                widest = &rays[ray];
            }
            if dense[ray] {
                pending.extend(near(ray).filter(|&r| !std::mem::replace(&mut taken[r], true)));
            }
        }
        clusters.push(widest);
    }
    clusters
}

/// The largest sphere centred in the plane across the ray at its narrowest point.
fn diameter(spheres: &Spheres, ray: &Ray) -> f64 {
    let Neck { depth, clearance } = ray.neck;
    let around = spheres.centred_on(ray.direction * depth);
    let axes = ray.direction.axes(Vec3::ZERO);
    let in_plane = |[x, y]: [f64; 2]| {
        // Further out, the sphere has slipped past the window's rim and grows without end.
        let inside = x.hypot(y) <= 2.0 * clearance;
        if inside {
            around.clearance(Vec3([0.0, x, y]).spanned_by(axes))
        } else {
            f64::NEG_INFINITY
        }
    };
    let grid = (-5..=5).flat_map(|x| (-5..=5).map(move |y| [x, y]));
    let grid = grid.map(|cell| cell.map(|index| f64::from(index) * clearance / 5.0));
    let start = grid.map(|point| (point, in_plane(point))).max_by(|a, b| a.1.total_cmp(&b.1));
    2.0 * maximise(in_plane, start.map_or([0.0; 2], |start| start.0), clearance / 10.0).1
}
