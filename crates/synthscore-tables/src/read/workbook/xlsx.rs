//! xlsx workbooks, through calamine.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use calamine::{DataRef, Reader, Xlsx, XlsxFormulaMetadata as Formula};
use memchr::memmem;
use quick_xml::events::Event;
use synthscore_chem::diagnostic::InputError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::scripts::{Level, Runs, attribute};
use super::sheet::{self, Book, Placed, Rows, Sheet};
use crate::cell::{Cell, Kind};
use crate::read::archive::damaged;
use crate::read::{MAX_LINE, Records, too_large, too_large_to_hold, too_long, unreadable};

/// The parts that calamine holds in memory, and the most bytes of each.
const HELD_PARTS: &[(&str, u64)] = &[
    ("sharedstrings.xml", 192 << 20),
    ("styles.xml", 16 << 20),
    ("workbook.xml", 16 << 20),
    (".rels", 16 << 20),
];

pub struct Workbook {
    book: Xlsx<BufReader<File>>,
    /// The writer left it to the spreadsheet to work out the formulas.
    is_uncalculated: bool,
    max_bytes: u64,
}

pub fn open(mut file: File, max_bytes: u64) -> Result<Workbook, InputError> {
    let marks = [b"vertAlign".as_slice(), b"fullCalcOnLoad=\"1\"", b"fullCalcOnLoad=\"true\""];
    let parts = check_parts(&file, max_bytes, marks)?;
    let is_uncalculated = parts.iter().any(|(_, [_, one, other])| *one || *other);
    let has_scripts = |(name, [found, ..]): &(String, [bool; 3])| {
        *found && (name.ends_with("sharedstrings.xml") || name.contains("worksheets/"))
    };
    let with_scripts: Vec<_> = parts.iter().map(has_scripts).collect();
    if with_scripts.contains(&true) {
        file = with_scripts_as_text(&file, &with_scripts)?;
    }
    Ok(Workbook {
        book: Xlsx::new(BufReader::new(file)).map_err(damaged)?,
        is_uncalculated,
        max_bytes,
    })
}

impl Book for Workbook {
    fn sheets(&self) -> Vec<Sheet> {
        sheet::worksheets(self.book.sheets_metadata())
    }

    fn rows(&mut self, sheet: &str) -> Result<Box<dyn Records + '_>, InputError> {
        let is_uncalculated = self.is_uncalculated;
        let mut reader = self.book.worksheet_cells_reader(sheet).map_err(damaged)?;
        let cells =
            std::iter::from_fn(move || reader.next_cell_with_formula_metadata().transpose());
        let placed = cells.filter_map(move |found| {
            let found = match found {
                Ok(found) => found,
                Err(cause) => return Some(Err(damaged(cause))),
            };
            // XlsxWriter, which pandas uses, stores 0 for every formula.
            let is_unset = found.value == DataRef::Empty
                || is_uncalculated && found.value == DataRef::Float(0.0);
            let (cell, lacks_value) = match found.formula.filter(|_| is_unset) {
                Some(Formula::Normal { formula } | Formula::Shared { formula, .. }) => {
                    (Cell::new(Kind::Text, format!("={formula}")), true)
                }
                Some(_) => (Cell::new(Kind::Text, "=…"), true),
                None => (sheet::cell(found.value), false),
            };
            let (row, column) = found.pos;
            (cell.kind != Kind::Empty).then_some(Ok(Placed { row, column, cell, lacks_value }))
        });
        Ok(Box::new(Rows::new(placed, self.max_bytes)?))
    }
}

