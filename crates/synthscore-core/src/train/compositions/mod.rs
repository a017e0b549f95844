//! Fitting and measuring the composition models.
//!
//! Every figure comes from a model that saw none of the rows it is measured on. The model that is
//! kept is a second one, fitted on everything.

pub(super) mod corpus;
pub(crate) mod data;
mod decoys;
pub(super) mod exam;
mod own;
mod plus;
pub(super) mod report;
pub(super) mod run;
mod synthnn;
#[cfg(test)]
mod tests;

use anyhow::{Context, bail, ensure};
use serde::Serialize;

use super::{Figure, TrainOptions};
use crate::{
    ml::card::Card,
    scoring::composition::{CompositionModel, Recipe, published},
};
use corpus::{Corpus, is_in_paper_domain};
use data::{Study, ensure_enough};
use exam::PAPER_SET;
use report::THRESHOLD;
use run::{Run, search};
use synthnn::MAX_COEFFICIENT;

pub(super) type Random = rand_pcg::Pcg64Mcg;

pub(super) const FITTING: &str = "Fitting without the test rows";
pub(super) const FITTING_BOTH: &str = "Fitting with and without the test rows";

/// The bytes of a model file, whose card holds the held-out figures.
pub fn train(recipe: Recipe, options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    Method::of(recipe)?.train(options)
}

/// As [`train`] for `synthnn`, with decoys whose coefficients run to another limit than 20.
pub fn train_synthnn(options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    let max_coefficient = options.max_coefficient.unwrap_or(MAX_COEFFICIENT);
    ensure!((2..=100).contains(&max_coefficient), "the largest coefficient is from 2 to 100");
    Method::Synthnn(synthnn::Settings::new(max_coefficient)).train(options)
}

/// Fits a recipe without the test rows and measures it, with the charge-balance baseline last.
///
/// `synthnn-published` cannot be fitted, so `installed` is measured in its place.
pub fn evaluate(
    recipe: Recipe,
    options: &TrainOptions,
    installed: Option<&CompositionModel>,
) -> anyhow::Result<Vec<Figure>> {
    if recipe == Recipe::SynthnnPublished {
        let model = installed.context("`synthscore models fetch synthnn-published` installs it")?;
        let study = Study::read(options)?;
        // Its authors trained it on most known compounds, and nothing can take them out again.
        let figures = report::figures("synthnn-published (not held out)", model, &study);
        return Ok([figures, report::charge_balance(&study)].concat());
    }
    let (method, study) = Method::of(recipe)?.prepare(options)?;
    options.progress.set_message(FITTING);
    let (name, run) = (method.name(), Run::new(options));
    let (mut figures, later) = rayon::join(
        || report::figures(name, &method.fit(&study.train, run), &study),
        || report::later_discoveries(name, &method, &study, run),
    );
    figures.extend(later.into_iter().chain(report::charge_balance(&study)));
    Ok(figures)
}

/// A recipe for synthesizability, with its settings.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Method {
    Synthnn(synthnn::Settings),
    Plus(plus::Settings),
}

