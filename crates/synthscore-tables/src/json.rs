//! Cells as JSON values, and the ends of values in JSON text.

use std::borrow::Cow;

use serde::ser::Error;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::cell::{Cell, Kind, Kinds};

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> Text<'a> {
    /// A string's text, or any other value as it is written.
    pub fn or_json(json: &'a RawValue) -> Cow<'a, str> {
        Self::of(json).unwrap_or(json.get().into())
    }

    /// `None` for anything but a string.
    #[inline]
    pub fn of(json: &'a RawValue) -> Option<Cow<'a, str>> {
        match json.get().strip_prefix('"')?.strip_suffix('"')? {
            plain if plain.bytes().all(|byte| byte != b'\\') => Some(plain.into()),
            _ => serde_json::from_str(json.get()).ok().map(|Text(text)| text),
        }
    }
}

/// A cell as the JSON value that a job stores and returns, given its column's kinds.
///
/// JSON has no dates, so they are strings that [`Values::cell`] knows by their spelling. Text in the
/// same column that is spelled likewise has its first character escaped: that is the same string
/// to every other reader.
pub struct Stored<'a>(pub Cell<'a>, pub &'a Kinds);

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(Cell { kind, text }, kinds) = self;
        let raw = |json: &str, serializer| {
            serde_json::from_str::<&RawValue>(json).map_err(S::Error::custom)?.serialize(serializer)
        };
        match kind {
            Kind::Empty => serializer.serialize_none(),
            Kind::Text if kind_of_string(text, kinds) != Kind::Text => {
                let rest = serde_json::to_string(&text[1..]).map_err(S::Error::custom)?;
                raw(&format!("\"\\u{:04x}{}", text.as_bytes()[0], &rest[1..]), serializer)
            }
            Kind::Json | Kind::Boolean => raw(text, serializer),
            _ if kind.is_numeric() && !text.ends_with("inf") => raw(text, serializer),
            _ => serializer.serialize_str(text),
        }
    }
}

#[inline]
fn kind_of_string(text: &str, kinds: &Kinds) -> Kind {
    let has = |mark| text.len() >= 8 && matches!(text.as_bytes()[0], b'0'..=b'9' | b'-') && mark;
    let spells = |kind: &Kind| match *kind {
        Kind::Number | Kind::Single => matches!(text, "inf" | "-inf"),
        Kind::Date => has(text.contains('-') && !text.contains(':')),
        Kind::Timestamp { utc, .. } => {
            has(text.contains('T') && text.contains(':') && text.ends_with('Z') == utc)
        }
        Kind::Time { .. } => has(text.contains(':') && !text.contains('T')),
        Kind::Duration => text.starts_with("PT") || text.starts_with("-PT"),
        _ => false,
    };
    kinds.iter().find(spells).unwrap_or(Kind::Text)
}

/// Steps through JSON as serde_json writes it, and checks nothing but its bounds.
///
/// An export only copies most values, and this finds them several times as fast as parsing them.
pub struct Values<'a> {
    json: &'a str,
    at: usize,
}

