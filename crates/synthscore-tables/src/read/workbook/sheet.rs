//! What the three workbook formats share: sheets, and rows made from calamine's cells.

use calamine::{DataRef, ExcelDateTime, SheetType, SheetVisible};
use synthscore_chem::diagnostic::{InputCode, InputError};

use crate::calendar::{self, DAY};
use crate::cell::{Cell, Kind};
use crate::read::archive::damaged;
use crate::read::{MAX_COLUMNS, MAX_LINE, Records, too_large, too_long, too_wide};
use crate::row::Row;

/// The day after 9999-12-31, as a spreadsheet counts.
const END_OF_DATES: f64 = 2_958_466.0;

pub trait Book {
    fn sheets(&self) -> Vec<Sheet>;
    fn rows(&mut self, sheet: &str) -> Result<Box<dyn Records + '_>, InputError>;
}

#[derive(Clone)]
pub struct Sheet {
    pub name: String,
    pub is_visible: bool,
}

pub fn worksheets(all: &[calamine::Sheet]) -> Vec<Sheet> {
    let sheet = |sheet: &calamine::Sheet| Sheet {
        name: sheet.name.clone(),
        is_visible: sheet.visible == SheetVisible::Visible,
    };
    all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).map(sheet).collect()
}

/// A cell that is not empty, and where it stands.
pub struct Placed<'a> {
    pub row: u32,
    pub column: u32,
    pub cell: Cell<'a>,
    /// The cell is a formula that has not been worked out, and its text is that formula.
    pub lacks_value: bool,
}

impl Placed<'_> {
    /// Adds the cell to `row`, after those on its left.
    pub fn add_to(&self, row: &mut Row) -> Result<(), InputError> {
        let column = self.column as usize;
        if column >= MAX_COLUMNS {
            return Err(too_wide());
        }
        if column < row.cells.len() {
            return Err(damaged(format!("the cells of row {} are out of order", row.line)));
        }
        row.cells.resize(column);
        row.cells.push_cell(&self.cell);
        if self.lacks_value {
            let name = rust_xlsxwriter::column_number_to_name(column as u16);
            let cause = format!(
                "the formula in cell {name}{} has no stored value: \
                 open the workbook in a spreadsheet and save it",
                row.line
            );
            row.fail(InputCode::InvalidRow, &cause);
        }
        match row.cells.bytes() > MAX_LINE {
            true => Err(too_long(&format!("row {}", row.line))),
            false => Ok(()),
        }
    }
}

/// The stored value, whatever its number format shows. That format only tells dates from numbers.
pub fn cell(value: DataRef<'_>) -> Cell<'_> {
    let or_text = |cell: Option<Cell<'static>>, text: &str| {
        cell.unwrap_or_else(|| Cell::new(Kind::Text, text.to_owned()))
    };
    match value {
        DataRef::Empty | DataRef::SharedString("") => Cell::default(),
        DataRef::String(text) if text.is_empty() => Cell::default(),
        DataRef::SharedString(text) => Cell::new(Kind::Text, text),
        DataRef::String(text) => Cell::new(Kind::Text, text),
        DataRef::Error(error) => Cell::new(Kind::Text, error.to_string()),
        DataRef::Bool(flag) => Cell::boolean(flag),
        DataRef::Int(integer) => Cell::spreadsheet_number(integer as f64),
        DataRef::Float(number) => Cell::spreadsheet_number(number),
        DataRef::DateTime(moment) => {
            date(moment).unwrap_or_else(|| Cell::spreadsheet_number(moment.as_f64()))
        }
        DataRef::DateTimeIso(text) => {
            let time = || calendar::nanos(Kind::Time { nanos: false }, &text);
            let time = || time().and_then(calendar::spreadsheet_time);
            or_text(calendar::spreadsheet_moment(&text).or_else(time), &text)
        }
        DataRef::DurationIso(text) => or_text(
            calendar::nanos(Kind::Duration, &text).and_then(calendar::spreadsheet_time),
            &text,
        ),
    }
}

fn date(moment: ExcelDateTime) -> Option<Cell<'static>> {
    let days = moment.as_f64();
    // Spreadsheets keep time to the millisecond.
    let nanos = (days * (DAY / 1_000_000) as f64).round() as i128;
    match days {
        _ if days.is_nan() || days.abs() >= END_OF_DATES => None,
        _ if moment.is_duration() => calendar::cell(Kind::Duration, nanos * 1_000_000),
        0.0..1.0 => calendar::spreadsheet_time(nanos * 1_000_000),
        1.0.. => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            calendar::spreadsheet_moment(&format!(
                "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}"
            ))
        }
        _ => None,
    }
}

/// Gathers cells into rows. Only cells with a value count, whatever size the sheet says it has.
pub struct Rows<'a, I> {
    cells: I,
    /// The first cell of the next row.
    next: Option<Placed<'a>>,
    /// One shared string can fill any number of cells, so their text is counted too.
    max_bytes: u64,
    bytes: u64,
}

impl<'a, I: Iterator<Item = Result<Placed<'a>, InputError>>> Rows<'a, I> {
    pub fn new(mut cells: I, max_bytes: u64) -> Result<Self, InputError> {
        Ok(Self { next: cells.next().transpose()?, cells, max_bytes, bytes: 0 })
    }
}

impl<'a, I: Iterator<Item = Result<Placed<'a>, InputError>>> Records for Rows<'a, I> {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let Some(number) = self.next.as_ref().map(|placed| placed.row) else { return Ok(false) };
        row.start(u64::from(number) + 1);
        while let Some(placed) = self.next.take_if(|placed| placed.row == number) {
            placed.add_to(row)?;
            self.next = self.cells.next().transpose()?;
        }
        self.bytes += row.cells.bytes() as u64;
        if self.bytes > self.max_bytes { Err(too_large(self.max_bytes)) } else { Ok(true) }
    }
}
