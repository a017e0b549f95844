//! Fits the network of compounds: made rows against six kinds of others, with cross-fitted analogues.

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
};
use crate::{
    ml::network::{
        learn::Step,
        set::{SetBatch, SetLearner, SetNetwork},
    },
    scoring::composition::mixture::{exchange::Exchanges, rules::Mixing},
    scoring::composition::plus::{
        catalogue::Catalogue,
        compound::{CompoundModel, Precedents, SHAPE, may_be_compound},
        motifs::Motifs,
        odds::KINDS,
    },
};

/// A batch takes its made rows from one fold and its analogues from the others, so that no row
/// sees itself.
const FOLDS: usize = 20;

/// The network's outputs.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Made,
    Random,
    Pattern,
    Swap,
    Ratio,
    Theoretical,
    Impossible,
}

/// The score is the chance of "made" among candidates with these shares of each [`Kind`].
const MIX: [f32; KINDS] = [1.0, 1.35, 0.16, 0.33, 0.05, 0.2, 0.05];
/// Added to the logit of a kind that the data has none of.
const NEVER: f32 = -50.0;

/// Where an example starts.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// A compound that the batch's catalogue lacks.
    Unseen,
    /// Such a compound, or at times one that the catalogue holds, as when a user varies a known one.
    Parent,
    /// Any compound.
    Listed,
    /// A mixed composition that was made.
    Mixed,
    /// Two compounds, or two elements, that do not mix.
    Immiscible,
    ImmiscibleElements,
    Theoretical,
}

const MADE_A_BATCH: usize = 96;

/// How many of what go into one batch.
type Portion = (usize, Kind, Source, Option<(Change, Draw)>);

#[rustfmt::skip]
const BATCH: [Portion; 22] = [
    (MADE_A_BATCH, Kind::Made, Source::Unseen, None),
    (48, Kind::Random, Source::Unseen, Some((Change::Random(20), Draw::Prevalent))),
    (24, Kind::Random, Source::Unseen, Some((Change::Random(10), Draw::Prevalent))),
    (6, Kind::Random, Source::Unseen, Some((Change::Random(20), Draw::Uniform))),
    (48, Kind::Pattern, Source::Unseen, Some((Change::Pattern, Draw::Prevalent))),
    (8, Kind::Pattern, Source::Unseen, Some((Change::Pattern, Draw::Uniform))),
    (256, Kind::Swap, Source::Parent, Some((Change::Swap, Draw::Prevalent))),
    (8, Kind::Swap, Source::Parent, Some((Change::Swap, Draw::Uniform))),
    (28, Kind::Ratio, Source::Unseen, Some((Change::Ratio, Draw::Prevalent))),
    (16, Kind::Ratio, Source::Listed, Some((Change::Ratio, Draw::Prevalent))),
    (10, Kind::Ratio, Source::Listed, Some((Change::Amounts(8), Draw::Prevalent))),
    (10, Kind::Ratio, Source::Listed, Some((Change::Amounts(20), Draw::Prevalent))),
    (8, Kind::Ratio, Source::Mixed, Some((Change::Amounts(8), Draw::Prevalent))),
    (6, Kind::Ratio, Source::Listed, Some((Change::Amounts(99), Draw::Prevalent))),
    (4, Kind::Random, Source::Unseen, Some((Change::Random(99), Draw::Prevalent))),
    (24, Kind::Impossible, Source::Immiscible, None),
    (8, Kind::Impossible, Source::ImmiscibleElements, None),
    (64, Kind::Theoretical, Source::Theoretical, None),
    (6, Kind::Impossible, Source::Listed, Some((Change::Anions, Draw::Prevalent))),
    (16, Kind::Impossible, Source::Mixed, Some((Change::Stuffed, Draw::Prevalent))),
    (24, Kind::Impossible, Source::Mixed, Some((Change::Cations, Draw::Doped))),
    (6, Kind::Impossible, Source::Mixed, Some((Change::Swap, Draw::Uniform))),
];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Settings {
    pub member: [usize; 2],
    pub head: [usize; 2],
    pub rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    /// The share of swaps whose parent is in the catalogue.
    pub seen_parents: f64,
    /// Passes over the made rows.
    pub epochs: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            member: [64, 64],
            head: [64, 32],
            rate: 4e-3,
            weight_decay: 0.25,
            dropout: 0.1,
            seen_parents: 0.12,
            epochs: 32.0,
        }
    }
}

impl Settings {
    pub fn varied(self, rng: &mut Random) -> Self {
        Self {
            member: [one_of(rng, [64, 96, 128]), one_of(rng, [32, 64, 96])],
            head: [one_of(rng, [64, 96, 128]), one_of(rng, [32, 48, 64])],
            rate: one_of(rng, [2e-3, 4e-3, 8e-3]),
            weight_decay: one_of(rng, [0.03, 0.1, 0.3]),
            dropout: one_of(rng, [0.0, 0.1, 0.2]),
            ..self
        }
    }

