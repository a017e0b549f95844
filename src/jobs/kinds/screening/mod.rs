//! Screening jobs: rank the pairs of a list of precursors, and build their cages if asked.

mod rows;
mod steps;

pub use rows::{OrderRow, ScreeningSummary};
use serde_json::value::{RawValue, to_raw_value};
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    item::List,
    registry::{ModelRef, Registry},
    screening::{MAX_PRECURSORS, Screening, ScreeningOptions},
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
/// Merges the precursors and picks the pairs.
const SELECT: Stage = Stage::named("select");

/// Checks a screening's options under the limit that applies to it.
fn checked<'a>(
    registry: &'a Registry,
    options: &'a ScreeningOptions,
    settings: &Settings,
) -> Result<Screening<'a>, InputError> {
    let limit =
        if options.cages.is_some() { settings.max_cages } else { settings.max_selected_pairs };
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
        let models = checked(registry, self, settings)?.models;
        self.model = Some(models[0].id.clone());
        Ok(models)
    }

    fn forget_missing_models(&mut self, registry: &Registry) {
        self.model.take_if(|id| registry.get(id).is_none());
        self.compare.iter_mut().for_each(|ids| ids.retain(|id| registry.get(id).is_some()));
    }

    fn plan(&self, input: &InputShape) -> Plan {
        Plan { stages: vec![(ASSESS, input.chunks), (SELECT, 1)], unit: Unit::Rows }
    }

    fn scores_in(&self, stage: &Stage) -> bool {
        [ASSESS, SELECT].contains(stage)
    }

    fn run(&self, context: &Context) -> Result<Completion, JobError> {
        let screening = || checked(&context.registry, self, context.settings);
        match &context.step.stage {
            stage if *stage == ASSESS => steps::assess(context, &screening()?),
            stage if *stage == SELECT => {
                steps::select(context, &screening()?, self.cages.is_some())
            }
            stage if *stage == Stage::BUILD => {
                cages::build(context, self.cages.unwrap_or_default())
            }
            stage if *stage == cages::TALLY => steps::tally(context),
            stage => Err(unknown_stage(stage)),
        }
    }

    fn table(&self, listing: Listing, job: &Job, spec: &Spec) -> Option<Table> {
        let pairs = if self.cages.is_some() {
            Stored::Cages { finished_only: false }
        } else {
            Stored::Chunks(Part::Results)
        };
        let (rows, columns) = match listing {
            Listing::Results => (pairs, rows::pair_columns(self, spec.models.len())),
            Listing::Precursors => {
                (Stored::Chunks(Part::Precursors), rows::precursor_columns(&spec.input))
            }
            Listing::Order => (Stored::Chunks(Part::Order), rows::order_columns()),
        };
        Some(Table { rows, ready: job.summary.is_some(), columns })
    }
}
