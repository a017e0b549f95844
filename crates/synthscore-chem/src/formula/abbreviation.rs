//! Ligands, solvents and organic ions that a formula gives by their short names.

use std::ops::Range;

use super::amount::is_water;
use super::explain::error;
use super::text::Text;
use crate::composition::Composition;
use crate::diagnostic::InputCode::{AmbiguousFormula, NotACompound};
use crate::diagnostic::{InputError, Warning};
use crate::element::Element;

type Table = &'static [(&'static str, &'static str)];

const ACETATE: &str = "CH3COO";
/// Cations that a compound of actinium would list after it. `NaAc` can be an alloy, and is read so.
#[rustfmt::skip]
const ACETATES: &[&str] = &[
    "Ag", "Al", "Bi", "Cd", "Co", "Cr", "Cu", "Fe", "H", "Hg", "In", "Mg", "Mn", "NH4", "Ni", "Pb",
    "Pd", "Sn", "Zn",
];
const PRASEODYMIUM: u8 = 59;
const ACTINIUM: u8 = 89;

/// Read in either case, but only as a word of their own: in brackets, or after a hydrate's dot.
#[rustfmt::skip]
const LIGANDS: Table = &[
    ("ac", ACETATE), ("oac", ACETATE), ("acac", "C5H7O2"), ("bdc", "C8H4O4"), ("bipy", "C10H8N2"),
    ("bpy", "C10H8N2"), ("btc", "C9H3O6"), ("cod", "C8H12"), ("dba", "C17H14O"),
    ("dien", "C4H13N3"), ("dme", "C4H10O2"), ("dmf", "C3H7NO"), ("dmg", "C4H7N2O2"),
    ("dmso", "C2H6OS"), ("dpm", "C11H19O2"), ("dppe", "C26H24P2"), ("dppf", "C34H28FeP2"),
    ("dppp", "C27H26P2"), ("en", "C2H8N2"), ("gly", "C2H4NO2"), ("hfac", "C5HF6O2"),
    ("hfacac", "C5HF6O2"), ("meim", "C4H5N2"), ("mim", "C4H5N2"), ("ndc", "C12H6O4"),
    ("nmp", "C5H9NO"), ("ox", "C2O4"), ("phen", "C12H8N2"), ("ppy", "C11H8N"), ("py", "C5H5N"),
    ("salen", "C16H14N2O2"), ("terpy", "C15H11N3"), ("tfac", "C5H4F3O2"), ("thd", "C11H19O2"),
    ("thf", "C4H8O"), ("tmeda", "C6H16N2"), ("tmhd", "C11H19O2"), ("tpy", "C15H11N3"),
    ("urea", "CH4N2O"),
];

/// Read wherever they stand. Of two that start alike, the longer is first.
#[rustfmt::skip]
const GROUPS: Table = &[
    ("OAc", ACETATE), ("OTs", "C7H7SO3"), ("OMs", "CH3SO3"), ("OBn", "OC7H7"), ("Tf", "CF3SO2"),
    ("Cp*", "C10H15"), ("Cp", "C5H5"), ("Et", "C2H5"), ("Ph", "C6H5"), ("Pc", "C32H16N8"),
    ("PCy3", "P(C6H11)3"), ("PtBu3", "P(C4H9)3"), ("OsBu", "OC4H9"), ("TBA", "N(C4H9)4"),
];

/// Read after a metal.
#[rustfmt::skip]
const ANIONS: Table = &[
    ("TFSI", "N(SO2CF3)2"), ("FSI", "N(SO2F)2"), ("DFOB", "BF2C2O4"), ("BOB", "B(C2O4)2"),
    ("TFA", "CF3COO"), ("HMDS", "NSi2(CH3)6"),
];

/// Read in halides, where they are the cations of hybrid perovskites.
#[rustfmt::skip]
const CATIONS: Table = &[
    ("MA", "CH3NH3"), ("FA", "CH(NH2)2"), ("EA", "C2H5NH3"), ("PA", "C3H7NH3"), ("BA", "C4H9NH3"),
    ("iBA", "C4H9NH3"), ("i-BA", "C4H9NH3"), ("n-BA", "C4H9NH3"),
    ("HA", "C6H13NH3"), ("GA", "C(NH2)3"), ("GUA", "C(NH2)3"),
    ("Gua", "C(NH2)3"), ("DMA", "(CH3)2NH2"), ("TMA", "N(CH3)4"), ("PEA", "C6H5C2H4NH3"),
    ("PMA", "C6H5CH2NH3"), ("BZA", "C6H5CH2NH3"), ("BDA", "NH3C4H8NH3"),
];

