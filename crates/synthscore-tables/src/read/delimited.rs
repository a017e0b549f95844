//! Splits lines into cells.
//!
//! The `csv` crate lets an unclosed quote swallow the rows after it, and cannot go back. Here a
//! cell runs over a line end only if its quote closes properly and it takes in no other row.

use synthscore_chem::diagnostic::{InputCode, InputError};

use super::lines::Lines;
use super::{MAX_COLUMNS, Records, Subject};
use crate::row::{Cells, Row};

/// How far to look for the end of a row whose cells have line breaks.
const LOOK_AHEAD: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Separator {
    Byte(u8),
    /// Runs of spaces and tabs, as in `.smi`.
    Spaces,
    /// Each line is one cell.
    None,
}

/// What a row of the table looks like, once that is known.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: usize,
    pub input: usize,
    pub subject: Subject,
    /// Each separator has a space after it, which is no part of the cell.
    pub spaced: bool,
}

pub struct Delimited {
    lines: Lines,
    separator: Separator,
    shape: Option<Shape>,
    spare: Cells,
}

impl Delimited {
    pub fn new(lines: Lines, separator: Separator) -> Self {
        Self { lines, separator, shape: None, spare: Cells::default() }
    }

    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Reads on past the line end where a quote is open, or else fails that one line.
    #[cold]
    fn close_quote(&mut self, row: &mut Row, separator: u8) -> Result<(), InputError> {
        let (text, shape) = (self.lines.ahead(LOOK_AHEAD)?, self.shape);
        let spaced = shape.is_some_and(|shape| shape.spaced);
        // One empty cell too many is common, so the row may run that far.
        let most = shape.map_or(MAX_COLUMNS, |shape| shape.width + 1);
        let length = split(text, separator, spaced, most, &mut self.spare);
        let is_one_row = |&length: &usize| {
            let Some(shape) = shape else { return true };
            let mut cells = Cells::default();
            let is_row = |line: &&str| {
                split(line, separator, spaced, MAX_COLUMNS, &mut cells);
                cells.len() >= shape.width
                    && shape.subject.evidence(cells[shape.input].trim_matches('"')) > 0
            };
            text[..length].split(['\r', '\n']).filter(is_row).nth(1).is_none()
        };
        let is_whole = |&length: &usize| length < text.len() || length < LOOK_AHEAD;
        match length.filter(is_whole).filter(is_one_row) {
            Some(length) => {
                std::mem::swap(&mut self.spare, &mut row.cells);
                self.lines.skip_through(length - 1)
            }
            None => {
                row.fail(InputCode::InvalidRow, "a quote is opened and never closed");
                Ok(())
            }
        }
    }
}

impl Records for Delimited {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let Some((number, line)) = self.lines.next_line()? else { return Ok(false) };
        row.start(number);
        let separator = match self.separator {
            Separator::Byte(byte) => byte,
            // What a spreadsheet leaves of an empty row.
            _ if line.bytes().all(|byte| matches!(byte, b',' | b';')) => return Ok(true),
            Separator::None => b'\n',
            Separator::Spaces => {
                split_words(line, self.shape.map_or(MAX_COLUMNS, |s| s.width), &mut row.cells);
                return Ok(true);
            }
        };
        let spaced = self.shape.is_some_and(|shape| shape.spaced);
        let is_plain =
            !spaced && line.len() < MAX_COLUMNS && row.cells.set_unquoted(line, separator);
        if !is_plain && split(line, separator, spaced, MAX_COLUMNS, &mut row.cells).is_none() {
            if row.cells.len() > MAX_COLUMNS {
                return Ok(true);
            }
            self.close_quote(row, separator)?;
        }
        Ok(true)
    }
}

/// Splits the record at the start of `text` and gives its length, unless a quote stays open or
/// it has more than `most` cells. A quote that does not enclose a whole cell is plain text.
fn split(text: &str, separator: u8, spaced: bool, most: usize, cells: &mut Cells) -> Option<usize> {
    let bytes = text.as_bytes();
    let cell_end = |from: usize| {
        memchr::memchr3(separator, b'\n', b'\r', &bytes[from..]).map_or(text.len(), |at| from + at)
    };
    let after_spaces =
        |from: usize| from + bytes[from..].iter().take_while(|&&b| b == b' ').count();
    let (mut start, mut is_open) = (0, false);
    cells.clear();
    loop {
        let first = after_spaces(start);
        let mut end = cell_end(first);
        let mut quoted = None;
        if bytes.get(first) == Some(&b'"') {
            match closing_quote(bytes, first + 1) {
                Some(close) if cell_end(close) == after_spaces(close + 1) => {
                    (quoted, end) = (Some(&text[first + 1..close]), cell_end(close));
                }
                Some(close) => is_open |= text[first..close].contains(['\r', '\n']),
                None => is_open = true,
            }
        }
        match quoted {
            Some(cell) if cell.contains('"') => cells.push(&cell.replace("\"\"", "\"")),
            Some(cell) => cells.push(cell),
            None => cells.push(&text[if spaced { first } else { start }..end]),
        }
        if cells.len() > most {
            return None;
        }
        if matches!(bytes.get(end), None | Some(b'\r' | b'\n')) {
            return (!is_open).then_some(end);
        }
        start = end + 1;
    }
}

/// The first quote from `from` on that is not one of a doubled pair.
fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = from + memchr::memchr(b'"', &bytes[from..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        from = at + 2;
    }
}

/// The last of `most` cells takes the rest of the line, since a name may have spaces.
fn split_words(line: &str, most: usize, cells: &mut Cells) {
    let word_end = |text: &str| memchr::memchr2(b' ', b'\t', text.as_bytes()).unwrap_or(text.len());
    // A tab at the start follows an empty cell.
    let mut rest = line.trim_end().trim_start_matches(' ');
    while cells.len() + 1 < most && !rest.is_empty() {
        let mut end = word_end(rest);
        // The |…| of CXSMILES belongs to the SMILES.
        if let Some(extension) = rest[end..].strip_prefix(" |").and_then(|after| after.find('|')) {
            end += extension + 3;
        }
        cells.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    if !rest.is_empty() {
        cells.push(rest);
    }
}
