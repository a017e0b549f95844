//! SDF and JSON Lines, whose records name their own fields. A first pass collects the names.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::sdf;

use super::lines::Lines;
use super::plan::{Plan, Sample};
use super::source::Source;
use super::{
    FileFormat, INPUT, MAX_COLUMNS, MAX_LINE, ReadOptions, Records, Subject, Table, invalid,
    too_long, too_wide,
};
use crate::Text;
use crate::row::{Row, is_blank};

/// Enough to reach the end of the largest V2000 record.
const SNIFFED_LINES: u64 = 3000;
const END_OF_RECORD: &str = "$$$$";
/// The column of a molfile's first line.
const TITLE: &str = "title";

/// Which of the two formats the text is in, if either.
pub fn format(source: &Source) -> Result<Option<FileFormat>, InputError> {
    let mut lines = source.lines()?;
    let (mut filled, mut objects, mut has_counts) = (0, 0, false);
    while let Some((number, line)) = lines.next_line()?.filter(|line| line.0 <= SNIFFED_LINES) {
        let line = line.trim();
        if sdf::is_counts_line(line) && number == 4 || has_counts && line == END_OF_RECORD {
            return Ok(Some(FileFormat::Sdf));
        }
        has_counts |= sdf::is_counts_line(line) || line == sdf::END_OF_STRUCTURE;
        let opens = |bracket, next: &[char]| {
            line.strip_prefix(bracket).is_some_and(|rest: &str| rest.trim_start().starts_with(next))
        };
        let is_document =
            matches!(line, "[" | "{") || line.starts_with("[{\"") || opens('[', &['"']);
        if filled == 0 && is_document {
            return Err(invalid(
                "this is one JSON document: save it as JSON Lines, an object a line",
            ));
        }
        filled += usize::from(!line.is_empty());
        objects += usize::from(opens('{', &['"']));
    }
    Ok((objects > 0 && 4 * objects >= filled).then_some(FileFormat::JsonLines))
}

pub fn open(
    source: &Source,
    format: FileFormat,
    options: &ReadOptions,
) -> Result<Table, InputError> {
    let structures = format == FileFormat::Sdf && options.subject == Subject::Smiles;
    let structures = structures && options.column.as_deref().is_none_or(|column| column == INPUT);
    let records = |fields: Fields, structures| -> Result<_, InputError> {
        Ok(Keyed { lines: source.lines()?, format, fields, structures, record: Record::default() })
    };
    let (mut first_pass, mut row) = (records(Fields::default(), false)?, Row::default());
    while first_pass.read(&mut row)? {}
    let fields = first_pass.fields;

    let mut header = Row::default();
    let names = fields.names.iter().map(String::as_str);
    structures.then_some(INPUT).into_iter().chain(names).for_each(|name| header.cells.push(name));
    let mut sample = match structures {
        true => Sample::default(),
        false => Sample::read(&mut records(fields.clone(), false)?)?,
    };
    sample.rows.insert(0, header);
    let column = if structures { Some(INPUT) } else { options.column.as_deref() };
    let Some(plan) = Plan::with_header(&sample, options.subject, column) else {
        sample.rows.truncate(1);
        return Err(sample.no_input(options));
    };
    let used = vec![true; plan.width];
    Ok(Table { format, records: Box::new(records(fields, structures)?), plan, used })
}

/// The names met so far, in order, and one record's values.
#[derive(Clone, Default)]
struct Fields {
    names: Vec<String>,
    places: HashMap<String, usize>,
    values: Vec<String>,
    /// The places that the record has set, so that a sparse record is cheap to clear.
    set: Vec<usize>,
    name_bytes: usize,
}

impl Fields {
    fn value(&mut self, name: &str) -> &mut String {
        // Records mostly list their fields in one order.
        let expected = self.set.last().map_or(0, |last| last + 1);
        let place = match self.names.get(expected) {
            Some(known) if known == name => expected,
            _ => self.places.get(name).copied().unwrap_or_else(|| {
                self.places.insert(name.to_owned(), self.names.len());
                self.names.push(name.to_owned());
                self.values.push(String::new());
                self.name_bytes += name.len();
                self.names.len() - 1
            }),
        };
        self.set.push(place);
        &mut self.values[place]
    }

    /// A name that comes twice in a record keeps both values, a line each.
    fn add(&mut self, name: &str, text: &str) {
        let value = self.value(name);
        value.extend((!value.is_empty()).then_some('\n'));
        value.push_str(text);
    }

    fn clear(&mut self) {
        for place in self.set.drain(..) {
            self.values[place].clear();
            self.values[place].shrink_to(1024);
        }
    }
}