/// Whether the actinium or praseodymium of a formula that is valid as typed may be acetate or propyl.
#[inline]
pub fn may_hide_in(text: &str, composition: &Composition) -> bool {
    composition.amounts().iter().any(|(element, _)| match element.number() {
        ACTINIUM => text.find("Ac").is_some_and(|at| {
            let (before, rest) = text.split_at(at);
            before.ends_with(['O', '(', '[']) || acetate(before, rest).is_some()
        }),
        PRASEODYMIUM if text.bytes().any(|byte| byte == b'(') => {
            ["OPr)", "(PrO)", "Pr4N)", "NPr4)"].iter().any(|propyl| text.contains(propyl))
        }
        _ => false,
    })
}

/// Writes each short name out, in brackets.
pub fn expand(text: &mut Text, warnings: &mut Vec<Warning>) -> Result<(), InputError> {
    let (mut found, mut at) = (Vec::<(Range<usize>, &str)>::new(), 0);
    while let Some(character) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let name = ligand(before, rest)
            .or_else(|| starting(GROUPS, rest).filter(|_| !is_hydrate_of_cp(rest)))
            .or_else(|| starting(ANIONS, rest).filter(|_| follows_metal(before)))
            .or_else(|| acetate(before, rest))
            .or_else(|| alkyl(before, rest));
        let name = name.or(cation(text, at)?).or(methyl(before, rest)?);
        let is_symbol = rest.get(..2).and_then(Element::from_symbol).is_some();
        let length = name.map_or(if is_symbol { 2 } else { character.len_utf8() }, |name| name.0);
        // A name on its own is no compound.
        found.extend(name.filter(|_| length < text.len()).map(|name| (at..at + length, name.1)));
        at += length;
    }
    let mut readings: Vec<String> = Vec::new();
    for (span, formula) in found.into_iter().rev() {
        let reading = format!("{} as {formula}", text[span.clone()].replace('^', ""));
        readings.retain(|other| *other != reading);
        readings.insert(0, reading);
        text.replace(span, &format!("({formula})"));
    }
    if !readings.is_empty() {
        warnings.push(Warning::new("abbreviation", format!("read {}", readings.join(", "))));
    }
    Ok(())
}

