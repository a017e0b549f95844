//! Hashed counts: for each context, how often each small value was seen in it.
//!
//! About one look-up in 15,000 meets a stranger's context. A network shrugs that off, but nothing
//! shown to a user may rest on the tally alone.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use serde::{Deserialize, Serialize};

use crate::scoring::composition::table::prefetch;

const COUNT_BITS: u32 = 9;
const VALUE_BITS: u32 = 7;
/// The remaining 16 bits hold the low end of the context's hash. Its high end picks the bucket.
const TAG_SHIFT: u32 = COUNT_BITS + VALUE_BITS;
const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;
const CONTEXTS_A_BUCKET: usize = 4;
const LANES: usize = 16;

/// Every value is less than this.
pub const VALUES: usize = 1 << VALUE_BITS;

/// A context's tag, a value and its count, packed so that they sort in that order.
#[derive(Clone, Copy)]
pub struct Entry(u32);

impl Entry {
    #[inline]
    pub fn value(self) -> usize {
        (self.0 >> COUNT_BITS) as usize % VALUES
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.0 & MAX_COUNT
    }
}

#[derive(Serialize, Deserialize)]
pub struct Tally {
    entries: Vec<u32>,
    /// Where the entries of each bucket start, and where the last one ends.
    starts: Vec<u32>,
}

/// What was seen in one context.
#[derive(Clone, Copy)]
pub struct Seen<'a>(&'a [u32]);

impl<'a> Seen<'a> {
    /// In order of value.
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = Entry> + Clone + 'a {
        self.0.iter().map(|&entry| Entry(entry))
    }
}

/// Sixteen entries of a bucket. Those of other contexts have a count of 0.
pub struct Lanes<S: Simd> {
    pub values: u32x16<S>,
    pub counts: u32x16<S>,
}

/// One pass over a context's bucket. A search would stall on more branches than this has steps.
pub struct Scan<'a, S> {
    simd: S,
    entries: &'a [u32],
    at: usize,
    end: usize,
    tag: u32,
}

impl<S: Simd> Iterator for Scan<'_, S> {
    type Item = Lanes<S>;

    #[inline(always)]
    fn next(&mut self) -> Option<Lanes<S>> {
        let Self { simd, entries, at, end, tag } = *self;
        if at >= end {
            return None;
        }
        self.at += LANES;
        let entries = match entries[at..].first_chunk() {
            Some(entries) => u32x16::load_array_ref(simd, entries),
            None => u32x16::load_array(simd, padded(&entries[at..])),
        };
        let inside = u32x16::from_fn(simd, |lane| lane as u32).simd_lt((end - at) as u32);
        let is_own = inside & (entries >> TAG_SHIFT).simd_eq(tag);
        Some(Lanes {
            values: entries >> COUNT_BITS & (VALUES as u32 - 1),
            counts: is_own.select(entries & MAX_COUNT, u32x16::splat(simd, 0)),
        })
    }
}

#[inline(always)]
fn bucket_of(context: u64, buckets: usize) -> usize {
    (((context >> 32) * buckets as u64) >> 32) as usize
}

impl Tally {
    /// Counts sightings of a value in a context. Larger values count as the largest.
    pub fn count(sightings: &[(u64, usize)]) -> Self {
        // A context is seen about three times.
        let buckets = sightings.len() / (3 * CONTEXTS_A_BUCKET) + 1;
        let key = |&(context, value): &(u64, usize)| {
            let value = value.min(VALUES - 1) as u32;
            let entry = (context as u32) << TAG_SHIFT | value << COUNT_BITS;
            (bucket_of(context, buckets) as u64) << 32 | u64::from(entry)
        };
        let mut keys: Vec<u64> = sightings.iter().map(key).collect();
        keys.sort_unstable();
        let (mut entries, mut starts) = (Vec::new(), vec![0; buckets + 1]);
        for run in keys.chunk_by(|a, b| a == b) {
            entries.push(run[0] as u32 | (run.len() as u32).min(MAX_COUNT));
            starts[(run[0] >> 32) as usize + 1] += 1;
        }
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        Self { entries, starts }
    }

