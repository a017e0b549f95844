//! `train`: fit a model, then install it or write it to a file.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, ensure};
use synthscore_core::{
    ml::artifact::Artifact,
    models::{self, ModelKind},
    train::TrainOptions,
};

use super::{
    models::{install, kind_parser},
    output,
};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Data {
    /// A folder of data sets in the reference layout, or your own file
    #[arg(long, value_name = "PATH", env = "REFERENCE_DATA", default_value = "../shared/data")]
    pub data: PathBuf,
    /// In your own file, the column that says made or easy
    #[arg(long, value_name = "NAME")]
    pub label_column: Option<String>,
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

impl Data {
    pub fn options(&self, id: String, search: Option<Duration>) -> anyhow::Result<TrainOptions> {
        ensure!(
            self.data.exists(),
            "there is no {}; give your data with --data",
            self.data.display()
        );
        Ok(TrainOptions {
            data: self.data.clone(),
            label_column: self.label_column.clone(),
            id,
            seed: self.seed,
            search,
            max_coefficient: None,
            progress: output::progress_bar(),
        })
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The kind of model
    #[arg(value_parser = kind_parser(|kind| kind.trainer().is_some()))]
    model: &'static ModelKind,
    #[command(flatten)]
    data: Data,
    /// The id to serve it under [default: MODEL-local]
    #[arg(long)]
    id: Option<String>,
    /// Search the hyperparameters first, for about this many seconds
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "300")]
    search: Option<u64>,
    /// For synthnn, the largest coefficient of a decoy [default: 20]
    #[arg(long, value_name = "N")]
    max_coefficient: Option<u32>,
    /// Write the model to this file instead of installing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, settings: Settings) -> anyhow::Result<()> {
    let id = args.id.unwrap_or_else(|| format!("{}-local", args.model.id));
    if args.output.is_none() {
        models::check_installable(&id)?;
    }
    let max_coefficient = args.max_coefficient;
    ensure!(
        max_coefficient.is_none() || args.model.id == "synthnn",
        "--max-coefficient is for synthnn only"
    );
    let options = args.data.options(id, args.search.map(Duration::from_secs))?;
    let options = TrainOptions { max_coefficient, ..options };
    let file = args.model.trainer().context("this model is not trained here")?(&options)?;
    options.progress.finish_and_clear();
    for (metric, value) in &Artifact::open(&file)?.card.metrics {
        eprintln!("{metric}: {value:.4}");
    }
    match args.output {
        Some(path) => output::write_file(&path, |out| Ok(out.write_all(&file)?)),
        None => install(file, settings),
    }
}
