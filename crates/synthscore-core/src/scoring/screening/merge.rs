//! Merges rows of equal structure into precursors, and marks those that are in stock.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::value::RawValue;
use synthscore_chem::{
    diagnostic::{InputError, Warning},
    molecule::Molecule,
};
use synthscore_tables::Text;

use super::{Candidate, Role, Screening};
use crate::scoring::isolated;

/// One structure, with every id that it came under and the lowest of its difficulties.
pub struct Precursor {
    /// The first row that holds it.
    pub first: Candidate,
    pub ids: Vec<Box<RawValue>>,
    pub in_stock: bool,
}

/// The distinct precursors of a screening, in the order of their first rows.
#[derive(Default)]
pub struct Pool {
    pub amines: Vec<Precursor>,
    pub aldehydes: Vec<Precursor>,
    /// For each merged row, the first row of the same structure.
    pub duplicates: FxHashMap<u64, u64>,
    pub warnings: Vec<Warning>,
}

/// Tells structures apart. Canonicalising costs more than scoring, so it is done only where
/// different texts share a graph hash, and then a stereo hash too.
struct Identities(FxHashMap<String, String>);

/// What `read` gives for each distinct text that shares its hash with another.
fn colliding<'a, T: Send>(
    mut texts: Vec<(u64, &'a str)>,
    read: impl Fn(u64, &'a str, Molecule) -> T + Sync,
) -> Vec<T> {
    texts.sort_unstable();
    texts.dedup();
    let shared = texts.chunk_by(|a, b| a.0 == b.0).filter(|texts| texts.len() > 1).flatten();
    let read = |&(hash, smiles)| {
        isolated::<_, InputError>(|| Ok(read(hash, smiles, Molecule::parse(smiles)?))).ok()
    };
    Vec::from_iter(shared).into_par_iter().filter_map(read).collect()
}

impl Identities {
    fn new<'a>(structures: impl Iterator<Item = (u64, &'a str)>) -> Self {
        let isomers = colliding(structures.collect(), |hash, smiles, molecule| {
            (hash ^ molecule.stereo_hash(), smiles)
        });
        let alike = colliding(isomers, |_, smiles, molecule| (smiles.into(), molecule.canonical()));
        Self(alike.into_iter().collect())
    }

    fn of<'a>(&'a self, smiles: &'a str) -> &'a str {
        self.0.get(smiles).map_or(smiles, String::as_str)
    }
}

impl Screening<'_> {
    pub fn merge(&self, candidates: Vec<Candidate>) -> Pool {
        let stock = self.options.in_stock.as_deref().unwrap_or_default();
        let shelved: Vec<_> = stock.par_iter().map(|entry| structure(entry)).collect();
        let identities = Identities::new(
            (candidates.iter().map(|row| (row.graph_hash, row.smiles.as_str())))
                .chain(shelved.iter().flatten().map(|(hash, smiles)| (*hash, smiles.as_str()))),
        );

        let mut pool = Pool::default();
        let mut precursors: Vec<Precursor> = Vec::new();
        let mut places: FxHashMap<String, usize> = FxHashMap::default();
        for mut candidate in candidates {
            let id = candidate.id.take();
            let identity = identities.of(&candidate.smiles).to_owned();
            let place = *places.entry(identity).or_insert(precursors.len());
            if let Some(Precursor { first, .. }) = precursors.get_mut(place) {
                pool.duplicates.insert(candidate.row, first.row);
                for (lowest, other) in first.difficulties.iter_mut().zip(candidate.difficulties) {
                    *lowest = lowest.min(other);
                }
            } else {
                precursors.push(Precursor { first: candidate, ids: Vec::new(), in_stock: false });
            }
            precursors[place].ids.extend(id);
        }

        let by_structure: Vec<_> = (shelved.iter())
            .map(|entry| places.get(identities.of(&entry.as_ref()?.1)).copied())
            .collect();
        pool.warnings.extend(mark_stock(&mut precursors, stock, &by_structure));
        for mut precursor in precursors {
            if precursor.ids.len() > 1 {
                let mut seen = FxHashSet::default();
                precursor.ids.retain(|id| seen.insert(id.get().to_owned()));
            }
            match precursor.first.role {
                Role::Amine => pool.amines.push(precursor),
                Role::Aldehyde => pool.aldehydes.push(precursor),
            }
        }
        pool
    }
}

fn structure(smiles: &str) -> Option<(u64, String)> {
    let molecule = isolated::<_, InputError>(|| Molecule::parse(smiles)).ok()?;
    Some((molecule.graph_hash(), molecule.smiles().to_owned()))
}

/// An entry names the precursors with that id or, if there are none, the one with that structure.
fn mark_stock(
    precursors: &mut [Precursor],
    stock: &[String],
    by_structure: &[Option<usize>],
) -> Option<Warning> {
    if stock.is_empty() {
        return None;
    }
    let mut by_id: FxHashMap<&str, Vec<usize>> =
        stock.iter().map(|entry| (entry.trim(), Vec::new())).collect();
    for (place, precursor) in precursors.iter().enumerate() {
        for id in &precursor.ids {
            if let Some(places) = by_id.get_mut(Text::or_json(id).trim()) {
                places.push(place);
            }
        }
    }
    let mut unmatched = Vec::new();
    for (entry, structure) in stock.iter().zip(by_structure) {
        let named = by_id[entry.trim()].as_slice();
        let places = if named.is_empty() { structure.as_slice() } else { named };
        if places.is_empty() {
            unmatched.push(entry);
        }
        for &place in places {
            precursors[place].in_stock = true;
            precursors[place].first.difficulties.fill(0.0);
        }
    }
    let (first, count) = (unmatched.first()?, unmatched.len());
    let detail =
        format!("{count} of `in_stock` match no usable precursor; the first is `{first:.80}`.");
    Some(Warning::new("stock_unmatched", detail))
}
