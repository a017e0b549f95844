//! Numbers in a formula, and whether a full stop among digits is a decimal point.

use super::explain::error;
use crate::diagnostic::InputCode::{AmbiguousFormula, InvalidFormula};
use crate::diagnostic::InputError;
use crate::element::Element;

/// Molecules other than water that crystals take up.
const ADDUCTS: &[&str] = &["NH3", "H2O2", "HCl", "HBr", "HF", "CO2", "HNO3", "H2SO4", "CH3OH"];

/// No compound that others are joined to ends in a larger amount.
const MAX_ANIONS: f64 = 20.0;

/// The end of the run of digits that starts at `at`.
#[inline]
pub fn digits_end(text: &str, at: usize) -> usize {
    at + text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

#[inline]
pub fn starts_number(bytes: &[u8]) -> bool {
    matches!(bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

/// Reads `2`, `0.5`, `0,5`, `.5`, `1/3` or `5e-05` at `start`, and gives its value and its end.
pub fn number(text: &str, start: usize) -> Result<(f64, usize), InputError> {
    let bytes = text.as_bytes();
    if matches!(bytes[start..], [b'0', b'0'..=b'9', ..]) {
        let detail = "an amount starts with a zero: was the letter O meant?";
        return Err(error(InvalidFormula, start, detail));
    }
    let whole_end = digits_end(text, start);
    let mut end = whole_end;
    if matches!(bytes[end..], [b'.' | b',' | b'/', b'0'..=b'9', ..]) {
        end = digits_end(text, end + 1);
    }
    let mantissa_end = end;
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => end = digits_end(text, end + 1),
        [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => end = digits_end(text, end + 2),
        _ => {}
    }
    let whole = &bytes[start..whole_end];
    let part = &bytes[(whole_end + 1).min(mantissa_end)..mantissa_end];
    let value = if end > mantissa_end || end - start > 15 && bytes.get(whole_end) != Some(&b'/') {
        text[start..end].replace(',', ".").parse().unwrap_or(f64::NAN)
    } else if !part.is_empty() && bytes[whole_end] == b'/' {
        integer(whole) / integer(part)
    } else {
        // Both operands are exact, so this rounds as `parse` does.
        let scale = 10u64.pow(part.len() as u32) as f64;
        (integer(whole) * scale + integer(part)) / scale
    };
    if !value.is_finite() {
        let detail = format!("'{}' is not a finite amount", &text[start..end]);
        return Err(error(InvalidFormula, start, detail));
    }
    Ok((value, end))
}

pub fn integer(digits: &[u8]) -> f64 {
    digits.iter().fold(0.0, |value, digit| value * 10.0 + f64::from(digit - b'0'))
}

/// Whether `rest` is water of crystallisation, with or without a count: `5H2O`, `1/2 H2O`.
pub fn is_water(rest: &str) -> bool {
    let rest = rest.trim_start();
    let counted = starts_number(rest.as_bytes());
    let Ok((_, end)) = (if counted { number(rest, 0) } else { Ok((1.0, 0)) }) else {
        return false;
    };
    ["H2O", "(H2O)", "D2O", "H 2 O", "H 2O"]
        .iter()
        .filter_map(|water| rest[end..].trim_start().strip_prefix(water))
        .any(ends_part)
}

fn ends_part(rest: &str) -> bool {
    matches!(rest.trim_start().as_bytes(), [] | [b'*' | b'.' | b')' | b']' | b'}', ..])
}

/// Whether the stop at `stop`, which digits follow, joins a compound on or starts decimals.
///
/// The amount of `element` starts at `start`, which is `stop` itself in `NaCl.2H2O`. `has_joined`
/// says that an earlier stop joined two compounds.
pub fn is_hydrate_stop(
    text: &str,
    element: Option<Element>,
    start: usize,
    stop: usize,
    has_joined: bool,
) -> Result<bool, InputError> {
    if &text[start..stop] == "0" {
        return Ok(false);
    }
    let end = digits_end(text, stop + 1);
    let (digits, rest) = (&text[stop + 1..end], &text[end..]);
    let amount = integer(&text.as_bytes()[start..stop]);
    let two_stops = matches!(rest.as_bytes(), [b'.' | b',', b'0'..=b'9', ..]);
    if is_water(&text[stop + 1..]) {
        // Nobody writes the O4.0 that would make `CaSO4.0.5H2O` a pentahydrate.
        // A 1 is rarely written out, so `FeO1.5H2O` may well have O1.5.
        if !two_stops && &text[start..stop] != "1" || digits == "0" {
            return Ok(two_stops || digits != "0");
        }
    } else if digits.starts_with('0') || !is_adduct(element, rest) || amount > MAX_ANIONS {
        return Ok(false);
    } else if start == stop || has_joined {
        return Ok(true);
    }
    let detail = "this could be a decimal point or the dot before an added compound: \
                  write that dot as · or *, or put the amount in brackets";
    Err(error(AmbiguousFormula, stop, detail))
}

/// Whether `rest` looks like a compound of its own, as the `SiO2` of `Al2O3.2SiO2` does.
fn is_adduct(before: Option<Element>, rest: &str) -> bool {
    let anion = before.map(Element::symbol);
    let anion = anion.filter(|symbol| matches!(*symbol, "O" | "S" | "F" | "Cl" | "Br" | "I"));
    if before.is_some() && anion.is_none() {
        return false;
    }
    let length = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let (compound, after) = rest.split_at(length);
    let has_decimals = starts_number(after.as_bytes()) && compound.ends_with('0');
    let repeats_anion = anion.is_some_and(|anion| {
        let bare = compound.trim_end_matches(|c: char| c.is_ascii_digit());
        bare.len() > anion.len() && bare.ends_with(anion)
    });
    ends_part(after) && !has_decimals && (repeats_anion || ADDUCTS.contains(&compound))
}

/// Whether `rest` is one element and its amount up to a bracket: `C6]` of `[13C6]`, but not `H2O)`.
pub fn is_lone_element(rest: &str) -> bool {
    let rest = rest.strip_prefix(char::is_uppercase).unwrap_or("");
    let rest = rest.strip_prefix(char::is_lowercase).unwrap_or(rest);
    rest.trim_start_matches(char::is_numeric).starts_with([')', ']'])
}

/// Whether a number after a space starts the next compound. Text copied from a PDF has a space
/// before every amount, so `Fe 2O 3` is read, but the 2 of `CaO 2SiO2` could go either way.
/// `is_first` says that no element has been read in full.
pub fn is_spaced_coefficient(text: &str, at: usize, is_first: bool) -> Result<bool, InputError> {
    let bytes = text.as_bytes();
    let (value, end) = number(text, at)?;
    let amounts_after = |before: fn(&u8) -> bool| {
        bytes.windows(2).filter(|pair| before(&pair[0]) && pair[1].is_ascii_digit()).count()
    };
    let all_spaced = amounts_after(u8::is_ascii_alphabetic) == 0;
    if is_water(&text[at..]) && !all_spaced && bytes.get(at).copied() != Some(b'.') {
        return Ok(true);
    }
    let touches_next = bytes.get(end).is_some_and(u8::is_ascii_uppercase);
    let is_amount = is_first
        || bytes.get(at).copied() == Some(b'.')
        || all_spaced && amounts_after(|&byte| byte == b' ') > 1;
    if end == bytes.len()
        && (90.0..100.0).contains(&value)
        && text.matches(' ').count() == 1
        && text[at..].contains('.')
    {
        return Err(error(AmbiguousFormula, at, "this number could be a purity"));
    }
    if touches_next && !is_amount {
        let detail = "this number could belong to what is before it or after it: \
                          remove the space, or put a dot (·) in its place";
        return Err(error(AmbiguousFormula, at, detail));
    }
    Ok(false)
}
