//! Energy above the convex hull, estimated from the formula alone.

use serde::{Deserialize, Serialize};
use synthscore_chem::composition::Reduced;

use super::{
    describe::{SHAPE, describe},
    model::CHUNK,
};
use crate::ml::{
    artifact::{Artifact, ArtifactError},
    network::set::{SetBatch, SetNetwork},
};

/// The mean of a few networks.
#[derive(Serialize, Deserialize)]
pub struct HullModel {
    pub(crate) networks: Vec<SetNetwork>,
}

impl HullModel {
    pub fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let model: Option<Self> =
            (artifact.card.recipe == "ehull").then(|| artifact.weights()).transpose()?;
        let model = model
            .filter(|model| !model.networks.is_empty())
            .ok_or_else(|| ArtifactError::Malformed("it is not a hull regressor".into()))?;
        model.networks.iter().try_for_each(|network| network.check(SHAPE))?;
        Ok(model)
    }

    /// The energy of each composition's most stable form, in eV/atom to four places.
    pub fn ehull(&self, compositions: &[Reduced]) -> Vec<f64> {
        let mut sums = vec![0.0; compositions.len()];
        for (chunk, sums) in compositions.chunks(CHUNK).zip(sums.chunks_mut(CHUNK)) {
            let batch = inputs(chunk);
            for network in &self.networks {
                let pass = network.forward(&batch);
                for (sum, output) in sums.iter_mut().zip(pass.output()) {
                    *sum += f64::from(output.max(0.0));
                }
            }
        }
        // An element's most stable form is on the hull by definition.
        let mean = |(sum, composition): (f64, &Reduced)| match composition.counts().len() {
            1 => 0.0,
            _ => (sum / self.networks.len() as f64 * 1e4).round() / 1e4,
        };
        sums.into_iter().zip(compositions).map(mean).collect()
    }
}

pub fn inputs<'a>(compositions: impl IntoIterator<Item = &'a Reduced>) -> SetBatch {
    let mut batch = SetBatch::default();
    for one in compositions {
        describe(one, |slot| one.counts()[slot].1, &mut batch, &[], |_, _| {});
    }
    batch
}
