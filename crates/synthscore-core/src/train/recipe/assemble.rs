//! Numbers the precursors, targets and papers of clean entries, as a model file holds them.

use std::cmp::Reverse;

use anyhow::ensure;
use rustc_hash::FxHashMap;
use synthscore_chem::formula;

use super::data::Published;
use crate::recipe::{
    Atmosphere, Method,
    corpus::{Id, Record, Stored},
    precursor::Precursor,
};

/// A synthesis that balances.
pub struct Entry {
    pub target: String,
    /// As the collection spells them.
    pub precursors: Vec<String>,
    pub celsius: Option<f64>,
    pub hours: Option<f64>,
    pub atmosphere: Option<Atmosphere>,
    pub doi: Option<String>,
    pub method: Method,
    pub is_own: bool,
}

impl Entry {
    pub fn new(row: &Published, precursors: &[&Precursor]) -> Self {
        Self {
            target: row.target.clone(),
            precursors: precursors.iter().map(|own| own.formula.clone()).collect(),
            celsius: row.celsius,
            hours: row.hours,
            atmosphere: row.atmosphere,
            doi: row.doi.clone(),
            method: row.method,
            is_own: false,
        }
    }
}

pub struct Collection {
    /// Each with the hydrate that it is sold as.
    pub precursors: Vec<(String, Option<String>)>,
    pub entries: Vec<Entry>,
}

impl Collection {
    pub fn stored(mut self) -> anyhow::Result<Stored> {
        ensure!(!self.entries.is_empty(), "no row has a reaction that balances");
        let mut uses = FxHashMap::<&str, u32>::default();
        self.entries
            .iter()
            .flat_map(|entry| &entry.precursors)
            .for_each(|own| *uses.entry(own).or_default() += 1);
        self.precursors.sort_by_key(|own| Reverse(uses.get(own.0.as_str())));
        let ids: FxHashMap<&str, Id> =
            self.precursors.iter().map(|own| own.0.as_str()).zip(0..).collect();
        let mut stored = Stored::default();
        let (mut targets, mut papers) = (FxHashMap::default(), FxHashMap::default());
        for entry in &self.entries {
            let target = *targets
                .entry(formula::parse(&entry.target)?.composition.reduced())
                .or_insert_with(|| {
                    stored.targets.push(entry.target.clone());
                    stored.targets.len() as u32 - 1
                });
            // Without a DOI, the rows of one target count as one paper.
            let paper = *papers
                .entry(entry.doi.as_deref().map(str::to_lowercase).ok_or(target))
                .or_insert_with(|| {
                    stored.papers.push(entry.doi.clone());
                    stored.papers.len() as u32 - 1
                });
            let mut precursors: Vec<_> =
                entry.precursors.iter().map(|own| ids[own.as_str()]).collect();
            precursors.sort_unstable();
            stored.records.push(Record {
                target,
                precursors,
                celsius: entry.celsius.map(|celsius| celsius.round() as u16),
                hours: entry.hours.map(|hours| hours as f32),
                atmosphere: entry.atmosphere,
                paper,
                method: entry.method,
                is_own: entry.is_own,
            });
        }
        stored.records.sort_by(|a, b| {
            (a.target, &a.precursors, a.paper).cmp(&(b.target, &b.precursors, b.paper))
        });
        // Some papers were mined twice, under DOIs that differ in case.
        stored.records.dedup_by(|a, b| a == b && stored.papers[a.paper as usize].is_some());
        Ok(Stored { precursors: self.precursors, ..stored })
    }
}
