//! What calamine does not tell of an xls workbook's strings: their size, and their raised and
//! lowered parts. The records are those of [MS-XLS] 2.4. Damage is left for calamine to report.

use std::collections::HashMap;

use super::scripts::{Level, Runs};

const END: u16 = 0x0a;
const FONT: u16 = 0x31;
const CONTINUE: u16 = 0x3c;
const SHEET: u16 = 0x85;
const SHARED_STRINGS: u16 = 0xfc;
const STRING_CELL: u16 = 0xfd;
const CALCULATION_ID: u16 = 0x1c1;
const BEGIN: u16 = 0x809;

#[derive(Default)]
pub struct Strings {
    /// In characters, over all the cells that have a shared string.
    pub total_length: u64,
    /// Whether the workbook says which program last worked out its formulas.
    pub has_calculation_id: bool,
    /// For each string with levels, where each run starts, in UTF-16 units.
    runs: HashMap<u32, Vec<(u16, Level)>>,
    /// The string of each cell with levels, by sheet, row and column.
    cells: HashMap<(usize, u32, u32), u32>,
}

fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> + Clone {
    std::iter::from_fn(move || {
        let (kind, length) = (number(stream, 0, 2)? as u16, number(stream, 2, 2)? as usize);
        let data;
        (data, stream) = stream[4..].split_at_checked(length)?;
        Some((kind, data))
    })
}

/// The little-endian number of `size` bytes at `at`.
fn number(data: &[u8], at: usize, size: usize) -> Option<u32> {
    Some(data.get(at..at + size)?.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte)))
}

impl Strings {
    pub fn read(stream: &[u8]) -> Self {
        let globals = records(stream).take_while(|&(kind, _)| kind != END);
        let of_kind = |wanted| globals.clone().filter(move |r| r.0 == wanted).map(|r| r.1);
        let level = |font| match number(font, 8, 2) {
            Some(1) => Level::Super,
            Some(2) => Level::Sub,
            _ => Level::Base,
        };
        let mut fonts: Vec<_> = of_kind(FONT).map(level).collect();
        // No font has the number 4.
        fonts.insert(fonts.len().min(4), Level::Base);

        let mut strings = Self {
            has_calculation_id: of_kind(CALCULATION_ID).next().is_some(),
            ..Self::default()
        };
        let mut table = globals.clone().skip_while(|&(kind, _)| kind != SHARED_STRINGS);
        let part = table.next().and_then(|(_, data)| data.get(8..)).unwrap_or_default();
        let rest = table.take_while(|&(kind, _)| kind == CONTINUE).map(|(_, data)| data);
        let (mut table, mut lengths) = (Table { part, rest }, Vec::new());
        while let Some((length, runs)) = table.string(&fonts) {
            if runs.iter().any(|run| run.1 != Level::Base) {
                strings.runs.insert(lengths.len() as u32, runs);
            }
            lengths.push(length as u16);
        }

        let mut unread = stream.len();
        for (sheet, start) in of_kind(SHEET).filter_map(|sheet| number(sheet, 0, 4)).enumerate() {
            let mut depth = 0;
            for (kind, data) in records(stream.get(start as usize..).unwrap_or_default()) {
                // Sheets that all start at the same place would be read again and again.
                let Some(left) = unread.checked_sub(4 + data.len()) else {
                    return Self { total_length: u64::MAX, ..strings };
                };
                unread = left;
                match (kind, [(0, 2), (2, 2), (6, 4)].map(|(at, size)| number(data, at, size))) {
                    (BEGIN, _) => depth += 1,
                    (END, _) if depth <= 1 => break,
                    (END, _) => depth -= 1,
                    (STRING_CELL, [Some(row), Some(column), Some(string)]) => {
                        strings.total_length +=
                            lengths.get(string as usize).map_or(0, |&n| u64::from(n));
                        if strings.runs.contains_key(&string) {
                            strings.cells.insert((sheet, row, column), string);
                        }
                    }
                    _ => {}
                }
            }
        }
        strings
    }

    pub fn with_levels(&self, cell: (usize, u32, u32), text: String) -> String {
        let Some(starts) = self.cells.get(&cell).map(|string| &self.runs[string]) else {
            return text;
        };
        let (mut runs, mut starts) = (Runs::default(), starts.iter().peekable());
        let (mut at, mut level) = (0, Level::Base);
        for character in text.chars() {
            while let Some(start) = starts.next_if(|start| usize::from(start.0) <= at) {
                level = start.1;
            }
            runs.push(level, character.encode_utf8(&mut [0; 4]));
            at += character.len_utf16();
        }
        runs.join()
    }
}

/// The table of shared strings, which goes on through several records.
struct Table<'a, I> {
    part: &'a [u8],
    rest: I,
}

impl<'a, I: Iterator<Item = &'a [u8]>> Table<'a, I> {
    fn number(&mut self, size: usize) -> Option<usize> {
        (0..size).try_fold(0, |number, at| {
            while self.part.is_empty() {
                self.part = self.rest.next()?;
            }
            Some(number | usize::from(*self.part.split_off_first()?) << (8 * at))
        })
    }

    /// The next string's length and runs.
    fn string(&mut self, fonts: &[Level]) -> Option<(usize, Vec<(u16, Level)>)> {
        let (length, mut flags) = (self.number(2)?, self.number(1)?);
        let runs = self.number(if flags & 8 == 0 { 0 } else { 2 })?;
        let phonetic = self.number(if flags & 4 == 0 { 0 } else { 4 })?;
        let mut left = length;
        loop {
            // Each record says anew whether its characters have one byte or two.
            let size = 1 + (flags & 1);
            let here = left.min(self.part.len() / size);
            (self.part, left) = (&self.part[here * size..], left - here);
            if left == 0 {
                break;
            }
            self.part = self.rest.next()?;
            flags = self.number(1)?;
        }
        let mut run = |_| {
            let (start, font) = (self.number(2)?, self.number(2)?);
            Some((start as u16, fonts.get(font).copied().unwrap_or_default()))
        };
        let runs = (0..runs).map(&mut run).collect::<Option<_>>()?;
        (0..phonetic).try_for_each(|_| self.number(1).map(drop))?;
        Some((length, runs))
    }
}
