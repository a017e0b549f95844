//! The web page's files, and drawings. `tests/browser` drives the page itself.

use std::fs;

use reqwest::Method;
use serde_json::json;

use crate::support::*;

#[test]
fn every_file_of_the_page_is_served_under_its_policy_and_needs_no_key() {
    let service = Service::with(&[("API_KEY", "secret")]);
    let stranger = synthscore::client::Client::new(&service.url, None).unwrap();
    let get = |path: &str| stranger.request(Method::GET, path).send().unwrap();
    let root = in_repository("web/page");
    let mut paths = vec![root.clone()];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let answer = match path.strip_prefix(&root).unwrap().to_str().unwrap() {
            "types.d.ts" => continue,
            "index.html" => get("/"),
            name => get(&format!("/web/{name}")),
        };
        assert_eq!(answer.status(), 200, "{}", path.display());
        assert!(
            answer.headers()["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("default-src 'none'")
        );
        assert_eq!(answer.text().unwrap(), fs::read_to_string(path).unwrap());
    }
    assert_eq!(json(get("/web/access.json")), json!({"needs_key": true}));
    for path in ["/v1/drawing?smiles=C", "/v1/labels", "/v1/labels/pools"] {
        problem(get(path), 401, "unauthorized");
    }
}

#[test]
fn a_drawing_shows_the_scored_structure_its_stereochemistry_and_a_models_reasons() {
    let service = Service::start();
    let get = |query: &[(&str, &str)]| {
        service.request(Method::GET, "/v1/drawing").query(query).send().unwrap()
    };
    let draw = |smiles| get(&[("smiles", smiles)]).error_for_status().unwrap().text().unwrap();
    assert_eq!(get(&[("smiles", "NCCN")]).headers()["content-type"], "image/svg+xml");
    assert_eq!(draw("NCCN.Cl.Cl <b>name</b>"), draw("NCCN"));
    let [flat, left, right] = ["CC(N)CO", "C[C@H](N)CO", "C[C@@H](N)CO"].map(draw);
    assert!(flat != left && flat != right && left != right);
    let explained = get(&[("smiles", "CC(N)CO"), ("explain", "mpscore-plus")]).text().unwrap();
    assert!(explained.contains("<circle") && !flat.contains("<circle"), "{explained}");

    assert_eq!(problem(get(&[("smiles", "CC(C")]), 422, "invalid_smiles")["position"], 2);
    problem(get(&[("smiles", "C"), ("explain", "synthnn")]), 422, "unknown_model");
    assert!(get(&[("smiles", &"C".repeat(250))]).status().is_success());
    problem(get(&[("smiles", &"C".repeat(251))]), 422, "limit_exceeded");
}

#[test]
fn a_screening_counts_all_its_pairs_by_difficulty() {
    let service = Service::start();
    let given =
        [("NCCN", 0.0), ("NCCCN", 0.05), ("NCCCCN", 0.07), ("NCCCCCN", 1.0), (TRIALDEHYDE, 0.0)];
    let precursors =
        given.map(|(smiles, difficulty)| json!({"smiles": smiles, "difficulty": difficulty}));
    let job = service.submit(
        "screening",
        &json!({"precursors": precursors, "select": {"top_k": 1}, "max_per_precursor": 1}),
    );
    let mut expected = vec![0; 50];
    (expected[0], expected[1], expected[24]) = (1, 2, 1);
    assert_eq!(service.succeeded(&job)["summary"]["histogram"], json!(expected));
}
