//! Recipes: on the published benchmark, and on chemical systems that the model never saw.

use crate::support::{csv_rows, run, stdout, synthscore};

#[test]
#[ignore = "needs the reference data"]
fn held_out_recipes_meet_their_floors() {
    let data = crate::data("");
    let figures = csv_rows(&stdout(run(&["evaluate", "recipe", "--data", data.to_str().unwrap()])));
    for (measure, wanted) in [
        ("top_1_benchmark", 0.80..=1.0),
        ("top_5_benchmark", 0.95..=1.0),
        ("top_1", 0.68..=1.0),
        ("top_5", 0.87..=1.0),
        ("calibration_error", 0.0..=0.06),
        ("temperature_error", 0.0..=117.0),
        ("interval_coverage", 0.75..=0.85),
    ] {
        let figure = figures.iter().find(|figure| figure["measure"] == measure).unwrap();
        assert!(wanted.contains(&figure["value"].parse::<f64>().unwrap()), "{figure:?}");
    }
}

#[test]
#[ignore = "fits the whole model again"]
fn a_labs_notebook_comes_before_the_literature() {
    let folder = tempfile::tempdir().unwrap();
    let notebook = folder.path().join("notebook.csv");
    let rows = "target,precursors,temperature,atmosphere\nBaTiO3,BaO2; TiO2,1100,O2\n";
    std::fs::write(&notebook, rows).unwrap();
    let command = |line: &str| {
        let mut command = synthscore(folder.path());
        stdout(command.args(line.split(' ')).current_dir(folder.path()).output().unwrap())
    };
    command("train recipe --data notebook.csv --id our-lab");
    let rows = csv_rows(&command("recipe BaTiO3 LiNbO3 --model our-lab --top-k 1"));
    assert!(rows[0]["reaction"].starts_with("BaO2 + TiO2 →"), "{rows:?}");
    assert_eq!([&rows[0]["celsius"], &rows[0]["atmosphere"]], ["1100", "O2"]);
    assert!(rows[1]["reaction"].starts_with("0.5 Li2CO3 + 0.5 Nb2O5 →"), "{rows:?}");
}
