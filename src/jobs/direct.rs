//! A bulk job without the store: rows are read, scored and written as they go by.

use std::io::Write;

use rayon::prelude::*;
use synthscore_core::scoring::registry::Registry;

use super::{
    JobError,
    intake::{Chunker, InputShape, Submission},
    kinds::bulk::{Bulk, BulkSummary},
    lines::Lines,
    results::{Exporter, Format},
};
use crate::settings::Settings;

/// Scores the tables of `submission`, whose options say only how to read them. `bulk` must not compare rows.
/// `progress` hears how many rows are done.
pub fn score(
    bulk: &Bulk,
    submission: Submission,
    registry: &Registry,
    settings: &Settings,
    (format, out): (Format, impl Write + Send),
    progress: impl Fn(u64),
) -> Result<BulkSummary, JobError> {
    let scorer = bulk.scorer(registry)?;
    let mut summary = BulkSummary::default();
    let (mut out, mut exporter) = (Some(out), None);
    let mut score_all = |shape: &InputShape, chunks: Vec<Lines>| {
        // The header waits for the first rows, so that a refused file writes nothing.
        if let Some(out) = out.take() {
            let mut columns = bulk.columns(shape);
            columns.add_constant("model", &scorer.model().id);
            exporter = Some(Exporter::new(format, columns, out)?);
        }
        let scored = chunks.par_iter().map(|chunk| bulk.score_chunk(&scorer, chunk));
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
    let mut chunker = Chunker::new(bulk.kind().list, settings.max_job_rows, &mut gather);
    submission.read(&mut chunker, settings, |_| Ok(()))?;
    let shape = chunker.finish()?;
    score_all(&shape, waiting)?;
    exporter.map_or(Ok(()), Exporter::finish)?;
    for warning in &shape.warnings {
        // It may quote the file, which must not steer the terminal.
        eprintln!("warning: {}", warning.detail.replace(char::is_control, " "));
    }
    Ok(summary)
}
