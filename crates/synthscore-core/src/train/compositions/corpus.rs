//! What a model learns from, and the rows that are kept from it.

use rand::prelude::*;
use rustc_hash::FxHashSet;
use synthscore_chem::composition::Reduced;

use super::{Random, decoys::Decoys, exam::Exam};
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
    /// Computed, and not known to be made.
    pub theoretical: Vec<Reduced>,
    /// Never trained on, not even when a generated decoy happens to equal one.
    pub withheld: Seen,
}

impl Corpus {
    pub fn withhold<'a>(&mut self, rows: impl IntoIterator<Item = &'a Reduced>) {
        self.withheld.extend(rows);
        for list in [&mut self.made, &mut self.doped, &mut self.theoretical] {
            list.retain(|row| !self.withheld.contains(row));
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Reduced> {
        self.made.iter().chain(&self.doped).chain(&self.theoretical)
    }

    /// The rows to train on, and an exam made from the rest.
    pub fn split(&self, seed: u64) -> (Self, Exam) {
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
        let doped = self.doped.iter().filter(is_held).cloned().collect();
        let held = Self { made, doped, theoretical, withheld: Seen::default() };
        let decoys = Decoys::new(self);
        let mut exam = Exam::like_benchmark(&held, &decoys, rng);
        exam.add_beyond_benchmark(&held, &decoys, rng);
        let mut rest = self.clone();
        rest.withhold(held.rows().chain(exam.rows()));
        (rest, exam)
    }
}

/// Whether a row has the two to four elements that the paper covers.
pub fn is_in_paper_domain(row: &Reduced) -> bool {
    (2..=4).contains(&row.counts().len())
}
