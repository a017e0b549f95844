//! Settings: flags, then `SYNTHSCORE_*` variables, then a TOML file, then the defaults.

use std::{
    collections::BTreeMap,
    fs::DirBuilder,
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use config::{Config, ConfigError, Environment, File, FileFormat};
use serde::{Deserialize, Deserializer};

const DEFAULTS: &str = include_str!("../config/default.toml");

/// `config/default.toml` explains each field.
#[derive(Clone, Deserialize)]
pub struct Settings {
    pub listen: String,
    pub data_dir: PathBuf,
    pub database_url: Option<String>,
    pub workers: usize,
    pub api_key: Option<String>,
    #[serde(default)]
    pub api_keys: BTreeMap<String, String>,
    pub share_jobs: bool,
    pub retention_days: Option<f64>,
    #[serde(deserialize_with = "list")]
    pub webhook_hosts: Vec<String>,
    pub webhook_secret: Option<String>,
    pub log: String,
    pub log_format: LogFormat,
    pub max_batch_items: u64,
    pub max_batch_bytes: usize,
    pub max_job_rows: u64,
    pub max_job_bytes: u64,
    pub max_selected_pairs: u64,
    pub max_cages: u64,
    pub max_training_labels: usize,
    pub max_heavy_requests: NonZeroUsize,
    pub max_event_streams: NonZeroUsize,
    pub max_buffered_bytes: usize,
    pub admission_wait_ms: u64,
    pub stall_timeout_s: u64,
    pub min_bytes_per_s: NonZeroU64,
    pub shutdown_grace_s: u64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

/// A list in the file; in a variable, its entries with commas between.
fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum List {
        Entries(Vec<String>),
        Joined(String),
    }
    Ok(match List::deserialize(deserializer)? {
        List::Entries(entries) => entries,
        List::Joined(text) => text.split(',').map(|entry| entry.trim().to_owned()).collect(),
    })
}

/// The library's own message quotes the value, which may be a secret in the wrong place.
fn invalid_setting(error: serde_path_to_error::Error<ConfigError>) -> anyhow::Error {
    let name = error.path().iter().next().map(ToString::to_string).unwrap_or_default();
    match error.inner() {
        ConfigError::NotFound(name) => anyhow!("the setting `{name}` is missing"),
        ConfigError::Type { expected, .. } => {
            anyhow!("the setting `{name}` is invalid: expected {expected}")
        }
        _ => anyhow!("the setting `{name}` is invalid; config/default.toml shows what it takes"),
    }
}

/// The settings that have a flag.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Flags {
    /// A TOML file of settings
    #[arg(long, global = true, value_name = "FILE", env = "SYNTHSCORE_CONFIG")]
    pub config: Option<PathBuf>,
    /// Where jobs and installed models live
    #[arg(long, global = true, value_name = "DIR")]
    pub data_dir: Option<String>,
    /// Keep jobs and installed models in this PostgreSQL database
    #[arg(long, global = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// How many steps of jobs run at once [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    pub workers: Option<u64>,
    #[arg(skip)]
    pub listen: Option<String>,
}

impl Settings {
    pub fn load(flags: &Flags) -> anyhow::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let mut layers = Config::builder()
            .set_default("workers", cores as u64)?
            .add_source(File::from_str(DEFAULTS, FileFormat::Toml));
        if let Some(folders) = directories::ProjectDirs::from("", "", "synthscore") {
            layers = layers.set_default("data_dir", folders.data_dir().to_str())?;
        }
        if let Some(path) = &flags.config {
            layers = layers.add_source(File::from(path.as_path()).format(FileFormat::Toml));
        }

        // Only the file is held to known names: other programs may share the variables' prefix.
        let mut unknown = Vec::new();
        let from_file = layers.build_cloned().map_err(|cause| {
            // The lines after the first quote the file, which may hold secrets.
            anyhow!(
                "cannot read the configuration file: {}",
                cause.to_string().lines().next().unwrap_or_default()
            )
        })?;
        let _: Result<Self, _> =
            serde_ignored::deserialize(from_file, |name| unknown.push(name.to_string()));
        if let Some(name) = unknown.first() {
            bail!("the configuration file has an unknown setting, `{name}`");
        }

        let layers = layers
            .add_source(
                Environment::with_prefix("SYNTHSCORE")
                    .prefix_separator("_")
                    .separator("__")
                    .ignore_empty(true),
            )
            .set_override_option("database_url", flags.database_url.clone())?
            .set_override_option("listen", flags.listen.clone())?
            .set_override_option("data_dir", flags.data_dir.clone())?
            .set_override_option("workers", flags.workers)?
            .build()?;
        let settings: Self = serde_path_to_error::deserialize(layers).map_err(invalid_setting)?;
        ensure!(
            settings.retention_days.is_none_or(|days| days > 0.0 && days <= 36_500.0),
            "`retention_days` is above 0, and 36500 at most; leave it out to keep jobs for ever"
        );
        Ok(settings)
    }

    /// How long a job is kept after it has ended, if not for ever.
    pub fn retention(&self) -> Option<Duration> {
        self.retention_days.map(|days| Duration::from_secs_f64(days * 86_400.0))
    }

    /// A new folder is private: it holds the lab's structures, and perhaps the API key.
    pub fn create_data_dir(&self) -> anyhow::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let created = builder.recursive(true).create(&self.data_dir);
        created.with_context(|| {
            format!("cannot create the data directory {}", self.data_dir.display())
        })
    }

    pub fn models_dir(&self) -> PathBuf {
        self.data_dir.join("models")
    }
}
