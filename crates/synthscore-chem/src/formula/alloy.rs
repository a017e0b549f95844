//! Alloys given in percent: `Ti-6Al-4V`, `Al-2at%Cu`, `70Cu30Zn`, `Ni80Cr20 (wt%)`.

use super::amount::{self, starts_number};
use super::explain::error;
use super::grammar::Parsed;
use super::text::Text;
use crate::diagnostic::InputCode::{AmbiguousFormula, InvalidFormula, NotACompound};
use crate::diagnostic::{InputError, Warning};
use crate::element::Element;
use crate::geometry;

const NONMETALS: &[&str] = &["H", "N", "O", "F", "Cl", "Br", "I", "S", "Se"];
/// A base, a solute and a percentage from which papers give that alloy in atoms as often as not.
#[rustfmt::skip]
const OFTEN_ATOMIC: &[(&str, &str, f64)] = &[
    ("Ti", "Al", 14.0), ("Ti", "Ni", 40.0), ("Ni", "Ti", 40.0), ("Nb", "Si", 5.0),
    ("Mo", "Si", 5.0), ("Co", "Al", 7.0), ("Fe", "Al", 25.0), ("Ni", "Al", 20.0),
];

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Weight,
    Atomic,
    /// A bare `%`.
    Unstated,
}

/// Elements and their percentages. The base has none: it makes up the rest.
struct Shares {
    shares: Vec<(Element, Option<f64>)>,
    units: Vec<Unit>,
    /// Whether every element after the first has a sign such as `-` before it.
    is_separated: bool,
}

/// `None` for anything but an alloy. A final `(mol%)` is dropped then, since formulas count so.
pub fn read(text: &mut Text) -> Result<Option<Parsed>, InputError> {
    let (body, unit) = final_unit(text).map_or((&**text, None), |(body, unit)| (body, Some(unit)));
    let alloy = match (shares(body, true), shares(body, false)) {
        (Some(found), _) if is_alloy(&found, unit) => Some((found, true)),
        (_, Some(found)) if unit.is_some() || !found.units.is_empty() => Some((found, false)),
        (_, Some(found)) if found.is_separated && is_whole(&found) && is_alloy(&found, unit) => {
            Some((found, false))
        }
        _ => None,
    };
    let Some((found, numbers_first)) = alloy else {
        match unit {
            Some(Unit::Atomic) => text.keep(0..body.len()),
            Some(Unit::Weight) => {
                let detail = "only elements can be given by weight: write the shares in moles";
                return Err(error(NotACompound, body.len(), detail));
            }
            _ => {}
        }
        return Ok(None);
    };
    let mut stated = found.units.iter().copied().chain(unit).filter(|&unit| unit != Unit::Unstated);
    let unit = stated.next();
    if stated.any(|other| Some(other) != unit) {
        return Err(error(
            InvalidFormula,
            0,
            "the shares are partly by weight and partly in atoms",
        ));
    }
    let is_open = !numbers_first || is_often_atomic(&found);
    if unit.is_none() && is_open {
        let detail = "these shares could be by weight or in atoms: add (wt%) or (at%)";
        return Err(error(AmbiguousFormula, 0, detail));
    }
    composition(&found, unit).map(Some)
}

fn total(found: &Shares) -> f64 {
    found.shares.iter().filter_map(|share| share.1).sum()
}

fn is_whole(found: &Shares) -> bool {
    (total(found) - 100.0).abs() <= 0.5
}

/// Without a unit, `Al2O` is a formula, `2H2O` is two of one, and `Fe-2O` is a slip.
fn is_alloy(found: &Shares, unit: Option<Unit>) -> bool {
    let is_plausible = |&(element, share): &(Element, Option<f64>)| {
        !NONMETALS.contains(&element.symbol()) || share.is_some_and(|share| share < 1.0)
    };
    let has_base = found.shares[0].1.is_none();
    unit.is_some()
        || !found.units.is_empty()
        || found.shares.iter().all(is_plausible) && (found.is_separated || !has_base)
}

fn is_often_atomic(found: &Shares) -> bool {
    let base = found.shares[0].0.symbol();
    found.shares[1..].iter().any(|&(solute, share)| {
        let matches = |&(first, second, least): &(&str, &str, f64)| {
            (first, second) == (base, solute.symbol()) && share >= Some(least)
        };
        OFTEN_ATOMIC.iter().any(matches)
    })
}

