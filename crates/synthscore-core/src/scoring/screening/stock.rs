//! The precursors on the shelf, each given by an id or as a molecule.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::value::RawValue;
use synthscore_chem::{
    diagnostic::{InputError, Warning},
    molecule::Molecule,
};
use synthscore_tables::Text;

use super::Candidates;
use crate::{
    scoring::isolated,
    substances::{Identifier, Index},
};

/// The stock, for asking about one row at a time.
pub struct Shelf {
    ids: FxHashSet<String>,
    /// From `structure`, sorted.
    structures: Vec<(u64, String)>,
}

impl Shelf {
    pub fn new(stock: &[String]) -> Self {
        let mut structures: Vec<_> = stock.iter().map(|entry| structure(entry)).collect();
        structures.sort_unstable();
        structures.dedup();
        Self { ids: stock.iter().map(|entry| entry.trim().to_owned()).collect(), structures }
    }

    pub fn holds(&self, id: Option<&RawValue>, molecule: &Molecule) -> bool {
        let hash = molecule.graph_hash();
        let later = &self.structures[self.structures.partition_point(|entry| entry.0 < hash)..];
        let is_same = |other: Molecule| {
            other.stereo_hash() == molecule.stereo_hash() && other.identity() == molecule.identity()
        };
        id.is_some_and(|id| self.ids.contains(Text::or_json(id).trim()))
            || (later.iter().take_while(|entry| entry.0 == hash))
                .any(|entry| Molecule::parse(&entry.1).is_ok_and(is_same))
    }
}

/// The graph hash and SMILES of an entry of the stock. One that is no molecule has an empty SMILES.
pub fn structure(entry: &str) -> (u64, String) {
    let read = || Ok(Index::built_in().read(entry, Some(Identifier::Any), None)?.molecule);
    let molecule = isolated::<_, InputError>(read);
    molecule
        .map_or_else(|_| (0, String::new()), |one| (one.graph_hash(), one.cx_smiles().into_owned()))
}

/// An entry names the precursors with that id or, if there are none, the one with that structure.
pub fn mark_stock(
    candidates: &mut Candidates,
    firsts: &[u32],
    stock: &[String],
    by_structure: &[u32],
) -> Option<Warning> {
    if stock.is_empty() {
        return None;
    }
    let mut is_id: FxHashMap<_, _> = stock.iter().map(|entry| (entry.trim(), false)).collect();
    for (at, &first) in (0..).zip(firsts) {
        let id = serde_json::from_str(candidates.id(at)).ok().map(Text::or_json);
        if let Some(is_id) = id.and_then(|id| is_id.get_mut(id.trim())) {
            *is_id = true;
            candidates.put_in_stock(first);
        }
    }
    let mut unmatched = Vec::new();
    for (entry, &first) in stock.iter().zip(by_structure).filter(|entry| !is_id[entry.0.trim()]) {
        if (first as usize) < firsts.len() {
            candidates.put_in_stock(first);
        } else {
            unmatched.push(entry);
        }
    }
    let (first, count) = (unmatched.first()?, unmatched.len());
    let detail =
        format!("{count} of `in_stock` match no usable precursor; the first is `{first:.80}`.");
    Some(Warning::new("stock_unmatched", detail))
}
