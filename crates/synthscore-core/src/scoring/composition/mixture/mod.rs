//! Judges a composition as a mixture: made compounds on shared sites, with dopants and vacancies.
//!
//! [`search`] finds a few readings, [`layout`] says what each puts on its sites, and a small
//! network judges each from [`inputs`] that are continuous in the amounts.

pub mod exchange;
mod floor;
pub mod inputs;
pub mod ions;
pub mod known;
pub mod layout;
pub mod rules;
pub mod search;
pub mod shares;
pub mod sizes;
pub mod valence;

use serde::{Deserialize, Serialize};
use synthscore_chem::composition::Reduced;

use crate::ml::{
    artifact::ArtifactError,
    network::{Batch, Network, sigmoid},
};
use exchange::Exchanges;
use floor::{FLOOR, floor};
use known::Known;
use layout::Layout;

/// Spreads the log-odds, so that a mixture that only a rule speaks for clearly passes.
const SHARPNESS: f32 = 2.0;
/// Most ratios of like metals can be melted together, so they rank under a likely new compound.
const METALLIC_CEILING: f32 = 0.88;

/// All that it takes to read a composition.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub known: &'a Known,
    pub exchanges: &'a Exchanges,
}

impl Reader<'_> {
    pub fn layouts(self, composition: &Reduced) -> impl Iterator<Item = Layout<'_>> {
        let readings = search::readings(composition, self.known, self.exchanges).into_iter();
        readings.map(move |reading| Layout::new(composition, &reading, self.exchanges))
    }

    pub fn push(self, layout: &Layout, batch: &mut Batch) {
        inputs::push(layout, self.known, self.exchanges, batch);
    }
}

#[derive(Serialize, Deserialize)]
pub struct MixtureModel {
    pub known: Known,
    pub exchanges: Exchanges,
    pub network: Network,
}

impl MixtureModel {
    pub fn check(&self) -> Result<(), ArtifactError> {
        if !self.known.is_sound() || !self.exchanges.is_sound() {
            return Err(ArtifactError::Malformed("the tables of hosts are not valid".into()));
        }
        self.network.check(inputs::DENSE + inputs::SPARSE, 1)
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { known: &self.known, exchanges: &self.exchanges }
    }

    /// The score of each reading.
    pub fn judge(&self, layouts: &[Layout]) -> Vec<f32> {
        let mut batch = Batch::with_capacity(layouts.len(), inputs::DENSE);
        layouts.iter().for_each(|layout| self.reader().push(layout, &mut batch));
        let pass = self.network.forward(&batch);
        let score = |(&logit, layout): (&f32, &Layout)| {
            let ceiling = if layout.bonding.ionicity > 0.5 { 1.0 } else { METALLIC_CEILING };
            let score = ceiling * sigmoid(SHARPNESS * logit);
            if score < FLOOR {
                score.max(floor(layout, &self.known, &self.exchanges))
            } else {
                score
            }
        };
        pass.output().iter().zip(layouts).map(score).collect()
    }
}
