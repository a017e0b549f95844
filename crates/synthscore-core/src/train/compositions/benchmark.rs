//! Held-out rows, set against rows that are not known to be made.

use synthscore_chem::composition::Reduced;

use super::{
    Random,
    corpus::{Corpus, Seen, is_in_paper_domain},
    decoys::{Change, Decoys, Draw},
};
use crate::{scoring::composition::CompositionModel, train::metrics::PrecisionRecall};

/// The set that the paper measures on.
pub const PAPER_SET: &str = "random20";
pub const BENCHMARK_SETS: [&str; 5] = [PAPER_SET, "random10", "pattern", "swap", "theoretical"];
/// Decoys for each made row in the paper, and in the benchmark.
pub const DECOYS_EACH: usize = 20;
const DOPED_DECOYS_EACH: usize = 5;

pub struct Set {
    pub name: String,
    pub made: Vec<Reduced>,
    pub others: Vec<Reduced>,
}

impl Set {
    /// Each row's score, and whether it was made.
    pub fn scored(&self, score: impl Fn(&[Reduced]) -> Vec<f64>) -> Vec<(f64, bool)> {
        let labelled = |rows, made| score(rows).into_iter().map(move |score| (score, made));
        labelled(&self.made, true).chain(labelled(&self.others, false)).collect()
    }

    pub fn curve(&self, model: &CompositionModel) -> PrecisionRecall {
        PrecisionRecall::new(self.scored(|rows| model.synthesizability(rows)))
    }
}

#[derive(Default)]
pub struct Benchmark(pub Vec<Set>);

impl Benchmark {
    /// The benchmark's five sets, generated afresh from other rows.
    pub fn like_reference(held: &Corpus, decoys: &Decoys, rng: &mut Random) -> Self {
        let mut benchmark = Self::default();
        let made = sized(&held.made, true);
        for (name, change) in [
            (PAPER_SET, Change::Random(20)),
            ("random10", Change::Random(10)),
            ("pattern", Change::Pattern),
            ("swap", Change::Swap),
        ] {
            let generate = |row: &_| decoys.generate(row, change, Draw::Prevalent, rng);
            benchmark.add(name, &made, distinct(&made, DECOYS_EACH, generate));
        }
        let mut theoretical = sized(&held.theoretical, true);
        theoretical.truncate(made.len());
        benchmark.add("theoretical", &made, theoretical);
        benchmark
    }

    /// Adds what the benchmark lacks: doped formulas, five or more elements, and measured rows.
    pub fn add_beyond_reference(&mut self, held: &Corpus, decoys: &Decoys, rng: &mut Random) {
        let generate = |row: &_| decoys.generate(row, Change::Cations, Draw::Doped, rng);
        self.add("doped", &held.doped, distinct(&held.doped, DOPED_DECOYS_EACH, generate));
        let made = sized(&held.made, false);
        for (name, change) in [
            ("large_random20", Change::Random(20)),
            ("large_pattern", Change::Pattern),
            ("large_swap", Change::Swap),
        ] {
            let generate = |row: &_| decoys.generate(row, change, Draw::Prevalent, rng);
            self.add(name, &made, distinct(&made, DECOYS_EACH, generate));
        }
        let measured = [&held.measured[..], &held.measured_compounds].concat();
        let generate = |row: &_| decoys.generate(row, Change::Cations, Draw::Prevalent, rng);
        self.add("measured", &measured, distinct(&measured, DOPED_DECOYS_EACH, generate));
    }

    /// A set without both kinds of row measures nothing, and is left out.
    pub fn add(&mut self, name: &str, made: &[Reduced], others: Vec<Reduced>) {
        if !made.is_empty() && !others.is_empty() {
            self.0.push(Set { name: name.into(), made: made.to_vec(), others });
        }
    }

    pub fn get(&self, name: &str) -> Option<&Set> {
        self.0.iter().find(|set| set.name == name)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Reduced> {
        self.0.iter().flat_map(|set| set.made.iter().chain(&set.others))
    }
}

fn sized(rows: &[Reduced], small: bool) -> Vec<Reduced> {
    rows.iter().filter(|row| is_in_paper_domain(row) == small).cloned().collect()
}

/// `each` times as many decoys as parents, all different, unless the generator runs dry.
fn distinct(
    parents: &[Reduced],
    each: usize,
    generate: impl FnMut(&Reduced) -> Option<Reduced>,
) -> Vec<Reduced> {
    let (mut seen, wanted) = (Seen::default(), each * parents.len());
    let decoys = parents.iter().cycle().take(5 * wanted).filter_map(generate);
    decoys.filter(|decoy| seen.insert(decoy)).take(wanted).collect()
}
