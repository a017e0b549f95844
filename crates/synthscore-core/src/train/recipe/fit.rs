//! Fits the networks that rank the sets and give the firing.

use ndarray::{Array2, ArrayView2, s};
use rand::prelude::*;
use rayon::prelude::*;
use serde::Serialize;

use super::examples::{Choices, Examples, Firings};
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
        knob,
        model::{Fitted, Networks, softmax},
    },
    train::compositions::{Random, run::Run},
};

/// The share of temperatures that the interval is to hold.
const COVERAGE: f32 = QUANTILES[2] - QUANTILES[0];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ensemble {
    networks: u64,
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
                networks: knob("RN", 1.0) as u64,
                widths: [knob("RW", 64.0) as usize, 32],
                epochs: knob("RE", 3.0) as usize,
                rate: knob("RR", 4e-3),
                weight_decay: knob("RWD", 0.1),
                dropout: knob("RD", 0.0),
            },
            firing: Ensemble {
                networks: knob("FN", 2.0) as u64,
                widths: [knob("FW", 128.0) as usize, 64],
                epochs: knob("FE", 12.0) as usize,
                rate: knob("FR", 3e-3),
                weight_decay: knob("FWD", 0.1),
                dropout: knob("FD", 0.1),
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
    fn fit<L: Lesson>(self, lessons: &[L], run: Run) -> Vec<Network> {
        let [dense, sparse, outputs] = L::SHAPE;
        let layers = [(self.widths[0], Relu), (self.widths[1], Relu), (outputs, Identity)];
        let step = Step { rate: self.rate, weight_decay: self.weight_decay, dropout: self.dropout };
        let one = |number: u64| {
            let rng = &mut Random::seed_from_u64(run.seed.wrapping_add(number));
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
        };
        (0..self.networks).into_par_iter().map(one).collect()
    }
}

/// The stretch at which the interval holds its share of these temperatures.
fn stretch(conditions: &Conditions, spare: &[Firings]) -> f32 {
    let mut needs = Vec::new();
    for lesson in spare {
        for (outputs, firing) in conditions.outputs(&lesson.batch).into_iter().zip(&lesson.firings)
        {
            let [below, above] = conditions::margins(&outputs);
            let miss = firing.temperature.map(|temperature| temperature - outputs[1]);
            needs.extend(
                miss.map(|miss| ((miss / above).max(-miss / below), firing.weight.powi(2))),
            );
        }
    }
    needs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = COVERAGE * needs.iter().map(|own| own.1).sum::<f32>();
    let reached = needs.iter().find(|own| {
        left -= own.1;
        left <= 0.0
    });
    reached.map_or(1.0, |own| own.0)
}

impl Settings {
    pub fn fit(self, corpus: Corpus, run: Run) -> Fitted {
        let t = std::time::Instant::now();
        let examples = Examples::new(&corpus, run);
        let t1 = t.elapsed();
        let rankers = self.ranking.fit(&examples.choices, run);
        let t2 = t.elapsed();
        let mut conditions =
            Conditions { networks: self.firing.fit(&examples.firings, run), stretch: 1.0 };
        conditions.stretch = stretch(&conditions, &examples.spare);
        if knob("VAL", 0.0) > 0.0 {
            eprintln!("{t1:?} {t2:?} {:?} stretch {}", t.elapsed(), conditions.stretch);
        }
        Fitted::new(corpus, Networks { rankers, conditions })
    }
}
