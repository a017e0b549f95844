//! The compounds that can be hosts: every made compound, and every element.

use fearless_simd::{f32x16, prelude::*};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use synthscore_chem::{composition::Reduced, element::Element};

use super::search::slots;
use crate::scoring::composition::{
    plus::context::{self, Counts, family_part, part},
    table::{Table, prefetch},
};

/// No host has more sites, or more atoms.
pub const MAX_SITES: usize = 7;
const MAX_ATOMS: u64 = u8::MAX as u64;
/// A made compound scores at least this, and the rest of its score is the network's opinion.
const LEAST_SCORE: f32 = 0.87;

/// How many hosts are tried at once.
pub const LANES: usize = 16;
/// With more elements than this, a search leaves most of their systems untried.
const LISTED_SLOTS: usize = 6;
const NO_HOSTS: u32 = u32::MAX;

#[derive(Serialize, Deserialize)]
pub struct Known {
    /// By the hash of each compound, the network's opinion of it in 65,535ths.
    opinions: Table<u64, u16, 6>,
    /// By the hash of a chemical system, where its hosts start in `records`.
    systems: Table<u32, u32, 7>,
    records: Records,
    /// How many compounds there are for each formula with families in place of its elements.
    kin: Table<u32, u8, 12>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<u8>", into = "Vec<u8>")]
struct Records {
    /// For each system: its numbers of elements and of hosts, then each host's atoms and counts.
    stored: Vec<u8>,
    /// The same with each system's hosts transposed, and room to read a vector past the end.
    columns: Vec<u8>,
}

impl From<Vec<u8>> for Records {
    fn from(stored: Vec<u8>) -> Self {
        let (mut columns, mut rest) = (Vec::with_capacity(stored.len() + LANES), &stored[..]);
        while let [elements, hosts, after @ ..] = rest
            && let width = usize::from(*elements) + 1
            && let Some((rows, after)) = after.split_at_checked(usize::from(*hosts) * width)
        {
            columns.extend([elements, hosts]);
            (0..width).for_each(|at| columns.extend(rows.iter().skip(at).step_by(width)));
            rest = after;
        }
        columns.extend([1; LANES]);
        Self { stored, columns }
    }
}

impl From<Records> for Vec<u8> {
    fn from(records: Records) -> Self {
        records.stored
    }
}

/// The hosts of one chemical system, the smallest first. Column 0 has their numbers of atoms, and
/// the others their counts in formula order.
#[derive(Clone, Copy, Default)]
pub struct Hosts<'a> {
    pub len: usize,
    columns: &'a [u8],
}

impl Hosts<'_> {
    #[inline(always)]
    pub fn get(self, column: usize, host: usize) -> u8 {
        self.columns[column * self.len + host]
    }

    /// A column from the `first` host on. Lanes past the last host mean nothing.
    #[inline(always)]
    pub fn lanes<S: Simd>(self, simd: S, column: usize, first: usize) -> f32x16<S> {
        let bytes = &self.columns[column * self.len + first..][..LANES];
        f32x16::from_fn(simd, |lane| bytes[lane].into())
    }
}

