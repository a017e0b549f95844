//! `index`: build the index of names and CAS numbers.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("there is no index to build")
}
