//! Fits the network that judges readings. A row's label belongs to its best reading.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use rand::prelude::*;
use serde::Serialize;
use synthscore_chem::composition::Reduced;

use super::{
    Random,
    corpus::Corpus,
    decoys::{Change, Decoys, Draw},
    lines::Lines,
    run::{Run, one_of},
    sharing::{Sharing, system},
};
use crate::{
    ml::network::{
        Activation::{Identity, Relu},
        Batch, Network,
        learn::{Adam, Step},
        sigmoid,
    },
    scoring::composition::{
        mixture::{
            MixtureModel, Reader, inputs,
            known::Known,
            layout::{Layout, Mix},
            rules::Mixing,
            shares::made_end_members,
        },
        model::CHUNK,
        plus::{catalogue::Catalogue, compound::CompoundModel},
    },
};

/// A batch takes its mixed rows from one fold of chemical systems, and what is known to share a
/// site from the others, so that no row vouches for itself.
const FOLDS: u64 = 8;
/// The label of a made compound with a usual dopant.
const DOPED: f32 = 0.95;
/// Steps are counted as if a batch held this many made compounds.
const MADE_A_BATCH: f32 = 200.0;

/// Where an example starts.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// A mixed composition that was made.
    Mixed,
    Compound,
    /// A compound or an element, doped lightly.
    Doped,
    Theoretical,
    Solution(Mixing),
    Alloy(Mixing),
    DiluteAlloy,
    Disordered,
    Deficient,
}

/// How many of what go into one batch. A changed example is a decoy.
type Portion = (usize, Source, Option<(Change, Draw)>);

#[rustfmt::skip]
const BATCH: [Portion; 23] = [
    (170, Source::Mixed, None),
    (20, Source::Doped, None),
    (44, Source::Solution(Mixing::Complete), None),
    (18, Source::Alloy(Mixing::Complete), None),
    (30, Source::Solution(Mixing::Immiscible), None),
    (12, Source::Alloy(Mixing::Immiscible), None),
    (12, Source::DiluteAlloy, None),
    (16, Source::Disordered, None),
    (30, Source::Deficient, None),
    (40, Source::Theoretical, None),
    (55, Source::Mixed, Some((Change::Cations, Draw::Doped))),
    (30, Source::Mixed, Some((Change::Cations, Draw::Prevalent))),
    (20, Source::Mixed, Some((Change::Swap, Draw::Prevalent))),
    (8, Source::Mixed, Some((Change::Swap, Draw::Uniform))),
    (50, Source::Mixed, Some((Change::Stuffed, Draw::Prevalent))),
    (12, Source::Mixed, Some((Change::Anions, Draw::Prevalent))),
    (8, Source::Compound, Some((Change::Anions, Draw::Prevalent))),
    (14, Source::Compound, Some((Change::Ratio, Draw::Prevalent))),
    (80, Source::Compound, Some((Change::Random(20), Draw::Prevalent))),
    (50, Source::Compound, Some((Change::Random(10), Draw::Prevalent))),
    (10, Source::Compound, Some((Change::Random(20), Draw::Uniform))),
    (40, Source::Compound, Some((Change::Pattern, Draw::Prevalent))),
    (100, Source::Compound, Some((Change::Swap, Draw::Prevalent))),
];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Settings {
    pub hidden: [usize; 2],
    pub rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    pub epochs: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { hidden: [64, 32], rate: 5e-3, weight_decay: 0.1, dropout: 0.05, epochs: 14.0 }
    }
}

impl Settings {
    pub fn varied(self, rng: &mut Random) -> Self {
        Self {
            hidden: [one_of(rng, [48, 64, 96]), one_of(rng, [16, 32, 48])],
            rate: one_of(rng, [2.5e-3, 5e-3, 1e-2]),
            weight_decay: one_of(rng, [0.03, 0.1, 0.3]),
            ..self
        }
    }

    pub fn fit(&self, corpus: &Corpus, compounds: &CompoundModel, run: Run) -> MixtureModel {
        let (rng, catalogue) = (&mut run.random(), &compounds.precedents.catalogue);
        let scores = corpus.made.chunks(CHUNK).flat_map(|chunk| compounds.scores(chunk.iter()));
        let scored: Vec<_> = corpus.made.iter().zip(scores).collect();
        let known = Known::new(scored.iter().copied());
        let mut mixed: Vec<_> = corpus.mixed().collect();
        mixed.sort_by_cached_key(|row| (system(row) % FOLDS, system(row)));
        let sharing = Sharing::new(&mixed, &known, catalogue);
        let fold = |fold| {
            let start = |fold| mixed.partition_point(|row| system(row) % FOLDS < fold);
            let rows = &mixed[start(fold)..start(fold + 1)];
            let systems: Vec<_> = rows.chunk_by(|a, b| system(a) == system(b)).collect();
            // Some hosts are hidden too, since those of a new material are not always listed.
            let shown = scored.iter().zip(0..).filter(|host| host.1 % FOLDS != fold);
            let known = Known::new(shown.map(|host| *host.0));
            (rows, systems, known, sharing.exchanges(catalogue, |system| system % FOLDS != fold))
        };
        let folds: Vec<_> = (0..FOLDS).map(fold).collect();
        let (decoys, lines) = (&Decoys::new(corpus), &Lines::new(corpus, catalogue));

        let [wide, narrow] = self.hidden;
        let widths = [(wide, Relu), (narrow, Relu), (1, Identity)];
        let mut network = Network::random(inputs::DENSE, inputs::SPARSE, &widths, rng);
        let mut adam = Adam::new(&network);
        let step = Step { rate: self.rate, weight_decay: self.weight_decay, dropout: self.dropout };
        let steps = run.steps(self.epochs * corpus.made.len() as f32 / MADE_A_BATCH);
        for (done, (rows, systems, known, exchanges)) in steps.zip(folds.iter().cycle()) {
            let reader = Reader { known, exchanges };
            let examples = Examples { corpus, catalogue, decoys, lines, reader, rows, systems };
            let (batch, labels) = examples.batch(rng);
            if !batch.is_empty() {
                let loss = |output: ArrayView2<f32>| labels.gradient(output);
                adam.learn(&mut network, &batch, step.scheduled(done), rng, loss);
            }
        }
        MixtureModel { exchanges: sharing.exchanges(catalogue, |_| true), known, network }
    }
}

