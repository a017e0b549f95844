//! The records of SDF and MOL2 files.

use synthscore_chem::diagnostic::InputError;
use synthscore_chem::{mol2, sdf};

use super::fields::{Fields, NamedRecords};
use crate::cell::Kind;
use crate::read::lines::Lines;
use crate::read::{FileFormat, MAX_LINE, too_long};
use crate::row::{Row, is_blank};

/// The line that ends an SDF record.
pub const END: &str = "$$$$";
/// The column of a record's first line.
const TITLE: &str = "title";

pub struct Molecules {
    lines: Lines,
    format: FileFormat,
    /// Whether the first column is each record's structure, as SMILES.
    structures: bool,
    /// One record's lines, and the number of the first.
    text: String,
    line: u64,
    /// The start of the next record, which is how the end of this one was found.
    carried: String,
}

impl Molecules {
    pub fn new(lines: Lines, format: FileFormat, structures: bool) -> Self {
        Self { lines, format, structures, text: String::new(), line: 0, carried: String::new() }
    }

    fn read_record(&mut self) -> Result<bool, InputError> {
        let Self { text, line: first, carried, .. } = self;
        let is_sdf = self.format == FileFormat::Sdf;
        text.clear();
        std::mem::swap(text, carried);
        let (mut has_begun, mut count) = (!text.is_empty(), text.lines().count() as u64);
        while let Some((number, line)) = self.lines.next_line()? {
            *first = number - count;
            if is_sdf && line.trim_end() == END {
                return Ok(true);
            }
            // The line that every record has, and how many of its lines there are up to there.
            let (begins, header) = match is_sdf {
                true => (sdf::is_counts_line(line), 4),
                false => (line.trim() == mol2::START, 1),
            };
            if !(is_sdf || has_begun || begins) {
                continue;
            }
            text.push_str(line);
            text.push('\n');
            count += 1;
            if begins && std::mem::replace(&mut has_begun, true) && count > header as u64 {
                let start = text.rmatch_indices('\n').nth(header).map_or(0, |(at, _)| at + 1);
                *carried = text.split_off(start);
                return Ok(true);
            }
            if text.len() > MAX_LINE {
                return Err(too_long(&format!("the record at line {first}")));
            }
        }
        Ok(!text.is_empty())
    }
}

impl NamedRecords for Molecules {
    fn read(&mut self, row: &mut Row, fields: &mut Fields) -> Result<bool, InputError> {
        if !self.read_record()? {
            return Ok(false);
        }
        row.start(self.line);
        let text = self.text.as_str();
        if is_blank(text) {
            return Ok(true);
        }
        let molfile = (self.format == FileFormat::Sdf).then(|| sdf::Molfile::split(text));
        if self.structures {
            match molfile.as_ref().map_or_else(|| mol2::smiles(text), sdf::Molfile::smiles) {
                Ok(smiles) => row.cells.push(&smiles),
                Err(error) => {
                    row.cells.push("");
                    row.fail(error.code, &error.detail);
                }
            }
        }
        let title = molfile.as_ref().map_or_else(|| mol2::title(text), |molfile| molfile.title);
        if !is_blank(title) {
            fields.add(TITLE, Kind::Text, title.trim());
        }
        molfile.inspect(|molfile| read_data_items(molfile.data, fields));
        Ok(true)
    }
}

/// A value runs to the next header: some writers put blank lines inside it, or none after it.
fn read_data_items(data: &str, fields: &mut Fields) {
    let (mut item, mut at, mut after_blank) = (None::<(&str, usize)>, 0, false);
    let mut close = |item: Option<(&str, usize)>, end: usize| {
        let Some((name, start)) = item else { return };
        let value = &data[start..end];
        let last = value.trim_end().len();
        // Spaces at the end of its last line are part of it.
        let end = if last == 0 { 0 } else { last + value[last..].find('\n').unwrap_or(0) };
        fields.add(name, Kind::Text, &value[..end]);
    };
    for line in data.split_inclusive('\n') {
        if let Some(header) = line.strip_prefix('>') {
            let name = header.split_once('<').and_then(|(_, rest)| rest.rsplit_once('>'));
            // `>99%` is a value.
            let is_header = match name {
                Some(_) => header.starts_with([' ', '\t', '<']),
                None => after_blank && header.trim_start().starts_with("DT"),
            };
            if is_header || item.is_none() {
                let name = name.map_or(header.trim(), |(name, _)| name);
                close(item.replace((name, at + line.len())), at);
            }
        }
        (at, after_blank) = (at + line.len(), is_blank(line));
    }
    close(item, at);
}
