//! The background work of one process, which stops together.

use std::future::Future;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

#[derive(Clone, Default)]
pub struct Tasks {
    pub stopping: CancellationToken,
    pub running: TaskTracker,
}

impl Tasks {
    /// Runs `task` until it ends or the process stops.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.running.spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        self.running.close();
        self.running.wait().await;
    }
}
