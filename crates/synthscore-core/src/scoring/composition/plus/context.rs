//! Hashes of a formula with one element taken out, and the rest seen more or less sharply.
//!
//! The hashes are stored in model files, so they never change.

use synthscore_chem::element::Element;

use super::super::elements::family;

pub type Counts = [(Element, u32)];

pub const VIEWS: usize = 6;
/// The views past these are so broad that most elements fill them, and only counts are of use.
pub const SHARP_VIEWS: usize = 4;
/// The view that keeps every other element and every count.
pub const EXACT: usize = 0;
/// The view that keeps every count, and of the other elements only their families.
const FAMILY: usize = 1;

// What can stand in a slot beside an element, which goes by its index.
const HOLE: usize = 100;
const ANY: usize = 101;
const FAMILIES: usize = 128;

/// One slot's part of a hash, by SplitMix64's finaliser. Parts are summed, so order is ignored.
#[inline]
pub fn part(what: usize, count: u32) -> u64 {
    let x = (what as u64 + 1) << 32 | u64::from(count);
    let x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}

/// The part of a slot of which only the element's family counts.
#[inline]
pub fn family_part(element: Element, count: u32) -> u64 {
    part(FAMILIES + family(element), count)
}

fn sum(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, u64::wrapping_add)
}

/// Keeps the views apart.
fn seal(view: usize, sum: u64) -> u64 {
    sum.wrapping_add(part(2 * FAMILIES, view as u32))
}

/// The 64-bit hash of reduced counts, in any order.
#[inline]
pub fn whole(counts: &Counts) -> u64 {
    sum(counts.iter().map(|&(element, n)| part(element.index(), n)))
}

/// The context of a slot under [`EXACT`]. The slots may be in any order.
pub fn exact(counts: &Counts, slot: usize) -> u64 {
    let (element, n) = counts[slot];
    seal(EXACT, sum([whole(counts), part(HOLE, n)]).wrapping_sub(part(element.index(), n)))
}

/// The context of a chemical system as a whole.
pub fn system(elements: impl Iterator<Item = Element>) -> u64 {
    seal(VIEWS, sum(elements.map(|element| part(element.index(), 0))))
}

/// The context of each slot under every view. The slots are in order of electronegativity.
pub fn all(counts: &Counts) -> Vec<[u64; VIEWS]> {
    let mut contexts = Vec::with_capacity(counts.len());
    push_all(counts, &mut contexts);
    contexts
}

/// Adds [`all`] to a list.
pub fn push_all(counts: &Counts, contexts: &mut Vec<[u64; VIEWS]>) {
    // Each slot's parts wait in the place of its contexts, until their sums are known.
    let (first, mut sums) = (contexts.len(), [0u64; VIEWS]);
    for &(element, n) in counts {
        let (own, family) = (element.index(), FAMILIES + family(element));
        let parts = [
            part(own, n),
            part(family, n),
            part(ANY, n),
            part(own, 0),
            part(family, 0),
            part(HOLE, n),
        ];
        sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum = sum.wrapping_add(part));
        contexts.push(parts);
    }
    let (slots, last) = (&mut contexts[first..], counts.len().saturating_sub(1));
    let anions = [last, last.saturating_sub(1)].map(|slot| slots.get(slot).copied());
    for (slot, parts) in slots.iter_mut().enumerate() {
        let [exact, families, pattern, elements, kinds] =
            std::array::from_fn(|kind| sums[kind].wrapping_sub(parts[kind]));
        let [.., hole] = *parts;
        let [anion, _, any, ..] = anions[usize::from(slot == last)].unwrap_or_default();
        *parts = [
            seal(EXACT, sum([exact, hole])),
            seal(FAMILY, sum([families, hole])),
            // Every count, and only the most electronegative of the other elements.
            seal(2, sum([pattern, hole, anion]).wrapping_sub(any)),
            // The other elements, in any amounts.
            seal(3, elements),
            // Their families, in any amounts.
            seal(4, kinds),
            // The counts alone.
            seal(5, sum([pattern, hole])),
        ];
    }
}
