//! `models`: list the models, and install an author's published weights.

use std::{fs, io::Read, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use synthscore_core::{
    ml::card::Card,
    models::{self, ModelKind, Published},
    scoring::registry::Registry,
};

use super::{Server, output::Output};
use crate::{
    api::models::{ModelCard, ModelList},
    backend::Backend,
    jobs::results::{Columns, columns},
    settings::Settings,
};

/// No published file comes near this.
const MAX_DOWNLOAD_BYTES: u64 = 256 << 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the models with their cards
    List {
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        server: Server,
    },
    /// Download and install an author's weights, from a pinned commit
    Fetch {
        #[arg(value_parser = published_parser())]
        id: &'static Published,
        /// A mirror: the URL of a folder with the same files
        #[arg(long, value_name = "URL")]
        from: Option<String>,
    },
    /// Install an author's weights from a folder
    Import {
        #[arg(value_parser = published_parser())]
        id: &'static Published,
        folder: PathBuf,
    },
    /// Install a model file that `train -o` wrote
    Install { file: PathBuf },
}

/// Parses the id of a kind of model that `fits`, and lists them in the help.
pub fn kind_parser(
    fits: fn(&ModelKind) -> bool,
) -> impl TypedValueParser<Value = &'static ModelKind> {
    let ids = models::kinds().filter(|kind| fits(kind)).map(|kind| kind.id);
    PossibleValuesParser::new(ids).map(|id| models::kind(&id).expect("it is listed"))
}

fn published_parser() -> impl TypedValueParser<Value = &'static Published> {
    kind_parser(|kind| kind.published().is_some())
        .map(|kind| kind.published().expect("it is listed"))
}

pub fn run(command: Command, settings: Settings) -> anyhow::Result<()> {
    match command {
        Command::List { output, server } => {
            let list = match server.client(&settings)? {
                Some(client) => client.models()?,
                None => ModelList::from(&Registry::load(&settings.models_dir())?),
            };
            let mut table = Columns::new(&[]);
            columns!(table, Card: id);
            columns!(table, ModelCard: field, default);
            columns!(table, Card: threshold, description);
            columns!(table, ModelCard: sha256);
            output.write_rows(table, list.models)
        }
        Command::Fetch { id, from } => {
            install(download(id, from.as_deref().unwrap_or(id.url))?, settings)
        }
        Command::Import { id, folder } => install(id.import_folder(&folder)?, settings),
        Command::Install { file } => install(
            fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?,
            settings,
        ),
    }
}

fn download(id: &Published, folder: &str) -> anyhow::Result<Vec<u8>> {
    let http = reqwest::blocking::Client::builder().timeout(Duration::from_secs(600)).build()?;
    id.import(|name| {
        let answer = http.get(format!("{}/{name}", folder.trim_end_matches('/'))).send()?;
        let mut file = Vec::new();
        answer.error_for_status()?.take(MAX_DOWNLOAD_BYTES).read_to_end(&mut file)?;
        Ok(file)
    })
}

/// Installs into the database if there is one, and else into the data directory.
pub fn install(file: Vec<u8>, settings: Settings) -> anyhow::Result<()> {
    let model = models::load_installable(&file)?;
    let id = &model.card.id;
    if settings.database_url.is_some() {
        let registry = Registry::load(&settings.models_dir())?;
        super::runtime()?.block_on(async {
            let backend =
                Backend::start(registry, Arc::new(Settings { workers: 0, ..settings })).await?;
            backend.models.install(file).await?;
            backend.stop().await;
            anyhow::Ok(())
        })?;
        eprintln!(
            "Installed {id} in the database. Every replica and worker serves it within seconds."
        );
    } else {
        settings.create_data_dir()?;
        let folder = settings.models_dir();
        models::save(&folder, &model, &file)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        eprintln!(
            "Installed {id} in {}. A running service loads it at its next start.",
            folder.display()
        );
    }
    Ok(())
}
