//! Names the cause when the grammar cannot go on.

use crate::diagnostic::InputCode::{self, InvalidFormula, NotACompound, UnsupportedElement};
use crate::diagnostic::InputError;

pub const ION: &str = "this is an ion, not a material: give a neutral compound";

const PAST_PLUTONIUM: &[&str] = &[
    "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr", "Rf", "Db", "Sg", "Bh", "Hs", "Mt", "Ds",
    "Rg", "Cn", "Nh", "Fl", "Mc", "Lv", "Ts", "Og",
];

const PLACEHOLDERS: &[&str] = &["RE", "TM", "Ln", "An", "A", "E", "L", "M", "Q", "R", "X", "Z"];

pub fn error(code: InputCode, at: usize, detail: impl Into<String>) -> InputError {
    InputError::new(code, detail).at(at)
}

/// Why the character at byte `at` cannot stand there.
#[cold]
pub fn unexpected(text: &str, at: usize) -> InputError {
    let Some(character) = text[at..].chars().next() else {
        return error(InvalidFormula, 0, "there is no element in this formula");
    };
    let after = text[at + character.len_utf8()..].trim_start();
    if text.contains('%') {
        let detail = "this share makes it a mixture or a solution: give one compound, with any \
                      dopant on its site (SrTi0.99Nb0.01O3), or an alloy such as Al-4wt%Cu";
        return error(NotACompound, at, detail);
    }
    if text.contains("doped") {
        let detail = "write a dopant into the formula with its amount, as in SrTi0.99Nb0.01O3";
        return error(NotACompound, at, detail);
    }
    let (code, detail): (_, String) = match character {
        '-' | '+' | '±' if variable(after).is_some() => {
            return letters(text, text.len() - after.len());
        }
        '^' if !after.contains(['+', '-']) => {
            (InvalidFormula, "this superscript is no mass number: amounts are subscripts".into())
        }
        '^' => (NotACompound, ION.into()),
        '-' | '+' if !after.contains(char::is_alphabetic) => (NotACompound, ION.into()),
        '-' if after.starts_with(char::is_numeric) => (
            InvalidFormula,
            "an amount cannot be negative or a range; an alloy is written Ti-6Al-4V".into(),
        ),
        '-' => (NotACompound, "this is a chemical system or a mixture, not one composition".into()),
        '+' | '/' | '@' | '|' => {
            (NotACompound, "this is a mixture or a composite: score each compound alone".into())
        }
        ':' => (NotACompound, "this colon is not between a host and its dopants: give one".into()),
        ',' if text[at..].contains([')', ']']) => {
            (NotACompound, "elements that share a site need amounts, as in (Mg0.9Fe0.1)".into())
        }
        ',' | ';' => {
            (InvalidFormula, format!("unexpected '{character}': give one formula at a time"))
        }
        ')' | ']' | '}' => (InvalidFormula, format!("'{character}' has no bracket to close")),
        '0'..='9' => (InvalidFormula, "this number follows another number".into()),
        '*' | '.' => (InvalidFormula, "this dot does not stand between two compounds".into()),
        'A'..='Z' | 'a'..='z' | 'δ' => return letters(text, at),
        'Α'..='Ω' | 'Ѐ'..='ӿ' | 'ο' => {
            let code = u32::from(character);
            (
                InvalidFormula,
                format!("'{character}' (U+{code:04X}) is Greek or Cyrillic, not Latin"),
            )
        }
        _ => (InvalidFormula, format!("{character:?} cannot be part of a formula")),
    };
    error(code, at, detail)
}

/// The letter at the start of `text`, if it stands for an unknown amount.
fn variable(text: &str) -> Option<char> {
    let mut characters = text.trim_start_matches(|c: char| c.is_ascii_digit()).chars();
    let letter = characters.next().filter(|&letter| "xyzδdnm".contains(letter))?;
    (!characters.next().is_some_and(char::is_lowercase)).then_some(letter)
}

fn letters(text: &str, at: usize) -> InputError {
    let rest = &text[at..];
    let small = rest.bytes().skip(1).take_while(u8::is_ascii_lowercase).count();
    let word = rest.get(..=small).unwrap_or(rest);
    let is_name = text.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_lowercase));
    // In `KxFe2As2` the capital is an element and the small letter its amount.
    let after_element = rest.starts_with(|c| "BCFHIKNOPSUVWY".contains(c));
    let amount_at = at + usize::from(after_element);
    let placeholder = PLACEHOLDERS.iter().find(|p| rest.starts_with(**p) && word.len() <= p.len());
    if is_name {
        error(
            InvalidFormula,
            at,
            "this looks like a name or a note: give just a formula, such as SiO2",
        )
    } else if text[..at].ends_with('(') && small > 0 && rest.starts_with(char::is_lowercase) {
        error(InvalidFormula, at, format!("'{word}' is no known label or ligand: write it out"))
    } else if PAST_PLUTONIUM.contains(&word) {
        error(UnsupportedElement, at, format!("{word} is past plutonium, the last element covered"))
    } else if let Some(letter) = variable(&text[amount_at..]) {
        error(NotACompound, amount_at, format!("'{letter}' is an unknown amount: give its value"))
    } else if let Some(placeholder) = placeholder {
        error(NotACompound, at, format!("'{placeholder}' is a placeholder, not an element"))
    } else {
        error(InvalidFormula, at, format!("'{word}' is not an element symbol"))
    }
}
