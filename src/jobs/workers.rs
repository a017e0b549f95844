//! Runs the steps that the queue hands out. A step is synchronous and runs on a blocking thread.
//!
//! A step may run twice, so it must give the same output each time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_core::scoring::registry::ModelRef;
use tokio::sync::{Mutex, RwLock};
use tokio_util::task::AbortOnDropHandle;

use super::{
    JobError,
    context::Context,
    kinds::{self, JobKind, Options},
    models::ServedModels,
    record::{Stage, Step},
    spec::Spec,
    store::JobStore,
    tasks::Tasks,
    webhook::Webhooks,
};
use crate::{settings::Settings, store::wait};

/// Each process that dies while it repeats a step adds to the suspicion that the step is the cause.
/// A death in the step's first moment adds only 1, since a burst of kills from outside does that too.
const MAX_SUSPICION: u64 = 16;
const FIRST_MOMENT: Duration = Duration::from_secs(1);
const LATER_DEATH: i64 = 4;
/// Fewer rows than this cannot make a step hold much, not even by the pairs that they form.
const LARGE_INPUT_ROWS: u64 = 4096;
const RETRY_DELAY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Workers {
    pub store: JobStore,
    pub models: ServedModels,
    pub webhooks: Arc<Webhooks>,
    pub settings: Arc<Settings>,
    pub tasks: Tasks,
    /// Running steps share this. One that may be killing processes takes it all, so that it brings
    /// down no other job's step with it.
    pub company: Arc<RwLock<()>>,
    /// Held by a step that takes in all of a large job at once, so that their memory does not add up.
    pub whole_job: Arc<Mutex<()>>,
}

impl Workers {
    /// Works through the queues, until dropped.
    pub async fn work(self) {
        let queues = self.store.queues.clone();
        queues.work(move |step, attempt| self.clone().handle(step, attempt)).await;
    }

    /// Runs a task to its end, waiting out a store that fails. It never returns once the service is
    /// stopping, so that the queue does not take an interrupted task for done.
    async fn handle(self, step: Step, attempt: usize) {
        loop {
            let (worker, task) = (self.clone(), step.clone());
            let ran = if step.stage == Stage::NOTIFY {
                Ok(self.webhooks.notify(&self.store, &step).await)
            } else {
                self.tasks.running.spawn_blocking(move || worker.run(&task, attempt)).await
            };
            if self.tasks.stopping.is_cancelled() {
                return std::future::pending().await;
            }
            let settled = match ran.unwrap_or_else(|panic| Err(internal(panic).into())) {
                Ok(()) | Err(JobError::Stopped) => return,
                Err(error) if error.is_transient() => Err(error),
                Err(error) => self.fail(&step, error).await,
            };
            match settled {
                Ok(()) => return,
                // The step may have written chunks after its job was deleted.
                Err(JobError::NotFound(_)) => return self.store.discard(&step.job).await,
                Err(error) if error.is_transient() => {
                    tracing::error!(job = step.job, %error, "a step failed and will be tried again")
                }
                Err(error) => return tracing::error!(job = step.job, %error, "a job is damaged"),
            }
            tokio::time::sleep(RETRY_DELAY).await;
        }
    }

    async fn fail(&self, step: &Step, cause: JobError) -> Result<(), JobError> {
        let failed = self.store.update(&step.job, |record| {
            if !record.wants(step) {
                return;
            }
            tracing::warn!(job = step.job, error = %cause, "a job failed");
            record.fail(match cause {
                JobError::Input(error) => error,
                JobError::NotFound(_) => internal("some of its stored rows are missing"),
                // The cause may name files or hosts.
                _ => internal("its rows cannot be stored or read. The service's log has the cause"),
            });
        });
        failed.await.map(drop)
    }

    fn run(&self, step: &Step, attempt: usize) -> Result<(), JobError> {
        let Self { store, settings, tasks: Tasks { stopping, .. }, .. } = self;
        if stopping.is_cancelled() || !wait(store.start_step(step))? {
            return Err(JobError::Stopped);
        }
        // A task's first delivery costs no queries.
        let suspicion = if attempt > 1 { wait(store.suspicion_of(step))? } else { 0 };
        if suspicion >= MAX_SUSPICION {
            let cause =
                "the service died each time that it ran the step, perhaps for lack of memory";
            return Err(internal(cause).into());
        }
        let _alone = (suspicion > 0).then(|| self.company.blocking_write());
        let _in_company = (suspicion == 0).then(|| self.company.blocking_read());
        if stopping.is_cancelled() {
            return Err(JobError::Stopped);
        }
        let _noted = (attempt > 1).then(|| self.note_attempt(step)).transpose()?;
        let started = Instant::now();
        let spec = wait(store.spec(&step.job))?;
        let (kind, options) = kinds::of(&spec)?;
        let needed = if options.scores_in(&step.stage) { &spec.models[..] } else { &[] };
        let registry = match wait(self.models.pinned(needed))? {
            Ok(registry) => registry,
            Err(gone) => return self.start_over(step, (kind, options), spec.clone(), gone),
        };
        let is_large = spec.input.rows > LARGE_INPUT_ROWS
            && options.plan(&spec.input).stages.contains(&(step.stage.clone(), 1));
        let _turn = is_large.then(|| self.whole_job.blocking_lock());
        let context = Context { store, settings, stopping, step, spec: &spec, registry };
        let completion = options.run(&context)?;
        let seconds = started.elapsed().as_secs_f64();
        metrics::histogram!("synthscore_job_step_seconds", "stage" => metric_label(&step.stage))
            .record(seconds);
        wait(store.finish_step(step, completion, seconds))
    }

    /// Notes the attempt now, and again if the result still lives after the step's first moment.
    fn note_attempt(&self, step: &Step) -> sqlx::Result<AbortOnDropHandle<sqlx::Result<()>>> {
        wait(self.store.note_attempt(step))?;
        let (store, step) = (self.store.clone(), step.clone());
        Ok(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(FIRST_MOMENT).await;
            store.weigh_attempt(&step, LATER_DEATH).await
        })))
    }

    /// One job is scored by one set of models, so it starts over if any of them is gone.
    fn start_over(
        &self,
        step: &Step,
        (kind, mut options): (&JobKind, Box<dyn Options>),
        mut spec: Spec,
        gone: &ModelRef,
    ) -> Result<(), JobError> {
        let registry = self.models.registry();
        options.forget_missing_models(&registry);
        spec.models = options.pin(&registry, &self.settings)?;
        spec.options = kind.stored(&*options);
        let (gone, successor) = (&gone.id, &spec.models[0].id);
        let detail = format!(
            "The model `{gone}` was replaced or removed, so the job started over on `{successor}`."
        );
        wait(self.store.start_over(step, &spec, |record| {
            record.restart(&spec, options.plan(&spec.input), Warning::new("model_replaced", detail))
        }))
    }
}

/// `ListCages` for `list_cages`.
fn metric_label(stage: &Stage) -> String {
    stage.name().split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

fn internal(cause: impl std::fmt::Display) -> InputError {
    InputError::new(InputCode::InternalError, format!("A step of the job failed: {cause}."))
}
