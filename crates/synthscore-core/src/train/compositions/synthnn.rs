//! The paper's recipe: a supervised stage, then one with Elkan and Noto's weights.

use anyhow::ensure;
use ndarray::{Array2, ArrayView2};
use rand::prelude::*;
use serde::Serialize;
use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    Method, Random, Summary,
    benchmark::{DECOYS_EACH, PAPER_SET},
    corpus::{Corpus, is_in_paper_domain},
    data::{Study, ensure_enough},
    decoys::{Change, Decoys, Draw},
    run::{Run, one_of},
};
use crate::{
    ml::network::{
        Activation::{Identity, Tanh},
        Batch, Network,
        learn::{Adam, Step},
        sigmoid,
    },
    scoring::composition::{
        CompositionModel,
        plus::odds::log_odds,
        published,
        synthnn::{Synthnn, atomic_fractions},
    },
    train::TrainOptions,
};

/// The largest generated coefficient, in the paper's text. The authors' examples stop at 10.
const MAX_COEFFICIENT: u32 = 20;
const MADE_A_BATCH: usize = 24;
/// One made row in this many is kept out of the first stage, to measure how it scores new ones.
const CALIBRATION: usize = 20;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Settings {
    pub embedding: usize,
    pub hidden: [usize; 2],
    pub rate: f32,
    pub decoys_each: usize,
    pub max_coefficient: u32,
    /// Passes over the made rows in each stage.
    pub epochs: [f32; 2],
}

impl Method for Settings {
    const ID: &str = "synthnn";
    const RECIPE: &str = "synthnn";

    fn prepare(study: &mut Study, options: &TrainOptions) -> anyhow::Result<Self> {
        let max_coefficient = options.max_coefficient.unwrap_or(MAX_COEFFICIENT);
        ensure!((2..=100).contains(&max_coefficient), "the largest coefficient is from 2 to 100");
        ensure_enough(usable(&study.all), "distinct compounds of two to four elements")?;
        Ok(Self {
            embedding: 30,
            hidden: [80, 40],
            rate: 5e-3,
            decoys_each: DECOYS_EACH,
            max_coefficient,
            epochs: [30.0, 10.0],
        })
    }

    fn is_judged_on(set: &str) -> bool {
        set == PAPER_SET
    }

    fn summary(corpus: &Corpus) -> Summary {
        Summary {
            description: "The SynthNN paper's recipe: a learned element embedding and two tanh layers.",
            domain: published::DOMAIN,
            training_data: format!("{} made compounds, against generated ones.", usable(corpus)),
            credit: &[],
        }
    }

    /// A draw from the paper's ranges.
    fn varied(self, rng: &mut Random) -> Self {
        Self {
            embedding: one_of(rng, [10, 20, 30, 40]),
            hidden: [(); 2].map(|()| one_of(rng, [30, 40, 50, 60, 80])),
            rate: one_of(rng, [2e-2, 5e-3, 2e-3, 5e-4, 2e-4]),
            decoys_each: one_of(rng, [5, 10, 20]),
            epochs: [one_of(rng, [10.0, 20.0, 30.0, 40.0, 50.0]), self.epochs[1]],
            ..self
        }
    }

    fn fit(&self, corpus: &Corpus, run: Run) -> CompositionModel {
        let rng = &mut run.random();
        let decoys = Decoys::new(corpus);
        let mut made: Vec<_> = corpus.made.iter().filter(|row| is_in_paper_domain(row)).collect();
        made.shuffle(rng);
        let (calibration, first) = made.split_at(made.len().div_ceil(CALIBRATION));
        let [wide, narrow] = self.hidden;
        let widths = [(self.embedding, Identity), (wide, Tanh), (narrow, Tanh), (2, Identity)];
        let mut network = Network::random(0, Element::COUNT, &widths, rng);
        let mut adam = Adam::new(&network);
        let step = Step { rate: self.rate, weight_decay: 0.01, dropout: 0.0 };
        let steps = self.epochs.map(|epochs| epochs * made.len() as f32 / MADE_A_BATCH as f32);
        let [supervised, weighted] = steps.map(|steps| run.steps(steps));

        for done in supervised {
            let batch = self.batch(first, &decoys, rng);
            let loss = |output: ArrayView2<f32>| gradient(output, |_| 0.0);
            adam.learn(&mut network, &batch, step.scheduled(done), rng, loss);
        }

        // The chance that a composition which can be made is listed is the mean score of listed ones.
        let labeller = network.clone();
        let listed = chances(&labeller, &atomic_fractions(calibration.iter().copied()));
        let listed = listed.iter().sum::<f32>() / listed.len() as f32;
        let step = Step { rate: self.rate / 4.0, ..step };
        for done in weighted {
            let batch = self.batch(&made, &decoys, rng);
            let chances = chances(&labeller, &batch);
            let loss =
                |output: ArrayView2<f32>| gradient(output, |row| weight(chances[row], listed));
            adam.learn(&mut network, &batch, step.scheduled(done), rng, loss);
        }
        CompositionModel::new(Synthnn(network))
    }
}

impl Settings {
    /// Made rows, then fresh decoys.
    fn batch(&self, made: &[&Reduced], decoys: &Decoys, rng: &mut Random) -> Batch {
        let mut rows = Vec::with_capacity(MADE_A_BATCH * (1 + self.decoys_each));
        rows.extend((0..MADE_A_BATCH).filter_map(|_| made.choose(rng)).map(|&row| row.clone()));
        let change = Change::Random(self.max_coefficient);
        for parent in (0..MADE_A_BATCH).cycle().take(MADE_A_BATCH * self.decoys_each) {
            rows.extend(decoys.generate(&rows[parent], change, Draw::Prevalent, rng));
        }
        atomic_fractions(&rows)
    }
}

fn usable(corpus: &Corpus) -> usize {
    corpus.made.iter().filter(|row| is_in_paper_domain(row)).count()
}

fn chances(network: &Network, batch: &Batch) -> Vec<f32> {
    network.forward(batch).output().outer_iter().map(|row| sigmoid(log_odds(row))).collect()
}

/// Elkan and Noto's chance that an unlisted composition can be made, from its first-stage score.
fn weight(score: f32, listed: f32) -> f32 {
    ((1.0 - listed) / listed * score / (1.0 - score)).min(1.0)
}

/// Of cross-entropy. A decoy counts as made with weight `unlisted(row)`, and as not with the rest.
fn gradient(output: ArrayView2<f32>, unlisted: impl Fn(usize) -> f32) -> Array2<f32> {
    let slopes = output.outer_iter().enumerate().map(|(row, logits)| {
        let wanted = if row < MADE_A_BATCH { 1.0 } else { unlisted(row) };
        let slope = (sigmoid(log_odds(logits)) - wanted) / output.nrows() as f32;
        [slope, -slope]
    });
    slopes.collect::<Vec<_>>().into()
}
