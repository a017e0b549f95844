//! Excel 97–2003 workbooks, through calamine, which holds the whole of one in memory.

use std::fs::File;
use std::io::{BufReader, Read, Seek};

use calamine::{Data, DataRef, Reader, Xls, XlsError, XlsOptions};
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::biff::Strings;
use super::sheet::{self, Book, Placed, Rows, Sheet};
use crate::cell::{Cell, Kind};
use crate::read::{Records, foreign, invalid, too_large_to_hold, unreadable};

/// The limit on the file, and on the text of its cells.
const MAX_BYTES: u64 = 64 << 20;
const MAX_CELLS: usize = 4_000_000;
/// Other files of the same container, by a stream that they have.
const DOCUMENTS: &[(&str, &str)] = &[
    ("WordDocument", "a Word document (doc)"),
    ("PowerPoint Document", "a PowerPoint presentation (ppt)"),
    ("EncryptedPackage", PROTECTED),
];
const PROTECTED: &str = "a workbook with a password";

pub struct Workbook {
    book: Xls<BufReader<File>>,
    strings: Strings,
    max_bytes: u64,
}

fn damaged(cause: impl ToString) -> InputError {
    invalid(format!("the xls workbook is cut off or damaged: {:.200}", cause.to_string()))
}

pub fn open(mut file: File, max_bytes: u64) -> Result<Workbook, InputError> {
    if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(too_large_to_hold("the xls workbook", MAX_BYTES));
    }
    let mut container = cfb::CompoundFile::open(BufReader::new(&file)).map_err(damaged)?;
    if let Some((_, what)) = DOCUMENTS.iter().find(|(stream, _)| container.is_stream(stream)) {
        return Err(foreign::refusal(what));
    }
    let mut records = Vec::new();
    // Excel 95 calls it `Book`, and has no shared strings.
    if let Ok(stream) = container.open_stream("Workbook") {
        stream.take(MAX_BYTES).read_to_end(&mut records).map_err(damaged)?;
    }
    let strings = Strings::read(&records);
    drop(records);
    if strings.total_length > MAX_BYTES {
        return Err(too_large_to_hold("the xls workbook's text", MAX_BYTES));
    }

    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    file.rewind().map_err(unreadable)?;
    let book =
        Xls::new_with_options(BufReader::new(file), options).map_err(|cause| match cause {
            XlsError::Password => foreign::refusal(PROTECTED),
            XlsError::CellLimitExceeded { .. } => InputError::new(
                InputCode::FileTooLarge,
                format!("the xls workbook spans over {MAX_CELLS} cells: save it as xlsx"),
            ),
            other => damaged(other),
        })?;
    Ok(Workbook { book, strings, max_bytes })
}

impl Book for Workbook {
    fn sheets(&self) -> Vec<Sheet> {
        sheet::worksheets(self.book.sheets_metadata())
    }

    fn rows(&mut self, name: &str) -> Result<Box<dyn Records + '_>, InputError> {
        let number = self.book.sheet_names().iter().position(|other| other == name).unwrap_or(0);
        let range = self.book.worksheet_range(name).map_err(damaged)?;
        let formulas = self.book.worksheet_formula(name).map_err(damaged)?;
        let ((top, left), strings) = (range.start().unwrap_or_default(), &self.strings);
        // A library that works out no formulas stores empty text for each.
        let (first_row, first_column) = formulas.start().unwrap_or_default();
        let is_uncalculated = !strings.has_calculation_id
            && formulas.used_cells().all(|(row, column, _)| {
                let value = range.get_value((first_row + row as u32, first_column + column as u32));
                matches!(value, Some(Data::String(text)) if text.is_empty())
            });
        let cells = (top..).zip(range.into_rows()).flat_map(move |(row, cells)| {
            (left..).zip(cells).map(move |(column, value)| (row, column, value))
        });
        let placed = cells.filter_map(move |(row, column, value)| {
            let formula = formulas.get_value((row, column)).filter(|formula| !formula.is_empty());
            let (cell, lacks_value) = match (value, formula) {
                (_, Some(formula)) if is_uncalculated => {
                    (Cell::new(Kind::Text, format!("={formula}")), true)
                }
                (Data::String(text), _) => {
                    let text = strings.with_levels((number, row, column), text);
                    (sheet::cell(DataRef::String(text)), false)
                }
                (Data::Int(integer), _) => (sheet::cell(DataRef::Int(integer)), false),
                (Data::Float(number), _) => (sheet::cell(DataRef::Float(number)), false),
                (Data::Bool(flag), _) => (sheet::cell(DataRef::Bool(flag)), false),
                (Data::DateTime(moment), _) => (sheet::cell(DataRef::DateTime(moment)), false),
                (Data::Empty, _) => return None,
                (other, _) => (Cell::new(Kind::Text, other.to_string()), false),
            };
            (cell.kind != Kind::Empty).then_some(Ok(Placed { row, column, cell, lacks_value }))
        });
        Ok(Box::new(Rows::new(placed, self.max_bytes)?))
    }
}
