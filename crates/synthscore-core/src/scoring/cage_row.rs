//! What building a cage adds to its row of results.

use serde::Serialize;
use synthscore_cage::{CageReport, Label};
use synthscore_chem::diagnostic::InputError;

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BuiltCage {
    #[serde(flatten)]
    pub report: CageReport,
    /// The URL of its molfile, from the service's root.
    pub structure: String,
}

/// What building its cage adds to a row: one of the two.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CageOrError {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cage: Option<BuiltCage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<InputError>,
    /// With the topology `auto`, a pair has no formula and mass of its own until now.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(ignore))]
    cage_formula: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(ignore))]
    cage_mass: Option<f64>,
}

impl CageOrError {
    pub fn built(report: CageReport, structure: String) -> Self {
        let was_chosen = !report.alternatives.is_empty();
        let (cage_formula, cage_mass) =
            was_chosen.then(|| (report.formula.clone(), report.mass)).unzip();
        Self { cage: Some(BuiltCage { report, structure }), error: None, cage_formula, cage_mass }
    }

    pub fn failed(error: InputError) -> Self {
        Self { cage: None, error: Some(error), cage_formula: None, cage_mass: None }
    }

    /// The label and the cavity, unless the cage failed.
    pub fn shape(&self) -> Option<(Label, f64)> {
        self.cage.as_ref().map(|cage| (cage.report.label, cage.report.cavity_diameter))
    }
}
