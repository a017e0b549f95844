//! Following a job as it changes.

use std::time::Duration;

use futures_util::Stream;

use super::JobStore;
use crate::jobs::{JobError, job::Job};

/// A watcher hears of a job's progress at most this often, and of its end at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// Many watchers each look less often, so that together they leave the database to others.
const INTERVAL_PER_WATCHER: Duration = Duration::from_millis(2);
const WATCH_POLL: Duration = Duration::from_millis(250);

impl JobStore {
    /// The job as it is now, then at each change. The last item is the ended job, or an error.
    pub fn watch(&self, id: &str) -> impl Stream<Item = Result<Job, JobError>> + Send + use<> {
        let start = (self.clone(), id.to_owned(), self.last_ended.subscribe(), None::<Job>);
        futures_util::stream::try_unfold(start, |(jobs, id, mut changes, last)| async move {
            loop {
                if let Some(last) = &last {
                    if !last.status.is_active() {
                        return Ok(None);
                    }
                    let watchers = jobs.last_ended.receiver_count() as u32;
                    let interval = WATCH_INTERVAL.max(INTERVAL_PER_WATCHER * watchers);
                    // A clone waits, so that a change meanwhile still counts as unseen.
                    let mut endings = changes.clone();
                    let ending = endings.wait_for(|ended| *ended == id);
                    drop(tokio::time::timeout(interval, ending).await);
                    // Other processes' changes are not announced.
                    let _ = tokio::time::timeout(WATCH_POLL, changes.changed()).await;
                }
                changes.mark_unchanged();
                let job = jobs.get(&id).await?;
                if last
                    .as_ref()
                    .is_none_or(|last| (last.status, &last.progress) != (job.status, &job.progress))
                {
                    return Ok(Some((job.clone(), (jobs, id, changes, Some(job)))));
                }
            }
        })
    }
}
