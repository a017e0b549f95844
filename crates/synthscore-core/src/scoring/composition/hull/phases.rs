//! Computed phases with their formation energies, looked up by chemical system.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use synthscore_chem::{composition::Reduced, element::Element};

use crate::{ml::artifact::ArtifactError, scoring::composition::plus::catalogue::Catalogue};

/// The most elements of a phase, which fill a key.
const MAX_ELEMENTS: usize = 9;
const BITS: usize = 7;
/// Phases up to this height, in meV/atom, show which elements are alike and which counts occur.
pub const LOW: u16 = 50;

/// The systems are sorted by key, so those that start with the same elements lie together.
#[derive(Serialize, Deserialize)]
pub struct Phases {
    /// Each system's atomic numbers in the order of a [`Reduced`], the first in the highest bits.
    keys: Vec<u64>,
    /// Where each system's phases and counts start, and where the last one's end.
    starts: Vec<(u32, u32)>,
    counts: Vec<u16>,
    energies: Vec<f32>,
    /// The energy above the hull in meV/atom, rounded up. A system's lowest come first.
    heights: Vec<u16>,
    /// For each pair of elements, how seldom one takes the other's place, from 0 to 255.
    unlikeness: Vec<u8>,
}

/// The phases of exactly one set of elements.
#[derive(Clone, Copy)]
pub struct System<'a> {
    table: &'a Phases,
    index: usize,
}

#[derive(Clone, Copy)]
pub struct Phase<'a> {
    pub system: System<'a>,
    /// In the order of the system's elements.
    pub counts: &'a [u16],
    /// The formation energy, in eV/atom.
    pub energy: f64,
    /// The energy above the hull in meV/atom, rounded up.
    pub height: u16,
}

fn shift(position: usize) -> usize {
    BITS * (MAX_ELEMENTS - 1 - position)
}

fn numbers(key: u64) -> impl Iterator<Item = u8> {
    (0..MAX_ELEMENTS).map(move |at| (key >> shift(at)) as u8 % (1 << BITS)).take_while(|&z| z > 0)
}

fn key(composition: &Reduced) -> Option<u64> {
    let counts = composition.counts();
    let digits =
        counts.iter().enumerate().map(|(at, slot)| u64::from(slot.0.number()) << shift(at));
    (2..=MAX_ELEMENTS).contains(&counts.len()).then(|| digits.sum())
}

