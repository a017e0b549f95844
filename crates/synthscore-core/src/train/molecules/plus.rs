//! The recipe of `mpscore-plus`.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use synthscore_chem::molecule::{DESCRIPTORS, Hydrogens};

use super::{
    data::{Row, hard},
    fragments::{self, Example, Inputs, Penalties},
    logistic,
    recipe::{Recipe, Storable, Threshold},
    validation::{self, Ranker, Settings, held_out},
};
use crate::{
    ml::trees::boosting::Boosting,
    scoring::molecule::{FragmentModel, Platt, plus::MpscorePlus, regression::Vocabulary},
};

/// The most fragments that the regression reads.
const MAX_FRAGMENTS: usize = 30_000;
/// How much weaker the penalty on a descriptor is than that on a fragment.
const DESCRIPTOR_FREEDOM: f64 = 9.0;

pub const RECIPE: Recipe = Recipe {
    name: "mpscore-plus",
    description: "The chance that a chemist cannot make 1 g in under 5 steps, from boosted trees \
        and a logistic regression over Morgan fragments, symmetry and rings.",
    fit: validation::fit::<Plus>,
    threshold: Threshold::Precise,
    gives_chances: true,
    least_of_each: 5,
    amend: |_| Ok(()),
};

#[derive(Clone, Copy, Debug)]
struct Plus {
    boosting: Boosting,
    /// The regression's L2 penalty on a fragment's weight.
    penalty: f64,
}

impl Plus {
    fn uncalibrated(self, rows: &[Row], seed: u64) -> MpscorePlus {
        let inputs = |row: &Row| {
            let found = row.molecule.environments(2, Hydrogens::Implicit);
            Inputs::new(&row.molecule.descriptors(&found), found.iter().map(|it| (it.id, 1)))
        };
        let inputs: Vec<_> = rows.iter().map(inputs).collect();
        let examples: Vec<Example> = inputs.iter().zip(hard(rows)).collect();
        let vocabulary = Vocabulary::from(fragments::commonest(inputs.iter(), 2, MAX_FRAGMENTS));
        let trees = fragments::trees(self.boosting, None, &examples, &vocabulary, seed);
        let descriptors = &[self.penalty / DESCRIPTOR_FREEDOM; DESCRIPTORS];
        let penalties = Penalties { descriptors, fragment: self.penalty };
        let (regression, _) = fragments::regression(&examples, &vocabulary, penalties, None);
        MpscorePlus { vocabulary, trees, regression, platt: Platt::PLAIN, for_precursors: false }
    }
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
            let found = model.environments(molecule);
            model.log_odds(&molecule.descriptors(&found), &model.ranks(&found))
        })
    }

    /// The model is fitted on every row, and its calibration on their held-out log-odds.
    fn calibrated(self, rows: &[Row], seed: u64) -> Box<dyn Storable> {
        let (log_odds, model) = rayon::join(
            || held_out(rows, |rows| self.ranker(rows, seed)),
            || self.uncalibrated(rows, seed),
        );
        let platt = logistic::platt(&log_odds, &hard(rows), 1.0);
        Box::new(MpscorePlus { platt, ..model })
    }
}
