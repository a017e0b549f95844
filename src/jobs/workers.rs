//! Runs the steps that the queue hands out. A step is synchronous and runs on a blocking thread.
//!
//! A step may run twice, so it must give the same output each time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_core::scoring::registry::ModelRef;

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

/// A task is tried again after each restart that interrupts it. Past this, it is taken to be the cause.
const MAX_ATTEMPTS: usize = 64;
const RETRY_DELAY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Workers {
    pub store: JobStore,
    pub models: ServedModels,
    pub webhooks: Arc<Webhooks>,
    pub settings: Arc<Settings>,
    pub tasks: Tasks,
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
            let settled = match ran.unwrap_or_else(|panic| Err(internal(panic))) {
                Err(JobError::Input(error)) => self.fail(&step, error).await,
                other => other,
            };
            match settled {
                Ok(()) | Err(JobError::Stopped) => return,
                // The step may have written chunks after its job was deleted.
                Err(JobError::NotFound(_)) => return self.store.discard(&step.job).await,
                Err(error) => {
                    tracing::error!(job = step.job, %error, "a step failed and will be tried again")
                }
            }
            tokio::time::sleep(RETRY_DELAY).await;
        }
    }

    async fn fail(&self, step: &Step, error: InputError) -> Result<(), JobError> {
        tracing::warn!(job = step.job, %error, "a job failed");
        self.store.update(&step.job, |record| record.fail(error)).await.map(drop)
    }

    fn run(&self, step: &Step, attempt: usize) -> Result<(), JobError> {
        let Self { store, settings, tasks: Tasks { stopping, .. }, .. } = self;
        if stopping.is_cancelled() || !wait(store.start_step(step))? {
            return Err(JobError::Stopped);
        }
        if attempt > MAX_ATTEMPTS {
            return Err(internal(format!("the service stopped during it {MAX_ATTEMPTS} times")));
        }
        let started = Instant::now();
        let spec = wait(store.spec(&step.job))?;
        let (kind, options) = kinds::of(&spec)?;
        let needed = if options.scores_in(&step.stage) { &spec.models[..] } else { &[] };
        let registry = match wait(self.models.pinned(needed))? {
            Ok(registry) => registry,
            Err(gone) => return self.start_over(step, (kind, options), spec.clone(), gone),
        };
        let context = Context { store, settings, stopping, step, spec: &spec, registry };
        let completion = options.run(&context).map_err(|error| match error {
            JobError::Unreadable(cause) => internal(cause),
            other => other,
        })?;
        let seconds = started.elapsed().as_secs_f64();
        metrics::histogram!("synthscore_job_step_seconds", "stage" => metric_label(&step.stage))
            .record(seconds);
        wait(store.finish_step(step, completion, seconds))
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

fn internal(cause: impl std::fmt::Display) -> JobError {
    InputError::new(InputCode::InternalError, format!("A step of the job failed: {cause}.")).into()
}
