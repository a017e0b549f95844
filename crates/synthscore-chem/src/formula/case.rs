//! Formulas typed in the wrong case. One that is valid as typed is never changed.

use super::grammar::{self, Parsed};
use super::slips::symbol;
use crate::diagnostic::{InputCode, InputError, Warning};
use crate::element::Element;

/// Enough readings to show that there are several.
const MAX_READINGS: usize = 3;
/// Short words and marks for a missing value that happen to spell a formula.
const WORDS: &[&str] = &[
    "acid", "air", "ash", "clay", "gas", "ice", "inf", "iron", "mof", "na", "nan", "nd", "neon",
    "no", "none", "ok", "tin", "unk",
];

/// Reads `text` in the only case that makes it a formula, or gives back `error`.
pub fn mend(text: &str, error: InputError) -> Result<Parsed, InputError> {
    let readings = readings(text);
    let Some(reading) = readings.first().filter(|_| readings.iter().all(|other| other != text))
    else {
        return Err(error);
    };
    let is_word = text.bytes().all(|byte| byte.is_ascii_alphabetic()) && text.len() > 4
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if error.code == InputCode::UnsupportedElement || has_other_meaning(text, reading) {
        return Err(error);
    }
    let Ok(mut parsed) = grammar::read(reading) else { return Err(error) };
    if is_word || readings.len() > 1 {
        let (code, cause) = match is_word {
            true => (InputCode::InvalidFormula, "this is a word, or a formula in the wrong case"),
            false => (InputCode::AmbiguousFormula, "the case allows more than one reading"),
        };
        let detail = format!("{cause}: write {} if that is meant", readings.join(" or "));
        return Err(InputError { code, detail, ..error });
    }
    parsed.warnings.push(Warning::new("recased", format!("read as {reading}")));
    Ok(parsed)
}

/// Whether the letters that `reading` changes may be a variable, a placeholder or a word.
fn has_other_meaning(text: &str, reading: &str) -> bool {
    let raises_variable = (text.bytes().zip(reading.bytes()))
        .any(|(typed, read)| matches!((typed, read), (b'n', b'N') | (b'y', b'Y')));
    let letters = text.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_mixed = is_mixed_case(text);
    raises_variable && (is_mixed || text.ends_with(")n") || text.ends_with("nh2o"))
        || letters == 2 && matches!(text.as_bytes(), [b'A' | b'M' | b'R', b'A'..=b'Z', ..])
        || has_word(text)
        || text.contains("RE")
        || is_mixed && text.trim_end_matches(char::is_numeric).ends_with("MO")
}

/// Whether a part of `text` is a word, which may spell elements by chance: `NaCl halite`, `Cu(nic)2`.
fn has_word(text: &str) -> bool {
    let has_capital = text.contains(char::is_uppercase);
    let is_word = |word: &str| {
        let small = word.strip_prefix(char::is_uppercase).unwrap_or(word);
        let is_formula = ["oh", "cn", "no", "scn", "coo"].contains(&word)
            || word.len() == 2 && symbol(word.as_bytes(), 0, 2).is_some();
        small.bytes().all(|byte| byte.is_ascii_lowercase())
            && (word.len() > 4 || has_capital && word == small && word.len() > 1 && !is_formula)
    };
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.any(|word| word.len() < text.len() && is_word(word))
}

/// Whether the case was typed with some care. A capital at the start alone may be automatic.
fn is_mixed_case(text: &str) -> bool {
    text.bytes().any(|b| b.is_ascii_lowercase())
        && text.bytes().skip(1).any(|b| b.is_ascii_uppercase())
}

/// The first few ways to case the letters of `text` as element symbols.
fn readings(text: &str) -> Vec<String> {
    if !text.is_ascii() {
        return Vec::new();
    }
    let (bytes, is_mixed) = (text.as_bytes(), is_mixed_case(text));
    // From the end backwards, the readings of the text from each byte on.
    let mut tails = vec![Vec::new(); bytes.len()];
    tails.push(vec![String::new()]);
    for at in (0..bytes.len()).rev() {
        // A symbol typed in its own case stays whole: `RNiO3` is not RnIO3.
        let is_typed =
            |at: usize| is_mixed && bytes.get(at..at + 2).and_then(Element::from_letters).is_some();
        let pieces = [
            symbol(bytes, at, 2).filter(|_| !is_typed(at + 1)),
            symbol(bytes, at, 1).filter(|_| !is_typed(at)),
            (!bytes[at].is_ascii_alphabetic()).then(|| &text[at..=at]),
        ];
        tails[at] = (pieces.into_iter().flatten())
            .flat_map(|piece| {
                tails[at + piece.len()].iter().map(move |tail| [piece, tail].concat())
            })
            .take(MAX_READINGS)
            .collect();
    }
    tails.swap_remove(0)
}
