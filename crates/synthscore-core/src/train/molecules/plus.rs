//! The recipe of `mpscore-plus`.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;
use synthscore_chem::molecule::{DESCRIPTORS, Environment};

use super::{
    data::{Row, hard},
    logistic::{self, Column},
    validation::{Ranker, Settings, held_out},
};
use crate::{
    ml::trees::{Table, boosting::Boosting},
    scoring::molecule::{
        MoleculeModel, Platt,
        plus::{MpscorePlus, Regression, Vocabulary, WEIGHT_UNIT, damped, environments},
    },
};

/// The most fragments that the regression reads, and that the trees do.
const MAX_FRAGMENTS: usize = 30_000;
const MAX_TREE_FRAGMENTS: usize = 4_000;
/// How much weaker the penalty on a descriptor is than that on a fragment.
const DESCRIPTOR_FREEDOM: f64 = 9.0;

#[derive(Clone, Copy, Debug)]
pub struct Plus {
    boosting: Boosting,
    /// The regression's L2 penalty on a fragment's weight.
    penalty: f64,
}

/// A molecule's descriptors, and the ranks of its fragments.
type Features = ([u8; DESCRIPTORS], Vec<usize>);

impl Plus {
    fn uncalibrated(self, rows: &[Row], seed: u64) -> MpscorePlus {
        let found: Vec<_> = rows.iter().map(|row| environments(row.molecule)).collect();
        let shared = shared_fragments(&found);
        let common = shared.partition_point(|&(_, rows)| rows >= self.boosting.min_leaf);
        let width = DESCRIPTORS + common.min(MAX_TREE_FRAGMENTS);
        let vocabulary = Vocabulary::from(shared.iter().map(|&(id, _)| id).collect::<Vec<_>>());
        let features: Vec<Features> = (rows.iter().zip(&found))
            .map(|(row, found)| (row.molecule.descriptors(found), vocabulary.ranks(found)))
            .collect();
        let table = features.iter().map(|(descriptors, ranks)| {
            let mut row = vocabulary.row(descriptors, ranks);
            row.truncate(width);
            row
        });
        let trees = self.boosting.fit(&Table::new(width, table), &hard(rows), seed);
        let regression = self.regression(rows, &features, shared.len());
        MpscorePlus { vocabulary, trees, regression, platt: Platt::PLAIN }
    }

    fn regression(self, rows: &[Row], features: &[Features], fragments: usize) -> Regression {
        let values =
            |at: usize| features.iter().map(move |(descriptors, _)| damped(descriptors[at]));
        let means: Vec<_> =
            (0..DESCRIPTORS).map(|at| values(at).sum::<f64>() / rows.len() as f64).collect();
        let mut columns = vec![Column::intercept(rows.len())];
        columns.extend(means.iter().enumerate().map(|(at, mean)| {
            Column::dense(
                values(at).map(|value| value - mean),
                0.0,
                self.penalty / DESCRIPTOR_FREEDOM,
            )
        }));
        let empty = || Column { entries: Vec::new(), prior: 0.0, penalty: self.penalty };
        columns.resize_with(1 + DESCRIPTORS + fragments, empty);
        for (row, (_, ranks)) in (0..).zip(features) {
            for rank in ranks {
                let entries = &mut columns[1 + DESCRIPTORS + rank].entries;
                if entries.last().is_none_or(|last| last.0 != row) {
                    entries.push((row, 1.0));
                }
            }
        }
        let targets: Vec<_> = rows.iter().map(|row| f64::from(row.hard)).collect();
        let fitted = logistic::fit(&columns, &targets);
        let (descriptors, fragments) = fitted[1..].split_at(DESCRIPTORS);
        let centre: f64 = descriptors.iter().zip(means).map(|(weight, mean)| weight * mean).sum();
        Regression {
            intercept: fitted[0] - centre,
            descriptors: descriptors.to_vec(),
            fragments: fragments
                .iter()
                .map(|weight| (weight / WEIGHT_UNIT).round() as i32)
                .collect(),
        }
    }
}

/// Each fragment in two rows or more, with how many have it; the most common first.
fn shared_fragments(found: &[Vec<Environment>]) -> Vec<(u32, usize)> {
    let mut counts = FxHashMap::<u32, usize>::default();
    for environments in found {
        let mut ids: Vec<_> = environments.iter().map(|environment| environment.id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().for_each(|id| *counts.entry(id).or_default() += 1);
    }
    let mut shared: Vec<_> = counts.into_iter().filter(|&(_, rows)| rows >= 2).collect();
    shared.sort_unstable_by_key(|&(id, rows)| (std::cmp::Reverse(rows), id));
    shared.truncate(MAX_FRAGMENTS);
    shared
}

impl Settings for Plus {
    fn usual(rows: usize) -> Self {
        let min_leaf = (rows / 10).clamp(2, 8);
        Self {
            boosting: Boosting {
                trees: 480,
                leaves: 10,
                rate: 0.05,
                min_leaf,
                l2: 3.0,
                features: 0.2,
                sample: 0.8,
            },
            penalty: 10.0,
        }
    }

    fn random(rng: &mut Pcg64Mcg) -> Self {
        let mut tenths = |least, most| f64::from(rng.random_range::<u8, _>(least..=most)) / 10.0;
        let (rate, features, sample) = (tenths(2, 10) / 10.0, tenths(1, 5), tenths(5, 10));
        let boosting = Boosting {
            trees: 80 * rng.random_range(2..=10),
            leaves: rng.random_range(4..=31),
            rate,
            min_leaf: rng.random_range(2..=20),
            l2: 2f64.powi(rng.random_range(0..=4)),
            features,
            sample,
        };
        Self { boosting, penalty: 2f64.powi(rng.random_range(0..=5)) }
    }

    fn ranker(self, rows: &[Row], seed: u64) -> Ranker {
        let model = self.uncalibrated(rows, seed);
        Box::new(move |molecule| {
            let found = environments(molecule);
            model.log_odds(&molecule.descriptors(&found), &model.vocabulary.ranks(&found))
        })
    }

    /// The model is fitted on every row, and its calibration on their held-out log-odds.
    fn calibrated(self, rows: &[Row], seed: u64) -> MoleculeModel {
        let (log_odds, model) = rayon::join(
            || held_out(rows, |rows| self.ranker(rows, seed)),
            || self.uncalibrated(rows, seed),
        );
        let platt = logistic::platt(&log_odds, &hard(rows), 1.0);
        MoleculeModel::Plus(MpscorePlus { platt, ..model })
    }
}
