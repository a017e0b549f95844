//! `index`: build the index of names and CAS numbers.

use std::{fs, path::PathBuf};

use anyhow::Context;
use synthscore_core::substances::{Index, build::build};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of data sets in the reference layout, or a CSV file of cas, smiles, listed and names
    #[arg(long, value_name = "PATH", env = "REFERENCE_DATA", default_value = "../shared/data")]
    data: PathBuf,
    /// Where to write the index. The next build of synthscore takes it from the default
    #[arg(short, long, value_name = "FILE", default_value = "models/substances.idx")]
    output: PathBuf,
}

pub fn run(Args { data, output }: Args) -> anyhow::Result<()> {
    let path = if data.is_dir() { data.join("molecules/commerce.csv") } else { data };
    let unreadable = || format!("cannot read {}", path.display());
    let file = build(fs::File::open(&path).with_context(unreadable)?).with_context(unreadable)?;
    let index = Index::open(&file).context("the index does not read back")?;
    fs::write(&output, &file).with_context(|| format!("cannot write {}", output.display()))?;
    let [substances, names, structures] = index.counts();
    eprintln!(
        "Wrote {substances} substances, {names} name entries and {structures} structures to {}.\n{}",
        output.display(),
        index.credit()
    );
    Ok(())
}
