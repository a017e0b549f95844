//! The SynthNN paper's network, from atomic fractions to the logits of "made" and "not made".

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    composition::{Composition, Reduced},
    element::Element,
};

use super::{
    model::{CHUNK, PURE_ELEMENT, Predictor},
    plus::odds::chances,
};
use crate::ml::{
    artifact::{self, ArtifactError},
    card::Card,
    network::{Batch, Network},
};

#[derive(Serialize, Deserialize)]
pub struct Synthnn(pub Network);

impl Predictor for Synthnn {
    fn check(&self) -> Result<(), ArtifactError> {
        self.0.check(Element::COUNT, 2)
    }

    fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        artifact::encode(card, self)
    }

    fn scores(&self, compositions: &[Reduced]) -> Vec<f64> {
        chances(&self.0.forward(&atomic_fractions(compositions)))
    }

    fn embeddings(&self, compositions: &[Reduced]) -> Vec<Vec<f32>> {
        let pass = self.0.forward(&atomic_fractions(compositions));
        (0..compositions.len()).map(|row| self.0.last_hidden(&pass, row)).collect()
    }

    fn outside_domain(&self, typed: &Composition) -> Option<&'static str> {
        match typed.amounts().len() {
            1 => Some(PURE_ELEMENT),
            5.. => Some("The model was trained on two to four elements; synthnn-plus takes more."),
            _ if typed.is_whole() => None,
            _ => {
                Some("The model was trained on whole-number amounts; synthnn-plus takes fractions.")
            }
        }
    }
}

pub fn atomic_fractions<'a>(compositions: impl IntoIterator<Item = &'a Reduced>) -> Batch {
    let mut batch = Batch::with_capacity(CHUNK, 0);
    for composition in compositions {
        batch.push(&[], composition.fractions().map(|(element, x)| (element.index(), x as f32)));
    }
    batch
}
