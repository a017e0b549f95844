//! `pores`: one structure in, its diameters out.

use std::{io::Read, path::PathBuf};

use serde_json::json;
use synthscore_core::scoring;

use super::{Server, input, output::Output};
use crate::{
    jobs::results::{As, Columns},
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Args {
    /// An XYZ, MOL, MOL2 or PDB file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: Args, settings: &Settings) -> anyhow::Result<()> {
    let mut file = input::open(&args.file, settings)?.file;
    let limit = settings.max_batch_bytes;
    anyhow::ensure!(file.metadata()?.len() <= limit as u64, "a structure has up to {limit} bytes");
    let pores = match args.server.client(settings)? {
        Some(client) => client.pores(file)?,
        None => {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            json!(scoring::cage::pores(&bytes)?)
        }
    };
    let mut columns = Columns::new(&[]);
    columns
        .add(As::Number, &["pore_diameter", "pore_diameter_opt", "max_diameter"])
        .add(As::List, &["windows"])
        .add(As::Codes, &["warnings"]);
    args.output.write_rows(columns, [pores])
}