impl Phases {
    /// From distinct compositions, each with its formation energy and its energy above the hull.
    /// Pure elements are left out, as are phases of over nine elements or with a count over 65,535.
    pub fn new<'a>(rows: impl IntoIterator<Item = (&'a Reduced, f64, f64)>) -> Self {
        let fits =
            |phase: &Reduced| phase.counts().iter().all(|slot| u16::try_from(slot.1).is_ok());
        let keyed = |(phase, energy, height): (&'a Reduced, f64, f64)| {
            let height = (1000.0 * height - 1e-4).ceil() as u16;
            fits(phase).then_some((key(phase)?, height, phase, energy as f32))
        };
        let mut rows: Vec<_> = rows.into_iter().filter_map(keyed).collect();
        rows.sort_unstable_by_key(|&(key, height, phase, _)| (key, height, phase));
        let (mut keys, mut starts, mut counts) = (Vec::new(), vec![(0, 0)], Vec::new());
        for system in rows.chunk_by(|a, b| a.0 == b.0) {
            counts.extend(system.iter().flat_map(|row| row.2.counts()).map(|slot| slot.1 as u16));
            starts.push((starts[keys.len()].0 + system.len() as u32, counts.len() as u32));
            keys.push(system[0].0);
        }
        let (heights, energies) = rows.iter().map(|row| (row.1, row.3)).unzip();
        let low = Catalogue::new(rows.iter().filter(|row| row.1 <= LOW).map(|row| row.2), &[]);
        let pairs = Element::all().flat_map(|a| Element::all().map(move |b| (a, b)));
        let unlikeness = pairs.map(|(a, b)| (255.0 * low.unlikeness(a, b)).round() as u8).collect();
        Self { keys, starts, counts, energies, heights, unlikeness }
    }

    /// Call this on a table read from a file, before anything else.
    pub fn check(&self) -> Result<(), ArtifactError> {
        let is_system = |(&key, ends): (&u64, &[(u32, u32)])| {
            let [from, to] = [ends[0], ends[1]].map(|(a, b)| (i64::from(a), i64::from(b)));
            let size = numbers(key).count() as i64;
            size > 1
                && numbers(key).all(|number| Element::from_number(number).is_some())
                && to.0 > from.0
                && to.1 - from.1 == size * (to.0 - from.0)
        };
        let ends = (self.energies.len() as u32, self.counts.len() as u32);
        let is_sound = self.starts.len() == self.keys.len() + 1
            && self.starts.last() == Some(&ends)
            && self.heights.len() == self.energies.len()
            && self.keys.is_sorted_by(|a, b| a < b)
            && self.keys.iter().zip(self.starts.windows(2)).all(is_system)
            && self.unlikeness.len() == Element::COUNT.pow(2)
            && !self.counts.contains(&0)
            && self.energies.iter().all(|energy| energy.abs() < 100.0);
        is_sound.then_some(()).ok_or(ArtifactError::Malformed("its phases are not valid".into()))
    }

    /// From 0, for elements that always take each other's place, to 1 for those that never do.
    pub fn unlikeness(&self, a: Element, b: Element) -> f64 {
        f64::from(self.unlikeness[a.index() * Element::COUNT + b.index()]) / 255.0
    }

    pub fn systems(&self) -> impl Iterator<Item = System<'_>> {
        (0..self.keys.len()).map(|index| System { table: self, index })
    }

    /// The phases with exactly this composition's elements.
    pub fn system(&self, composition: &Reduced) -> Option<System<'_>> {
        let index = self.keys.binary_search(&key(composition)?).ok()?;
        Some(System { table: self, index })
    }

    pub fn find(&self, composition: &Reduced) -> Option<Phase<'_>> {
        self.system(composition)?.phases().find(|phase| phase.has_counts_of(composition))
    }

    /// Visits every system of up to `most` of this composition's elements, with their slots in it.
    pub fn within<'a>(
        &'a self,
        composition: &Reduced,
        most: usize,
        visit: &mut impl FnMut(System<'a>, &[usize]),
    ) {
        let most = most.min(MAX_ELEMENTS);
        self.descend(
            composition.counts(),
            most,
            (0, 0..self.keys.len()),
            &mut SmallVec::new(),
            visit,
        );
    }

    /// `range` holds the systems that start with `slots`, whose key is `prefix`.
    fn descend<'a>(
        &'a self,
        counts: &[(Element, u32)],
        most: usize,
        (prefix, range): (u64, Range<usize>),
        slots: &mut SmallVec<[usize; MAX_ELEMENTS]>,
        visit: &mut impl FnMut(System<'a>, &[usize]),
    ) {
        let (keys, shift) = (&self.keys[range.clone()], shift(slots.len()));
        for slot in slots.last().map_or(0, |last| last + 1)..counts.len() {
            let prefix = prefix | u64::from(counts[slot].0.number()) << shift;
            let start = keys.partition_point(|&key| key < prefix);
            slots.push(slot);
            if slots.len() > 1 && keys.get(start) == Some(&prefix) {
                visit(System { table: self, index: range.start + start }, slots);
            }
            if slots.len() < most && slot + 1 < counts.len() {
                let end = keys.partition_point(|&key| key < prefix + (1 << shift));
                if start < end {
                    let range = range.start + start..range.start + end;
                    self.descend(counts, most, (prefix, range), slots, visit);
                }
            }
            slots.pop();
        }
    }
}

impl<'a> System<'a> {
    pub fn elements(self) -> impl Iterator<Item = Element> {
        numbers(self.table.keys[self.index]).filter_map(Element::from_number)
    }

    /// The number of elements.
    pub fn size(self) -> usize {
        MAX_ELEMENTS - self.table.keys[self.index].trailing_zeros() as usize / BITS
    }

    /// The lowest above the hull first.
    pub fn phases(self) -> impl ExactSizeIterator<Item = Phase<'a>> {
        let Self { table, index } = self;
        let [from, to] = [index, index + 1].map(|at| table.starts[at]);
        let (phases, counts) = (from.0 as usize..to.0 as usize, from.1 as usize..to.1 as usize);
        let counts = table.counts[counts.clone()].chunks_exact(counts.len() / phases.len());
        counts.zip(phases).map(move |(counts, at)| Phase {
            system: self,
            counts,
            energy: table.energies[at].into(),
            height: table.heights[at],
        })
    }
}

impl Phase<'_> {
    pub fn formula(&self) -> Reduced {
        Reduced::from_counts(self.system.elements().zip(self.counts.iter().map(|&n| n.into())))
    }

    /// For a composition of the phase's own system.
    pub fn has_counts_of(&self, composition: &Reduced) -> bool {
        self.counts.iter().map(|&n| u32::from(n)).eq(composition.counts().iter().map(|slot| slot.1))
    }
}
