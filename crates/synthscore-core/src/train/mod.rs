//! Fitting models and measuring them on held-out rows.

pub mod cages;
pub mod comparison;
pub mod compositions;
pub mod hull;
pub mod lab;
pub mod metrics;
pub mod molecules;
pub mod recipe;

use std::{path::PathBuf, time::Duration};

use indicatif::ProgressBar;

#[derive(Clone, Debug)]
pub struct TrainOptions {
    /// A folder of data sets in the reference layout, or the user's own file.
    pub data: PathBuf,
    /// In the user's own file, the column of labels, if its heading does not say so.
    pub label_column: Option<String>,
    /// The id that the model is served under.
    pub id: String,
    pub seed: u64,
    /// Search the hyperparameters first, for about this long.
    pub search: Option<Duration>,
    /// For `synthnn`, the largest coefficient of a decoy.
    pub max_coefficient: Option<u32>,
    pub progress: ProgressBar,
}

impl TrainOptions {
    /// Any other folder is the user's own, of crystal files.
    fn has_reference_compositions(&self) -> bool {
        self.data.join("compositions").is_dir()
    }
}

/// One held-out measurement, beside the paper's own figure where it has one.
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Figure {
    pub model: String,
    pub measure: String,
    pub value: f64,
    pub paper: Option<f64>,
}
