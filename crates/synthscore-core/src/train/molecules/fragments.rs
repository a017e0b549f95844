//! Fitting trees and regressions to molecules that are given as descriptors and fragments.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::logistic::{self, Column};
use crate::{
    ml::trees::{Table, Trees, boosting::Boosting},
    scoring::molecule::regression::{Regression, Vocabulary, WEIGHT_UNIT, damped},
};

/// The most fragments that trees choose from.
const MAX_TREE_FRAGMENTS: usize = 4_000;

pub struct Inputs {
    pub descriptors: Vec<u8>,
    /// The id and count of each distinct fragment.
    pub fragments: Vec<(u32, u8)>,
}

impl Inputs {
    pub fn new(descriptors: &[u8], fragments: impl Iterator<Item = (u32, u8)>) -> Self {
        let mut fragments: Vec<_> = fragments.collect();
        fragments.sort_unstable();
        fragments.dedup_by(|repeat, first| {
            first.1 = first.1.saturating_add(if repeat.0 == first.0 { repeat.1 } else { 0 });
            repeat.0 == first.0
        });
        Self { descriptors: descriptors.to_vec(), fragments }
    }
}

/// A molecule, and whether it is in the class that high log-odds stand for.
pub type Example<'a> = (&'a Inputs, bool);

/// The ids of up to `most` fragments that `least` molecules or more have; the most common first.
pub fn commonest<'a>(
    molecules: impl Iterator<Item = &'a Inputs>,
    least: usize,
    most: usize,
) -> Vec<u32> {
    let mut counts = FxHashMap::<u32, usize>::default();
    for &(id, _) in molecules.flat_map(|molecule| &molecule.fragments) {
        *counts.entry(id).or_default() += 1;
    }
    let mut common: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= least).collect();
    common.sort_unstable_by_key(|&(id, count)| (Reverse(count), id));
    common.into_iter().take(most).map(|(id, _)| id).collect()
}

/// Trees over the descriptors and then the counts of the `vocabulary`, in its order.
pub fn trees(
    boosting: Boosting,
    most_features: Option<usize>,
    examples: &[Example],
    vocabulary: &Vocabulary,
    seed: u64,
) -> Trees {
    let molecules = || examples.iter().map(|example| example.0);
    let mut ids = commonest(molecules(), boosting.min_leaf, MAX_TREE_FRAGMENTS);
    ids.retain(|&id| vocabulary.rank(id).is_some());
    let dense = molecules().next().map_or(0, |molecule| molecule.descriptors.len());
    let (width, tried) = (dense + ids.len(), Vocabulary::from(ids));
    let rows = molecules().map(|molecule| {
        let mut row = molecule.descriptors.clone();
        row.resize(width, 0);
        for &(id, count) in &molecule.fragments {
            tried.rank(id).into_iter().for_each(|rank| row[dense + rank] = count);
        }
        row
    });
    let labels: Vec<_> = examples.iter().map(|example| example.1).collect();
    let table = Table::new(width, rows);
    let mut trees = match most_features {
        Some(most) => boosting.fit_narrow(&table, &labels, most, seed),
        None => boosting.fit(&table, &labels, seed),
    };
    let ranks = tried.ids().iter().filter_map(|&id| Some(dense + vocabulary.rank(id)?));
    trees.renumber(&(0..dense).chain(ranks).map(|column| column as u16).collect::<Vec<_>>());
    trees
}

/// The L2 penalties of a regression.
pub struct Penalties<'a> {
    /// One for each descriptor that is to be read.
    pub descriptors: &'a [f64],
    pub fragment: f64,
}

/// A regression, and the weight of the `extra` input if there is one.
pub fn regression(
    examples: &[Example],
    vocabulary: &Vocabulary,
    penalties: Penalties,
    extra: Option<Column>,
) -> (Regression, Option<f64>) {
    let dense = penalties.descriptors.len();
    let values = |at: usize| {
        examples.iter().flat_map(move |(inputs, _)| damped(&inputs.descriptors[at..=at]))
    };
    let means: Vec<_> =
        (0..dense).map(|at| values(at).sum::<f64>() / examples.len() as f64).collect();
    let mut columns = vec![Column::intercept(examples.len())];
    columns.extend(penalties.descriptors.iter().enumerate().map(|(at, &penalty)| {
        Column::dense(values(at).map(|value| value - means[at]), 0.0, penalty)
    }));
    let empty = || Column { entries: Vec::new(), prior: 0.0, penalty: penalties.fragment };
    columns.resize_with(1 + dense + vocabulary.ids().len(), empty);
    for (row, (inputs, _)) in (0..).zip(examples) {
        for rank in inputs.fragments.iter().filter_map(|&(id, _)| vocabulary.rank(id)) {
            columns[1 + dense + rank].entries.push((row, 1.0));
        }
    }
    let has_extra = extra.is_some();
    columns.extend(extra);
    let targets: Vec<_> = examples.iter().map(|example| f64::from(example.1)).collect();
    let mut fitted = logistic::fit(&columns, &targets);
    let extra = fitted.pop_if(|_| has_extra);
    let (descriptors, fragments) = fitted[1..].split_at(dense);
    let centre: f64 = descriptors.iter().zip(means).map(|(weight, mean)| weight * mean).sum();
    let regression = Regression {
        intercept: fitted[0] - centre,
        descriptors: descriptors.to_vec(),
        fragments: fragments.iter().map(|weight| (weight / WEIGHT_UNIT).round() as i32).collect(),
    };
    (regression, extra)
}
