//! JSON Lines and JSON lists, with the bare `NaN` and `Infinity` that Python writes.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::fields::{Fields, NamedRecords};
use crate::cell::{Cell, Kind};
use crate::json::{Text, string_end, value_end};
use crate::read::lines::Lines;
use crate::read::{MAX_COLUMNS, MAX_LINE, Records, invalid, too_long, too_wide};
use crate::row::Row;

/// Valid JSON that is past any double.
const INFINITY: &str = "1e999";
/// How far to look at first for the end of a list's element.
const LOOK_AHEAD: usize = 4 << 10;

/// JSON has no comments or code fences, but people leave them around it.
fn after_remarks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if !["//", "#", "```"].iter().any(|mark| text.starts_with(mark)) {
            return text;
        }
        text = text.split_once(['\n', '\r']).map_or("", |(_, rest)| rest);
    }
}

/// A SMILES or a formula can start with brackets too, but has no quote, brace or number next.
pub fn starts_a_list(head: &str) -> bool {
    let marks: Vec<_> =
        after_remarks(head).bytes().filter(|byte| !byte.is_ascii_whitespace()).take(3).collect();
    matches!(
        marks[..],
        [b'[', b'"' | b']', ..]
            | [b'[', b'{', b'"' | b'}']
            | [b'[', b'[', b'"' | b'-' | b'0'..=b'9']
    )
}

pub fn lists_objects(head: &str) -> bool {
    after_remarks(head)[1..].trim_start().starts_with('{')
}

pub struct JsonLines(pub Lines);

impl NamedRecords for JsonLines {
    fn read(&mut self, row: &mut Row, fields: &mut Fields) -> Result<bool, InputError> {
        let Some((number, line)) = self.0.next_line()? else { return Ok(false) };
        row.start(number);
        if !after_remarks(line).is_empty() {
            read_object(line.trim_end().trim_end_matches(','), row, fields);
        }
        Ok(true)
    }
}

/// The elements of one list, a few at a time, however its lines are broken.
pub struct JsonList {
    lines: Lines,
    elements: u64,
    is_open: bool,
    /// The length of the last element given.
    given: usize,
}

impl JsonList {
    pub fn new(lines: Lines) -> Self {
        Self { lines, elements: 0, is_open: false, given: 0 }
    }

    /// Steps past spaces and commas, and gives the byte after them.
    fn peek(&mut self) -> Result<Option<u8>, InputError> {
        loop {
            let text = self.lines.ahead(LOOK_AHEAD)?;
            let rest = if self.is_open { text } else { after_remarks(text) };
            let rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            let (skipped, next) = (text.len() - rest.len(), rest.bytes().next());
            self.lines.advance(skipped);
            if next.is_some() || skipped == 0 {
                return Ok(next);
            }
        }
    }

    fn next_element(&mut self, row: &mut Row) -> Result<Option<&str>, InputError> {
        self.lines.advance(std::mem::take(&mut self.given));
        let mut next = self.peek()?;
        if self.elements == 0 && !self.is_open && next == Some(b'[') {
            self.lines.advance(1);
            self.is_open = true;
            next = self.peek()?;
        }
        if self.is_open && next == Some(b']') {
            self.lines.advance(1);
            self.is_open = false;
            next = self.peek()?;
        }
        match (self.is_open, next) {
            (false, None) => return Ok(None),
            (false, Some(_)) => return Err(invalid("there is more text after the JSON list")),
            (true, _) => self.elements += 1,
        }
        row.start(self.elements);
        let mut wanted = LOOK_AHEAD;
        while self.given == 0 {
            let text = self.lines.ahead(wanted)?;
            match value_end(text.as_bytes(), 0) {
                Some(end @ 1..) => self.given = end,
                None if wanted >= MAX_LINE && text.len() >= wanted => {
                    return Err(too_long(&format!("element {} of the JSON list", self.elements)));
                }
                None if text.len() >= wanted => wanted *= 2,
                _ => {
                    let at = self.elements;
                    return Err(invalid(format!(
                        "the JSON list is cut off or broken at element {at}"
                    )));
                }
            }
        }
        Ok(Some(&self.lines.ahead(0)?[..self.given]))
    }
}

