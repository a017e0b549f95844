//! What a kind of job must say about itself.

use std::ops::Range;

use serde_json::value::RawValue;
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::{
    item::List,
    registry::{ModelRef, Registry},
    request::Fields,
};
use utoipa::{
    ToSchema,
    openapi::{Ref, RefOr, Schema},
};

use crate::{
    jobs::{
        JobError,
        context::Context,
        intake::InputShape,
        job::Job,
        record::{Plan, Stage},
        results::Columns,
        spec::{Spec, StoredOptions},
        store::{Completion, Part},
    },
    settings::Settings,
};

type ReadOptions = fn(&mut Fields) -> Result<Box<dyn Options>, InputError>;

pub struct JobKind {
    /// Jobs of this kind are submitted to `/v1/jobs/{name}`.
    pub name: &'static str,
    /// That endpoint's summary.
    pub purpose: &'static str,
    /// The list of items that it takes.
    pub list: List,
    pub max_rows: fn(&Settings) -> u64,
    /// Takes the kind's options from a request, or from what [`Options::to_json`] gave.
    pub options: ReadOptions,
    pub options_schema: Describe,
    pub summary_schema: Describe,
    /// Of a row of its results, unless a batch has the same rows.
    pub row_schema: Option<Describe>,
}

impl JobKind {
    pub(in crate::jobs) fn stored(&self, options: &dyn Options) -> StoredOptions {
        let options = options.to_json().expect("options have only string keys");
        StoredOptions { kind: self.name.to_owned(), options }
    }
}

/// One job's options, and all that follows from them.
pub trait Options: Send + Sync {
    /// The store keeps this, so a field may be added but never renamed.
    fn to_json(&self) -> serde_json::Result<Box<RawValue>>;

    /// Checks the options, and gives every model that the results depend on. The models are named
    /// in the options from then on, so a change of default cannot reach the job.
    fn pin(&mut self, _: &Registry, _: &Settings) -> Result<Vec<ModelRef>, InputError> {
        Ok(Vec::new())
    }

    /// Lets the default stand in for a model that is gone.
    fn forget_missing_models(&mut self, _: &Registry) {}

    fn plan(&self, input: &InputShape) -> Plan;

    /// Whether the steps of a stage need the pinned models.
    fn scores_in(&self, _: &Stage) -> bool {
        false
    }

    /// Does one step. It may run twice, so it must give the same output each time.
    fn run(&self, context: &Context) -> Result<Completion, JobError>;

    /// One of the job's listings, if it has that one. A weigh-out's rows are those that it is made from.
    fn table(&self, listing: Listing, job: &Job, spec: &Spec) -> Option<Table>;
}

pub fn unknown_stage(stage: &Stage) -> JobError {
    let detail = format!("This kind of job has no stage `{}`.", stage.name());
    InputError::new(InputCode::InternalError, detail).into()
}

/// One of the tables that a job yields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Results,
    /// A screening's input rows, each with its role or the reason that it was left out.
    Precursors,
    /// The distinct precursors of a screening's results.
    Order,
    /// Every cage that a screening's goal has built.
    Tried,
    /// What to weigh out for this many millimoles of each cage.
    WeighOut(f64),
}

impl Listing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Results => "results",
            Self::Precursors => "precursors",
            Self::Order => "order",
            Self::Tried => "tried",
            Self::WeighOut(_) => "weigh-out",
        }
    }
}

/// A listing's rows and columns.
pub struct Table {
    pub rows: Stored,
    /// Whether the rows may be read yet.
    pub ready: bool,
    pub columns: Columns,
}

/// Where a listing's rows are.
pub enum Stored {
    Chunks(Part),
    /// The cages with these numbers.
    Cages {
        numbers: Range<u64>,
        finished_only: bool,
    },
}

/// Adds a type's schema, and those that it refers to, to an OpenAPI document's, and refers to it.
pub type Describe = fn(&mut Vec<(String, RefOr<Schema>)>) -> Ref;

pub fn describe<T: ToSchema>(schemas: &mut Vec<(String, RefOr<Schema>)>) -> Ref {
    T::schemas(schemas);
    schemas.push((T::name().into(), T::schema()));
    Ref::from_schema_name(T::name())
}
