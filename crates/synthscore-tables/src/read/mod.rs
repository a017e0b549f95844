//! Reads a user's table, whatever it was saved as.
//!
//! Each format gives raw [`Records`]. From the first of them, [`inputs`] finds the header and the
//! input column, and [`TableReader`] then makes every record a row of that one shape.

mod archive;
mod crystals;
mod delimited;
mod dialect;
mod foreign;
mod identifiers;
mod inputs;
mod keyed;
mod lines;
mod names;
mod parquet;
mod plan;
mod shared_file;
mod source;
mod workbook;

use std::fs::File;

use synthscore_chem::diagnostic::{InputCode, InputError, Warning};

pub use self::crystals::pack;
pub(super) use self::names::{is_our_column, position, words};
use self::plan::Plan;
use self::source::{Content, Source};
pub use self::workbook::sheet_names;
use crate::cell::{Kind, Kinds};
use crate::row::{Cells, Row, is_blank};

/// As many as a spreadsheet holds.
const MAX_COLUMNS: usize = 16_384;
/// The most bytes in one line, cell or record.
const MAX_LINE: usize = 8 << 20;
/// The name of an input column that the file itself does not name.
const INPUT: &str = "input";
/// How many of the lines with bad bytes a warning names.
const NAMED_LINES: usize = 5;

/// What the input column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Formula,
    Smiles,
}

/// What stands for a molecule in place of its structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identifier {
    Cas,
    Name,
}

#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub subject: Subject,
    /// The file's name, which names the rows of a crystal file.
    pub name: String,
    /// The input column, by name or by number from 1.
    pub column: Option<String>,
    pub id_column: Option<String>,
    pub sheet: Option<String>,
    /// Whether molecules may be given by CAS number or name, where no column has their structures.
    pub identifiers: bool,
    /// Reads them by this, whatever else the table has.
    pub by: Option<Identifier>,
    /// The limit on the file, and on what it expands to.
    pub max_bytes: u64,
}

