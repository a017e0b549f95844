//! The recipe model: a corpus, and the networks that were fitted on it.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{
    candidates::{self, Candidate, Shortlist},
    conditions::{self, Conditions},
    corpus::{Corpus, Stored},
    index::Index,
    neighbours::Neighbourhood,
    shelf::Shelf,
};
use crate::ml::{
    artifact::{self, Artifact, ArtifactError},
    card::Card,
    network::{Batch, Network},
};

/// What the cards of these models name as their method of training.
pub const VOTES_AND_NETWORKS: &str = "precursor-votes";
/// The share of the probability that goes to the way in which the lab itself made a target.
const OWN_SHARE: f32 = 0.6;

/// Decoded at its first use, so that a process which asks for no recipe does not wait for it.
pub struct RecipeModel {
    encoded: Vec<u8>,
    decoded: OnceLock<Result<Fitted, ArtifactError>>,
}

impl RecipeModel {
    pub fn load(artifact: &Artifact) -> Self {
        Self { encoded: artifact.encoded_weights().to_vec(), decoded: OnceLock::new() }
    }

    pub(crate) fn fitted(&self) -> Result<&Fitted, ArtifactError> {
        self.decoded.get_or_init(|| Fitted::decode(&self.encoded)).as_ref().map_err(Clone::clone)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Networks {
    /// Each gives a candidate's log-odds against all the sets that are not candidates.
    pub rankers: Vec<Network>,
    pub conditions: Conditions,
}

pub struct Fitted {
    pub corpus: Corpus,
    pub index: Index,
    pub networks: Networks,
}

impl Fitted {
    pub fn new(corpus: Corpus, networks: Networks) -> Self {
        Self { index: Index::new(&corpus, |_| true), corpus, networks }
    }

    fn decode(encoded: &[u8]) -> Result<Self, ArtifactError> {
        let (stored, networks): (Stored, Networks) = artifact::decode(encoded)?;
        for ranker in &networks.rankers {
            ranker.check(candidates::DENSE + candidates::SPARSE, 1)?;
        }
        for network in &networks.conditions.networks {
            network.check(conditions::DENSE + conditions::SPARSE, conditions::OUTPUTS)?;
        }
        Ok(Self::new(Corpus::new(stored)?, networks))
    }

    pub fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        artifact::encode(card, &(&self.corpus.stored, &self.networks))
    }

    /// The sets that balance, with their probabilities, the likeliest first.
    pub fn rank(&self, near: &Neighbourhood, shelf: &Shelf) -> Vec<(Candidate, f32)> {
        let shortlist = Shortlist::new(near, shelf);
        let (mut batch, rankers) = (Batch::default(), &self.networks.rankers);
        shortlist.push_to(&mut batch, near.target, shelf.method());
        let mut chances = vec![0.0; batch.len()];
        for ranker in rankers {
            let pass = ranker.forward(&batch);
            let own = softmax(pass.output().into_iter().copied());
            chances.iter_mut().zip(own).for_each(|(mean, own)| *mean += own / rankers.len() as f32);
        }
        let mut ranked: Vec<_> = shortlist.candidates.into_iter().zip(chances).collect();
        favour_notebook(near, &mut ranked);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}

/// Probabilities from log-odds against one more outcome, which takes the rest.
pub fn softmax(logits: impl Iterator<Item = f32> + Clone) -> impl Iterator<Item = f32> {
    let highest = logits.clone().fold(0.0, f32::max);
    let odds = logits.map(move |logit| (logit - highest).exp());
    let total = odds.clone().sum::<f32>() + (-highest).exp();
    odds.map(move |odds| odds / total)
}

/// Moves probability to the sets that the lab used for its nearest target, the more the nearer.
fn favour_notebook(near: &Neighbourhood, ranked: &mut [(Candidate, f32)]) {
    let is_own = |candidate: &Candidate| near.own.iter().any(|own| own.agrees(&candidate.sources));
    let of_own: f32 = ranked.iter().filter(|own| is_own(&own.0)).map(|own| own.1).sum();
    if let Some(example) = near.own.first().filter(|_| of_own > 0.0) {
        let share = OWN_SHARE * example.neighbour.similarity.powi(8);
        for (candidate, chance) in ranked {
            *chance *= 1.0 - share + if is_own(candidate) { share / of_own } else { 0.0 };
        }
    }
}
