//! What every model of synthesizability can be asked.

use synthscore_chem::{
    composition::{Composition, Reduced},
    diagnostic::Warning,
};

use super::plus::catalogue::Catalogue;
use crate::ml::{artifact::ArtifactError, card::Card};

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

/// The weights of one recipe. No method is given more than [`CHUNK`] compositions at a time.
pub trait Predictor: Send + Sync {
    /// Refuses weights from a file that would make any other method panic.
    fn check(&self) -> Result<(), ArtifactError>;

    /// The bytes of this model's file.
    fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError>;

    /// One score from 0 to 1 for each composition.
    fn scores(&self, compositions: &[Reduced]) -> Vec<f64>;

    fn embeddings(&self, compositions: &[Reduced]) -> Vec<Vec<f32>>;

    /// Why the model was not trained on formulas like this one, if it was not.
    fn outside_domain(&self, typed: &Composition) -> Option<&'static str>;

    fn catalogue(&self) -> Option<&Catalogue> {
        None
    }

    fn hosts(&self, _composition: &Reduced) -> Vec<Share> {
        Vec::new()
    }
}

pub struct CompositionModel(Box<dyn Predictor>);

impl CompositionModel {
    pub fn new(predictor: impl Predictor + 'static) -> Self {
        Self(Box::new(predictor))
    }

    /// The bytes of this model's file.
    pub fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        self.0.encode(card)
    }

    /// One score from 0 to 1 for each composition, to the nine places that are not noise.
    pub fn synthesizability(&self, compositions: &[Reduced]) -> Vec<f64> {
        let scores = compositions.chunks(CHUNK).flat_map(|chunk| self.0.scores(chunk));
        scores.map(|score| f64::from((1e9 * score + 0.5) as u32) / 1e9).collect()
    }

    /// The last hidden layer for each composition.
    pub fn embeddings(&self, compositions: &[Reduced]) -> Vec<Vec<f32>> {
        compositions.chunks(CHUNK).flat_map(|chunk| self.0.embeddings(chunk)).collect()
    }

    /// The known compositions, which only `synthnn-plus` carries.
    pub fn catalogue(&self) -> Option<&Catalogue> {
        self.0.catalogue()
    }

    /// The made compounds that a composition is read as, the largest share first.
    ///
    /// The shares are of the atoms, and add up to 1. A composition with no such reading has none.
    pub fn hosts(&self, composition: &Reduced) -> Vec<Share> {
        self.0.hosts(composition)
    }

    /// Whether the composition is an element, or is listed as made in the training data.
    pub fn is_known(&self, composition: &Reduced) -> bool {
        let is_element = composition.counts().len() == 1;
        is_element || self.catalogue().is_some_and(|catalogue| catalogue.lists(composition))
    }

    /// Says so if the model was not trained on formulas like this one.
    pub(super) fn domain_warning(&self, typed: &Composition) -> Option<Warning> {
        self.0.outside_domain(typed).map(|detail| Warning::new("outside_domain", detail))
    }
}

pub(super) const PURE_ELEMENT: &str =
    "This is a pure element, and the model was trained to judge compounds.";
pub(super) const TEN_ELEMENTS: &str = "The model was trained on at most nine elements.";