    pub fn fit(&self, corpus: &Corpus, run: Run) -> CompoundModel {
        let rng = &mut run.random();
        let mut made: Vec<_> = corpus.made.iter().collect();
        made.shuffle(rng);
        let folds: Vec<_> = made.chunks(made.len().div_ceil(FOLDS)).collect();
        let without = |fold| {
            let others = folds.iter().enumerate().filter(|&(other, _)| other != fold);
            let rows = others.flat_map(|(_, rows)| rows.iter().copied());
            Precedents { catalogue: Catalogue::new(rows.clone(), &[]), motifs: Motifs::new(rows) }
        };
        let steps = run.steps(self.epochs * made.len() as f32 / MADE_A_BATCH as f32);
        let precedents: Vec<_> = (0..folds.len()).map(without).collect();
        let (decoys, mixed) = (&Decoys::new(corpus), &corpus.mixed().collect::<Vec<_>>());
        let catalogue = Catalogue::new(&corpus.made, &corpus.mixed().cloned().collect::<Vec<_>>());
        // No pair is taken as known to share a site, so the rules spare none for it.
        let (lines, exchanges) =
            (&Lines::new(corpus, &catalogue), &Exchanges::new(&catalogue, |_, _| 0.0));
        let network = SetNetwork::random(SHAPE, &self.member, &self.head, rng);
        let mut learner = SetLearner::new(network);
        let step = Step { rate: self.rate, weight_decay: self.weight_decay, dropout: self.dropout };
        let mut seen = [0.0f32; KINDS];
        for (done, (&unseen, precedents)) in steps.zip(folds.iter().zip(&precedents).cycle()) {
            let examples = Examples {
                settings: self,
                corpus,
                decoys,
                lines,
                exchanges,
                unseen,
                mixed,
                precedents,
            };
            let (batch, kinds) = examples.batch(rng);
            kinds.iter().for_each(|&kind| seen[kind as usize] += 1.0);
            learner.learn(&batch, step.scheduled(done), rng, |output| gradient(output, &kinds));
        }
        let mut network = learner.network;
        // From each kind's share of the examples to its share in the mix that the score is for.
        let shift =
            |(seen, share): (&f32, f32)| if *seen > 0.0 { (share / seen).ln() } else { NEVER };
        network.shift_outputs(&seen.iter().zip(MIX).map(shift).collect::<Vec<_>>());
        CompoundModel {
            precedents: Precedents { catalogue, motifs: Motifs::new(&corpus.made) },
            network,
        }
    }
}

struct Examples<'a> {
    settings: &'a Settings,
    corpus: &'a Corpus,
    decoys: &'a Decoys<'a>,
    lines: &'a Lines<'a>,
    exchanges: &'a Exchanges,
    unseen: &'a [&'a Reduced],
    mixed: &'a [&'a Reduced],
    precedents: &'a Precedents,
}

impl Examples<'_> {
    fn batch(&self, rng: &mut Random) -> (SetBatch, Vec<Kind>) {
        let (mut batch, mut kinds) = (SetBatch::default(), Vec::new());
        for (count, kind, source, change) in BATCH {
            for example in (0..count).filter_map(|_| self.example(source, change, rng)) {
                self.precedents.push(std::iter::once(&example), &mut batch);
                kinds.push(kind);
            }
        }
        (batch, kinds)
    }

    /// Some points between immiscible compounds are compounds themselves, such as BaMgF4.
    fn unlisted(&self, line: Option<(Reduced, f32)>) -> Option<Reduced> {
        line.map(|line| line.0).filter(|row| self.decoys.is_free(row))
    }

    fn example(
        &self,
        source: Source,
        change: Option<(Change, Draw)>,
        rng: &mut Random,
    ) -> Option<Reduced> {
        let Corpus { made, theoretical, .. } = self.corpus;
        let start = match source {
            Source::Parent if rng.random_bool(self.settings.seen_parents) => made.choose(rng)?,
            Source::Unseen | Source::Parent => self.unseen.choose(rng)?,
            Source::Listed => made.choose(rng)?,
            Source::Mixed => self.mixed.choose(rng)?,
            Source::Immiscible => &self.unlisted(self.lines.split_binary(self.exchanges, rng))?,
            Source::ImmiscibleElements => {
                &self.unlisted(self.lines.alloy(Mixing::Immiscible, self.exchanges, rng))?
            }
            Source::Theoretical => theoretical.choose(rng)?,
        };
        let example = match change {
            Some((change, draw)) => self.decoys.generate(start, change, draw, rng)?,
            None if source == Source::Unseen && self.decoys.loses_a_neighbour(start, rng) => {
                return None;
            }
            None => start.clone(),
        };
        may_be_compound(&example).then_some(example)
    }
}

/// Of the cross-entropy of "made" against the rest, plus half of that over all kinds.
fn gradient(output: ArrayView2<f32>, kinds: &[Kind]) -> Array2<f32> {
    let slopes = output.outer_iter().zip(kinds).map(|(logits, &kind)| {
        let top = logits.fold(f32::MIN, |top, &logit| top.max(logit));
        let odds: [f32; KINDS] = std::array::from_fn(|at| (logits[at] - top).max(-30.0).exp());
        let rest: f32 = odds[1..].iter().sum();
        std::array::from_fn(|at| {
            let (chance, own) = (odds[at] / (odds[0] + rest), f32::from(at == kind as usize));
            let side = if kind == Kind::Made || at == 0 { own } else { odds[at] / rest };
            (chance - side + 0.5 * (chance - own)) / kinds.len() as f32
        })
    });
    slopes.collect::<Vec<[f32; KINDS]>>().into()
}
