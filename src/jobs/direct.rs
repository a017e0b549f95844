//! A bulk job without the store: rows are read, scored and written as they go by.

use std::io::Write;

use rayon::prelude::*;
use synthscore_core::scoring::registry::Registry;
use synthscore_tables::Subject;

use super::{
    JobError,
    intake::{Chunker, Request, Submission},
    job::JobKind,
    lines::Lines,
    results::{Exporter, Format, bulk_columns},
    spec::{BulkOptions, InputShape},
    steps::score_chunk,
    summary::BulkSummary,
};
use crate::settings::Settings;

/// Scores the tables of `submission`, which must hold `options` and ask for no top k.
/// `progress` hears how many rows are done.
pub fn score(
    (subject, options): (Subject, &BulkOptions),
    submission: Submission,
    registry: &Registry,
    settings: &Settings,
    (format, out): (Format, impl Write + Send),
    progress: impl Fn(u64),
) -> Result<BulkSummary, JobError> {
    let scorer = options.scorer(registry, subject)?;
    let mut summary = BulkSummary::default();
    let (mut out, mut exporter) = (Some(out), None);
    let mut score_all = |shape: &InputShape, chunks: Vec<Lines>| {
        // The header waits for the first rows, so that a refused file writes nothing.
        if let Some(out) = out.take() {
            exporter =
                Some(Exporter::new(format, bulk_columns(subject, &options.score, shape), out)?);
        }
        let scored = chunks.par_iter().map(|chunk| score_chunk(&scorer, options.keep(), chunk));
        for (rows, counts) in scored.collect::<Result<Vec<_>, _>>()? {
            exporter.as_mut().map_or(Ok(()), |exporter| exporter.write(&rows))?;
            summary += counts;
        }
        progress(summary.scored + summary.errors);
        Ok::<_, JobError>(())
    };

    let mut waiting = Vec::new();
    let mut gather = |shape: &InputShape, chunk| {
        waiting.push(chunk);
        if waiting.len() < 4 * rayon::current_num_threads() {
            Ok(())
        } else {
            score_all(shape, std::mem::take(&mut waiting))
        }
    };
    let mut chunker = Chunker::new(JobKind::bulk(subject), settings, &mut gather);
    submission.read(&mut chunker, settings, |_: &Request| Ok(()))?;
    let shape = chunker.finish()?;
    score_all(&shape, waiting)?;
    exporter.map_or(Ok(()), Exporter::finish)?;
    Ok(summary)
}
