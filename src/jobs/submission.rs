//! Accepting a job: its input is stored whole before the job exists.

use std::{fs::File, io, sync::Arc};

use sha2::{Digest, Sha256};
use synthscore_core::scoring::request::Fields;
use uuid::Uuid;

use super::{
    JobError,
    intake::{Chunker, InputShape, Submission},
    job::Job,
    kinds::JobKind,
    lines::Lines,
    models::ServedModels,
    record::Record,
    spec::Spec,
    store::{Chunk, JobStore, Part},
    tasks::Tasks,
    webhook::{Notification, Webhooks},
};
use crate::{parallel::pipelined, settings::Settings, store::wait};

#[derive(Clone)]
pub struct Submissions {
    pub store: JobStore,
    pub models: ServedModels,
    pub webhooks: Arc<Webhooks>,
    pub settings: Arc<Settings>,
    pub tasks: Tasks,
}

impl Submissions {
    /// A file for an upload on its way in. It has no name, so a crash leaves nothing behind.
    pub fn spool(&self) -> io::Result<File> {
        self.store.store.check_room()?;
        tempfile::tempfile_in(&self.settings.data_dir)
    }

    /// Returns once the job is safely stored. A repeated `key` gives the first job. The `owner` is
    /// the name of an API key.
    pub async fn submit(
        &self,
        kind: &'static JobKind,
        submission: Submission,
        owner: Option<Arc<str>>,
        key: Option<String>,
    ) -> Result<Job, JobError> {
        let submissions = self.clone();
        let accept = move || {
            let id = Uuid::now_v7().to_string();
            let accepted =
                submissions.accept(&id, kind, submission, owner.as_deref(), key.as_deref());
            // A commit whose answer was lost may still go through, so its rows are left for later.
            let is_unsure = matches!(accepted, Err(JobError::Store(sqlx::Error::Io(_))));
            if !is_unsure && !accepted.as_ref().is_ok_and(|job| job.id == id) {
                wait(submissions.store.discard(&id));
            }
            accepted
        };
        self.tasks.running.spawn_blocking(accept).await?
    }

    fn accept(
        &self,
        id: &str,
        kind: &'static JobKind,
        submission: Submission,
        owner: Option<&str>,
        key: Option<&str>,
    ) -> Result<Job, JobError> {
        // Of the content, not the bytes: a multipart body has a new boundary each time it is sent.
        let (mut fingerprint, runtime) = (Sha256::new(), tokio::runtime::Handle::current());
        let interpret = |mut fields: Fields| {
            let mut options = (kind.options)(&mut fields)?;
            let Notification { webhook } = fields.finish()?;
            webhook.as_ref().map_or(Ok(()), |url| self.webhooks.check(url).map(drop))?;
            let as_sent = kind.stored(&*options);
            let models = options.pin(&self.models.registry(), &self.settings)?;
            Ok((as_sent, options, models, webhook))
        };
        let store_chunk = |(number, lines): (u64, Lines)| {
            if self.tasks.stopping.is_cancelled() {
                return Err(JobError::Stopped);
            }
            if key.is_some() {
                fingerprint.update(lines.bytes());
            }
            runtime.block_on(self.store.write_chunk(id, &Chunk::new(Part::Input, number, &lines)))
        };
        let read = |submit: &mut dyn FnMut(_) -> _| {
            let mut sink = |so_far: &InputShape, lines| submit((so_far.chunks, lines));
            let mut chunker = Chunker::new(kind.list, (kind.max_rows)(&self.settings), &mut sink);
            let read = submission.read(&mut chunker, &self.settings, interpret)?;
            Ok((read, chunker.finish()?))
        };
        let (((as_sent, options, models, webhook), files), input) = pipelined(read, store_chunk)?;
        fingerprint.update(serde_json::to_vec(&(&as_sent, &webhook))?);

        let spec = Spec { options: kind.stored(&*options), models, input, webhook };
        let record = Record::new(id.to_owned(), &spec, options.plan(&spec.input), files);
        wait(self.store.create(record, &spec, owner, key, &hex::encode(fingerprint.finalize())))
    }
}
