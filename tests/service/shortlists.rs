//! Shortlists: merging, capping, filtering and ranking a bulk job's rows.

use serde_json::{Value, json};

use crate::support::*;

fn kept(service: &Service, formulas: &[impl serde::Serialize], keep: Value) -> Vec<Value> {
    let id = service.submit("compositions", &json!({"formulas": formulas, "keep": keep}));
    let rows = service.rows(&id, "results");
    assert_eq!(service.job(&id)["summary"]["kept"], rows.len());
    rows
}

fn inputs(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["input"].as_str().unwrap()).collect()
}

#[test]
fn sorting_ranks_every_row_and_puts_errors_last() {
    let service = Service::start();
    let mut formulas = formulas(9000);
    formulas[17] = "Xx".into();
    let mut expected = kept(&service, &formulas, Value::Null);
    let score = |row: &Value| row["synthesizability"].as_f64().unwrap_or(-1.0);
    expected.sort_by(|a, b| score(b).total_cmp(&score(a)));

    let mut sorted = kept(&service, &formulas, json!({"sort": "score"}));
    for (rank, row) in (1..9000).zip(&mut sorted) {
        assert_eq!(row.as_object_mut().unwrap().shift_remove("rank").unwrap(), rank);
    }
    assert!(sorted == expected);
    assert_eq!(sorted[8999]["input"], "Xx");
}

#[test]
fn duplicates_merge_into_their_first_row() {
    let service = Service::start();
    let formulas = ["ClNa", "Fe2O3", "Na2Cl2", "Xx", "FeO1.5", "NaCl", "KCl"];
    let rows = kept(&service, &formulas, json!({"distinct": true}));
    assert_eq!(inputs(&rows), ["ClNa", "Fe2O3", "KCl"]);
    assert_eq!(rows.iter().map(|row| &row["duplicates"]).collect::<Vec<_>>(), [2, 1, 0]);

    let smiles = ["OCC", "C[C@H](N)CN", "CCO", "C[C@@H](N)CN", "NCCN.Cl.Cl", "C(N)CN"];
    let id = service.submit("smiles", &json!({"smiles": smiles, "keep": {"distinct": true}}));
    assert_eq!(inputs(&service.rows(&id, "results")), ["OCC", smiles[1], smiles[3], smiles[4]]);
}

#[test]
fn a_system_keeps_its_best_rows_before_the_top_k_is_taken() {
    let service = Service::start();
    let formulas = ["Na7Cl2", "NaCl", "Na9Cl4", "K11Cl3", "KCl", "K13Cl5"];
    let rows = kept(&service, &formulas, json!({"max_per_system": 1}));
    assert_eq!(inputs(&rows), ["NaCl", "KCl"]);
    let formulas = ["NaCl", "Na2Cl2", "Na3Cl3", "K11Cl3"];
    let rows = kept(&service, &formulas, json!({"max_per_system": 2, "top_k": 3, "sort": "score"}));
    assert_eq!(inputs(&rows), ["NaCl", "Na2Cl2", "K11Cl3"]);
}

#[test]
fn elements_are_required_or_barred() {
    let service = Service::start();
    let formulas = ["LiCoO2", "LiFePO4", "NaFePO4", "LiCl", "Li2CO3"];
    let keep = json!({"require_elements": ["li", "O"], "exclude_elements": ["Co"]});
    assert_eq!(inputs(&kept(&service, &formulas, keep)), ["LiFePO4", "Li2CO3"]);

    for (kind, list, keep, cause) in [
        ("compositions", "formulas", json!({"exclude_elements": ["Pb,Cd"]}), "not an element"),
        ("compositions", "formulas", json!({"max_per_system": 0}), "at least 1"),
        (
            "compositions",
            "formulas",
            json!({"require_elements": ["O"], "exclude_elements": ["O"]}),
            "both required and excluded",
        ),
        ("smiles", "smiles", json!({"max_per_system": 2}), "compositions only"),
    ] {
        let refused =
            service.post(&format!("/v1/jobs/{kind}"), &json!({list: ["CO"], "keep": keep}));
        let detail = &problem(refused, 422, "invalid_option")["detail"];
        assert!(detail.as_str().unwrap().contains(cause), "{detail}");
    }
}

#[test]
fn the_command_writes_a_ranked_table_that_names_its_model() {
    let formulas = ["Na7Cl2", "NaCl", "PbS", "ClNa"];
    let flags = ["--distinct", "--sort", "score", "--exclude-elements", "Pb,Cd"];
    let rows =
        csv_rows(&stdout(run(&[&["score", "compositions"], &formulas[..], &flags].concat())));
    let shown: Vec<_> = rows
        .iter()
        .map(|row| ["rank", "input", "duplicates", "model"].map(|name| &row[name]))
        .collect();
    assert_eq!(shown, [["1", "NaCl", "1", "synthnn-plus"], ["2", "Na7Cl2", "0", "synthnn-plus"]]);
}