impl ReadOptions {
    /// Leaves it to the reader to find the sheet and the columns.
    pub fn new(subject: Subject, max_bytes: u64) -> Self {
        Self {
            subject,
            name: String::new(),
            column: None,
            id_column: None,
            sheet: None,
            identifiers: false,
            by: None,
            max_bytes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// Cells between separators: CSV, TSV and their kin.
    Delimited,
    /// One input a line, which a name may follow, as in `.smi`.
    List,
    Xlsx,
    Xls,
    Ods,
    Parquet,
    Sdf,
    Mol2,
    JsonLines,
    JsonList,
    /// A crystal file, or a zip file of them. Each structure is a row.
    Crystals,
}

impl FileFormat {
    /// Whether cells have types. Otherwise every one is text.
    pub fn is_typed(self) -> bool {
        !matches!(self, Self::Delimited | Self::List | Self::Sdf | Self::Mol2 | Self::Crystals)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub format: FileFormat,
    pub columns: Vec<String>,
    /// The kinds of value in each column.
    pub kinds: Vec<Kinds>,
    pub input: usize,
    /// What the input column holds, if not structures or formulas.
    pub by: Option<Identifier>,
    /// Beside a column of CAS numbers, the column of names.
    pub name: Option<usize>,
    pub id: Option<usize>,
    /// The column headed `difficulty`, unless it is a model's, in results that are read back.
    pub difficulty: Option<usize>,
    /// Columns of amines and of aldehydes that stand side by side; otherwise empty. A row then
    /// comes once for each of them that it fills, with that cell in an added input column.
    pub stacked: Vec<usize>,
    /// The column whose cells are whole crystal files. The input is then an added column.
    pub crystals: Option<usize>,
}

/// A format's records as they are: blank ones too, and of any width.
trait Records {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError>;

    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}

/// An opened file, at its first row of data.
struct Table {
    format: FileFormat,
    records: Box<dyn Records + Send>,
    plan: Plan,
    /// Whether each column has a name or a value anywhere. The others are left out.
    used: Vec<bool>,
    /// Each column's, in a format with types.
    kinds: Vec<Kinds>,
}

pub struct TableReader {
    layout: Layout,
    records: Box<dyn Records + Send>,
    /// The file's own width, and its columns that are kept.
    width: usize,
    kept: Vec<usize>,
    spare: Cells,
    /// A row with stacked columns, and those of them still to come, last first.
    held: Row,
    pending: Vec<usize>,
    /// Short rows are padded, so a wide header alone could make a small file expand.
    max_bytes: u64,
    cells_read: u64,
    /// The first lines that have bad bytes, and how many do.
    bad_lines: Vec<u64>,
    bad_line_count: usize,
}

impl TableReader {
    /// The format is found from the content, never from the name, which is often wrong.
    pub fn open(file: File, options: &ReadOptions) -> Result<Self, InputError> {
        let table = match Source::open(file, options) {
            Ok(Content::Workbook(format, file)) => workbook::open(format, file, options)?,
            Ok(Content::Parquet(file)) => parquet::open(file, options)?,
            Ok(Content::Crystals(collection)) => crystals::table(*collection),
            Ok(Content::Text(source)) => {
                crystals::open_or(&source, options, || open_text(&source, options))?
            }
            Err(error) => crystals::unopened(error, options)?,
        };
        let Table { format, records, plan, used, mut kinds } = table;
        let width = used.len();
        if width > MAX_COLUMNS {
            return Err(too_wide());
        }
        let kept: Vec<_> = (0..width).filter(|&at| used[at] || plan.inputs.contains(&at)).collect();
        kinds.resize(width, if format.is_typed() { Kinds::default() } else { Kind::Text.into() });
        Ok(Self {
            layout: plan.layout(format, &kept, &kinds, options)?,
            records,
            width,
            kept,
            spare: Cells::default(),
            held: Row::default(),
            pending: Vec::new(),
            max_bytes: options.max_bytes,
            cells_read: 0,
            bad_lines: Vec::new(),
            bad_line_count: 0,
        })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// What the user should know about the rows that have been read so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let is_bad = |name: &String| name.contains(char::REPLACEMENT_CHARACTER);
        let header = self.layout.columns.iter().any(is_bad).then(|| "the header".to_owned());
        let lines = self.bad_lines.iter().map(|line| format!("line {line}"));
        let mut places: Vec<_> = header.into_iter().chain(lines).collect();
        let more = self.bad_line_count - self.bad_lines.len();
        places.extend((more > 0).then(|| format!("{more} more")));
        let detail = format!(
            "bytes that are not valid text come back as \u{fffd} in {}: save the file as UTF-8",
            places.join(", ")
        );
        let bad_bytes = (!places.is_empty()).then(|| Warning::new("bad_bytes", detail));
        bad_bytes.into_iter().chain(self.records.warnings()).collect()
    }

    /// Reads the next row, or gives `false` at the end. `Err` is a fault of the whole file.
    pub fn read_row(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let found = match self.layout.stacked.is_empty() {
            true => self.read_record(row)?,
            false => self.read_stacked(row)?,
        };
        if let Some(column) = self.layout.crystals.filter(|_| found) {
            crystals::add_formula(row, column);
        }
        let is_empty = |at: usize| is_blank(&row.cells[at]);
        if found && is_empty(self.layout.input) && self.layout.name.is_none_or(is_empty) {
            let column = &self.layout.columns[self.layout.crystals.unwrap_or(self.layout.input)];
            row.fail(InputCode::EmptyInput, &format!("the cell under '{column:.80}' is empty"));
        }
        Ok(found)
    }

    fn read_record(&mut self, row: &mut Row) -> Result<bool, InputError> {
        loop {
            if !self.records.next(row)? {
                return Ok(false);
            }
            if !row.is_blank() {
                break;
            }
        }
        self.cells_read += self.width as u64;
        if self.cells_read > self.max_bytes.saturating_add(1) {
            return Err(too_large(self.max_bytes));
        }
        if row.cells.has_bad_bytes() {
            self.bad_lines.extend((self.bad_line_count < NAMED_LINES).then_some(row.line));
            self.bad_line_count += 1;
        }
        if row.cells.len() != self.width {
            let (cells, width) =
                (row.cells.filled().next_back().map_or(0, |at| at + 1), self.width);
            if cells > width {
                let cause = format!(
                    "the row has {cells} cells and the table {width}: \
                     put a cell that holds the separator in quotes"
                );
                row.fail(InputCode::InvalidRow, &cause);
            }
            row.cells.resize(width);
        }
        if self.kept.len() < self.width {
            self.spare.clear();
            self.kept.iter().for_each(|&at| self.spare.push_cell(&row.cells.cell(at)));
            std::mem::swap(&mut self.spare, &mut row.cells);
        }
        Ok(true)
    }

    fn read_stacked(&mut self, row: &mut Row) -> Result<bool, InputError> {
        if self.pending.is_empty() {
            if !self.read_record(row)? {
                return Ok(false);
            }
            std::mem::swap(&mut self.held, row);
            let is_usable =
                |&at: &usize| self.held.error.is_none() && !is_blank(&self.held.cells[at]);
            self.pending = self.layout.stacked.iter().copied().rev().filter(is_usable).collect();
        }
        row.clone_from(&self.held);
        row.cells.push(self.pending.pop().map_or("", |at| &self.held.cells[at]));
        Ok(true)
    }
}

fn open_text(source: &Source, options: &ReadOptions) -> Result<Table, InputError> {
    match keyed::format(source)? {
        Some(format) => keyed::open(source, format, options),
        None => {
            foreign::check_text(&source.lines()?.head()?)?;
            dialect::open(source, options)
        }
    }
}

/// Notes which columns `cells` fills.
fn mark_used(used: &mut Vec<bool>, cells: &Cells) {
    for at in cells.filled() {
        used.resize(used.len().max(at + 1), false);
        used[at] = true;
    }
}

/// Notes the kinds of `cells` under their columns.
fn mark_kinds(kinds: &mut Vec<Kinds>, cells: &Cells) {
    kinds.resize_with(kinds.len().max(cells.len()), Kinds::default);
    kinds.iter_mut().zip(cells.kinds()).for_each(|(kinds, &kind)| kinds.add(kind));
}

pub(super) fn ambiguous(detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::AmbiguousTable, detail)
}

pub(super) fn no_column<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> InputError {
    invalid(format!("there is no column '{wanted:.80}' among {}", listed(names)))
}

pub(super) fn invalid(detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::InvalidTable, detail)
}

fn unreadable(cause: impl std::fmt::Display) -> InputError {
    invalid(format!("the file cannot be read: {:.200}", cause.to_string()))
}

fn too_large(max_bytes: u64) -> InputError {
    let detail = format!("the file is, or expands to, more than the limit of {max_bytes} bytes");
    InputError::new(InputCode::FileTooLarge, detail)
}

fn too_long(what: &str) -> InputError {
    InputError::new(InputCode::FileTooLarge, format!("{what} is over {} MB long", MAX_LINE >> 20))
}

/// For a part that a reader holds in memory.
fn too_large_to_hold(what: &str, limit: u64) -> InputError {
    let detail = format!("{what:.80} is over {} MB: save the table as CSV", limit >> 20);
    InputError::new(InputCode::FileTooLarge, detail)
}

fn too_wide() -> InputError {
    let detail = format!("the table has more than {MAX_COLUMNS} columns");
    InputError::new(InputCode::FileTooLarge, detail)
}

/// The first few names, for a message.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter().map(|name| format!("'{:.60}'", name.trim()));
    let first: Vec<_> = names.by_ref().take(12).collect();
    first.join(", ") + if names.next().is_some() { " and more" } else { "" }
}
