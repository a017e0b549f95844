//! `cage`: one pair in; its cage's figures and structure out.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;
use synthscore_core::scoring::cage::CageOptions;
use synthscore_core::scoring::cage_summary::CageSummary;

use super::{
    Server,
    flags::{CageFlags, choice},
    input,
    output::{self, Output},
    runner::Runner,
};
use crate::{
    jobs::{
        CageFilter,
        kinds::{Listing, cages},
        results::Format,
    },
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Args {
    /// The aldehyde's SMILES
    aldehyde: String,
    /// The amine's SMILES
    amine: String,
    /// Write the structure to this .mol, .sdf or .xyz file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Of the figures; by default a table on a terminal, and CSV elsewhere
    #[arg(long, value_parser = choice::<Format>())]
    format: Option<Format>,
    #[command(flatten)]
    options: CageFlags,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: Args, settings: Settings) -> anyhow::Result<()> {
    let format = args.output.as_deref().map(output::by_extension).transpose()?.flatten();
    let pair = input::json_lines([json!({ "aldehyde": args.aldehyde, "amine": args.amine })])?;
    let runner = Runner::new(args.server.client(&settings)?, settings)?;
    let job = runner.run(&cages::KIND, vec![pair], json!(CageOptions::from(args.options)))?;
    runner.export(
        &job,
        Listing::Results,
        CageFilter::default(),
        &Output { path: None, format: args.format },
    )?;
    let built = job.summary().is_some_and(|cages: CageSummary| cages.built == 1);
    ensure!(built, "the cage cannot be built; the row's `error` says why");
    if let Some(path) = args.output {
        let structure = runner.structure(&job, 1, format.unwrap_or_default())?;
        output::write_file(&path, |out| Ok(out.write_all(structure.as_bytes())?))?;
    }
    Ok(())
}
