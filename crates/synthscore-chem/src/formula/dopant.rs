//! Small departures from a host that a formula names without placing: dopants, and δ.

use super::amount::is_water;
use super::explain::error;
use super::text::Text;
use crate::diagnostic::InputCode::AmbiguousFormula;
use crate::diagnostic::{InputError, Warning};
use crate::element::Element;

/// What may stand among dopants besides their symbols and numbers.
const QUALIFIERS: &[&str] = &["", "and", "at", "mol", "wt", "ppm", "x", "y", "II", "III", "IV"];

/// Leaves only the host of `Y2O3:Eu`, `Nd:YAG` or `NaI(Tl)`, and says whether there was a dopant.
pub fn strip(text: &mut Text, warnings: &mut Vec<Warning>) -> Result<bool, InputError> {
    let found = if text.contains(':') { around_colon(text)? } else { in_brackets(text)? };
    let Some((host, dopants)) = found else { return Ok(false) };
    let (host, dopants) = (host.trim(), dopants.trim().replace('^', ""));
    let detail = format!(
        "'{dopants}' was taken for a dopant and left out, so the host, {host}, was scored: \
         to score a dopant, write it on its site, as in Y1.9Eu0.1O3"
    );
    warnings.push(Warning::new("dopant_ignored", detail));
    text.keep(text.span_of(host));
    Ok(true)
}

/// Phosphors have their dopants after the colon, and laser crystals before it.
fn around_colon(text: &str) -> Result<Option<(&str, &str)>, InputError> {
    let after = text.split_once(':').filter(|(_, rest)| are_dopants(rest) && !is_water(rest));
    let before = text.rsplit_once(':').filter(|(rest, host)| are_dopants(rest) && !is_water(host));
    match (after, before) {
        (Some((host, _)), Some(_)) if !matches!(host.trim(), "Si" | "Ge") => {
            let detail = "either side of this colon could be the host: \
                          write one formula with amounts, as in Fe0.99Ni0.01";
            Err(error(AmbiguousFormula, host.len(), detail))
        }
        (None, Some((dopants, host))) if host.contains(char::is_alphabetic) => {
            Ok(Some((host, dopants)))
        }
        _ => Ok(after.filter(|(host, _)| !host.trim().is_empty())),
    }
}

/// Whether this is single elements, each with at most a charge and an amount: `Yb3+/2%Er3+`.
fn are_dopants(text: &str) -> bool {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let is_element = |word: &str| {
        let symbol = word.trim_start_matches(['x', 'y']);
        Element::from_symbol(symbol).is_some() || matches!(symbol, "RE" | "Ln")
    };
    text.split(':').all(|part| {
        let words = part.split(|c| ",/;& ()%+-^".contains(c)).map(|w| w.trim_matches(is_number));
        words.clone().any(is_element)
            && words.clone().all(|word| is_element(word) || QUALIFIERS.contains(&word))
    })
}

/// A compound, then one element alone in brackets. Nobody writes an amount of 1 that way, unless
/// it is an anion or one of several groups.
fn in_brackets(text: &str) -> Result<Option<(&str, &str)>, InputError> {
    let split = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let Some((host, symbol)) = split else { return Ok(None) };
    let Some(element) = Element::from_symbol(symbol) else { return Ok(None) };
    if host.contains(['(', '[']) || host.matches(char::is_uppercase).nth(1).is_none() {
        return Ok(None);
    }
    match symbol {
        // `Ac` is acetate here.
        "F" | "Cl" | "Br" | "O" | "Ac" => Ok(None),
        _ if symbol.len() == 2 && element.electronegativity() < 2.5 => Ok(Some((host, symbol))),
        _ => {
            let host = host.trim_end();
            let detail = format!(
                "({symbol}) could be a label, a dopant or an atom: write {host} or {host}{symbol}"
            );
            Err(error(AmbiguousFormula, text.len() - symbol.len() - 2, detail))
        }
    }
}

/// Takes each δ that is added to an amount, or taken from it, as 0.
pub fn strip_delta(text: &mut Text, warnings: &mut Vec<Warning>) {
    let length = text.len();
    while let Some(span) = text.match_indices(['-', '+', '±']).find_map(|(at, sign)| {
        let before = text[..at].trim_end().trim_end_matches(['+', '/']);
        let end = text.len() - after_delta(&text[at + sign.len()..])?.len();
        before.ends_with(|c: char| c.is_alphanumeric() || c == ')').then_some(before.len()..end)
    }) {
        text.replace(span, "");
    }
    if text.len() < length {
        let detail = "δ was taken as 0: give its value to score the composition with it";
        warnings.push(Warning::new("delta_ignored", detail));
    }
}

/// What follows `δ`, `2δ` or `δ/2` at the start of `text`.
fn after_delta(text: &str) -> Option<&str> {
    let letter = text.trim_start().trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let spellings = ["δ", "delta", "d", "∂", "Δ", "∆", "ẟ"];
    let rest = spellings.iter().find_map(|delta| letter.strip_prefix(delta))?;
    let rest = rest.strip_prefix("/2").unwrap_or(rest);
    (!rest.starts_with(|c: char| c.is_lowercase() || c.is_numeric())).then_some(rest)
}