impl Known {
    /// From distinct compounds, and the compound network's score of each.
    pub fn new<'a>(compounds: impl Iterator<Item = (&'a Reduced, f64)>) -> Self {
        let elements: Vec<_> = Element::all().map(|one| Reduced::from_counts([(one, 1)])).collect();
        let mut scored: Vec<(&Reduced, f64)> = elements.iter().map(|one| (one, 0.5)).collect();
        compounds.for_each(|compound| scored.push(compound));
        let (mut opinions, mut kin) = (FxHashMap::default(), FxHashMap::<u32, u8>::default());
        let mut hosts = Vec::new();
        for (compound, score) in scored {
            let counts = compound.counts();
            opinions.insert(context::whole(counts), (score * f64::from(u16::MAX)) as u16);
            let families = counts.iter().map(|&(element, count)| family_part(element, count));
            let kin = kin.entry(families.fold(0, u64::wrapping_add) as u32).or_default();
            *kin = kin.saturating_add(1);
            if counts.len() <= MAX_SITES && compound.atoms() <= MAX_ATOMS {
                let system = counts.iter().map(|slot| system_part(slot.0));
                hosts.push((system.fold(0, u32::wrapping_add), compound.atoms(), counts));
            }
        }
        hosts.sort_unstable();
        let (mut systems, mut records) = (Vec::new(), Vec::new());
        for system in hosts.chunk_by(|a, b| a.0 == b.0) {
            let (hash, _, first) = system[0];
            // Should two systems share a hash, the first keeps it.
            let own = system.iter().filter(|host| host.2.len() == first.len()).take(u8::MAX.into());
            systems.push((hash, records.len() as u32));
            records.extend([first.len() as u8, own.clone().count() as u8]);
            for &(_, atoms, counts) in own {
                records.push(atoms as u8);
                records.extend(counts.iter().map(|slot| slot.1 as u8));
            }
        }
        let (opinions, kin) = (opinions.into_iter().collect(), kin.into_iter().collect());
        Self { opinions, systems: systems.into(), records: records.into(), kin }
    }

    /// The score of a made compound, by the hash of its counts.
    #[inline]
    pub fn score_by_hash(&self, hash: u64) -> Option<f32> {
        let opinion = f32::from(self.opinions.get(hash)?) / f32::from(u16::MAX);
        Some(LEAST_SCORE + (1.0 - LEAST_SCORE) * opinion)
    }

    /// The score of these reduced counts, if they are a made compound.
    pub fn score(&self, counts: &Counts) -> Option<f32> {
        self.score_by_hash(context::whole(counts))
    }

    /// Starts to fetch the score of a formula.
    #[inline]
    pub fn prefetch_score(&self, hash: u64) {
        self.opinions.prefetch(hash);
    }

    #[inline]
    pub fn prefetch_kin(&self, families: u64) {
        self.kin.prefetch(families as u32);
    }

    /// Starts to fetch what [`Self::systems`] reads.
    pub fn prefetch_systems(&self, counts: &Counts) {
        each_system(counts, |_, system| self.systems.prefetch(system));
    }

    /// Finds the systems that some of a formula's elements form, and starts to fetch their hosts.
    pub fn systems<'a>(&'a self, counts: &'a Counts) -> Systems<'a> {
        let mut starts = [NO_HOSTS; _];
        each_system(counts, |slots, system| {
            starts[slots] = self.start(system);
            let start = (starts[slots] as usize).min(self.records.columns.len() - 1);
            prefetch(&self.records.columns[start]);
            prefetch(self.records.columns.as_ptr().wrapping_add(start + 2 * LANES));
        });
        Systems { known: self, counts, starts }
    }

    #[inline(always)]
    fn start(&self, system: u32) -> u32 {
        self.systems.get(system).unwrap_or(NO_HOSTS)
    }

    /// The hosts of a system of so many elements.
    pub fn hosts(&self, system: u32, elements: usize) -> Hosts<'_> {
        self.hosts_at(self.start(system), elements)
    }

    #[inline(always)]
    fn hosts_at(&self, start: u32, elements: usize) -> Hosts<'_> {
        match self.records.columns.get(start as usize..) {
            Some([width, hosts, columns @ ..])
                if usize::from(*width) == elements
                    && columns.len() >= usize::from(*hosts) * (elements + 1) + LANES =>
            {
                Hosts { len: usize::from(*hosts), columns }
            }
            _ => Hosts::default(),
        }
    }

    /// How many made compounds have the families and counts whose parts add up to this.
    #[inline]
    pub fn kin(&self, families: u64) -> f32 {
        self.kin.get(families as u32).unwrap_or(0).into()
    }

    /// Whether every host has atoms, and each of its sites some.
    pub fn is_sound(&self) -> bool {
        !self.records.stored.contains(&0)
    }
}

/// The systems within a formula. A search asks for most of them, many times over.
pub struct Systems<'a> {
    known: &'a Known,
    counts: &'a Counts,
    /// Where the hosts start, for each set of the first few slots.
    starts: [u32; 1 << LISTED_SLOTS],
}

impl<'a> Systems<'a> {
    /// The hosts of the slots whose bits are set.
    #[inline(always)]
    pub fn hosts(&self, chosen: u16, elements: usize) -> Hosts<'a> {
        let Some(&start) = self.starts.get(usize::from(chosen)) else {
            let parts = slots(chosen).map(|slot| system_part(self.counts[slot].0));
            return self.known.hosts(parts.fold(0, u32::wrapping_add), elements);
        };
        self.known.hosts_at(start, elements)
    }
}

/// Visits each set of the first few slots, as bits, with the hash of its system.
#[inline(always)]
fn each_system(counts: &Counts, mut visit: impl FnMut(usize, u32)) {
    let (mut parts, mut systems) = ([0; LISTED_SLOTS], [0u32; 1 << LISTED_SLOTS]);
    parts.iter_mut().zip(counts).for_each(|(part, slot)| *part = system_part(slot.0));
    for set in 1..1usize << counts.len().min(LISTED_SLOTS) {
        systems[set] = systems[set & (set - 1)].wrapping_add(parts[set.trailing_zeros() as usize]);
        visit(set, systems[set]);
    }
}

/// An element's part of the hash of a system. Parts are summed.
#[inline]
pub fn system_part(element: Element) -> u32 {
    part(element.index(), 0) as u32
}