impl NamedRecords for JsonList {
    fn read(&mut self, row: &mut Row, fields: &mut Fields) -> Result<bool, InputError> {
        let Some(element) = self.next_element(row)? else { return Ok(false) };
        read_object(element, row, fields);
        Ok(true)
    }
}

/// Elements without names: each is a list of cells, or one cell.
impl Records for JsonList {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let Some(element) = self.next_element(row)? else { return Ok(false) };
        let json = match standard(element) {
            list if list.starts_with('[') => list,
            one => format!("[{one}]"),
        };
        match serde_json::from_str::<Vec<&RawValue>>(&json) {
            Ok(values) if values.len() > MAX_COLUMNS => return Err(too_wide()),
            Ok(values) => values.into_iter().for_each(|value| row.cells.push_cell(&cell(value))),
            Err(_) => row.fail(InputCode::InvalidRow, "this is not valid JSON"),
        }
        Ok(true)
    }
}

fn read_object(text: &str, row: &mut Row, fields: &mut Fields) {
    let mut read = |text: &str| {
        fields.clear();
        let mut json = serde_json::Deserializer::from_str(text);
        json.deserialize_map(&mut *fields).and_then(|()| json.end())
    };
    if let Err(cause) = read(text).or_else(|cause| read(&standard(text)).map_err(|_| cause)) {
        let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or("");
        let cause = match line.get(cause.column().saturating_sub(1)..).unwrap_or("") {
            _ if cause.is_eof() => "the JSON object is cut off".to_owned(),
            rest => format!("this is not a valid JSON object, at `{rest:.20}`"),
        };
        row.fail(InputCode::InvalidRow, &cause);
    } else if fields.is_blank() {
        row.fail(InputCode::EmptyInput, "the object has no values");
    }
}

/// The same JSON with no spaces between its values, and none of Python's own numbers.
fn standard(mut text: &str) -> String {
    let mut json = String::with_capacity(text.len());
    while !text.is_empty() {
        let (bare, rest) = text.split_at(text.find('"').unwrap_or(text.len()));
        let bare = bare.replace("NaN", "null").replace("Infinity", INFINITY);
        // A space inside a number stays, so that the number stays broken.
        for part in bare.split_inclusive([',', ':', '[', ']', '{', '}']) {
            let value = part.trim_end_matches([',', ':', '[', ']', '{', '}']);
            json.extend([value.trim(), &part[value.len()..]]);
        }
        let end = string_end(rest.as_bytes(), 1).map_or(rest.len(), |(end, _)| end);
        json.push_str(&rest[..end]);
        text = &rest[end..];
    }
    json
}

/// Numbers keep their spelling, and lists and objects stay JSON.
fn cell(value: &RawValue) -> Cell<'_> {
    let json = value.get();
    let kind = match json.as_bytes()[0] {
        b'"' => return Cell::new(Kind::Text, Text::or_json(value)),
        b'n' => return Cell::default(),
        b'[' | b'{' if json.contains(['\n', '\r']) => return Cell::new(Kind::Json, standard(json)),
        b'[' | b'{' => Kind::Json,
        b't' | b'f' => Kind::Boolean,
        _ if json.trim_start_matches('-') == INFINITY => {
            return Cell::new(Kind::Number, json.replace(INFINITY, "inf"));
        }
        _ if json.contains(['.', 'e', 'E']) => Kind::Number,
        _ => match json.parse::<i64>() {
            Ok(integer) if integer.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Kind::Integer,
            Ok(_) => Kind::Long,
            Err(_) => Kind::Json,
        },
    };
    Cell::new(kind, json)
}

impl<'a> Visitor<'a> for &mut Fields {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((Text(name), json)) = map.next_entry::<Text, &RawValue>()? {
            let Cell { kind, text } = cell(json);
            self.add(&name, kind, &text);
        }
        Ok(())
    }
}
