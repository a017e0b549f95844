//! Cages jobs: one step for each cage, so that a restart repeats only those that were running.

use std::ops::Range;

use serde::Serialize;
use serde_json::{
    json,
    value::{RawValue, to_raw_value},
};
use synthscore_cage::{CageError, CageReport};
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::{
    self,
    cage::{CageOptions, CagePair},
    cage_row::{BuiltCage, CageOrError},
    cage_summary::CageSummary,
    item::{Item, List},
};
use utoipa::ToSchema;

use super::kind::{JobKind, Listing, Options, Stored, Table, describe, unknown_stage};
use crate::{
    jobs::{
        JobError,
        context::Context,
        intake::InputShape,
        job::{Job, Unit},
        lines::Lines,
        record::{Plan, Stage},
        results::{Columns, add_error, columns, echo_columns},
        spec::Spec,
        store::{CageOutcome, Chunk, Completion, NewCage, Part},
    },
    store::wait,
};

pub const KIND: JobKind = JobKind {
    name: "cages",
    purpose: "Build the cages of given pairs",
    list: List::Pairs,
    max_rows: |settings| settings.max_cages,
    options: |fields| Ok(Box::new(fields.take::<CageOptions>()?)),
    options_schema: describe::<CageOptions>,
    summary_schema: describe::<CageSummary>,
    row_schema: Some(describe::<CageResult>),
};

/// Lists the cages to build.
const LIST: Stage = Stage::named("list_cages");
/// Sums up the cages.
pub(super) const TALLY: Stage = Stage::named("tally");

/// The numbers of all of a job's cages.
pub(super) const ALL: Range<u64> = 0..u32::MAX as u64;

/// The input of one row of a cages job.
#[derive(Serialize, ToSchema)]
pub struct PairRow<'a> {
    /// From 1.
    row: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<serde_json::Value>)]
    id: Option<&'a RawValue>,
    /// The cells of an uploaded table's row.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    columns: Option<&'a RawValue>,
    aldehyde: &'a str,
    amine: &'a str,
}

/// A row of a cages job. Its two parts are stored apart, and joined when it is read.
#[derive(Serialize, ToSchema)]
struct CageResult {
    #[serde(flatten)]
    pair: PairRow<'static>,
    #[serde(flatten)]
    outcome: CageOrError,
}

impl Options for CageOptions {
    fn to_json(&self) -> serde_json::Result<Box<RawValue>> {
        to_raw_value(self)
    }

    fn plan(&self, _: &InputShape) -> Plan {
        Plan { stages: vec![(LIST, 1)], unit: Unit::Cages }
    }

    fn run(&self, context: &Context) -> Result<Completion, JobError> {
        match &context.step.stage {
            stage if *stage == LIST => list(context),
            stage if *stage == Stage::BUILD => build(context, *self, context.step.number),
            stage if *stage == TALLY => tally(context),
            stage => Err(unknown_stage(stage)),
        }
    }

    fn table(&self, listing: Listing, _: &Job, spec: &Spec) -> Option<Table> {
        let mut table =
            echo_columns(&spec.input, |table| columns!(table, PairRow: aldehyde, amine));
        columns!(table, CageOrError.cage => CageReport: formula, mass);
        add_cage(&mut table);
        add_search(&mut table);
        let rows = Stored::Cages { numbers: ALL, finished_only: true };
        let is_offered = matches!(listing, Listing::Results | Listing::WeighOut(_));
        is_offered.then_some(Table { rows, ready: true, columns: table })
    }
}

pub(super) fn add_cage(table: &mut Columns) {
    columns!(table, CageOrError.cage => CageReport:
        label as Text, cavity_diameter, max_diameter, windows, alpha, energy, converged,
        topology as Text, force_field as Text, isomer as Text);
    columns!(table, CageOrError.cage => BuiltCage: structure);
    columns!(table, CageOrError.cage => CageReport: warnings);
    add_error(table);
}

/// These go last, so that programs that count columns keep working.
pub(super) fn add_search(table: &mut Columns) {
    columns!(table, CageOrError.cage => CageReport: cavity_spread, alternatives as Text);
}

/// The stages that build `cages` listed cages.
pub(super) fn plan(cages: u64) -> Plan {
    Plan { stages: vec![(Stage::BUILD, cages), (TALLY, 1)], unit: Unit::Cages }
}

fn request(item: &Item) -> Result<CagePair, InputError> {
    item.error.clone().map_or(Ok(()), Err)?;
    let topology = item.topology.as_deref().map(str::trim).filter(|name| !name.is_empty());
    let topology = topology.map(str::parse).transpose();
    Ok(CagePair {
        aldehyde: item.input.to_string(),
        amine: item.amine.clone().unwrap_or_default(),
        topology: topology
            .map_err(|cause| InputError::new(InputCode::InvalidRow, format!("{cause}")))?,
    })
}

fn list(context: &Context) -> Result<Completion, JobError> {
    let mut numbers = 0..;
    for lines in context.read_all(Part::Input) {
        let lines = lines?;
        let mut cages = Vec::new();
        for (item, number) in lines.parse::<Item>()?.iter().zip(&mut numbers) {
            let (aldehyde, amine) = (&item.input, item.amine.as_deref().unwrap_or_default());
            let pair =
                PairRow { row: number + 1, id: item.id, columns: item.columns, aldehyde, amine };
            let (request, pair) =
                (serde_json::to_string(&request(item))?, serde_json::to_string(&pair)?);
            cages.push(NewCage { number, selections: 0, request, pair, outcome: None });
        }
        wait(context.store.add_cages(&context.step.job, &cages))?;
    }
    let cages = context.spec.input.rows;
    Ok(Completion::new(move |record| record.extend(plan(cages), cages)))
}

/// Builds the cage with this number.
pub(super) fn build(
    context: &Context,
    options: CageOptions,
    number: u64,
) -> Result<Completion, JobError> {
    let job = &context.step.job;
    let request = wait(context.store.cage_request(job, number))?;
    let request: Result<CagePair, InputError> = serde_json::from_str(&request)?;
    let built = request
        .map_err(CageError::Input)
        .and_then(|pair| scoring::cage::build(&pair, options, &context.keep_going()));

    let mut completion = Completion::new(|record| record.job.progress.done += 1);
    let outcome = match built {
        Err(CageError::Stopped) => return Err(JobError::Stopped),
        Err(CageError::Input(error)) => CageOrError::failed(error),
        Ok(cage) => {
            let row = number + 1;
            let molfile = Lines::from_bytes(cage.structure.to_mol(&format!("cage {row}")).into());
            completion.chunks.push(Chunk::new(Part::Structure, number, &molfile));
            CageOrError::built(cage.report, format!("/v1/jobs/{job}/cages/{row}/structure"))
        }
    };
    let outcome = CageOutcome { shape: outcome.shape(), fields: json!(outcome).to_string() };
    completion.outcome = Some((number, outcome));
    Ok(completion)
}

fn tally(context: &Context) -> Result<Completion, JobError> {
    let cages = wait(context.store.cage_shapes(&context.step.job))?;
    let summary = CageSummary::of(cages.iter().map(|cage| cage.1));
    Ok(Completion::new(move |record| record.job.set_summary(&summary)))
}