impl<'a> Values<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { json, at: 0 }
    }

    /// Steps past `text` if it comes next.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.json.as_bytes()[self.at..].starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Inside an object or a list: steps to its next entry, or else past its end.
    #[inline]
    pub fn has_more(&mut self) -> bool {
        let next = self.json.as_bytes().get(self.at);
        self.at += usize::from(matches!(next, Some(b',' | b'}' | b']')));
        !matches!(next, None | Some(b'}' | b']'))
    }

    /// The next key as it is written, with its quotes and its colon.
    #[inline(always)]
    pub fn key(&mut self) -> Option<&'a str> {
        let end = string_end(self.json.as_bytes(), self.at + 1)?.0 + 1;
        let key = self.json.get(self.at..end)?;
        self.at = end;
        Some(key)
    }

    /// As [`Self::eat`], for what [`Self::key`] gave. That is too short for a call to `memcmp` to pay.
    #[inline]
    pub fn eat_key(&mut self, key: &str) -> bool {
        fn same<const N: usize>(one: &[u8], other: &[u8]) -> bool {
            one.first_chunk::<N>() == other.first_chunk()
                && one.last_chunk::<N>() == other.last_chunk()
        }
        let key = key.as_bytes();
        let found = self.json.as_bytes().get(self.at..self.at + key.len()).is_some_and(|next| {
            match key.len() {
                4..=8 => same::<4>(next, key),
                9..=16 => same::<8>(next, key),
                17..=32 => same::<16>(next, key),
                _ => next == key,
            }
        });
        self.at += if found { key.len() } else { 0 };
        found
    }

    /// The next value as it is written.
    #[inline(always)]
    pub fn raw(&mut self) -> Option<&'a str> {
        let end = value_end(self.json.as_bytes(), self.at).filter(|&end| end > self.at)?;
        self.json.get(std::mem::replace(&mut self.at, end)..end)
    }

    /// The next string's text, or any other value as it is written.
    #[inline(always)]
    pub fn text(&mut self) -> Option<Cow<'a, str>> {
        let (bytes, start) = (self.json.as_bytes(), self.at);
        if bytes.get(start) != Some(&b'"') {
            return self.raw().map(Cow::Borrowed);
        }
        let has_escapes;
        (self.at, has_escapes) = string_end(bytes, start + 1)?;
        match has_escapes {
            true => serde_json::from_str(self.json.get(start..self.at)?).map(Cow::Owned).ok(),
            false => self.json.get(start + 1..self.at - 1).map(Cow::Borrowed),
        }
    }

    /// The next value as a cell of a column of `kinds`: the inverse of [`Stored`].
    #[inline(always)]
    pub fn cell(&mut self, kinds: &Kinds) -> Option<Cell<'a>> {
        let kind = match self.json.as_bytes().get(self.at)? {
            b'"' => {
                return Some(match self.text()? {
                    Cow::Borrowed(plain) => Cell::new(kind_of_string(plain, kinds), plain),
                    escaped => Cell::new(Kind::Text, escaped),
                });
            }
            b'n' => return self.raw().map(|_| Cell::default()),
            b't' | b'f' => Kind::Boolean,
            b'[' | b'{' => Kind::Json,
            _ => kinds.iter().find(|kind| kind.is_numeric()).unwrap_or(Kind::Number),
        };
        Some(Cell::new(kind, self.raw()?))
    }
}

/// Where the value that starts at `at` ends, unless it is cut off.
#[inline(always)]
pub(crate) fn value_end(json: &[u8], mut at: usize) -> Option<usize> {
    if !matches!(json.get(at)?, b'"' | b'{' | b'[') {
        return find(json, at, *b",}]");
    }
    let mut depth = 0usize;
    loop {
        at += 1;
        match json.get(at - 1)? {
            b'"' => at = string_end(json, at)?.0,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => continue,
        }
        if depth == 0 {
            return Some(at);
        }
    }
}

/// From inside a string: the place after its closing quote, and whether it has escapes.
#[inline(always)]
pub(crate) fn string_end(json: &[u8], mut at: usize) -> Option<(usize, bool)> {
    let mut has_escapes = false;
    loop {
        at = find(json, at, *b"\"\\")?;
        if json[at] == b'"' {
            return Some((at + 1, has_escapes));
        }
        (at, has_escapes) = (at + 2, true);
    }
}

/// The first of `marks` from `at` on. It is mostly a few bytes away, where `memchr` is slow to start.
#[inline(always)]
fn find<const N: usize>(json: &[u8], mut at: usize, marks: [u8; N]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    while let Some(bytes) = json.get(at..)?.first_chunk() {
        // The lowest bit that is set belongs to the first of the eight bytes that is a mark.
        let found = marks.iter().fold(0, |found, &mark| {
            let differences = u64::from_le_bytes(*bytes) ^ (ONES * u64::from(mark));
            found | differences.wrapping_sub(ONES) & !differences & (ONES << 7)
        });
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    json[at..].iter().position(|byte| marks.contains(byte)).map(|found| at + found)
}
