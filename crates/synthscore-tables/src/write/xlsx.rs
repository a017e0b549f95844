//! xlsx with typed cells, so that no text runs as a formula. Rows wait in a temporary file.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::{Cell, Column};

// Excel's limits.
const MAX_ROWS: u32 = 1_048_576;
const MAX_COLUMNS: usize = 16_384;
/// In UTF-16 units.
const MAX_TEXT: usize = 32_767;
const MAX_EXACT_INTEGER: u64 = 999_999_999_999_999;

/// A generous size of the XML around one cell.
const CELL_BYTES: u64 = 80;

pub struct Encoder<W> {
    out: W,
    workbook: Workbook,
    header: Vec<String>,
    sheets: usize,
    /// The next row of the last sheet.
    row: u32,
    bytes: u64,
}

impl<W: Write + Send> Encoder<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<Self> {
        if columns.len() > MAX_COLUMNS {
            return Err(io::Error::other(format!(
                "xlsx holds {MAX_COLUMNS} columns: export as CSV"
            )));
        }
        let header = columns.iter().map(|column| column.name.clone()).collect();
        let mut encoder =
            Self { out, workbook: Workbook::new(), header, sheets: 0, row: 0, bytes: 0 };
        encoder.add_sheet().map_err(io_error)?;
        Ok(encoder)
    }

    fn add_sheet(&mut self) -> Result<(), XlsxError> {
        (self.sheets, self.row) = (self.sheets + 1, 1);
        let name =
            if self.sheets == 1 { "Results".into() } else { format!("Results {}", self.sheets) };
        let sheet = self.workbook.add_worksheet_with_constant_memory()?;
        sheet.set_name(name)?.set_freeze_panes(1, 0)?;
        let bold = Format::new().set_bold();
        for (column, name) in (0..).zip(&self.header) {
            sheet
                .set_column_width(column, (name.chars().count() as f64 + 3.0).clamp(12.0, 40.0))?;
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
            self.bytes += CELL_BYTES;
            let written = match *cell {
                Cell::Text(ref text) => {
                    self.bytes += 2 * text.len() as u64;
                    sheet.write_string(row, column, fitted(text))
                }
                Cell::Number(number) if number.is_finite() => {
                    sheet.write_number(row, column, number)
                }
                Cell::Number(_) | Cell::Empty => continue,
                Cell::Integer(integer) if integer.unsigned_abs() > MAX_EXACT_INTEGER => {
                    sheet.write_string(row, column, integer.to_string())
                }
                Cell::Integer(integer) => sheet.write_number(row, column, integer as f64),
                Cell::Boolean(flag) => sheet.write_boolean(row, column, flag),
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
