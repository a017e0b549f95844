//! The chores that keep the store from growing: retention, and whatever a failure left behind.

use std::time::Duration;

use super::{JobError, JobStore};

const PAUSE: Duration = Duration::from_secs(5);
/// The search for abandoned uploads reads a whole index, so it runs about once an hour.
const ROUNDS_PER_SEARCH: u64 = 720;

/// Runs until it is dropped. Several processes may run it on one database.
pub async fn keep_house(jobs: JobStore, retention: Option<Duration>) {
    for round in 1.. {
        let chores = async {
            jobs.finish_deletions().await?;
            if let Some(retention) = retention {
                jobs.delete_expired(retention).await?;
            }
            if round % ROUNDS_PER_SEARCH == 0 {
                jobs.discard_abandoned(false).await?;
            }
            Ok::<_, JobError>(())
        };
        if let Err(error) = chores.await {
            tracing::warn!(%error, "old jobs cannot be removed now");
        }
        jobs.store.top_up_reserve().await;
        tokio::time::sleep(PAUSE).await;
    }
}
