//! What a build gives back.

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::Warning;
use synthscore_chem::geometry::FieldKind;

use super::pores::Label;
use super::structure::Structure;
use super::topology::Topology;

#[derive(Clone, Debug, PartialEq)]
pub struct Cage {
    pub report: CageReport,
    pub structure: Structure,
}

/// A cage in its lowest shape, or in a typical folded one if it is floppy. Lengths are in ångströms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CageReport {
    pub label: Label,
    /// The largest sphere at the centre of mass that touches no atom. It is negative where the
    /// centre lies inside an atom.
    pub cavity_diameter: f64,
    /// The largest cavity less the smallest, among the low-energy shapes that independent searches
    /// found, or among a floppy cage's folded shapes. Results stored by release 0.1.0 lack it.
    #[cfg_attr(feature = "openapi", schema(required = false))]
    #[serde(default)]
    pub cavity_spread: f64,
    pub max_diameter: f64,
    /// Window diameters, largest first.
    pub windows: Vec<f64>,
    /// The mean difference between windows, over `max_diameter`. Null for a collapsed cage.
    pub alpha: Option<f64>,
    /// In kcal/mol, in the published force field and a vacuum. It compares only
    /// with other shapes of the same cage.
    pub energy: f64,
    pub formula: String,
    /// In g/mol.
    pub mass: f64,
    pub topology: Topology,
    pub force_field: FieldKind,
    /// Whether independent searches found this same shape.
    pub converged: bool,
    pub isomer: Isomer,
    /// With the topology `auto`, every topology that fits: this cage's, and then the others from
    /// the lowest in free energy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
    pub warnings: Vec<Warning>,
}

/// Which of the cages that two precursors can form was built.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Isomer {
    /// The aldehyde's SMILES, with all its stereochemistry marked.
    pub aldehyde: String,
    /// The amine's SMILES, with all its stereochemistry marked.
    pub amine: String,
    /// One entry a linker. `A1-B3` bonds its first group to group 1 of the block on vertex A, and
    /// its second to group 3 of the block on vertex B. Groups count in the order of these SMILES.
    pub arrangement: String,
}

/// One of the topologies that `auto` compared. It has either its figures or an `error`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Alternative {
    pub topology: Topology,
    pub formula: String,
    /// The estimated free energy above the lowest topology's, in kcal/mol for each imine bond.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub free_energy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cavity_diameter: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub converged: Option<bool>,
    /// Why it could not be built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}
