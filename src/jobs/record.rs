//! The record that tracks a job's steps. Stored as JSON: a field may be added but never renamed.

use std::{
    borrow::Cow,
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputError, Warning};

use super::{
    job::{Delivery, Job, KindName, Progress, SourceFile, Status, Unit},
    spec::Spec,
};

/// The wait before each attempt at a webhook: about a day and a half in all.
const WEBHOOK_DELAYS: [u64; 12] = [0, 2, 5, 15, 60, 300, 900, 3600, 7200, 18_000, 36_000, 72_000];

/// A part of a job's work whose steps can run side by side. Each kind of job names its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage(Cow<'static, str>);

impl Stage {
    /// Builds one cage, on the cages' own queue.
    pub const BUILD: Self = Self::named("build");
    /// One attempt to call the webhook of a job that has ended.
    pub const NOTIFY: Self = Self::named("notify");

    pub const fn named(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

/// The stages of a job in order, each with its number of steps, and what its progress counts.
pub struct Plan {
    pub stages: Vec<(Stage, u64)>,
    pub unit: Unit,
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
    /// The steps that each stage has had before. If it comes again, its steps are numbered on.
    #[serde(default)]
    earlier: BTreeMap<String, u64>,
    /// Steps of the current stage.
    queued: u64,
    finished: u64,
    busy_seconds: f64,
    /// Attempts at the webhook that have been enqueued.
    notices: u64,
}

pub fn now() -> String {
    format!("{:.3}", Timestamp::now())
}

fn time(text: &Option<String>) -> Option<Timestamp> {
    text.as_ref()?.parse().ok()
}

impl Record {
    pub fn new(
        id: String,
        spec: &Spec,
        Plan { stages, unit }: Plan,
        files: Vec<SourceFile>,
    ) -> Self {
        let job = Job {
            id,
            kind: KindName(spec.options.kind.clone()),
            status: Status::Queued,
            progress: Progress { total: spec.input.rows, unit, ..Progress::default() },
            summary: None,
            model: spec.models.first().cloned(),
            files,
            warnings: spec.input.warnings.clone(),
            error: None,
            webhook: spec.webhook.as_ref().map(|_| Delivery::default()),
            created_at: now(),
            finished_at: None,
        };
        Self {
            job,
            run: 0,
            plan: stages.into(),
            earlier: BTreeMap::new(),
            queued: 0,
            finished: 0,
            busy_seconds: 0.0,
            notices: 0,
        }
    }

    pub fn restart(&mut self, spec: &Spec, plan: Plan, reason: Warning) {
        let mut fresh = Self::new(self.job.id.clone(), spec, plan, self.job.files.clone());
        fresh.run = self.run + 1;
        fresh.job.created_at.clone_from(&self.job.created_at);
        fresh.job.warnings.push(reason);
        *self = fresh;
    }

    pub fn wants(&self, step: &Step) -> bool {
        if step.stage == Stage::NOTIFY {
            return self.due_notice() == Some(step.number);
        }
        self.job.status.is_active()
            && self.run == step.run
            && self.plan.front().is_some_and(|current| current.0 == step.stage)
    }

    /// The number of the next attempt at the webhook, if one is called for.
    fn due_notice(&self) -> Option<u64> {
        let delivery = self.job.webhook.as_ref().filter(|_| !self.job.status.is_active())?;
        (!delivery.delivered && !delivery.gone && delivery.attempts < WEBHOOK_DELAYS.len() as u64)
            .then_some(delivery.attempts)
    }

    /// The wait before that attempt: the usual one, or longer if the receiver asked for it.
    pub fn notice_delay(&self) -> Duration {
        let usual = self.due_notice().map_or(0, |attempt| WEBHOOK_DELAYS[attempt as usize]);
        let asked = self.job.webhook.as_ref().and_then(|call| time(&call.next_attempt_at));
        // The queue drops fractions of a second.
        let asked = asked.map_or(0, |at| at.as_second() + 1 - Timestamp::now().as_second());
        Duration::from_secs(usual.max(asked.max(0) as u64))
    }

    /// Whether the job ended before `cutoff`, and has no call to its webhook left to make.
    pub fn was_over_by(&self, cutoff: Timestamp) -> bool {
        time(&self.job.finished_at).is_some_and(|end| end < cutoff) && self.due_notice().is_none()
    }

    /// Adds stages to the plan, and counts progress towards `total` of their unit from here on.
    pub fn extend(&mut self, Plan { stages, unit }: Plan, total: u64) {
        self.plan.extend(stages);
        self.job.progress = Progress { total, unit, ..Progress::default() };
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
            let Some((stage, steps)) = self.plan.front().cloned() else {
                self.end(Status::Succeeded);
                break;
            };
            if self.finished < steps {
                let due = self.queued..steps.min(self.finished + workers);
                self.queued = self.queued.max(due.end);
                let first = self.earlier.get(stage.name()).copied().unwrap_or(0);
                return due.map(|number| self.step(stage.clone(), first + number)).collect();
            }
            self.plan.pop_front();
            *self.earlier.entry(stage.name().to_owned()).or_default() += steps;
            (self.queued, self.finished, self.busy_seconds) = (0, 0, 0.0);
        }
        let notice = self.due_notice().filter(|&attempt| attempt == self.notices);
        self.notices += u64::from(notice.is_some());
        notice.map(|attempt| self.step(Stage::NOTIFY, attempt)).into_iter().collect()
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
