//! The fragments that a model knows, and a logistic regression over them and some descriptors.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::model::malformed;
use crate::ml::artifact::ArtifactError;

/// A fragment's weight is a whole number of these, so that no atom order changes their sum.
pub const WEIGHT_UNIT: f64 = 1.0 / (1 << 24) as f64;

/// The ids of fragments, the most common first.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub struct Vocabulary {
    ids: Vec<u32>,
    ranks: FxHashMap<u32, u32>,
}

impl From<Vec<u32>> for Vocabulary {
    fn from(ids: Vec<u32>) -> Self {
        Self { ranks: ids.iter().copied().zip(0..).collect(), ids }
    }
}

impl From<Vocabulary> for Vec<u32> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.ids
    }
}

impl Vocabulary {
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    #[inline]
    pub fn rank(&self, id: u32) -> Option<usize> {
        self.ranks.get(&id).map(|&rank| rank as usize)
    }
}

/// Descriptors as a regression reads them.
pub fn damped(values: &[u8]) -> impl Iterator<Item = f64> {
    static LOGARITHMS: LazyLock<[f64; 256]> =
        LazyLock::new(|| std::array::from_fn(|value| (value as f64).ln_1p()));
    let logarithms = &*LOGARITHMS;
    values.iter().map(|&value| logarithms[usize::from(value)])
}

/// Log-odds that are linear in the descriptors and in which fragments are present.
#[derive(Clone, Serialize, Deserialize)]
pub struct Regression {
    pub intercept: f64,
    pub descriptors: Vec<f64>,
    pub fragments: Vec<i32>,
}

impl Regression {
    /// Call this on a regression read from a file, before anything else.
    pub fn check(&self, descriptors: usize, vocabulary: &Vocabulary) -> Result<(), ArtifactError> {
        let sound = self.descriptors.len() == descriptors
            && self.fragments.len() == vocabulary.ids.len()
            && self.descriptors.iter().chain([&self.intercept]).all(|weight| weight.abs() < 1e6);
        let fault = "its regression does not fit its fragments and descriptors";
        sound.then_some(()).ok_or_else(|| malformed(fault))
    }

    /// `start` plus the log-odds. `ranks` has each fragment once.
    pub fn add_to(
        &self,
        start: f64,
        descriptors: &[u8],
        ranks: impl Iterator<Item = usize>,
    ) -> f64 {
        let fragments: i64 = ranks.map(|rank| i64::from(self.fragments[rank])).sum();
        let terms = damped(descriptors).zip(&self.descriptors);
        let described: f64 = terms.map(|(value, weight)| value * weight).sum();
        start + self.intercept + described + fragments as f64 * WEIGHT_UNIT
    }
}
