//! Turns arguments into the tables and options that a job takes.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, Write},
    path::Path,
};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use synthscore_chem::{crystal::Format, formula};
use synthscore_core::scoring::item::{Identifier, List};

use crate::{
    jobs::intake::{TableOptions, Upload},
    settings::Settings,
};

/// No formula or SMILES ends like this, so such an argument is a file even if it is missing.
const EXTENSIONS: &[&str] = &[
    "csv", "tsv", "txt", "smi", "smiles", "sdf", "mol", "mol2", "xlsx", "xlsm", "xls", "ods",
    "parquet", "json", "jsonl", "ndjson", "gz", "zip",
];

pub fn names_a_file(argument: &str) -> bool {
    let path = Path::new(argument);
    let is_table = |extension: &std::ffi::OsStr| {
        EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    argument == "-"
        || (path.exists() && !path.is_dir())
        || path.extension().is_some_and(is_table)
        || Format::named(argument).is_some() && !path.is_dir()
}

/// A folder of calculations is often named by its formula, which then stays a formula.
fn names_a_folder(argument: &str) -> bool {
    let is_formula = || {
        // CIF and ICSD spell elements too.
        argument.contains(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
            && !argument.contains(std::path::is_separator)
            && formula::parse(argument).is_ok_and(|parsed| parsed.warnings.is_empty())
    };
    let is_folder = Path::new(argument).is_dir();
    if is_folder && is_formula() {
        eprintln!("note: {argument} is read as a formula; for the folder, write {argument}/");
        return false;
    }
    is_folder
}

/// Each file is a table, and so is each run of crystal files and folders, and each run of literals:
/// beside files, under the chosen column or else under `heading`. With no file at all, `options`
/// comes to name the literals' own column.
pub fn tables(
    inputs: &[String],
    options: &mut TableOptions,
    heading: &str,
    settings: &Settings,
) -> anyhow::Result<Vec<Upload>> {
    let list = if heading == List::Formulas.field() { List::Formulas } else { List::Smiles };
    let is_path = |input| names_a_file(input) || list == List::Formulas && names_a_folder(input);
    let inputs: Vec<_> = inputs.iter().map(|input| (input, is_path(input))).collect();
    if !inputs.iter().any(|&(_, is_path)| is_path) {
        let by = options.by.or((heading == List::Smiles.field()).then_some(Identifier::Any));
        *options = TableOptions { column: Some("input".into()), by, ..TableOptions::default() };
    }
    let column = options.column.as_deref().unwrap_or(heading);
    let mut uploads = Vec::new();
    for run in inputs.chunk_by(|a, b| a.1 == b.1) {
        let texts: Vec<_> = run.iter().map(|input| input.0).collect();
        if run[0].1 {
            let open = |path: &Path| open(path, settings);
            uploads.extend(Upload::of_paths(&texts, list, settings.max_job_bytes, open)?);
        } else {
            uploads.push(json_lines(texts.iter().map(|literal| json!({ column: literal })))?);
        }
    }
    Ok(uploads)
}

/// Opens a file, or `-`. A pipe is first copied to disk, because readers need to seek.
pub fn open(path: &Path, settings: &Settings) -> anyhow::Result<Upload> {
    let spooled = |pipe: &mut dyn Read| {
        temporary(|file| io::copy(&mut pipe.take(settings.max_job_bytes + 1), file).map(drop))
    };
    let (name, file) = if path == Path::new("-") {
        (String::new(), spooled(&mut io::stdin().lock()))
    } else {
        let file = File::open(path).and_then(|mut file| {
            if file.metadata()?.is_file() { Ok(file) } else { spooled(&mut file) }
        });
        (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), file)
    };
    let file = file.with_context(|| format!("cannot read {}", path.display()))?;
    let limit = settings.max_job_bytes;
    ensure!(
        file.metadata()?.len() <= limit,
        "{} has over {limit} bytes, which is `max_job_bytes`",
        path.display()
    );
    Ok(Upload { name, file })
}

/// A file of JSON Lines, which is also how options are passed.
pub fn json_lines(rows: impl IntoIterator<Item = Value>) -> io::Result<Upload> {
    let file = temporary(|file| rows.into_iter().try_for_each(|row| writeln!(file, "{row}")))?;
    Ok(Upload { name: String::new(), file })
}

fn temporary(fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<File> {
    let mut file = BufWriter::new(tempfile::tempfile()?);
    fill(&mut file)?;
    file.rewind()?;
    Ok(file.into_inner()?)
}

/// One JSON object with the fields of both.
pub fn joined(first: impl Serialize, second: impl Serialize) -> serde_json::Result<Value> {
    #[derive(Serialize)]
    struct Both<A, B> {
        #[serde(flatten)]
        first: A,
        #[serde(flatten)]
        second: B,
    }
    serde_json::to_value(Both { first, second })
}
