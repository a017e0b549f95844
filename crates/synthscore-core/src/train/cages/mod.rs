//! Fitting and measuring the surrogate of cage building.

mod data;

use anyhow::ensure;
use data::Example;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use synthscore_cage::{Blocks, Label, Topology};

use super::{
    Figure, TrainOptions,
    metrics::{PrecisionRecall, auroc},
};
use crate::{
    ml::{
        artifact,
        card::Card,
        trees::{
            Table,
            boosting::{Boosting, Loss},
        },
    },
    scoring::surrogate::{Predicted, SURROGATE, Surrogate, WALL, WIDTH},
};

const BLOCKS: Blocks = Blocks { aldehydes: 4, amines: 6, imines: 12 };
const FOLDS: u64 = 5;
const FEWEST_ROWS: usize = 100;
const FEWEST_OPEN: usize = 20;
const THRESHOLD: f64 = 0.5;

// With the first tree, which holds the prior, these fill whole blocks of masks.
const PERSISTENCE: Boosting = Boosting {
    trees: 127,
    leaves: 16,
    rate: 0.07,
    min_leaf: 10,
    l2: 5.0,
    features: 0.3,
    sample: 0.8,
};
const CAVITY: Boosting =
    Boosting { trees: 63, leaves: 8, rate: 0.15, min_leaf: 8, l2: 2.0, features: 0.3, sample: 0.8 };
/// A cage that is off by more than this share has probably folded, and pulls no harder.
const CAVITY_LOSS: Loss = Loss::Huber(0.1);

const CREDIT: &str = "Cage run logs: Bennett et al., J. Chem. Inf. Model. 2021 \
    (github.com/stevenkbennett/synthetic_accessibility_project, MIT)";

struct Data {
    train: Vec<Example>,
    /// The pairs of `check.csv`, which no model sees. A lab's file has none.
    check: Vec<Example>,
}

impl Data {
    fn read(options: &TrainOptions) -> anyhow::Result<Self> {
        let (mut train, check) = match options.data.is_dir() {
            true => {
                let read = |name| data::read(&options.data.join("cages").join(name));
                (read("labelled.csv")?, read("check.csv")?)
            }
            false => (data::read(&options.data)?, Vec::new()),
        };
        let withheld: FxHashSet<_> = check.iter().map(|example| example.hashes).collect();
        train.retain(|example| !withheld.contains(&example.hashes));
        let (rows, open) = (train.len(), train.iter().filter_map(open_cavity).count());
        ensure!(
            rows >= FEWEST_ROWS && open >= FEWEST_OPEN,
            "training needs {FEWEST_ROWS} labelled Tri4Di6 cages of diamines and trialdehydes, \
             {FEWEST_OPEN} of them persistent with a cavity; there are {rows} and {open}"
        );
        Ok(Self { train, check })
    }
}

fn open_cavity(example: &Example) -> Option<f64> {
    example.cavity.filter(|&cavity| example.label == Label::Persistent && cavity > 0.0)
}

fn fit<'a>(examples: impl Iterator<Item = &'a Example> + Clone, seed: u64) -> Surrogate {
    let boost = |settings: Boosting, loss, target: &dyn Fn(&Example) -> Option<f64>| {
        let rows = examples.clone().filter_map(|it| Some((it.pair().row().into(), target(it)?)));
        let (rows, targets): (Vec<_>, Vec<_>) = rows.unzip();
        settings.fit_to(&Table::new(WIDTH, rows.into_iter()), &targets, loss, seed)
    };
    let openness = |example: &Example| match example.label {
        Label::Persistent => Some(1.0),
        // All its windows are open. With this weight, 0.5 was the best cut in cross-validation.
        Label::Undetermined => Some(0.7),
        Label::Collapsed => Some(0.0),
    };
    let correction =
        |it: &Example| Some(((open_cavity(it)? + WALL) / it.pair().width(BLOCKS)).ln());
    Surrogate::new(
        boost(PERSISTENCE, Loss::Logistic, &openness),
        boost(CAVITY, CAVITY_LOSS, &correction),
    )
}

type Tested<'a> = Vec<(&'a Example, Predicted)>;

