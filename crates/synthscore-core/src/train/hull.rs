//! Fitting and measuring the regressor of energy above the hull.

use ndarray::{Array2, ArrayView2};
use rand::prelude::*;
use serde::Serialize;
use synthscore_chem::composition::Reduced;

use super::compositions::{
    Random,
    corpus::HELD_OUT,
    data::{Energy, Stability},
    exam::Set,
    run::{Run, one_of, search},
};
use crate::{
    ml::{
        artifact,
        card::{Card, OperatingPoint},
        network::{
            learn::Step,
            set::{SetLearner, SetNetwork},
        },
    },
    scoring::composition::{HullModel, describe::SHAPE, hull::inputs},
    train::{Figure, TrainOptions, metrics::PrecisionRecall},
};

/// The cut between stable and not, in eV/atom, at which the paper's surrogate did best.
const STABLE: f64 = 0.05;
const BATCH: usize = 256;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Settings {
    pub networks: usize,
    pub member: [usize; 2],
    pub head: [usize; 2],
    pub rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    pub epochs: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            networks: 5,
            member: [128, 96],
            head: [128, 64],
            rate: 5e-3,
            weight_decay: 0.05,
            dropout: 0.0,
            epochs: 40.0,
        }
    }
}

impl Settings {
    fn varied(self, rng: &mut Random) -> Self {
        Self {
            member: [one_of(rng, [96, 128, 192]), one_of(rng, [64, 96, 128])],
            head: [one_of(rng, [96, 128, 192]), one_of(rng, [32, 64])],
            rate: one_of(rng, [1.5e-3, 3e-3, 6e-3]),
            weight_decay: one_of(rng, [0.01, 0.05, 0.15]),
            dropout: one_of(rng, [0.0, 0.05]),
            ..self
        }
    }

    pub fn fit(&self, rows: &[Energy], run: Run) -> HullModel {
        let rng = &mut run.random();
        let step = Step { rate: self.rate, weight_decay: self.weight_decay, dropout: self.dropout };
        let steps = self.epochs * rows.len() as f32 / BATCH as f32;
        let runs: Vec<_> = (0..self.networks).map(|_| run.steps(steps)).collect();
        let mut rows: Vec<_> = rows.iter().collect();
        let (size, mut next) = (BATCH.min(rows.len()), rows.len());
        let fit = |steps| {
            let mut learner =
                SetLearner::new(SetNetwork::random(SHAPE, &self.member, &self.head, rng));
            for done in steps {
                if next + size > rows.len() {
                    rows.shuffle(rng);
                    next = 0;
                }
                let rows = &rows[next..][..size];
                next += size;
                let batch = inputs(rows.iter().map(|row| &row.composition));
                learner.learn(&batch, step.scheduled(done), rng, |output| gradient(output, rows));
            }
            learner.network
        };
        HullModel { networks: runs.into_iter().map(fit).collect() }
    }
}

/// Of the absolute error, rounded off near zero. Any output under zero is right for a stable row.
fn gradient(output: ArrayView2<f32>, rows: &[&Energy]) -> Array2<f32> {
    const ROUNDED: f32 = 0.01;
    Array2::from_shape_fn(output.dim(), |(row, _)| {
        let (output, wanted) = (output[[row, 0]], rows[row].ehull as f32);
        let miss = if wanted > 0.0 { output - wanted } else { output.max(0.0) };
        (miss / ROUNDED).clamp(-1.0, 1.0) / rows.len() as f32
    })
}

/// The estimate and the true energy of each row.
fn estimates(model: &HullModel, rows: &[Energy]) -> Vec<(f64, f64)> {
    let compositions: Vec<Reduced> = rows.iter().map(|row| row.composition.clone()).collect();
    model.ehull(&compositions).into_iter().zip(rows.iter().map(|row| row.ehull)).collect()
}

fn mean_error(pairs: &[(f64, f64)]) -> f64 {
    pairs.iter().map(|(estimate, truth)| (estimate - truth).abs()).sum::<f64>() / pairs.len() as f64
}

pub fn error(model: &HullModel, rows: &[Energy]) -> f64 {
    mean_error(&estimates(model, rows))
}

/// The rows to train on, and the tenth that is held out.
pub fn split(rows: &[Energy], seed: u64) -> (Vec<Energy>, Vec<Energy>) {
    let mut rest = rows.to_vec();
    rest.shuffle(&mut Random::seed_from_u64(seed));
    let held = rest.split_off(rows.len() - rows.len() / HELD_OUT as usize);
    (rest, held)
}

fn settings(data: &Stability, options: &TrainOptions) -> Settings {
    let (default, (rest, held)) = (Settings::default(), split(&data.train, options.seed));
    let merit = |settings: &Settings, run: Run| {
        -error(&Settings { networks: 1, ..*settings }.fit(&rest, run), &held)
    };
    search(options, default, |rng| default.varied(rng), merit)
}

pub fn train(data: &Stability, options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    let settings = settings(data, options);
    options.progress.set_message(super::compositions::FITTING_BOTH);
    let fit = |rows| settings.fit(rows, Run::new(options));
    let (pairs, model) =
        rayon::join(|| estimates(&fit(&data.train), &data.test), || fit(&data.all));
    let point = |threshold: f64| {
        let scored = pairs.iter().map(|&(estimate, truth)| (-estimate, truth <= threshold));
        OperatingPoint { threshold, ..PrecisionRecall::new(scored).at_threshold(-threshold) }
    };
    let card = Card {
        id: options.id.clone(),
        recipe: "ehull".into(),
        description: format!(
            "Energy above the convex hull in eV/atom, estimated from the formula by set networks. {}",
            super::compositions::provenance(&settings, options)
        ),
        threshold: STABLE,
        training_data: format!("{} compositions with computed energies.", data.all.len()),
        domain: "Compounds like those that it was trained on.".into(),
        credit: data.credit.clone(),
        evaluation: format!(
            "A second model, fitted on {} rows, scored {} others. Precision and recall are for \
             an energy of at most the threshold.",
            data.train.len(),
            data.test.len()
        ),
        metrics: [("mean_absolute_error".into(), mean_error(&pairs))].into(),
        by_threshold: [0.025, STABLE, 0.1, 0.2].map(point).into(),
    };
    Ok(artifact::encode(&card, &model)?)
}

pub fn evaluate(data: &Stability, options: &TrainOptions) -> Vec<Figure> {
    let settings = settings(data, options);
    options.progress.set_message(super::compositions::FITTING);
    let model = settings.fit(&data.train, Run::new(options));
    let figure = super::compositions::report::figure_of("ehull");
    let mut figures =
        vec![figure("mean_absolute_error", error(&model, &data.test), data.roost_error)];
    if let Some(set) = &data.benchmark {
        let curve = stability_curve(&model, set);
        let point = curve.at_threshold(-STABLE);
        figures.extend([
            figure("average_precision_random20", curve.average_precision(), None),
            figure("precision_random20", point.precision, Some(0.068)),
            figure("recall_random20", point.recall, Some(0.69)),
        ]);
    }
    figures
}

/// How well low energy alone tells what was made.
fn stability_curve(model: &HullModel, set: &Set) -> PrecisionRecall {
    PrecisionRecall::new(set.scored(|rows| model.ehull(rows).iter().map(|e| -e).collect()))
}
