//! Fitting the molecule models to chemists' labels, and measuring them over five folds.

mod data;
mod logistic;
mod mpscore;
mod plus;
mod report;
#[cfg(test)]
mod tests;
mod validation;

use std::time::Duration;

use anyhow::{Context, bail};

use super::{Figure, TrainOptions};
use crate::scoring::molecule::{MoleculeModel, Recipe};
pub use data::Label;
use data::{FOLDS, Row};
use report::{Report, Source};

pub struct Trained {
    /// The model file, fitted on every label.
    pub file: Vec<u8>,
    /// For each label in order, its difficulty from a model that never saw its structure.
    pub held_out: Vec<f64>,
}

/// The model file of `recipe`, from the labels at `options.data`.
pub fn train(recipe: Recipe, options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    with_data(options, |rows, source| Ok(train_rows(recipe, rows, source, options)?.file))
}

/// As [`train`], from `labels` instead of `options.data`. The card says that they are "from `origin`".
pub fn train_on(
    recipe: Recipe,
    labels: &[Label],
    origin: &str,
    options: &TrainOptions,
) -> anyhow::Result<Trained> {
    let rows = data::rows(labels, &data::folds(labels, options.seed)?);
    train_rows(recipe, &rows, Source::Own(origin), options)
}

/// Figures over five folds. `installed` is the model itself, for a recipe that is not trained here.
pub fn evaluate(
    recipe: Recipe,
    options: &TrainOptions,
    installed: Option<&MoleculeModel>,
) -> anyhow::Result<Vec<Figure>> {
    with_data(options, |rows, source| {
        let difficulties = match recipe {
            Recipe::Sascore | Recipe::Scscore => {
                let model = installed.context("this model must be installed to be measured")?;
                rows.iter().map(|row| model.difficulty(row.molecule)).collect()
            }
            _ => {
                options.progress.inc_length(FOLDS.into());
                held_out(fitter(recipe)?, rows, options)
            }
        };
        Ok(Report::new(recipe, source, rows, &difficulties).figures(&options.id))
    })
}

fn with_data<T>(
    options: &TrainOptions,
    work: impl FnOnce(&[Row], Source) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    options.progress.set_message("Reading the data");
    if options.data.is_dir() {
        let (labels, folds) = data::reference(&options.data)?;
        return work(&data::rows(&labels, &folds), Source::Paper);
    }
    let labels = data::own(options)?;
    let name = options.data.file_name().unwrap_or_default().to_string_lossy();
    work(&data::rows(&labels, &data::folds(&labels, options.seed)?), Source::Own(&name))
}

type Fitter = fn(&[Row], &TrainOptions, Option<Duration>) -> (MoleculeModel, String);

fn fitter(recipe: Recipe) -> anyhow::Result<Fitter> {
    Ok(match recipe {
        Recipe::Mpscore => validation::fit::<mpscore::Paper>,
        Recipe::MpscorePlus => validation::fit::<plus::Plus>,
        Recipe::Sascore => |_, options, _| {
            options.progress.inc(1);
            (MoleculeModel::Sascore, String::new())
        },
        _ => bail!("only mpscore, mpscore-plus and sascore are made from labelled molecules"),
    })
}

/// Each fold has a search of its own, so that no setting is chosen on the rows that measure it.
fn held_out(fit: Fitter, rows: &[Row], options: &TrainOptions) -> Vec<f64> {
    options.progress.set_message("Measuring over five folds");
    // The folds share half of the time, and some of them run side by side.
    let waves = usize::from(FOLDS).div_ceil(rayon::current_num_threads()) as u32;
    let time = options.search.map(|time| time / 2 / waves);
    validation::held_out(rows, |rows| {
        let (model, _) = fit(rows, options, time);
        move |molecule: &_| model.difficulty(molecule)
    })
}

fn train_rows(
    recipe: Recipe,
    rows: &[Row],
    source: Source,
    options: &TrainOptions,
) -> anyhow::Result<Trained> {
    let fit = fitter(recipe)?;
    options.progress.inc_length(u64::from(FOLDS) + 1);
    let held_out = held_out(fit, rows, options);
    options.progress.set_message("Fitting on every label");
    let (model, settings) = fit(rows, options, options.search.map(|time| time / 2));
    let searched = options.search.filter(|_| !settings.is_empty()).map(|_| settings.as_str());
    let card = Report::new(recipe, source, rows, &held_out).card(&options.id, searched);
    Ok(Trained { file: model.encode(&card)?, held_out })
}
