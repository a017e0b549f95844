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
    let mut plain = Parsed::default();
    match grammar::read_into(input, &mut plain) {
        Ok(()) if !may_mean_more(input, &plain) => Ok(plain),
        _ => parse_decorated(input),
    }
}

/// Whether text that spells elements may be a label or a short name too, as `Cu(5N)` and `KDP`
/// are. It looks only at the ends, and without branching, to cost plain formulas next to nothing.
#[inline]
fn may_mean_more(input: &str, parsed: &Parsed) -> bool {
    let bytes = input.as_bytes();
    let (Some(&[a, b, c]), Some(&[x, y, z])) = (bytes.first_chunk(), bytes.last_chunk()) else {
        return false;
    };
    let (is_capital, is_digit) = (u8::is_ascii_uppercase, u8::is_ascii_digit);
    let is_one_of = |three: [u8; 3], list: &[&[u8; 3]]| {
        list.iter().fold(false, |found, listed| found | (three == **listed))
    };
    let is_hydroxide = ([y, z] == *b"OH") | ([x, y, z] == *b"OH)");
    let ends_in_label = matches!(z, b')' | b']')
        | is_capital(&z) & (is_capital(&x) & is_capital(&y) | (x == b' '))
        | is_one_of([x, y, z], &[b"P25", b"I)2", b"B)2", b"NPs", b"NCs", b"NSs", b"NWs"]);
    let starts_with_label = is_digit(&a)
        | is_capital(&a) & is_capital(&b) & is_capital(&c) & is_digit(&y) & is_digit(&z)
        | is_one_of([a, b, c], &[b"CP ", b"HP ", b"P25", b"SS3", b"Y12"]);
    (ends_in_label & !is_hydroxide | starts_with_label)
        || acronym::spells_elements(input)
        || abbreviation::may_hide_in(input, &parsed.composition)
        || has_isotope(parsed)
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
