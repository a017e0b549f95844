//! The cavity and the windows of one set of atoms.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_chem::geometry::Vec3;

use super::climb::Climb;
use super::label::{self, Label};
use super::origin;
use super::spheres::Spheres;
use super::windows::{self, Manner};
use crate::structure::Structure;
use crate::topology::Topology;

/// No molecule is this wide (Å). Coordinates past it are damaged or in another unit.
const MAX_EXTENT: f64 = 2_000.0;
/// The cavity's centre moves while the sphere's radius gains this much for each ångström. Along
/// a flatter ridge it would drift towards a window.
const LEAST_SLOPE: f64 = 0.25;
/// How many ways a built cage may be turned, and the gap in a window's size that ends the trying (Å).
const ORIENTATIONS: usize = 40;
const CLOSE_ENOUGH: f64 = 0.02;

/// A molecule's cavity and windows. All are diameters in ångströms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pores {
    /// The largest sphere at the centre of mass that touches no atom. It is negative where the
    /// centre lies inside an atom.
    pub pore_diameter: f64,
    /// The same, with the sphere free to move within the cavity.
    pub pore_diameter_opt: f64,
    /// The longest distance across the molecule, van der Waals radii included.
    pub max_diameter: f64,
    /// The openings from the cavity to the outside, largest first.
    pub windows: Vec<f64>,
    /// What was left out of a file that holds more than one molecule.
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

impl Pores {
    /// The mean difference between windows of one kind, over the cage's largest diameter.
    /// `None` if windows are missing.
    pub fn alpha(&self, topology: Topology) -> Option<f64> {
        label::window_difference(&self.windows, topology).map(|mean| mean / self.max_diameter)
    }

    pub fn label(&self, topology: Topology) -> Label {
        Label::new(self.alpha(topology), self.pore_diameter)
    }
}

/// `pore_diameter` alone, for a small part of the cost.
pub fn cavity(structure: &Structure) -> f64 {
    2.0 * Spheres::new(structure).clearance(Vec3::ZERO)
}

pub fn measure(structure: &Structure) -> Result<Pores, InputError> {
    let spheres = Spheres::new(structure);
    let (radius, max_diameter) = (spheres.clearance(Vec3::ZERO), spheres.max_diameter());
    if max_diameter > MAX_EXTENT {
        let detail = format!("the structure is over {MAX_EXTENT} Å across; are these ångströms?");
        return Err(InputError::new(InputCode::InvalidStructure, detail));
    }
    let pore_diameter = 2.0 * radius;
    if radius <= 0.0 {
        return Ok(Pores {
            pore_diameter,
            pore_diameter_opt: pore_diameter,
            max_diameter,
            windows: Vec::new(),
            warnings: Vec::new(),
        });
    }
    // Outside the first sphere, the centre would be leaving through a window.
    let climb = Climb { reach: radius, least_slope: LEAST_SLOPE, normal: Vec3::ZERO };
    let centred = spheres.centred_on(climb.widest_point(&spheres, Vec3::ZERO));
    let cast = |spheres: &Spheres, manner| Pores {
        pore_diameter,
        pore_diameter_opt: 2.0 * centred.clearance(Vec3::ZERO),
        max_diameter,
        windows: windows::find(spheres, max_diameter / 2.0, manner),
        warnings: Vec::new(),
    };
    // Windows depend on where the rays fall. Cast as pywindow casts them, along the file's axes,
    // they have its sizes. Cast along the molecule's own, they are the same for every file. So
    // three casts along its own axes vote on the label, and the file's stands only if it agrees.
    let on_file_axes = cast(&spheres.centred_on(origin::find(&spheres, radius)), Manner::Pywindow);
    let [x, y, z] = spheres.own_axes();
    let [first, second, third] =
        [[x, y, z], [y, z, x], [z, x, y]].map(|axes| cast(&centred.along(axes), Manner::Steady));
    let own = if labels(&second) == labels(&third) { second } else { first };
    Ok(if labels(&on_file_axes) == labels(&own) { on_file_axes } else { own })
}

/// The structure, turned so that rays along its axes give the label of `measured` and windows as
/// near to it as can be, and what they give. Whoever measures the saved file, here or in pywindow,
/// then finds what was reported. If no way round gives the label, `measured` stands.
pub fn turned_to_show(
    structure: Structure,
    measured: Pores,
    topology: Topology,
) -> (Structure, Pores) {
    if measured.pore_diameter <= 0.0 {
        return (structure, measured);
    }
    let cast = |structure: Structure| {
        let spheres = Spheres::new(&structure);
        let centred = spheres.centred_on(origin::find(&spheres, measured.pore_diameter / 2.0));
        let windows = windows::find(&centred, measured.max_diameter / 2.0, Manner::Pywindow);
        (structure, Pores { windows, ..measured.clone() })
    };
    let mismatch = |found: &Pores| {
        let gaps = found.windows.iter().zip(&measured.windows).map(|(a, b)| (a - b).abs());
        let missing = found.windows.len().abs_diff(measured.windows.len());
        (found.label(topology) != measured.label(topology), missing, gaps.fold(0.0, f64::max))
    };
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut best = cast(structure.clone());
    for _ in 0..ORIENTATIONS {
        if mismatch(&best.1) < (false, 0, CLOSE_ENOUGH) {
            break;
        }
        let mut vector = || Vec3([(); 3].map(|()| random.random_range(-1.0..1.0)));
        let turned = cast(structure.along(vector().axes(vector())));
        if mismatch(&turned.1) < mismatch(&best.1) {
            best = turned;
        }
    }
    if mismatch(&best.1).0 { (best.0, measured) } else { best }
}

/// The labels for the topologies that have three, four or six windows of one kind.
fn labels(pores: &Pores) -> (Option<Label>, [Label; 2]) {
    // A cage with three windows shows six if wide blocks part each in two.
    let may_have_three = !matches!(pores.windows.len(), 4 | 5);
    let others = [Topology::Tri4Di6, Topology::Tri4Tri4].map(|topology| pores.label(topology));
    (may_have_three.then(|| pores.label(Topology::Tri2Di3)), others)
}
