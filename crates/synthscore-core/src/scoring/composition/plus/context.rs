//! Hashes of a formula with one element taken out, and the rest seen more or less sharply.
//!
//! The hashes are stored in model files, so they never change.

use smallvec::SmallVec;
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
#[inline]
pub fn all(counts: &Counts) -> SmallVec<[[u64; VIEWS]; 8]> {
    let parts = |&(element, n): &(Element, u32)| {
        let (own, family) = (element.index(), FAMILIES + family(element));
        [part(own, n), part(family, n), part(ANY, n), part(own, 0), part(family, 0), part(HOLE, n)]
    };
    let parts: SmallVec<[_; 8]> = counts.iter().map(parts).collect();
    let sums: [u64; 5] = std::array::from_fn(|kind| sum(parts.iter().map(|slot| slot[kind])));
    let views = |slot: usize| {
        let [exact, families, pattern, elements, kinds] =
            std::array::from_fn(|kind| sums[kind].wrapping_sub(parts[slot][kind]));
        let [.., hole] = parts[slot];
        let last = counts.len() - 1;
        let [anion, _, any, ..] = parts[last.saturating_sub(usize::from(slot == last))];
        [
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
        ]
    };
    (0..counts.len()).map(views).collect()
}
