//! `train`: fit a model, then install it or write it to a file.

use std::{path::PathBuf, time::Duration};

use anyhow::bail;

use super::{models, output};
use crate::{
    ml::{artifact::Artifact, card::Recipe},
    scoring::{registry, scorer::name_of},
    settings::Settings,
    train::{self, TrainOptions},
};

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
        anyhow::ensure!(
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
            progress: output::progress_bar(),
        })
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The recipe to follow
    model: Recipe,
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
    let id = args.id.unwrap_or_else(|| format!("{}-local", name_of(&args.model)));
    if args.output.is_none() {
        registry::check_installable(&id)?;
    }
    let options = args.data.options(id, args.search.map(Duration::from_secs))?;
    let file = match args.model {
        Recipe::Synthnn => {
            let largest = args.max_coefficient.unwrap_or(train::compositions::MAX_COEFFICIENT);
            train::compositions::train_synthnn(largest, &options)?
        }
        _ if args.max_coefficient.is_some() => bail!("--max-coefficient is for synthnn only"),
        Recipe::SynthnnPlus | Recipe::Ehull => train::compositions::train(args.model, &options)?,
        Recipe::MpscorePlus | Recipe::Mpscore | Recipe::Sascore => {
            train::molecules::train(args.model, &options)?
        }
        Recipe::SynthnnPublished | Recipe::Scscore => {
            bail!("its authors trained it; install it with `models fetch`")
        }
    };
    options.progress.finish_and_clear();
    for (metric, value) in &Artifact::open(&file)?.card.metrics {
        eprintln!("{metric}: {value:.4}");
    }
    match args.output {
        Some(path) => output::write_file(&path, |out| Ok(out.write_all(&file)?)),
        None => models::install(file, settings),
    }
}
