//! Where rows go: a file, a pipe, or a table on the terminal.

use std::{
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use comfy_table::{ContentArrangement, Table, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use synthscore_core::scoring::scorer::{Choice, choice_named, name_of};
use synthscore_tables::{is_results_sheet, sheet_names};

use super::flags::choice;
use crate::jobs::{
    JobError,
    lines::Lines,
    results::{Columns, Exporter, Format},
};

const TERMINAL_ROWS: usize = 100;
const BUFFER_BYTES: usize = 1 << 16;

pub type Out<'a> = &'a mut (dyn Write + Send);

#[derive(Clone, Default, clap::Args)]
pub struct Output {
    /// Write to this file, in the format that its extension names
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// By default a table on a terminal, and CSV elsewhere
    #[arg(long, value_parser = choice::<Format>())]
    pub format: Option<Format>,
}

/// The choice that a file's extension names. A file without one gets the default.
pub fn by_extension<T: Choice>(path: &Path) -> anyhow::Result<Option<T>> {
    let choose = |extension: &std::ffi::OsStr| {
        choice_named(&extension.to_string_lossy()).with_context(|| {
            let known: Vec<_> = T::VARIANTS.iter().map(name_of).collect();
            format!("cannot write {}: the formats are {}", path.display(), known.join(", "))
        })
    };
    path.extension().map(choose).transpose()
}

impl Output {
    pub fn to(path: PathBuf) -> Self {
        Self { path: Some(path), format: None }
    }

    fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Whether the rows are for a person to read at once.
    pub fn is_terminal(&self) -> bool {
        self.file().is_none() && self.format.is_none() && io::stdout().is_terminal()
    }

    /// Call it before long work, so that an output that cannot be written fails at once.
    pub fn format(&self) -> anyhow::Result<Format> {
        let Some(path) = self.file() else { return Ok(self.format.unwrap_or(Format::Csv)) };
        check_writable(path)?;
        self.format.map_or_else(|| Ok(by_extension(path)?.unwrap_or(Format::Csv)), Ok)
    }

    pub fn write<T>(
        &self,
        fill: impl FnOnce(Format, Out) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let format = self.format()?;
        if let Some(path) = self.file() {
            return write_file(path, |out| fill(format, out));
        }
        if !self.is_terminal() {
            return buffered(io::stdout(), |out| fill(format, out));
        }
        let mut csv = tempfile::tempfile()?;
        let filled = buffered(&mut csv, |out| fill(Format::Csv, out))?;
        csv.rewind()?;
        print_table(csv).map(|()| filled)
    }

    pub fn write_rows<R: Serialize>(
        &self,
        columns: Columns,
        rows: impl IntoIterator<Item = R>,
    ) -> anyhow::Result<()> {
        let mut lines = Lines::default();
        rows.into_iter().for_each(|row| lines.push(&row));
        self.write(|format, out| {
            let mut exporter = Exporter::new(format, columns, out)?;
            exporter.write(&lines)?;
            Ok(exporter.finish()?)
        })
    }
}

fn buffered<T>(
    out: impl Write + Send,
    fill: impl FnOnce(Out) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let filled = fill(&mut out)?;
    out.flush()?;
    Ok(filled)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Tries what `write_file` will do, so that long work does not end in a file that cannot be written.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    let failed = || format!("cannot write {}", path.display());
    ensure!(folder_of(path).is_dir(), "{}: its folder does not exist", failed());
    match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => bail!("{}: it is a folder", failed()),
        // A pipe or a device is written in place.
        Ok(existing) if !existing.is_file() => return Ok(()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            return Err(cause).with_context(failed);
        }
        _ => {}
    }
    let sheets = File::open(path).map(|file| sheet_names(&file)).unwrap_or_default();
    if let Some(sheet) = sheets.iter().rfind(|sheet| !is_results_sheet(sheet)) {
        let sheet = printable(sheet);
        bail!("{}: its sheet '{sheet}' would be lost. Write to a new file.", failed());
    }
    let path = fs::canonicalize(path).unwrap_or(path.to_owned());
    tempfile::NamedTempFile::new_in(folder_of(&path)).map(drop).with_context(failed)
}

/// Replaces a file only once the new one is whole, so a failure harms nothing, not even an input.
pub fn write_file<T>(
    path: &Path,
    fill: impl FnOnce(Out) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let failed = || format!("cannot write {}", path.display());
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return buffered(File::create(path).with_context(failed)?, fill);
    }
    // A link is written through, not replaced.
    let path = fs::canonicalize(path).unwrap_or(path.to_owned());
    let mut draft = tempfile::Builder::new()
        .make_in(folder_of(&path), |draft| File::create_new(draft))
        .with_context(failed)?;
    existing.map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
    let filled = buffered(&mut draft, fill)?;
    draft.persist(path).with_context(failed)?;
    Ok(filled)
}

/// Users' text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', " ")
}

/// Long decimals are rounded, to leave room for the other columns.
fn for_display(cell: &str) -> String {
    let is_long = cell.split_once('.').is_some_and(|(_, decimals)| decimals.len() > 5);
    cell.parse::<f64>()
        .ok()
        .filter(|_| is_long)
        .map_or_else(|| printable(cell), |number| format!("{number:.4}"))
}

/// Shows the first rows, without the columns that are empty in all of them. One row stands upright.
fn print_table(csv: File) -> anyhow::Result<()> {
    let mut records = csv::ReaderBuilder::new().has_headers(false).from_reader(csv).into_records();
    let rows = records.by_ref().take(1 + TERMINAL_ROWS).collect::<Result<Vec<_>, _>>()?;
    let Some((header, body)) = rows.split_first() else { return Ok(()) };
    let shown: Vec<_> = (0..header.len())
        .filter(|&at| body.is_empty() || body.iter().any(|row| !row[at].is_empty()))
        .collect();
    let mut table = Table::new();
    // Some terminals give their width as 0.
    if table.width() > Some(0) {
        table.set_content_arrangement(ContentArrangement::Dynamic);
    }
    if let [row] = body {
        table
            .load_style(presets::NOTHING)
            .add_rows(shown.iter().map(|&at| [for_display(&header[at]), for_display(&row[at])]));
    } else {
        let cells = |row: &csv::StringRecord| {
            shown.iter().map(|&at| for_display(&row[at])).collect::<Vec<_>>()
        };
        table
            .load_style(presets::UTF8_FULL_CONDENSED)
            .set_header(cells(header))
            .add_rows(body.iter().map(cells));
    }
    writeln!(io::stdout(), "{table}")?;
    match records.count() {
        0 => {}
        more => eprintln!("… and {more} more rows. Write them all with -o FILE, or into a pipe."),
    }
    Ok(())
}

/// Draws on standard error, and only if that is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template(
        "{spinner} {wide_bar} {human_pos}/{human_len} {msg} {elapsed}",
    );
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

/// As when the reader is `head`.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(JobError::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
