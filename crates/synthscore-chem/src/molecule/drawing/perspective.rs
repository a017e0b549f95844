//! Caged ring systems, drawn as a chemist draws them: as a solid, seen from its clearest side.
//!
//! The solid only has to look right, so it comes from ideal angles and not from a force field.

use std::f64::consts::{FRAC_PI_2, PI};

use super::sketch::{Sketch, TIDY, angle_of, heading, least_by, reached};
use crate::geometry::Vec3;

/// The most directions that a solid is seen from. Large ones get fewer, to bound the time.
const VIEWS: usize = 400;
const VIEW_BUDGET: usize = 600_000;
const VIEWS_REFINED: usize = 3;
const STARTS: usize = 3;
const ROUNDS: usize = 120;

/// What a solid is built from, beside the sketch's bonds.
pub struct Skeleton {
    /// The atoms of each smallest ring, in order round it.
    pub rings: Vec<Vec<usize>>,
    /// For each atom, the angle between its bonds where no small ring forces another.
    pub angles: Vec<f64>,
    pub ring_bonds: Vec<[usize; 2]>,
    /// The other bonds.
    pub hinges: Vec<[usize; 2]>,
}

impl Skeleton {
    /// Whether two small rings of a system share more than one bond.
    fn is_bridged(&self, system: &[usize]) -> bool {
        let rings = self.rings.iter().filter(|ring| ring.len() <= 8 && system.contains(&ring[0]));
        rings.clone().enumerate().any(|(at, ring)| {
            let shared =
                |other: &Vec<usize>| other.iter().filter(|atom| ring.contains(atom)).count();
            rings.clone().take(at).any(|other| shared(other) > 2)
        })
    }
}

/// Redraws what overlaps in a flat layout. Gives the atoms of each ring system that is now seen in
/// perspective, with their heights over the page.
pub fn untangle(sketch: &mut Sketch, skeleton: &Skeleton) -> Vec<Vec<(usize, f64)>> {
    let (flat, clutter) = (sketch.clone(), sketch.clutter());
    if clutter < TIDY {
        return Vec::new();
    }
    let (mut seen, mut solids) = (Vec::new(), Vec::new());
    for &[atom, _] in &skeleton.ring_bonds {
        if !seen.contains(&atom) {
            let system = reached(atom, skeleton.ring_bonds.iter().copied());
            solids.extend(redraw(sketch, skeleton, &system));
            seen.extend(system);
        }
    }
    sketch.swing_branches(&skeleton.hinges);
    sketch.nudge(&sketch.hidden_atoms());
    if sketch.clutter() > clutter {
        *sketch = flat;
        solids.clear();
    }
    solids
}

fn redraw(sketch: &mut Sketch, skeleton: &Skeleton, system: &[usize]) -> Option<Vec<(usize, f64)>> {
    let rings = sketch.part(system);
    if rings.bonds.len() == system.len() {
        return None;
    }
    // The first atom of each substituent is part of the solid, so that the view leaves it room.
    let exits = skeleton.hinges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
    let exits: Vec<_> = exits.filter(|[anchor, _]| system.contains(anchor)).collect();
    let atoms: Vec<_> = system.iter().copied().chain(exits.iter().map(|exit| exit[1])).collect();
    let flat = sketch.part(&atoms);
    // A bridge's substituents have nowhere to go on the flat. Others are swung aside later.
    let judged = if skeleton.is_bridged(system) { &flat } else { &rings };
    if judged.clutter() < TIDY {
        return None;
    }
    let (view, heights) = clearest_view(&flat, &solid(&flat, skeleton, &atoms))?;
    if view.clutter() > flat.clutter() {
        return None;
    }
    let before = sketch.points.clone();
    for (&atom, &point) in system.iter().zip(&view.points) {
        sketch.points[atom] = point;
    }
    for (&[anchor, root], &point) in exits.iter().zip(&view.points[system.len()..]) {
        let outward = angle_of(point - sketch.points[anchor]);
        let turn = outward - angle_of(before[root] - before[anchor]);
        sketch.place(
            &sketch.branch(anchor, root),
            sketch.points[anchor] + heading(outward),
            turn,
            None,
        );
    }
    Some(atoms.into_iter().zip(heights).collect())
}

