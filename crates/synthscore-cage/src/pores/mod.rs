//! Pore analysis, after pywindow (Miklitz and Jelfs, J. Chem. Inf. Model. 2018).

mod climb;
mod newton;
mod spheres;
#[cfg(test)]
mod tests;
mod windows;

use serde::{Deserialize, Serialize};

use self::climb::Climb;
use self::spheres::Spheres;
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::geometry::Vec3;

use super::{Label, Structure, Topology};

/// No molecule is this wide (Å). Coordinates past it are damaged or in another unit.
const MAX_EXTENT: f64 = 2_000.0;
/// The cavity's centre moves while the sphere's radius gains this much for each ångström. Along
/// a flatter ridge it would drift towards a window.
const LEAST_SLOPE: f64 = 0.25;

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
}

pub fn pores(structure: &Structure) -> Result<Pores, InputError> {
    let spheres = Spheres::new(structure);
    let (radius, max_diameter) = (spheres.clearance(Vec3::ZERO), spheres.max_diameter());
    if max_diameter > MAX_EXTENT {
        let detail = format!("the structure is over {MAX_EXTENT} Å across; are these ångströms?");
        return Err(InputError::new(InputCode::InvalidStructure, detail));
    }
    let pore_diameter = 2.0 * radius;
    if radius <= 0.0 {
        let windows = Vec::new();
        return Ok(Pores {
            pore_diameter,
            pore_diameter_opt: pore_diameter,
            max_diameter,
            windows,
        });
    }
    // Outside the first sphere, the centre would be leaving through a window.
    let climb = Climb { reach: radius, least_slope: LEAST_SLOPE, normal: Vec3::ZERO };
    let centred = spheres.centred_on(climb.top(&spheres, Vec3::ZERO));
    let measure = |spheres: &Spheres| Pores {
        pore_diameter,
        pore_diameter_opt: 2.0 * centred.clearance(Vec3::ZERO),
        max_diameter,
        windows: windows::find(spheres, max_diameter / 2.0),
    };
    // Windows depend on where the rays fall. Cast as pywindow casts them, along the file's axes,
    // they have its sizes. Cast along the molecule's own, they are the same for every file. So
    // three casts along its own axes vote on the label, and the file's stands only if it agrees.
    let as_filed = measure(&spheres.centred_on(newton::stall(&spheres, radius)));
    let [x, y, z] = spheres.own_axes();
    let [first, second, third] =
        [[x, y, z], [y, z, x], [z, x, y]].map(|axes| measure(&centred.along(axes)));
    let own = if labels(&second) == labels(&third) { second } else { first };
    Ok(if labels(&as_filed) == labels(&own) { as_filed } else { own })
}

/// The labels for the topologies that have three, four or six windows of one kind.
fn labels(pores: &Pores) -> (Option<Label>, [Label; 2]) {
    // A cage with three windows shows six if wide blocks part each in two.
    let may_have_three = !matches!(pores.windows.len(), 4 | 5);
    let others = [Topology::Tri4Di6, Topology::Tri4Tri4].map(|topology| pores.label(topology));
    (may_have_three.then(|| pores.label(Topology::Tri2Di3)), others)
}
