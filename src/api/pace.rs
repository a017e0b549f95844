//! The minimum rate at which a client must send a body or read an answer.

use std::{future::pending, time::Duration};

use tokio::time::{Instant, sleep};

use super::{
    problem::{Problem, ServiceCode},
    quota::Permit,
};
use crate::settings::Settings;

/// A client that keeps others waiting may fall behind by only this share of the usual time.
const CONTENDED_SHARE: f64 = 0.1;

/// Time spent waiting for the client adds to its lag, and each byte takes some off.
#[derive(Clone, Copy)]
pub struct Pace {
    lag: Duration,
    max_lag: Duration,
    bytes_per_second: u64,
}

impl Pace {
    pub fn new(settings: &Settings) -> Self {
        Self {
            lag: Duration::ZERO,
            max_lag: Duration::from_secs(settings.stall_timeout_s),
            bytes_per_second: settings.min_bytes_per_s.get(),
        }
    }

    /// Waits for a `transfer` to or from a client that has `held`, unless it falls too far behind.
    pub async fn wait<T>(
        &mut self,
        transfer: impl Future<Output = T>,
        held: Option<&Permit>,
    ) -> Result<T, Problem> {
        let (started, Self { lag, max_lag, bytes_per_second }) = (Instant::now(), *self);
        let in_the_way = async {
            let Some(held) = held else { return pending().await };
            sleep(max_lag.mul_f64(CONTENDED_SHARE).saturating_sub(lag)).await;
            held.wanted().await;
        };
        let done = tokio::select! {
            biased;
            done = transfer => Some(done),
            () = in_the_way => None,
            () = sleep(max_lag.saturating_sub(lag)) => None,
        };
        self.lag += started.elapsed();
        done.ok_or_else(|| {
            let detail = format!("The transfer fell below {bytes_per_second} bytes a second.");
            Problem::new(ServiceCode::TooSlow, detail)
        })
    }

    pub fn count(&mut self, bytes: usize) {
        let earned = Duration::from_secs_f64(bytes as f64 / self.bytes_per_second as f64);
        self.lag = self.lag.saturating_sub(earned);
    }
}
