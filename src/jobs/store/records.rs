//! Job records. Each change to one commits together with its data and the tasks that follow from it.

use super::{
    JobStore,
    cages::{self, CageOutcome, NewCage},
    chunks::{self, Chunk},
};
use crate::jobs::{
    JobError,
    job::{Job, Status},
    queue::Turn,
    record::{Record, Step},
    spec::Spec,
};
use crate::store::{Durability, Transaction, sql};

/// What a step adds to its job.
pub struct Completion {
    pub chunks: Vec<Chunk>,
    /// Each takes the place of any cage with its number.
    pub cages: Vec<NewCage>,
    /// The number of a cage that was built, and what came of it.
    pub outcome: Option<(u64, CageOutcome)>,
    pub update: Box<dyn FnOnce(&mut Record) + Send>,
}

impl Completion {
    pub fn new(update: impl FnOnce(&mut Record) + Send + 'static) -> Self {
        Self { chunks: Vec::new(), cages: Vec::new(), outcome: None, update: Box::new(update) }
    }

    pub fn with(self, chunks: impl IntoIterator<Item = Chunk>) -> Self {
        Self { chunks: chunks.into_iter().collect(), ..self }
    }
}

fn decode<T: serde::de::DeserializeOwned>(row: Option<(String,)>) -> Result<T, JobError> {
    Ok(serde_json::from_str(&row.ok_or(JobError::NotFound("job"))?.0)?)
}

async fn write_spec(transaction: &mut Transaction, id: &str, spec: &Spec) -> Result<(), JobError> {
    let spec = serde_json::to_string(spec)?;
    let upsert = "INSERT INTO job_spec VALUES ($1, $2) ON CONFLICT (job) DO UPDATE SET spec = $2";
    sql!(transaction.connection(), execute, upsert, id, &spec)?;
    Ok(())
}

impl JobStore {
    /// Reads a record, and keeps other writers from it until the transaction ends.
    async fn lock(
        &self,
        id: &str,
        durability: Durability,
    ) -> Result<(Transaction, Record), JobError> {
        let mut transaction = self.writer.begin(durability).await?;
        // SQLite has no FOR UPDATE.
        let query = "UPDATE job SET active = active WHERE id = $1 AND NOT deleted RETURNING record";
        let mut rows: Vec<(String,)> = sql!(transaction.connection(), fetch_all, query, id)?;
        Ok((transaction, decode(rows.pop())?))
    }

    /// Commits `record` with the tasks that are now due.
    async fn save(
        &self,
        mut transaction: Transaction,
        mut record: Record,
    ) -> Result<Job, JobError> {
        let steps = record.advance(self.queues.capacity());
        if !steps.is_empty() {
            let query = "SELECT count(*) FROM job WHERE active AND id != $1
                         AND owner = (SELECT owner FROM job WHERE id = $1)";
            let (backlog,): (i64,) =
                sql!(transaction.connection(), fetch_one, query, &record.job.id)?;
            let turn = Turn { backlog: backlog as u32, notice_delay: record.notice_delay() };
            self.queues.push(&mut transaction, &steps, turn).await?;
        }
        let (json, active) = (serde_json::to_string(&record)?, record.job.status.is_active());
        let update = "UPDATE job SET record = $2, active = $3 WHERE id = $1";
        sql!(transaction.connection(), execute, update, &record.job.id, &json, active)?;
        transaction.commit().await?;
        self.queues.wake(&steps);
        self.last_ended.send_modify(|ended| {
            if !active {
                ended.clone_from(&record.job.id);
            }
        });
        Ok(record.job)
    }

    /// Accepts a job whose input is stored. If `key` has been seen, gives that key's job instead.
    pub async fn create(
        &self,
        record: Record,
        spec: &Spec,
        owner: Option<&str>,
        key: Option<&str>,
        fingerprint: &str,
    ) -> Result<Job, JobError> {
        let mut transaction = self.writer.begin(Durability::Synced).await?;
        let insert = "INSERT INTO job (id, active, idempotency_key, fingerprint, record, owner)
                      VALUES ($1, TRUE, $2, $3, '', $4) ON CONFLICT DO NOTHING";
        let id = &record.job.id;
        if sql!(transaction.connection(), execute, insert, id, key, fingerprint, owner)? == 0 {
            let query = "SELECT record FROM job WHERE idempotency_key = $1 AND fingerprint = $2";
            let first: Option<(String,)> =
                sql!(transaction.connection(), fetch_optional, query, key, fingerprint)?;
            return Ok(decode::<Record>(Some(first.ok_or(JobError::KeyReused)?))?.job);
        }
        write_spec(&mut transaction, &record.job.id, spec).await?;
        self.save(transaction, record).await
    }

