//! Turns the records into batches. Each record is seen as a new target would be: through an index
//! that lacks its chemical system, or else its paper.

use std::hash::{BuildHasher, Hash};

use rand::prelude::*;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::{
    ml::network::Batch,
    recipe::{
        Method,
        candidates::{Candidate, Shortlist},
        conditions::{ATMOSPHERES, Inputs, scaled},
        corpus::{Corpus, Record},
        index::Index,
        neighbours::Neighbourhood,
        shelf::Shelf,
    },
    train::compositions::{Random, run::Run},
};

/// There are this many folds by system, and then as many by paper.
const FOLDS: u64 = 12;
/// No target counts as more papers than this.
const MOST_WEIGHT: f32 = 4.0;
const TARGETS_A_BATCH: usize = 24;
const RECORDS_A_BATCH: usize = 128;

/// A number below `folds` that depends only on the key and the seed.
pub fn fold(key: impl Hash, seed: u64, folds: u64) -> u64 {
    Random::seed_from_u64(FxBuildHasher.hash_one((seed, key))).random_range(0..folds)
}

/// Some targets' candidates.
#[derive(Default)]
pub struct Choices {
    pub batch: Batch,
    /// For each candidate, the share of its target's records that used it.
    pub shares: Vec<f32>,
    /// For each target, its number of candidates and its weight.
    pub targets: Vec<(usize, f32)>,
}

#[derive(Clone, Copy)]
pub struct Firing {
    pub temperature: Option<f32>,
    pub atmosphere: Option<usize>,
    pub weight: f32,
    /// Its part in sizing the interval, where each solid-state target counts once.
    pub share: f32,
}

#[derive(Default)]
pub struct Firings {
    pub batch: Batch,
    pub firings: Vec<Firing>,
}

#[derive(Default)]
pub struct Examples {
    pub choices: Vec<Choices>,
    /// For each fold of systems, its firings as seen without it, and without their papers.
    pub firings: [[Vec<Firings>; 2]; FOLDS as usize],
}

impl Examples {
    pub fn new(corpus: &Corpus, run: Run) -> Self {
        let system = |record: &Record| {
            fold(corpus.targets[record.target as usize].elements, run.seed, FOLDS)
        };
        let records = &corpus.stored.records;
        let systems: Vec<_> = records.iter().map(system).collect();
        let papers: Vec<_> =
            records.iter().map(|record| FOLDS + fold(record.paper, run.seed, FOLDS)).collect();
        let folds = 2 * FOLDS;
        run.progress.inc_length(folds);
        let of_fold = |fold: u64| {
            let folds = if fold < FOLDS { &systems } else { &papers };
            let index = Index::new(corpus, |at| folds[at] != fold);
            let held: Vec<_> = (0..records.len()).filter(|&at| folds[at] == fold).collect();
            let mut targets: Vec<_> =
                held.chunk_by(|&a, &b| records[a].target == records[b].target).collect();
            targets.shuffle(&mut Random::seed_from_u64(run.seed ^ fold));
            let mut examples = Self::default();
            for held in targets {
                let own: Vec<_> = held.iter().map(|&at| &records[at]).collect();
                let near =
                    Neighbourhood::new(corpus, &index, &corpus.targets[own[0].target as usize]);
                let weight =
                    held.iter().map(|&at| corpus.weights[at]).sum::<f32>().min(MOST_WEIGHT);
                examples.add_choices(&near, &own, weight);
                let firings =
                    &mut examples.firings[systems[held[0]] as usize][usize::from(fold >= FOLDS)];
                add_firings(firings, &near, &own, weight);
            }
            run.progress.inc(1);
            examples
        };
        let mut all = Self::default();
        for part in (0..folds).into_par_iter().map(of_fold).collect::<Vec<_>>() {
            all.choices.extend(part.choices);
            let batches =
                all.firings.as_flattened_mut().iter_mut().zip(part.firings.into_iter().flatten());
            batches.for_each(|(all, part)| all.extend(part));
        }
        all
    }

    fn add_choices(&mut self, near: &Neighbourhood, records: &[&Record], weight: f32) {
        let shortlist = Shortlist::new(near, &Shelf::default());
        if shortlist.candidates.is_empty() {
            return;
        }
        for method in [Method::SolidState, Method::Solution] {
            let records: Vec<_> = records.iter().filter(|record| record.method == method).collect();
            if records.is_empty() {
                continue;
            }
            let choices = open(&mut self.choices, |last| last.targets.len() < TARGETS_A_BATCH);
            shortlist.push_to(&mut choices.batch, near.target, method);
            for candidate in &shortlist.candidates {
                let used =
                    records.iter().filter(|record| record.precursors[..] == candidate.set[..]);
                choices.shares.push(used.count() as f32 / records.len() as f32);
            }
            choices.targets.push((shortlist.candidates.len(), weight.powf(0.5)));
        }
    }
}

/// The last batch, or a new one if that has no room.
fn open<T: Default>(batches: &mut Vec<T>, has_room: fn(&T) -> bool) -> &mut T {
    if !batches.last().is_some_and(has_room) {
        batches.push(T::default());
    }
    batches.last_mut().expect("there is one")
}

fn add_firings(batches: &mut Vec<Firings>, near: &Neighbourhood, records: &[&Record], weight: f32) {
    // A target of hundreds of papers would fill whole batches.
    let sampled: Vec<_> = records.iter().step_by(records.len().div_ceil(16)).collect();
    for record in &sampled {
        let firing = Firing {
            temperature: record.celsius.map(|celsius| scaled(celsius.into())),
            atmosphere: ATMOSPHERES.iter().position(|&own| Some(own) == record.atmosphere),
            weight: weight / sampled.len() as f32,
            share: f32::from(record.method == Method::SolidState) / sampled.len() as f32,
        };
        if firing.temperature.is_none() && firing.atmosphere.is_none() {
            continue;
        }
        if let Some(candidate) =
            Candidate::new(near, &Shelf::default(), record.precursors[..].into())
        {
            let last = open(batches, |last| last.firings.len() < RECORDS_A_BATCH);
            Inputs::new(near, &candidate, record.method).push_to(&mut last.batch);
            last.firings.push(firing);
        }
    }
}