    pub fn is_sound(&self) -> bool {
        self.starts.len() > 1
            && self.starts.is_sorted()
            && self.starts.last().is_some_and(|&end| end as usize == self.entries.len())
    }

    #[inline(always)]
    fn bucket(&self, context: u64) -> [usize; 2] {
        let bucket = bucket_of(context, self.starts.len() - 1);
        [self.starts[bucket] as usize, self.starts[bucket + 1] as usize]
    }

    /// Starts to fetch where a context's bucket lies.
    #[inline(always)]
    pub fn prefetch_place(&self, context: u64) {
        prefetch(self.starts.as_ptr().wrapping_add(bucket_of(context, self.starts.len() - 1)));
    }

    /// Starts to fetch the bucket itself, or four places along a long one.
    #[inline(always)]
    pub fn prefetch_bucket(&self, context: u64) {
        let [start, end] = self.bucket(context);
        for at in [start, start + LANES - 1, (start + end + LANES) / 2, end] {
            prefetch(self.entries.as_ptr().wrapping_add(at));
        }
    }

    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, context: u64) -> Scan<'_, S> {
        let [at, end] = self.bucket(context);
        Scan { simd, entries: &self.entries, at, end, tag: u32::from(context as u16) }
    }

    pub fn look_up(&self, context: u64) -> Seen<'_> {
        dispatch!(Level::new(), simd => self.look_up_with(simd, context))
    }

    #[inline(always)]
    pub fn look_up_with<S: Simd>(&self, simd: S, context: u64) -> Seen<'_> {
        let scan = self.scan(simd, context);
        // A context's entries lie together, so its last one and their number say where.
        let (mut at, mut end, mut length) = (scan.at, scan.at, 0);
        for Lanes { counts, .. } in scan {
            let own = counts.simd_gt(0).to_bitmask();
            end = if own == 0 { end } else { at + (u64::BITS - own.leading_zeros()) as usize };
            (at, length) = (at + LANES, length + own.count_ones() as usize);
        }
        Seen(&self.entries[end - length..end])
    }
}

#[cold]
fn padded(entries: &[u32]) -> [u32; LANES] {
    std::array::from_fn(|lane| entries.get(lane).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contexts_in_one_bucket_stay_apart() {
        let tally = Tally::count(&[(2, 9), (1, 5), (2, 2), (2, 9), (u64::MAX, 300)]);
        let counts = |context| -> Vec<_> {
            tally.look_up(context).entries().map(|e| (e.value(), e.count())).collect()
        };
        assert_eq!(counts(1), [(5, 1)]);
        assert_eq!(counts(2), [(2, 1), (9, 2)]);
        assert_eq!(counts(u64::MAX), [(VALUES - 1, 1)]);
        assert_eq!(counts(3), []);
    }

    #[test]
    fn a_context_with_many_values_is_summed_whole() {
        let sightings = (0..4000).map(|at| (at as u64 % 3, at % 100)).collect::<Vec<_>>();
        let tally = Tally::count(&sightings);
        for context in 0..3 {
            let count = |value| sightings.iter().filter(|&&one| one == (context, value)).count();
            let found = tally.look_up(context).entries().map(|e| (e.value(), e.count() as usize));
            assert!(found.eq((0..100).map(|value| (value, count(value)))));
        }
    }

    #[test]
    fn buckets_that_overrun_are_refused() {
        assert!(Tally::count(&[]).is_sound());
        assert!(!Tally { entries: vec![], starts: vec![0, 1] }.is_sound());
        assert!(!Tally { entries: vec![1], starts: vec![2, 1] }.is_sound());
        assert!(!Tally { entries: vec![], starts: vec![0] }.is_sound());
    }
}