    /// Drops all but the input of the step's job, and runs it again as `restart` leaves it.
    pub async fn start_over(
        &self,
        step: &Step,
        spec: &Spec,
        restart: impl FnOnce(&mut Record),
    ) -> Result<(), JobError> {
        let (mut transaction, mut record) = self.lock(&step.job, Durability::Synced).await?;
        if !record.wants(step) {
            return Ok(());
        }
        for statement in [
            "DELETE FROM job_step WHERE job = $1",
            "DELETE FROM job_attempt WHERE job = $1",
            "DELETE FROM job_cage WHERE job = $1",
            "DELETE FROM job_chunk WHERE job = $1 AND part != 'input'",
        ] {
            sql!(transaction.connection(), execute, statement, &step.job)?;
        }
        write_spec(&mut transaction, &step.job, spec).await?;
        restart(&mut record);
        self.save(transaction, record).await.map(drop)
    }

    pub async fn update(
        &self,
        id: &str,
        change: impl FnOnce(&mut Record),
    ) -> Result<Job, JobError> {
        let (transaction, mut record) = self.lock(id, Durability::Synced).await?;
        change(&mut record);
        self.save(transaction, record).await
    }

    /// Marks the step's job as running. Says no if the step is done or no longer wanted.
    pub async fn start_step(&self, step: &Step) -> Result<bool, JobError> {
        let query = "SELECT count(*) FROM job_step WHERE job = $1 AND stage = $2 AND number = $3";
        let (done,): (i64,) = sql!(
            &self.readers,
            fetch_one,
            query,
            &step.job,
            step.stage.name(),
            step.number as i64
        )?;
        let seen = self.record(&step.job).await?;
        if seen.job.status == Status::Queued {
            let (transaction, mut record) = self.lock(&step.job, Durability::Logged).await?;
            if record.job.status == Status::Queued {
                record.job.status = Status::Running;
                self.save(transaction, record).await?;
            }
        }
        Ok(done == 0 && seen.wants(step))
    }

    /// Applies a step exactly once, however often it ran.
    pub async fn finish_step(
        &self,
        step: &Step,
        completion: Completion,
        seconds: f64,
    ) -> Result<(), JobError> {
        self.store.check_room()?;
        let (mut transaction, mut record) = self.lock(&step.job, Durability::Logged).await?;
        let mark = "INSERT INTO job_step VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        if !record.wants(step)
            || sql!(
                transaction.connection(),
                execute,
                mark,
                &step.job,
                step.stage.name(),
                step.number as i64
            )? == 0
        {
            return Ok(());
        }
        for chunk in &completion.chunks {
            chunks::write(&mut transaction, &step.job, chunk).await?;
        }
        for cage in &completion.cages {
            cages::replace(&mut transaction, &step.job, cage).await?;
        }
        if let Some(outcome) = &completion.outcome {
            cages::write_outcome(&mut transaction, &step.job, outcome).await?;
        }
        (completion.update)(&mut record);
        record.count_step(seconds, self.queues.capacity());
        self.save(transaction, record).await.map(drop)
    }

    pub async fn record(&self, id: &str) -> Result<Record, JobError> {
        let query = "SELECT record FROM job WHERE id = $1 AND NOT deleted";
        decode(sql!(&self.readers, fetch_optional, query, id)?)
    }

    /// Whether the job exists, and the API key of this name may use it. No name stands for all.
    pub async fn is_open_to(&self, id: &str, key: Option<&str>) -> sqlx::Result<bool> {
        let query = "SELECT count(*) FROM job WHERE id = $1 AND NOT deleted
                     AND ($2 IS NULL OR owner IS NULL OR owner = $2)";
        let (count,): (i64,) = sql!(&self.readers, fetch_one, query, id, key)?;
        Ok(count > 0)
    }

    pub async fn get(&self, id: &str) -> Result<Job, JobError> {
        Ok(self.record(id).await?.job)
    }

    /// A job that has ended stays as it is.
    pub async fn cancel(&self, id: &str) -> Result<Job, JobError> {
        self.with_room(|| self.update(id, |record| record.end(Status::Cancelled))).await
    }

    /// How many jobs are queued or running.
    pub async fn active_count(&self) -> sqlx::Result<u64> {
        let (count,): (i64,) =
            sql!(&self.readers, fetch_one, "SELECT count(*) FROM job WHERE active")?;
        Ok(count as u64)
    }

    pub async fn spec(&self, id: &str) -> Result<Spec, JobError> {
        decode(sql!(&self.readers, fetch_optional, "SELECT spec FROM job_spec WHERE job = $1", id)?)
    }

    /// The jobs that are open to `key` and older than the one with id `before`, newest first.
    pub async fn list(
        &self,
        key: Option<&str>,
        before: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Job>, JobError> {
        let query = "SELECT record FROM job WHERE id < coalesce($1, 'z') AND NOT deleted
                     AND ($2 IS NULL OR owner IS NULL OR owner = $2) ORDER BY id DESC LIMIT $3";
        let rows: Vec<(String,)> =
            sql!(&self.readers, fetch_all, query, before, key, limit as i64)?;
        rows.into_iter().map(|row| Ok(decode::<Record>(Some(row))?.job)).collect()
    }
}
