//! A molecule as van der Waals spheres.

use synthscore_chem::geometry::{Element, Vec3};

use crate::structure::{Structure, centre_of_mass};

/// The Cambridge Structural Database's radii, which give 2 Å to every other element.
#[rustfmt::skip]
const RADII: [(&str, f64); 38] = [
    ("H", 1.09), ("C", 1.70), ("N", 1.55), ("O", 1.52), ("F", 1.47), ("Si", 2.10), ("P", 1.80),
    ("S", 1.80), ("Cl", 1.75), ("Br", 1.85), ("I", 1.98), ("He", 1.40), ("Li", 1.82), ("Ne", 1.54),
    ("Na", 2.27), ("Mg", 1.73), ("Ar", 1.88), ("K", 2.75), ("Ni", 1.63), ("Cu", 1.40),
    ("Zn", 1.39), ("Ga", 1.87), ("As", 1.85), ("Se", 1.90), ("Kr", 2.02), ("Pd", 1.63),
    ("Ag", 1.72), ("Cd", 1.58), ("In", 1.93), ("Sn", 2.17), ("Te", 2.06), ("Xe", 2.16),
    ("Pt", 1.72), ("Au", 1.66), ("Hg", 1.55), ("Tl", 1.96), ("Pb", 2.02), ("U", 1.86),
];

pub fn van_der_waals_radius(element: Element) -> f64 {
    let symbol = element.symbol();
    RADII.iter().find(|entry| entry.0 == symbol).map_or(2.0, |entry| entry.1)
}

struct Sphere {
    centre: Vec3,
    radius: f64,
    /// From the origin to the sphere's surface.
    gap: f64,
}

/// Sorted by their gap from the origin, so that a search near it can stop early.
pub struct Spheres(Vec<Sphere>);

impl Spheres {
    /// The origin is the centre of mass.
    pub fn new(structure: &Structure) -> Self {
        let atoms = structure.graph().atoms.iter().zip(structure.positions());
        let origin = centre_of_mass(structure.graph(), structure.positions());
        Self::sorted(atoms.map(|(atom, &at)| (at - origin, van_der_waals_radius(atom.element))))
    }

    /// Axes fixed by the outermost atoms, however a file turns or orders them.
    pub fn own_axes(&self) -> [Vec3; 3] {
        let outermost = |measure: &dyn Fn(Vec3) -> f64| {
            let centres = self.0.iter().map(|sphere| sphere.centre);
            centres.max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap_or_default()
        };
        let first = outermost(&Vec3::length_squared);
        // The small lean towards `first` parts the atoms that a symmetry would leave tied.
        first.axes(outermost(&|atom| atom.cross(first).length() + 0.1 * atom.dot(first)))
    }

    pub fn along(&self, axes: [Vec3; 3]) -> Self {
        Self::sorted(self.0.iter().map(|sphere| (sphere.centre.along(axes), sphere.radius)))
    }

    fn sorted(spheres: impl Iterator<Item = (Vec3, f64)>) -> Self {
        let mut spheres: Vec<_> = spheres
            .map(|(centre, radius)| Sphere { centre, radius, gap: centre.length() - radius })
            .collect();
        spheres.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
        Self(spheres)
    }

    pub fn centred_on(&self, origin: Vec3) -> Self {
        Self::sorted(self.0.iter().map(|sphere| (sphere.centre - origin, sphere.radius)))
    }

    /// The same, less the atoms whose surfaces are further than `distance` from `origin`.
    pub fn within(&self, distance: f64, origin: Vec3) -> Self {
        let moved = self.0.iter().map(|sphere| (sphere.centre - origin, sphere.radius));
        Self::sorted(
            moved.filter(|(at, radius)| at.length_squared() <= (distance + radius).powi(2)),
        )
    }

    pub fn centroid(&self) -> Vec3 {
        Vec3::mean(self.0.iter().map(|sphere| sphere.centre))
    }

    /// Whether the line through `point` along the unit vector `direction` meets an atom that lies
    /// ahead of the origin.
    pub fn blocks(&self, point: Vec3, direction: Vec3) -> bool {
        self.0.iter().any(|&Sphere { centre, radius, .. }| {
            let offset = centre - point;
            offset.length_squared() - offset.dot(direction).powi(2) < radius * radius
                && centre.dot(direction) > 0.0
        })
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn max_diameter(&self) -> f64 {
        let mut longest: f64 = 0.0;
        let reach = |sphere: &Sphere| sphere.gap + 2.0 * sphere.radius;
        let mut spheres: Vec<_> = self.0.iter().collect();
        spheres.sort_unstable_by(|a, b| reach(b).total_cmp(&reach(a)));
        for (index, a) in spheres.iter().enumerate() {
            for b in &spheres[index..] {
                if reach(a) + reach(b) <= longest {
                    break;
                }
                longest = longest.max((a.centre - b.centre).length() + a.radius + b.radius);
            }
        }
        longest
    }

    /// The distance from `point` to the nearest surface; negative inside an atom.
    pub fn clearance(&self, point: Vec3) -> f64 {
        self.nearest(point).0
    }

    /// The direction from the nearest atom to `point`.
    pub fn away(&self, point: Vec3) -> Vec3 {
        (point - self.nearest(point).1).unit().unwrap_or_default()
    }

    /// The clearance at `point`, and the centre of the atom that sets it.
    fn nearest(&self, point: Vec3) -> (f64, Vec3) {
        let (mut nearest, offset) = ((f64::INFINITY, Vec3::ZERO), point.length());
        for sphere in &self.0 {
            if sphere.gap - offset >= nearest.0 {
                break;
            }
            let (squared, reach) =
                ((sphere.centre - point).length_squared(), nearest.0 + sphere.radius);
            if reach > 0.0 && squared < reach * reach {
                nearest = (squared.sqrt() - sphere.radius, sphere.centre);
            }
        }
        nearest
    }

    /// The narrowest point of the ray from the origin along the unit vector `direction`, or `None`
    /// if the ray touches an atom. `probe` gives the depth to try for an atom at a given depth.
    pub fn neck(&self, direction: Vec3, probe: impl Fn(f64) -> f64) -> Option<Neck> {
        let mut neck = Neck { depth: 0.0, clearance: self.0.first()?.gap };
        for sphere in &self.0 {
            let (abreast, reach) = (sphere.centre.dot(direction), neck.clearance + sphere.radius);
            let across = sphere.centre.length_squared() - abreast * abreast;
            if abreast <= 0.0 || across >= reach * reach {
                continue;
            }
            let depth = probe(abreast);
            let clearance = (across + (depth - abreast).powi(2)).max(0.0).sqrt() - sphere.radius;
            if clearance <= 0.0 {
                return None;
            } else if clearance < neck.clearance {
                neck = Neck { depth, clearance };
            }
        }
        Some(neck)
    }
}

#[derive(Clone, Copy)]
pub struct Neck {
    /// How far along the ray it is.
    pub depth: f64,
    pub clearance: f64,
}
