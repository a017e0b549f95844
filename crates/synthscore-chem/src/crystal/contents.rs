//! What a cell contains, written as a formula.

use std::fmt::Write;

use super::no_atoms;
use crate::composition::Composition;
use crate::diagnostic::{InputError, Warning};
use crate::formula;

/// Three sites of occupancy 0.3333 are one atom.
const ROUNDING: f64 = 1.5e-4;

#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// The atoms of the whole cell, such as `Na4Cl4`. [`formula::parse`] reads it back exactly.
    pub formula: String,
    pub warnings: Vec<Warning>,
}

impl Contents {
    pub(super) fn new(atoms: &Composition, warnings: Vec<Warning>) -> Result<Self, InputError> {
        let formula = written(atoms);
        if formula.is_empty() { Err(no_atoms()) } else { Ok(Self { formula, warnings }) }
    }
}

pub(super) fn written(atoms: &Composition) -> String {
    let rounded = |amount: f64| match amount.round() {
        whole if (amount - whole).abs() <= ROUNDING * amount.min(32.0) => whole,
        _ => (amount * 1e6).round() / 1e6,
    };
    let mut amounts = atoms.amounts().to_vec();
    amounts.sort_unstable_by_key(|(element, _)| element.formula_order());
    let atoms: Composition = amounts.into_iter().map(|(e, amount)| (e, rounded(amount))).collect();
    let write = |is_bracketed: bool| {
        let mut text = String::with_capacity(32);
        for &(element, amount) in atoms.amounts() {
            let _ = match is_bracketed {
                true => write!(text, "({element}{amount})"),
                false if amount == 1.0 => write!(text, "{element}"),
                false => write!(text, "{element}{amount}"),
            };
        }
        text
    };
    // A few spellings mean something else, as YBCO does.
    let plain = write(false);
    match formula::parse(&plain) {
        Ok(read) if read.composition == atoms && read.warnings.is_empty() => plain,
        _ => write(true),
    }
}
