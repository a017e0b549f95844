//! Jobs, their inputs and their results in the database. Their tables are touched only here.

mod attempts;
mod cages;
mod chunks;
mod deletion;
mod records;
mod watch;

use std::sync::Arc;

use anyhow::Context;
pub use cages::{CageFilter, CageOrder, CageOutcome, NewCage};
pub use chunks::{Chunk, Part};
pub use records::Completion;

use super::{JobError, queue::Queues};
use crate::store::{Pool, Store};

#[derive(Clone)]
pub struct JobStore {
    pub(super) store: Store,
    writer: Pool,
    readers: Pool,
    pub queues: Queues,
    /// Ticks whenever this process changes a job. It holds the id of the last one that it ended.
    last_ended: tokio::sync::watch::Sender<String>,
    /// Tells this process's attempts at steps from those of others, and of earlier starts.
    process: Arc<str>,
}

impl JobStore {
    pub async fn open(store: &Store, workers: usize) -> anyhow::Result<Self> {
        let (writer, readers) = (store.writer.clone(), store.readers.clone());
        let queues =
            Queues::open(&writer, workers).await.context("cannot set up the task queues")?;
        let (last_ended, process) = (Default::default(), uuid::Uuid::now_v7().to_string().into());
        Ok(Self { store: store.clone(), writer, readers, queues, last_ended, process })
    }

    /// Runs a write that a full disk must not stop, again with the store's reserve if it fails.
    async fn with_room<T, F: Future<Output = Result<T, JobError>>>(
        &self,
        write: impl Fn() -> F,
    ) -> Result<T, JobError> {
        // Any error: SQLite reports an exhausted quota as it does a broken disk.
        let refused = match write().await {
            Err(error @ JobError::Store(_)) => error,
            other => return other,
        };
        let released = self.store.release_reserve().await?.ok_or(refused)?;
        let written = write().await;
        self.store.restore_reserve(released).await;
        written
    }
}
