//! Why a call on jobs failed.

use std::io;

use synthscore_chem::diagnostic::InputError;

use super::job::Status;

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("{}", no_results(*.0))]
    NoResults(Status),
    #[error("This Idempotency-Key was used for a different request.")]
    KeyReused,
    /// The job was cancelled or deleted, or the service is stopping.
    #[error("The work was stopped.")]
    Stopped,
    #[error("The job store failed: {0}")]
    Store(#[from] sqlx::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("A stored job cannot be read: {0}")]
    Unreadable(#[from] serde_json::Error),
}

fn no_results(status: Status) -> &'static str {
    match status {
        Status::Cancelled => "The job was cancelled before it had results.",
        Status::Failed => "The job failed before it had results; its `error` says why.",
        _ => "The job has no results yet.",
    }
}

impl JobError {
    pub fn is_disk_full(&self) -> bool {
        // SQLite's code, then PostgreSQL's.
        const FULL: [&str; 2] = ["13", "53100"];
        match self {
            Self::Io(error) => error.kind() == io::ErrorKind::StorageFull,
            Self::Store(sqlx::Error::Database(error)) => {
                error.code().is_some_and(|code| FULL.contains(&&*code))
            }
            _ => false,
        }
    }
}

impl From<tokio::task::JoinError> for JobError {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Io(error.into())
    }
}
