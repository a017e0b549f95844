//! Delimited text, through the `csv` crate's parser.
//!
//! That parser lets a stray quote swallow the rows after it. So it is given a line at a time, and a
//! cell runs over a line end only if its quote closes where a cell can end.

use csv_core::{ReadFieldResult, ReaderBuilder};
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::lines::Lines;
use super::{MAX_COLUMNS, MAX_LINE, Records};
use crate::row::{Cells, Row, is_blank};

/// How far to look at first for the end of a row whose cells have line breaks.
const LOOK_AHEAD: usize = 4 << 10;
/// No UTF-8 has this byte, so as a separator it never splits.
const NO_SEPARATOR: u8 = 0xff;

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
    /// Each separator has a space after it, which is no part of the cell.
    pub spaced: bool,
}

pub struct Delimited {
    lines: Lines,
    separator: Separator,
    parser: Parser,
    spare: Cells,
}

struct Parser {
    csv: csv_core::Reader,
    shape: Shape,
    field: Vec<u8>,
}

enum Parsed {
    /// A whole row of this many bytes, with its line ending.
    Row(usize),
    /// The text ends inside a quote.
    Open,
    /// Too many cells, or a quote that spans lines and closes in the middle of a cell.
    Malformed,
}

impl Delimited {
    pub fn new(lines: Lines, separator: Separator) -> Self {
        let delimiter = if let Separator::Byte(byte) = separator { byte } else { NO_SEPARATOR };
        let csv = ReaderBuilder::new().delimiter(delimiter).build();
        let shape = Shape { width: MAX_COLUMNS, spaced: false };
        let parser = Parser { csv, shape, field: Vec::new() };
        Self { lines, separator, parser, spare: Cells::default() }
    }

    pub fn with_shape(mut self, shape: Shape) -> Self {
        self.parser.shape = shape;
        self
    }

    /// Reads on past the line end where a quote is open, or else fails that one line.
    #[cold]
    fn close_quote(&mut self, row: &mut Row) -> Result<(), InputError> {
        // One empty cell too many is common, so the row may run that far.
        let (most, mut wanted) = (self.parser.shape.width + 1, LOOK_AHEAD);
        while wanted <= MAX_LINE {
            let text = self.lines.ahead(wanted)?;
            let is_all = text.len() < wanted;
            match self.parser.parse(text, most, &mut self.spare) {
                Parsed::Row(length) if length < text.len() || is_all => {
                    std::mem::swap(&mut self.spare, &mut row.cells);
                    return self.lines.skip_through(length - 1);
                }
                Parsed::Row(_) | Parsed::Open if !is_all => wanted *= 2,
                _ => break,
            }
        }
        row.fail(InputCode::InvalidRow, "a quote is opened and never closed");
        Ok(())
    }
}

impl Records for Delimited {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let Some((number, line)) = self.lines.next_line()? else { return Ok(false) };
        row.start(number);
        match self.separator {
            _ if is_blank(line) => return Ok(true),
            Separator::Byte(_) => {}
            // What a spreadsheet leaves of an empty row.
            _ if line.bytes().all(|byte| matches!(byte, b',' | b';')) => return Ok(true),
            Separator::None => {}
            Separator::Spaces => {
                split_words(line, self.parser.shape.width, &mut row.cells);
                return Ok(true);
            }
        }
        if let Parsed::Open = self.parser.parse(line, MAX_COLUMNS, &mut row.cells) {
            self.close_quote(row)?;
        }
        Ok(true)
    }
}

impl Parser {
    /// Parses the row at the start of `text`, if it has at most `most` cells.
    fn parse(&mut self, text: &str, most: usize, cells: &mut Cells) -> Parsed {
        cells.clear();
        self.csv.reset();
        self.field.resize(self.field.len().max(text.len() + 1), 0);
        let mut start = 0;
        while cells.len() <= most {
            let spaces = text.as_bytes()[start..].iter().take_while(|&&byte| byte == b' ').count();
            let is_quoted = text.as_bytes().get(start + spaces) == Some(&b'"');
            start += if is_quoted || self.shape.spaced { spaces } else { 0 };
            let rest = &text[start..];
            // To the parser, no input is the end of the file.
            let (mut result, read, written) = match rest {
                "" => (ReadFieldResult::InputEmpty, 0, 0),
                _ => self.csv.read_field(rest.as_bytes(), &mut self.field),
            };
            let mut as_written = &rest[..read];
            if result == ReadFieldResult::InputEmpty {
                result = self.csv.read_field(b"\n", &mut [0]).0;
            } else {
                as_written = &rest[..read - 1];
            }
            let ReadFieldResult::Field { record_end } = result else {
                cells.push(as_written);
                return Parsed::Open;
            };
            if !is_quoted {
                cells.push(as_written);
            } else if let closed = as_written.trim_end_matches(' ')
                && is_enclosed(closed)
            {
                let field = &self.field[..written - (as_written.len() - closed.len())];
                cells.push(&String::from_utf8_lossy(field));
            } else if as_written.contains(['\r', '\n']) {
                return Parsed::Malformed;
            } else {
                // The quotes of `"pure" grade` are part of the text.
                cells.push(as_written);
            }
            start += read;
            if record_end && cells.len() <= most {
                return Parsed::Row(start);
            }
        }
        Parsed::Malformed
    }
}

/// Whether the quote that opens a cell closes at its very end.
fn is_enclosed(cell: &str) -> bool {
    let inside = cell[1..].strip_suffix('"');
    inside.is_some_and(|inside| {
        !inside.contains('"') || inside.split("\"\"").all(|part| !part.contains('"'))
    })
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
