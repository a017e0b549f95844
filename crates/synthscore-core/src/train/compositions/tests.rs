use std::{fmt::Write, path::PathBuf, time::Duration};

use indicatif::ProgressBar;
use synthscore_chem::{composition::Reduced, formula::parse};
use tempfile::TempDir;

use super::{benchmark::PAPER_SET, *};
use crate::ml::artifact::Artifact;

/// Enough of a fit to tell balanced salts from the rest.
const BRIEF: f32 = 0.1;

pub fn rows(formulas: &str) -> Vec<Reduced> {
    formulas.split_whitespace().map(|text| parse(text).unwrap().composition.reduced()).collect()
}

/// Each cation with each anion, in the ratio that balances them.
fn salts() -> String {
    let cations = [(1, "Li Na K Rb Cs Ag Tl"), (2, "Mg Ca Sr Ba Zn Cd Mn"), (3, "Al Y La Gd Sc")];
    let anions = [(1, "F Cl Br I"), (2, "O S Se Te"), (3, "N P")];
    let ions = |groups: [(u8, &'static str); 3]| {
        groups.into_iter().flat_map(|(charge, ions)| ions.split(' ').map(move |ion| (ion, charge)))
    };
    let mut text = String::new();
    for (cation, plus) in ions(cations) {
        ions(anions)
            .for_each(|(anion, minus)| writeln!(text, "{cation}{minus}{anion}{plus}").unwrap());
    }
    text
}

fn options(data: PathBuf) -> TrainOptions {
    TrainOptions {
        data,
        id: "mine".into(),
        seed: 1,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress: ProgressBar::hidden(),
    }
}

fn with_file(text: &str) -> (TempDir, TrainOptions) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("list.csv");
    std::fs::write(&path, text).unwrap();
    (folder, options(path))
}

#[test]
fn a_users_list_gives_a_model_file_that_loads() {
    let (_folder, options) = with_file(&format!("formula\n{}Al2(SO4\nClNa\nFe\n", salts()));
    let file = train::<synthnn::Settings>(&options).unwrap();
    let artifact = Artifact::open(&file).unwrap();
    assert_eq!(artifact.card.id, "mine");
    assert!(artifact.card.training_data.starts_with("190 "), "{}", artifact.card.training_data);
    // Chance is 1 in 21.
    assert!(artifact.card.metrics["average_precision_random20"] > 0.25, "{:?}", artifact.card);
    CompositionModel::load(&artifact).unwrap();
}

#[test]
fn a_fit_is_seeded_and_learns_from_the_training_rows_alone() {
    let (_folder, options) = with_file(&salts());
    let study = Study::read(&options).unwrap();
    assert_eq!((study.train.made.len(), study.test.len()), (171, 19));
    assert!(study.benchmark.rows().all(|row| !study.train.made.contains(row)));
    let compounds =
        compounds::Settings { member: [16, 16], head: [16, 16], rate: 0.02, ..Default::default() };
    let settings = plus::Settings { compounds, ..Default::default() };
    let fit = |seed, effort| settings.fit(&study.train, Run { seed, effort, ..Run::new(&options) });
    let model = fit(1, BRIEF);
    assert!(study.test.iter().all(|row| !model.catalogue().unwrap().lists(row)));
    assert!(study.benchmark.get(PAPER_SET).unwrap().curve(&model).average_precision() > 0.5);
    let [first, again, other] =
        [1, 1, 2].map(|seed| fit(seed, 0.005).synthesizability(&study.test));
    assert!(first == again && first != other);
}

#[test]
fn unusable_data_is_refused_with_its_cause() {
    let refusal = |trained: anyhow::Result<Vec<u8>>| format!("{:#}", trained.unwrap_err());
    let (folder, short) = with_file("formula\nNaCl\nKBr\n");
    let too_few = refusal(train::<plus::Settings>(&short));
    assert!(too_few.contains("at least 100 distinct compounds, not 2"));
    std::fs::create_dir(folder.path().join("compositions")).unwrap();
    let empty = options(folder.path().into());
    assert!(refusal(train::<synthnn::Settings>(&empty)).contains("known.csv"));
}

#[test]
fn a_search_keeps_the_best_candidate_and_ends() {
    let searching = TrainOptions { search: Some(Duration::from_millis(200)), ..options("".into()) };
    let draw = |rng: &mut Random| run::one_of(rng, [1, 2, 3]);
    assert_eq!(search(&searching, 0, draw, |&candidate, _| -f64::from(candidate - 2).abs()), 2);
    assert_eq!(search(&options("".into()), 0, draw, |&candidate, _| candidate.into()), 0);
}
