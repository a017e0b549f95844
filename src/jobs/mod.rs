//! Durable jobs on a worker pool.
//!
//! The calls here are async and light. Reading input, scoring and writing files run on blocking
//! threads, which reach the store through `wait`.

pub mod direct;
mod error;
pub mod intake;
pub mod job;
pub mod labels;
pub mod lines;
mod models;
mod queue;
mod record;
pub mod results;
pub mod spec;
pub mod steps;
mod store;
pub mod summary;
pub mod webhook;

use std::{
    fs::File,
    future::Future,
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

pub use error::JobError;
use futures_util::Stream;
use intake::{Chunker, Request, Submission};
use job::{Job, JobKind, Status};
use lines::Lines;
use models::Models;
use record::Record;
use sha2::{Digest, Sha256};
use spec::{InputShape, Spec};
pub use store::{CageFilter, CageOrder, back_up, generated_key};
use store::{Chunk, Part, Store};
use synthscore_core::scoring::registry::Registry;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use uuid::Uuid;
use webhook::Webhooks;

use crate::settings::Settings;

/// A watcher hears of a job's progress at most this often, and of its end at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(10);
const WATCH_POLL: Duration = Duration::from_millis(250);
/// No upload to another replica lasts this long.
const ABANDONED_AFTER_SECONDS: i64 = 24 * 60 * 60;

/// Runs a store call from a blocking thread.
fn wait<T>(call: impl Future<Output = T>) -> T {
    tokio::runtime::Handle::current().block_on(call)
}

#[derive(Clone)]
pub struct Jobs {
    store: Store,
    models: Arc<Mutex<Models>>,
    webhooks: Arc<Webhooks>,
    settings: Arc<Settings>,
    stopping: CancellationToken,
    running: TaskTracker,
}

impl Jobs {
    /// Opens the store and resumes its unfinished jobs.
    pub async fn start(registry: Registry, settings: Arc<Settings>) -> anyhow::Result<Self> {
        let webhooks = Arc::new(Webhooks::new(&settings)?);
        settings.create_data_dir()?;
        let store = Store::open(&settings).await?;
        let (stopping, running) = Default::default();
        let jobs = Self {
            store,
            models: Models::new(registry).into(),
            webhooks,
            settings,
            stopping,
            running,
        };
        for (id,) in jobs.store.ownerless_ids().await? {
            let made =
                Uuid::parse_str(&id)?.get_timestamp().map_or(0, |time| time.to_unix().0 as i64);
            if !jobs.store.is_shared()
                || jiff::Timestamp::now().as_second() - made > ABANDONED_AFTER_SECONDS
            {
                jobs.discard(&id).await;
            }
        }

        if jobs.store.is_shared() {
            jobs.share_models().await?;
            jobs.store.queues.count_workers().await?;
            jobs.spawn(jobs.clone().follow_cluster());
        }
        let pool = jobs.clone();
        jobs.spawn(async move {
            let handler = pool.clone();
            pool.store
                .queues
                .work(move |step, attempt| steps::handle(handler.clone(), step, attempt))
                .await;
        });
        Ok(jobs)
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.running.spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }

    /// Keeps up with the models and the workers that other processes add.
    async fn follow_cluster(self) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let followed = async {
                self.store.queues.count_workers().await?;
                self.refresh_models().await
            };
            if let Err(error) = followed.await {
                tracing::warn!(%error, "the database does not answer");
            }
        }
    }

    /// Lets short steps finish and interrupts long ones, which the next worker runs again.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.running.close();
        self.running.wait().await;
        self.store.close().await;
    }

    /// A file for an upload on its way in. It has no name, so a crash leaves nothing behind.
    pub fn spool(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.settings.data_dir)
    }

    /// Returns once the job is safely stored. A repeated `key` gives the first job.
    pub async fn submit(
        &self,
        kind: JobKind,
        submission: Submission,
        key: Option<String>,
    ) -> Result<Job, JobError> {
        let jobs = self.clone();
        let accept = move || {
            let id = Uuid::now_v7().to_string();
            let accepted = jobs.accept(&id, kind, submission, key.as_deref());
            if !accepted.as_ref().is_ok_and(|job| job.id == id) {
                wait(jobs.discard(&id));
            }
            accepted
        };
        self.running.spawn_blocking(accept).await?
    }

    fn accept(
        &self,
        id: &str,
        kind: JobKind,
        submission: Submission,
        key: Option<&str>,
    ) -> Result<Job, JobError> {
        // Of the content, not the bytes: a multipart body has a new boundary each time it is sent.
        let mut fingerprint = Sha256::new();
        let mut store_chunk = |so_far: &InputShape, lines: Lines| {
            if self.stopping.is_cancelled() {
                return Err(JobError::Stopped);
            }
            if key.is_some() {
                fingerprint.update(lines.bytes());
            }
            Ok(wait(self.store.write_chunk(id, &Chunk::new(Part::Input, so_far.chunks, &lines)))?)
        };
        let mut chunker = Chunker::new(kind, &self.settings, &mut store_chunk);
        let registry = self.registry();
        let check = |request: &Request| {
            request.webhook.as_ref().map_or(Ok(()), |url| self.webhooks.check(url).map(drop))?;
            request.options.clone().pin(&registry, &self.settings).map(drop)
        };
        let (Request { mut options, webhook }, files) =
            submission.read(&mut chunker, &self.settings, check)?;
        let input = chunker.finish()?;
        fingerprint.update(serde_json::to_vec(&(&options, &webhook))?);

        let models = options.pin(&registry, &self.settings)?;
        let spec = Spec { options, models, input, webhook };
        let record = Record::new(id.to_owned(), &spec, files);
        wait(self.store.create(record, &spec, key, &hex::encode(fingerprint.finalize())))
    }

    async fn discard(&self, id: &str) {
        if let Err(error) = self.store.discard_chunks(id).await {
            tracing::warn!(job = id, %error, "unused chunks stay until the next start");
        }
    }

    fn read_chunk(&self, id: &str, part: Part, number: u64) -> Result<Lines, JobError> {
        let data = wait(self.store.chunk(id, part, number))?.ok_or(JobError::NotFound("job"))?;
        Ok(Lines::decompress(&data)?)
    }

    pub async fn get(&self, id: &str) -> Result<Job, JobError> {
        Ok(self.store.record(id).await?.job)
    }

    /// Jobs older than the one with id `before`, newest first.
    pub async fn list(&self, before: Option<&str>, limit: usize) -> Result<Vec<Job>, JobError> {
        self.store.list(before, limit).await
    }

    /// A job that has ended stays as it is.
    pub async fn cancel(&self, id: &str) -> Result<Job, JobError> {
        self.store.update(id, |record| record.end(Status::Cancelled)).await
    }

    pub async fn delete(&self, id: &str) -> Result<(), JobError> {
        self.store.delete(id).await
    }

    /// How many jobs are queued or running.
    pub async fn active_count(&self) -> Result<u64, JobError> {
        Ok(self.store.active_count().await?)
    }

    /// The API key of a service that was given none, the same on every replica.
    pub async fn generate_key(&self) -> Result<String, JobError> {
        Ok(self.store.generate_key().await?)
    }

    /// The job as it is now, then at each change. It ends with the job, or if that is deleted.
    pub fn watch(&self, id: &str) -> impl Stream<Item = Job> + Send + use<> {
        let start = (self.clone(), id.to_owned(), self.store.changes.subscribe(), 0, None::<Job>);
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
