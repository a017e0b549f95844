//! The inputs of an element that come from the catalogue: analogy and affinity.
//!
//! Trained models depend on them, so a change needs new recipes.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u8x64, u32x16};
use synthscore_chem::element::Element;

use super::{
    catalogue::{COLUMNS, Catalogue, Relations},
    context::{Counts, EXACT, SHARP_VIEWS, VIEWS},
    tally::{Entry, Lanes, Scan, Seen},
};
use crate::{
    ml::network::set::SetBatch,
    scoring::composition::describe::{self, squash},
};

/// The inputs from a sharp view. A broad one gives only the first two.
const EVIDENCE: usize = 5;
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
    let (tally, relations) = (catalogue.tally(), catalogue.relations(element));
    let mut own = [0; VIEWS];
    if known {
        own = std::array::from_fn(|view| {
            own_fillers(counts, |at| contexts[at][view] == contexts[site][view])
        });
    }
    dispatch!(Level::new(), simd => {
        let mut inputs = [0.0; ANALOGY];
        let (sharp, broad) = inputs.split_at_mut(SHARP_VIEWS * EVIDENCE);
        for (view, inputs) in sharp.chunks_exact_mut(EVIDENCE).enumerate() {
            let scan = tally.scan(simd, contexts[site][view]);
            inputs.copy_from_slice(&evidence(simd, scan, element, own[view], Some(relations)));
        }
        for (view, inputs) in (SHARP_VIEWS..).zip(broad.chunks_exact_mut(2)) {
            let scan = tally.scan(simd, contexts[site][view]);
            inputs.copy_from_slice(&evidence(simd, scan, element, own[view], None)[..2]);
        }
        push_fillers(tally.look_up_with(simd, contexts[site][EXACT]), element, batch);
        for input in &mut inputs {
            *input = squash(*input);
        }
        batch.dense(&inputs);
    });
}

/// How often a context is filled at all, and by `element`. Then, with its `relations`, the mean and
/// the best chance that it replaces a filler, and the fillers' share of what replaces it.
///
/// `own` marks the fillers that the composition put there itself, so that it never vouches for itself.
#[inline(always)]
fn evidence<S: Simd>(
    simd: S,
    fillers: Scan<S>,
    element: Element,
    own: u128,
    relations: Option<&Relations>,
) -> [f32; EVIDENCE] {
    // The total goes in the upper half of the sum, and the element's count in the lower.
    const HALF: u32 = 16;
    let (none, zero) = (u32x16::splat(simd, 0), f32x16::splat(simd, 0.0));
    let (mut sums, mut replaces, mut best, mut share) = (none, zero, zero, zero);
    for Lanes { values, mut counts } in fillers {
        sums += counts << HALF | values.simd_eq(element.index() as u32).select(counts, none);
        let Some(relations) = relations else { continue };
        let mut left = own;
        while left != 0 {
            counts = values.simd_eq(left.trailing_zeros()).select(counts.max(1) - 1, counts);
            left &= left - 1;
        }
        let last = u32x16::splat(simd, COLUMNS as u32 - 1);
        let columns = counts.simd_gt(0).select(values.min(last), last);
        let chances = gather(simd, &relations.replaces, columns);
        replaces += chances * counts.to_float::<f32x16<S>>();
        best = best.max(chances);
        share += gather(simd, &relations.share, columns);
    }
    let sums = sums.reduce_sum();
    let total = (sums >> HALF).saturating_sub(own.count_ones()) as f32;
    let same = u32::from(sums as u16).saturating_sub((own >> element.index()) as u32 & 1);
    let mean = 50.0 * replaces.reduce_sum() / total.max(1.0);
    [total, 3.0 * same as f32, mean, 50.0 * best.reduce_max(), 30.0 * share.reduce_sum()]
}

/// `row[column]` for each of the columns.
#[inline(always)]
fn gather<S: Simd>(simd: S, row: &[f32; COLUMNS], columns: u32x16<S>) -> f32x16<S> {
    if S::f32s::LEN < 16 {
        let columns = columns.to_array();
        return f32x16::from_fn(simd, |lane| row[(columns[lane] as usize).min(COLUMNS - 1)]);
    }
    // AVX-512 picks any bytes out of two registers in one step.
    let bytes: u8x64<S> = ((columns & 31) * 0x0404_0404 + 0x0302_0100).bitcast();
    let mut found = f32x16::splat(simd, 0.0);
    for (first, pair) in (0..).step_by(32).zip(row.chunks_exact(32)) {
        let low = f32x16::from_slice(simd, &pair[..16]);
        let picked = low.concat_swizzle_dyn(f32x16::from_slice(simd, &pair[16..]), bytes);
        found = columns.simd_ge(first).select(picked, found);
    }
    found
}

/// The elements of the chosen slots, as bits.
fn own_fillers(counts: &Counts, chosen: impl Fn(usize) -> bool) -> u128 {
    (0..counts.len()).filter(|&at| chosen(at)).map(|at| 1 << counts[at].0.index()).sum()
}

/// Which other elements are known in this very place.
#[inline(always)]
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
    slot: usize,
    known: bool,
    catalogue: &Catalogue,
) -> [f32; AFFINITY] {
    let element = counts[slot].0;
    let together = |a, b| (catalogue.together(a, b) - f32::from(known)).max(0.0);
    let alone = together(element, element);
    let (mut fewest, mut weakest, mut sum) = (alone, 3.0f32, 0.0);
    for at in 1..counts.len() {
        let other = counts[at - usize::from(at <= slot)].0;
        let both = together(element, other);
        let strength = squash(200.0 * both / (alone * together(other, other) + 1.0).sqrt());
        (fewest, weakest, sum) = (fewest.min(both), weakest.min(strength), sum + strength);
    }
    [squash(alone) - 3.0, squash(fewest) - 2.0, weakest, sum / counts.len() as f32]
}

/// How many other known compounds have just the frame's elements.
pub fn siblings(frame: &Frame, catalogue: &Catalogue) -> f32 {
    let siblings = catalogue.system(frame.counts.iter().map(|site| site.0)).entries();
    let siblings: u32 = siblings.map(Entry::count).sum();
    squash(3.0 * siblings.saturating_sub(frame.known.into()) as f32)
}

#[test]
fn a_gather_reads_each_column_whatever_the_width_of_the_vectors() {
    let row: [f32; COLUMNS] = std::array::from_fn(|column| column as f32 + 0.5);
    for level in [Level::new(), Level::baseline()] {
        for first in 0..6 {
            let columns: [u32; 16] = std::array::from_fn(|lane| 6 * (15 - lane as u32) + first);
            let found =
                dispatch!(level, simd => gather(simd, &row, columns.simd_into(simd)).to_array());
            assert_eq!(found, columns.map(|column| row[column as usize]));
        }
    }
}
