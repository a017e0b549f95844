//! Labels around a formula that give its phase, purity or form and say nothing of its composition.
//!
//! Only known labels are dropped, since an unknown word may well change the compound.

use super::explain::error;
use super::text::Text;
use super::words;
use crate::diagnostic::InputCode::{AmbiguousFormula, NotACompound};
use crate::diagnostic::{InputError, Warning};
use crate::element::Element;

/// A smaller share is the strength of a solution or a part of a mixture, and no purity.
const LEAST_PURITY: f64 = 90.0;
const SEPARATORS: [char; 3] = [' ', ',', ';'];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Phase,
    Grade,
    State,
    /// Water that is given in a word, and its count.
    Water(&'static str),
}

pub fn strip(text: &mut Text, warnings: &mut Vec<Warning>) -> Result<(), InputError> {
    let mut formula = unquoted(text.trim());
    let (mut before, mut after) = (Vec::new(), Vec::new());
    loop {
        if let Some((rest, kind)) = suffix(formula) {
            after.push((formula[rest.len()..].trim_start_matches([' ', ',', ';', '-']), kind));
            formula = rest;
        } else if let Some((label, rest, kind)) = prefix(formula) {
            before.push((label, kind));
            formula = rest;
        } else {
            break;
        }
    }
    let labels: Vec<_> = before.into_iter().chain(after.into_iter().rev()).collect();
    for (kind, code, subject) in
        [(Kind::Phase, "phase_ignored", "phase"), (Kind::Grade, "grade_ignored", "grade and form")]
    {
        let found = labels.iter().filter(|label| label.1 == kind).map(|label| label.0);
        let found = found.collect::<Vec<_>>().join(" ");
        if !found.is_empty() {
            let detail =
                format!("'{found}' was left out: the score is the same for every {subject}");
            warnings.push(Warning::new(code, detail));
        }
    }
    let span = text.span_of(formula);
    let water =
        labels.iter().filter(|_| !formula.contains("H2O")).find_map(|label| match label.1 {
            Kind::Water(count) => Some(count),
            _ => None,
        });
    if let Some(at) = formula.find("hydrate") {
        let detail = "the amount of water is not given: write it, as in CuSO4·5H2O";
        return Err(error(NotACompound, span.start + at, detail));
    }
    if let Some((symbol, word)) = formula.split_once(' ')
        && Element::from_symbol(symbol).is_some()
        && words::is_nines(word)
    {
        let detail =
            format!("this could be a purity or a nitride: write {symbol} or {symbol}{word}");
        return Err(error(AmbiguousFormula, span.end - word.len(), detail));
    }
    text.keep(span);
    if let Some(count) = water {
        text.replace(text.len()..text.len(), &format!("*{count}H2O"));
        warnings.push(Warning::new("hydrate_dot", format!("the hydrate was read as ·{count}H2O")));
    }
    Ok(())
}

fn unquoted(text: &str) -> &str {
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .map_or(text, str::trim)
}

/// Splits `α-Fe2O3` into its label and its formula.
fn prefix(text: &str) -> Option<(&str, &str, Kind)> {
    let separated = text.split_once(['-', ' ']).and_then(|(label, rest)| {
        let hyphen = text[label.len()..].trim_start().starts_with('-');
        let rest = rest.trim_start_matches(['-', ' ']);
        let is_grade = words::is_grade(label)
            || matches!(label, "CP" | "HP" | "AR" | "mp" | "nc" | "μc")
            || is_titania(label, rest)
            || words::is_nines(label) && !rest.starts_with(char::is_numeric)
            || !hyphen && purity(label) == Some("") && !rest.contains('%');
        let is_phase = words::is_phase(label)
            || words::is_carbon(label) && rest == "C"
            || hyphen && is_structure_symbol(label, rest);
        let kind = is_phase.then_some(Kind::Phase).or(is_grade.then_some(Kind::Grade))?;
        Some((label, rest, kind))
    });
    let joined = || {
        let (label, rest) = text.split_at(text.chars().next()?.len_utf8());
        let is_phase = words::is_phase(label) || matches!(text, "hBN" | "cBN" | "wBN");
        is_phase.then_some((label, rest, Kind::Phase))
    };
    separated.or_else(joined).filter(|(_, rest, _)| !rest.is_empty())
}

