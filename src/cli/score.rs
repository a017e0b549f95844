//! `score`: literals, files or standard input in; the same rows with their scores out.

use synthscore_core::scoring::registry::Registry;
use synthscore_tables::Subject;

use super::{
    Outcome, Server,
    flags::{ScoreFlags, TableFlags},
    input,
    output::{self, Output},
    runner::Runner,
};
use crate::{
    jobs::{
        CageFilter, direct,
        intake::{Submission, TableOptions},
        job::JobKind,
        results::Listing,
        spec::{BulkOptions, Keep},
        summary::Summary,
    },
    settings::Settings,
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
    score: ScoreFlags,
    #[command(flatten)]
    keep: KeepFlags,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
struct KeepFlags {
    /// Keep the k best of the rows that pass the other filters
    #[arg(long, value_name = "K")]
    top_k: Option<u64>,
    /// Keep the rows on the good side of the threshold
    #[arg(long)]
    passing: bool,
    /// Keep the compositions that are not listed as known, which does not make them new
    #[arg(long)]
    not_known: bool,
}

impl From<KeepFlags> for Keep {
    fn from(flags: KeepFlags) -> Self {
        Self { top_k: flags.top_k, passing: Some(flags.passing), not_known: Some(flags.not_known) }
    }
}

pub fn run(args: Args, settings: Settings) -> anyhow::Result<Outcome> {
    args.output.format()?;
    let subject = match args.what {
        What::Compositions => Subject::Formula,
        What::Smiles => Subject::Smiles,
    };
    let kind = JobKind::bulk(subject);
    let mut table = TableOptions::from(args.table);
    let uploads = input::tables(&args.inputs, &mut table, kind.list().field(), &settings)?;
    let bulk = BulkOptions { score: args.score.into(), keep: Some(args.keep.into()) };
    let options = input::joined(&bulk, &table)?;

    let client = args.server.client(&settings)?;
    let summary = if client.is_none() && bulk.keep().top_k.is_none() {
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
