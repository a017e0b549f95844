//! JSON values as the text of a cell.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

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