/// Inflates every part before it is parsed, since the sizes that a zip file states may be false.
/// Gives each part's name in lower case, and which of `marks` it has.
pub fn check_parts<const N: usize>(
    file: &File,
    max_bytes: u64,
    marks: [&[u8]; N],
) -> Result<Vec<(String, [bool; N])>, InputError> {
    const OVERLAP: usize = 32;
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    if archive.decompressed_size().is_some_and(|stated| stated > max_bytes.into()) {
        return Err(too_large(max_bytes));
    }
    let (mut left, mut parts, mut bytes) = (max_bytes, Vec::new(), Vec::new());
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let held = HELD_PARTS.iter().find(|(held, _)| name.ends_with(held));
        let limit = held.map_or(left, |&(_, limit)| limit.min(left));
        let mut part = part.take(limit.saturating_add(1));
        let (mut size, mut since_tag, mut found) = (0, 0, [false; N]);
        bytes.clear();
        while let read @ 1.. =
            part.by_ref().take(64 << 10).read_to_end(&mut bytes).map_err(damaged)?
        {
            since_tag =
                memchr::memrchr(b'<', &bytes).map_or(since_tag + read, |at| bytes.len() - at);
            if since_tag > MAX_LINE && (name.ends_with(".xml") || held.is_some()) {
                return Err(too_long("a cell"));
            }
            (found.iter_mut().zip(marks))
                .for_each(|(found, mark)| *found |= memmem::find(&bytes, mark).is_some());
            size += read as u64;
            bytes.drain(..bytes.len().saturating_sub(OVERLAP));
        }
        if size > limit && limit < left {
            return Err(too_large_to_hold(&format!("the workbook's {name}"), limit));
        }
        left = left.checked_sub(size).ok_or_else(|| too_large(max_bytes))?;
        parts.push((name, found));
    }
    Ok(parts)
}

/// calamine drops the styles inside a cell, so it gets a copy where the text itself has the levels.
fn with_scripts_as_text(file: &File, chosen: &[bool]) -> Result<File, InputError> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let mut copy = ZipWriter::new(BufWriter::new(tempfile::tempfile().map_err(unreadable)?));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (index, &is_chosen) in chosen.iter().enumerate() {
        if is_chosen {
            let part = archive.by_index(index).map_err(damaged)?;
            copy.start_file(part.name().map_err(damaged)?, stored.large_file(true))
                .map_err(damaged)?;
            rewrite_strings(BufReader::new(part), BufWriter::new(&mut copy))?;
        } else {
            copy.raw_copy_file(archive.by_index_raw(index).map_err(damaged)?).map_err(damaged)?;
        }
    }
    copy.finish().map_err(unreadable)?.into_inner().map_err(unreadable)
}

/// Copies a part, with the runs of each shared or inline string joined into one.
fn rewrite_strings(part: impl BufRead, out: impl Write) -> Result<(), InputError> {
    let (mut reader, mut writer) =
        (quick_xml::Reader::from_reader(part), quick_xml::Writer::new(out));
    let (mut buffer, mut string) = (Vec::new(), None::<Runs>);
    let (mut level, mut in_text, mut in_phonetic) = (Level::Base, false, false);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(damaged)?;
        let name = match &event {
            Event::Eof => return writer.into_inner().flush().map_err(unreadable),
            Event::Start(element) | Event::Empty(element) => element.local_name().into_inner(),
            Event::End(element) => element.local_name().into_inner(),
            _ => "",
        };
        let is_start = matches!(event, Event::Start(_));
        let Some(runs) = &mut string else {
            string = (is_start && matches!(name, "si" | "is")).then(Runs::default);
            writer.write_event(event).map_err(unreadable)?;
            continue;
        };
        match (name, &event) {
            ("si" | "is", Event::End(_)) => {
                let text = string.take().unwrap_or_default().join();
                let text = quick_xml::escape::escape(text).replace('\r', "&#13;");
                write!(writer.get_mut(), "<t xml:space=\"preserve\">{text}</t>")
                    .map_err(unreadable)?;
                writer.write_event(event).map_err(unreadable)?;
            }
            ("vertAlign", Event::Start(style) | Event::Empty(style)) => {
                level = match attribute(style, "val").as_deref() {
                    Some("superscript") => Level::Super,
                    Some("subscript") => Level::Sub,
                    _ => Level::Base,
                };
            }
            ("r", _) => level = Level::Base,
            ("t", _) => in_text = is_start,
            ("rPh", _) => in_phonetic = is_start,
            _ if runs.bytes() > MAX_LINE => return Err(too_long("a cell")),
            _ if in_text && !in_phonetic => runs.push_xml(level, &event),
            _ => {}
        }
    }
}
