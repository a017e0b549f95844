//! The energy above the hull, on held-out rows.

use indicatif::ProgressBar;
use synthscore_core::{models, scoring::registry::Model, train::TrainOptions};

#[test]
#[ignore = "needs the reference data"]
fn the_hull_regressor_is_within_a_tenth_of_an_electronvolt() {
    let options = TrainOptions {
        data: crate::data(""),
        id: "test".into(),
        seed: 0,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress: ProgressBar::hidden(),
    };
    let kind = models::kind("ehull").unwrap();
    let shipped = Model::load(kind.built_in().unwrap()).unwrap();
    let figures = kind.evaluator().unwrap()(&options, &shipped).unwrap();
    let error = figures.iter().find(|figure| figure.measure == "mean_absolute_error").unwrap();
    assert!(error.value <= 0.10);
}
