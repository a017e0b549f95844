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
}

impl CageOrError {
    pub fn built(report: CageReport, structure: String) -> Self {
        Self { cage: Some(BuiltCage { report, structure }), error: None }
    }

    pub fn failed(error: InputError) -> Self {
        Self { cage: None, error: Some(error) }
    }

    /// The label and the cavity, unless the cage failed.
    pub fn shape(&self) -> Option<(Label, f64)> {
        self.cage.as_ref().map(|cage| (cage.report.label, cage.report.cavity_diameter))
    }
}
