//! How often a process has died during a step. The queue's own count includes orderly stops.

use super::JobStore;
use crate::{jobs::record::Step, store::sql};

impl JobStore {
    /// The summed weights of the other processes that took up the step, and then neither finished
    /// it nor stopped in order.
    pub async fn suspicion_of(&self, step: &Step) -> sqlx::Result<u64> {
        let query = "SELECT CAST(coalesce(sum(weight), 0) AS BIGINT) FROM job_attempt
                     WHERE job = $1 AND stage = $2 AND number = $3 AND process != $4";
        let (stage, number) = (step.stage.name(), step.number as i64);
        let (weight,): (i64,) =
            sql!(&self.readers, fetch_one, query, &step.job, stage, number, &*self.process)?;
        Ok(weight as u64)
    }

    /// Call it before the work, which may leave no chance to note anything.
    pub async fn note_attempt(&self, step: &Step) -> sqlx::Result<()> {
        let insert = "INSERT INTO job_attempt VALUES ($1, $2, $3, $4, 1) ON CONFLICT DO NOTHING";
        let (stage, number) = (step.stage.name(), step.number as i64);
        sql!(&self.writer, execute, insert, &step.job, stage, number, &*self.process).map(drop)
    }

    pub async fn weigh_attempt(&self, step: &Step, weight: i64) -> sqlx::Result<()> {
        let update = "UPDATE job_attempt SET weight = $5
                      WHERE job = $1 AND stage = $2 AND number = $3 AND process = $4";
        let (stage, number) = (step.stage.name(), step.number as i64);
        sql!(&self.writer, execute, update, &step.job, stage, number, &*self.process, weight)
            .map(drop)
    }

    /// Notes that this process is stopping in order.
    pub async fn withdraw_attempts(&self) -> sqlx::Result<()> {
        let delete = "DELETE FROM job_attempt WHERE process = $1";
        sql!(&self.writer, execute, delete, &*self.process).map(drop)
    }
}