/// The lines of one SDF record.
#[derive(Default)]
struct Record {
    text: String,
    line: u64,
    /// The start of the next record, read too early because no `$$$$` came before it.
    carried: String,
}

struct Keyed {
    lines: Lines,
    format: FileFormat,
    fields: Fields,
    /// Whether the first column is each record's structure, as SMILES.
    structures: bool,
    record: Record,
}

impl Records for Keyed {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let found = self.read(row)?;
        if !self.fields.set.is_empty() {
            self.fields.values.iter().for_each(|value| row.cells.push(value));
        }
        Ok(found)
    }
}

impl Keyed {
    /// Reads a record's fields, and its structure into the row.
    fn read(&mut self, row: &mut Row) -> Result<bool, InputError> {
        self.fields.clear();
        let found = match self.format {
            FileFormat::Sdf => self.read_molecule(row)?,
            _ => self.read_object(row)?,
        };
        match self.fields.names.len() > MAX_COLUMNS || self.fields.name_bytes > MAX_LINE {
            true => Err(too_wide()),
            false => Ok(found),
        }
    }

    fn read_object(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let Some((number, line)) = self.lines.next_line()? else { return Ok(false) };
        row.start(number);
        if !is_blank(line) {
            let mut json = serde_json::Deserializer::from_str(line);
            if let Err(cause) = json.deserialize_map(&mut self.fields).and_then(|()| json.end()) {
                let cause = match line.get(cause.column().saturating_sub(1)..).unwrap_or("") {
                    _ if cause.is_eof() => "the JSON object is cut off".to_owned(),
                    rest => format!("this is not a valid JSON object, at `{rest:.20}`"),
                };
                row.fail(InputCode::InvalidRow, &cause);
            } else if self.fields.set.iter().all(|&at| is_blank(&self.fields.values[at])) {
                row.fail(InputCode::EmptyInput, "the object has no values");
            }
        }
        Ok(true)
    }

    fn read_molecule(&mut self, row: &mut Row) -> Result<bool, InputError> {
        if !self.read_record()? {
            return Ok(false);
        }
        row.start(self.record.line);
        let text = self.record.text.as_str();
        if is_blank(text) {
            return Ok(true);
        }
        let molfile = sdf::Molfile::split(text);
        if self.structures {
            match molfile.smiles() {
                Ok(smiles) => row.cells.push(&smiles),
                Err(error) => {
                    row.cells.push("");
                    row.fail(error.code, &error.detail);
                }
            }
        }
        if !is_blank(molfile.title) {
            self.fields.add(TITLE, molfile.title.trim());
        }
        let mut lines = molfile.data.lines();
        while let Some(header) = lines.find(|line| line.starts_with('>')) {
            let name = header.split_once('<').and_then(|(_, rest)| rest.rsplit_once('>'));
            let name = name.map_or(header[1..].trim(), |(name, _)| name);
            self.fields.value(name);
            // Some writers leave out the blank line that ends a value.
            let is_value =
                |line: &&str| !(is_blank(line) || line.starts_with("> ") && line.contains('<'));
            while let Some(line) = lines.clone().next().filter(is_value) {
                self.fields.add(name, line);
                lines.next();
            }
        }
        Ok(true)
    }

    fn read_record(&mut self) -> Result<bool, InputError> {
        let Record { text, line: first, carried } = &mut self.record;
        text.clear();
        std::mem::swap(text, carried);
        let (mut has_counts, mut count) = (!text.is_empty(), text.lines().count() as u64);
        while let Some((number, line)) = self.lines.next_line()? {
            *first = number - count;
            if line.trim_end() == END_OF_RECORD {
                return Ok(true);
            }
            let is_counts = sdf::is_counts_line(line);
            text.push_str(line);
            text.push('\n');
            count += 1;
            if is_counts && std::mem::replace(&mut has_counts, true) && count > 4 {
                let header = text.rmatch_indices('\n').nth(4).map_or(0, |(at, _)| at + 1);
                *carried = text.split_off(header);
                return Ok(true);
            }
            if text.len() > MAX_LINE {
                return Err(too_long(&format!("the record at line {first}")));
            }
        }
        Ok(!text.is_empty())
    }
}

impl<'a> Visitor<'a> for &mut Fields {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((Text(name), json)) = map.next_entry::<Text, &RawValue>()? {
            // Numbers keep their spelling, and lists and objects stay JSON.
            let text = if json.get() == "null" { "".into() } else { Text::or_json(json) };
            self.add(&name, &text);
        }
        Ok(())
    }
}
