//! Bounds on the memory, disk and threads that requests hold. Past them, the answer is a 503.

use std::{path::PathBuf, sync::Arc, time::Duration};

use axum::body::Body;

pub use super::pipe::Pipe;
use super::{
    caller::Caller,
    pace::Pace,
    problem::{Problem, ServiceCode},
    quota::{Permit, Quota},
};
use crate::settings::Settings;

/// Each class has its own slots, so that slow downloads cannot hold up scoring.
#[derive(Clone, Copy)]
pub enum Class {
    Scoring,
    Submitting,
    Reading,
    /// One slot: a model takes every core.
    Training,
    /// Event streams.
    Following,
}

pub struct Admission {
    slots: [Quota; 5],
    bytes: Quota,
    wait: Duration,
    pace: Pace,
    spool: PathBuf,
}

fn overloaded() -> Problem {
    let detail = "The service is busy, or this key has its share of it. Try again shortly.";
    Problem::new(ServiceCode::Overloaded, detail)
}

impl Admission {
    pub fn new(settings: &Settings, keys: &[Arc<str>]) -> Self {
        let heavy = settings.max_heavy_requests.get();
        let slots = [heavy, heavy, heavy, 1, settings.max_event_streams.get()];
        Self {
            slots: slots.map(|total| Quota::new(total, 1, keys)),
            bytes: Quota::new(settings.max_buffered_bytes, settings.max_batch_bytes, keys),
            wait: Duration::from_millis(settings.admission_wait_ms),
            pace: Pace::new(settings),
            spool: settings.data_dir.clone(),
        }
    }

    /// Room for more of a body. Waiting could deadlock bodies that are each half read.
    pub fn reserve(&self, bytes: usize) -> Result<Permit, Problem> {
        self.bytes.try_take(Caller::current().key.as_deref(), bytes).ok_or_else(overloaded)
    }

    pub async fn slot(&self, class: Class) -> Result<Permit, Problem> {
        let key = Caller::current().key;
        let slot = self.slots[class as usize].take_one(key.as_deref());
        tokio::time::timeout(self.wait, slot).await.map_err(|_| overloaded())
    }

    /// Runs `work` on a blocking thread, to its end even if the client leaves.
    pub async fn compute<T: Send + 'static>(
        &self,
        class: Class,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        compute_in(self.slot(class).await?, work).await
    }

    /// Runs `work` on a blocking thread, and gives what it writes as a body.
    pub async fn run(
        &self,
        class: Class,
        work: impl FnOnce(&mut Pipe) -> Result<(), Problem> + Send + 'static,
    ) -> Result<Body, Problem> {
        let spool = Caller::current().needs_length.then(|| self.spool.clone());
        Pipe::open(self.slot(class).await?, self.pace, spool, work).await
    }
}

/// `Admission::compute`, for a request that has its slot already.
pub async fn compute_in<T: Send + 'static>(
    slot: Permit,
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let span = tracing::Span::current();
    let work = move || {
        let _held = (slot, span.entered());
        work()
    };
    tokio::task::spawn_blocking(work).await.map_err(Problem::internal)?
}
