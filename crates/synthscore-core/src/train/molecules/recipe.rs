//! What a way of fitting a model to labels must say about itself.

use std::time::Duration;

use serde::Serialize;

use super::data::Row;
use crate::{
    ml::{
        artifact::{self, ArtifactError},
        card::Card,
    },
    scoring::molecule::FragmentModel,
    train::TrainOptions,
};

pub struct Recipe {
    /// What its models' cards say.
    pub name: &'static str,
    pub description: &'static str,
    /// Fits a model to the rows. It may search its settings for the time that it is given.
    pub(crate) fit: fn(&[Row], &TrainOptions, Option<Duration>) -> anyhow::Result<Fitted>,
    pub(crate) threshold: Threshold,
    /// Whether its difficulties are chances, so that their calibration means something.
    pub(crate) gives_chances: bool,
    /// The fewest easy structures that it can learn from, and the fewest hard ones.
    pub(crate) least_of_each: usize,
    /// Changes what the usual card says.
    pub(crate) amend: fn(&mut Card) -> anyhow::Result<()>,
}

pub(crate) enum Threshold {
    /// A value, and a sentence that says why.
    Fixed(f64, &'static str),
    /// The highest at which the held-out scores are as precise as the MPScore paper's.
    Precise,
}

/// A model that can be written to a file.
pub(crate) trait Storable: FragmentModel {
    fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError>;
}

impl<M: FragmentModel + Serialize> Storable for M {
    fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        artifact::encode(card, self)
    }
}

pub(crate) struct Fitted {
    pub model: Box<dyn Storable>,
    /// A sentence for the card, on any setting that the labels decided.
    pub chosen: Option<String>,
}
