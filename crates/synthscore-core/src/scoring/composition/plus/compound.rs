//! The network that judges a whole-number formula as a compound of its own.

use serde::{Deserialize, Serialize};
use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    catalogue::Catalogue,
    context,
    evidence::{AFFINITY, ANALOGY, FILLERS, Frame, affinity, push_analogy, siblings},
    motifs::{MOTIFS, Motifs},
    odds::{KINDS, chance, log_odds},
};
use crate::{
    ml::{
        artifact::ArtifactError,
        network::{
            Pass,
            set::{SetBatch, SetNetwork, SetShape},
        },
    },
    scoring::composition::describe::{self, describe},
};

/// A formula with a larger count is only ever a mixture.
const LARGEST_COUNT: u32 = 99;
/// Spreads the log-odds, so that a likely new compound ranks above an ordinary mixture.
const SHARPNESS: f32 = 2.5;

pub const SHAPE: SetShape = SetShape {
    member_dense: describe::SHAPE.member_dense + ANALOGY + AFFINITY + MOTIFS,
    member_sparse: FILLERS + Element::COUNT,
    whole: describe::SHAPE.whole + 1,
    outputs: KINDS,
};

/// What the known compounds say about any other.
#[derive(Serialize, Deserialize)]
pub struct Precedents {
    pub catalogue: Catalogue,
    pub motifs: Motifs,
}

impl Precedents {
    /// Adds a composition to a batch. A known one is described as if it were not listed.
    pub fn push(&self, composition: &Reduced, batch: &mut SetBatch) {
        let (counts, catalogue) = (composition.counts(), &self.catalogue);
        let known = catalogue.contains(counts);
        let frame = Frame { counts, contexts: &context::all(counts), known };
        catalogue.tally().warm(frame.contexts.as_flattened());
        let motifs = self.motifs.inputs(counts, known);
        let whole = [siblings(&frame, catalogue)];
        let count = |slot: usize| counts[slot].1;
        describe(composition, count, batch, &whole, |slot, batch| {
            let element = counts[slot].0;
            push_analogy(&frame, slot, element, catalogue, batch);
            batch.dense(&affinity(counts, element, known, catalogue));
            batch.dense(&motifs(slot));
        });
    }
}

#[derive(Serialize, Deserialize)]
pub struct CompoundModel {
    pub precedents: Precedents,
    pub network: SetNetwork,
}

impl CompoundModel {
    pub fn check(&self) -> Result<(), ArtifactError> {
        self.precedents.catalogue.check()?;
        self.network.check(SHAPE)
    }

    pub fn forward<'a>(&self, compounds: impl Iterator<Item = &'a Reduced> + Clone) -> Pass {
        let members = compounds.clone().map(|one| one.counts().len()).sum();
        let mut batch = SetBatch::with_capacity(members, SHAPE);
        compounds.for_each(|one| self.precedents.push(one, &mut batch));
        self.network.forward(&batch)
    }

    pub fn scores<'a>(&self, compounds: impl Iterator<Item = &'a Reduced> + Clone) -> Vec<f64> {
        let pass = self.forward(compounds);
        pass.output().outer_iter().map(|row| chance(SHARPNESS * log_odds(row))).collect()
    }
}

/// Whether a formula is simple enough to be a compound of its own.
pub fn may_be_compound(composition: &Reduced) -> bool {
    composition.counts().iter().all(|slot| slot.1 <= LARGEST_COUNT)
}
