//! Deleting jobs. One commit hides a job, and its rows then go in small batches, so that other
//! writes go on and a full disk needs little room. Whatever a crash leaves is found again.

use std::time::Duration;

use jiff::Timestamp;
use uuid::{Builder, Uuid};

use super::JobStore;
use crate::{
    jobs::{JobError, record::Record},
    store::{Durability, sql},
};

/// No upload to another replica lasts this long.
const ABANDONED_AFTER_SECONDS: i64 = 24 * 60 * 60;

/// Each is repeated until it removes nothing. The job's own row comes last.
const BATCHES: [&str; 4] = [
    "DELETE FROM job_chunk WHERE job = $1
     AND (part, number) IN (SELECT part, number FROM job_chunk WHERE job = $1 LIMIT 64)",
    "DELETE FROM job_cage WHERE job = $1
     AND number IN (SELECT number FROM job_cage WHERE job = $1 LIMIT 256)",
    "DELETE FROM job_step WHERE job = $1
     AND (stage, number) IN (SELECT stage, number FROM job_step WHERE job = $1 LIMIT 2048)",
    "DELETE FROM job WHERE id = $1 AND deleted",
];

impl JobStore {
    /// Goes on if its caller is dropped. It returns once the space has been given back.
    pub async fn delete(&self, id: &str) -> Result<(), JobError> {
        let (jobs, id) = (self.clone(), id.to_owned());
        let deletion = async move {
            jobs.with_room(|| jobs.hide(&id)).await?;
            jobs.last_ended.send_replace(id.clone());
            jobs.discard(&id).await;
            Ok(())
        };
        tokio::spawn(deletion).await?
    }

    async fn hide(&self, id: &str) -> Result<(), JobError> {
        let hide = "UPDATE job SET deleted = TRUE, active = FALSE, idempotency_key = NULL
                    WHERE id = $1 AND NOT deleted";
        let mut transaction = self.writer.begin(Durability::Synced).await?;
        if sql!(transaction.connection(), execute, hide, id)? == 0 {
            return Err(JobError::NotFound("job"));
        }
        Ok(transaction.commit().await?)
    }

    /// Frees what is stored under an id, unless that is a job which users can see.
    pub async fn discard(&self, id: &str) {
        if let Err(error) = self.with_room(|| self.remove_rows(id)).await {
            tracing::warn!(job = id, %error, "unused rows will be removed later");
        }
    }

    async fn remove_rows(&self, id: &str) -> Result<(), JobError> {
        if self.is_open_to(id, None).await? {
            return Ok(());
        }
        for batch in BATCHES {
            while sql!(&self.writer, execute, batch, id)? > 0 {}
        }
        Ok(self.store.shrink().await?)
    }

    /// Finishes the deletions that a crash or an error cut short.
    pub async fn finish_deletions(&self) -> sqlx::Result<()> {
        let ids: Vec<(String,)> =
            sql!(&self.readers, fetch_all, "SELECT id FROM job WHERE deleted")?;
        for (id,) in ids {
            self.discard(&id).await;
        }
        Ok(())
    }

    /// Frees the input of uploads that never became a job. With `all`, none may be under way.
    pub async fn discard_abandoned(&self, all: bool) -> sqlx::Result<()> {
        let query = "SELECT DISTINCT job FROM job_chunk EXCEPT SELECT id FROM job";
        let ids: Vec<(String,)> = sql!(&self.readers, fetch_all, query)?;
        for (id,) in ids {
            let made = Uuid::parse_str(&id).ok().and_then(|id| id.get_timestamp());
            let age = Timestamp::now().as_second() - made.map_or(0, |time| time.to_unix().0 as i64);
            if all || age > ABANDONED_AFTER_SECONDS {
                self.discard(&id).await;
            }
        }
        Ok(())
    }

    /// Deletes the jobs that ended more than `retention` ago.
    pub async fn delete_expired(&self, retention: Duration) -> Result<(), JobError> {
        let cutoff = Timestamp::now() - retention;
        // Ids sort by age, and a job ends after it is made.
        let milliseconds = cutoff.as_millisecond().max(0) as u64;
        let mut before =
            Builder::from_unix_timestamp_millis(milliseconds, &[0; 10]).into_uuid().to_string();
        let query = "SELECT id, record FROM job WHERE id < $1 AND NOT active AND NOT deleted
                     ORDER BY id DESC LIMIT 1";
        loop {
            let next: Option<(String, String)> =
                sql!(&self.readers, fetch_optional, query, &before)?;
            let Some((id, record)) = next else { return Ok(()) };
            if serde_json::from_str(&record).is_ok_and(|record: Record| record.was_over_by(cutoff))
            {
                match self.delete(&id).await {
                    Ok(()) => {
                        tracing::info!(job = id, "a job passed `retention_days` and is deleted")
                    }
                    Err(JobError::NotFound(_)) => {}
                    Err(error) => return Err(error),
                }
            }
            before = id;
        }
    }
}
