//! `screen`: catalogues in, ranked pairs out.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use synthscore_core::scoring::{
    cage::CageOptions,
    screening::{DEFAULT_MILLIMOLES, ScreeningOptions, ScreeningSummary, check_millimoles},
};
use synthscore_tables::{ReadOptions, Row, Subject, TableReader};

use super::{
    Outcome, Server,
    flags::{CageFlags, TableFlags},
    input,
    output::Output,
    runner::Runner,
    screen_flags::{FilterFlags, GoalFlags, ScreeningFlags},
};
use crate::{
    jobs::{
        CageFilter,
        intake::TableOptions,
        kinds::{Listing, screening},
        results::Format,
    },
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Args {
    /// Tables of precursors, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// Also write every input row, with its role and score or why it was left out
    #[arg(long, value_name = "FILE")]
    precursors: Option<PathBuf>,
    /// Also write the distinct precursors that the pairs need
    #[arg(long, value_name = "FILE")]
    order: Option<PathBuf>,
    /// Also write what to weigh out for each cage
    #[arg(long, value_name = "FILE")]
    weigh_out: Option<PathBuf>,
    /// The amount of each cage in the weigh-out
    #[arg(long, value_name = "MMOL", default_value_t = DEFAULT_MILLIMOLES, requires = "weigh_out")]
    millimoles: f64,
    /// Also write every cage that the goal built, whether or not it meets the goal
    #[arg(long, value_name = "FILE", requires = "goal")]
    tried: Option<PathBuf>,
    #[command(flatten)]
    options: ScreeningFlags,
    /// Precursors on the shelf, which get difficulty 0: ids, SMILES, or tables of molecules
    #[arg(long, value_delimiter = ',', value_name = "ENTRIES")]
    in_stock: Vec<String>,
    #[command(flatten)]
    table: TableFlags,
    /// The column of given difficulties; by default one headed `difficulty`
    #[arg(long, value_name = "NAME")]
    difficulty_column: Option<String>,
    #[command(flatten)]
    server: Server,
    /// Build each pair's cage; --effort, --topology and --seed imply it
    #[arg(long, help_heading = "Cages")]
    cages: bool,
    #[command(flatten, next_help_heading = "Cages")]
    cage: Option<CageFlags>,
    #[command(flatten, next_help_heading = "Cages")]
    goal: GoalFlags,
    #[command(flatten, next_help_heading = "Cages")]
    filter: FilterFlags,
}

pub fn run(args: Args, settings: Settings) -> anyhow::Result<Outcome> {
    let cages = args.cage.map(CageOptions::from).or(args.cages.then(CageOptions::default));
    let filter = CageFilter::from(args.filter);
    let goal = args.goal.within(filter);
    let needs_cages = args.output.format()? == Format::Sdf || filter != CageFilter::default();
    let builds_cages = cages.is_some() || goal.is_some();
    ensure!(builds_cages || !needs_cages, "SDF, sorting and filtering need --cages or --goal");
    check_millimoles(args.millimoles)?;
    let extras = [
        (Listing::Precursors, args.precursors),
        (Listing::Order, args.order),
        (Listing::WeighOut(args.millimoles), args.weigh_out),
        (Listing::Tried, args.tried),
    ];
    let extras: Vec<_> = extras
        .into_iter()
        .filter_map(|(listing, path)| Some((listing, Output::to(path?))))
        .collect();
    extras.iter().try_for_each(|extra| extra.1.format().map(drop))?;

    let mut in_stock = Vec::new();
    for entry in args.in_stock {
        in_stock.extend(if input::names_a_file(&entry) {
            read_stock(Path::new(&entry), &settings)?
        } else {
            vec![entry]
        });
    }
    let options = ScreeningOptions {
        in_stock: (!in_stock.is_empty()).then_some(in_stock),
        cages,
        goal,
        ..args.options.into()
    };
    let options = input::joined(
        options,
        TableOptions { difficulty_column: args.difficulty_column, ..args.table.into() },
    )?;
    let uploads =
        args.files.iter().map(|path| input::open(path, &settings)).collect::<Result<_, _>>()?;

    let runner = Runner::new(args.server.client(&settings)?, settings)?;
    let job = runner.run(&screening::KIND, uploads, options)?;
    for (listing, output) in &extras {
        let is_whole = matches!(listing, Listing::Precursors | Listing::Tried);
        runner.export(
            &job,
            *listing,
            if is_whole { CageFilter::default() } else { filter },
            output,
        )?;
    }
    runner.export(&job, Listing::Results, filter, &args.output)?;
    let summary: ScreeningSummary = job.summary().context("the job has no summary")?;
    report(&summary);
    ensure!(
        summary.pairs > 0,
        "there are no pairs; --precursors FILE says why each row was left out"
    );
    // A goal's results hold no failed cage.
    let failed_cages = goal.is_none() && summary.cages.is_some_and(|cages| cages.errors > 0);
    Ok(if failed_cages { Outcome::RowErrors } else { Outcome::Done })
}

fn read_stock(path: &Path, settings: &Settings) -> anyhow::Result<Vec<String>> {
    let upload = input::open(path, settings)?;
    let options = ReadOptions {
        identifiers: true,
        ..ReadOptions::new(Subject::Smiles, settings.max_job_bytes)
    };
    let (mut table, mut row, mut smiles) =
        (TableReader::open(upload.file, &options)?, Row::default(), Vec::new());
    while table.read_row(&mut row)? {
        smiles.push(row.cells[table.layout().input].to_owned());
    }
    Ok(smiles)
}

fn report(summary: &ScreeningSummary) {
    let ScreeningSummary { amines, aldehydes, duplicates, rejected, pairs, .. } = summary;
    eprintln!(
        "{amines} amines and {aldehydes} aldehydes make {pairs} pairs. Rows merged: {duplicates}; left out: {rejected}."
    );
    if let Some((goal, built)) = summary.goal.zip(summary.built) {
        return eprintln!("Found {} of {} cages in {built} builds.", summary.selected, goal.count);
    }
    for outcome in &summary.selections {
        let cutoff =
            outcome.selection.cutoff.map(|cutoff| format!(", up to difficulty {cutoff:.4}"));
        let cages = outcome
            .cages
            .as_ref()
            .map(|cages| format!("; {} of {} cages persistent", cages.persistent, cages.built));
        let (name, selected) = (&outcome.selection.name, outcome.selection.selected);
        eprintln!(
            "{name}: {selected} pairs{}{}.",
            cutoff.unwrap_or_default(),
            cages.unwrap_or_default()
        );
    }
    for overlap in &summary.overlaps {
        eprintln!("{} share {} pairs.", overlap.selections.join(" and "), overlap.pairs);
    }
}
