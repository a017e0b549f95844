//! Hashed counts: for each context, how often each small value was seen in it.
//!
//! About one look-up in 15,000 meets a stranger's context. A network shrugs that off, but nothing
//! shown to a user may rest on the tally alone.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use serde::{Deserialize, Serialize};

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
    pub fn value(self) -> usize {
        (self.0 >> COUNT_BITS) as usize % VALUES
    }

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
#[derive(Clone, Copy, Default)]
pub struct Seen<'a> {
    entries: &'a [u32],
    /// The sum of the counts.
    pub total: u32,
    /// The count of the value that was asked about.
    pub same: u32,
}

impl<'a> Seen<'a> {
    /// In order of value.
    pub fn entries(self) -> impl ExactSizeIterator<Item = Entry> + Clone + 'a {
        self.entries.iter().map(|&entry| Entry(entry))
    }
}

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

    /// Starts to fetch the contexts' buckets, so that their cache misses all overlap.
    #[inline]
    pub fn warm(&self, contexts: &[u64]) {
        let first = |&context: &u64| {
            let start = self.starts[bucket_of(context, self.starts.len() - 1)] as usize;
            let entry = |at: usize| self.entries.get(at).copied().unwrap_or(0);
            entry(start) ^ entry(start + LANES - 1)
        };
        std::hint::black_box(contexts.iter().map(first).fold(0, |all, entry| all ^ entry));
    }

    /// Looks up each context, with a value to count there. Together, their cache misses overlap.
    #[inline]
    pub fn look_up<const N: usize>(&self, queries: [(u64, usize); N]) -> [Seen<'_>; N] {
        let mut seen = [Seen::default(); N];
        dispatch!(Level::new(), simd => {
            for (seen, &(context, value)) in seen.iter_mut().zip(&queries) {
                *seen = self.scan(simd, context, value);
            }
        });
        seen
    }

    /// One pass over the bucket. A search would stall on more branches than this has steps.
    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, context: u64, value: usize) -> Seen<'_> {
        let bucket = bucket_of(context, self.starts.len() - 1);
        let (start, end) = (self.starts[bucket] as usize, self.starts[bucket + 1] as usize);
        let tag = u32::from(context as u16);
        let lanes = u32x16::from_fn(simd, |lane| lane as u32);
        let (mut first, mut length, mut at) = (start, 0, start);
        let (zero, mut sums) = (u32x16::splat(simd, 0), u32x16::splat(simd, 0));
        loop {
            let entries = match self.entries[at..].first_chunk() {
                Some(entries) => u32x16::load_array_ref(simd, entries),
                None => u32x16::load_array(simd, padded(&self.entries[at..])),
            };
            let (inside, tags) = (lanes.simd_lt((end - at) as u32), entries >> TAG_SHIFT);
            let own = inside & tags.simd_eq(tag);
            first += (inside & tags.simd_lt(tag)).to_bitmask().count_ones() as usize;
            length += own.to_bitmask().count_ones() as usize;
            // The total goes in the upper bits of the sum, and the value's count in the lower.
            let counts = own.select(entries & MAX_COUNT, zero);
            let same = (entries >> COUNT_BITS & (VALUES as u32 - 1)).simd_eq(value as u32);
            sums += counts << COUNT_BITS | same.select(counts, zero);
            at += LANES;
            if at >= end {
                break;
            }
        }
        let (entries, sum) = (&self.entries[first..][..length], sums.reduce_sum());
        Seen { entries, total: sum >> COUNT_BITS, same: sum & MAX_COUNT }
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
            tally.look_up([(context, 0)])[0].entries().map(|e| (e.value(), e.count())).collect()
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
        for (context, seen) in (0..).zip(tally.look_up([(0, 7), (1, 7), (2, 7)])) {
            let count = |wanted: &dyn Fn(usize) -> bool| {
                sightings.iter().filter(|one| one.0 == context && wanted(one.1)).count() as u32
            };
            assert_eq!((seen.total, seen.same), (count(&|_| true), count(&|value| value == 7)));
            assert!(seen.entries().map(Entry::value).eq(0..100));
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
