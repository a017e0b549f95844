//! Cross-validation, and the search for settings that uses it.

use std::{
    convert::Infallible,
    time::{Duration, Instant},
};

use indicatif::ProgressBar;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use synthscore_chem::molecule::Molecule;

use super::{
    data::{FOLDS, Row},
    recipe::{Fitted, Storable},
};
use crate::train::{TrainOptions, metrics::PrecisionRecall};

/// An uncalibrated model. Higher outputs mean harder.
pub type Ranker = Box<dyn Fn(&Molecule) -> f64>;

/// A recipe with its hyperparameters.
pub trait Settings: Copy + Send + Sync + std::fmt::Debug {
    /// The usual settings for this many rows.
    fn usual(rows: usize) -> Self;

    /// A draw from the space that is searched.
    fn random(rng: &mut Pcg64Mcg) -> Self;

    fn ranker(self, rows: &[Row], seed: u64) -> Ranker;

    fn calibrated(self, rows: &[Row], seed: u64) -> Box<dyn Storable>;
}

/// Each row's output from a model fitted on the other folds.
pub fn held_out<F: Fn(&Molecule) -> f64>(
    rows: &[Row],
    fit: impl Fn(&[Row]) -> F + Sync,
) -> Vec<f64> {
    let Ok(outputs) = try_held_out(rows, |rows| Ok::<_, Infallible>(fit(rows)));
    outputs
}

/// As [`held_out`], where fitting can fail.
pub fn try_held_out<F: Fn(&Molecule) -> f64, E: Send>(
    rows: &[Row],
    fit: impl Fn(&[Row]) -> Result<F, E> + Sync,
) -> Result<Vec<f64>, E> {
    let outputs_of = |fold| {
        let (tested, others): (Vec<Row>, Vec<Row>) = rows.iter().partition(|row| row.fold == fold);
        let model = (!tested.is_empty()).then(|| fit(&others)).transpose()?;
        let outputs = tested.iter().filter_map(|row| Some(model.as_ref()?(row.molecule)));
        Ok(outputs.collect::<Vec<_>>().into_iter())
    };
    let mut by_fold: Vec<_> =
        (0..FOLDS).into_par_iter().map(outputs_of).collect::<Result<_, E>>()?;
    Ok(rows.iter().filter_map(|row| by_fold[usize::from(row.fold)].next()).collect())
}

/// Precision and recall of "easy". Its thresholds are negated difficulties.
pub fn curve(rows: &[Row], difficulties: &[f64]) -> PrecisionRecall {
    PrecisionRecall::new(
        difficulties.iter().zip(rows).map(|(difficulty, row)| (-difficulty, !row.hard)),
    )
}

/// The model of these rows. Any search sees these rows alone.
pub fn fit<S: Settings>(
    rows: &[Row],
    options: &TrainOptions,
    time: Option<Duration>,
) -> anyhow::Result<Fitted> {
    let settings = match time {
        Some(time) => search(rows, options.seed, time, &options.progress),
        None => S::usual(rows.len()),
    };
    let chosen = time.map(|_| format!("A search chose its settings: {settings:?}."));
    Ok(Fitted { model: settings.calibrated(rows, options.seed), chosen })
}

/// The usual settings, or the seeded draw with a better cross-validated average precision.
fn search<S: Settings>(rows: &[Row], seed: u64, time: Duration, progress: &ProgressBar) -> S {
    let (start, rng) = (Instant::now(), &mut Pcg64Mcg::seed_from_u64(seed));
    let score = |settings: S| {
        curve(rows, &held_out(rows, |rows| settings.ranker(rows, seed))).average_precision()
    };
    let usual = S::usual(rows.len());
    let mut best = (score(usual), usual);
    for trial in (1..).take_while(|_| start.elapsed() < time) {
        progress
            .set_message(format!("Searching: trial {trial}, best average precision {:.3}", best.0));
        let settings = S::random(rng);
        let score = score(settings);
        if score > best.0 {
            best = (score, settings);
        }
    }
    best.1
}
