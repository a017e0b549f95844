//! A model's card: what it is, what it learnt from, and how well it did on held-out rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Card {
    pub id: String,
    /// How the model is built, which decides how its weights are read.
    pub recipe: String,
    pub description: String,
    /// The default cut between the two verdicts; for `ehull`, between stable and not, in eV/atom.
    pub threshold: f64,
    pub training_data: String,
    /// The inputs that the model was trained for.
    pub domain: String,
    /// Who made the data and the method, and on what terms.
    pub credit: Vec<String>,
    /// How `metrics` and `by_threshold` were measured.
    pub evaluation: String,
    pub metrics: BTreeMap<String, f64>,
    pub by_threshold: Vec<OperatingPoint>,
}

/// Held-out precision and recall of the good verdict (synthesizable, easy) at one threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OperatingPoint {
    pub threshold: f64,
    pub precision: f64,
    pub recall: f64,
}
