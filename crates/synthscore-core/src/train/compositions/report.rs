//! The figures of a model of synthesizability, beside the paper's.

use synthscore_chem::{charge::is_strictly_balanced, composition::Reduced};

use super::{
    benchmark::{BENCHMARK_SETS, DECOYS_EACH, PAPER_SET, Set},
    corpus::{Corpus, is_in_paper_domain},
    data::{FEWEST_ROWS, Study},
};
use crate::{
    scoring::composition::CompositionModel,
    train::{
        Figure,
        metrics::{PrecisionRecall, f_beta},
    },
};

pub const THRESHOLD: f64 = 0.5;
/// The recall at which the paper compares precision with its DFT surrogate.
const PAPER_RECALL: f64 = 0.69;
const CUT_YEAR: u16 = 2010;
/// The paper's test of later discoveries sets its threshold at this many times chance precision.
const LIFT: f64 = 5.0;

pub fn figure_of(model: &str) -> impl Fn(&str, f64, Option<f64>) -> Figure {
    move |measure, value, paper| Figure {
        model: model.into(),
        measure: measure.into(),
        value,
        paper,
    }
}

/// Everything that one fitted model can be asked.
pub fn figures(name: &str, model: &CompositionModel, study: &Study) -> Vec<Figure> {
    let (figure, mut figures) = (figure_of(name), Vec::new());
    for set in &study.benchmark.0 {
        let (curve, name) = (set.curve(model), &set.name);
        figures.push(figure(&format!("average_precision_{name}"), curve.average_precision(), None));
        let point = curve.at_threshold(THRESHOLD);
        if name == PAPER_SET {
            let precision = curve.at_recall(PAPER_RECALL).map_or(0.0, |point| point.precision);
            figures.extend([
                figure("precision_random20", point.precision, None),
                figure("recall_random20", point.recall, None),
                figure("f1_random20", f_beta(point, 1.0), None),
                figure("precision_at_recall_0.69_random20", precision, Some(0.466)),
            ]);
        } else if name == "doped" {
            figures.push(figure("recall_doped", point.recall, None));
        } else if name == "measured" {
            figures.push(figure("recall_measured", point.recall, None));
            figures.push(figure("decoys_passed_measured", passed(model, &set.others), None));
        }
        if model.catalogue().is_some() && BENCHMARK_SETS.contains(&name.as_str()) {
            let others = set.others.iter().filter(|row| !lies_between_hosts(row, model));
            let set = Set {
                name: name.clone(),
                made: set.made.clone(),
                others: others.cloned().collect(),
            };
            let measure = format!("average_precision_{name}_without_mixtures");
            figures.push(figure(&measure, set.curve(model).average_precision(), None));
        }
    }
    figures.push(figure("recall_known", passed(model, &study.test), None));
    figures.extend(
        study.quiz.iter().map(|quiz| figure("quiz_correct_of_9", picks(model, quiz), Some(6.0))),
    );
    figures
}

/// Whether a row is exactly a sum of two or more made compounds of one pattern, whatever its score.
fn lies_between_hosts(row: &Reduced, model: &CompositionModel) -> bool {
    let hosts = model.hosts(row);
    let is_matched = |(element, fraction): (_, f64)| {
        let parts = hosts.iter().flat_map(|host| {
            let own = host.formula.fractions().filter(|slot| slot.0 == element);
            own.map(|slot| slot.1 * host.share)
        });
        (parts.sum::<f64>() - fraction).abs() < 1e-4
    };
    hosts.len() > 1 && row.fractions().all(is_matched)
}

fn passed(model: &CompositionModel, rows: &[Reduced]) -> f64 {
    share(model.synthesizability(rows).into_iter().map(|score| score >= THRESHOLD))
}

fn share(verdicts: impl ExactSizeIterator<Item = bool>) -> f64 {
    let rows = verdicts.len().max(1);
    verdicts.filter(|&verdict| verdict).count() as f64 / rows as f64
}

/// How many of the top picks were made, given as many picks as there are made rows.
fn picks(model: &CompositionModel, quiz: &Set) -> f64 {
    let mut scored = quiz.scored(|rows| model.synthesizability(rows));
    // A tie goes against the model.
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    scored.iter().take(quiz.made.len()).filter(|row| row.1).count() as f64
}

/// The paper's baseline, which needs no training.
pub fn charge_balance(study: &Study) -> Vec<Figure> {
    let figure = figure_of("charge-balance");
    let verdicts =
        |rows: &[Reduced]| rows.iter().map(|row| is_strictly_balanced(row).into()).collect();
    let mut figures = Vec::new();
    for set in &study.benchmark.0 {
        let (curve, name) = (PrecisionRecall::new(set.scored(verdicts)), &set.name);
        figures.push(figure(&format!("average_precision_{name}"), curve.average_precision(), None));
        if name == PAPER_SET {
            let point = curve.at_threshold(1.0);
            figures.push(figure("precision_random20", point.precision, None));
            figures.push(figure("recall_random20", point.recall, Some(0.37)));
        }
    }
    figures
}

/// Trains on the compounds dated before 2010 alone, and recalls those dated later.
///
/// The years are upper bounds, so some of the later ones are older than they seem.
pub(super) fn later_discoveries(
    name: &str,
    fit: impl Fn(&Corpus) -> CompositionModel,
    study: &Study,
    seed: u64,
) -> Option<Figure> {
    let dated = |before: bool| -> Vec<_> {
        let rows = study.dated.iter().filter(|(_, year)| (*year < CUT_YEAR) == before);
        rows.map(|(row, _)| row.clone()).filter(is_in_paper_domain).collect()
    };
    let (made, later) = (dated(true), dated(false));
    if made.len() < FEWEST_ROWS || later.is_empty() {
        return None;
    }
    // Later compounds may come up as decoys, as they would have at the time.
    let (train, validation) = Corpus { made, ..Corpus::default() }.split(seed);
    let model = fit(&train);
    let curve = validation.get(PAPER_SET)?.curve(&model);
    let threshold = curve.at_precision(LIFT / (DECOYS_EACH + 1) as f64)?.threshold;
    let passed = model.synthesizability(&later).into_iter().map(|score| score >= threshold);
    Some(figure_of(name)("recall_from_2010_by_upper_bound_year", share(passed), Some(0.80)))
}
