//! The shape of a job's stored input. Stored as JSON: a field may be added but never renamed.

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::Warning;
use synthscore_tables::Kinds;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputShape {
    pub rows: u64,
    pub chunks: u64,
    /// The user's own header, if the rows came from tables.
    pub columns: Option<Vec<String>>,
    /// The kinds of value in each of those columns. Without them every cell is text.
    #[serde(default)]
    pub kinds: Vec<Kinds>,
    pub has_ids: bool,
    /// What the user should know about how the tables were read.
    #[serde(default)]
    pub warnings: Vec<Warning>,
}
