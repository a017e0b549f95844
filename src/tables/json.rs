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
        let string =
            json.get().starts_with('"').then(|| serde_json::from_str::<Text>(json.get()).ok());
        string.flatten().map_or(json.get().into(), |text| text.0)
    }
}