/// A lattice letter (`h-BN`), a polytype (`2H-MoS2`) or a structure type (`L10-FePt`).
fn is_structure_symbol(label: &str, formula: &str) -> bool {
    let is_alkyl = formula.starts_with("Bu") || formula.starts_with("PrOH");
    let starts_well = formula.starts_with(|c: char| c.is_ascii_uppercase() || "([".contains(c));
    (starts_well || formula.starts_with("type"))
        && (label.len() == 1 && "acghmnoprtw".contains(label) && !is_alkyl
            || words::is_polytype(label)
            || is_structure_type(label, formula))
}

fn is_structure_type(label: &str, formula: &str) -> bool {
    let is_layered_oxide =
        ["Li", "Na", "K"].iter().any(|alkali| formula.starts_with(alkali)) && formula.contains('O');
    matches!(label, "O1" | "O2" | "O3" | "P2" | "P3") && is_layered_oxide
        || words::STRUCTURE_TYPES.contains(&label) && is_compound(formula)
}

/// The trade names of two titanias, which are phosphorus beside anything else.
fn is_titania(label: &str, formula: &str) -> bool {
    matches!(label, "P25" | "P-25" | "P90") && formula.contains("TiO2")
}

/// Whether this is more than one element, written without gaps.
fn is_compound(formula: &str) -> bool {
    formula.matches(char::is_uppercase).nth(1).is_some() && !formula.contains(['-', ' '])
}

/// What is left of `text` without its last label.
fn suffix(text: &str) -> Option<(&str, Kind)> {
    let (rest, kind) = bracketed(text).or_else(|| last_word(text, None)).or_else(|| {
        let (rest, label) = text.rsplit_once('-')?;
        let is_phase = is_bare_phase(label) || words::is_polytype(label) && is_compound(rest);
        let is_grade = is_titania(label, rest) || label.ends_with('s') && words::is_code(label);
        Some((rest, is_phase.then_some(Kind::Phase).or(is_grade.then_some(Kind::Grade))?))
    })?;
    let rest = rest.trim_end_matches(SEPARATORS);
    (!rest.is_empty()).then_some((rest, kind))
}

/// Outside brackets, a δ after a formula is an amount.
fn is_bare_phase(word: &str) -> bool {
    words::is_phase(word) && !matches!(word, "δ" | "delta")
}

/// A last pair of brackets that holds nothing but labels.
fn bracketed(text: &str) -> Option<(&str, Kind)> {
    let (open, close) =
        [('(', ')'), ('[', ']'), ('<', '>')].into_iter().find(|pair| text.ends_with(pair.1))?;
    let (before, inside) = text.strip_suffix(close)?.rsplit_once(open)?;
    let (formula, mut inside) = (before.trim_end(), inside.trim());
    let is_spaced = formula.len() < before.len();
    // `Al(86)Si(106)O(384)` has amounts in brackets, and `MgO(100)` a crystal's face.
    let is_face = inside.chars().all(|c| c.is_ascii_digit() || " -".contains(c))
        && matches!(inside.matches(char::is_numeric).count(), 3 | 4)
        && !formula.split(open).skip(1).any(|part| part.starts_with(char::is_numeric));
    if is_face
        || open == '(' && words::is_polytype(inside) && is_compound(formula)
        || is_spaced && is_structure_type(inside, formula)
        || is_oxide(formula)
            && matches!(inside, "A" | "B" | "D" | "H" | "M" | "M1" | "M2" | "R" | "T")
        || matches!(inside, "a" | "h" | "m" | "o" | "r" | "t") && is_compound(formula)
    {
        return Some((before, Kind::Phase));
    }
    let mut kinds = Vec::new();
    while !inside.is_empty() {
        let (rest, kind) = last_word(inside, Some(formula))?;
        inside = rest.trim_end_matches(SEPARATORS);
        kinds.push(kind);
    }
    let water = kinds.iter().find(|kind| matches!(kind, Kind::Water(_)));
    let ranked = [Kind::Phase, Kind::Grade, Kind::State];
    Some((before, *water.or(ranked.iter().find(|kind| kinds.contains(kind)))?))
}

/// One element and oxygen, whose polymorphs go by letters: `TiO2(B)`, `VO2(M)`.
fn is_oxide(formula: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let metal = formula.strip_suffix(is_digit).and_then(|rest| rest.strip_suffix('O'));
    metal.is_some_and(|metal| Element::from_symbol(metal.trim_end_matches(is_digit)).is_some())
}

