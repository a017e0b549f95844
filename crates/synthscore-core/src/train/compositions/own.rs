//! The user's own lists. A row that cannot be read is left out, and the user is told.

use std::path::Path;

use synthscore_chem::{composition::Reduced, formula};
use synthscore_tables::{Subject, labelled};

use crate::train::TrainOptions;

/// The formulas that are listed as made, and those that are labelled otherwise.
pub fn formulas(options: &TrainOptions) -> anyhow::Result<[Vec<Reduced>; 2]> {
    let table = labelled::read(&options.data, Subject::Formula, options.label_column.as_deref())?;
    let mut left_out: Vec<_> = table.unreadable.iter().map(ToString::to_string).collect();
    let (mut made, mut others) = (Vec::new(), Vec::new());
    for example in table.examples {
        match composition(&example.input, example.line) {
            Ok(row) if example.good => made.push(row),
            Ok(row) => others.push(row),
            Err(cause) => left_out.push(cause),
        }
    }
    tell(&options.data, &left_out, options);
    Ok([made, others])
}

fn composition(text: &str, line: u64) -> Result<Reduced, String> {
    let parsed = formula::parse(text).map_err(|error| format!("line {line}: {error}"))?;
    Ok(parsed.composition.reduced())
}

pub fn tell(file: &Path, left_out: &[String], options: &TrainOptions) {
    if let Some(first) = left_out.first() {
        let (file, rows) = (file.display(), left_out.len());
        options
            .progress
            .suspend(|| eprintln!("{file}: left out {rows} unreadable rows; the first: {first}"));
    }
}
