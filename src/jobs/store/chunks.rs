//! A job's rows, a chunk at a time.

use super::JobStore;
use crate::jobs::{JobError, lines::Lines};
use crate::store::{Durability, Transaction, sql};

/// One of a job's sequences of chunks, each numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Part {
    Input,
    /// Scored rows that the top k is yet to be taken from, or assessed rows yet to be merged.
    Draft,
    Candidates,
    Results,
    Precursors,
    /// The distinct precursors of the results.
    Order,
    /// One molfile a chunk, under its cage's number.
    Structure,
}

pub struct Chunk {
    part: Part,
    number: u64,
    data: Vec<u8>,
}

impl Chunk {
    /// Compresses, so call it off the async threads.
    pub fn new(part: Part, number: u64, lines: &Lines) -> Self {
        Self { part, number, data: lines.compress() }
    }
}

pub(super) async fn write(
    transaction: &mut Transaction,
    job: &str,
    chunk: &Chunk,
) -> sqlx::Result<()> {
    let upsert = "INSERT INTO job_chunk VALUES ($1, $2, $3, $4)
                  ON CONFLICT (job, part, number) DO UPDATE SET data = excluded.data";
    sql!(
        transaction.connection(),
        execute,
        upsert,
        job,
        chunk.part,
        chunk.number as i64,
        &chunk.data
    )
    .map(drop)
}

impl JobStore {
    /// Writes a chunk that nothing reads until a later commit says that its part is whole.
    pub async fn write_chunk(&self, job: &str, chunk: &Chunk) -> Result<(), JobError> {
        self.store.check_room()?;
        let mut transaction = self.writer.begin(Durability::Logged).await?;
        write(&mut transaction, job, chunk).await?;
        Ok(transaction.commit().await?)
    }

    /// Reads a chunk. Call it from a blocking thread.
    pub fn read_chunk(&self, job: &str, part: Part, number: u64) -> Result<Lines, JobError> {
        let data =
            crate::store::wait(self.chunk(job, part, number))?.ok_or(JobError::NotFound("job"))?;
        Ok(Lines::decompress(&data)?)
    }

    /// Gives the chunk still compressed.
    pub async fn chunk(&self, job: &str, part: Part, number: u64) -> sqlx::Result<Option<Vec<u8>>> {
        let query = "SELECT data FROM job_chunk WHERE job = $1 AND part = $2 AND number = $3";
        let data: Option<(Vec<u8>,)> =
            sql!(&self.readers, fetch_optional, query, job, part, number as i64)?;
        Ok(data.map(|row| row.0))
    }

    pub async fn chunk_count(&self, job: &str, part: Part) -> sqlx::Result<u64> {
        let query =
            "SELECT coalesce(max(number) + 1, 0) FROM job_chunk WHERE job = $1 AND part = $2";
        let (count,): (i64,) = sql!(&self.readers, fetch_one, query, job, part)?;
        Ok(count as u64)
    }
}
