//! The record that tracks a job's steps. Stored as JSON: a field may be added but never renamed.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputError, Warning};

use super::{
    job::{Delivery, Job, JobKind, Progress, SourceFile, Status, Unit},
    spec::Spec,
    webhook,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Stage {
    /// Scores one chunk of a bulk job.
    Score,
    /// Keeps a bulk job's top k.
    Trim,
    /// Gives roles and difficulties to one chunk of a screening.
    Assess,
    /// Merges a screening's precursors and picks its pairs.
    Select,
    /// Lists the cages of a cages job.
    ListCages,
    /// Builds one cage.
    Build,
    /// Sums up the cages.
    Tally,
    /// One attempt to call the webhook of a job that has ended.
    Notify,
}

/// What a task in the queue carries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub job: String,
    pub run: u32,
    pub stage: Stage,
    pub number: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub job: Job,
    /// Rises when the job starts over, which voids the tasks of the run before.
    run: u32,
    /// The stages still to do, the current one first, each with its number of steps.
    plan: VecDeque<(Stage, u64)>,
    /// Steps of the current stage.
    queued: u64,
    finished: u64,
    busy_seconds: f64,
    /// Attempts at the webhook that have been enqueued.
    notices: u64,
}

pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

impl Record {
    pub fn new(id: String, spec: &Spec, files: Vec<SourceFile>) -> Self {
        let kind = spec.options.kind();
        let unit = if kind == JobKind::Cages { Unit::Cages } else { Unit::Rows };
        let job = Job {
            id,
            kind,
            status: Status::Queued,
            progress: Progress { total: spec.input.rows, unit, ..Progress::default() },
            summary: None,
            model: spec.models.first().cloned(),
            files,
            warnings: Vec::new(),
            error: None,
            webhook: spec.webhook.as_ref().map(|_| Delivery::default()),
            created_at: now(),
            finished_at: None,
        };
        Self {
            job,
            run: 0,
            plan: spec.plan().into(),
            queued: 0,
            finished: 0,
            busy_seconds: 0.0,
            notices: 0,
        }
    }

    pub fn restart(&mut self, spec: &Spec, reason: Warning) {
        let mut fresh = Self::new(self.job.id.clone(), spec, self.job.files.clone());
        fresh.run = self.run + 1;
        fresh.job.created_at.clone_from(&self.job.created_at);
        fresh.job.warnings.push(reason);
        *self = fresh;
    }

    pub fn wants(&self, step: &Step) -> bool {
        if step.stage == Stage::Notify {
            return self.due_notice() == Some(step.number);
        }
        self.job.status.is_active()
            && self.run == step.run
            && self.plan.front().is_some_and(|current| current.0 == step.stage)
    }

    /// The number of the next attempt at the webhook, if one is called for.
    fn due_notice(&self) -> Option<u64> {
        let delivery = self.job.webhook.as_ref().filter(|_| !self.job.status.is_active())?;
        (!delivery.delivered && delivery.attempts < webhook::MAX_ATTEMPTS)
            .then_some(delivery.attempts)
    }

    /// Adds the building of `cages` cages to the plan, and counts progress in them from here on.
    pub fn plan_cages(&mut self, cages: u64) {
        self.plan.extend([(Stage::Build, cages), (Stage::Tally, 1)]);
        self.job.progress = Progress { total: cages, unit: Unit::Cages, ..Progress::default() };
    }

    pub fn count_step(&mut self, seconds: f64, workers: u64) {
        self.finished += 1;
        self.busy_seconds += seconds;
        let left = self.plan.front().map_or(0, |current| current.1 - self.finished);
        let each = self.busy_seconds / self.finished as f64;
        let seconds_left = (each * left.div_ceil(workers) as f64).ceil() as u64;
        self.job.progress.eta_seconds = (left > 0).then_some(seconds_left);
    }

    /// Moves past finished stages, and gives the steps to enqueue. A job has at most one step a
    /// worker in the queue, so jobs take turns and a cancelled one leaves little behind.
    pub fn advance(&mut self, workers: u64) -> Vec<Step> {
        while self.job.status.is_active() {
            let Some(&(stage, steps)) = self.plan.front() else {
                self.end(Status::Succeeded);
                break;
            };
            if self.finished < steps {
                let due = self.queued..steps.min(self.finished + workers);
                self.queued = self.queued.max(due.end);
                return due.map(|number| self.step(stage, number)).collect();
            }
            self.plan.pop_front();
            (self.queued, self.finished, self.busy_seconds) = (0, 0, 0.0);
        }
        let notice = self.due_notice().filter(|&attempt| attempt == self.notices);
        self.notices += u64::from(notice.is_some());
        notice.map(|attempt| self.step(Stage::Notify, attempt)).into_iter().collect()
    }

    fn step(&self, stage: Stage, number: u64) -> Step {
        Step { job: self.job.id.clone(), run: self.run, stage, number }
    }

    pub fn fail(&mut self, error: InputError) {
        if self.job.status.is_active() {
            self.job.error = Some(error);
            self.end(Status::Failed);
        }
    }

    /// A job that has ended stays as it is.
    pub fn end(&mut self, status: Status) {
        if self.job.status.is_active() {
            self.job.status = status;
            self.job.finished_at = Some(now());
            self.job.progress.eta_seconds = None;
        }
    }
}
