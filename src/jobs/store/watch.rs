//! Following a job as it changes.

use std::time::Duration;

use futures_util::Stream;

use super::JobStore;
use crate::jobs::job::Job;

/// A watcher hears of a job's progress at most this often, and of its end at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(10);
const WATCH_POLL: Duration = Duration::from_millis(250);

impl JobStore {
    /// The job as it is now, then at each change. It ends with the job, or if that is deleted.
    pub fn watch(&self, id: &str) -> impl Stream<Item = Job> + Send + use<> {
        let start = (self.clone(), id.to_owned(), self.changes.subscribe(), 0, None::<Job>);
        futures_util::stream::unfold(start, |(jobs, id, mut changes, mut ended, last)| async move {
            loop {
                if let Some(last) = &last {
                    if !last.status.is_active() {
                        return None;
                    }
                    // A clone waits, so that a change meanwhile still counts as unseen.
                    let mut endings = changes.clone();
                    let ending = endings.wait_for(|&now| now != ended);
                    drop(tokio::time::timeout(WATCH_INTERVAL, ending).await);
                    // Other processes' changes are not announced.
                    let _ = tokio::time::timeout(WATCH_POLL, changes.changed()).await;
                }
                ended = *changes.borrow_and_update();
                let job = jobs.get(&id).await.ok()?;
                if last
                    .as_ref()
                    .is_none_or(|last| (last.status, &last.progress) != (job.status, &job.progress))
                {
                    return Some((job.clone(), (jobs, id, changes, ended, Some(job))));
                }
            }
        })
    }
}
