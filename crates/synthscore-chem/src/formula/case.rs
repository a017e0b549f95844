//! Formulas typed in the wrong case. One that is valid as typed is never changed.

use super::{Parsed, explain, grammar};
use crate::composition::Composition;
use crate::diagnostic::{InputCode, InputError, Warning};
use crate::element::Element;

/// Enough readings to show that there are several.
const MAX_READINGS: usize = 3;
/// Short words and marks for a missing value that happen to spell a formula.
const WORDS: &[&str] = &[
    "acid", "air", "ash", "clay", "gas", "ice", "inf", "iron", "mof", "na", "nan", "nd", "neon",
    "no", "none", "ok", "tin", "unk",
];

/// Short names of materials that are valid formulas of something else.
const ACRONYMS: &[&str] =
    &["BFO", "BSCCO", "BSCF", "BTO", "FTO", "ITO", "KNN", "PVC", "PVP", "STO", "YBCO"];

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

/// Whether the letters that `reading` changes may be a variable, a placeholder or a ligand.
fn has_other_meaning(text: &str, reading: &str) -> bool {
    let raises_variable = (text.bytes().zip(reading.bytes()))
        .any(|(typed, read)| matches!((typed, read), (b'n', b'N') | (b'y', b'Y')));
    let letters = text.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_mixed = is_mixed_case(text);
    raises_variable && (is_mixed || text.ends_with(")n") || text.ends_with("nh2o"))
        || letters == 2 && matches!(text.as_bytes(), [b'A' | b'M' | b'R', b'A'..=b'Z', ..])
        || text.contains("RE")
        || is_mixed && text.trim_end_matches(char::is_numeric).ends_with("MO")
        || is_mixed && explain::abbreviation(text).is_some()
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

/// The symbol that `length` letters from `at` spell, in any case.
fn symbol(bytes: &[u8], at: usize, length: usize) -> Option<&'static str> {
    let element = match *bytes.get(at..at + length)? {
        [first] => Element::from_letters(&[first.to_ascii_uppercase()]),
        [first, second] => {
            Element::from_letters(&[first.to_ascii_uppercase(), second.to_ascii_lowercase()])
        }
        _ => None,
    };
    element.map(Element::symbol)
}

/// The symbol that the D or T at `at` may be half of, as in `TIO2` and `CDS`, but not `CD4`.
pub fn capitalised_symbol(text: &str, at: usize) -> Option<&'static str> {
    let bytes = text.as_bytes();
    if bytes.iter().any(u8::is_ascii_lowercase) {
        return None;
    }
    let is_hydride = matches!(bytes[at + 1..], [b'3' | b'4', ..]) || bytes[at + 1..] == *b"2";
    symbol(bytes, at, 2).or_else(|| symbol(bytes, at.checked_sub(1)?, 2).filter(|_| !is_hydride))
}

/// A warning for a formula that is valid as typed but is more often a slip for another.
#[inline]
pub fn hint(text: &str, composition: &Composition) -> Option<Warning> {
    let has = |symbol| composition.amounts().iter().any(|(element, _)| element.symbol() == symbol);
    let bytes = text.as_bytes();
    let detail = match bytes {
        [.., b'a'..=b'z', b'2' | b'3', b'0', b'3'..=b'5'] if !has("O") => {
            "the last amount has a zero where the letter O may be meant".into()
        }
        [.., b'P', b'o', b'4'] => "Po is polonium: phosphate is PO4".into(),
        [.., b'O', b'A', b'c'] | [.., b'O', b'A', b'c', b')', _] => {
            "Ac is actinium: acetate is CH3COO".into()
        }
        _ if bytes.iter().any(u8::is_ascii_lowercase) => return None,
        _ if ACRONYMS.contains(&text) => {
            format!("{text} was read as element symbols: write the formula that it is short for")
        }
        [b'C', b'O', b'2' | b'3', b'O', b'3' | b'4'] => {
            "CO is carbon and oxygen: cobalt is Co".into()
        }
        // Hydrides and cyanides have S, I and N side by side in earnest.
        _ if has("H") || has("C") && has("N") => return None,
        _ => {
            let slips = [b"BI", b"CU", b"IN", b"NB", b"NI", b"PB", b"SB", b"SI", b"SN"];
            let at = bytes.windows(2).position(|pair| slips.iter().any(|slip| pair == *slip))?;
            let (typed, meant) = (&text[at..at + 2], symbol(bytes, at, 2)?);
            let formula = text.replace(typed, meant);
            format!("{typed} was read as two elements: write {formula} if that is meant")
        }
    };
    Some(Warning::new("possible_typo", detail))
}
