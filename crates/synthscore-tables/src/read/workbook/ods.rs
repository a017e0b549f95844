//! OpenDocument spreadsheets, streamed to a temporary file.
//!
//! calamine would hold every sheet in memory, with each repeated row and cell written out.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;

use calamine::DataRef;
use quick_xml::events::{BytesStart, Event};
use synthscore_chem::diagnostic::InputError;

use super::scripts::{Level, Runs, attribute};
use super::sheet::{self, Book, Placed, Sheet};
use super::spool::Spool;
use super::xlsx::check_parts;
use crate::cell::{Cell, Kind};
use crate::read::archive::damaged;
use crate::read::{MAX_LINE, Records, foreign, too_large, too_long};
use crate::row::Row;

/// The most styles and sheets that are remembered.
const MAX_NAMES: usize = 1 << 16;

pub struct Workbook {
    /// Each sheet, and where in the spool its rows are.
    sheets: Vec<(Sheet, Range<u64>)>,
    spool: Spool,
}

impl Book for Workbook {
    fn sheets(&self) -> Vec<Sheet> {
        self.sheets.iter().map(|(sheet, _)| sheet.clone()).collect()
    }

    fn rows(&mut self, name: &str) -> Result<Box<dyn Records + '_>, InputError> {
        let found = self.sheets.iter().find(|(sheet, _)| sheet.name == name);
        Ok(Box::new(self.spool.rows(found.map_or(0..0, |(_, rows)| rows.clone()))?))
    }
}

struct Content<R> {
    xml: quick_xml::Reader<R>,
    buffer: Vec<u8>,
    /// The text styles that raise or lower.
    levels: HashMap<String, Level>,
}

pub fn open(file: File, max_bytes: u64) -> Result<Workbook, InputError> {
    let parts = check_parts(&file, max_bytes, [b"encryption-data".as_slice()])?;
    if parts.iter().any(|(name, [is_encrypted])| *is_encrypted && name.ends_with("manifest.xml")) {
        return Err(foreign::refusal("a workbook with a password"));
    }
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let part = BufReader::new(archive.by_name("content.xml").map_err(damaged)?);
    let mut xml = quick_xml::Reader::from_reader(part);
    xml.config_mut().expand_empty_elements = true;
    Content { xml, buffer: Vec::new(), levels: HashMap::new() }.read(max_bytes)
}

