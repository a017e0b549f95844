//! The inputs that come from a formula alone, shared by `synthnn-plus` and the hull regressor.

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
    let fractions = counts.iter().map(|&(element, count)| (element, count as f32 * per_atom));
    let present: f32 = fractions.clone().map(|(_, fraction)| presence(fraction)).sum();
    let mut mean = [0.0; PROPERTIES];
    for (element, fraction) in fractions.clone() {
        mean.iter_mut().zip(properties(element)).for_each(|(mean, own)| *mean += fraction * own);
    }
    let (mut atoms, mut ones) = (0.0, 0.0);
    let charge = ChargeSummary::new(composition);
    for (slot, (&(element, count), ion)) in
        counts.iter().zip(charge.by_element(composition)).enumerate()
    {
        let (fraction, count) = (count as f32 * per_atom, nominal(slot));
        (atoms, ones) = (atoms + count as f32, ones + f32::from(count == 1));
        batch.dense(&properties(element));
        batch.dense(&mean);
        batch.dense(&[3.0 * fraction, presence(fraction), size(count as f32)]);
        batch.dense(&ion);
        batch.sparse(OWN + element.index(), 1.0);
        batch.sparse(OWN_FAMILY + family(element), 1.0);
        batch.sparse(COUNT + (count as usize).min(COUNTS - 1), 1.0);
        for (other, fraction) in fractions.clone().filter(|&(other, _)| other != element) {
            batch.sparse(OTHERS + other.index(), fraction.sqrt());
            batch.sparse(OTHER_FAMILIES + family(other), fraction.sqrt());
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
pub fn squash(x: f32) -> f32 {
    ((1.0 + x).to_bits() - 1f32.to_bits()) as i32 as f32 / (3 << 23) as f32
}
