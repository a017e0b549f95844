//! Screening jobs: assess the rows a chunk at a time, then merge them and pick the pairs.

use serde::Serialize;
use synthscore_chem::diagnostic::{InputError, Warning};
use synthscore_core::scoring::{
    cage::CagePair,
    item::{Echo, Item},
    screening::{Assessment, Partner, Pick, Pool, Role, Screening, Shortlist},
};
use utoipa::ToSchema;

use super::{Context, OUTPUT_ROWS};
use crate::jobs::{
    JobError,
    lines::Lines,
    spec::{self, JobOptions},
    store::{Chunk, Completion, NewCage, Part},
    summary::{ScreeningSummary, SelectionOutcome, Summary},
    wait,
};

#[derive(Serialize, ToSchema)]
pub struct RankedPair<'a> {
    /// From 1.
    rank: u64,
    /// The mean of the two precursors' difficulties.
    difficulty: f64,
    amine: Partner<'a>,
    aldehyde: Partner<'a>,
    cage_formula: String,
    /// In g/mol.
    cage_mass: f64,
    /// With `compare` or `control`, the selections that hold the pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    selected_by: Option<Vec<&'a str>>,
}

/// A precursor that the results need.
#[derive(Serialize, ToSchema)]
pub struct OrderRow<'a> {
    role: Role,
    #[serde(flatten)]
    precursor: Partner<'a>,
    /// In g/mol.
    mass: f64,
    /// How many pairs it is in.
    pairs: u64,
    /// The first of them.
    best_rank: u64,
}

#[derive(Serialize)]
struct ReportRow<'a> {
    #[serde(flatten)]
    echo: Echo<'a>,
    #[serde(flatten)]
    assessment: Assessment,
}

fn screening<'a>(context: &'a Context) -> Result<Screening<'a>, InputError> {
    let JobOptions::Screening(options) = &context.spec.options else {
        unreachable!("only screenings plan these stages")
    };
    spec::screening(&context.registry, options, &context.jobs.settings)
}

pub(super) fn assess(context: &Context) -> Result<Completion, JobError> {
    let screening = screening(context)?;
    let number = context.step.number;
    let input = context.read(Part::Input, number)?;
    let (mut report, mut candidates) = (Lines::default(), Lines::default());
    for item in input.parse::<Item>()? {
        let (assessment, candidate) = screening.assess(&item);
        report.push(&ReportRow { echo: item.echo(), assessment });
        candidate.inspect(|candidate| candidates.push(candidate));
    }
    let rows = input.rows() as u64;
    let completion = Completion::new(move |record| record.job.progress.done += rows);
    Ok(completion.with([
        Chunk::new(Part::Draft, number, &report),
        Chunk::new(Part::Candidates, number, &candidates),
    ]))
}

pub(super) fn select(context: &Context) -> Result<Completion, JobError> {
    let screening = screening(context)?;
    let mut candidates = Vec::new();
    for lines in context.read_all(Part::Candidates) {
        candidates.extend(lines?.parse()?);
    }
    let rejected = context.spec.input.rows - candidates.len() as u64;
    let pool = screening.merge(candidates);
    let shortlist = screening.shortlist(&pool)?;

    let builds_cages = context.spec.options.cages().is_some();
    let mut chunks = vec![write_report(context, &pool)?, write_order(context, &pool, &shortlist)?];
    if builds_cages {
        list_cages(context, &screening, &pool, &shortlist)?;
    } else {
        let mut results = context.writer(Part::Results);
        for (rank, &pick) in (1..).zip(&shortlist.picks) {
            results.lines()?.push(&ranked(&screening, &pool, &shortlist, rank, pick));
        }
        chunks.push(results.finish());
    }

    let summary = ScreeningSummary {
        amines: pool.amines.len() as u64,
        aldehydes: pool.aldehydes.len() as u64,
        duplicates: pool.duplicates.len() as u64,
        rejected,
        pairs: pool.pairs(),
        selected: shortlist.selections[0].selected,
        cutoff: shortlist.selections[0].cutoff,
        histogram: pool.histogram(),
        models: screening.models.clone(),
        overlaps: shortlist.overlaps(),
        selections: (shortlist.selections.into_iter())
            .map(|selection| SelectionOutcome { selection, cages: None })
            .collect(),
        cages: None,
    };
    let mut warnings = pool.warnings;
    if summary.pairs == 0 {
        let detail = "The input lacks a usable amine or aldehyde. The precursor report says why.";
        warnings.push(Warning::new("no_pairs", detail));
    }
    let pairs = shortlist.picks.len() as u64;
    let completion = Completion::new(move |record| {
        record.job.summary = Some(Summary::Screening(summary.into()));
        record.job.warnings.extend(warnings);
        if builds_cages {
            record.plan_cages(pairs);
        }
    });
    Ok(completion.with(chunks))
}

