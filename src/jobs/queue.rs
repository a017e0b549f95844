//! The durable task queues and their workers. Only this file uses apalis or its tables.

use std::{
    future::Future,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, SystemTime},
};

use apalis::prelude::{
    Attempt, BackendExt, BoxDynError, TaskBuilder, WorkerBuilder, WorkerBuilderExt,
};
use apalis_core::backend::WorkerFilter;
use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use futures_util::FutureExt;
use tokio::{sync::Notify, task::JoinSet};

use super::record::{Stage, Step};
use crate::store::{Database, Pool, Transaction, sql, with_timeout};

/// Cages and webhooks can take long, so they have workers of their own and never hold up scoring.
const QUEUES: [&str; 3] = ["scoring", "cages", "webhooks"];
const WEBHOOKS: usize = 2;
const WEBHOOKS_AT_ONCE: usize = 16;
const HEARTBEAT: Duration = Duration::from_secs(1);
/// After this many, other workers take a silent one's tasks.
const MISSED_HEARTBEATS: usize = 5;
/// How often an idle worker looks for tasks that other processes have enqueued.
const SHARED_POLL: Duration = Duration::from_millis(200);
/// A wake is lost on a worker whose query is already on its way back, so it looks once more.
const SECOND_LOOK: Duration = Duration::from_millis(20);
/// Tasks are backdated, so that a clock that is ahead of the database's does not delay them.
const CLOCK_SKEW: Duration = Duration::from_secs(600);
/// In the scoring queue and in that of cages: how far back a step goes for each other unfinished
/// job of its API key. Otherwise a key with a thousand jobs would take a thousand turns to one.
const SETBACK_PER_JOB: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(10)];

/// What decides when a job's steps run.
#[derive(Clone, Copy)]
pub struct Turn {
    /// The other unfinished jobs of the same API key.
    pub backlog: u32,
    /// The wait before the next attempt at the job's webhook.
    pub notice_delay: Duration,
}

fn queue_of(step: &Step) -> usize {
    if step.stage == Stage::NOTIFY { WEBHOOKS } else { usize::from(step.stage == Stage::BUILD) }
}

#[derive(Clone)]
pub struct Queues {
    pool: Pool,
    workers: usize,
    /// The workers of every process on the database.
    capacity: Arc<AtomicU64>,
    /// Wakes an idle worker of this process.
    wake: [Arc<Notify>; 3],
}

impl Queues {
    pub async fn open(pool: &Pool, workers: usize) -> anyhow::Result<Self> {
        match pool {
            Pool::Sqlite(pool) => {
                SqliteStorage::migrations().run(pool).await?;
                // We hold the store's lock, so every task marked as running has lost its worker.
                for queue in QUEUES {
                    apalis_sqlite::queries::reenqueue_orphaned(pool, 0, queue, &WorkerFilter::None)
                        .await?;
                }
            }
            Pool::Postgres(pool) => PostgresStorage::setup(pool).await?,
        }
        let capacity = AtomicU64::new(workers as u64).into();
        Ok(Self { pool: pool.clone(), workers, capacity, wake: Default::default() })
    }

    /// How many steps of one queue can run at once.
    pub fn capacity(&self) -> u64 {
        self.capacity.load(Ordering::Relaxed).max(1)
    }

    /// Counts the workers on PostgreSQL, from the names of those that are alive.
    pub async fn count_workers(&self) -> sqlx::Result<()> {
        let query = "SELECT coalesce(sum(split_part(id, '/', 2)::int), 0) FROM apalis.workers
                     WHERE worker_type = $1 AND last_seen > now() - interval '5 seconds'";
        let (count,): (i64,) = sql!(&self.pool, fetch_one, query, QUEUES[0])?;
        self.capacity.store(count.max(self.workers as i64) as u64, Ordering::Relaxed);
        Ok(())
    }