/// What is left of `text` without its last word, if that is a label. `text` is either the inside
/// of brackets that follow `outside`, or the formula and its labels.
fn last_word<'a>(text: &'a str, outside: Option<&str>) -> Option<(&'a str, Kind)> {
    // After another percentage, it is the last share of an alloy.
    let purity = purity(text).filter(|rest| !rest.contains('%'));
    if let Some(rest) = purity.or_else(|| size(text)) {
        return Some((rest, Kind::Grade));
    }
    let (rest, word) = text.split_at(text.rfind(SEPARATORS).map_or(0, |at| at + 1));
    let formula = outside.unwrap_or(rest.trim_end_matches(SEPARATORS));
    let is_apart = outside.is_some() || rest.trim_end().ends_with([',', ';']);
    // Text copied from a PDF has a space before each amount, so `Fe 4N` may be a nitride.
    let is_nines = words::is_nines(word)
        && (is_apart || !formula.contains(' ') && (is_compound(formula) || word >= "5"));
    let is_phase = is_bare_phase(word)
        || words::is_carbon(word) && formula == "C"
        || words::is_polytype(word) && outside.is_none() && is_compound(formula)
        || is_apart && (words::is_phase(word) || words::is_space_group(word))
        || is_apart && words::is_mineral(word) && is_compound(formula);
    let is_grade = |word| words::is_grade(word) || words::is_code(word);
    let kind = if is_phase {
        Kind::Phase
    } else if is_nines || is_grade(word) || is_titania(word, formula) || word == "Sigma" {
        Kind::Grade
    } else if words::STATES.contains(&word) && (outside.is_some() || word.len() > 2) {
        Kind::State
    } else if let Some(count) = words::waters(word) {
        Kind::Water(count)
    } else if word.parse::<u8>().is_ok() && rest.to_ascii_lowercase().ends_with("grade ") {
        Kind::Grade
    } else {
        // Labels joined by a hyphen: `α-phase`, `ultra-dry`, `n-type`.
        let (first, second) = word.split_once('-')?;
        let is_label = |word| words::is_phase(word) || words::is_grade(word);
        let is_letter = first.len() == 1 && matches!(second, "type" | "phase");
        let kind = if words::is_phase(second) { Kind::Phase } else { Kind::Grade };
        (is_letter || is_label(first) && is_label(second)).then_some(kind)?
    };
    Some((rest, kind))
}

/// What is left of `text` without a final purity: `99.9%`, `≥ 99 %`, `99+%`, or just `99.5`.
fn purity(text: &str) -> Option<&str> {
    let percent = ["wt.%", "wt%", "%"].iter().find_map(|unit| text.strip_suffix(unit));
    let percent = percent.map(|rest| rest.trim_end_matches([' ', '+']));
    let (rest, number) = last_number(percent.unwrap_or(text))?;
    let lowest: f64 = number.split('-').next()?.replace(',', ".").parse().ok()?;
    let is_alone = !rest.trim_end().contains(' ') && number.contains('.');
    ((LEAST_PURITY..=100.0).contains(&lowest) && (percent.is_some() || is_alone)).then_some(rest)
}

/// What is left of `text` without a final size: `<50 nm`, `-325 mesh`, `1-2 mm`.
fn size(text: &str) -> Option<&str> {
    let units = ["nm", "μm", "um", "mm", "mesh", "micron", "microns"];
    let number = units.iter().find_map(|unit| text.strip_suffix(unit))?;
    last_number(number.trim_end()).map(|(rest, _)| rest)
}

/// Splits off a final number or range that stands apart, with any sign of comparison before it.
fn last_number(text: &str) -> Option<(&str, &str)> {
    let mut rest = text.trim_end_matches(|c: char| c.is_ascii_digit() || ".,-".contains(c));
    // The first digits of `Al2O3,99%` are an amount.
    if rest.ends_with(|c: char| c.is_alphabetic() || c == ')') {
        rest = &text[..=rest.len() + text[rest.len()..].find(',')?];
    }
    let number = &text[rest.len()..];
    let signs = ['<', '>', '≥', '≤', '≧', '⩾', '=', '≈'];
    let unsigned = rest.trim_end().trim_end_matches(signs);
    let is_signed = unsigned.len() < rest.trim_end().len() && !unsigned.ends_with('x');
    let is_apart = is_signed || rest.is_empty() || rest.ends_with(SEPARATORS);
    (is_apart && number.contains(char::is_numeric))
        .then_some((if is_signed { unsigned } else { rest }, number))
}
