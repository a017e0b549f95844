//! Hashed counts: for each context, how often each small value was seen in it.
//!
//! About one look-up in 15,000 meets a stranger's context. A network shrugs that off, but nothing
//! shown to a user may rest on the tally alone.

use serde::{Deserialize, Serialize};

const COUNT_BITS: u32 = 9;
const VALUE_BITS: u32 = 7;
/// The remaining 16 bits hold the low end of the context's hash. Its high end picks the bucket.
const TAG_SHIFT: u32 = COUNT_BITS + VALUE_BITS;
const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;
const CONTEXTS_A_BUCKET: usize = 4;

/// Every value is less than this.
pub const VALUES: usize = 1 << VALUE_BITS;

/// A context's tag, a value and its count, packed so that they sort in that order.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry(u32);

impl Entry {
    pub fn value(self) -> usize {
        (self.0 >> COUNT_BITS) as usize % VALUES
    }

    pub fn count(self) -> u32 {
        self.0 & MAX_COUNT
    }

    /// The count if the entry is for this value, and else 0. It stays in 32 bits, to vectorise.
    pub fn count_of(self, value: usize) -> u32 {
        if self.value() as u32 == value as u32 { self.count() } else { 0 }
    }

    fn tag(self) -> u16 {
        (self.0 >> TAG_SHIFT) as u16
    }
}

#[derive(Serialize, Deserialize)]
pub struct Tally {
    entries: Vec<Entry>,
    /// Where the entries of each bucket start, and where the last one ends.
    starts: Vec<u32>,
}

/// The entries among which one context's are.
#[derive(Clone, Copy)]
pub struct Bucket<'a>(&'a [Entry], u16);

impl<'a> Bucket<'a> {
    #[inline]
    pub fn entries(self) -> &'a [Entry] {
        let Self(near, tag) = self;
        let start = near.partition_point(|entry| entry.tag() < tag);
        let end = near.partition_point(|entry| entry.tag() <= tag);
        &near[start..end.max(start)]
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
            entries.push(Entry(run[0] as u32 | (run.len() as u32).min(MAX_COUNT)));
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

    /// The first half of a look-up. Doing many first halves together overlaps their cache misses.
    #[inline]
    pub fn bucket(&self, context: u64) -> Bucket<'_> {
        let at = bucket_of(context, self.starts.len() - 1);
        let entries = &self.entries[self.starts[at] as usize..self.starts[at + 1] as usize];
        Bucket(entries, context as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contexts_in_one_bucket_stay_apart() {
        let tally = Tally::count(&[(2, 9), (1, 5), (2, 2), (2, 9), (u64::MAX, 300)]);
        let counts = |context| -> Vec<_> {
            tally.bucket(context).entries().iter().map(|e| (e.value(), e.count())).collect()
        };
        assert_eq!(counts(1), [(5, 1)]);
        assert_eq!(counts(2), [(2, 1), (9, 2)]);
        assert_eq!(counts(u64::MAX), [(VALUES - 1, 1)]);
        assert_eq!(counts(3), []);
    }

    #[test]
    fn buckets_that_overrun_are_refused() {
        assert!(Tally::count(&[]).is_sound());
        assert!(!Tally { entries: vec![], starts: vec![0, 1] }.is_sound());
        assert!(!Tally { entries: vec![Entry(1)], starts: vec![2, 1] }.is_sound());
        assert!(!Tally { entries: vec![], starts: vec![0] }.is_sound());
    }
}
