//! Fitting and measuring the recipe model.

mod assemble;
mod clean;
mod data;
mod examples;
mod fit;
mod notebook;
mod reagents;
mod report;
#[cfg(test)]
mod tests;

use anyhow::{Context, bail, ensure};
use rayon::prelude::*;

use super::{
    Figure, TrainOptions,
    compositions::{FITTING, FITTING_BOTH, data::TABLES, provenance, run::Run},
};
use crate::{
    ml::card::Card,
    models,
    recipe::{
        Method, NOTICE,
        corpus::Corpus,
        model::{Fitted, VOTES_AND_NETWORKS},
    },
    scoring::registry::{DEFAULT_COMPOSITION_MODEL, Model, RECIPE_MODEL, Weights},
};
use assemble::Collection;
use data::Published;
use fit::Settings;
use report::Tally;

const CREDIT: &str =
    "Recipes: Kononova et al., Sci. Data, 2019 (CederGroupHub/text-mined-synthesis_public)";
/// The benchmark's folds, and the best top-1 and top-5 that are published on them.
const FOLDS: std::ops::RangeInclusive<u8> = 1..=5;
const PUBLISHED: [(&str, f64); 2] = [("top_1", 0.760), ("top_5", 0.876)];
/// A smaller notebook has no rows to spare for a test.
const FEWEST_TESTED: usize = 25;

fn built_in(id: &str) -> anyhow::Result<Weights> {
    let file = models::kind(id).and_then(|kind| kind.built_in()).context("it is not built in")?;
    Ok(Model::load(file)?.weights)
}

fn fit(collection: Collection, options: &TrainOptions) -> anyhow::Result<Fitted> {
    let corpus = Corpus::new(collection.stored()?)?;
    Ok(Settings::default().fit(corpus, Run::new(options)))
}

/// Fits a model on mined rows, after cleaning them.
fn fit_published<'a>(
    rows: impl Iterator<Item = &'a Published>,
    options: &TrainOptions,
) -> anyhow::Result<Fitted> {
    let Weights::Composition(catalogue) = built_in(DEFAULT_COMPOSITION_MODEL)? else {
        bail!("the default composition model is missing");
    };
    let rows: Vec<_> = rows.collect();
    fit(clean::clean(&rows, &|composition| catalogue.is_known(composition)), options)
}

/// The figures on the chemical systems that are set aside.
fn on_unseen_systems(
    rows: &[Published],
    options: &TrainOptions,
) -> anyhow::Result<Vec<(String, f64)>> {
    let fitted = fit_published(rows.iter().filter(|row| row.fold == 0), options)?;
    let tested = || rows.iter().filter(|row| row.fold != 0);
    let solid_state =
        Tally::new(&fitted, tested().filter(|row| row.method == Method::SolidState), None)
            .metrics("");
    let solution = tested().filter(|row| row.method == Method::Solution);
    Ok([solid_state, Tally::new(&fitted, solution, Some(Method::Solution)).metrics("_sol_gel")]
        .concat())
}

/// The bytes of a model file. From a lab's file, it also holds all that the built-in model does.
pub fn train(options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    ensure!(options.search.is_none(), "the recipe model has no search for its settings");
    options.progress.set_length(0);
    options.progress.set_message(FITTING_BOTH);
    let (fitted, metrics, evaluation) = if options.data.is_dir() {
        let rows = data::recipes(options)?;
        let (metrics, fitted) = rayon::join(
            || on_unseen_systems(&rows, options),
            || fit_published(rows.iter(), options),
        );
        let evaluation = "A second model was fitted without some chemical systems, and gave recipes \
            for their solid-state targets. A set of precursors is right if any paper made the \
            target from just these.";
        (fitted?, metrics?, evaluation)
    } else {
        let (fitted, metrics) = with_notebook(options)?;
        let evaluation = match metrics.is_empty() {
            true => "The notebook has too few targets to set any aside.",
            false => "A second model gave recipes for a fifth of the notebook, unseen.",
        };
        (fitted, metrics, evaluation)
    };
    let stored = &fitted.corpus.stored;
    let own = stored.records.iter().filter(|record| record.is_own).count();
    let source =
        if own == 0 { "mined from papers".into() } else { format!("{own} of them the lab's own") };
    let (records, targets) = (stored.records.len(), stored.targets.len());
    let card = Card {
        id: options.id.clone(),
        recipe: VOTES_AND_NETWORKS.into(),
        description: format!(
            "Precursors and firing conditions, from the votes of similar targets. {NOTICE} {}",
            provenance(&Settings::default(), options)
        ),
        threshold: 0.0,
        training_data: format!("{records} syntheses of {targets} targets, {source}."),
        domain: "Inorganic solids made by firing, above all oxides.".into(),
        credit: vec![CREDIT.into(), TABLES.into()],
        evaluation: evaluation.into(),
        metrics: metrics.into_iter().collect(),
        by_threshold: Vec::new(),
    };
    Ok(fitted.encode(&card)?)
}

fn with_notebook(options: &TrainOptions) -> anyhow::Result<(Fitted, Vec<(String, f64)>)> {
    let rows = notebook::read(options)?;
    let Weights::Recipe(literature) = built_in(RECIPE_MODEL)? else {
        bail!("the recipe model is missing")
    };
    let literature = &literature.fitted()?.corpus;
    let fit_on = |rows: Vec<&Published>| fit(notebook::join(literature, &rows), options);
    let (tested, rest): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.fold == 1);
    let metrics = || match rows.len() < FEWEST_TESTED || tested.is_empty() {
        true => anyhow::Ok(Vec::new()),
        false => Ok(Tally::new(&fit_on(rest)?, tested.into_iter(), None).metrics("")),
    };
    let (metrics, fitted) = rayon::join(metrics, || fit_on(rows.iter().collect()));
    Ok((fitted?, metrics?))
}

/// Measures the method on unseen systems, and on each fold of the published benchmark after
/// fitting on its other folds alone.
pub fn evaluate(options: &TrainOptions) -> anyhow::Result<Vec<Figure>> {
    options.progress.set_length(0);
    options.progress.set_message(FITTING);
    let figure =
        |(measure, value), paper| Figure { model: options.id.clone(), measure, value, paper };
    let unseen = on_unseen_systems(&data::recipes(options)?, options)?;
    let mut figures: Vec<_> = unseen.into_iter().map(|metric| figure(metric, None)).collect();
    let rows = data::benchmark(options)?;
    let on_fold = |fold| {
        let fitted = fit_published(rows.iter().filter(|row| row.fold != fold), options)?;
        Ok(Tally::new(&fitted, rows.iter().filter(|row| row.fold == fold), None))
    };
    let folds = FOLDS.into_par_iter().map(on_fold).collect::<anyhow::Result<Vec<_>>>()?;
    figures.extend(folds.into_iter().sum::<Tally>().metrics("_benchmark").into_iter().map(
        |metric| {
            let published =
                PUBLISHED.iter().find(|own| metric.0.starts_with(own.0)).map(|own| own.1);
            figure(metric, published)
        },
    ));
    Ok(figures)
}