fn repeats(element: &BytesStart, name: &str) -> u32 {
    attribute(element, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}

impl<R: BufRead> Content<R> {
    fn read(mut self, max_bytes: u64) -> Result<Workbook, InputError> {
        let mut book = Workbook { sheets: Vec::new(), spool: Spool::new()? };
        let (mut buffer, mut style, mut hidden) = (Vec::new(), String::new(), HashSet::new());
        let (mut row, mut row_repeats, mut column, mut bytes) = (Row::default(), 1, 0u32, 0u64);
        loop {
            buffer.clear();
            if book.sheets.len() + self.levels.len() + hidden.len() > MAX_NAMES {
                return Err(damaged("it has too many sheets or styles"));
            }
            match self.xml.read_event_into(&mut buffer).map_err(damaged)? {
                Event::Start(element) => match element.local_name().into_inner() {
                    "style" => style = attribute(&element, "style:name").unwrap_or_default(),
                    "text-properties" => {
                        let position = attribute(&element, "style:text-position");
                        self.levels
                            .extend(position.map(|position| (style.clone(), level(&position))));
                    }
                    "table-properties" => {
                        let display = attribute(&element, "table:display");
                        hidden.extend(
                            display.filter(|shown| shown == "false").map(|_| style.clone()),
                        );
                    }
                    "table" => {
                        let name = attribute(&element, "table:name").unwrap_or_default();
                        let style = attribute(&element, "table:style-name").unwrap_or_default();
                        let (is_visible, start) =
                            (!hidden.contains(&style), book.spool.position()?);
                        book.sheets.push((Sheet { name, is_visible }, start..start));
                        row.line = 1;
                    }
                    "table-row" => {
                        row.start(row.line);
                        (row_repeats, column) =
                            (repeats(&element, "table:number-rows-repeated"), 0);
                    }
                    "table-cell" | "covered-table-cell" => {
                        let end = column
                            .saturating_add(repeats(&element, "table:number-columns-repeated"));
                        let (cell, lacks_value) = self.cell(&element)?;
                        let mut placed = Placed { row: 0, column, cell, lacks_value };
                        while placed.column < end && placed.cell.kind != Kind::Empty {
                            placed.add_to(&mut row)?;
                            placed.column += 1;
                        }
                        column = end;
                    }
                    _ => {}
                },
                Event::End(element) => match element.local_name().into_inner() {
                    "table-row" if row.cells.is_empty() => row.line += u64::from(row_repeats),
                    "table-row" => {
                        bytes += u64::from(row_repeats) * (row.cells.bytes() as u64 + 8);
                        if bytes > max_bytes {
                            return Err(too_large(max_bytes));
                        }
                        for _ in 0..row_repeats {
                            book.spool.push(&row)?;
                            row.line += 1;
                        }
                    }
                    "table" => {
                        let end = book.spool.position()?;
                        book.sheets.last_mut().into_iter().for_each(|(_, rows)| rows.end = end);
                    }
                    "spreadsheet" => return Ok(book),
                    _ => {}
                },
                Event::Eof => return Err(damaged("its content ends early")),
                _ => {}
            }
        }
    }

    /// Reads to the end of a cell. Says also whether it is a formula with no value.
    fn cell(&mut self, element: &BytesStart) -> Result<(Cell<'static>, bool), InputError> {
        let (text, get) = (self.text()?, |name| attribute(element, name));
        let value = match get("office:value-type").as_deref() {
            Some("float" | "percentage" | "currency") => {
                get("office:value").and_then(|number| number.parse().ok()).map(DataRef::Float)
            }
            Some("boolean") => get("office:boolean-value")
                .map(|flag| DataRef::Bool(flag.eq_ignore_ascii_case("true"))),
            Some("date") => get("office:date-value").map(DataRef::DateTimeIso),
            Some("time") => get("office:time-value").map(DataRef::DurationIso),
            Some("string") if text.is_none() => get("office:string-value").map(DataRef::String),
            _ => None,
        };
        Ok(match (value.or(text.map(DataRef::String)), get("table:formula")) {
            (Some(value), _) => (sheet::cell(value), false),
            (None, Some(formula)) => (Cell::new(Kind::Text, formula.replacen("of:", "", 1)), true),
            (None, None) => (Cell::default(), false),
        })
    }

    /// The paragraphs of the cell that has been opened, without its comments and drawings.
    fn text(&mut self) -> Result<Option<String>, InputError> {
        // The level of each open element, or `None` for one whose text is no part of the cell.
        let (mut open, mut runs) = (Vec::<Option<Level>>::new(), None::<Runs>);
        loop {
            self.buffer.clear();
            let event = self.xml.read_event_into(&mut self.buffer).map_err(damaged)?;
            match (&event, open.last().copied(), &mut runs) {
                (Event::Eof, ..) => return Err(damaged("its content ends early")),
                (Event::End(_), None, _) => return Ok(runs.map(Runs::join)),
                (Event::End(_), ..) => drop(open.pop()),
                (Event::Start(element), None, _) if element.local_name().into_inner() == "p" => {
                    runs.iter_mut().for_each(|runs| runs.push(Level::Base, "\n"));
                    runs.get_or_insert_default();
                    open.push(Some(Level::Base));
                }
                (Event::Start(element), Some(Some(level)), Some(runs)) => {
                    let name = element.local_name().into_inner();
                    match name {
                        "s" => runs.push(
                            level,
                            &" ".repeat(MAX_LINE.min(repeats(element, "text:c") as usize)),
                        ),
                        "tab" => runs.push(level, "\t"),
                        "line-break" => runs.push(level, "\n"),
                        _ => {}
                    }
                    let style = attribute(element, "text:style-name");
                    let own = style.and_then(|style| self.levels.get(&style).copied());
                    open.push((name != "annotation").then_some(own.unwrap_or(level)));
                }
                (Event::Start(_), ..) => open.push(None),
                (_, Some(Some(level)), Some(runs)) => runs.push_xml(level, &event),
                _ => {}
            }
            if runs.as_ref().is_some_and(|runs| runs.bytes() > MAX_LINE) {
                return Err(too_long("a cell"));
            }
        }
    }
}

/// A position is `super`, `sub` or a percentage, and then a size.
fn level(position: &str) -> Level {
    match position.split(['%', ' ']).next().unwrap_or("") {
        "super" => Level::Super,
        "sub" => Level::Sub,
        shift => match shift.parse::<f64>() {
            Ok(shift) if shift > 0.0 => Level::Super,
            Ok(shift) if shift < 0.0 => Level::Sub,
            _ => Level::Base,
        },
    }
}
