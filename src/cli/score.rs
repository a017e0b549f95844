//! `score`: literals, files or standard input in; the same rows with their scores out.

use std::path::Path;

use serde_json::json;

use super::{
    Outcome, Server, input,
    output::{self, Output},
    runner::Runner,
};
use crate::{
    jobs::{
        CageFilter, direct,
        intake::{Submission, TableOptions, Upload},
        job::JobKind,
        results::Listing,
        spec::{BulkOptions, Keep},
        summary::Summary,
    },
    scoring::{registry::Registry, scorer::ScoreOptions},
    settings::Settings,
    tables::Subject,
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    #[value(alias = "composition", alias = "formulas")]
    Compositions,
    Smiles,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "WHAT")]
    what: What,
    /// Formulas or SMILES, files of them, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    score: ScoreOptions,
    #[command(flatten)]
    keep: Keep,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    server: Server,
}

pub fn run(mut args: Args, settings: Settings) -> anyhow::Result<Outcome> {
    args.output.format()?;
    let subject = match args.what {
        What::Compositions => Subject::Formula,
        What::Smiles => Subject::Smiles,
    };
    let kind = JobKind::bulk(subject);
    if !args.inputs.iter().any(|input| input::names_a_file(input)) {
        args.table = TableOptions { column: Some("input".into()), ..TableOptions::default() };
    }
    let uploads = tables(
        &args.inputs,
        args.table.column.as_deref().unwrap_or(kind.list().field()),
        &settings,
    )?;
    let bulk = BulkOptions { score: args.score, keep: Some(args.keep) };
    let options = input::joined(&bulk, &args.table)?;

    let client = args.server.client(&settings)?;
    let summary = if client.is_none() && args.keep.top_k.is_none() {
        let registry = Registry::load(&settings.models_dir())?;
        let submission =
            Submission::Tables { uploads, options: Some(input::json_lines([options])?.file) };
        args.output.write(|format, out| {
            let bar = output::progress_bar().with_message("rows");
            Ok(direct::score(
                (subject, &bulk),
                submission,
                &registry,
                &settings,
                (format, out),
                |rows| bar.set_position(rows),
            )?)
        })?
    } else {
        let runner = Runner::new(client.clone(), settings)?;
        let job = runner.run(kind, uploads, options)?;
        runner.export(&job, Listing::Results, CageFilter::default(), &args.output)?;
        client.map_or(Ok(()), |client| client.delete(&job.id))?;
        let Some(Summary::Bulk(summary)) = job.summary else {
            anyhow::bail!("the job has no summary")
        };
        summary
    };
    if summary.errors == 0 {
        return Ok(Outcome::Done);
    }
    eprintln!(
        "{} of {} rows could not be scored.",
        summary.errors,
        summary.errors + summary.scored
    );
    Ok(Outcome::RowErrors)
}

/// Each file is a table, and so is each run of literals, under the heading `column`.
fn tables(inputs: &[String], column: &str, settings: &Settings) -> anyhow::Result<Vec<Upload>> {
    let runs = inputs.chunk_by(|a, b| !input::names_a_file(a) && !input::names_a_file(b));
    let table = |run: &[String]| match input::names_a_file(&run[0]) {
        true => input::open(Path::new(&run[0]), settings),
        false => Ok(input::json_lines(run.iter().map(|literal| json!({ column: literal })))?),
    };
    runs.map(table).collect()
}
