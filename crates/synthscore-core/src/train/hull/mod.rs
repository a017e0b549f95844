//! Fitting and measuring the model of energy above the hull.

mod data;
mod fit;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;
use synthscore_chem::composition::Reduced;

use super::{
    Figure, TrainOptions,
    compositions::{
        FITTING, FITTING_BOTH,
        data::TABLES,
        provenance,
        report::figure_of,
        run::{Run, search},
    },
    metrics::PrecisionRecall,
};
use crate::{
    ml::card::{Card, OperatingPoint},
    scoring::composition::{
        HullModel,
        hull::{CONVEX_HULL, REGRESSION},
    },
};
use data::{Energies, Energy, split};
use fit::Settings;

/// The cut between stable and not, in eV/atom, at which the paper's surrogate did best.
const STABLE: f64 = 0.05;
const CREDIT: &str = "Formation energies: Materials Project (CC BY 4.0); Bartel et al., npj \
    Comput. Mater., 2020, through anthony-wang/CrabNet (MIT)";

/// A model's answers for the test rows, beside the truth.
struct Tested {
    /// The estimated and the true energy above the hull.
    ehulls: Vec<(f64, f64)>,
    metrics: Vec<(&'static str, f64)>,
}

impl Tested {
    fn new(model: &HullModel, data: &Energies) -> Self {
        let compositions: Vec<_> = data.test.iter().map(|row| row.composition.clone()).collect();
        let answers = model.stability(&compositions);
        let mut truths: Vec<_> = data.test.iter().map(|row| row.energy).collect();
        let mut metrics = Vec::new();
        if data.are_of_formation {
            let predicted = answers.iter().filter_map(|answer| answer.formation_energy);
            metrics.push(("formation_energy_error", mean_error(predicted.zip(truths.clone()))));
            let heights = fit::heights(&data.all()).split_off(data.train.len());
            truths = heights.iter().map(|height| height.max(0.0)).collect();
        }
        let ehulls: Vec<_> = answers.iter().map(|answer| answer.ehull).zip(truths).collect();
        metrics.insert(0, ("mean_absolute_error", mean_error(ehulls.iter().copied())));
        Self { ehulls, metrics }
    }
}

fn mean_error(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, rows) =
        pairs.fold((0.0, 0.0), |(sum, rows), (a, b)| (sum + (a - b).abs(), rows + 1.0));
    sum / rows
}

fn settings(data: &Energies, options: &TrainOptions) -> Settings {
    let (default, (train, test)) = (Settings::default(), split(&data.train, options.seed));
    let validation = Energies { train, test, ..*data };
    let score = |settings: &Settings, run: Run| {
        let one = Settings { networks: 1, ..*settings };
        let model = one.fit(&validation.train, data.are_of_formation, run);
        -mean_error(Tested::new(&model, &validation).ehulls.into_iter())
    };
    search(options, default, |rng| default.varied(rng), score)
}

/// The bytes of a model file, whose card holds the held-out figures.
pub fn train(options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    let data = Energies::read(options)?;
    let (settings, all) = (settings(&data, options), data.all());
    options.progress.set_message(FITTING_BOTH);
    let fit = |rows| settings.fit(rows, data.are_of_formation, Run::new(options));
    let (tested, model) = rayon::join(|| Tested::new(&fit(&data.train), &data), || fit(&all));
    let point = |threshold: f64| {
        let scored = tested.ehulls.iter().map(|&(estimate, truth)| (-estimate, truth <= threshold));
        OperatingPoint { threshold, ..PrecisionRecall::new(scored).at_threshold(-threshold) }
    };
    let (recipe, method, credit): (_, _, &[_]) = match data.are_of_formation {
        true => (
            CONVEX_HULL,
            "of computed phases, with set networks for the formation energies that it lacks",
            &[CREDIT, TABLES],
        ),
        false => (REGRESSION, "as set networks estimate it from the formula", &[TABLES]),
    };
    let card = Card {
        id: options.id.clone(),
        recipe: recipe.into(),
        description: format!(
            "Energy in eV/atom above the convex hull {method}. {}",
            provenance(&settings, options)
        ),
        threshold: STABLE,
        training_data: format!("{} compositions with computed energies.", all.len()),
        domain: "Crystalline compounds like those that it was trained on, at 0 K.".into(),
        credit: credit.iter().map(|&line| line.into()).collect(),
        evaluation: format!(
            "A second model, which knew only {} rows, scored {} others. Precision and recall are \
             for an energy of at most the threshold.",
            data.train.len(),
            data.test.len()
        ),
        metrics: tested.metrics.iter().map(|&(name, value)| (name.into(), value)).collect(),
        by_threshold: [0.025, STABLE, 0.1, 0.2].map(point).into(),
    };
    Ok(model.encode(&card)?)
}

/// Fits a model without the test rows or the benchmark's, and measures it on both.
pub fn evaluate(options: &TrainOptions) -> anyhow::Result<Vec<Figure>> {
    let data = Energies::read(options)?;
    let settings = settings(&data, options);
    let benchmark = if data.are_of_formation { data::benchmark(options)? } else { Vec::new() };
    let (formulas, made): (Vec<Reduced>, Vec<bool>) = benchmark.into_iter().unzip();
    let withheld: FxHashSet<_> = formulas.iter().collect();
    let rows = data.train.iter().filter(|row| !withheld.contains(&row.composition));
    let rows: Vec<Energy> = rows.cloned().collect();
    options.progress.set_message(FITTING);
    let model = settings.fit(&rows, data.are_of_formation, Run::new(options));
    let figure = figure_of("ehull");
    let metrics = Tested::new(&model, &data).metrics.into_iter();
    let mut figures: Vec<_> = metrics.map(|(name, value)| figure(name, value, None)).collect();
    if !formulas.is_empty() {
        // How well low energy alone tells what was made.
        let curve = PrecisionRecall::new(model.ehull(&formulas).iter().map(|e| -e).zip(made));
        let point = curve.at_threshold(-STABLE);
        figures.extend([
            figure("average_precision_random20", curve.average_precision(), None),
            figure("precision_random20", point.precision, Some(0.068)),
            figure("recall_random20", point.recall, Some(0.69)),
        ]);
    }
    Ok(figures)
}