fn ranked<'a>(
    screening: &Screening,
    pool: &'a Pool,
    shortlist: &'a Shortlist,
    rank: u64,
    pick: Pick,
) -> RankedPair<'a> {
    let [amine, aldehyde] = pool.partners(pick).map(|side| side.partner());
    let (cage_formula, cage_mass) = screening.cage_formula(pool, pick);
    let selected_by =
        (shortlist.selections.len() > 1).then(|| shortlist.names(pick.selections).collect());
    let difficulty = pool.difficulty(pick, 0);
    RankedPair { rank, difficulty, amine, aldehyde, cage_formula, cage_mass, selected_by }
}

fn list_cages(
    context: &Context,
    screening: &Screening,
    pool: &Pool,
    shortlist: &Shortlist,
) -> Result<(), JobError> {
    let mut numbers = 0..;
    for picks in shortlist.picks.chunks(OUTPUT_ROWS) {
        let cages = picks.iter().zip(&mut numbers).map(|(&pick, number)| {
            let [amine, aldehyde] = pool.partners(pick).map(|side| side.first.smiles.clone());
            let request = CagePair { aldehyde, amine, topology: Some(screening.topology) };
            Ok(NewCage {
                number,
                selections: pick.selections,
                request: serde_json::to_string(&Ok::<_, InputError>(request))?,
                pair: serde_json::to_string(&ranked(screening, pool, shortlist, number + 1, pick))?,
            })
        });
        let cages = cages.collect::<serde_json::Result<Vec<_>>>()?;
        wait(context.jobs.store.add_cages(&context.step.job, &cages))?;
    }
    Ok(())
}

/// The drafted report, with each merged row pointing at the first row of its structure.
fn write_report(context: &Context, pool: &Pool) -> Result<Chunk, JobError> {
    let mut report = context.writer(Part::Precursors);
    let mut rows = 1..;
    for lines in context.read_all(Part::Draft) {
        for (line, row) in lines?.iter().zip(&mut rows) {
            match pool.duplicates.get(&row) {
                Some(first) => {
                    report.lines()?.push_joined(line, &format!(r#"{{"duplicate_of":{first}}}"#))
                }
                None => report.lines()?.push_line(line),
            }
        }
    }
    Ok(report.finish())
}

fn write_order(context: &Context, pool: &Pool, shortlist: &Shortlist) -> Result<Chunk, JobError> {
    let mut needed: Vec<OrderRow> = Vec::new();
    let mut places = [vec![None; pool.amines.len()], vec![None; pool.aldehydes.len()]];
    for (best_rank, &pick) in (1..).zip(&shortlist.picks) {
        for (side, at) in [pick.amine, pick.aldehyde].into_iter().enumerate() {
            let place = *places[side][at as usize].get_or_insert_with(|| {
                let precursor = pool.partners(pick)[side];
                let (role, mass) = (precursor.first.role, precursor.first.mass);
                needed.push(OrderRow {
                    role,
                    precursor: precursor.partner(),
                    mass,
                    pairs: 0,
                    best_rank,
                });
                needed.len() - 1
            });
            needed[place].pairs += 1;
        }
    }
    let mut order = context.writer(Part::Order);
    for row in &needed {
        order.lines()?.push(row);
    }
    Ok(order.finish())
}
