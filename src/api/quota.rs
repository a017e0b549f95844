//! An amount of something that requests share, of which no API key can take more than half.

use std::{collections::HashMap, sync::Arc};

use futures_util::future::select_all;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

struct Limit {
    free: Arc<Semaphore>,
    /// Tells the holders that a request found nothing free.
    wanted: Notify,
}

impl Limit {
    fn new(amount: usize) -> Arc<Self> {
        Arc::new(Self { free: Semaphore::new(amount).into(), wanted: Notify::new() })
    }

    fn try_take(&self, amount: u32) -> Option<OwnedSemaphorePermit> {
        let taken = self.free.clone().try_acquire_many_owned(amount);
        taken.inspect_err(|_| self.wanted.notify_waiters()).ok()
    }
}

pub struct Quota {
    all: Arc<Limit>,
    by_key: HashMap<Arc<str>, Arc<Limit>>,
}

/// A part of a quota, given back when it is dropped.
pub struct Permit(Vec<(Arc<Limit>, OwnedSemaphorePermit)>);

impl Quota {
    /// `largest` is the most that one request may need. A single key has nobody to share with.
    pub fn new(total: usize, largest: usize, keys: &[Arc<str>]) -> Self {
        let share = |key: &Arc<str>| (key.clone(), Limit::new((total / 2).max(largest)));
        let by_key = keys.iter().filter(|_| keys.len() > 1).map(share).collect();
        Self { all: Limit::new(total.max(largest)), by_key }
    }

    /// The key's own limit comes first, so that its queue holds nothing that others could use.
    fn limits(&self, key: Option<&str>) -> impl Iterator<Item = &Arc<Limit>> {
        key.and_then(|key| self.by_key.get(key)).into_iter().chain([&self.all])
    }

    pub fn try_take(&self, key: Option<&str>, amount: usize) -> Option<Permit> {
        let amount = u32::try_from(amount).ok()?;
        let take = |limit: &Arc<Limit>| Some((limit.clone(), limit.try_take(amount)?));
        self.limits(key).map(take).collect::<Option<_>>().map(Permit)
    }

    /// Waits for one unit, in the order of asking.
    pub async fn take_one(&self, key: Option<&str>) -> Permit {
        let mut held = Vec::new();
        for limit in self.limits(key) {
            let taken = match limit.try_take(1) {
                Some(taken) => taken,
                None => limit.free.clone().acquire_owned().await.expect("it is never closed"),
            };
            held.push((limit.clone(), taken));
        }
        Permit(held)
    }
}

impl Permit {
    /// Returns when another request lacks what this permit holds.
    pub async fn wanted(&self) {
        select_all(self.0.iter().map(|(limit, _)| Box::pin(limit.wanted.notified()))).await;
    }
}
