//! Runs a job for a command: on a service, or on the same engine with a temporary store.

use std::{io, sync::Arc};

use anyhow::{anyhow, bail};
use futures_util::TryStreamExt;
use serde_json::Value;
use synthscore_core::scoring::registry::Registry;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::{
    input,
    output::{self, Output},
    serve::stop_signal,
};
use crate::{
    backend::Backend,
    client::Client,
    jobs::{
        CageFilter,
        intake::{Submission, Upload},
        job::{Job, Status, Unit},
        kinds::{JobKind, Listing},
        listing::StructureFormat,
    },
    settings::Settings,
};

const INTERRUPTED: i32 = 130;

pub enum Runner {
    Local { backend: Box<Backend>, runtime: Runtime, _store: TempDir },
    Remote(Client),
}

impl Runner {
    pub fn new(client: Option<Client>, settings: Settings) -> anyhow::Result<Self> {
        if let Some(client) = client {
            return Ok(Self::Remote(client));
        }
        let (registry, store, runtime) =
            (Registry::load(&settings.models_dir())?, TempDir::new()?, super::runtime()?);
        let (folder, workers) = (store.path().to_owned(), settings.workers.max(1));
        let settings = Settings {
            data_dir: folder.clone(),
            database_url: None,
            retention_days: None,
            workers,
            ..settings
        };
        let backend = runtime.block_on(async {
            let interrupted = stop_signal()?;
            tokio::spawn(async move {
                interrupted.cancelled().await;
                let _ = std::fs::remove_dir_all(folder);
                std::process::exit(INTERRUPTED);
            });
            Backend::start(registry, Arc::new(settings)).await
        })?;
        Ok(Self::Local { backend: backend.into(), runtime, _store: store })
    }

    /// Gives the job once it has succeeded.
    pub fn run(
        &self,
        kind: &'static JobKind,
        uploads: Vec<Upload>,
        options: Value,
    ) -> anyhow::Result<Job> {
        let bar = output::progress_bar();
        let show = |job: &Job| {
            bar.set_length(job.progress.total);
            bar.set_position(job.progress.done);
            let unit = if job.progress.unit == Unit::Cages { "cages" } else { "rows" };
            bar.set_message(
                job.progress
                    .eta_seconds
                    .map_or(unit.into(), |left| format!("{unit}, {left} s left")),
            );
        };
        let job = match self {
            Self::Remote(client) => {
                let id = client.submit(kind, uploads, &options)?.id;
                bar.println(format!("Job {id} is on the service, and goes on if you stop here."));
                client.wait(&id, show)?
            }
            Self::Local { backend, runtime, .. } => runtime.block_on(async {
                let submission = Submission::Tables {
                    uploads,
                    options: Some(input::json_lines([options])?.file),
                };
                let id = backend.submissions.submit(kind, submission, None, None).await?.id;
                backend.jobs.watch(&id).map_ok(|job| show(&job)).try_collect::<()>().await?;
                anyhow::Ok(backend.jobs.get(&id).await?)
            })?,
        };
        bar.finish_and_clear();
        for warning in &job.warnings {
            eprintln!("warning: {}", output::printable(&warning.detail));
        }
        match (job.status, &job.error) {
            (Status::Succeeded, _) => Ok(job),
            (_, Some(error)) => Err(anyhow!(error.clone())),
            _ => bail!("the job was cancelled"),
        }
    }

    pub fn export(
        &self,
        job: &Job,
        listing: Listing,
        filter: CageFilter,
        output: &Output,
    ) -> anyhow::Result<()> {
        output.write(|format, out| match self {
            Self::Remote(client) => {
                Ok(io::copy(&mut client.export(&job.id, listing, filter, format)?, out)
                    .map(drop)?)
            }
            Self::Local { backend, runtime, .. } => {
                let _context = runtime.enter();
                Ok(runtime.block_on(backend.jobs.rows(&job.id, listing, filter))?.export(
                    format,
                    out,
                    || Ok(()),
                )?)
            }
        })
    }

    pub fn structure(
        &self,
        job: &Job,
        row: u64,
        format: StructureFormat,
    ) -> anyhow::Result<String> {
        Ok(match self {
            Self::Remote(client) => client.structure(&job.id, row, format)?,
            Self::Local { backend, runtime, .. } => {
                runtime.block_on(backend.jobs.structure(&job.id, row, format))?
            }
        })
    }
}
