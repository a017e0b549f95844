//! A screening's steps: assess the rows a chunk at a time, then merge them and pick the pairs.

use rayon::prelude::*;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    item::Item,
    screening::{Bottles, Candidates, Pick, Pool, Rows, Screening, ScreeningSummary},
};

use super::is_small;
use crate::{
    jobs::{
        JobError,
        context::{Context, OUTPUT_ROWS},
        kinds::cages,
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
        let (line, candidate) = screening.assess(&item);
        report.push_line(&line);
        candidate.inspect(|candidate| candidates.push(candidate));
    }
    let rows = input.rows() as u64;
    let completion = Completion::new(move |record| record.job.progress.done += rows);
    Ok(completion.with([
        Chunk::new(Part::Draft, number, &report),
        Chunk::new(Part::Candidates, number, &candidates),
    ]))
}

/// A job's merged precursors, with the rest of what its listings are made from.
pub(super) struct Merged<'a> {
    context: &'a Context<'a>,
    pub pool: Pool,
    /// A small job's input and drafted report. A large one's stay in the store.
    held: Option<(Vec<Lines>, Vec<String>)>,
}

impl<'a> Merged<'a> {
    pub fn new(context: &'a Context, screening: &Screening) -> Result<Self, JobError> {
        let mut candidates = Candidates::default();
        if !is_small(&context.spec.input) {
            for lines in context.read_all(Part::Candidates) {
                lines?.parse()?.into_iter().try_for_each(|row| candidates.push(row))?;
            }
            return Ok(Self { context, pool: screening.merge(candidates), held: None });
        }
        let input = context.read_all(Part::Input).collect::<Result<Vec<_>, _>>()?;
        let (mut draft, keep_going) = (Vec::new(), context.keep_going());
        let items: serde_json::Result<Vec<Vec<Item>>> =
            input.par_iter().map(Lines::parse).collect();
        for items in &items? {
            keep_going().then_some(()).ok_or(JobError::Stopped)?;
            for (line, candidate) in screening.assess_all(items) {
                draft.push(line);
                candidate.map(|candidate| candidates.push(candidate)).transpose()?;
            }
        }
        Ok(Self { context, pool: screening.merge(candidates), held: Some((input, draft)) })
    }

    pub fn bottles(
        &'a self,
        screening: &'a Screening,
        picks: &[Pick],
    ) -> Result<Bottles<'a>, JobError> {
        let (mut bottles, mut rows) = (Bottles::new(screening, &self.pool, picks), 1..);
        let mut offer = |lines: &Lines| {
            for (line, row) in lines.iter().zip(&mut rows) {
                if bottles.wants(row) {
                    bottles.offer(row, &serde_json::from_str(line)?)?;
                }
            }
            Ok::<_, JobError>(())
        };
        match &self.held {
            Some((input, _)) => input.iter().try_for_each(offer)?,
            None => self.context.read_all(Part::Input).try_for_each(|lines| offer(&lines?))?,
        }
        Ok(bottles)
    }

    /// The drafted report, with each merged row pointing at the first row of its structure.
    pub fn write_report(&self) -> Result<Vec<Chunk>, JobError> {
        let (mut report, mut row) = (self.context.writer(Part::Precursors), 0);
        let mut write = |line: &str| {
            row += 1;
            report.lines().map(|lines| lines.push_line(&self.pool.reported(row, line)))
        };
        match &self.held {
            Some((_, draft)) => draft.iter().try_for_each(|line| write(line))?,
            None => (self.context.read_all(Part::Draft))
                .try_for_each(|lines| lines?.iter().try_for_each(&mut write))?,
        }
        Ok(report.finish())
    }
}

pub(super) fn select(
    context: &Context,
    screening: &Screening,
    builds_cages: bool,
) -> Result<Completion, JobError> {
    let merged = Merged::new(context, screening)?;
    let (pool, input_rows) = (&merged.pool, context.spec.input.rows);
    let shortlist = &screening.shortlist(pool)?;
    let bottles = &merged.bottles(screening, &shortlist.picks)?;
    let rows = Rows { screening, pool, shortlist, bottles };

    let mut chunks = merged.write_report()?;
    chunks.extend(context.writer(Part::Order).write_all(rows.order())?);
    if builds_cages {
        for (picks, first) in shortlist.picks.chunks(OUTPUT_ROWS).zip((0..).step_by(OUTPUT_ROWS)) {
            wait(context.store.add_cages(&context.step.job, &new_cages(rows, picks, first)?))?;
        }
    } else {
        chunks.extend(context.writer(Part::Results).write_all(rows.pairs(&shortlist.picks, 1))?);
    }

    let summary = screening.summary(pool, shortlist, input_rows);
    let mut warnings = pool.warnings.clone();
    warnings.extend(bottles.warning().into_iter().chain(summary.shortfall()));
    let pairs = shortlist.picks.len() as u64;
    let completion = Completion::new(move |record| {
        record.job.progress.done = input_rows;
        record.job.set_summary(&summary);
        record.job.warnings.extend(warnings);
        if builds_cages {
            record.extend(cages::plan(pairs), pairs);
        }
    });
    Ok(completion.with(chunks))
}

/// The cages of `picks`, numbered from `first`.
pub(super) fn new_cages(rows: Rows, picks: &[Pick], first: u64) -> Result<Vec<NewCage>, JobError> {
    let cages = picks.iter().zip(rows.pairs(picks, first + 1)).zip(first..);
    let cages = cages.map(|((&pick, pair), number)| {
        let request = Ok::<_, InputError>(rows.screening.cage_pair(rows.pool, pick));
        let request = serde_json::to_string(&request)?;
        Ok(NewCage { number, selections: pick.selections, request, pair, outcome: None })
    });
    cages.collect()
}

pub(super) fn tally(context: &Context) -> Result<Completion, JobError> {
    let cages = wait(context.store.cage_shapes(&context.step.job))?;
    Ok(Completion::new(move |record| {
        let Some(mut summary) = record.job.summary::<ScreeningSummary>() else { return };
        summary.count_cages(&cages);
        record.job.set_summary(&summary);
    }))
}
