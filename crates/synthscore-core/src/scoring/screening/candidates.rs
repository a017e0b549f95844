//! The usable rows of a screening, packed so that millions of them fit in memory.

use std::{borrow::Cow, ops::Range};

use rustc_hash::FxHashMap;
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::{Candidate, Role};
use crate::substances::Cas;

/// The most usable rows in one screening. With `MAX_TEXT_BYTES`, it bounds a screening's memory.
pub const MAX_PRECURSORS: u64 = 3_000_000;
const MAX_TEXT_BYTES: usize = 320 << 20;
/// What a distinct formula takes besides its elements, in the table and in the map to it.
const FORMULA_BYTES: usize = 128;

pub(super) type Elements = Vec<(Cow<'static, str>, u32)>;

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// Its number in the input.
    pub number: u32,
    /// Where its SMILES ends in the text, and then its id.
    ends: [u32; 2],
    formula: u32,
    pub cas: Option<Cas>,
    pub role: Role,
    pub listed: bool,
    pub in_stock: bool,
}

#[derive(Default)]
pub struct Candidates {
    pub(super) rows: Vec<Row>,
    pub(super) graph_hashes: Vec<u64>,
    /// Each row's SMILES, then its id as JSON.
    text: String,
    /// Each row's difficulty under each model.
    difficulties: Vec<f64>,
    models: usize,
    /// Elements and mass. Far fewer are distinct than there are rows.
    formulas: Vec<(Elements, f64)>,
    formula_numbers: FxHashMap<(Elements, u64), u32>,
    formula_bytes: usize,
}

impl Candidates {
    pub fn push(&mut self, candidate: Candidate) -> Result<(), InputError> {
        let Candidate { row, id, role, smiles, listed, cas, mass, elements, .. } = candidate;
        let id = id.as_deref().map_or("", |id| id.get());
        let bytes = self.text.len() + self.formula_bytes + smiles.len() + id.len();
        let number = u32::try_from(row).ok();
        let number =
            number.filter(|_| self.len() < MAX_PRECURSORS as usize && bytes <= MAX_TEXT_BYTES);
        let number = number.ok_or_else(|| {
            let detail = format!(
                "A screening holds up to {MAX_PRECURSORS} usable precursors, with {} MiB of SMILES \
                 and ids between them. Split the list, or leave some out with `exclude`.",
                MAX_TEXT_BYTES >> 20
            );
            InputError::new(InputCode::LimitExceeded, detail)
        })?;
        let formula = self.formula_numbers.entry((elements, mass.to_bits()));
        let formula = *formula.or_insert_with_key(|(elements, _)| {
            self.formula_bytes += FORMULA_BYTES + 4 * size_of_val(&elements[..]);
            self.formulas.push((elements.clone(), mass));
            self.formulas.len() as u32 - 1
        });
        let ends = [&smiles, id].map(|text| {
            self.text += text;
            self.text.len() as u32
        });
        self.rows.push(Row { number, ends, formula, cas, role, listed, in_stock: false });
        self.graph_hashes.push(candidate.graph_hash);
        self.models = candidate.difficulties.len();
        self.difficulties.extend(candidate.difficulties);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(super) fn row(&self, at: u32) -> &Row {
        &self.rows[at as usize]
    }

    pub(super) fn smiles(&self, at: u32) -> &str {
        let start = at.checked_sub(1).map_or(0, |before| self.row(before).ends[1]);
        &self.text[start as usize..self.row(at).ends[0] as usize]
    }

    /// As JSON; empty for a row that has none.
    pub(super) fn id(&self, at: u32) -> &str {
        let [start, end] = self.row(at).ends;
        &self.text[start as usize..end as usize]
    }

    pub(super) fn formula(&self, at: u32) -> &(Elements, f64) {
        &self.formulas[self.row(at).formula as usize]
    }

    pub(super) fn difficulty(&self, at: u32, model: usize) -> f64 {
        self.difficulties[at as usize * self.models + model]
    }

    /// Gives row `first` what is best in `other`, a later row of the same structure.
    pub(super) fn absorb(&mut self, first: u32, other: u32) {
        for (lowest, given) in self.span(first).zip(self.span(other)) {
            self.difficulties[lowest] = self.difficulties[lowest].min(self.difficulties[given]);
        }
        let Row { cas, listed, .. } = *self.row(other);
        let first = &mut self.rows[first as usize];
        (first.cas, first.listed) = (first.cas.or(cas), first.listed || listed);
    }

    pub(super) fn put_in_stock(&mut self, at: u32) {
        let span = self.span(at);
        self.difficulties[span].fill(0.0);
        self.rows[at as usize].in_stock = true;
    }

    fn span(&self, at: u32) -> Range<usize> {
        at as usize * self.models..(at as usize + 1) * self.models
    }
}
