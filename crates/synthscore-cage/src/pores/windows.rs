//! Windows: the bundles of rays that leave the cavity without touching an atom.

use std::f64::consts::PI;

use synthscore_chem::geometry::Vec3;

use super::climb::Climb;
use super::simplex;
use super::spheres::{Neck, Spheres};

/// A ray with this many open rays near it, itself included, lies in a window.
const DENSE: usize = 5;
/// Past this radius (Å), pywindow's rays are so sparse that a cluster steps over the struts
/// between windows, and an open cage looks collapsed.
const LARGE: f64 = 20.0;
/// Rays this close (Å² each) cannot step over a chain of carbon atoms.
const AREA_OF_A_RAY: f64 = 2.8;
/// Rays times atoms, which bounds the time.
const RAY_BUDGET: f64 = 8e6;
/// Points along each side of the grid that a window is first searched on.
const GRID: u32 = 20;
/// How far beyond a window the simplex may go (Å).
const STRAY: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// With pywindow's sizes, and its habit of slipping into a wider place beside a window.
    Pywindow,
    /// With sizes that depend less on where the rays fall.
    Steady,
}

struct Ray {
    direction: Vec3,
    /// The least clearance at points about an ångström apart, which is what pywindow ranks by.
    width: f64,
}

/// The diameters of the windows around the origin, largest first. `radius` is the molecule's.
pub fn find(spheres: &Spheres, radius: f64, manner: Manner) -> Vec<f64> {
    let area = 4.0 * PI * radius * radius;
    let mut count = 250.0 * area.log10();
    if radius > LARGE {
        count = count.max((area / AREA_OF_A_RAY).min(RAY_BUDGET / spheres.count().max(500) as f64));
    }
    let count = count as usize;
    let stride = radius / radius.floor();
    let centroid = spheres.centroid();
    let cast = |direction| {
        // pywindow first looks along each direction from the middle of the atoms.
        let from = if manner == Manner::Pywindow { centroid } else { Vec3::ZERO };
        (!spheres.blocks(from, direction)).then_some(())?;
        let width = spheres.neck(direction, |depth| (depth / stride).round() * stride)?.clearance;
        Some(Ray { direction, width })
    };
    let open: Vec<_> = spiral(count).filter_map(cast).collect();
    // pywindow's reach, from the mean distance to the ten nearest rays on the enclosing sphere.
    let spacing = 1.168 * (area / count as f64).sqrt();
    let reach = (spacing + spacing.sqrt()) / radius;
    let mut windows: Vec<_> = widest_of_each_cluster(&open, reach)
        .into_iter()
        .filter_map(|ray| diameter(spheres, ray, manner))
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
        // The spiral runs from pole to pole, so only a band of it can be near.
        let (direction, height) = (rays[ray].direction, rays[ray].direction.0[2]);
        let [start, end] = [height + reach, height - reach]
            .map(|height| rays.partition_point(|other| other.direction.0[2] > height));
        (start..end)
            .filter(move |&i| (rays[i].direction - direction).length_squared() <= reach * reach)
    };
    let dense: Vec<_> = (0..rays.len()).map(|ray| near(ray).count() >= DENSE).collect();
    let mut taken = vec![false; rays.len()];
    let mut clusters = Vec::new();
    for seed in 0..rays.len() {
        if taken[seed] || !dense[seed] {
            continue;
        }
        let (mut widest, mut pending) = (seed, vec![seed]);
        while let Some(ray) = pending.pop() {
            // Where a window is wider than the cavity, many rays tie. The first is taken.
            if (rays[ray].width, widest) > (rays[widest].width, ray) {
                widest = ray;
            }
            if dense[ray] {
                pending.extend(near(ray).filter(|&r| !std::mem::replace(&mut taken[r], true)));
            }
        }
        clusters.push(&rays[widest]);
    }
    clusters
}

/// The largest sphere centred in the plane across the ray at its narrowest point, or `None` if
/// the ray grazes an atom between the points that were tried.
fn diameter(spheres: &Spheres, ray: &Ray, manner: Manner) -> Option<f64> {
    let Neck { depth, clearance } = spheres.neck(ray.direction, |depth| depth)?;
    let reach = 3.0 * clearance;
    let around = spheres.within(2.0 * reach + clearance, ray.direction * depth);
    let axes = ray.direction.axes(Vec3([0.0, 0.0, 1.0]));
    let offset = |index: u32| (2.0 * f64::from(index) / f64::from(GRID - 1) - 1.0) * clearance;
    let cell = |cell| Vec3([0.0, offset(cell / GRID), offset(cell % GRID)]).spanned_by(axes);
    let grid = (0..GRID * GRID).map(cell).map(|point| (point, around.clearance(point)));
    let start = grid.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Vec3::ZERO, |best| best.0);
    if manner == Manner::Pywindow {
        let (all, Vec3([_, y, z])) = (spheres.centred_on(ray.direction * depth), start.along(axes));
        let width = |[y, z]: [f64; 2]| 2.0 * all.clearance(Vec3([0.0, y, z]).spanned_by(axes));
        if let Some(widest) = simplex::maximum(width, [y, z], reach + STRAY) {
            return Some(widest);
        }
    }
    // A simplex can jump a window's rim, and small steps cannot.
    let climb = Climb { reach, least_slope: 0.04, normal: ray.direction };
    let widest = climb.widest_point(&around, start);
    // A sphere that gets this far has slipped past the window's rim, and would grow without end.
    let slipped = widest.length() > 0.95 * reach;
    Some(2.0 * if slipped { clearance } else { around.clearance(widest) })
}
