//! The energy above the hull: on held-out rows, and against pymatgen.

use std::{collections::BTreeMap, process::Command};

use indicatif::ProgressBar;
use synthscore_chem::formula;
use synthscore_core::{
    models,
    scoring::registry::{Model, Weights},
    train::TrainOptions,
};

use crate::support::{in_repository, stdout};

fn shipped() -> Model {
    Model::load(models::kind("ehull").unwrap().built_in().unwrap()).unwrap()
}

#[test]
#[ignore = "needs the reference data"]
fn withheld_phases_are_placed_within_80_millielectronvolts() {
    let options = TrainOptions {
        data: crate::data(""),
        id: "test".into(),
        seed: 0,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress: ProgressBar::hidden(),
    };
    let evaluate = models::kind("ehull").unwrap().evaluator().unwrap();
    let figures = evaluate(&options, &shipped()).unwrap();
    let error = figures.iter().find(|figure| figure.measure == "mean_absolute_error").unwrap();
    assert!(error.value < 0.08, "{}", error.value);
}

#[test]
#[ignore = "needs the reference data and pymatgen"]
fn the_hull_is_pymatgens() {
    #[derive(serde::Deserialize)]
    struct Pymatgen {
        ehull: BTreeMap<String, f64>,
    }
    let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    python.arg(in_repository("tests/reference/hull.py"));
    python.arg(crate::data("compositions/formation.csv")).arg("10");
    let Pymatgen { ehull } = serde_json::from_str(&stdout(python.output().unwrap())).unwrap();
    let Weights::Hull(hull) = shipped().weights else { panic!("not a hull") };
    assert!(ehull.len() > 700);
    for (text, theirs) in ehull {
        let ours = hull.ehull(&[formula::parse(&text).unwrap().composition.reduced()])[0];
        assert!((ours - theirs).abs() < 1e-5, "{text}: {ours} against {theirs}");
    }
}
