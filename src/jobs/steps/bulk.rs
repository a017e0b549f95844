//! Bulk jobs: score every row, then keep the best if a top k was asked for.

use serde::Deserialize;
use synthscore_core::scoring::scorer::Scorer;
use synthscore_tables::Subject;

use super::Context;
use crate::jobs::{
    JobError,
    lines::Lines,
    spec::{BulkOptions, Keep},
    store::{Chunk, Completion, Part},
    summary::{BulkSummary, Summary},
};

/// The result rows for one chunk of input.
pub fn score_chunk(
    scorer: &Scorer,
    keep: Keep,
    input: &Lines,
) -> serde_json::Result<(Lines, BulkSummary)> {
    let (mut results, mut summary) = (Lines::default(), BulkSummary::default());
    scorer.score_rows(&input.parse()?, |row| {
        summary.scored += u64::from(row.score.is_some());
        summary.errors += u64::from(row.score.is_none());
        summary.passing += u64::from(row.score.is_some_and(|score| score.passes()));
        if keep.admits(row.score) {
            summary.kept += 1;
            results.push(&row);
        }
    });
    Ok((results, summary))
}

fn options<'a>(context: &'a Context) -> (Subject, &'a BulkOptions) {
    context.spec.options.bulk().expect("only bulk jobs plan these stages")
}

pub(super) fn score(context: &Context) -> Result<Completion, JobError> {
    let (subject, options) = options(context);
    let scorer = options.scorer(&context.registry, subject)?;
    let number = context.step.number;
    let (results, mut summary) =
        score_chunk(&scorer, options.keep(), &context.read(Part::Input, number)?)?;
    let part = if options.keep().top_k.is_some() { Part::Draft } else { Part::Results };
    let completion = Completion::new(move |record| {
        if let Some(Summary::Bulk(so_far)) = record.job.summary {
            summary += so_far;
        }
        record.job.progress.done = summary.scored + summary.errors;
        record.job.summary = Some(Summary::Bulk(summary));
    });
    Ok(completion.with([Chunk::new(part, number, &results)]))
}

#[derive(Deserialize)]
struct Ranked {
    synthesizability: Option<f64>,
    difficulty: Option<f64>,
}

/// Two passes, so that only one number a row is held. Ties go to the earlier row.
pub(super) fn trim(context: &Context) -> Result<Completion, JobError> {
    let mut badness = Vec::new();
    for lines in context.read_all(Part::Draft) {
        context.check_wanted()?;
        let rows = lines?.parse::<Ranked>()?.into_iter();
        badness
            .extend(rows.map(|row| row.difficulty.unwrap_or(-row.synthesizability.unwrap_or(0.0))));
    }
    let mut best: Vec<usize> = (0..badness.len()).collect();
    let k = options(context).1.keep().top_k.unwrap_or(u64::MAX).min(best.len() as u64) as usize;
    if k < best.len() {
        best.select_nth_unstable_by(k, |&a, &b| badness[a].total_cmp(&badness[b]).then(a.cmp(&b)));
    }
    let mut kept = vec![false; best.len()];
    best[..k].iter().for_each(|&row| kept[row] = true);

    let mut kept = kept.into_iter();
    let mut results = context.writer(Part::Results);
    for lines in context.read_all(Part::Draft) {
        for line in lines?.iter().filter(|_| kept.next() == Some(true)) {
            results.lines()?.push_line(line);
        }
    }
    let completion = Completion::new(move |record| {
        if let Some(Summary::Bulk(summary)) = &mut record.job.summary {
            summary.kept = k as u64;
        }
    });
    Ok(completion.with([results.finish()]))
}
