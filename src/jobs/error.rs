//! Why a call on jobs failed.

use std::io;

use sqlx::{error::DatabaseError, sqlite::SqliteError};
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
        // SQLite's codes for its database and for its log's index, then PostgreSQL's.
        const FULL: [&str; 3] = ["13", "4874", "53100"];
        match self {
            Self::Io(error) => {
                matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
            }
            Self::Store(sqlx::Error::Database(error)) => {
                error.code().is_some_and(|code| FULL.contains(&&*code))
            }
            _ => false,
        }
    }

    /// Whether the same call may work later, once the database is back or its operator has acted.
    pub fn is_transient(&self) -> bool {
        use sqlx::Error::*;
        match self {
            Self::Store(Database(error)) => !is_about_the_data(&**error),
            Self::Store(
                Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed
                | BeginFailed,
            ) => true,
            _ => self.is_disk_full(),
        }
    }
}

fn is_about_the_data(error: &dyn DatabaseError) -> bool {
    let code = error.code().unwrap_or_default();
    if error.try_downcast_ref::<SqliteError>().is_some() {
        // The low byte is the primary code: corrupt, too big, a constraint, a type, a parameter.
        return code.parse().is_ok_and(|code: u32| [11, 18, 19, 20, 25].contains(&(code & 0xff)));
    }
    // PostgreSQL's classes: a value, a constraint, a limit of the program, and corruption.
    ["22", "23", "54", "XX001", "XX002"].iter().any(|class| code.starts_with(class))
}

impl From<tokio::task::JoinError> for JobError {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Io(error.into())
    }
}
