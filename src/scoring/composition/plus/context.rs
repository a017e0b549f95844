//! Hashes of a formula with one element taken out, and the rest seen more or less sharply.
//!
//! The hashes are stored in model files, so they never change.

use super::super::elements::family;
use crate::chem::element::Element;

pub type Counts = [(Element, u32)];

pub const VIEWS: usize = 6;
/// The views past these are so broad that most elements fill them, and only counts are of use.
pub const SHARP_VIEWS: usize = 4;
/// The view that keeps every other element and every count.
pub const EXACT: usize = 0;
/// The view that keeps every count, and of the other elements only their families.
pub const FAMILY: usize = 1;

// What can stand in a slot beside an element, which goes by its index.
const HOLE: usize = 100;
const ANY: usize = 101;
const FAMILIES: usize = 128;

/// One slot's part of a hash, by SplitMix64's finaliser. Parts are summed, so order is ignored.
fn part(what: usize, count: u32) -> u64 {
    let x = (what as u64 + 1) << 32 | u64::from(count);
    let x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}

fn sum(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, u64::wrapping_add)
}

/// Keeps the views apart.
fn seal(view: usize, sum: u64) -> u64 {
    sum.wrapping_add(part(2 * FAMILIES, view as u32))
}

pub fn others(
    counts: &Counts,
    slot: usize,
) -> impl DoubleEndedIterator<Item = (Element, u32)> + Clone {
    counts[..slot].iter().chain(&counts[slot + 1..]).copied()
}

/// The 64-bit hash of reduced counts, in any order.
pub fn whole(counts: &Counts) -> u64 {
    sum(counts.iter().map(|&(element, n)| part(element.index(), n)))
}

/// The context of a slot under [`EXACT`]. The slots may be in any order.
pub fn exact(counts: &Counts, slot: usize) -> u64 {
    let rest = others(counts, slot).map(|(element, n)| part(element.index(), n));
    seal(EXACT, sum(rest.chain([part(HOLE, counts[slot].1)])))
}

/// The context of a slot under [`FAMILY`]. The slots may be in any order.
pub fn by_family(counts: &Counts, slot: usize) -> u64 {
    let rest = others(counts, slot).map(|(element, n)| part(FAMILIES + family(element), n));
    seal(FAMILY, sum(rest.chain([part(HOLE, counts[slot].1)])))
}

/// The context of a chemical system as a whole.
pub fn system(elements: impl Iterator<Item = Element>) -> u64 {
    seal(VIEWS, sum(elements.map(|element| part(element.index(), 0))))
}

/// The context of a slot under every view. The slots are in order of electronegativity.
pub fn all(counts: &Counts, slot: usize) -> [u64; VIEWS] {
    let (rest, count) = (others(counts, slot), counts[slot].1);
    let pattern = sum(rest.clone().map(|(_, n)| part(ANY, n)).chain([part(HOLE, count)]));
    let (anion, n) = rest.clone().next_back().unwrap_or(counts[slot]);
    [
        exact(counts, slot),
        by_family(counts, slot),
        // Every count, and only the most electronegative of the other elements.
        seal(2, pattern.wrapping_sub(part(ANY, n)).wrapping_add(part(anion.index(), n))),
        // The other elements, in any amounts.
        seal(3, sum(rest.clone().map(|(element, _)| part(element.index(), 0)))),
        // Their families, in any amounts.
        seal(4, sum(rest.map(|(element, _)| part(FAMILIES + family(element), 0)))),
        // The counts alone.
        seal(5, pattern),
    ]
}
