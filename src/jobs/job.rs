//! A job as users see it. Stored as JSON: a field may be added, with a default, but never renamed.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use synthscore_chem::diagnostic::{InputError, Warning};
use synthscore_core::scoring::registry::ModelRef;
pub use synthscore_core::scoring::tables::SourceFile;
use utoipa::ToSchema;

/// The name of a kind of job.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = JobKind)]
pub struct KindName(pub String);

/// What a job found, in a few figures. Each kind of job has a type of its own for them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Summary(serde_json::Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

impl Status {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    Rows,
    Cages,
}

/// A screening with cages counts its input rows first, then its cages from zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
    pub unit: Unit,
    /// An estimate of the time left, once a step has finished.
    pub eta_seconds: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Job {
    pub id: String,
    pub kind: KindName,
    pub status: Status,
    pub progress: Progress,
    pub summary: Option<Summary>,
    /// The model that scores every row. A cages job has none.
    pub model: Option<ModelRef>,
    pub files: Vec<SourceFile>,
    pub warnings: Vec<Warning>,
    /// Why the job failed.
    pub error: Option<InputError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook: Option<Delivery>,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[schema(format = DateTime)]
    pub finished_at: Option<String>,
}

impl Job {
    /// The summary, if there is one and it is of the type `T`.
    pub fn summary<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&self.summary.as_ref()?.0).ok()
    }

    pub fn set_summary(&mut self, summary: &impl Serialize) {
        self.summary = Some(Summary(serde_json::json!(summary)));
    }
}

/// How the call to a job's webhook is going.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    pub delivered: bool,
    pub attempts: u64,
    pub last_error: Option<String>,
    /// True if the receiver answered 410, after which it is not called again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gone: bool,
    /// The time that the receiver asked for with `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(format = DateTime)]
    pub next_attempt_at: Option<String>,
}
