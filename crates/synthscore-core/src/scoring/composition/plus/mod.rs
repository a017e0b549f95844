//! `synthnn-plus`: a set network over a formula's elements, each seen beside its known analogues.

pub mod analogues;
pub mod catalogue;
pub(crate) mod context;
pub mod features;
mod host;
mod tally;

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};
use synthscore_chem::composition::Reduced;

use crate::ml::{
    artifact::ArtifactError,
    network::{
        Pass,
        set::{SetBatch, SetNetwork},
    },
};
use catalogue::Catalogue;

/// The network has one output for each kind of training example. The first is "made".
pub const KINDS: usize = 7;

#[derive(Serialize, Deserialize)]
pub struct SynthnnPlus {
    pub catalogue: Catalogue,
    pub network: SetNetwork,
}

impl SynthnnPlus {
    pub fn check(&self) -> Result<(), ArtifactError> {
        self.catalogue.check()?;
        self.network.check(features::SHAPE)
    }

    pub fn forward(&self, compositions: &[Reduced]) -> Pass {
        let members = compositions.iter().map(|one| one.counts().len()).sum();
        let mut batch = SetBatch::with_capacity(members, features::SHAPE);
        compositions.iter().for_each(|one| features::push(one, &self.catalogue, &mut batch));
        self.network.forward(&batch)
    }
}

/// The log-odds of "made" against all other kinds together.
pub fn log_odds(outputs: ArrayView1<f32>) -> f32 {
    let rest = outputs.iter().skip(1);
    let top = rest.clone().fold(f32::MIN, |top, &output| top.max(output));
    outputs[0] - top - rest.map(|output| (output - top).exp()).sum::<f32>().ln()
}
