//! A map by hash whose look-ups read one cache line, which can be fetched ahead.
//!
//! The tables of a model are far larger than a core's cache, so a look-up is mostly a wait for
//! memory. The standard map waits twice, and cannot be asked to start early.

use fearless_simd::{Level, dispatch, prelude::*, u32x4};
use serde::{Deserialize, Serialize};

/// Starts to bring a value into the cache, without waiting for it. Any address is harmless.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            fetch(sse2, address.cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// A well-mixed hash.
pub trait Key: Copy + Default + Eq + Into<u64> {
    /// A bit for each of `keys` that is this one.
    #[inline(always)]
    fn places_in<const N: usize>(self, keys: &[Self; N]) -> u32 {
        (0..N).fold(0, |places, at| places | u32::from(keys[at] == self) << at)
    }
}

impl Key for u64 {}

impl Key for u32 {
    #[inline(always)]
    fn places_in<const N: usize>(self, keys: &[Self; N]) -> u32 {
        let mut places = 0;
        // The vectors that every processor has need no call to reach.
        dispatch!(Level::baseline(), simd => {
            for vector in 0..N.div_ceil(4) {
                let first = (4 * vector).min(N - 4);
                let equal = u32x4::from_slice(simd, &keys[first..][..4]).simd_eq(self);
                places |= (equal.to_bitmask() as u32) << first;
            }
        });
        places
    }
}

/// `N` is how many entries fit in 62 bytes. In a file it is a list of entries, as any map is.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<(K, V)>", into = "Vec<(K, V)>")]
pub struct Table<K: Key, V: Copy + Default, const N: usize>(Vec<Bucket<K, V, N>>);

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bucket<K, V, const N: usize> {
    keys: [K; N],
    values: [V; N],
    len: u8,
    /// Whether an entry found it full, and went on to the next.
    has_spilled: bool,
}

impl<K: Key, V: Copy + Default, const N: usize> Table<K, V, N> {
    #[inline(always)]
    fn home(&self, key: K) -> usize {
        ((u64::from(key.into() as u32) * self.0.len() as u64) >> 32) as usize
    }

    #[cold]
    fn after(&self, at: usize) -> usize {
        (at + 1) % self.0.len()
    }

    #[inline(always)]
    pub fn prefetch(&self, key: K) {
        prefetch(self.0.as_ptr().wrapping_add(self.home(key)));
    }

    /// It does not branch on whether the key is there, which no processor could predict.
    #[inline(always)]
    pub fn get(&self, key: K) -> Option<V> {
        let mut at = self.home(key);
        loop {
            let bucket = &self.0[at];
            let slot = (key.places_in(&bucket.keys) | 1 << N).trailing_zeros() as usize;
            if usize::from(bucket.has_spilled) * slot < N {
                return (slot < bucket.len.into()).then_some(bucket.values[slot.min(N - 1)]);
            }
            at = self.after(at);
        }
    }

    #[inline(always)]
    pub fn contains(&self, key: K) -> bool {
        self.get(key).is_some()
    }
}

impl<K: Key, V: Copy + Default, const N: usize> From<Vec<(K, V)>> for Table<K, V, N> {
    fn from(entries: Vec<(K, V)>) -> Self {
        const { assert!(size_of::<Bucket<K, V, N>>() == 64) };
        let (keys, values) = ([K::default(); N], [V::default(); N]);
        let empty = Bucket { keys, values, len: 0, has_spilled: false };
        // Half full, so that few spill, and some never do.
        let mut table = Self(vec![empty; 2 * entries.len() / N + 1]);
        for (key, value) in entries {
            let mut at = table.home(key);
            while usize::from(table.0[at].len) == N {
                table.0[at].has_spilled = true;
                at = table.after(at);
            }
            let bucket = &mut table.0[at];
            let slot = usize::from(bucket.len);
            (bucket.keys[slot], bucket.values[slot], bucket.len) = (key, value, bucket.len + 1);
        }
        table
    }
}

impl<K: Key, V: Copy + Default, const N: usize> FromIterator<(K, V)> for Table<K, V, N> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Vec::from_iter(entries).into()
    }
}

impl<K: Key, V: Copy + Default, const N: usize> From<Table<K, V, N>> for Vec<(K, V)> {
    fn from(table: Table<K, V, N>) -> Self {
        let entries = |bucket: Bucket<K, V, N>| {
            bucket.keys.into_iter().zip(bucket.values).take(bucket.len.into())
        };
        table.0.into_iter().flat_map(entries).collect()
    }
}

#[test]
fn a_table_gives_what_a_map_gives() {
    use std::collections::BTreeMap;
    // The small keys crowd the first bucket, and the large ones spill past the last.
    let keys = |step| {
        let spread = (1..900u32).step_by(step).map(|n| n.wrapping_mul(0x9E37_79B1));
        spread.chain((1..60).step_by(step)).chain((u32::MAX - 60..u32::MAX).step_by(step))
    };
    let map: BTreeMap<u32, u8> = keys(2).map(|key| (key, key as u8)).collect();
    let table: Table<u32, u8, 12> = map.clone().into_iter().collect();
    for key in keys(1).chain([0]) {
        assert_eq!(table.get(key), map.get(&key).copied(), "{key}");
    }
    assert_eq!(BTreeMap::from_iter(Vec::from(table)), map);
    assert_eq!(Table::<u32, u8, 12>::from(vec![]).get(0), None);
}
