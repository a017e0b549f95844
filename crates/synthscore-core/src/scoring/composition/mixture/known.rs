//! The compounds that can be hosts: every made compound, and every element.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use synthscore_chem::{composition::Reduced, element::Element};

use crate::scoring::composition::plus::context::{self, Counts, family_part, part};

/// No host has more sites, or more atoms.
pub const MAX_SITES: usize = 7;
const MAX_ATOMS: u64 = u8::MAX as u64;
/// A made compound scores at least this, and the rest of its score is the network's opinion.
const LEAST_SCORE: f32 = 0.87;

#[derive(Serialize, Deserialize)]
pub struct Known {
    /// By the hash of each compound, the network's opinion of it in 65,535ths.
    opinions: FxHashMap<u64, u16>,
    /// By the hash of a chemical system, where its hosts start in `records`.
    systems: FxHashMap<u32, u32>,
    /// For each system: its numbers of elements and of hosts, then each host's atoms and counts.
    records: Vec<u8>,
    /// How many compounds there are for each formula with families in place of its elements.
    kin: FxHashMap<u32, u8>,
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
        let (mut systems, mut records) = (FxHashMap::default(), Vec::new());
        for system in hosts.chunk_by(|a, b| a.0 == b.0) {
            let (hash, _, first) = system[0];
            // Should two systems share a hash, the first keeps it.
            let own = system.iter().filter(|host| host.2.len() == first.len()).take(u8::MAX.into());
            systems.insert(hash, records.len() as u32);
            records.extend([first.len() as u8, own.clone().count() as u8]);
            for &(_, atoms, counts) in own {
                records.push(atoms as u8);
                records.extend(counts.iter().map(|slot| slot.1 as u8));
            }
        }
        Self { opinions, systems, records, kin }
    }

    /// The score of a made compound, by the hash of its counts.
    #[inline]
    pub fn score_by_hash(&self, hash: u64) -> Option<f32> {
        let opinion = f32::from(*self.opinions.get(&hash)?) / f32::from(u16::MAX);
        Some(LEAST_SCORE + (1.0 - LEAST_SCORE) * opinion)
    }

    /// The score of these reduced counts, if they are a made compound.
    pub fn score(&self, counts: &Counts) -> Option<f32> {
        self.score_by_hash(context::whole(counts))
    }

    /// The hosts of a system of so many elements, the smallest first. Each is its number of
    /// atoms, then its counts in formula order.
    #[inline]
    pub fn hosts(&self, system: u32, elements: usize) -> impl Iterator<Item = &[u8]> {
        let records = self.systems.get(&system).and_then(|&at| self.records.get(at as usize..));
        let records = match records {
            Some([width, hosts, rest @ ..]) if usize::from(*width) == elements => {
                rest.get(..usize::from(*hosts) * (elements + 1)).unwrap_or_default()
            }
            _ => &[],
        };
        records.chunks_exact(elements + 1)
    }

    /// How many made compounds have the families and counts whose parts add up to this.
    #[inline]
    pub fn kin(&self, families: u64) -> f32 {
        self.kin.get(&(families as u32)).copied().unwrap_or(0).into()
    }

    /// Whether every host has atoms, and each of its sites some.
    pub fn is_sound(&self) -> bool {
        !self.records.contains(&0)
    }
}

/// An element's part of the hash of a system. Parts are summed.
#[inline]
pub fn system_part(element: Element) -> u32 {
    part(element.index(), 0) as u32
}
