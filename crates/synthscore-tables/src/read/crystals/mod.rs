//! Crystal files as a table with one row for each structure.

mod collection;
mod folder;
mod json;
mod members;

use synthscore_chem::crystal::{self, Crystal, Format, Reader};
use synthscore_chem::diagnostic::InputError;

pub use self::collection::Collection;
pub use self::folder::pack;
use self::json::Walk;
use super::lines::{CHUNK, Lines};
use super::names::Rank;
use super::plan::Plan;
use super::source::Source;
use super::{FileFormat, INPUT, ReadOptions, Records, Subject, Table, keyed};
use crate::row::Row;

const COLUMNS: [&str; 4] = ["id", "file", "block", INPUT];

/// The structures of one file, in order. A file with none gives one that says why.
struct Structures {
    lines: Lines,
    parser: Option<Parser>,
    /// Read and not yet given, the last first.
    found: Vec<Crystal>,
    /// Why there is no structure, until one is found.
    absence: Option<InputError>,
}

enum Parser {
    Lines(Box<dyn Reader>),
    Json(Walk),
}

fn failed(error: InputError) -> Crystal {
    Crystal { block: String::new(), contents: Err(error) }
}

impl Structures {
    /// `None` if neither the content nor the name is a crystal file's.
    fn open(mut lines: Lines, name: &str) -> Result<Option<Self>, InputError> {
        let head = lines.ahead(CHUNK)?;
        let (format, absence) = match (Format::of(head), Format::named(name)) {
            (Some(format), _) => (format, crystal::no_atoms()),
            (None, Some(format)) => (format, crystal::unrecognised(head)),
            (None, None) => return Ok(None),
        };
        let parser = format.reader().map_or_else(|| Parser::Json(Walk::default()), Parser::Lines);
        Ok(Some(Self { lines, parser: Some(parser), found: Vec::new(), absence: Some(absence) }))
    }

    /// Says whether there is more to read.
    fn read_on(&mut self) -> Result<bool, InputError> {
        match &mut self.parser {
            Some(Parser::Lines(reader)) => {
                while self.found.is_empty() {
                    let Some((number, line)) = self.lines.next_line()? else {
                        reader.finish(&mut self.found);
                        return Ok(false);
                    };
                    reader.line(number, line, &mut self.found);
                }
            }
            Some(Parser::Json(walk)) => self.found.extend(walk.next(&mut self.lines)?),
            None => {}
        }
        Ok(!self.found.is_empty())
    }
}

impl Iterator for Structures {
    type Item = Crystal;

    fn next(&mut self) -> Option<Crystal> {
        if self.found.is_empty() {
            let has_more = self.read_on().unwrap_or_else(|error| {
                self.found.push(failed(error));
                false
            });
            self.parser.take_if(|_| !has_more);
            self.found.reverse();
        }
        let absence = self.absence.take();
        self.found.pop().or(absence.map(failed))
    }
}

/// One file that is read as it goes.
struct Single {
    name: String,
    structures: Box<dyn Iterator<Item = Crystal> + Send>,
    rows: u64,
}

impl Records for Single {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let Some(crystal) = self.structures.next() else { return Ok(false) };
        self.rows += 1;
        fill(row, self.rows, &self.name, crystal);
        Ok(true)
    }
}

fn fill(row: &mut Row, number: u64, file: &str, Crystal { block, contents }: Crystal) {
    row.start(number);
    let mark = if file.is_empty() || block.is_empty() { "" } else { "#" };
    let id = [file, mark, &block].concat();
    [&id, file, &block].into_iter().for_each(|cell| row.cells.push(cell));
    match contents {
        Ok(contents) => {
            row.cells.push(&contents.formula);
            row.warnings = contents.warnings;
        }
        Err(error) => {
            row.cells.push("");
            let colon = if id.is_empty() { "" } else { ": " };
            row.error = Some(InputError { detail: [&id, colon, &error.detail].concat(), ..error });
        }
    }
}

pub fn table(records: impl Records + Send + 'static) -> Table {
    let plan = Plan {
        header: Some(0),
        names: COLUMNS.map(String::from).into(),
        width: COLUMNS.len(),
        inputs: vec![COLUMNS.len() - 1],
        rank: Rank::Exact,
        evidence: 0,
        is_sure: true,
        by: None,
        name: None,
        has_crystals: false,
    };
    let (records, used) = (Box::new(records), vec![true; COLUMNS.len()]);
    Table { format: FileFormat::Crystals, records, plan, used, kinds: Vec::new() }
}

fn single(name: &str, structures: impl Iterator<Item = Crystal> + Send + 'static) -> Table {
    table(Single { name: name.to_owned(), structures: Box::new(structures), rows: 0 })
}

/// Whether text is a crystal file. Records with a structure in one field are a table instead.
fn is_crystal_file(head: &str) -> bool {
    Format::of(head).is_some_and(|format| format != Format::Pymatgen || !json::has_records(head))
}

/// Opens text as a crystal file, or else with `as_table`.
///
/// A file that is named like a crystal file and is no clear table gives a row that says what is
/// wrong with it, so that it does not stop the files that came with it.
pub fn open_or(
    source: &Source,
    options: &ReadOptions,
    as_table: impl FnOnce() -> Result<Table, InputError>,
) -> Result<Table, InputError> {
    if options.subject != Subject::Formula {
        return as_table();
    }
    let mut lines = source.lines()?;
    let head = lines.ahead(CHUNK)?;
    // One line of JSON is a table of one row to whoever names a column of it.
    let names_a_column = options.column.as_deref().is_some_and(|column| column != INPUT);
    if !is_crystal_file(head) || names_a_column && keyed::format(source).is_ok_and(|f| f.is_some())
    {
        let table = as_table();
        if Format::named(&options.name).is_none() || table.as_ref().is_ok_and(|t| t.plan.is_sure) {
            return table;
        }
    }
    let structures = Structures::open(source.lines()?, &options.name)?;
    Ok(single(&options.name, structures.into_iter().flatten()))
}

/// For a file that cannot be opened at all: a row, if it is named like a crystal file.
pub fn unopened(error: InputError, options: &ReadOptions) -> Result<Table, InputError> {
    let is_row = options.subject == Subject::Formula && Format::named(&options.name).is_some();
    match is_row && error.code != synthscore_chem::diagnostic::InputCode::FileTooLarge {
        true => Ok(single(&options.name, std::iter::once(failed(error)))),
        false => Err(error),
    }
}

/// Adds the formula of the structure in the cell at `column` to the row.
pub fn add_formula(row: &mut Row, column: usize) {
    let cell = &row.cells[column];
    if row.error.is_some() || crate::row::is_blank(cell) {
        return row.cells.push("");
    }
    match crystal::read_one(cell) {
        Ok(contents) => {
            row.cells.push(&contents.formula);
            row.warnings = contents.warnings;
        }
        Err(error) => {
            row.cells.push("");
            row.fail(error.code, &error.detail);
        }
    }
}
