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
use known::{Known, Systems};
use layout::Layout;

/// Spreads the log-odds, so that a mixture that only a rule speaks for clearly passes.
const SHARPNESS: f32 = 2.0;
/// Most ratios of like metals can be melted together, so they rank under a likely new compound.
const METALLIC_CEILING: f32 = 0.88;

/// So many layouts ahead, end members start to come from memory.
const AHEAD: usize = 3;

/// All that it takes to read a composition.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub known: &'a Known,
    pub exchanges: &'a Exchanges,
}

impl Reader<'_> {
    pub fn layouts(self, composition: &Reduced) -> Vec<Layout<'_>> {
        let mut layouts = Vec::new();
        self.add_layouts(composition, &self.known.systems(composition.counts()), &mut layouts);
        layouts
    }

    /// The layouts of all the compositions, and where those of each end.
    pub fn layouts_of_all<'a>(self, compositions: &[&'a Reduced]) -> (Vec<Layout<'a>>, Vec<usize>) {
        let mut layouts = Vec::with_capacity(3 * compositions.len());
        // What the next two compositions read comes from memory while this one is worked on.
        let systems = |at: usize| {
            compositions.get(at + 1).inspect(|next| self.known.prefetch_systems(next.counts()));
            Some(self.known.systems(compositions.get(at)?.counts()))
        };
        let (mut ends, mut next) = (Vec::with_capacity(compositions.len()), systems(0));
        while let Some(own) = std::mem::replace(&mut next, systems(ends.len() + 1)) {
            self.add_layouts(compositions[ends.len()], &own, &mut layouts);
            ends.push(layouts.len());
        }
        (layouts, ends)
    }

    fn add_layouts<'a>(
        self,
        composition: &'a Reduced,
        systems: &Systems,
        all: &mut Vec<Layout<'a>>,
    ) {
        for reading in &search::readings(composition, systems, self.exchanges) {
            all.push(Layout::new(composition, reading, self.exchanges));
        }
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
        let prefetch = |layout: &Layout| {
            for member in &layout.end_members {
                self.known.prefetch_score(member.hash);
                self.known.prefetch_kin(member.families);
            }
        };
        layouts.iter().take(AHEAD).for_each(prefetch);
        for (at, layout) in layouts.iter().enumerate() {
            layouts.get(at + AHEAD).into_iter().for_each(prefetch);
            self.reader().push(layout, &mut batch);
        }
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
