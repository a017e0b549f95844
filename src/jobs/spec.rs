//! What a job was asked to do. Stored as JSON: a field may be added but never renamed.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use synthscore_core::scoring::registry::ModelRef;

use super::intake::InputShape;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredOptions {
    pub kind: String,
    /// As that kind of job writes them.
    pub options: Box<RawValue>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub options: StoredOptions,
    /// Every model that the results depend on, the one that scores first.
    pub models: Vec<ModelRef>,
    pub input: InputShape,
    /// Kept out of what users see, since such URLs often hold a secret.
    pub webhook: Option<String>,
}
