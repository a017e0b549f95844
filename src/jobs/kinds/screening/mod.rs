//! Screening jobs: rank the pairs of a list of precursors, and build their cages if asked.

mod goal;
mod rows;
mod steps;

use serde_json::value::{RawValue, to_raw_value};
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    item::List,
    registry::{ModelRef, Registry},
    screening::{MAX_PRECURSORS, Screening, ScreeningOptions, ScreeningSummary, Target},
};

use super::cages;
use super::kind::{JobKind, Listing, Options, Stored, Table, describe, unknown_stage};
use crate::{
    jobs::{
        JobError,
        context::Context,
        intake::InputShape,
        job::{Job, Unit},
        record::{Plan, Stage},
        spec::Spec,
        store::{Completion, Part},
    },
    settings::Settings,
    store::wait,
};

pub const KIND: JobKind = JobKind {
    name: "screening",
    purpose: "Screen precursor pairs",
    list: List::Precursors,
    max_rows: |settings| settings.max_job_rows.min(MAX_PRECURSORS),
    options: |fields| Ok(Box::new(fields.take::<ScreeningOptions>()?)),
    options_schema: describe::<ScreeningOptions>,
    summary_schema: describe::<ScreeningSummary>,
    row_schema: Some(describe::<rows::PairResult>),
};

/// Gives roles and difficulties to one chunk of precursors.
const ASSESS: Stage = Stage::named("assess");
/// Merges the precursors and picks the pairs. A goal comes back to it after each round of cages.
const SELECT: Stage = Stage::named("select");

/// A small input is assessed within `SELECT`, on all cores: passing its rows through the queue and
/// the store would take longer than scoring them.
fn is_small(input: &InputShape) -> bool {
    input.chunks <= 16
}

/// Checks a screening's options under the limit that applies to it.
fn checked<'a>(
    registry: &'a Registry,
    options: &'a ScreeningOptions,
    settings: &Settings,
) -> Result<Screening<'a>, InputError> {
    let limit =
        if options.builds_cages() { settings.max_cages } else { settings.max_selected_pairs };
    Screening::new(registry, options, limit)
}

impl Options for ScreeningOptions {
    fn to_json(&self) -> serde_json::Result<Box<RawValue>> {
        to_raw_value(self)
    }

    fn pin(
        &mut self,
        registry: &Registry,
        settings: &Settings,
    ) -> Result<Vec<ModelRef>, InputError> {
        let Screening { mut models, surrogate, .. } = checked(registry, self, settings)?;
        self.model = Some(models[0].id.clone());
        self.surrogate = Some(surrogate.id.clone());
        models.push(surrogate);
        Ok(models)
    }

    fn forget_missing_models(&mut self, registry: &Registry) {
        self.model.take_if(|id| registry.get(id).is_none());
        self.surrogate.take_if(|id| registry.get(id).is_none());
        self.compare.iter_mut().for_each(|ids| ids.retain(|id| registry.get(id).is_some()));
    }

    fn plan(&self, input: &InputShape) -> Plan {
        let chunks = if is_small(input) { 0 } else { input.chunks };
        Plan { stages: vec![(ASSESS, chunks), (SELECT, 1)], unit: Unit::Rows }
    }

    fn scores_in(&self, stage: &Stage) -> bool {
        [ASSESS, SELECT].contains(stage)
    }

    fn run(&self, context: &Context) -> Result<Completion, JobError> {
        let screening = || checked(&context.registry, self, context.settings);
        match &context.step.stage {
            stage if *stage == ASSESS => steps::assess(context, &screening()?),
            stage if *stage == SELECT => {
                let screening = screening()?;
                match screening.target() {
                    Some(target) => goal::round(context, &screening, target),
                    None => steps::select(context, &screening, self.builds_cages()),
                }
            }
            stage if *stage == Stage::BUILD => {
                let job = wait(context.store.get(&context.step.job))?;
                let number = context.step.number + goal_of(&job).map_or(0, |(goal, _)| goal.count);
                cages::build(context, self.cages.unwrap_or_default(), number)
            }
            stage if *stage == cages::TALLY => steps::tally(context),
            stage => Err(unknown_stage(stage)),
        }
    }

    fn table(&self, listing: Listing, job: &Job, spec: &Spec) -> Option<Table> {
        // With a goal, the results come first among the cages, and then those that were tried.
        let (goal, end) = (goal_of(job), cages::ALL.end);
        let (first_tried, results) = goal.map_or((end, end), |(goal, found)| (goal.count, found));
        let pairs = if self.builds_cages() {
            Stored::Cages { numbers: 0..results, finished_only: false }
        } else {
            Stored::Chunks(Part::Results)
        };
        let models = spec.models.len() - usize::from(self.surrogate.is_some());
        let (rows, columns) = match listing {
            Listing::Results | Listing::WeighOut(_) => (pairs, rows::pair_columns(self, models)),
            Listing::Tried => {
                let tried = Stored::Cages { numbers: first_tried..end, finished_only: true };
                (self.goal.and(Some(tried))?, rows::pair_columns(self, models))
            }
            Listing::Precursors => {
                (Stored::Chunks(Part::Precursors), rows::precursor_columns(&spec.input))
            }
            Listing::Order => (Stored::Chunks(Part::Order), rows::order_columns(&spec.input)),
        };
        Some(Table { rows, ready: job.summary.is_some(), columns })
    }
}

/// A job's goal, and how many cages it has found.
fn goal_of(job: &Job) -> Option<(Target, u64)> {
    job.summary().and_then(|summary: ScreeningSummary| Some((summary.goal?, summary.selected)))
}