/// The alloy in atomic percent.
fn composition(found: &Shares, unit: Option<Unit>) -> Result<Parsed, InputError> {
    let (base, total) = (found.shares[0], total(found));
    if base.1.is_none() && total >= 100.0 {
        let detail = format!("the shares add up to {total}%, which leaves nothing for {}", base.0);
        return Err(error(InvalidFormula, 0, detail));
    }
    if base.1.is_some() && !is_whole(found) {
        let detail = "these numbers could be amounts, or percentages that do not add up to 100: \
                      write the alloy as Fe-18Cr-8Ni, or amounts after their elements";
        return Err(error(AmbiguousFormula, 0, detail));
    }
    let moles = found.shares.iter().map(|&(element, share)| {
        let mass = geometry::Element::from_number(element.number()).map(geometry::Element::mass);
        let mass = mass.filter(|_| unit != Some(Unit::Atomic)).unwrap_or(1.0);
        (element, share.unwrap_or(100.0 - total) / mass)
    });
    let sum: f64 = moles.clone().map(|(_, moles)| moles).sum();
    // Further digits would only lengthen the formula.
    let rounded = |percent: f64| {
        let scale = if percent < 0.01 { 1e7 } else { 1e4 };
        (percent * scale).round() / scale
    };
    let composition = moles.map(|(element, moles)| (element, rounded(100.0 * moles / sum)));
    let (code, detail) = match unit {
        Some(Unit::Atomic) => ("atomic_percent", "the shares were read as atomic percent"),
        Some(_) => ("weight_percent", "the shares by weight were turned into atomic percent"),
        None => (
            "weight_percent",
            "the shares were taken to be by weight, as is usual for alloys, and turned into \
             atomic percent: add (at%) if they count atoms",
        ),
    };
    Ok(Parsed { composition: composition.collect(), warnings: vec![Warning::new(code, detail)] })
}

/// Reads all of `text` as two or more elements, with their numbers all before or all after them.
fn shares(text: &str, numbers_first: bool) -> Option<Shares> {
    let mut found = Shares { shares: Vec::new(), units: Vec::new(), is_separated: true };
    let mut rest = text;
    while !rest.is_empty() {
        if !found.shares.is_empty() {
            // `Pt/10Rh` is an alloy only with a unit, like `Al10Si`, but `63Sn/37Pb` always is.
            let has_base = found.shares[0].1.is_none();
            found.is_separated &= rest.starts_with('-') || !has_base && rest.starts_with('/');
            rest = rest.strip_prefix(['-', '/', '+', ',']).unwrap_or(rest).trim_start();
        }
        let before = if numbers_first { percentage(&mut rest, &mut found.units) } else { None };
        let length = if matches!(rest.as_bytes(), [_, b'a'..=b'z', ..]) { 2 } else { 1 };
        let element = Element::from_symbol(rest.get(..length)?)?;
        rest = rest[length..].trim_start();
        let share = if numbers_first { before } else { percentage(&mut rest, &mut found.units) };
        if share.is_none() && !found.shares.is_empty() {
            return None;
        }
        found.shares.push((element, share));
    }
    (found.shares.len() >= 2).then_some(found)
}

/// Takes a number, and its unit if it has one, from the start of `rest`.
fn percentage(rest: &mut &str, units: &mut Vec<Unit>) -> Option<f64> {
    let (value, end) = starts_number(rest.as_bytes()).then(|| amount::number(rest, 0).ok())??;
    *rest = rest[end..].trim_start();
    let sign = rest.find('%');
    if let Some((unit, sign)) = sign.and_then(|sign| Some((unit(&rest[..sign])?, sign))) {
        units.push(unit);
        *rest = rest[sign + 1..].trim_start();
    }
    Some(value)
}

/// The unit that `word` makes of the `%` after it.
fn unit(word: &str) -> Option<Unit> {
    let word = word.trim_matches([' ', '.', '-']).to_ascii_lowercase();
    match word.strip_prefix("in ").unwrap_or(&word) {
        "wt" | "weight" | "mass" => Some(Unit::Weight),
        "at" | "atom" | "atomic" | "mol" | "mole" => Some(Unit::Atomic),
        "" => Some(Unit::Unstated),
        _ => None,
    }
}

/// Splits off a unit for the whole, as in `Ni80Cr20 (wt.%)`.
fn final_unit(text: &str) -> Option<(&str, Unit)> {
    let rest = text.strip_suffix(')').unwrap_or(text).strip_suffix('%')?.trim_end();
    let (body, word) = rest.rsplit_once(if text.ends_with(')') { '(' } else { ' ' })?;
    Some((body.trim_end_matches([' ', ',']), unit(word)?))
}
