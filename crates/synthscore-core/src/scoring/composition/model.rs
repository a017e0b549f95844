//! The models that give a composition's synthesizability.

use synthscore_chem::{
    composition::{Composition, Reduced},
    diagnostic::Warning,
    element::Element,
};

use super::plus::{SynthnnPlus, catalogue::Catalogue, log_odds};
use crate::{
    ml::{
        artifact::{self, Artifact, ArtifactError},
        card::Card,
        network::{Batch, Network, Pass},
    },
    scoring::composition::Recipe,
};

/// Rows that go through a network together: few enough that a layer's outputs stay in cache.
pub const CHUNK: usize = 48;

/// A compound, and how much of a mixture it makes up.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Share {
    pub formula: Reduced,
    /// From 0 to 1.
    pub share: f64,
}

pub enum CompositionModel {
    /// The paper's network, from atomic fractions to the logits of "made" and "not made".
    Synthnn(Network),
    Plus(SynthnnPlus),
}

impl CompositionModel {
    pub fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let model = match artifact.card.recipe.parse() {
            Ok(Recipe::Synthnn | Recipe::SynthnnPublished) => Self::Synthnn(artifact.weights()?),
            Ok(Recipe::SynthnnPlus) => Self::Plus(artifact.weights()?),
            _ => return Err(ArtifactError::Malformed("it does not score compositions".into())),
        };
        match &model {
            Self::Synthnn(network) => network.check(Element::COUNT, 2)?,
            Self::Plus(plus) => plus.check()?,
        }
        Ok(model)
    }

    /// The bytes of this model's file.
    pub fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        match self {
            Self::Synthnn(network) => artifact::encode(card, network),
            Self::Plus(plus) => artifact::encode(card, plus),
        }
    }

    /// One score from 0 to 1 for each composition.
    pub fn synthesizability(&self, compositions: &[Reduced]) -> Vec<f64> {
        let mut scores = Vec::with_capacity(compositions.len());
        for chunk in compositions.chunks(CHUNK) {
            let pass = self.forward(chunk);
            scores.extend(pass.output().outer_iter().map(|row| chance(log_odds(row))));
        }
        scores
    }

    /// The last hidden layer for each composition.
    pub fn embeddings(&self, compositions: &[Reduced]) -> Vec<Vec<f32>> {
        let network = match self {
            Self::Synthnn(network) => network,
            Self::Plus(plus) => plus.network.head(),
        };
        let embed = |chunk: &[Reduced]| {
            let pass = self.forward(chunk);
            (0..chunk.len()).map(move |row| network.last_hidden(&pass, row))
        };
        compositions.chunks(CHUNK).flat_map(embed).collect()
    }

    fn forward(&self, compositions: &[Reduced]) -> Pass {
        match self {
            Self::Synthnn(network) => network.forward(&atomic_fractions(compositions)),
            Self::Plus(plus) => plus.forward(compositions),
        }
    }

    /// The known compositions, which only `synthnn-plus` carries.
    pub fn catalogue(&self) -> Option<&Catalogue> {
        match self {
            Self::Synthnn(_) => None,
            Self::Plus(plus) => Some(&plus.catalogue),
        }
    }

    /// The made compounds that a composition is read as.
    pub fn hosts(&self, composition: &Reduced) -> Vec<Share> {
        let itself = self.is_known(composition).then(|| composition.clone());
        itself.map(|formula| Share { formula, share: 1.0 }).into_iter().collect()
    }

    pub(super) fn is_known(&self, composition: &Reduced) -> bool {
        self.catalogue().is_some_and(|catalogue| catalogue.lists(composition))
    }

    /// Says so if the model was not trained on formulas like this one.
    pub(super) fn domain_warning(&self, typed: &Composition) -> Option<Warning> {
        let detail = match (self, typed.amounts().len()) {
            (_, 1) => "This is a pure element, and the model was trained to judge compounds.",
            (Self::Synthnn(_), 5..) => {
                "The model was trained on two to four elements; synthnn-plus takes more."
            }
            (Self::Synthnn(_), _) if !typed.is_whole() => {
                "The model was trained on whole-number amounts; synthnn-plus takes fractions."
            }
            (Self::Plus(_), 10..) => "The model was trained on at most nine elements.",
            _ => return None,
        };
        Some(Warning::new("outside_domain", detail))
    }
}

/// The inputs of the paper's network.
pub fn atomic_fractions<'a>(compositions: impl IntoIterator<Item = &'a Reduced>) -> Batch {
    let mut batch = Batch::default();
    for composition in compositions {
        batch.push(&[], composition.fractions().map(|(element, x)| (element.index(), x as f32)));
    }
    batch
}

/// Rounded to nine places, past which the digits are noise.
fn chance(log_odds: f32) -> f64 {
    f64::from((1e9 / (1.0 + f64::from(-log_odds).exp()) + 0.5) as u32) / 1e9
}
