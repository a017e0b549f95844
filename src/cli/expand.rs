//! `expand`: widen a set of molecules for labelling, by exchanging their functional groups.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::value::RawValue;
use synthscore_core::scoring::{
    item::{Item, List},
    structures,
};

use super::{
    Outcome,
    flags::TableFlags,
    input,
    output::{self, Output},
};
use crate::{
    jobs::{
        intake::{Chunker, InputShape, Submission, TableOptions},
        lines::Lines,
        results::{Columns, Exporter, columns},
    },
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Args {
    /// SMILES, files of them, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    table: TableFlags,
}

#[derive(Serialize)]
struct Row<'a> {
    smiles: &'a str,
    /// The first input that gave this structure, which may be the structure itself.
    parent: &'a str,
    parent_id: Option<&'a RawValue>,
}

/// Writes each structure once: an input, then those made from it.
pub fn run(args: Args, settings: &Settings) -> anyhow::Result<Outcome> {
    args.output.format()?;
    let mut table = TableOptions::from(args.table);
    let uploads = input::tables(&args.inputs, &mut table, "smiles", settings)?;
    let options = Some(input::json_lines([serde_json::to_value(&table)?])?.file);
    let (mut written, mut errors) = (HashSet::new(), 0);
    let read = args.output.write(|format, out| {
        let mut table = Columns::new(&[]);
        columns!(table, Row: smiles, parent, parent_id as Text);
        let mut exporter = Exporter::new(format, table, out)?;
        let mut expand_chunk = |_: &InputShape, lines: Lines| {
            let (items, mut rows) = (lines.parse::<Item>()?, Lines::default());
            let families: Vec<_> = items.par_iter().map(structures::family).collect();
            for (item, family) in items.iter().zip(families) {
                let family = family.unwrap_or_else(|error| {
                    errors += 1;
                    eprintln!(
                        "{}",
                        output::printable(&format!(
                            "row {}: {error}",
                            item.row.unwrap_or_default()
                        ))
                    );
                    Vec::new()
                });
                for smiles in family.iter().filter(|&smiles| written.insert(smiles.clone())) {
                    rows.push(&Row { smiles, parent: &item.input, parent_id: item.id });
                }
            }
            Ok(exporter.write(&rows)?)
        };
        let mut chunker = Chunker::new(List::Smiles, settings.max_job_rows, &mut expand_chunk);
        Submission::Tables { uploads, options }.read(&mut chunker, settings, |_| Ok(()))?;
        let read = chunker.finish()?.rows;
        exporter.finish()?;
        Ok(read)
    })?;
    eprintln!("{} of {read} rows gave {} distinct molecules.", read - errors, written.len());
    Ok(if errors == 0 { Outcome::Done } else { Outcome::RowErrors })
}
