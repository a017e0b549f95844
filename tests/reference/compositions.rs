//! The composition models: held-out figures from fresh fits, and the shipped files.

use std::collections::HashSet;

use indicatif::ProgressBar;
use synthscore_chem::{composition::Reduced, element::Element, formula};
use synthscore_core::{
    ml::artifact::Artifact,
    models,
    scoring::{composition::CompositionModel, registry::Model},
    train::{Figure, TrainOptions},
};

const SHIPPED: &[u8] = include_bytes!("../../models/synthnn-plus.bin");

fn load(file: &[u8]) -> CompositionModel {
    CompositionModel::load(&Artifact::open(file).unwrap()).unwrap()
}

fn figures(id: &str) -> Vec<Figure> {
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
    let kind = models::kind(id).unwrap();
    let shipped = Model::load(kind.built_in().unwrap()).unwrap();
    let figures = kind.evaluator().unwrap()(&options, &shipped).unwrap();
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

/// Each row of a file that can be read, with its formula reduced.
fn rows(name: &str) -> (Vec<Reduced>, Vec<csv::StringRecord>) {
    let reader = csv::Reader::from_path(crate::data(&format!("compositions/{name}"))).unwrap();
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.unwrap();
        Some((formula::parse(&record[0]).ok()?.composition.reduced(), record))
    };
    reader.into_records().filter_map(row).unzip()
}

fn share_passed(model: &CompositionModel, rows: &[Reduced]) -> f64 {
    let scores = model.synthesizability(rows);
    scores.iter().filter(|&&score| score >= 0.5).count() as f64 / rows.len() as f64
}

#[test]
#[ignore = "needs the reference data"]
fn synthnn_matches_the_published_weights() {
    assert_at_least(&figures("synthnn"), &[("average_precision_random20", 0.57)]);
}

#[test]
#[ignore = "needs the reference data"]
fn synthnn_plus_reaches_its_figures() {
    let figures = figures("synthnn-plus");
    assert_at_least(
        &figures,
        &[
            ("average_precision_random20", 0.865),
            ("average_precision_random10", 0.845),
            ("average_precision_pattern", 0.765),
            ("average_precision_swap", 0.61),
            ("average_precision_theoretical", 0.84),
            ("average_precision_random20_without_mixtures", 0.89),
            ("average_precision_random10_without_mixtures", 0.875),
            ("average_precision_pattern_without_mixtures", 0.79),
            ("average_precision_swap_without_mixtures", 0.645),
            ("average_precision_theoretical_without_mixtures", 0.87),
            ("average_precision_doped", 0.81),
            ("average_precision_large_random20", 0.95),
            ("recall_doped", 0.83),
            ("recall_measured", 0.82),
            ("quiz_correct_of_9", 6.0),
        ],
    );
    let decoys = value(&figures, "decoys_passed_measured");
    assert!(decoys < 0.1, "{decoys} of the decoys of measured rows pass");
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
fn known_holds_for_all_listed_rows_but_the_junk_and_for_no_decoy() {
    let (model, known) = (load(SHIPPED), rows("known.csv").0);
    let junk = known.iter().filter(|row| !model.is_known(row)).count() as f64 / known.len() as f64;
    assert!((0.015..0.035).contains(&junk), "{junk} of the listed rows are not known");
    let listed: HashSet<_> =
        ["doped.csv", "measured.csv"].into_iter().flat_map(|name| rows(name).0).collect();
    let (formulas, records) = rows("benchmark.csv");
    for (row, _) in formulas.iter().zip(records).filter(|row| &row.1[1] != "made") {
        assert!(!model.is_known(row) || listed.contains(row), "{row}");
    }
}

/// Pairs of made compounds that differ in one of these pairs of elements, which mix in any host.
#[test]
#[ignore = "needs the reference data"]
fn lines_between_made_compounds_of_like_elements_pass_smoothly() {
    let model = load(SHIPPED);
    let (mut lines, mut passed, mut smooth) = (0, 0, 0);
    for pair in ["Zr Hf", "Nb Ta", "Mo W", "Y Ho", "Pr Nd", "K Rb", "Co Ni", "Cl Br", "S Se"] {
        let (a, b) = pair.split_once(' ').unwrap();
        let [a, b] = [a, b].map(|symbol| Element::from_symbol(symbol).unwrap());
        let hosts = rows("known.csv").0.into_iter().filter(|host| model.is_known(host));
        for host in hosts.filter(|host| host.counts().iter().all(|slot| slot.0 != b)) {
            let Some(&(_, size)) = host.counts().iter().find(|slot| slot.0 == a) else { continue };
            let point = |percent: u32| {
                let kept =
                    |&(e, n): &(Element, u32)| (e, n * if e == a { 100 - percent } else { 100 });
                Reduced::from_counts(host.counts().iter().map(kept).chain([(b, size * percent)]))
            };
            if model.is_known(&point(100)) {
                let scores = model.synthesizability(&(0..=100).map(point).collect::<Vec<_>>());
                lines += 1;
                passed += u32::from(scores.iter().all(|&score| score >= 0.5));
                smooth += u32::from(scores.windows(2).all(|two| (two[1] - two[0]).abs() <= 0.15));
            }
        }
    }
    println!("of {lines} lines, {passed} pass throughout and {smooth} have no step over 0.15");
    assert!(lines > 4000 && 100 * passed >= 97 * lines && 100 * smooth >= 95 * lines);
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
