//! The shape of a job's stored input. Stored as JSON: a field may be added but never renamed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputShape {
    pub rows: u64,
    pub chunks: u64,
    /// The user's own header, if the rows came from tables.
    pub columns: Option<Vec<String>>,
    pub has_ids: bool,
}
