//! Fitting the molecule models to chemists' labels, and measuring them over five folds.

pub mod adjustment;
mod credit;
mod data;
mod fragments;
pub mod general;
mod logistic;
pub mod mpscore;
pub mod plus;
mod recipe;
mod report;
pub mod sascore;
#[cfg(test)]
mod tests;
mod validation;

use synthscore_chem::{diagnostic::InputError, molecule::Molecule};

use super::{Figure, TrainOptions};
use crate::scoring::molecule::MoleculeModel;
pub use data::Label;
use data::{FOLDS, Row};
pub use recipe::Recipe;
use report::{Report, Source};

/// The recipes that the service trains on a lab's labels. The first is the default.
pub const LAB_RECIPES: [&Recipe; 3] = [&adjustment::RECIPE, &plus::RECIPE, &mpscore::RECIPE];

pub fn lab_recipe(name: Option<&str>) -> Result<&'static Recipe, InputError> {
    let name = name.unwrap_or(LAB_RECIPES[0].name);
    LAB_RECIPES.into_iter().find(|recipe| recipe.name == name).ok_or_else(|| {
        let names = LAB_RECIPES.map(|recipe| recipe.name).join(", ");
        InputError::option(format!("There is no recipe `{name:.64}`. Choose from: {names}."))
    })
}

pub struct Trained {
    /// The model file, fitted on every label.
    pub file: Vec<u8>,
    /// For each label in order, its difficulty from a model that never saw its structure.
    pub held_out: Vec<f64>,
    /// A sentence on any setting that the labels decided.
    pub chosen: Option<String>,
}

/// The model file of `recipe`, from the labels at `options.data`.
pub fn train(recipe: &Recipe, options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    with_data(options, recipe.least_of_each, |rows, source| {
        let Trained { file, chosen, .. } = train_rows(recipe, rows, source, options)?;
        chosen.iter().for_each(|chosen| options.progress.suspend(|| eprintln!("{chosen}")));
        Ok(file)
    })
}

/// As [`train`], from `labels` instead of `options.data`. The card says that they are "from `origin`".
pub fn train_on(
    recipe: &Recipe,
    labels: &[Label],
    origin: &str,
    options: &TrainOptions,
) -> anyhow::Result<Trained> {
    let rows = data::rows(labels, &data::folds(labels, recipe.least_of_each, options.seed)?);
    train_rows(recipe, &rows, Source::Own(origin), options)
}

/// Figures over five folds.
pub fn evaluate(recipe: &Recipe, options: &TrainOptions) -> anyhow::Result<Vec<Figure>> {
    with_data(options, recipe.least_of_each, |rows, source| {
        options.progress.inc_length(FOLDS.into());
        let difficulties = held_out(recipe, rows, options)?;
        Ok(Report::new(source, rows, &difficulties).figures(Some(recipe), &options.id))
    })
}

/// The figures of a model that is not trained here.
pub fn evaluate_published(
    model: &MoleculeModel,
    options: &TrainOptions,
) -> anyhow::Result<Vec<Figure>> {
    with_data(options, 1, |rows, source| {
        let difficulties: Vec<_> = rows.iter().map(|row| model.difficulty(row.molecule)).collect();
        Ok(Report::new(source, rows, &difficulties).figures(None, &options.id))
    })
}

fn with_data<T>(
    options: &TrainOptions,
    least_of_each: usize,
    work: impl FnOnce(&[Row], Source) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    options.progress.set_message("Reading the data");
    if options.data.is_dir() {
        let (labels, folds) = data::reference(&options.data)?;
        return work(&data::rows(&labels, &folds), Source::Paper);
    }
    let labels = data::own(options)?;
    let folds = data::folds(&labels, least_of_each, options.seed)?;
    let name = options.data.file_name().unwrap_or_default().to_string_lossy();
    work(&data::rows(&labels, &folds), Source::Own(&name))
}

/// Each fold has a search of its own, so that no setting is chosen on the rows that measure it.
fn held_out(recipe: &Recipe, rows: &[Row], options: &TrainOptions) -> anyhow::Result<Vec<f64>> {
    options.progress.set_message("Measuring over five folds");
    // The folds share half of the time, and some of them run side by side.
    let waves = usize::from(FOLDS).div_ceil(rayon::current_num_threads()) as u32;
    let time = options.search.map(|time| time / 2 / waves);
    validation::try_held_out(rows, |rows| {
        let model = (recipe.fit)(rows, options, time)?.model;
        options.progress.inc(1);
        Ok(move |molecule: &Molecule| model.difficulty(molecule))
    })
}

fn train_rows(
    recipe: &Recipe,
    rows: &[Row],
    source: Source,
    options: &TrainOptions,
) -> anyhow::Result<Trained> {
    options.progress.inc_length(u64::from(FOLDS) + 1);
    let held_out = held_out(recipe, rows, options)?;
    options.progress.set_message("Fitting on every label");
    let fitted = (recipe.fit)(rows, options, options.search.map(|time| time / 2))?;
    let mut card = Report::new(source, rows, &held_out).card(recipe, &options.id);
    fitted.chosen.iter().for_each(|chosen| card.description += &format!(" {chosen}"));
    (recipe.amend)(&mut card)?;
    Ok(Trained { file: fitted.model.encode(&card)?, held_out, chosen: fitted.chosen })
}
