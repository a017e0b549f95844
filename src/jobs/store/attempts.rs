//! How often a process has died during a step. The queue's own count includes orderly stops.

use super::JobStore;
use crate::{jobs::record::Step, store::sql};

impl JobStore {
    /// How many other processes took up the step, and then neither finished it nor stopped in order.
    pub async fn deaths_during(&self, step: &Step) -> sqlx::Result<u64> {
        let query = "SELECT count(*) FROM job_attempt
                     WHERE job = $1 AND stage = $2 AND number = $3 AND process != $4";
        let (stage, number) = (step.stage.name(), step.number as i64);
        let (deaths,): (i64,) =
            sql!(&self.readers, fetch_one, query, &step.job, stage, number, &*self.process)?;
        Ok(deaths as u64)
    }

    /// Call it before the work, which may leave no chance to note anything.
    pub async fn note_attempt(&self, step: &Step) -> sqlx::Result<()> {
        let insert = "INSERT INTO job_attempt VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let (stage, number) = (step.stage.name(), step.number as i64);
        sql!(&self.writer, execute, insert, &step.job, stage, number, &*self.process).map(drop)
    }

    /// Notes that this process is stopping in order.
    pub async fn withdraw_attempts(&self) -> sqlx::Result<()> {
        let delete = "DELETE FROM job_attempt WHERE process = $1";
        sql!(&self.writer, execute, delete, &*self.process).map(drop)
    }
}
