//! `explore` and `substitute`: candidates from a chemical system, or from one compound.

use crate::settings::Settings;

#[derive(clap::Args)]
pub struct ExploreArgs {}

#[derive(clap::Args)]
pub struct SubstituteArgs {}

pub fn explore(_: ExploreArgs, _: &Settings) -> anyhow::Result<()> {
    anyhow::bail!("use POST /v1/explore")
}

pub fn substitute(_: SubstituteArgs, _: &Settings) -> anyhow::Result<()> {
    anyhow::bail!("use POST /v1/explore")
}