struct Examples<'a> {
    corpus: &'a Corpus,
    catalogue: &'a Catalogue,
    decoys: &'a Decoys<'a>,
    lines: &'a Lines<'a>,
    reader: Reader<'a>,
    /// The mixed rows of this fold, and the same by chemical system.
    rows: &'a [&'a Reduced],
    systems: &'a [&'a [&'a Reduced]],
}

impl Examples<'_> {
    fn batch(&self, rng: &mut Random) -> (Batch, Labels) {
        let (mut batch, mut labels) = (Batch::default(), Labels::default());
        for (count, source, change) in BATCH {
            for (row, label) in (0..count).filter_map(|_| self.example(source, change, rng)) {
                let (start, layouts) = (batch.len(), self.reader.layouts(&row));
                if label == 0.0 && layouts.iter().any(|layout| self.is_solution(layout)) {
                    continue;
                }
                for layout in &layouts {
                    self.reader.push(layout, &mut batch);
                    labels.weights.push(layout.reading.weight);
                }
                labels.rows.push((start..batch.len(), label));
            }
        }
        (batch, labels)
    }

    /// Whether a decoy happens to be made compounds that mix, and so is no decoy.
    fn is_solution(&self, layout: &Layout) -> bool {
        let mut mixes = layout.misfit < 1e-3 && layout.additions == 0;
        layout.each_mix(|Mix { elements: [a, b], site, .. }| {
            mixes = mixes
                && layout.setting(site).mixing(a, b, self.reader.exchanges)
                    == Some(Mixing::Complete);
        });
        let made =
            || made_end_members(layout, self.reader.known).into_iter().map(|host| host.share);
        mixes && made().sum::<f64>() > 0.999
    }

    fn example(
        &self,
        source: Source,
        change: Option<(Change, Draw)>,
        rng: &mut Random,
    ) -> Option<(Reduced, f32)> {
        let (Corpus { made, theoretical, withheld, .. }, exchanges) =
            (self.corpus, self.reader.exchanges);
        let (row, label) = match source {
            // Mostly by system, since a few superconductors have hundreds of rows each.
            Source::Mixed if rng.random_bool(0.3) => ((*self.rows.choose(rng)?).clone(), 1.0),
            Source::Mixed => ((*self.systems.choose(rng)?.choose(rng)?).clone(), 1.0),
            Source::Compound => (made.choose(rng)?.clone(), 1.0),
            Source::Doped => {
                let mut host = made.choose(rng)?.clone();
                if rng.random_bool(0.15) {
                    host = Reduced::from_counts([*host.counts().choose(rng)?]);
                }
                (self.decoys.dope(&host, self.catalogue, rng)?, DOPED)
            }
            Source::Theoretical => (theoretical.choose(rng)?.clone(), 0.0),
            Source::Solution(mixing) => self.lines.solution(mixing, exchanges, rng)?,
            Source::Alloy(mixing) => self.lines.alloy(mixing, exchanges, rng)?,
            Source::DiluteAlloy => self.lines.dilute_alloy(rng)?,
            Source::Disordered => self.lines.disordered(self.reader.known, exchanges, rng)?,
            Source::Deficient => self.lines.deficient(rng)?,
        };
        match change {
            Some((change, draw)) => Some((self.decoys.generate(&row, change, draw, rng)?, 0.0)),
            None => (!withheld.contains(&row)).then_some((row, label)),
        }
    }
}

#[derive(Default)]
struct Labels {
    /// The readings of each row in the batch, and the row's label from 0 to 1.
    rows: Vec<(Range<usize>, f32)>,
    /// The weight of each reading.
    weights: Vec<f32>,
}

impl Labels {
    /// Of cross-entropy. A row scores as its best reading does, so only that one is drawn up to
    /// the label, while every reading above the label is drawn down.
    fn gradient(&self, output: ArrayView2<f32>) -> Array2<f32> {
        let mut gradient = Array2::zeros(output.dim());
        let chances: Vec<_> = output.iter().map(|&logit| sigmoid(logit)).collect();
        for (readings, label) in &self.rows {
            let score = |at: usize| chances[at] * self.weights[at];
            let best = readings.clone().max_by(|&a, &b| score(a).total_cmp(&score(b)));
            for at in readings.clone().filter(|&at| Some(at) == best || chances[at] > *label) {
                gradient[[at, 0]] =
                    self.weights[at] * (chances[at] - label) / self.rows.len() as f32;
            }
        }
        gradient
    }
}
