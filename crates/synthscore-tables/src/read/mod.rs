//! Reads a user's table, whatever it was saved as.
//!
//! Each format gives raw [`Records`]. From the first of them, [`plan`] finds the header and the
//! input column, and [`TableReader`] then makes every record a row of that one shape.

mod delimited;
mod dialect;
mod display;
mod keyed;
mod lines;
mod names;
mod plan;
mod source;
mod workbook;

use std::fs::File;

pub(super) use self::names::{position, words};
use self::plan::Plan;
use self::source::{Content, Source};
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::row::{Cells, Row, is_blank};

/// As many as a spreadsheet holds.
const MAX_COLUMNS: usize = 16_384;
/// The most bytes in one line, cell or record.
const MAX_LINE: usize = 8 << 20;
/// The name of an input column that the file itself does not name.
const INPUT: &str = "input";

/// What the input column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Formula,
    Smiles,
}

#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub subject: Subject,
    /// The input column, by name or by number from 1.
    pub column: Option<String>,
    pub id_column: Option<String>,
    pub sheet: Option<String>,
    /// The limit on the file, and on what it expands to.
    pub max_bytes: u64,
}

impl ReadOptions {
    /// Leaves it to the reader to find the sheet and the columns.
    pub fn new(subject: Subject, max_bytes: u64) -> Self {
        Self { subject, column: None, id_column: None, sheet: None, max_bytes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// Cells between separators: CSV, TSV and their kin.
    Delimited,
    /// One input a line, which a name may follow, as in `.smi`.
    List,
    Xlsx,
    Sdf,
    JsonLines,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub format: FileFormat,
    pub columns: Vec<String>,
    pub input: usize,
    pub id: Option<usize>,
    pub difficulty: Option<usize>,
    /// Columns of amines and of aldehydes that stand side by side; otherwise empty. A row then
    /// comes once for each of them that it fills, with that cell in an added input column.
    pub stacked: Vec<usize>,
}

/// A format's records as they are: blank ones too, and of any width.
trait Records: Send {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError>;
}

/// An opened file, at its first row of data.
struct Table {
    format: FileFormat,
    records: Box<dyn Records>,
    plan: Plan,
    /// Whether each column has a name or a value anywhere. The others are left out.
    used: Vec<bool>,
}

pub struct TableReader {
    layout: Layout,
    records: Box<dyn Records>,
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
}

impl TableReader {
    /// The format is found from the content, never from the name, which is often wrong.
    pub fn open(file: File, options: &ReadOptions) -> Result<Self, InputError> {
        let Table { format, records, plan, used } = match Source::open(file, options.max_bytes)? {
            Content::Workbook(file) => workbook::open(file, options)?,
            Content::Text(source) => match keyed::format(&source)? {
                Some(format) => keyed::open(&source, format, options)?,
                None => dialect::open(&source, options)?,
            },
        };
        let width = used.len();
        if width > MAX_COLUMNS {
            return Err(too_wide());
        }
        let kept: Vec<_> = (0..width).filter(|&at| used[at] || plan.inputs.contains(&at)).collect();
        Ok(Self {
            layout: plan.layout(format, &kept, options)?,
            records,
            width,
            kept,
            spare: Cells::default(),
            held: Row::default(),
            pending: Vec::new(),
            max_bytes: options.max_bytes,
            cells_read: 0,
        })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Reads the next row, or gives `false` at the end. `Err` is a fault of the whole file.
    pub fn read_row(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let found = match self.layout.stacked.is_empty() {
            true => self.read_record(row)?,
            false => self.read_stacked(row)?,
        };
        if found && is_blank(&row.cells[self.layout.input]) {
            let column = &self.layout.columns[self.layout.input];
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
            self.kept.iter().for_each(|&at| self.spare.push(&row.cells[at]));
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

/// Notes which columns `cells` fills.
fn mark_used(used: &mut Vec<bool>, cells: &Cells) {
    for at in cells.filled() {
        used.resize(used.len().max(at + 1), false);
        used[at] = true;
    }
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
