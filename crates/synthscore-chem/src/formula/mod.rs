//! Formulas as chemists type them. What has one reading is read; the rest is an error.
//!
//! Plain text goes straight to the [`grammar`]. Anything else first loses its [`markup`] and its
//! [`phase`] labels, and may have its [`case`] mended.

mod amount;
mod case;
mod explain;
mod grammar;
mod markup;
mod phase;
#[cfg(test)]
mod tests;

use super::composition::Composition;
use crate::diagnostic::{InputCode, InputError, Warning};

pub const MAX_CHARACTERS: usize = 1024;
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Parsed {
    pub composition: Composition,
    /// Readings that the user may not have meant.
    pub warnings: Vec<Warning>,
}

/// Reads a formula. Plain ASCII of up to eight elements allocates nothing.
pub fn parse(input: &str) -> Result<Parsed, InputError> {
    if input.len() > MAX_CHARACTERS && input.chars().nth(MAX_CHARACTERS).is_some() {
        let detail = format!("a formula can have at most {MAX_CHARACTERS} characters");
        return Err(InputError::new(InputCode::LimitExceeded, detail).at(MAX_CHARACTERS));
    }
    grammar::read(input).or_else(|_| parse_decorated(input))
}

#[cold]
fn parse_decorated(input: &str) -> Result<Parsed, InputError> {
    let plain = markup::remove(input);
    let (span, labels) = phase::strip(&plain.text);
    let text = &plain.text[span.clone()];
    let mut parsed =
        grammar::read(text).or_else(|error| case::mend(text, error)).map_err(|error| {
            let position = error.position.map(|at| plain.position(span.start + at));
            InputError { position, ..error }
        })?;
    parsed.warnings.extend(labels);
    Ok(parsed)
}
