//! Formulas as chemists type them. What has one reading is read; the rest is an error.
//!
//! Plain text goes straight to the `grammar`. Anything else is rewritten first, a step at a time:
//! `markup`, `labels`, `dopant`, `acronym`, `alloy`, `abbreviation` and `case`. Each step that
//! assumes something adds a warning.

mod abbreviation;
mod acronym;
mod alloy;
mod amount;
mod case;
mod dopant;
mod explain;
mod grammar;
mod labels;
mod markup;
mod oxidation;
mod slips;
#[cfg(test)]
mod tests;
mod text;
mod words;

pub use self::grammar::{MAX_DEPTH, Parsed};
use self::text::Text;
use crate::diagnostic::{InputCode, InputError, Warning};

pub const MAX_CHARACTERS: usize = 1024;

/// Reads a formula. Plain ASCII of up to eight elements allocates nothing.
pub fn parse(input: &str) -> Result<Parsed, InputError> {
    if input.len() > MAX_CHARACTERS && input.chars().nth(MAX_CHARACTERS).is_some() {
        let detail = format!("a formula can have at most {MAX_CHARACTERS} characters");
        return Err(InputError::new(InputCode::LimitExceeded, detail).at(MAX_CHARACTERS));
    }
    let plain = grammar::read(input);
    match &plain {
        Ok(parsed) if !may_mean_more(input, parsed) => plain,
        _ => parse_decorated(input),
    }
}

/// Whether text that spells elements may be a label or a short name too, as `Cu(5N)` and `KDP`
/// are. It looks only at the ends, to cost plain formulas next to nothing.
#[inline]
fn may_mean_more(input: &str, parsed: &Parsed) -> bool {
    let by_its_ends = match input.as_bytes() {
        [b'0'..=b'9', ..] | [b'C' | b'H', b'P', b' ', ..] | [b'P', b'2', b'5', ..] => true,
        [.., b'O', b'H'] | [.., b'O', b'H', b')'] => false,
        [.., b')' | b']'] | [.., b'P', b'2', b'5'] | [.., b' ', b'N', _, b's'] => true,
        [.., b' ' | b'A'..=b'Z', b'A'..=b'Z', b'A'..=b'Z'] => true,
        [.., b' ', b'2'..=b'9', b'N'] => true,
        [b'S', b'S', ..] | [b'B', b'i', b'2', b'2', ..] | [b'Y', b'1', b'2', b'3'] => true,
        [b'A'..=b'Z', b'A'..=b'Z', b'A'..=b'Z', .., b'0'..=b'9', b'0'..=b'9'] => true,
        [.., b'S', b'I', b')', _] | [.., b'O', b'B', b')', _] => true,
        [b'T', b'i', b'6', b'A', ..] | [b'A', b'l', b'S', b'i', b'1', ..] => true,
        _ => false,
    };
    by_its_ends || abbreviation::may_hide_in(input, &parsed.composition) || has_isotope(parsed)
}

/// A D or a T is as likely to be a letter of a short name as an isotope.
#[inline]
fn has_isotope(parsed: &Parsed) -> bool {
    parsed.warnings.iter().any(|warning| warning.code == "isotope")
}

#[cold]
fn parse_decorated(input: &str) -> Result<Parsed, InputError> {
    let (mut text, mut warnings) = (markup::remove(input), Vec::new());
    let mut parsed = read_rewritten(&mut text, &mut warnings).map_err(|error| InputError {
        position: error.position.map(|at| text.position(at)),
        ..error
    })?;
    parsed.warnings.extend(warnings);
    Ok(parsed)
}

/// Positions in errors are bytes of `text` as it is left.
fn read_rewritten(text: &mut Text, warnings: &mut Vec<Warning>) -> Result<Parsed, InputError> {
    labels::strip(text, warnings)?;
    acronym::strip(text, warnings)?;
    if dopant::strip(text, warnings)? {
        labels::strip(text, warnings)?;
    }
    dopant::strip_delta(text, warnings);
    acronym::expand(text, warnings)?;
    if let Some(alloy) = alloy::read(text)? {
        return Ok(alloy);
    }
    abbreviation::expand(text, warnings)?;
    let parsed = grammar::read(text).or_else(|error| case::mend(text, error))?;
    if has_isotope(&parsed) {
        acronym::refuse_unknown(text)?;
    }
    Ok(parsed)
}
