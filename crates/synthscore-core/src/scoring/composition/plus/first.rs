//! The recipe `synthnn-plus`, of release 0.1.0. Labs hold files of it, whose scores never change.

use serde::{Deserialize, Serialize};
use synthscore_chem::composition::{Composition, Reduced};

use super::{catalogue::Catalogue, features, odds::chances};
use crate::{
    ml::{
        artifact::{self, ArtifactError},
        card::Card,
        network::{
            Pass,
            set::{SetBatch, SetNetwork},
        },
    },
    scoring::composition::model::{PURE_ELEMENT, Predictor, TEN_ELEMENTS},
};

#[derive(Serialize, Deserialize)]
pub struct FirstPlus {
    catalogue: Catalogue,
    network: SetNetwork,
}

impl FirstPlus {
    fn forward(&self, compositions: &[Reduced]) -> Pass {
        let members = compositions.iter().map(|one| one.counts().len()).sum();
        let mut batch = SetBatch::with_capacity(members, features::SHAPE);
        compositions.iter().for_each(|one| features::push(one, &self.catalogue, &mut batch));
        self.network.forward(&batch)
    }
}

impl Predictor for FirstPlus {
    fn check(&self) -> Result<(), ArtifactError> {
        self.catalogue.check()?;
        self.network.check(features::SHAPE)
    }

    fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        artifact::encode(card, self)
    }

    fn scores(&self, compositions: &[Reduced]) -> Vec<f64> {
        chances(&self.forward(compositions))
    }

    fn embeddings(&self, compositions: &[Reduced]) -> Vec<Vec<f32>> {
        let pass = self.forward(compositions);
        (0..compositions.len()).map(|row| self.network.head().last_hidden(&pass, row)).collect()
    }

    fn outside_domain(&self, typed: &Composition) -> Option<&'static str> {
        match typed.amounts().len() {
            1 => Some(PURE_ELEMENT),
            10.. => Some(TEN_ELEMENTS),
            _ => None,
        }
    }

    fn catalogue(&self) -> Option<&Catalogue> {
        Some(&self.catalogue)
    }
}
