//! The network that judges a whole-number formula as a compound of its own.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    catalogue::Catalogue,
    context::{self, VIEWS},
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
    /// Adds compositions to a batch. A known one is described as if it were not listed.
    pub fn push<'a>(&self, all: impl Iterator<Item = &'a Reduced> + Clone, batch: &mut SetBatch) {
        // What the next two compositions read comes from memory while this one is worked on.
        let (tally, mut contexts) =
            (self.catalogue.tally(), Vec::with_capacity(4 * all.size_hint().0));
        let mut ahead = all.clone();
        let mut look_ahead = |contexts: &mut Vec<_>| {
            let (start, counts) = (contexts.len(), ahead.next()?.counts());
            context::push_all(counts, contexts);
            let system = context::system(counts.iter().map(|slot| slot.0));
            contexts[start..].as_flattened().iter().for_each(|&one| tally.prefetch_place(one));
            tally.prefetch_place(system);
            self.motifs.prefetch(counts);
            self.catalogue.prefetch_compound(counts);
            Some((start..contexts.len(), system))
        };
        let prefetch = |contexts: &[[u64; VIEWS]], next: &Option<(Range<usize>, u64)>| {
            let Some((span, system)) = next else { return };
            let slots = contexts[span.clone()].as_flattened();
            slots.iter().for_each(|&context| tally.prefetch_bucket(context));
            tally.prefetch_bucket(*system);
        };
        let mut next = [look_ahead(&mut contexts), look_ahead(&mut contexts)];
        prefetch(&contexts, &next[0]);
        for one in all {
            let [Some((own, _)), following] = next else { break };
            prefetch(&contexts, &following);
            self.push_one(one, &contexts[own], batch);
            next = [following, look_ahead(&mut contexts)];
        }
    }

    fn push_one(&self, composition: &Reduced, contexts: &[[u64; VIEWS]], batch: &mut SetBatch) {
        let (counts, catalogue) = (composition.counts(), &self.catalogue);
        let known = catalogue.contains(counts);
        let frame = Frame { counts, contexts, known };
        let motifs = self.motifs.inputs(counts, known);
        let whole = [siblings(&frame, catalogue)];
        let count = |slot: usize| counts[slot].1;
        describe(composition, count, batch, &whole, |slot, batch| {
            let element = counts[slot].0;
            push_analogy(&frame, slot, element, catalogue, batch);
            batch.dense(&affinity(counts, slot, known, catalogue));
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
        self.precedents.push(compounds, &mut batch);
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
