//! The user's own lists. A row that cannot be read is left out, and the user is told.

use std::{fs::File, path::Path};

use anyhow::Context;
use synthscore_chem::{composition::Reduced, formula};
use synthscore_tables::{ReadOptions, Row, Subject, TableReader, labelled, parse_number};

use super::data::Energy;
use crate::train::TrainOptions;

const MAX_BYTES: u64 = 1 << 30;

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

pub fn energies(options: &TrainOptions) -> anyhow::Result<Vec<Energy>> {
    let shown = options.data.display();
    let file = File::open(&options.data).with_context(|| format!("cannot read {shown}"))?;
    let read = ReadOptions::new(Subject::Formula, MAX_BYTES);
    let mut reader = TableReader::open(file, &read).with_context(|| shown.to_string())?;
    let input = reader.layout().input;
    let column =
        reader.layout().columns.iter().position(|name| name.to_lowercase().contains("hull"));
    let column = column.with_context(|| format!("{shown} has no column `ehull`, in eV/atom"))?;
    anyhow::ensure!(
        !reader.layout().columns[column].to_lowercase().contains("mev"),
        "{shown} has energies in meV/atom, and training needs eV/atom"
    );
    let (mut rows, mut left_out, mut row) = (Vec::new(), Vec::new(), Row::default());
    while reader.read_row(&mut row)? {
        let energy = || {
            row.error.as_ref().map_or(Ok(()), |error| Err(error.to_string()))?;
            let ehull = parse_number(&row.cells[column]);
            let ehull =
                ehull.ok_or_else(|| format!("line {}: the energy is not a number", row.line))?;
            // A row under the hull of its rivals is on the hull that includes it.
            Ok(Energy {
                composition: composition(&row.cells[input], row.line)?,
                ehull: ehull.max(0.0),
            })
        };
        match energy() {
            Ok(energy) => rows.push(energy),
            Err(cause) => left_out.push(cause),
        }
    }
    tell(&options.data, &left_out, options);
    Ok(rows)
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