/// The length and the formula of a name.
type Name = (usize, &'static str);

/// Whether a name can end here. A small letter would continue a symbol or a word, unless it is
/// an unknown amount or the `i` of `iPr`.
fn ends_name(rest: &str) -> bool {
    match rest.as_bytes() {
        [b'x' | b'y' | b'z', ..] | [_, b'P', b'r', ..] | [_, b'B', b'u', ..] => true,
        bytes => !bytes.first().is_some_and(u8::is_ascii_lowercase),
    }
}

fn starting(table: Table, rest: &str) -> Option<Name> {
    let entry = table.iter().find(|entry| rest.strip_prefix(entry.0).is_some_and(ends_name))?;
    Some((entry.0.len(), entry.1))
}

/// The star of `Cp*` is a hydrate's dot too.
fn is_hydrate_of_cp(rest: &str) -> bool {
    rest.strip_prefix("Cp*").is_some_and(is_water)
}

fn follows_metal(before: &str) -> bool {
    before == "K" || !before.ends_with(char::is_uppercase)
}

fn ligand(before: &str, rest: &str) -> Option<Name> {
    let uncounted = before.trim_end_matches(|c: char| c.is_ascii_digit() || " /.".contains(c));
    let is_adduct = uncounted.ends_with('*') || before.ends_with('.');
    let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    let is_alone = before.ends_with(['(', '[']) && rest[word.len()..].starts_with([')', ']']);
    let entry = LIGANDS.iter().find(|entry| entry.0.eq_ignore_ascii_case(word))?;
    // `PY` and `Ox` may be elements and an amount, and `·Ac2O3` has actinium.
    let is_clear = word.len() > 2 || word == entry.0 || is_alone && word != "PY";
    ((is_alone || is_adduct) && is_clear).then_some((word.len(), entry.1))
}

/// `Ac` is actinium unless it is the anion of a hydrate, or of a salt such as `PbAc2`.
fn acetate(before: &str, rest: &str) -> Option<Name> {
    let after = rest.strip_prefix("Ac")?;
    if after.starts_with("O)") || matches!(after, "OH" | "ONa" | "OK" | "ONH4") && before.is_empty()
    {
        return Some((3, ACETATE));
    }
    let water = after.strip_prefix(['2', '3', '4']).unwrap_or(after);
    let is_salt = match water.strip_prefix(['*', '.']) {
        Some(water) => Element::from_symbol(before).is_some() && is_water(water),
        None => water.is_empty() && ACETATES.contains(&before),
    };
    is_salt.then_some((2, ACETATE))
}

/// Butyl or propyl, with the letter of its isomer before or after it: `tBu`, `i-Pr`, `Pr^i^`.
fn alkyl(before: &str, rest: &str) -> Option<Name> {
    fn isomer(text: &str) -> Option<&str> {
        let marks = ["tert", "sec", "iso", "^t^", "^i^", "^n^", "^s^", "t", "i", "n", "s"];
        marks.iter().find_map(|mark| text.strip_prefix(mark))
    }
    let marked = isomer(rest.strip_prefix('-').unwrap_or(rest));
    let name = marked.map_or(rest, |name| name.strip_prefix('-').unwrap_or(name));
    let (letters, after) = name.split_at_checked(2)?;
    let trailing = isomer(after).filter(|_| marked.is_none());
    let is_propyl = marked.or(trailing).is_some()
        || before.ends_with("(O") && after.starts_with(')')
        || before.ends_with('(') && after.starts_with("4N)")
        || ["Ti(", "Zr(", "Hf(", "Al(", "Nb(", "Ta("].contains(&before) && after.starts_with("O)")
        || before.ends_with("(N") && after.starts_with("4)");
    let formula = match letters {
        "Bu" => "C4H9",
        "Pr" if is_propyl => "C3H7",
        _ => return None,
    };
    let after = trailing.unwrap_or(after);
    ends_name(after).then_some((rest.len() - after.len(), formula))
}

/// `Me` is methyl in `AlMe3` and `NaOMe`, and any metal in `LiMeO2`.
fn methyl(before: &str, rest: &str) -> Result<Option<Name>, InputError> {
    let after =
        rest.strip_prefix("Me").filter(|after| ends_name(after) && !rest.starts_with("MeIm"));
    let Some(after) = after else { return Ok(None) };
    let partners = ["OH", "O)", "ONa", "CN", "NH", "Li", "Mg", "Cp"];
    let is_methyl = before.ends_with(['O', 'N', 'P', 'S'])
        || partners.iter().any(|partner| after.starts_with(partner))
        || after == "I"
        || after
            .strip_prefix(|c| matches!(c, '2'..='6'))
            .is_some_and(|rest| !rest.starts_with('O'));
    let detail = "'Me' could be methyl or any metal: write CH3, or the metal's symbol";
    is_methyl.then_some(Some((2, "CH3"))).ok_or_else(|| error(NotACompound, before.len(), detail))
}

fn cation(text: &str, at: usize) -> Result<Option<Name>, InputError> {
    let (before, rest) = text.split_at(at);
    let Some((length, formula)) = starting(CATIONS, rest) else { return Ok(None) };
    let (name, after) = rest.split_at(length);
    let has_iodine = after.match_indices('I').any(|(at, _)| ends_name(&after[at + 1..]));
    let is_halide =
        has_iodine || ["Cl", "Br", "SCN", "X"].iter().any(|anion| after.contains(anion));
    // `BAI2` and `GACl3` are barium and gallium with a capital too many.
    let is_salt = matches!(after, "I" | "Br" | "Cl" | "SCN");
    let has_metal = text
        .as_bytes()
        .windows(2)
        .any(|pair| !matches!(pair, b"Cl" | b"Br") && Element::from_letters(pair).is_some());
    if !(is_salt || is_halide && (has_metal || before.ends_with('('))) {
        return Ok(None);
    }
    // `CsFAPbI3` is short for a mixture on one site, in shares that it does not give.
    let is_cation = |rest: &str| rest.starts_with("Cs") || starting(CATIONS, rest).is_some();
    let is_mixed = before.ends_with("Cs") || before.ends_with("Rb") || is_cation(after);
    if is_mixed && !text.ends_with(['4', '5', '6', '7']) && !after.starts_with(char::is_numeric) {
        let detail = format!("{name} shares its site: give amounts, as in Cs0.1FA0.9PbI3");
        return Err(error(AmbiguousFormula, at, detail));
    }
    Ok(Some((length, formula)))
}