/// For each two atoms of `part`, how far apart they belong and how much that matters.
fn springs(part: &Sketch, skeleton: &Skeleton, atoms: &[usize]) -> Vec<Vec<(f64, f64)>> {
    let count = atoms.len();
    let mut steps = vec![vec![count; count]; count];
    for &[a, b] in &part.bonds {
        (steps[a][b], steps[b][a]) = (1, 1);
    }
    for via in 0..count {
        for a in 0..count {
            for b in 0..count {
                steps[a][b] = steps[a][b].min(steps[a][via] + steps[via][b]);
            }
        }
    }
    let spring = |a: usize, b: usize| {
        let shared =
            skeleton.rings.iter().filter(|ring| [a, b].iter().all(|&at| ring.contains(&atoms[at])));
        let ring = shared.min_by_key(|ring| ring.len()).filter(|ring| ring.len() <= 6);
        let is_planar = |ring: &&Vec<usize>| {
            ring.len() < 6 || ring.iter().all(|&atom| skeleton.angles[atom] > 2.0)
        };
        match (steps[a][b], ring.filter(is_planar)) {
            _ if a == b => (0.0, 0.0),
            (1, _) => (1.0, 1.0),
            // A chord of a regular polygon.
            (apart, Some(ring)) => {
                let half_side = PI / ring.len() as f64;
                ((half_side * apart as f64).sin() / half_side.sin(), 1.0)
            }
            (2, None) => {
                let between = (0..count).find(|&via| steps[a][via] == 1 && steps[via][b] == 1);
                (2.0 * (skeleton.angles[atoms[between.unwrap_or(a)]] / 2.0).sin(), 0.6)
            }
            // As far as along a zigzag chain, which opens the cage out.
            (apart, None) => (0.83 * apart as f64, 0.3 / (apart * apart) as f64),
        }
    };
    (0..count).map(|a| (0..count).map(|b| spring(a, b)).collect()).collect()
}

/// Positions in three dimensions, by stress majorisation.
fn solid(part: &Sketch, skeleton: &Skeleton, atoms: &[usize]) -> Vec<Vec3> {
    let springs = springs(part, skeleton, atoms);
    let relaxed = |start: usize| {
        let scatter = |atom: usize| {
            Vec3([1.0, 2.3, 3.7].map(|pace| (pace * (atom * atom + start) as f64).sin()))
        };
        let mut points: Vec<_> = (0..atoms.len()).map(scatter).collect();
        for round in 0..ROUNDS {
            for atom in 0..points.len() {
                let (mut sum, mut total) = (Vec3::ZERO, 0.0);
                for (&other, &(length, weight)) in points.iter().zip(&springs[atom]) {
                    // Equal weights first find the overall shape, which has fewer false minima.
                    let weight = if round < ROUNDS / 4 { length.min(1.0) } else { weight };
                    let away = (points[atom] - other).unit().unwrap_or_default();
                    sum = sum + (other + away * length) * weight;
                    total += weight;
                }
                points[atom] = sum * (1.0 / total);
            }
        }
        points
    };
    let stress = |points: &Vec<Vec3>| {
        let pairs = points
            .iter()
            .zip(&springs)
            .flat_map(|(&a, row)| points.iter().zip(row).map(move |(&b, spring)| (a - b, spring)));
        pairs.map(|(apart, (length, weight))| weight * (apart.length() - length).powi(2)).sum()
    };
    least_by((0..STARTS).map(relaxed), stress).unwrap_or_default()
}

/// The least cluttered projection, and each atom's height over it.
fn clearest_view(part: &Sketch, solid: &[Vec3]) -> Option<(Sketch, Vec<f64>)> {
    let count = (VIEW_BUDGET / solid.len().pow(2)).clamp(VIEWS_REFINED, VIEWS);
    let view = |at: usize| {
        // A Fibonacci spiral spreads the directions evenly over half a sphere.
        let rise = (at as f64 + 0.5) / count as f64;
        let around = heading(at as f64 * PI * (3.0 - 5f64.sqrt())) * (1.0 - rise * rise).sqrt();
        let eye = around + Vec3([0.0, 0.0, rise]);
        let across = heading(angle_of(around) + FRAC_PI_2);
        let mut view = part.clone();
        view.points =
            solid.iter().map(|at| Vec3([at.dot(across), at.dot(eye.cross(across)), 0.0])).collect();
        let lengths = view.bonds.iter().map(|&[a, b]| (view.points[a] - view.points[b]).length());
        let scale = 1.08 * view.bonds.len() as f64 / lengths.sum::<f64>();
        view.points.iter_mut().for_each(|point| *point = *point * scale);
        (view.clutter(), view, solid.iter().map(|at| at.dot(eye)).collect())
    };
    let mut views: Vec<_> = (0..count).map(view).collect();
    views.sort_by(|a, b| a.0.total_cmp(&b.0));
    let refined = views.into_iter().take(VIEWS_REFINED).map(|(_, mut view, heights)| {
        if !view.hidden_atoms().is_empty() {
            view.nudge(&Vec::from_iter(0..solid.len()));
        }
        (view, heights)
    });
    let (mut view, heights) = least_by(refined, |(view, _)| view.clutter())?;
    stand_upright(&mut view);
    Some((view, heights))
}

/// Turns a view so that as many bonds as possible are vertical, and then so that it is wide.
fn stand_upright(view: &mut Sketch) {
    let angles: Vec<_> =
        view.bonds.iter().map(|&[a, b]| angle_of(view.points[a] - view.points[b])).collect();
    let centre = Vec3::mean(view.points.iter().copied());
    let up = least_by(angles.iter().copied(), |&up| {
        let parallel = angles.iter().filter(|&&angle| (angle - up).sin().abs() < 0.1).count();
        let heights = view.points.iter().map(|&point| (point - centre).dot(heading(up)).abs());
        2.0 * heights.fold(0.0, f64::max) - parallel as f64
    });
    view.place(
        &Vec::from_iter(0..view.points.len()),
        Vec3::ZERO,
        FRAC_PI_2 - up.unwrap_or(0.0),
        None,
    );
}
