//! The paper's recipe: a forest on three quarters of the rows, and Platt scaling on the rest.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use synthscore_chem::molecule::Molecule;

use super::{
    data::{Row, hard},
    logistic,
    recipe::{Recipe, Storable, Threshold},
    validation::{self, Ranker, Settings},
};
use crate::{
    ml::trees::{Table, Trees, forest::Forest},
    scoring::molecule::mpscore::{Fingerprint, Mpscore},
};

/// The paper draws a tenth of the rows for a tree, which is too few of a small set.
const MIN_BOOTSTRAP: f64 = 500.0;
/// The slope at which the logistic curve follows a share of votes around one half.
const EVEN_SLOPE: f64 = 4.0;

pub const RECIPE: Recipe = Recipe {
    name: "mpscore",
    description: "The chance that a chemist cannot make 1 g in under 5 steps, by the MPScore \
        paper's recipe: a random forest over Morgan counts, with Platt scaling.",
    fit: validation::fit::<Paper>,
    threshold: Threshold::Fixed(0.21, "The threshold is the paper's."),
    gives_chances: true,
    least_of_each: 5,
    amend: |_| Ok(()),
};

#[derive(Clone, Copy, Debug)]
struct Paper {
    fingerprint: Fingerprint,
    forest: Forest,
}

impl Paper {
    fn counts(self, molecule: &Molecule) -> Vec<u8> {
        self.fingerprint.fold(&self.fingerprint.environments(molecule))
    }

    fn trees(self, rows: &[Row], seed: u64) -> Trees {
        let counts = rows.iter().map(|row| self.counts(row.molecule));
        self.forest.fit(&Table::new(self.fingerprint.bits.into(), counts), &hard(rows), seed)
    }
}

impl Settings for Paper {
    fn usual(rows: usize) -> Self {
        let sample = (MIN_BOOTSTRAP / rows as f64).clamp(0.1, 1.0);
        Self {
            fingerprint: Fingerprint { radius: 4, bits: 1024 },
            forest: Forest { trees: 80, max_depth: 80, min_leaf: 1, features: 10, sample },
        }
    }

    fn random(rng: &mut Pcg64Mcg) -> Self {
        let bits: u16 = 1 << rng.random_range(9..=12);
        let features = if rng.random() { bits.ilog2() as usize } else { bits.isqrt().into() };
        Self {
            fingerprint: Fingerprint { radius: rng.random_range(2..=5), bits },
            forest: Forest {
                trees: 40 * rng.random_range(1..=5),
                max_depth: 20 * rng.random_range(1..=5),
                min_leaf: rng.random_range(1..=4),
                features,
                sample: f64::from(rng.random_range(1..=10)) / 10.0,
            },
        }
    }

    fn ranker(self, rows: &[Row], seed: u64) -> Ranker {
        let trees = self.trees(rows, seed);
        Box::new(move |molecule| trees.sum(&self.counts(molecule)))
    }

    fn calibrated(self, rows: &[Row], seed: u64) -> Box<dyn Storable> {
        let mut shuffled = rows.to_vec();
        shuffled.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
        shuffled.sort_by_key(|row| row.hard);
        // Every fourth row, so that both parts get their share of each class.
        let calibration: Vec<_> = shuffled.iter().copied().skip(1).step_by(4).collect();
        let fitting = shuffled.iter().enumerate().filter(|(at, _)| at % 4 != 1);
        let trees = self.trees(&fitting.map(|(_, &row)| row).collect::<Vec<_>>(), seed);
        let votes: Vec<_> =
            calibration.iter().map(|row| trees.sum(&self.counts(row.molecule))).collect();
        let platt = logistic::platt(&votes, &hard(&calibration), EVEN_SLOPE);
        Box::new(Mpscore { fingerprint: self.fingerprint, trees, platt, for_precursors: false })
    }
}
