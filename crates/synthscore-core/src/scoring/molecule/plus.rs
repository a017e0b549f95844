//! `mpscore-plus`: boosted trees and a logistic regression, over unfolded fragments and descriptors.
//!
//! The trees read the common fragments and learn what they do together. The regression also reads
//! the rare ones, which are too many for the trees to try.

use serde::{Deserialize, Serialize};
use synthscore_chem::molecule::{DESCRIPTORS, Environment, Molecule};

use super::{
    domain,
    model::{FragmentModel, Platt, Reading},
    regression::{Regression, Vocabulary},
};
use crate::ml::{
    artifact::{Artifact, ArtifactError},
    trees::Trees,
};

#[derive(Serialize, Deserialize)]
pub struct MpscorePlus {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) trees: Trees,
    pub(crate) regression: Regression,
    pub(crate) platt: Platt,
    /// Whether it learnt from the MPScore paper's labels, which the card says.
    #[serde(skip)]
    pub(crate) for_precursors: bool,
}

impl MpscorePlus {
    /// The rank of each environment that is known, repeats included.
    pub(crate) fn ranks(&self, environments: &[Environment]) -> Vec<usize> {
        let mut ranks = Vec::with_capacity(environments.len());
        ranks.extend(environments.iter().filter_map(|found| self.vocabulary.rank(found.id)));
        ranks
    }

    /// The mean of the two parts' log-odds, before calibration.
    pub(crate) fn log_odds(&self, descriptors: &[u8], ranks: &[usize]) -> f64 {
        let mut row = vec![0u8; DESCRIPTORS + self.vocabulary.ids().len()];
        let (head, counts) = row.split_at_mut(DESCRIPTORS);
        head.copy_from_slice(descriptors);
        ranks.iter().for_each(|&rank| counts[rank] = counts[rank].saturating_add(1));
        let trees = self.trees.sum(&row);
        // Clearing a count as it is read lets each fragment weigh once.
        let is_first = |rank: &usize| std::mem::take(&mut row[DESCRIPTORS + rank]) > 0;
        self.regression.add_to(trees, descriptors, ranks.iter().copied().filter(is_first)) / 2.0
    }
}

impl FragmentModel for MpscorePlus {
    fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let model: Self = artifact.weights()?;
        model.regression.check(DESCRIPTORS, &model.vocabulary)?;
        model.trees.check(DESCRIPTORS + model.vocabulary.ids().len())?;
        model.platt.check()?;
        Ok(Self { for_precursors: domain::is_for_precursors(&artifact.card), ..model })
    }

    fn read<'a>(&'a self, molecule: &Molecule, environments: &'a [Environment]) -> Reading<'a> {
        let (descriptors, ranks) = (molecule.descriptors(environments), self.ranks(environments));
        let outside = if self.for_precursors {
            domain::not_a_precursor(molecule)
        } else {
            domain::mostly_unknown(environments, |id| self.vocabulary.rank(id).is_some())
        };
        Reading::new(outside, move |hidden| {
            let hidden = hidden.and_then(|hidden| self.vocabulary.rank(hidden.id));
            let mut shown = ranks.clone();
            shown.retain(|&rank| Some(rank) != hidden);
            self.platt.chance(self.log_odds(&descriptors, &shown))
        })
    }
}
