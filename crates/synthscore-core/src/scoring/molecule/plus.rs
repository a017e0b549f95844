//! `mpscore-plus`: boosted trees and a logistic regression, over unfolded fragments and descriptors.
//!
//! The trees read the common fragments and learn what they do together. The regression also reads
//! the rare ones, which are too many for the trees to try.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use synthscore_chem::molecule::{DESCRIPTORS, Environment, Hydrogens, Molecule};

use super::model::{FragmentModel, Hidden, Platt, malformed};
use crate::ml::{artifact::ArtifactError, trees::Trees};

/// A fragment's weight is a whole number of these, so that no atom order changes their sum.
pub const WEIGHT_UNIT: f64 = 1.0 / (1 << 24) as f64;

/// The fragments that a model knows, the most common first.
#[derive(Clone, Serialize, Deserialize)]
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
    pub fn rank(&self, id: u32) -> Option<usize> {
        self.ranks.get(&id).map(|&rank| rank as usize)
    }

    /// The descriptors, then the count of each fragment.
    pub fn row(&self, descriptors: &[u8], ranks: &[usize]) -> Vec<u8> {
        let mut row = vec![0u8; DESCRIPTORS + self.ids.len()];
        let (head, counts) = row.split_at_mut(DESCRIPTORS);
        head.copy_from_slice(descriptors);
        ranks.iter().for_each(|&rank| counts[rank] = counts[rank].saturating_add(1));
        row
    }

    /// The rank of each environment that is known, repeats included.
    pub fn ranks(&self, environments: &[Environment]) -> Vec<usize> {
        let mut ranks = Vec::with_capacity(environments.len());
        ranks.extend(environments.iter().filter_map(|found| self.rank(found.id)));
        ranks
    }
}

pub fn environments(molecule: &Molecule) -> Vec<Environment> {
    molecule.environments(2, Hydrogens::Implicit)
}

/// A descriptor as the regression reads it.
pub fn damped(value: u8) -> f64 {
    static LOGARITHMS: LazyLock<[f64; 256]> =
        LazyLock::new(|| std::array::from_fn(|value| (value as f64).ln_1p()));
    LOGARITHMS[usize::from(value)]
}

/// Log-odds of "difficult" that are linear in the descriptors and in which fragments are present.
#[derive(Serialize, Deserialize)]
pub struct Regression {
    pub intercept: f64,
    pub descriptors: Vec<f64>,
    pub fragments: Vec<i32>,
}

#[derive(Serialize, Deserialize)]
pub struct MpscorePlus {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) trees: Trees,
    pub(crate) regression: Regression,
    pub(crate) platt: Platt,
}

impl MpscorePlus {
    pub(super) fn checked(self) -> Result<Self, ArtifactError> {
        let Regression { intercept, descriptors, fragments } = &self.regression;
        if descriptors.len() != DESCRIPTORS
            || fragments.len() != self.vocabulary.ids.len()
            || !descriptors.iter().chain([intercept]).all(|weight| weight.abs() < 1e6)
        {
            return Err(malformed("its regression does not fit its fragments and descriptors"));
        }
        self.trees.check(DESCRIPTORS + fragments.len())?;
        self.platt.check()?;
        Ok(self)
    }

    /// The mean of the two parts' log-odds, before calibration.
    pub(crate) fn log_odds(&self, descriptors: &[u8], ranks: &[usize]) -> f64 {
        let mut row = self.vocabulary.row(descriptors, ranks);
        let trees = self.trees.sum(&row);
        // Clearing a count as it is read lets each fragment weigh once.
        let first = ranks.iter().filter(|&&rank| std::mem::take(&mut row[DESCRIPTORS + rank]) > 0);
        let fragments: i64 = first.map(|&rank| i64::from(self.regression.fragments[rank])).sum();
        let terms = descriptors.iter().zip(&self.regression.descriptors);
        let described: f64 = terms.map(|(&value, weight)| damped(value) * weight).sum();
        (trees + self.regression.intercept + described + fragments as f64 * WEIGHT_UNIT) / 2.0
    }
}

impl FragmentModel for MpscorePlus {
    fn environments(&self, molecule: &Molecule) -> Vec<Environment> {
        environments(molecule)
    }

    fn read(
        &self,
        molecule: &Molecule,
        environments: &[Environment],
    ) -> impl Fn(Option<Hidden>) -> f64 {
        let (descriptors, ranks) =
            (molecule.descriptors(environments), self.vocabulary.ranks(environments));
        move |hidden| {
            let hidden = hidden.and_then(|hidden| self.vocabulary.rank(hidden.id));
            let mut shown = ranks.clone();
            shown.retain(|&rank| Some(rank) != hidden);
            self.platt.chance(self.log_odds(&descriptors, &shown))
        }
    }
}
