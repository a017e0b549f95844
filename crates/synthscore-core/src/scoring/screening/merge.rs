//! Merges rows of equal structure into precursors, and marks those that are in stock.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rayon::prelude::*;
use synthscore_chem::{diagnostic::InputError, molecule::Molecule};

use super::{
    Candidates, Pool, Role, Screening,
    stock::{mark_stock, structure},
};
use crate::scoring::isolated;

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
