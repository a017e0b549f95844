//! The inputs of an element that come from the catalogue: analogy and affinity.
//!
//! Trained models depend on them, so a change needs new recipes.

use synthscore_chem::element::Element;

use super::{
    catalogue::{Catalogue, EVIDENCE, sightings},
    context::{Counts, EXACT, SHARP_VIEWS, VIEWS},
    tally::Seen,
};
use crate::{
    ml::network::set::SetBatch,
    scoring::composition::describe::{self, squash},
};

pub const ANALOGY: usize = SHARP_VIEWS * EVIDENCE + (VIEWS - SHARP_VIEWS) * 2;
pub const AFFINITY: usize = 4;
/// The block of sparse inputs that follows the formula's own.
pub const FILLERS: usize = describe::SHAPE.member_sparse;

/// The formula whose analogues are looked up. If it is known, it is taken out of their counts.
pub struct Frame<'a> {
    pub counts: &'a Counts,
    pub contexts: &'a [[u64; VIEWS]],
    pub known: bool,
}

/// How well the known compounds speak for `element` on a site of the frame.
#[inline]
pub fn push_analogy(
    frame: &Frame,
    site: usize,
    element: Element,
    catalogue: &Catalogue,
    batch: &mut SetBatch,
) {
    let Frame { counts, contexts, known } = *frame;
    let own = |view: usize| {
        let is_own = |at: usize| contexts[at][view] == contexts[site][view];
        if known { own_fillers(counts, is_own) } else { 0 }
    };
    let seen = catalogue.tally().look_up(contexts[site].map(|at| (at, element.index())));
    let mut sharp = [[0.0; EVIDENCE]; SHARP_VIEWS];
    let mut broad = [[0.0; 2]; VIEWS - SHARP_VIEWS];
    for (view, evidence) in sharp.iter_mut().enumerate() {
        *evidence = catalogue.evidence(seen[view], element, own(view));
    }
    for (view, counts) in (SHARP_VIEWS..).zip(&mut broad) {
        *counts = sightings(seen[view], element, own(view)).map(squash);
    }
    push_fillers(seen[EXACT], element, batch);
    batch.dense(sharp.as_flattened());
    batch.dense(broad.as_flattened());
}

/// The elements of the chosen slots, as bits.
fn own_fillers(counts: &Counts, chosen: impl Fn(usize) -> bool) -> u128 {
    (0..counts.len()).filter(|&at| chosen(at)).map(|at| 1 << counts[at].0.index()).sum()
}

/// Which other elements are known in this very place.
fn push_fillers(fillers: Seen, element: Element, batch: &mut SetBatch) {
    let others = fillers.entries().map(|filler| filler.value());
    let others = others.filter(|&other| other != element.index() && other < Element::COUNT);
    let weight = (others.clone().count() as f32).sqrt().recip();
    others.for_each(|other| batch.sparse(FILLERS + other, weight));
}

/// How common an element is, and how readily it is found with the others.
#[inline]
pub fn affinity(
    counts: &Counts,
    element: Element,
    known: bool,
    catalogue: &Catalogue,
) -> [f32; AFFINITY] {
    let together = |a, b| (catalogue.together(a, b) - f32::from(known)).max(0.0);
    let alone = together(element, element);
    let (mut fewest, mut weakest, mut sum) = (alone, 3.0f32, 0.0);
    for &(other, _) in counts.iter().filter(|slot| slot.0 != element) {
        let both = together(element, other);
        let strength = squash(200.0 * both / (alone * together(other, other) + 1.0).sqrt());
        (fewest, weakest, sum) = (fewest.min(both), weakest.min(strength), sum + strength);
    }
    [squash(alone) - 3.0, squash(fewest) - 2.0, weakest, sum / counts.len() as f32]
}

/// How many other known compounds have just the frame's elements.
pub fn siblings(frame: &Frame, catalogue: &Catalogue) -> f32 {
    let siblings = catalogue.system(frame.counts.iter().map(|site| site.0)).total;
    squash(3.0 * siblings.saturating_sub(frame.known.into()) as f32)
}
