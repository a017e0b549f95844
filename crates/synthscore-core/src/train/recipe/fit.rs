//! Fits the networks that rank the sets and give the firing.

use ndarray::{Array2, ArrayView2, s};
use rand::prelude::*;
use rayon::prelude::*;
use serde::Serialize;

use super::examples::{Choices, Examples, Firing, Firings};
use crate::{
    ml::network::{
        Activation::{Identity, Relu},
        Batch, Network,
        learn::{Adam, Step},
    },
    recipe::{
        candidates,
        conditions::{self, Conditions, QUANTILES},
        corpus::Corpus,
        model::{Fitted, Networks, softmax},
    },
    train::compositions::{Random, run::Run},
};

/// The share of temperatures that the interval is to hold.
const COVERAGE: f32 = QUANTILES[2] - QUANTILES[0];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ensemble {
    networks: usize,
    widths: [usize; 2],
    epochs: usize,
    rate: f32,
    weight_decay: f32,
    dropout: f32,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Settings {
    ranking: Ensemble,
    firing: Ensemble,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            ranking: Ensemble {
                networks: 2,
                widths: [64, 32],
                epochs: 4,
                rate: 4e-3,
                weight_decay: 1.5,
                dropout: 0.1,
            },
            firing: Ensemble {
                networks: 6,
                widths: [128, 64],
                epochs: 6,
                rate: 3e-3,
                weight_decay: 1.0,
                dropout: 0.3,
            },
        }
    }
}

/// A batch, and the gradient of its loss for each output.
trait Lesson: Sync {
    /// The dense inputs, the sparse inputs and the outputs.
    const SHAPE: [usize; 3];
    fn batch(&self) -> &Batch;
    fn gradient(&self, outputs: ArrayView2<f32>) -> Array2<f32>;
}

/// Cross-entropy over each target's candidates.
impl Lesson for Choices {
    const SHAPE: [usize; 3] = [candidates::DENSE, candidates::SPARSE, 1];

    fn batch(&self) -> &Batch {
        &self.batch
    }

    fn gradient(&self, outputs: ArrayView2<f32>) -> Array2<f32> {
        let (mut gradient, mut start) = (Array2::zeros(outputs.dim()), 0);
        for &(count, weight) in &self.targets {
            let chances = softmax((start..start + count).map(|at| outputs[[at, 0]]));
            for (at, chance) in (start..).zip(chances) {
                gradient[[at, 0]] = weight * (chance - self.shares[at]) / self.targets.len() as f32;
            }
            start += count;
        }
        gradient
    }
}

/// The pinball loss of each quantile, and cross-entropy over the atmospheres.
impl Lesson for Firings {
    const SHAPE: [usize; 3] = [conditions::DENSE, conditions::SPARSE, conditions::OUTPUTS];

    fn batch(&self) -> &Batch {
        &self.batch
    }

    fn gradient(&self, outputs: ArrayView2<f32>) -> Array2<f32> {
        let mut gradient = Array2::zeros(outputs.dim());
        for (row, firing) in self.firings.iter().enumerate() {
            let weight = firing.weight / self.firings.len() as f32;
            if let Some(temperature) = firing.temperature {
                for (at, quantile) in QUANTILES.into_iter().enumerate() {
                    gradient[[row, at]] =
                        weight * (f32::from(outputs[[row, at]] > temperature) - quantile);
                }
            }
            if let Some(atmosphere) = firing.atmosphere {
                let logits = outputs.slice(s![row, QUANTILES.len()..]);
                for (at, chance) in softmax(logits.iter().copied()).enumerate() {
                    gradient[[row, QUANTILES.len() + at]] =
                        0.3 * weight * (chance - f32::from(at == atmosphere));
                }
            }
        }
        gradient
    }
}

impl Ensemble {
    /// The ensemble's network with this number.
    fn fit<L: Lesson>(self, number: usize, lessons: &[&L], run: Run) -> Network {
        let [dense, sparse, outputs] = L::SHAPE;
        let layers = [(self.widths[0], Relu), (self.widths[1], Relu), (outputs, Identity)];
        let step = Step { rate: self.rate, weight_decay: self.weight_decay, dropout: self.dropout };
        let rng = &mut Random::seed_from_u64(run.seed.wrapping_add(number as u64));
        let mut network = Network::random(dense, sparse, &layers, rng);
        let (mut adam, mut queue) = (Adam::new(&network), Vec::<&L>::new());
        for done in run.steps((self.epochs * lessons.len()) as f32) {
            if queue.is_empty() {
                queue.extend(lessons);
                queue.shuffle(rng);
            }
            let Some(lesson) = queue.pop() else { break };
            adam.learn(&mut network, lesson.batch(), step.scheduled(done), rng, |outputs| {
                lesson.gradient(outputs)
            });
        }
        network
    }

    /// Each network goes without one fold of systems, and the interval is sized on those.
    fn fit_conditions(self, examples: &Examples, run: Run) -> Conditions {
        let one = |number: usize| {
            let others = examples.firings.iter().enumerate().filter(|own| own.0 != number);
            let lessons: Vec<_> = others.flat_map(|own| own.1.iter().flatten()).collect();
            Conditions { networks: vec![self.fit(number, &lessons, run)], stretch: 1.0 }
        };
        let singles: Vec<_> = (0..self.networks).into_par_iter().map(one).collect();
        let unseen = singles.iter().zip(&examples.firings);
        let unseen =
            unseen.flat_map(|(single, [fold, _])| fold.iter().map(move |lesson| (single, lesson)));
        let mut needs: Vec<_> =
            unseen.flat_map(|(single, lesson)| stretches(single, lesson)).collect();
        needs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Conditions {
            stretch: conditions::quantile(&needs, COVERAGE).unwrap_or(1.0),
            networks: singles.into_iter().flat_map(|single| single.networks).collect(),
        }
    }
}

/// For each temperature, the stretch at which the interval would reach it, and its weight.
fn stretches(conditions: &Conditions, lesson: &Firings) -> Vec<(f32, f32)> {
    let stretch = |(outputs, firing): ([f32; conditions::OUTPUTS], &Firing)| {
        let ([below, above], miss) =
            (conditions::margins(&outputs), firing.temperature? - outputs[1]);
        Some(((miss / above).max(-miss / below), firing.share))
    };
    conditions.outputs(&lesson.batch).into_iter().zip(&lesson.firings).filter_map(stretch).collect()
}

impl Settings {
    pub fn fit(self, corpus: Corpus, run: Run) -> Fitted {
        let examples = Examples::new(&corpus, run);
        let choices: Vec<_> = examples.choices.iter().collect();
        let ranker = |number| self.ranking.fit(number, &choices, run);
        let rankers = (0..self.ranking.networks).into_par_iter().map(ranker).collect();
        let conditions = self.firing.fit_conditions(&examples, run);
        Fitted::new(corpus, Networks { rankers, conditions })
    }
}
