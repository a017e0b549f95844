//! The surrogate and a goal, on the paper's own pairs.

use std::fs;

use serde_json::json;

use crate::{data, support::*};

#[test]
#[ignore = "needs the reference data"]
fn the_surrogate_sorts_the_pairs_that_it_has_not_seen() {
    let pairs = csv_rows(&fs::read_to_string(data("cages/check.csv")).unwrap());
    let sides = ["amine_smiles", "aldehyde_smiles"];
    let precursors = pairs.iter().flat_map(|pair| sides.map(|side| &pair[side]));
    let precursors: Vec<_> = precursors.map(|it| json!({"smiles": it, "id": it})).collect();
    let service = Service::start();
    let body = json!({"precursors": precursors, "select": {"top_percent": 100}});
    let rows = service.rows(&service.submit("screening", &body), "results");
    let is_right = |pair: &&std::collections::HashMap<String, String>| {
        let [amine, aldehyde] = sides.map(|side| json!(pair[side]));
        let row = rows.iter().find(|row| {
            let has = |side: &str, id| row[side]["ids"].as_array().unwrap().contains(id);
            has("amine", &amine) && has("aldehyde", &aldehyde)
        });
        let persistence = row.unwrap()["predicted"]["persistence"].as_f64().unwrap();
        (persistence >= 0.5) == (pair["label"] == "persistent")
    };
    let right = pairs.iter().filter(is_right).count();
    println!("{right} of {} right", pairs.len());
    assert!(right as f64 >= 0.82 * pairs.len() as f64);
}

#[test]
#[ignore = "needs the reference data"]
fn training_gives_the_built_in_surrogate() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("trained.bin");
    let mut train = synthscore(folder.path());
    train.args(["train", "cage-surrogate", "--id", "cage-surrogate", "--data"]).arg(data(""));
    stdout(train.arg("-o").arg(&file).output().unwrap());
    let metrics = |path| {
        let file = fs::read(path).unwrap();
        synthscore_core::ml::artifact::Artifact::open(&file).unwrap().card.metrics
    };
    let built_in = metrics(in_repository("models/cage-surrogate.bin"));
    for (name, value) in metrics(file) {
        assert!((value - built_in[&name]).abs() < 0.02, "{name}: {value}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn a_goal_is_met_among_the_papers_precursors() {
    let (service, file) = (Service::start(), fs::read(data("molecules/precursors.csv")).unwrap());
    let goal = json!({"count": 3, "min_cavity": 6, "max_cavity": 9, "max_builds": 12});
    let options = json!({"goal": goal, "cages": {"effort": "fast"}});
    let id = accepted(service.upload("screening", "precursors.csv", file, &options));
    assert_eq!(service.succeeded(&id)["summary"]["met"], true);
}
