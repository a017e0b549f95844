//! Merges rows of equal structure into precursors, and marks those that are in stock.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use synthscore_chem::{
    diagnostic::{InputError, Warning},
    molecule::Molecule,
};
use synthscore_tables::Text;

use super::{Candidates, Pool, Role, Screening};
use crate::{
    scoring::isolated,
    substances::{Identifier, Index},
};

impl Screening<'_> {
    pub fn merge(&self, mut candidates: Candidates) -> Pool {
        let stock = self.options.in_stock.as_deref().unwrap_or_default();
        let shelved: Vec<_> = stock.par_iter().map(|entry| structure(entry)).collect();

        // Entries of the stock are numbered after the rows.
        let rows = candidates.len() as u32;
        let mut hashes = std::mem::take(&mut candidates.graph_hashes);
        hashes.extend(shelved.iter().map(|entry| entry.0));
        let firsts = firsts(hashes, |at| match at.checked_sub(rows) {
            Some(entry) => &shelved[entry as usize].1,
            None => candidates.smiles(at),
        });
        let (firsts, by_structure) = firsts.split_at(rows as usize);

        let (mut amines, mut aldehydes, mut duplicates) = (Vec::new(), Vec::new(), Vec::new());
        for (at, &first) in (0..).zip(firsts) {
            match candidates.row(at).role {
                _ if first != at => {
                    duplicates.push((candidates.row(at).number, candidates.row(first).number));
                    candidates.absorb(first, at);
                }
                Role::Amine => amines.push(at),
                Role::Aldehyde => aldehydes.push(at),
            }
        }
        let warnings =
            mark_stock(&mut candidates, firsts, stock, by_structure).into_iter().collect();
        let other_ids = other_ids(&candidates, firsts);
        Pool { candidates, amines, aldehydes, duplicates, other_ids, warnings }
    }
}

/// The graph hash and SMILES of an entry of the stock. One that is no molecule has an empty SMILES.
fn structure(entry: &str) -> (u64, String) {
    let read = || Ok(Index::built_in().read(entry, Some(Identifier::Any), None)?.molecule);
    let molecule = isolated::<_, InputError>(read);
    molecule
        .map_or_else(|_| (0, String::new()), |one| (one.graph_hash(), one.cx_smiles().into_owned()))
}

/// For each SMILES, the first one of the same structure. Canonicalising costs more than scoring, so
/// it is done only where different texts share a graph hash, and then a stereo hash too.
fn firsts<'a>(graph_hashes: Vec<u64>, smiles: impl Fn(u32) -> &'a str + Sync) -> Vec<u32> {
    let mut keys: Vec<(u64, u32)> = graph_hashes.into_iter().zip(0..).collect();
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let identity = |molecule: &Molecule| hasher.hash_one(molecule.identity());
    for finer in [&Molecule::stereo_hash as &(dyn Fn(&Molecule) -> u64 + Sync), &identity] {
        keys.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| smiles(a.1).cmp(smiles(b.1))));
        let is_mixed =
            |alike: &&mut [(u64, u32)]| smiles(alike[0].1) != smiles(alike[alike.len() - 1].1);
        keys.par_chunk_by_mut(|a, b| a.0 == b.0).filter(is_mixed).for_each(|alike| {
            alike.par_chunk_by_mut(|a, b| smiles(a.1) == smiles(b.1)).for_each(|equal| {
                let (hash, text) = (equal[0].0, smiles(equal[0].1));
                let detail = isolated::<_, InputError>(|| Ok(finer(&Molecule::parse(text)?)));
                let hash = hasher.hash_one((hash, detail.map_err(|_| text)));
                equal.iter_mut().for_each(|key| key.0 = hash);
            });
        });
    }
    keys.par_sort_unstable();
    let mut firsts = vec![0; keys.len()];
    for equal in keys.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|key| firsts[key.1 as usize] = equal[0].1);
    }
    firsts
}

/// Each first row with its later rows, but not those that have no id or repeat one.
fn other_ids(candidates: &Candidates, firsts: &[u32]) -> Vec<(u32, u32)> {
    let rows = firsts.iter().copied().zip(0..);
    let is_new =
        |&(first, at): &(u32, u32)| !["", candidates.id(first)].contains(&candidates.id(at));
    let mut others: Vec<_> = rows.filter(is_new).collect();
    others.par_sort_unstable_by_key(|&(first, at)| (first, candidates.id(at), at));
    others.dedup_by_key(|&mut (first, at)| (first, candidates.id(at)));
    others.par_sort_unstable();
    others
}

/// An entry names the precursors with that id or, if there are none, the one with that structure.
fn mark_stock(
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
