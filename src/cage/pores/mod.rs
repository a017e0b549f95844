//! Pore analysis, after pywindow (Miklitz and Jelfs, J. Chem. Inf. Model. 2018).

mod simplex;
mod spheres;
#[cfg(test)]
mod tests;
mod windows;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::spheres::Spheres;
use super::Structure;
use crate::chem::geometry::Vec3;
use crate::diagnostic::{InputCode, InputError};

/// No molecule is this wide (Å). Coordinates past it are damaged or in another unit.
const MAX_EXTENT: f64 = 2_000.0;

/// A molecule's cavity and windows. All are diameters in ångströms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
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
    let max_diameter = spheres.max_diameter();
    if max_diameter > MAX_EXTENT {
        let detail = format!("the structure is over {MAX_EXTENT} Å across; are these ångströms?");
        return Err(InputError::new(InputCode::InvalidStructure, detail));
    }
    let radius = spheres.clearance(Vec3::ZERO);
    let (widest, windows) = if radius > 0.0 {
        // The centre stays in the first sphere, or it would leave through a window.
        let clearance = |point| {
            let inside = Vec3(point).length() <= radius;
            if inside { spheres.clearance(Vec3(point)) } else { f64::NEG_INFINITY }
        };
        let (centre, widest) = simplex::maximise(clearance, [0.0; 3], 0.1 * radius);
        (widest, windows::find(&spheres.centred_on(Vec3(centre)), max_diameter / 2.0))
    } else {
        (radius, Vec::new())
    };
    Ok(Pores {
        pore_diameter: 2.0 * radius,
        pore_diameter_opt: 2.0 * widest,
        max_diameter,
        windows,
    })
}