impl Method {
    fn of(recipe: Recipe) -> anyhow::Result<Self> {
        match recipe {
            Recipe::Synthnn => Ok(Self::Synthnn(synthnn::Settings::new(MAX_COEFFICIENT))),
            Recipe::SynthnnPlus => Ok(Self::Plus(plus::Settings::default())),
            _ => bail!(
                "the composition models that can be trained are synthnn-plus, synthnn and ehull"
            ),
        }
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Synthnn(_) => "synthnn",
            Self::Plus(_) => "synthnn-plus",
        }
    }

    fn fit(&self, corpus: &Corpus, run: Run) -> CompositionModel {
        match self {
            Self::Synthnn(settings) => settings.fit(corpus, run),
            Self::Plus(settings) => settings.fit(corpus, run),
        }
    }

    fn varied(self, rng: &mut Random) -> Self {
        match self {
            Self::Synthnn(settings) => Self::Synthnn(settings.varied(rng)),
            Self::Plus(settings) => Self::Plus(settings.varied(rng)),
        }
    }

    /// Reads the data and, if asked, searches for settings on a part of its training rows.
    fn prepare(self, options: &TrainOptions) -> anyhow::Result<(Self, Study)> {
        let study = Study::read(options)?;
        if let Self::Synthnn(_) = self {
            let usable = study.all.made.iter().filter(|row| is_in_paper_domain(row)).count();
            ensure_enough(usable, "distinct compounds of two to four elements")?;
        }
        if options.search.is_none() {
            return Ok((self, study));
        }
        let (rest, mut validation) = study.train.split(options.seed);
        validation.0.retain(|set| matches!(self, Self::Plus(_)) || set.name == PAPER_SET);
        let merit = |method: &Self, run: Run| {
            let model = method.fit(&rest, run);
            let scores = validation.0.iter().map(|set| set.curve(&model).average_precision());
            scores.sum::<f64>() / validation.0.len() as f64
        };
        Ok((search(options, self, |rng| self.varied(rng), merit), study))
    }

    fn train(self, options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
        let (method, study) = self.prepare(options)?;
        options.progress.set_message(FITTING_BOTH);
        let fit = |corpus| method.fit(corpus, Run::new(options));
        let (card, model) =
            rayon::join(|| method.card(&fit(&study.train), &study, options), || fit(&study.all));
        Ok(model.encode(&card?)?)
    }

    fn card(
        &self,
        held_out: &CompositionModel,
        study: &Study,
        options: &TrainOptions,
    ) -> anyhow::Result<Card> {
        let Corpus { made, doped, theoretical, .. } = &study.all;
        let mut credit = [&[published::CREDIT.into()], &study.credit[..]].concat();
        let (recipe, summary, domain, training_data) = match self {
            Self::Synthnn(_) => (
                Recipe::Synthnn,
                "The SynthNN paper's recipe: a learned element embedding and two tanh layers.",
                published::DOMAIN,
                format!(
                    "{} made compounds, against generated ones.",
                    made.iter().filter(|row| is_in_paper_domain(row)).count()
                ),
            ),
            Self::Plus(_) => {
                credit.push(data::TABLES.into());
                (
                    Recipe::SynthnnPlus,
                    "A set network over the elements, their charges and the known analogues.",
                    "Two to nine elements from H to Pu, in whole or fractional amounts.",
                    format!(
                        "{} made and {} doped compositions, against {} computed and many generated ones.",
                        made.len(),
                        doped.len(),
                        theoretical.len()
                    ),
                )
            }
        };
        let set = study.exam.0.first().context("no decoys can be generated from these rows")?;
        let (curve, figures) = (set.curve(held_out), report::figures(self.name(), held_out, study));
        Ok(Card {
            id: options.id.clone(),
            recipe: recipe.to_string(),
            description: format!("{summary} {}", provenance(self, options)),
            threshold: THRESHOLD,
            training_data,
            domain: domain.into(),
            credit,
            evaluation: format!(
                "From a second model that saw no test row. Precision and recall by threshold are \
                 for {} made compounds among {} decoys of the set {}. Some decoys can be made, so \
                 precision is a lower bound.",
                set.made.len(),
                set.others.len(),
                set.name
            ),
            metrics: figures.into_iter().map(|figure| (figure.measure, figure.value)).collect(),
            by_threshold: (1..20).map(|step| curve.at_threshold(f64::from(step) / 20.0)).collect(),
        })
    }
}

/// What it takes to fit the same model again.
pub(super) fn provenance(settings: &impl Serialize, options: &TrainOptions) -> String {
    let settings = serde_json::to_string(settings).expect("settings are plain numbers");
    format!("Seed {}, settings {settings}.", options.seed)
}
