//! The composition models: held-out figures from fresh fits, and the shipped files.

use indicatif::ProgressBar;
use synthscore_chem::{composition::Reduced, element::Element, formula};
use synthscore_core::{
    ml::artifact::Artifact,
    models,
    scoring::composition::{CompositionModel, Recipe},
    train::{Figure, TrainOptions, compositions::evaluate},
};

const SHIPPED: &[u8] = include_bytes!("../../models/synthnn-plus.bin");

fn load(file: &[u8]) -> CompositionModel {
    CompositionModel::load(&Artifact::open(file).unwrap()).unwrap()
}

fn figures(recipe: Recipe) -> Vec<Figure> {
    let (data, progress) = (crate::data(""), ProgressBar::hidden());
    let options = TrainOptions {
        data,
        id: "test".into(),
        seed: 0,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress,
    };
    let figures = evaluate(recipe, &options, None).unwrap();
    figures.iter().for_each(|row| println!("{} {} {:.4}", row.model, row.measure, row.value));
    figures
}

/// The model's own figure, which comes before the baseline's.
fn value(figures: &[Figure], measure: &str) -> f64 {
    figures.iter().find(|figure| figure.measure == measure).expect(measure).value
}

fn assert_at_least(figures: &[Figure], floors: &[(&str, f64)]) {
    for &(measure, floor) in floors {
        let value = value(figures, measure);
        assert!(value >= floor, "{measure} is {value:.4}, under {floor}");
    }
}

/// Each row of a file, with its formula reduced.
fn rows(name: &str) -> (Vec<Reduced>, Vec<csv::StringRecord>) {
    let reader = csv::Reader::from_path(crate::data(&format!("compositions/{name}"))).unwrap();
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.unwrap();
        (formula::parse(&record[0]).unwrap().composition.reduced(), record)
    };
    reader.into_records().map(row).unzip()
}

fn share_passed(model: &CompositionModel, rows: &[Reduced]) -> f64 {
    let scores = model.synthesizability(rows);
    scores.iter().filter(|&&score| score >= 0.5).count() as f64 / rows.len() as f64
}

#[test]
#[ignore = "needs the reference data"]
fn synthnn_matches_the_published_weights() {
    assert_at_least(&figures(Recipe::Synthnn), &[("average_precision_random20", 0.57)]);
}

#[test]
#[ignore = "needs the reference data"]
fn synthnn_plus_reaches_its_figures() {
    let figures = figures(Recipe::SynthnnPlus);
    assert_at_least(
        &figures,
        &[
            ("average_precision_random20", 0.88),
            ("average_precision_random10", 0.85),
            ("average_precision_pattern", 0.78),
            ("average_precision_swap", 0.63),
            ("average_precision_theoretical", 0.87),
            ("average_precision_doped", 0.86),
            ("average_precision_large_random20", 0.88),
            ("recall_doped", 0.85),
            ("quiz_correct_of_9", 6.0),
        ],
    );
    let shipped = share_passed(&load(SHIPPED), &rows("known.csv").0);
    assert!(shipped >= value(&figures, "recall_known"), "the shipped model passes {shipped}");
}

#[test]
#[ignore = "needs the reference data"]
fn the_published_weights_give_the_authors_scores() {
    let model = load(
        &models::kind("synthnn-published")
            .unwrap()
            .published()
            .unwrap()
            .import_folder(&crate::data("published/synthnn"))
            .unwrap(),
    );
    let (formulas, records) = rows("benchmark.csv");
    let pairs = model.synthesizability(&formulas).into_iter().zip(&records);
    let misses = pairs.filter(|(score, row)| (score - row[2].parse::<f64>().unwrap()).abs() > 1e-4);
    let misses = misses.count();
    println!("{misses} of {} rows differ", records.len());
    assert!(misses * 1000 <= records.len());
}

#[test]
#[ignore = "needs the reference data"]
fn known_holds_for_every_listed_row_and_no_decoy() {
    let model = load(SHIPPED);
    let catalogue = model.catalogue().unwrap();
    assert!(rows("known.csv").0.iter().all(|row| catalogue.lists(row)));
    let doped = csv::Reader::from_path(crate::data("compositions/doped.csv")).unwrap();
    let doped = doped.into_records().filter_map(|record| formula::parse(&record.unwrap()[0]).ok());
    let doped: std::collections::HashSet<_> = doped.map(|row| row.composition.reduced()).collect();
    let (formulas, records) = rows("benchmark.csv");
    for (row, record) in formulas.iter().zip(records) {
        assert_eq!(catalogue.lists(row), &record[1] == "made" || doped.contains(row), "{row}");
    }
}

/// The row with 3% of one element given to a neighbour in the periodic table, if it has one here.
fn lightly_doped(row: &Reduced) -> Option<Reduced> {
    let pairs =
        ["Na K", "Ca Sr", "Ba Sr", "Y Eu", "La Ce", "Ti Zr", "Fe Mn", "Al Ga", "Si Ge", "S Se"];
    pairs.iter().find_map(|pair| {
        let (owner, guest) = pair.split_once(' ')?;
        let (owner, guest) = (Element::from_symbol(owner)?, Element::from_symbol(guest)?);
        let &(_, count) = row.counts().iter().find(|slot| slot.0 == owner)?;
        let host = row.counts().iter().map(|&(e, n)| (e, n * if e == owner { 97 } else { 100 }));
        Some(Reduced::from_counts(host.chain([(guest, 3 * count)])))
    })
}

#[test]
#[ignore = "needs the reference data"]
fn a_few_percent_of_dopant_seldom_turns_a_clear_verdict() {
    let model = load(SHIPPED);
    let share_when_doped = |hosts: Vec<Reduced>, is_clear: fn(f64) -> bool| {
        let scored = model.synthesizability(&hosts).into_iter().zip(&hosts);
        let clear = scored.filter(|&(score, _)| is_clear(score));
        share_passed(&model, &clear.filter_map(|(_, host)| lightly_doped(host)).collect::<Vec<_>>())
    };
    let kept = share_when_doped(rows("known.csv").0, |score| score >= 0.5);
    let lifted = share_when_doped(rows("benchmark.csv").0, |score| score < 0.1);
    println!("doped known hosts that pass: {kept:.4}; doped hopeless ones: {lifted:.4}");
    assert!(kept >= 0.97 && lifted <= 0.02);
}
