//! What a lab's labels add to the default model's log-odds.

use serde::{Deserialize, Serialize};
use synthscore_chem::molecule::{DESCRIPTORS, Profile};

use crate::{
    ml::artifact::ArtifactError,
    scoring::molecule::{
        model::Platt,
        regression::{Regression, Vocabulary},
    },
};

/// The descriptors, then whether each is above zero: labs' rules are often about having any sulfur
/// or any stereocentre.
pub fn descriptors(profile: &Profile) -> [u8; 2 * DESCRIPTORS] {
    std::array::from_fn(|at| {
        let count = profile.counts[at % DESCRIPTORS];
        if at < DESCRIPTORS { count } else { count.min(1) }
    })
}

pub fn log_odds(difficulty: f64) -> f64 {
    let difficulty = difficulty.clamp(1e-9, 1.0 - 1e-9);
    (difficulty / (1.0 - difficulty)).ln()
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Adjustment {
    /// The weight of the default's log-odds.
    pub slope: f64,
    pub vocabulary: Vocabulary,
    pub regression: Regression,
}

impl Adjustment {
    pub fn check(&self) -> Result<(), ArtifactError> {
        Platt { slope: self.slope, intercept: 0.0 }.check()?;
        self.regression.check(2 * DESCRIPTORS, &self.vocabulary)
    }

    /// The lab's difficulty, from the default's. `ids` has each fragment once.
    pub fn apply(&self, default: f64, descriptors: &[u8], ids: impl Iterator<Item = u32>) -> f64 {
        let ranks = ids.filter_map(|id| self.vocabulary.rank(id));
        let start = self.slope * log_odds(default);
        Platt::PLAIN.chance(self.regression.add_to(start, descriptors, ranks))
    }
}
