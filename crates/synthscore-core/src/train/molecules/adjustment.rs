//! A lab's own model: the default, changed only as far as the lab's labels show that it should be.

use rayon::prelude::*;
use synthscore_chem::molecule::{DESCRIPTORS, Hydrogens};

use super::{
    data::{FOLDS, Row},
    fragments::{self, Example, Inputs, Penalties},
    logistic::Column,
    recipe::{Fitted, Recipe, Threshold},
};
use crate::{
    ml::artifact::Artifact,
    scoring::molecule::{
        DEFAULT_MOLECULE_MODEL, FragmentModel,
        general::{
            FILE, General,
            adjustment::{self, Adjustment},
        },
        regression::Vocabulary,
    },
};

const MAX_FRAGMENTS: usize = 30_000;
/// The L2 penalties on a fragment's weight that are tried, from the smallest change to the largest.
const PENALTIES: [f64; 4] = [64.0, 16.0, 4.0, 1.0];
/// The penalties on a descriptor's size and on its presence, as multiples of that on a fragment.
const DESCRIPTOR_PENALTIES: [f64; 2] = [4.0, 0.1];
/// The penalty on giving the default's log-odds a weight other than 1.
const SLOPE_PENALTY: f64 = 8.0;
/// By how many standard errors a change must lower the cross-validated loss.
const EVIDENCE: f64 = 2.0;

pub const RECIPE: Recipe = Recipe {
    name: DEFAULT_MOLECULE_MODEL,
    description: "The chance that this lab cannot make 1 g in under 5 steps: mpscore-general, \
        adjusted by a logistic regression over Morgan fragments and descriptors.",
    fit: |rows, _, _| {
        let mut model = General::load(&Artifact::open(FILE)?)?;
        let chosen = adjust(&mut model, rows);
        Ok(Fitted { model: Box::new(model), chosen: Some(chosen.into()) })
    },
    threshold: Threshold::Fixed(0.5, "The threshold is even odds, as the default's is."),
    gives_chances: true,
    least_of_each: 1,
    amend: |card| {
        let default = Artifact::open(FILE)?.card;
        card.training_data += &format!(" It starts from {}: {}", default.id, default.training_data);
        (card.domain, card.credit) = (default.domain, default.credit);
        Ok(())
    },
};

struct Answer {
    inputs: Inputs,
    /// The default's difficulty.
    default: f64,
    hard: bool,
    fold: u8,
}

/// Adjusts `model` to the `rows`, and says how far in a sentence.
pub(super) fn adjust(model: &mut General, rows: &[Row]) -> &'static str {
    let answer = |&Row { molecule, hard, fold }: &Row| {
        let profile = molecule.profile(&molecule.environments(2, Hydrogens::Implicit));
        let fragments = profile.fragments.iter().map(|fragment| (fragment.id, fragment.count));
        let inputs = Inputs::new(&adjustment::descriptors(&profile), fragments);
        Answer { inputs, default: model.difficulty(molecule), hard, fold }
    };
    let mut answers: Vec<_> = rows.par_iter().map(answer).collect();
    answers.sort_by_key(|answer| answer.fold);
    let all: Vec<_> = answers.iter().collect();

    // A change of scale keeps the default's ranking, so it needs half the evidence.
    let unchanged: Vec<_> = all.iter().map(|answer| loss(answer.default, answer.hard)).collect();
    let rescaled = held_out_losses(&all, None);
    let rescales = gain(&unchanged, &rescaled, EVIDENCE / 2.0) > 0.0;
    let gains = PENALTIES.map(|penalty| {
        let losses = held_out_losses(&all, Some(penalty));
        (gain(&rescaled, &losses, EVIDENCE).min(gain(&unchanged, &losses, EVIDENCE)), penalty)
    });
    let best = gains.into_iter().filter(|&(gain, _)| gain > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
    let penalty = best.map(|(_, penalty)| penalty);
    model.adjustment = (rescales || penalty.is_some()).then(|| fit(&all, penalty));
    match (penalty, rescales) {
        (Some(_), _) => "The labels changed how it ranks molecules.",
        (None, true) => "The labels moved its scale, and it ranks molecules as the default does.",
        (None, false) => {
            "The labels show no clear difference from the default, so it gives the default's scores."
        }
    }
}

fn loss(difficulty: f64, hard: bool) -> f64 {
    -(if hard { difficulty } else { 1.0 - difficulty }).max(1e-9).ln()
}

/// The mean fall in loss, less this many of its standard errors.
fn gain(before: &[f64], after: &[f64], errors: f64) -> f64 {
    let (falls, count) = (|| before.iter().zip(after).map(|(a, b)| a - b), before.len() as f64);
    let mean = falls().sum::<f64>() / count;
    let variance = falls().map(|fall| (fall - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean - errors * (variance / count).sqrt()
}

/// Each answer's loss under an adjustment to the other folds. The answers are in order of fold.
fn held_out_losses(answers: &[&Answer], penalty: Option<f64>) -> Vec<f64> {
    let losses_of = |fold| {
        let (tested, others): (Vec<&Answer>, Vec<_>) =
            answers.iter().partition(|answer| answer.fold == fold);
        let adjustment = (!tested.is_empty()).then(|| fit(&others, penalty));
        tested.into_iter().filter_map(move |Answer { inputs, default, hard, .. }| {
            let ids = inputs.fragments.iter().map(|&(id, _)| id);
            Some(loss(adjustment.as_ref()?.apply(*default, &inputs.descriptors, ids), *hard))
        })
    };
    (0..FOLDS).into_par_iter().flat_map_iter(losses_of).collect()
}

/// With no `penalty`, only the scale changes.
fn fit(answers: &[&Answer], penalty: Option<f64>) -> Adjustment {
    let examples: Vec<Example> =
        answers.iter().map(|answer| (&answer.inputs, answer.hard)).collect();
    let shared = || fragments::commonest(examples.iter().map(|it| it.0), 2, MAX_FRAGMENTS);
    let vocabulary = Vocabulary::from(penalty.map_or(Vec::new(), |_| shared()));
    let each = |penalty: f64| DESCRIPTOR_PENALTIES.map(|times| [times * penalty; DESCRIPTORS]);
    let descriptors = penalty.map_or(Vec::new(), |penalty| each(penalty).concat());
    let penalties = Penalties { descriptors: &descriptors, fragment: penalty.unwrap_or(1.0) };

    let defaults = || answers.iter().map(|answer| adjustment::log_odds(answer.default));
    let mean = defaults().sum::<f64>() / answers.len() as f64;
    let default = Column::dense(defaults().map(|log_odds| log_odds - mean), 1.0, SLOPE_PENALTY);
    let (mut regression, slope) =
        fragments::regression(&examples, &vocabulary, penalties, Some(default));
    // The default's ranking is never turned round.
    let slope = slope.unwrap_or(1.0).max(0.05);
    regression.intercept -= slope * mean;
    regression.descriptors.resize(2 * DESCRIPTORS, 0.0);
    Adjustment { slope, vocabulary, regression }
}
