//! `score`: literals, files or standard input in; the same rows with their scores out.

use anyhow::{Context, ensure};
use synthscore_core::scoring::{item::Identifier, registry::Registry};
use synthscore_tables::Subject;

use super::{
    Outcome, Server,
    flags::{ScoreFlags, TableFlags, choice},
    input,
    output::{self, Output},
    recipe_flags::give_notice,
    runner::Runner,
};
use crate::{
    jobs::{
        CageFilter, direct,
        intake::{Submission, TableOptions},
        kinds::{
            Listing,
            bulk::Bulk,
            shortlist::{Keep, Sort},
        },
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
    /// Formulas, or SMILES, names and CAS numbers; files of them; or - for standard input
    #[arg(
        required_unless_present = "identifier",
        conflicts_with = "identifier",
        value_name = "INPUT"
    )]
    inputs: Vec<String>,
    /// In place of INPUT, molecules by name, even those that read as SMILES
    #[arg(long, num_args = 1.., group = "identifier")]
    name: Vec<String>,
    /// In place of INPUT, molecules by CAS number
    #[arg(long, num_args = 1.., group = "identifier", value_name = "NUMBER")]
    cas: Vec<String>,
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
    /// Keep the first row of each composition or structure, and count the others as its duplicates
    #[arg(long)]
    distinct: bool,
    /// Keep this many of the best compositions of each chemical system
    #[arg(long, value_name = "N")]
    max_per_system: Option<u64>,
    /// Keep the compositions with all of these elements
    #[arg(long, value_delimiter = ',', value_name = "SYMBOLS")]
    require_elements: Option<Vec<String>>,
    /// Keep the compositions with none of these elements
    #[arg(long, value_delimiter = ',', value_name = "SYMBOLS")]
    exclude_elements: Option<Vec<String>>,
    /// By default the rows keep the order of the input
    #[arg(long, value_parser = choice::<Sort>())]
    sort: Option<Sort>,
}

impl From<KeepFlags> for Keep {
    fn from(flags: KeepFlags) -> Self {
        Self {
            top_k: flags.top_k,
            passing: Some(flags.passing),
            not_known: Some(flags.not_known),
            distinct: Some(flags.distinct),
            max_per_system: flags.max_per_system,
            require_elements: flags.require_elements,
            exclude_elements: flags.exclude_elements,
            sort: flags.sort,
        }
    }
}

pub fn run(args: Args, settings: Settings) -> anyhow::Result<Outcome> {
    args.output.format()?;
    let subject = match args.what {
        What::Compositions => Subject::Formula,
        What::Smiles => Subject::Smiles,
    };
    let bulk = Bulk { subject, score: args.score.options(&settings)?, keep: args.keep.into() };
    let kind = bulk.kind();
    let (inputs, by) = match (args.name, args.cas) {
        (names, _) if !names.is_empty() => (names, Some(Identifier::Name)),
        (_, numbers) if !numbers.is_empty() => (numbers, Some(Identifier::Cas)),
        _ => (args.inputs, None),
    };
    ensure!(by.is_none() || subject == Subject::Smiles, "--name and --cas are for `score smiles`");
    let mut table = TableOptions { by, ..args.table.into() };
    let uploads = input::tables(&inputs, &mut table, kind.list.field(), &settings)?;
    let options = input::joined(bulk.options(), &table)?;

    let client = args.server.client(&settings)?;
    let summary = if client.is_none() && !bulk.keep.compares_rows() {
        let registry = Registry::load(&settings.models_dir())?;
        let submission =
            Submission::Tables { uploads, options: Some(input::json_lines([options])?.file) };
        args.output.write(|format, out| {
            let bar = output::progress_bar().with_message("rows");
            Ok(direct::score(&bulk, submission, &registry, &settings, (format, out), |rows| {
                bar.set_position(rows)
            })?)
        })?
    } else {
        let runner = Runner::new(client.clone(), settings)?;
        let job = runner.run(kind, uploads, options)?;
        runner.export(&job, Listing::Results, CageFilter::default(), &args.output)?;
        client.map_or(Ok(()), |client| client.delete(&job.id))?;
        job.summary().context("the job has no summary")?
    };
    give_notice(&bulk.score);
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
