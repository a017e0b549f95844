//! Cages: one step each, so that a restart repeats only those that were running.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use serde::Serialize;
use serde_json::{json, value::RawValue};
use synthscore_cage::{CageError, CageReport};
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::{self, cage::CagePair, item::Item};
use utoipa::ToSchema;

use super::Context;
use crate::jobs::{
    JobError,
    lines::Lines,
    store::{CageOutcome, Chunk, Completion, NewCage, Part},
    summary::{CageSummary, Summary},
    wait,
};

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

pub(super) fn list(context: &Context) -> Result<Completion, JobError> {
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
        wait(context.jobs.store.add_cages(&context.step.job, &cages))?;
    }
    let cages = context.spec.input.rows;
    Ok(Completion::new(move |record| record.plan_cages(cages)))
}

pub(super) fn build(context: &Context) -> Result<Completion, JobError> {
    let (job, number) = (&context.step.job, context.step.number);
    let request = wait(context.jobs.store.cage_request(job, number))?;
    let request: Result<CagePair, InputError> = serde_json::from_str(&request)?;
    let last_asked = Cell::new(Instant::now());
    let keep_going = || {
        if last_asked.get().elapsed() < CANCEL_POLL {
            return true;
        }
        last_asked.set(Instant::now());
        !matches!(context.check_wanted(), Err(JobError::Stopped | JobError::NotFound(_)))
    };
    let options = context.spec.options.cages().unwrap_or_default();
    let built = request
        .map_err(CageError::Input)
        .and_then(|pair| scoring::cage::build(&pair, options, &keep_going));

    let mut completion = Completion::new(|record| record.job.progress.done += 1);
    let (shape, fields) = match built {
        Err(CageError::Stopped) => return Err(JobError::Stopped),
        Err(CageError::Input(error)) => (None, json!({ "error": error })),
        Ok(cage) => {
            let molfile =
                Lines::from_bytes(cage.structure.to_mol(&format!("cage {}", number + 1)).into());
            completion.chunks.push(Chunk::new(Part::Structure, number, &molfile));
            let shape = (cage.report.label, cage.report.cavity_diameter);
            let structure = format!("/v1/jobs/{job}/cages/{}/structure", number + 1);
            (Some(shape), json!({ "cage": BuiltCage { report: cage.report, structure } }))
        }
    };
    completion.cage = Some(CageOutcome { shape, fields: fields.to_string() });
    Ok(completion)
}

pub(super) fn tally(context: &Context) -> Result<Completion, JobError> {
    let cages = wait(context.jobs.store.cage_shapes(&context.step.job))?;
    Ok(Completion::new(move |record| {
        let all = CageSummary::of(cages.iter().map(|cage| cage.1));
        let Some(Summary::Screening(summary)) = &mut record.job.summary else {
            record.job.summary = Some(Summary::Cages(all));
            return;
        };
        summary.cages = Some(all);
        for (bit, selection) in summary.selections.iter_mut().enumerate() {
            let held = cages.iter().filter(|cage| cage.0 >> bit & 1 == 1);
            selection.cages = Some(CageSummary::of(held.map(|cage| cage.1)));
        }
    }))
}
