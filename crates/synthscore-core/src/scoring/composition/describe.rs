//! The inputs that come from a formula alone, shared by `synthnn-plus` and the hull regressor.

use smallvec::SmallVec;
use synthscore_chem::{
    charge::summary::{ChargeSummary, presence},
    composition::Reduced,
    element::Element,
};

use super::elements::{FAMILIES, PROPERTIES, family, properties};
use crate::ml::network::set::{SetBatch, SetShape};

/// Counts past this share one input.
const COUNTS: usize = 34;

// The sparse inputs of a member, block by block.
const OWN: usize = 0;
const OTHERS: usize = OWN + Element::COUNT;
const OWN_FAMILY: usize = OTHERS + Element::COUNT;
const OTHER_FAMILIES: usize = OWN_FAMILY + FAMILIES;
const COUNT: usize = OTHER_FAMILIES + FAMILIES;

/// One member an element. A model's own inputs follow these.
pub const SHAPE: SetShape = SetShape {
    member_dense: 2 * PROPERTIES + 3 + ChargeSummary::ELEMENT_FEATURES,
    member_sparse: COUNT + COUNTS,
    whole: 4 + ChargeSummary::FEATURES,
    outputs: 1,
};

/// Adds a composition to a batch. `nominal` gives a slot's count with doping set aside, which is
/// 0 for a dopant. `more` appends a model's own inputs for the element in a slot.
pub fn describe(
    composition: &Reduced,
    nominal: impl Fn(usize) -> u32,
    batch: &mut SetBatch,
    more_whole: &[f32],
    mut more: impl FnMut(usize, &mut SetBatch),
) {
    let counts = composition.counts();
    let per_atom = (composition.atoms() as f32).recip();
    let (mut present, mut mean) = (0.0, [0.0; PROPERTIES]);
    // What each element is to the others.
    let mut seen = SmallVec::<[[(u32, f32); 2]; 8]>::new();
    for &(element, count) in counts {
        let fraction = count as f32 * per_atom;
        present += presence(fraction);
        mean.iter_mut().zip(properties(element)).for_each(|(mean, own)| *mean += fraction * own);
        let inputs = [OTHERS + element.index(), OTHER_FAMILIES + family(element)];
        seen.push([(inputs[0] as u32, fraction.sqrt()), (inputs[1] as u32, fraction.sqrt())]);
    }
    let (mut atoms, mut ones, seen) = (0.0, 0.0, &seen[..]);
    let charge = ChargeSummary::new(composition);
    for (slot, &(element, count)) in counts.iter().enumerate() {
        let (fraction, count) = (count as f32 * per_atom, nominal(slot));
        (atoms, ones) = (atoms + count as f32, ones + f32::from(count == 1));
        batch.dense(&properties(element));
        batch.dense(&mean);
        batch.dense(&[3.0 * fraction, presence(fraction), size(count as f32)]);
        batch.dense(&charge.of_slot(slot));
        batch.sparse_list(&[
            ((OWN + element.index()) as u32, 1.0),
            ((OWN_FAMILY + family(element)) as u32, 1.0),
            (COUNT as u32 + count.min(COUNTS as u32 - 1), 1.0),
        ]);
        for other in 1..seen.len() {
            batch.sparse_list(&seen[other - usize::from(other <= slot)]);
        }
        more(slot, batch);
        batch.end_member(presence(fraction) / present);
    }
    let [elements, ones] = [present - 3.0, ones].map(|number: f32| number.min(5.0));
    let overall = [elements, ones / 2.0, f32::from(counts.len() == 1), size(atoms)];
    batch.end_set(&[&overall, &charge.features, more_whole]);
}

/// Levels off, because `Ni0.001` and `Ni0.00001` are both just a trace.
fn size(count: f32) -> f32 {
    squash(count.min(500.0))
}

/// A quick, piecewise-linear `log2(1 + x) / 3`.
#[inline(always)]
pub fn squash(x: f32) -> f32 {
    ((1.0 + x).to_bits() - 1f32.to_bits()) as i32 as f32 / (3 << 23) as f32
}
