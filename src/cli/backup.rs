//! `backup`: a copy of the data directory that is a data directory itself.

use std::{fs, path::PathBuf};

use anyhow::ensure;
use synthscore_core::models;

use crate::{settings::Settings, store};

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder. To restore, serve with it as --data-dir
    folder: PathBuf,
}

pub fn run(Args { folder }: Args, settings: &Settings) -> anyhow::Result<()> {
    ensure!(settings.database_url.is_none(), "back up PostgreSQL with pg_dump");
    let copy = Settings { data_dir: folder, ..settings.clone() };
    copy.create_data_dir()?;
    ensure!(
        fs::read_dir(&copy.data_dir)?.next().is_none(),
        "{} is not empty",
        copy.data_dir.display()
    );
    let copy_models = || {
        for path in models::installed_paths(&settings.models_dir())? {
            let file = fs::read(path)?;
            models::save(&copy.models_dir(), &models::load_installable(&file)?, &file)?;
        }
        Ok(())
    };
    super::runtime()?.block_on(store::back_up(&settings.data_dir, &copy.data_dir, copy_models))
}
