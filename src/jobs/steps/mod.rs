//! The work of each stage. A step is synchronous and runs on a blocking thread.
//!
//! A step may run twice, so it must give the same output each time.

mod bulk;
mod cages;
mod screening;

use std::time::{Duration, Instant};

pub use bulk::score_chunk;
pub use cages::{BuiltCage, PairRow};
pub use screening::{OrderRow, RankedPair};

use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_core::scoring::registry::{ModelRef, Registry};

use super::{
    JobError, Jobs,
    lines::Lines,
    record::{Stage, Step},
    spec::Spec,
    store::{Chunk, Completion, Part},
    wait,
};

/// A task is tried again after each restart that interrupts it. Past this, it is taken to be the cause.
const MAX_ATTEMPTS: usize = 64;
const RETRY_DELAY: Duration = Duration::from_secs(2);
/// The most rows in a chunk that a step writes.
const OUTPUT_ROWS: usize = 2048;

/// Runs a task to its end, waiting out a store that fails. It never returns once the service is
/// stopping, so that the queue does not take an interrupted task for done.
pub async fn handle(jobs: Jobs, step: Step, attempt: usize) {
    loop {
        let (worker, task) = (jobs.clone(), step.clone());
        let ran = match step.stage {
            Stage::Notify => Ok(jobs.notify(&step).await),
            _ => jobs.running.spawn_blocking(move || run(&worker, &task, attempt)).await,
        };
        if jobs.stopping.is_cancelled() {
            return std::future::pending().await;
        }
        let settled = match ran.unwrap_or_else(|panic| Err(internal(panic))) {
            Err(JobError::Input(error)) => fail(&jobs, &step, error).await,
            other => other,
        };
        match settled {
            Ok(()) | Err(JobError::Stopped) => return,
            // The step may have written chunks after its job was deleted.
            Err(JobError::NotFound(_)) => return jobs.discard(&step.job).await,
            Err(error) => {
                tracing::error!(job = step.job, %error, "a step failed and will be tried again")
            }
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

async fn fail(jobs: &Jobs, step: &Step, error: InputError) -> Result<(), JobError> {
    tracing::warn!(job = step.job, %error, "a job failed");
    jobs.store.update(&step.job, |record| record.fail(error)).await.map(drop)
}

fn internal(cause: impl std::fmt::Display) -> JobError {
    InputError::new(InputCode::InternalError, format!("A step of the job failed: {cause}.")).into()
}

fn run(jobs: &Jobs, step: &Step, attempt: usize) -> Result<(), JobError> {
    if jobs.stopping.is_cancelled() || !wait(jobs.store.start_step(step))? {
        return Err(JobError::Stopped);
    }
    if attempt > MAX_ATTEMPTS {
        return Err(internal(format!("the service stopped during it {MAX_ATTEMPTS} times")));
    }
    let started = Instant::now();
    let spec = wait(jobs.store.spec(&step.job))?;
    let scores = matches!(step.stage, Stage::Score | Stage::Assess | Stage::Select);
    let registry = match wait(jobs.pinned(if scores { &spec.models } else { &[] }))? {
        Ok(registry) => registry,
        Err(gone) => return start_over(jobs, step, spec.clone(), gone),
    };
    let context = Context { jobs, step, spec, registry };
    let completion = match step.stage {
        Stage::Score => bulk::score(&context),
        Stage::Trim => bulk::trim(&context),
        Stage::Assess => screening::assess(&context),
        Stage::Select => screening::select(&context),
        Stage::ListCages => cages::list(&context),
        Stage::Build => cages::build(&context),
        Stage::Tally => cages::tally(&context),
        Stage::Notify => unreachable!("webhooks are called from async code"),
    };
    let completion = completion.map_err(|error| match error {
        JobError::Unreadable(cause) => internal(cause),
        other => other,
    })?;
    let seconds = started.elapsed().as_secs_f64();
    metrics::histogram!("synthscore_job_step_seconds", "stage" => format!("{:?}", step.stage))
        .record(seconds);
    wait(jobs.store.finish_step(step, completion, seconds))
}

/// One job is scored by one set of models, so it starts over if any of them is gone.
fn start_over(jobs: &Jobs, step: &Step, mut spec: Spec, gone: &ModelRef) -> Result<(), JobError> {
    let registry = jobs.registry();
    spec.options.forget_missing_models(&registry);
    spec.models = spec.options.pin(&registry, &jobs.settings)?;
    let (gone, successor) = (&gone.id, &spec.models[0].id);
    let detail = format!(
        "The model `{gone}` was replaced or removed, so the job started over on `{successor}`."
    );
    wait(jobs.store.start_over(step, &spec, |record| {
        record.restart(&spec, Warning::new("model_replaced", detail))
    }))
}

struct Context<'a> {
    jobs: &'a Jobs,
    step: &'a Step,
    spec: Spec,
    /// Holds the models that the job is pinned to.
    registry: Registry,
}

impl Context<'_> {
    /// Fails once the step is no longer wanted. Long steps ask now and then.
    fn check_wanted(&self) -> Result<(), JobError> {
        let wanted = wait(self.jobs.store.record(&self.step.job))?.wants(self.step);
        if wanted && !self.jobs.stopping.is_cancelled() { Ok(()) } else { Err(JobError::Stopped) }
    }

    fn read(&self, part: Part, number: u64) -> Result<Lines, JobError> {
        self.jobs.read_chunk(&self.step.job, part, number)
    }

    /// The chunks of a part that has one for each chunk of input.
    fn read_all(&self, part: Part) -> impl Iterator<Item = Result<Lines, JobError>> {
        (0..self.spec.input.chunks).map(move |number| self.read(part, number))
    }

    fn writer(&self, part: Part) -> PartWriter<'_> {
        PartWriter { context: self, part, number: 0, lines: Lines::default() }
    }
}

/// Writes a whole part from within one step, in bounded memory.
struct PartWriter<'a> {
    context: &'a Context<'a>,
    part: Part,
    number: u64,
    lines: Lines,
}

impl PartWriter<'_> {
    /// Where the next row goes.
    fn lines(&mut self) -> Result<&mut Lines, JobError> {
        if self.lines.is_full(OUTPUT_ROWS) {
            self.context.check_wanted()?;
            let full = Chunk::new(self.part, self.number, &std::mem::take(&mut self.lines));
            wait(self.context.jobs.store.write_chunk(&self.context.step.job, &full))?;
            self.number += 1;
        }
        Ok(&mut self.lines)
    }

    /// The last chunk, which goes in with the step's completion.
    fn finish(self) -> Chunk {
        Chunk::new(self.part, self.number, &self.lines)
    }
}

impl Completion {
    fn with(self, chunks: impl IntoIterator<Item = Chunk>) -> Self {
        Self { chunks: chunks.into_iter().collect(), ..self }
    }
}
