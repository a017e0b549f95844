//! Cages jobs: one step for each cage, so that a restart repeats only those that were running.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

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
    item::{Item, List},
};
use utoipa::ToSchema;

use super::cage_summary::CageSummary;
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

/// How often a running cage asks the store whether it has been cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(200);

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

#[derive(Serialize, ToSchema)]
pub struct BuiltCage {
    #[serde(flatten)]
    report: CageReport,
    /// The URL of its molfile, from the service's root.
    structure: String,
}

/// What building its cage adds to a row: one of the two.
#[derive(Serialize, ToSchema)]
pub struct CageOrError {
    #[serde(skip_serializing_if = "Option::is_none")]
    cage: Option<BuiltCage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<InputError>,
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
            stage if *stage == Stage::BUILD => build(context, *self),
            stage if *stage == TALLY => tally(context),
            stage => Err(unknown_stage(stage)),
        }
    }

    fn table(&self, listing: Listing, _: &Job, spec: &Spec) -> Option<Table> {
        let mut table =
            echo_columns(&spec.input, |table| columns!(table, PairRow: aldehyde, amine));
        columns!(table, CageOrError.cage => CageReport: formula, mass);
        add_cage(&mut table);
        let rows = Stored::Cages { finished_only: true };
        (listing == Listing::Results).then_some(Table { rows, ready: true, columns: table })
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
            cages.push(NewCage { number, selections: 0, request, pair });
        }
        wait(context.store.add_cages(&context.step.job, &cages))?;
    }
    let cages = context.spec.input.rows;
    Ok(Completion::new(move |record| record.extend(plan(cages), cages)))
}

pub(super) fn build(context: &Context, options: CageOptions) -> Result<Completion, JobError> {
    let (job, number) = (&context.step.job, context.step.number);
    let request = wait(context.store.cage_request(job, number))?;
    let request: Result<CagePair, InputError> = serde_json::from_str(&request)?;
    let last_asked = Cell::new(Instant::now());
    let keep_going = || {
        if last_asked.get().elapsed() < CANCEL_POLL {
            return true;
        }
        last_asked.set(Instant::now());
        !matches!(context.check_wanted(), Err(JobError::Stopped | JobError::NotFound(_)))
    };
    let built = request
        .map_err(CageError::Input)
        .and_then(|pair| scoring::cage::build(&pair, options, &keep_going));

    let mut completion = Completion::new(|record| record.job.progress.done += 1);
    let (shape, fields) = match built {
        Err(CageError::Stopped) => return Err(JobError::Stopped),
        Err(CageError::Input(error)) => (None, CageOrError { cage: None, error: Some(error) }),
        Ok(cage) => {
            let molfile =
                Lines::from_bytes(cage.structure.to_mol(&format!("cage {}", number + 1)).into());
            completion.chunks.push(Chunk::new(Part::Structure, number, &molfile));
            let shape = (cage.report.label, cage.report.cavity_diameter);
            let structure = format!("/v1/jobs/{job}/cages/{}/structure", number + 1);
            (
                Some(shape),
                CageOrError {
                    cage: Some(BuiltCage { report: cage.report, structure }),
                    error: None,
                },
            )
        }
    };
    completion.cage = Some(CageOutcome { shape, fields: json!(fields).to_string() });
    Ok(completion)
}

fn tally(context: &Context) -> Result<Completion, JobError> {
    let cages = wait(context.store.cage_shapes(&context.step.job))?;
    let summary = CageSummary::of(cages.iter().map(|cage| cage.1));
    Ok(Completion::new(move |record| record.job.set_summary(&summary)))
}
