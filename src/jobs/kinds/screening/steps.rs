//! A screening's steps: assess the rows a chunk at a time, then merge them and pick the pairs.

use synthscore_chem::diagnostic::{InputError, Warning};
use synthscore_core::scoring::{
    cage::CagePair,
    item::Item,
    screening::{Candidates, Pick, Pool, Screening, Shortlist},
};

use super::rows::{Merged, OrderRow, RankedPair, ReportRow, ScreeningSummary, SelectionOutcome};
use crate::{
    jobs::{
        JobError,
        context::{Context, OUTPUT_ROWS},
        kinds::{cage_summary::CageSummary, cages},
        lines::Lines,
        store::{Chunk, Completion, NewCage, Part},
    },
    store::wait,
};

pub(super) fn assess(context: &Context, screening: &Screening) -> Result<Completion, JobError> {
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

pub(super) fn select(
    context: &Context,
    screening: &Screening,
    builds_cages: bool,
) -> Result<Completion, JobError> {
    let mut candidates = Candidates::default();
    for lines in context.read_all(Part::Candidates) {
        lines?.parse()?.into_iter().try_for_each(|row| candidates.push(row))?;
    }
    let rejected = context.spec.input.rows - candidates.len() as u64;
    let pool = screening.merge(candidates);
    let shortlist = screening.shortlist(&pool)?;

    let mut chunks = vec![write_report(context, &pool)?, write_order(context, &pool, &shortlist)?];
    if builds_cages {
        list_cages(context, screening, &pool, &shortlist)?;
    } else {
        let mut results = context.writer(Part::Results);
        for (rank, &pick) in (1..).zip(&shortlist.picks) {
            results.lines()?.push(&ranked(screening, &pool, &shortlist, rank, pick));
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
        record.job.set_summary(&summary);
        record.job.warnings.extend(warnings);
        if builds_cages {
            record.extend(cages::plan(pairs), pairs);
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
            let [amine, aldehyde] = pool.partners(pick).map(|side| side.smiles().to_owned());
            let request = CagePair { aldehyde, amine, topology: Some(screening.topology) };
            Ok(NewCage {
                number,
                selections: pick.selections,
                request: serde_json::to_string(&Ok::<_, InputError>(request))?,
                pair: serde_json::to_string(&ranked(screening, pool, shortlist, number + 1, pick))?,
            })
        });
        let cages = cages.collect::<serde_json::Result<Vec<_>>>()?;
        wait(context.store.add_cages(&context.step.job, &cages))?;
    }
    Ok(())
}

/// The drafted report, with each merged row pointing at the first row of its structure.
fn write_report(context: &Context, pool: &Pool) -> Result<Chunk, JobError> {
    let mut report = context.writer(Part::Precursors);
    let mut rows = 1..;
    for lines in context.read_all(Part::Draft) {
        for (line, row) in lines?.iter().zip(&mut rows) {
            match pool.duplicate_of(row) {
                Some(duplicate_of) => report
                    .lines()?
                    .push_joined(line, &serde_json::to_string(&Merged { duplicate_of })?),
                None => report.lines()?.push_line(line),
            }
        }
    }
    Ok(report.finish())
}

fn write_order(context: &Context, pool: &Pool, shortlist: &Shortlist) -> Result<Chunk, JobError> {
    let mut order = context.writer(Part::Order);
    for (precursor, pairs, best_rank) in pool.needed(&shortlist.picks) {
        let (role, mass) = (precursor.role(), precursor.mass());
        let precursor = precursor.partner_with_all_ids();
        order.lines()?.push(&OrderRow { role, precursor, mass, pairs, best_rank });
    }
    Ok(order.finish())
}

pub(super) fn tally(context: &Context) -> Result<Completion, JobError> {
    let cages = wait(context.store.cage_shapes(&context.step.job))?;
    Ok(Completion::new(move |record| {
        let Some(mut summary) = record.job.summary::<ScreeningSummary>() else { return };
        summary.cages = Some(CageSummary::of(cages.iter().map(|cage| cage.1)));
        for (bit, selection) in summary.selections.iter_mut().enumerate() {
            let held = cages.iter().filter(|cage| cage.0 >> bit & 1 == 1);
            selection.cages = Some(CageSummary::of(held.map(|cage| cage.1)));
        }
        record.job.set_summary(&summary);
    }))
}
