//! Jobs, their inputs and their results in the database. Their tables are touched only here.

mod cages;
mod chunks;
mod records;
mod watch;

use anyhow::Context;
pub use cages::{CageFilter, CageOrder, CageOutcome, NewCage};
pub use chunks::{Chunk, Part};
pub use records::Completion;

use super::queue::Queues;
use crate::store::{Pool, Store};

#[derive(Clone)]
pub struct JobStore {
    writer: Pool,
    readers: Pool,
    pub queues: Queues,
    /// Ticks whenever this process changes a job. It holds how many changes have ended one.
    changes: tokio::sync::watch::Sender<u64>,
}

impl JobStore {
    pub async fn open(store: &Store, workers: usize) -> anyhow::Result<Self> {
        let (writer, readers) = (store.writer.clone(), store.readers.clone());
        let queues =
            Queues::open(&writer, workers).await.context("cannot set up the task queues")?;
        Ok(Self { writer, readers, queues, changes: Default::default() })
    }
}