    /// Enqueues within the caller's transaction. Call `wake` once that has committed.
    pub async fn push(
        &self,
        transaction: &mut Transaction,
        steps: &[Step],
        turn: Turn,
    ) -> sqlx::Result<()> {
        // Our own tables say what is done; a finished task is only dead weight.
        let sweep = match transaction {
            Database::Sqlite(_) => "DELETE FROM Jobs WHERE status = 'Done'",
            Database::Postgres(_) => {
                "DELETE FROM apalis.jobs
                 WHERE id IN (SELECT id FROM apalis.jobs WHERE status = 'Done'
                              AND done_at < now() - interval '10 seconds' FOR UPDATE SKIP LOCKED)"
            }
        };
        sql!(transaction.connection(), execute, sweep)?;
        for step in steps {
            let body =
                serde_json::to_vec(step).map_err(|error| sqlx::Error::Encode(error.into()))?;
            let task = if step.stage == Stage::NOTIFY {
                TaskBuilder::new(body).run_after(turn.notice_delay)
            } else {
                // It stays in the past, so it changes the order and leaves no worker idle.
                let setback = (SETBACK_PER_JOB[queue_of(step)] * turn.backlog).min(CLOCK_SKEW / 2);
                TaskBuilder::new(body).run_at_time(SystemTime::now() - CLOCK_SKEW + setback)
            };
            // apalis never fetches a task that has used up its attempts; the handler counts them.
            let (queue, tasks) =
                (QUEUES[queue_of(step)], vec![task.max_attempts(1_000_000).build()]);
            match transaction.connection() {
                Database::Sqlite(on) => apalis_sqlite::queries::push_tasks(on, queue, &tasks)
                    .await
                    .map_err(|error| match error {
                        apalis_sqlite::Error::Database(error) => error,
                        other => sqlx::Error::Protocol(other.to_string()),
                    })?,
                Database::Postgres(on) => {
                    let pushed = apalis_postgres::queries::push_tasks(on, queue, tasks);
                    with_timeout(async {
                        pushed.await.map_err(|error| match error {
                            apalis_postgres::Error::Database(error) => error,
                            other => sqlx::Error::Protocol(other.to_string()),
                        })
                    })
                    .await?;
                }
            }
        }
        Ok(())
    }

    pub fn wake(&self, steps: &[Step]) {
        steps.iter().for_each(|step| self.wake[queue_of(step)].notify_one());
    }

    /// Runs `handle(step, attempt)` on every task, until dropped.
    pub async fn work<H, F>(&self, handle: H)
    where
        H: Fn(Step, usize) -> F + Clone + Send + Sync + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        // A task each: a worker queries whenever it is polled, so in one task they would wake
        // each other without end.
        let queues = (0..QUEUES.len()).filter(|_| self.workers > 0);
        let workers = queues.map(|queue| self.clone().supervise(queue, handle.clone()));
        JoinSet::from_iter(workers).join_all().await;
    }

    /// An apalis worker ends at the first database error, so start another.
    async fn supervise<H, F>(self, queue: usize, handle: H)
    where
        H: Fn(Step, usize) -> F + Clone + Send + Sync + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        let at_once = if queue == WEBHOOKS { WEBHOOKS_AT_ONCE } else { self.workers };
        let poll = if matches!(self.pool, Pool::Postgres(_)) { SHARED_POLL } else { HEARTBEAT };
        loop {
            // A name that is registered already would be refused.
            let name = format!("{}/{at_once}/{}", QUEUES[queue], uuid::Uuid::now_v7());
            let wakes = futures_util::stream::unfold(
                (self.wake[queue].clone(), poll),
                move |(wake, pause)| async move {
                    let woken = tokio::time::timeout(pause, wake.notified()).await.is_ok();
                    Some(((), (wake, if woken { SECOND_LOOK } else { poll })))
                },
            );
            let handle = handle.clone();
            let handler = move |step: Step, attempt: Attempt| {
                let handled = handle(step, attempt.current());
                async move {
                    handled.await;
                    Ok::<_, BoxDynError>(())
                }
            };
            // The two back ends have the same methods, but no common trait for them.
            macro_rules! run {
                ($storage:expr, $config:expr) => {{
                    // With a larger batch, a busy worker misses heartbeats and its tasks run twice.
                    let config = ($config.queue(QUEUES[queue]).batch_size(1))
                        .heartbeat_interval(HEARTBEAT)
                        .missed_heartbeats(MISSED_HEARTBEATS);
                    let backend = $storage.with_config(config).poll_with_stream(Box::pin(wakes));
                    WorkerBuilder::new(name.clone())
                        .backend(backend)
                        .concurrency(at_once)
                        .build(handler)
                        .run()
                        .boxed()
                }};
            }
            let ended = match &self.pool {
                Pool::Sqlite(pool) => {
                    run!(SqliteStorage::<Step>::new(pool), apalis_sqlite::Config::default()).await
                }
                Pool::Postgres(pool) => tokio::select! {
                    ended = run!(PostgresStorage::<Step>::new(pool), apalis_postgres::Config::default()) => ended,
                    () = self.fallen_silent(&name) => Ok(()),
                },
            };
            tracing::warn!(queue = QUEUES[queue], ?ended, "a worker stopped; starting another");
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    /// Returns if PostgreSQL answers but has not heard from this worker, which then hangs on a
    /// connection that was cut.
    async fn fallen_silent(&self, name: &str) {
        loop {
            tokio::time::sleep(HEARTBEAT * MISSED_HEARTBEATS as u32).await;
            let query = "SELECT 1 FROM apalis.workers WHERE id = $1 AND last_seen > now() - interval '8 seconds'";
            if matches!(sql!(&self.pool, execute, query, name), Ok(0)) {
                return;
            }
        }
    }
}
