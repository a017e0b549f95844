//! Fitting and measuring the composition models.
//!
//! Every figure comes from a model that saw none of the rows it is measured on. The model that is
//! kept is a second one, fitted on everything.

pub(super) mod benchmark;
mod compounds;
pub(crate) mod corpus;
pub(crate) mod data;
mod decoys;
mod junk;
mod lines;
mod mixtures;
mod own;
pub(crate) mod plus;
pub(super) mod report;
pub(crate) mod run;
mod sharing;
pub(crate) mod synthnn;
#[cfg(test)]
mod tests;

use anyhow::Context;
use serde::Serialize;

use super::{Figure, TrainOptions};
use crate::{
    ml::card::Card,
    scoring::composition::{CompositionModel, published},
};
use corpus::Corpus;
use data::Study;
use report::THRESHOLD;
use run::{Run, search};

pub(crate) type Random = rand_pcg::Pcg64Mcg;

pub(super) const FITTING: &str = "Fitting without the test rows";
pub(super) const FITTING_BOTH: &str = "Fitting with and without the test rows";

/// A recipe for synthesizability, as its settings.
pub(crate) trait Method: Copy + Serialize + Sync {
    const ID: &str;
    /// What its files' cards say.
    const RECIPE: &str;

    /// The default settings. It also readies the data for this recipe, or refuses it.
    fn prepare(study: &mut Study, options: &TrainOptions) -> anyhow::Result<Self>;

    fn fit(&self, corpus: &Corpus, run: Run) -> CompositionModel;

    /// Other settings for a search to try.
    fn varied(self, rng: &mut Random) -> Self;

    /// Whether a search judges settings on this set of the benchmark.
    fn is_judged_on(_set: &str) -> bool {
        true
    }

    fn summary(corpus: &Corpus) -> Summary;
}

/// The parts of a card that are particular to a recipe.
pub(crate) struct Summary {
    description: &'static str,
    domain: &'static str,
    training_data: String,
    credit: &'static [&'static str],
}

/// The bytes of a model file, whose card holds the held-out figures.
pub(crate) fn train<M: Method>(options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    let (method, study) = prepare::<M>(options)?;
    options.progress.set_message(FITTING_BOTH);
    let fit = |corpus| method.fit(corpus, Run::new(options));
    let (card, model) =
        rayon::join(|| card(&method, &fit(&study.train), &study, options), || fit(&study.all));
    Ok(model.encode(&card?)?)
}

/// Fits a recipe without the test rows and measures it, with the charge-balance baseline last.
pub(crate) fn evaluate<M: Method>(options: &TrainOptions) -> anyhow::Result<Vec<Figure>> {
    let (method, study) = prepare::<M>(options)?;
    options.progress.set_message(FITTING);
    let run = Run::new(options);
    let (mut figures, later) = rayon::join(
        || report::figures(M::ID, &method.fit(&study.train, run), &study),
        || report::later_discoveries(M::ID, |corpus| method.fit(corpus, run), &study, run.seed),
    );
    figures.extend(later.into_iter().chain(report::charge_balance(&study)));
    Ok(figures)
}

/// As [`evaluate`], for a model that cannot be fitted again.
pub(crate) fn measure(
    name: &str,
    model: &CompositionModel,
    options: &TrainOptions,
) -> anyhow::Result<Vec<Figure>> {
    let study = Study::read(options)?;
    Ok([report::figures(name, model, &study), report::charge_balance(&study)].concat())
}

/// Reads the data and, if asked, searches for settings on a part of its training rows.
fn prepare<M: Method>(options: &TrainOptions) -> anyhow::Result<(M, Study)> {
    let mut study = Study::read(options)?;
    let default = M::prepare(&mut study, options)?;
    if options.search.is_none() {
        return Ok((default, study));
    }
    let (rest, mut validation) = study.train.split(options.seed);
    validation.0.retain(|set| M::is_judged_on(&set.name));
    let score = |method: &M, run: Run| {
        let model = method.fit(&rest, run);
        let scores = validation.0.iter().map(|set| set.curve(&model).average_precision());
        scores.sum::<f64>() / validation.0.len() as f64
    };
    Ok((search(options, default, |rng| default.varied(rng), score), study))
}

fn card<M: Method>(
    method: &M,
    held_out: &CompositionModel,
    study: &Study,
    options: &TrainOptions,
) -> anyhow::Result<Card> {
    let Summary { description, domain, training_data, credit } = M::summary(&study.all);
    let data_credit = study.credit.iter().map(String::as_str);
    let credit = [published::CREDIT].into_iter().chain(data_credit).chain(credit.iter().copied());
    let set = study.benchmark.0.first().context("no decoys can be generated from these rows")?;
    let (curve, figures) = (set.curve(held_out), report::figures(M::ID, held_out, study));
    Ok(Card {
        id: options.id.clone(),
        recipe: M::RECIPE.into(),
        description: format!("{description} {}", provenance(method, options)),
        threshold: THRESHOLD,
        training_data,
        domain: domain.into(),
        credit: credit.map(String::from).collect(),
        evaluation: format!(
            "From a second model that saw no test row. Precision and recall by threshold are for \
             {} made compounds among {} decoys of the set {}. Some decoys can be made, so \
             precision is a lower bound.",
            set.made.len(),
            set.others.len(),
            set.name
        ),
        metrics: figures.into_iter().map(|figure| (figure.measure, figure.value)).collect(),
        by_threshold: (1..20).map(|step| curve.at_threshold(f64::from(step) / 20.0)).collect(),
    })
}

/// What it takes to fit the same model again.
pub(super) fn provenance(settings: &impl Serialize, options: &TrainOptions) -> String {
    let settings = serde_json::to_string(settings).expect("settings are plain numbers");
    format!("Seed {}, settings {settings}.", options.seed)
}
