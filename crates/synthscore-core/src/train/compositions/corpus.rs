//! What a model learns from, and the rows that are kept from it.

use rand::prelude::*;
use rustc_hash::FxHashSet;
use synthscore_chem::{charge::is_metal, composition::Reduced};

use super::{
    Random,
    benchmark::Benchmark,
    decoys::Decoys,
    junk::{NOMINAL_OXYGEN, is_junk},
};
use crate::scoring::composition::plus::context;

/// One row in this many is held out by [`Corpus::split`].
pub const HELD_OUT: u32 = 10;

/// A set of compositions, by their hashes.
#[derive(Clone, Default)]
pub struct Seen(FxHashSet<u64>);

impl Seen {
    /// Whether the row is new.
    pub fn insert(&mut self, row: &Reduced) -> bool {
        self.0.insert(context::whole(row.counts()))
    }

    pub fn extend<'a>(&mut self, rows: impl IntoIterator<Item = &'a Reduced>) {
        self.0.extend(rows.into_iter().map(|row| context::whole(row.counts())));
    }

    pub fn contains(&self, row: &Reduced) -> bool {
        self.0.contains(&context::whole(row.counts()))
    }
}

#[derive(Clone, Default)]
pub struct Corpus {
    /// Distinct compounds that were made.
    pub made: Vec<Reduced>,
    /// Made too, and written with fractions.
    pub doped: Vec<Reduced>,
    /// Compositions on which a property was measured: those written with fractions, and the rest.
    pub measured: Vec<Reduced>,
    pub measured_compounds: Vec<Reduced>,
    /// Computed, and not known to be made.
    pub theoretical: Vec<Reduced>,
    /// Never trained on, not even when a generated decoy happens to equal one.
    pub withheld: Seen,
}

impl Corpus {
    pub fn withhold<'a>(&mut self, rows: impl IntoIterator<Item = &'a Reduced>) {
        self.withheld.extend(rows);
        let Self { made, doped, measured, measured_compounds, theoretical, withheld } = self;
        for list in [made, doped, measured, measured_compounds, theoretical] {
            list.retain(|row| !withheld.contains(row));
        }
    }

    /// The rows that are listed as made.
    pub fn listed(&self) -> impl Iterator<Item = &Reduced> {
        self.made.iter().chain(self.mixed()).chain(&self.measured_compounds)
    }

    /// The made rows that are written with fractions.
    pub fn mixed(&self) -> impl Iterator<Item = &Reduced> {
        self.doped.iter().chain(&self.measured)
    }

    /// Sorts the measured compounds into the made and the mixed rows, and drops the junk.
    pub fn clean(&mut self) {
        let mut seen = Seen::default();
        seen.extend(&self.made);
        for row in self.measured_compounds.drain(..).filter(|row| seen.insert(row)) {
            // Tables of properties write any alloy or film of two elements as AB.
            let (elements, metals) =
                (row.counts().len(), row.counts().iter().all(|s| is_metal(s.0)));
            let is_alloy = elements == 2 || metals && elements > 3;
            if is_alloy { &mut self.measured } else { &mut self.made }.push(row);
        }
        self.made.retain(|row| !is_junk(row, 0.0));
        let mut seen = Seen::default();
        for list in [&mut self.doped, &mut self.measured] {
            list.retain(|row| seen.insert(row) && !is_junk(row, NOMINAL_OXYGEN));
        }
    }

    /// The rows to train on, and a benchmark made from the rest.
    pub fn split(&self, seed: u64) -> (Self, Benchmark) {
        let rng = &mut Random::seed_from_u64(seed);
        let mut tenth = |rows: &[Reduced]| -> Vec<Reduced> {
            rows.sample(rng, rows.len() / HELD_OUT as usize).cloned().collect()
        };
        let (made, theoretical) = (tenth(&self.made), tenth(&self.theoretical));
        // A doping series is held out whole, since its members give each other away.
        let is_held = |row: &&Reduced| {
            let system = context::system(row.counts().iter().map(|slot| slot.0));
            system.wrapping_add(seed).is_multiple_of(HELD_OUT.into())
        };
        let [doped, measured, measured_compounds] =
            [&self.doped, &self.measured, &self.measured_compounds]
                .map(|rows| rows.iter().filter(is_held).cloned().collect());
        let held =
            Self { made, doped, measured, measured_compounds, theoretical, ..Self::default() };
        let decoys = Decoys::new(self);
        let mut benchmark = Benchmark::like_reference(&held, &decoys, rng);
        benchmark.add_beyond_reference(&held, &decoys, rng);
        let mut rest = self.clone();
        rest.withhold(held.listed().chain(&held.theoretical).chain(benchmark.rows()));
        (rest, benchmark)
    }
}

/// Whether a row has the two to four elements that the paper covers.
pub fn is_in_paper_domain(row: &Reduced) -> bool {
    (2..=4).contains(&row.counts().len())
}
