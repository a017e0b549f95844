//! A bulk job without the store: rows are read, scored and written as they go by.

use std::{cell::RefCell, io::Write};

use synthscore_core::scoring::registry::Registry;

use super::{
    JobError,
    intake::{Chunker, InputShape, Submission},
    kinds::bulk::{Bulk, BulkSummary},
    lines::Lines,
    results::{Exporter, Format},
};
use crate::{parallel::in_order, settings::Settings};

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
    let shape_so_far = RefCell::new(InputShape::default());
    let read = |submit: &mut dyn FnMut(Lines) -> _| {
        let mut sink = |shape: &InputShape, chunk| {
            shape_so_far.replace(shape.clone());
            submit(chunk)
        };
        let mut chunker = Chunker::new(bulk.kind().list, settings.max_job_rows, &mut sink);
        submission.read(&mut chunker, settings, |_| Ok(()))?;
        chunker.finish()
    };
    let write = |scored: Result<(Lines, BulkSummary), JobError>| {
        let (rows, counts) = scored?;
        // The header waits for the first rows, so that a refused file writes nothing.
        if let Some(out) = out.take() {
            let mut columns = bulk.columns(&shape_so_far.borrow());
            columns.add_constant("model", &scorer.model().id);
            exporter = Some(Exporter::new(format, columns, out)?);
        }
        exporter.as_mut().map_or(Ok(()), |exporter| exporter.write(&rows))?;
        summary += counts;
        progress(summary.scored + summary.errors);
        Ok(())
    };
    let shape = in_order(read, |chunk| bulk.score_chunk(&scorer, &chunk), write)?;
    exporter.map_or(Ok(()), Exporter::finish)?;
    for warning in &shape.warnings {
        // It may quote the file, which must not steer the terminal.
        eprintln!("warning: {}", warning.detail.replace(char::is_control, " "));
    }
    Ok(summary)
}