fn test<'a>(model: &Surrogate, examples: impl Iterator<Item = &'a Example>) -> Tested<'a> {
    let predictor = model.predictor(Topology::Tri4Di6, BLOCKS).expect("the trees are small");
    examples.map(|example| (example, predictor.predict(example.pair()))).collect()
}

/// Each example as a model predicts it that has not seen its amine.
fn cross_validate(examples: &[Example], seed: u64) -> Tested<'_> {
    let folds = (0..FOLDS).into_par_iter().flat_map_iter(|fold| {
        let is_held = move |example: &&Example| example.hashes[0] % FOLDS == fold;
        test(&fit(examples.iter().filter(|it| !is_held(it)), seed), examples.iter().filter(is_held))
    });
    folds.collect()
}

/// The persistence of each cage that was persistent or collapsed, and which it was.
fn decided<'a>(tested: &'a Tested) -> impl Iterator<Item = (f64, bool)> + 'a {
    let decided = tested.iter().filter(|(example, _)| example.label != Label::Undetermined);
    decided.filter_map(|(it, answer)| Some((answer.persistence?, it.label == Label::Persistent)))
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn metrics(held_out: &Tested, check: &Tested) -> Vec<(&'static str, f64)> {
    let accuracy =
        |tested| mean(decided(tested).map(|(score, truth)| ((score >= THRESHOLD) == truth).into()));
    let cavity_error = |cavity: fn(&(&Example, Predicted)) -> f64| {
        mean(held_out.iter().filter_map(|row| Some((cavity(row) - open_cavity(row.0)?).abs())))
    };
    let all = [
        ("auroc", auroc(decided(held_out))),
        ("accuracy", accuracy(held_out)),
        ("cavity_error", cavity_error(|row| row.1.cavity_diameter)),
        ("cavity_error_of_geometry", cavity_error(|row| row.0.pair().width(BLOCKS) - WALL)),
        ("check_accuracy", accuracy(check)),
    ];
    all.into_iter().filter(|metric| metric.1.is_finite()).collect()
}

/// The bytes of a model file, whose card holds the held-out figures.
pub fn train(options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    let data = Data::read(options)?;
    let model = fit(data.train.iter(), options.seed);
    let held_out = cross_validate(&data.train, options.seed);
    let metrics = metrics(&held_out, &test(&model, data.check.iter()));
    let curve = PrecisionRecall::new(decided(&held_out));
    let is_reference = !data.check.is_empty();
    let mut evaluation = format!(
        "Cross-validation in {FOLDS} folds that share no diamine. Accuracy, AUROC, precision and \
         recall are for persistent against collapsed cages; the cavity's mean error is over the \
         persistent ones, in Å."
    );
    if is_reference {
        evaluation += " `check_accuracy` is this model's on check.csv, whose pairs it never saw.";
    }
    let card = Card {
        id: options.id.clone(),
        recipe: SURROGATE.into(),
        description: "Whether an imine cage would stay open, and its cavity if it does, from \
            boosted trees on the shapes of its two precursors. It does not say whether a cage forms."
            .into(),
        threshold: THRESHOLD,
        training_data: format!("{} cages that were built and labelled by computer.", data.train.len()),
        domain: "Tri4Di6 cages of diamines and trialdehydes, whatever their stereochemistry. Other \
            cages get a cavity from geometry alone, and no persistence."
            .into(),
        credit: is_reference.then(|| CREDIT.into()).into_iter().collect(),
        evaluation,
        metrics: metrics.into_iter().map(|(name, value)| (name.into(), value)).collect(),
        by_threshold: [0.25, THRESHOLD, 0.75].map(|cut| curve.at_threshold(cut)).into(),
    };
    Ok(artifact::encode(&card, &model)?)
}

/// Measures `model` on `check.csv`, and its recipe by cross-validation.
pub fn evaluate(options: &TrainOptions, model: &Surrogate) -> anyhow::Result<Vec<Figure>> {
    let data = Data::read(options)?;
    let held_out = cross_validate(&data.train, options.seed);
    let figure = |(measure, value): (&str, f64)| Figure {
        model: options.id.clone(),
        measure: measure.into(),
        value,
        paper: None,
    };
    Ok(metrics(&held_out, &test(model, data.check.iter())).into_iter().map(figure).collect())
}
