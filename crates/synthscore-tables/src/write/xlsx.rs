//! xlsx with typed cells, so that no text runs as a formula. Rows wait in a temporary file.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::Column;
use crate::calendar::{self, DAY};
use crate::cell::{Cell, Kind};

// Excel's limits.
const MAX_ROWS: u32 = 1_048_576;
const MAX_COLUMNS: usize = 16_384;
/// In UTF-16 units.
const MAX_TEXT: usize = 32_767;
const MAX_DIGITS: usize = 15;
/// The serial numbers of 1900-03-01, before which spreadsheets disagree, and of 1970-01-01.
const FIRST_DAY: f64 = 61.0;
const EPOCH_DAY: f64 = 25_569.0;

const SHEET: &str = "Results";

/// A generous size of the XML around one cell.
const CELL_BYTES: u64 = 80;

pub struct Encoder<W> {
    out: W,
    workbook: Workbook,
    header: Vec<Column>,
    formats: DateFormats,
    sheets: usize,
    /// The next row of the last sheet.
    row: u32,
    bytes: u64,
}

struct DateFormats {
    date: Format,
    local: Format,
    utc: Format,
    time: Format,
    duration: Format,
}

/// Whether an export would give a sheet this name.
pub fn is_results_sheet(name: &str) -> bool {
    let is_number = |rest: &str| rest.strip_prefix(' ').is_some_and(|n| n.parse::<u32>().is_ok());
    name.strip_prefix(SHEET).is_some_and(|rest| rest.is_empty() || is_number(rest))
}

impl<W: Write + Send> Encoder<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<Self> {
        if columns.len() > MAX_COLUMNS {
            return Err(io::Error::other(format!(
                "xlsx holds {MAX_COLUMNS} columns: export as CSV"
            )));
        }
        let format = |code| Format::new().set_num_format(code);
        let formats = DateFormats {
            date: format("yyyy-mm-dd"),
            local: format("yyyy-mm-dd hh:mm:ss"),
            utc: format("yyyy-mm-dd hh:mm:ss \"UTC\""),
            time: format("hh:mm:ss"),
            duration: format("[h]:mm:ss"),
        };
        let header = columns.to_vec();
        let mut encoder =
            Self { out, workbook: Workbook::new(), header, formats, sheets: 0, row: 0, bytes: 0 };
        encoder.add_sheet().map_err(io_error)?;
        Ok(encoder)
    }

    fn add_sheet(&mut self) -> Result<(), XlsxError> {
        (self.sheets, self.row) = (self.sheets + 1, 1);
        let name = if self.sheets == 1 { SHEET.into() } else { format!("{SHEET} {}", self.sheets) };
        let sheet = self.workbook.add_worksheet_with_constant_memory()?;
        sheet.set_name(name)?.set_freeze_panes(1, 0)?;
        let bold = Format::new().set_bold();
        for (column, Column { name, kind }) in (0..).zip(&self.header) {
            // A date that does not fit is shown as ####.
            let least = if matches!(kind, Kind::Timestamp { .. }) { 24.0 } else { 12.0 };
            sheet
                .set_column_width(column, (name.chars().count() as f64 + 3.0).clamp(least, 40.0))?;
            sheet.write_string_with_format(0, column, fitted(name), &bold)?;
        }
        Ok(())
    }

    pub fn write_row(&mut self, cells: &[Cell]) -> io::Result<()> {
        if self.row == MAX_ROWS {
            self.add_sheet().map_err(io_error)?;
        }
        let (sheet, row) =
            (self.workbook.worksheet_from_index(self.sheets - 1).map_err(io_error)?, self.row);
        for (column, cell) in (0..).zip(cells) {
            self.bytes += CELL_BYTES + 2 * cell.text.len() as u64;
            let written = if let Some(number) = number(cell) {
                sheet.write_number(row, column, number)
            } else if let Some((serial, format)) = self.formats.serial(cell) {
                sheet.write_number_with_format(row, column, serial, format)
            } else {
                match cell.kind {
                    Kind::Empty => continue,
                    Kind::Boolean => sheet.write_boolean(row, column, cell.text == "true"),
                    _ => sheet.write_string(row, column, fitted(&cell.text)),
                }
            };
            written.map_err(io_error)?;
        }
        self.row += 1;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        // Some spreadsheets refuse ZIP64, so only a file that may need it gets it.
        self.workbook.use_zip_large_file(self.bytes > u32::MAX.into()).set_zip_compression_level(2);
        let mut out = BufWriter::with_capacity(64 << 10, self.out);
        self.workbook.save_to_writer(&mut out).map_err(io_error)?;
        out.flush()
    }
}

/// A cell's number, unless a spreadsheet would lose some of its digits.
fn number(Cell { kind, text }: &Cell) -> Option<f64> {
    let digits = match kind {
        _ if !kind.is_numeric() => return None,
        Kind::Decimal(_) => text.trim_start_matches(['-', '0', '.']).trim_end_matches('0'),
        _ if text.contains(['.', 'e', 'E']) => "",
        _ => text,
    };
    let fits = digits.bytes().filter(u8::is_ascii_digit).count() <= MAX_DIGITS;
    text.parse().ok().filter(|number: &f64| fits && number.is_finite())
}

impl DateFormats {
    /// A date or time in days, if a spreadsheet can show it.
    fn serial(&self, cell: &Cell) -> Option<(f64, &Format)> {
        let (format, start, least) = match cell.kind {
            Kind::Date => (&self.date, EPOCH_DAY, FIRST_DAY),
            Kind::Timestamp { utc: false, .. } => (&self.local, EPOCH_DAY, FIRST_DAY),
            Kind::Timestamp { utc: true, .. } => (&self.utc, EPOCH_DAY, FIRST_DAY),
            Kind::Time { .. } => (&self.time, 0.0, 0.0),
            Kind::Duration => (&self.duration, 0.0, f64::MIN),
            _ => return None,
        };
        let days = start + calendar::nanos(cell.kind, &cell.text)? as f64 / DAY as f64;
        (days >= least).then_some((days, format))
    }
}

/// Text that is too long for a cell ends in a note that says so.
fn fitted(text: &str) -> Cow<'_, str> {
    const NOTE: &str = "… [cut to fit Excel: export as CSV for the whole text]";
    if text.len() <= MAX_TEXT || text.encode_utf16().count() <= MAX_TEXT {
        return text.into();
    }
    format!("{}{NOTE}", &text[..text.floor_char_boundary(MAX_TEXT - NOTE.len())]).into()
}

fn io_error(error: XlsxError) -> io::Error {
    match error {
        XlsxError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
