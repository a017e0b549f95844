//! The kinds of model that give a synthesizability.

mod synthnn;
mod synthnn_plus;
mod synthnn_plus_first;
mod synthnn_published;

use serde::de::DeserializeOwned;

use super::kind::ModelKind;
use crate::{
    ml::artifact::{Artifact, ArtifactError},
    scoring::{
        composition::{CompositionModel, Predictor},
        registry::Weights,
    },
};

pub static KINDS: &[ModelKind] =
    &[synthnn_plus::KIND, synthnn_plus_first::KIND, synthnn::KIND, synthnn_published::KIND];

impl CompositionModel {
    pub fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let kind = KINDS.iter().find(|kind| kind.recipe == artifact.card.recipe);
        match kind.map(|kind| (kind.load)(artifact)).transpose()? {
            Some(Weights::Composition(model)) => Ok(*model),
            _ => Err(ArtifactError::Malformed("it does not score compositions".into())),
        }
    }
}

fn load<P>(artifact: &Artifact) -> Result<Weights, ArtifactError>
where
    P: Predictor + DeserializeOwned + 'static,
{
    let predictor: P = artifact.weights()?;
    predictor.check()?;
    Ok(Weights::Composition(CompositionModel::new(predictor).into()))
}
