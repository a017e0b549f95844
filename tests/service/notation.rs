//! Formulas and structure files as people write them.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

fn structure(name: &str) -> (String, Vec<u8>) {
    let path = in_repository("tests/cases/structures").join(name);
    (path.to_str().unwrap().to_owned(), fs::read(path).unwrap())
}

/// A row's warnings, or else its error, as an export shows them.
fn codes(row: &Value) -> String {
    let warnings = row["warnings"].as_array().into_iter().flatten();
    let codes = warnings.chain(row.get("error")).filter_map(|said| said["code"].as_str());
    codes.collect::<Vec<_>>().join(";")
}

/// What a command prints, with or without bad rows.
fn printed(arguments: &[&str]) -> String {
    let output = run(arguments);
    assert!(matches!(output.status.code(), Some(0 | 3)), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_notation_is_read_alike_by_the_endpoint_a_job_and_the_command() {
    let service = Service::start();
    let cases = fs::read_to_string(in_repository("tests/cases/notation.jsonl")).unwrap();
    let cases: Vec<Value> = cases.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let inputs: Vec<_> = cases.iter().map(|case| case["input"].as_str().unwrap()).collect();
    let table = format!("formula\n\"{}\"\n", inputs.join("\"\n\""));
    let id = accepted(service.upload("compositions", "printed.csv", table, &json!({})));
    let rows = service.rows(&id, "results");
    let command = csv_rows(&printed(&[&["score", "compositions"], &inputs[..]].concat()));
    assert_eq!((rows.len(), command.len()), (cases.len(), cases.len()));

    for ((case, row), line) in cases.iter().zip(&rows).zip(&command) {
        let response = service.post("/v1/score/composition", &json!({"formula": case["input"]}));
        let Some(expected) = case["expect"].as_object() else {
            problem(response, 422, "ambiguous_formula");
            assert_eq!([&codes(row), &line["error_code"]], ["ambiguous_formula"; 2], "{case}");
            continue;
        };
        let answer = json(response);
        for field in ["composition", "formula", "synthesizability", "warnings"] {
            assert_eq!(answer[field], row[field], "{case}");
        }
        assert_eq!(answer["formula"], line["formula"], "{case}");
        let amounts = answer["composition"].as_object().unwrap();
        let sum: f64 = amounts.values().map(|amount| amount.as_f64().unwrap()).sum();
        let total: f64 = expected.values().map(|amount| amount.as_f64().unwrap()).sum();
        let scale = if case["fractions"] == true { total / sum } else { 1.0 };
        assert_eq!(amounts.len(), expected.len(), "{case}");
        for (symbol, amount) in amounts {
            let error = amount.as_f64().unwrap() * scale - expected[symbol].as_f64().unwrap();
            assert!(error.abs() < 1e-4, "{case}: {answer}");
        }
    }
}

#[test]
fn every_structure_file_is_read_alike_by_the_endpoint_a_job_and_the_command() {
    const TRANS: &str = "N[C@@H]1CCCC[C@H]1N";
    let (racemate, refused) = ((TRANS, "stereo_as_drawn"), ("", "not_a_compound"));
    let service = Service::start();
    let options = json!({"include": ["canonical"]});
    for (name, expected) in [
        ("stereo_groups.sdf", vec![(TRANS, ""), racemate, racemate, (TRIALDEHYDE, "")]),
        ("stereo_groups.smi", vec![(TRANS, ""), racemate, racemate, (TRIALDEHYDE, "")]),
        ("all_cxsmiles.smi", vec![("C[C@@H](N)CN", "stereo_as_drawn"), refused]),
        (
            "atom_aliases.sdf",
            ["Nc1ccccc1", "Oc1ccccc1", "Clc1ccccc1", "CC(=O)Nc1ccccc1"].map(|it| (it, "")).into(),
        ),
        ("link_node.sdf", vec![refused, refused]),
        ("wavy_bonds.sdf", vec![("CCC(C)(N)CN", ""), ("CC(N)CN", "")]),
        ("wavy_bonds.smi", vec![("NCCN", ""), ("CC(N)CN", ""), ("NCC=CCN", "")]),
        ("implicit_h.sdf", vec![("O=Cc1ccc[nH]1", ""), ("NCCc1c[nH]cn1", "")]),
        ("no_version.mol", vec![("NCCN", "")]),
        ("diamine.mol2", vec![("NCCN", "")]),
    ] {
        let (path, file) = structure(name);
        let id = accepted(service.upload("smiles", name, file, &options));
        let rows = service.rows(&id, "results");
        assert_eq!(rows.len(), expected.len(), "{name}");
        for (row, (canonical, code)) in rows.iter().zip(expected) {
            assert_eq!(row["canonical"].as_str().unwrap_or_default(), canonical, "{name}: {row}");
            let said = codes(row);
            let read = said.split(';').find(|said| ["stereo_as_drawn", refused.1].contains(said));
            assert_eq!(read.unwrap_or_default(), code, "{name}: {row}");
            if !canonical.is_empty() {
                let answer =
                    json(service.post("/v1/score/smiles", &json!({"smiles": row["input"]})));
                assert_eq!((&answer["smiles"], codes(&answer)), (&row["smiles"], said), "{name}");
            }
        }
        let command = printed(&["score", "smiles", &path, "--include", "canonical"]);
        assert_eq!(command.as_bytes(), service.export(&id, "csv"), "{name}");
    }
}

#[test]
fn a_screening_keeps_an_enantiomer_and_its_mixtures_apart() {
    let service = Service::start();
    for (name, third) in [("stereo_groups.sdf", " |o1:1,6|"), ("stereo_groups.smi", " |&1:1,&2:6|")]
    {
        let (path, file) = structure(name);
        let id = accepted(service.upload("screening", name, file, &json!({})));
        let pairs = service.rows(&id, "results");
        let mut amines: Vec<_> =
            pairs.iter().map(|pair| pair["amine"]["smiles"].as_str().unwrap()).collect();
        amines.sort_unstable();
        let mut expected =
            ["", " |&1:1,6|", third].map(|block| format!("N[C@@H]1CCCC[C@H]1N{block}"));
        expected.sort_unstable();
        assert_eq!(amines, expected, "{name}");
        assert_eq!(printed(&["screen", &path]).as_bytes(), service.export(&id, "csv"), "{name}");
    }
}

#[test]
fn pores_are_those_of_one_molecule_at_its_positions() {
    let service = Service::start();
    for (name, diameter, warning) in [
        ("columns.extxyz", 4.0, ""),
        ("two_molecules.xyz", 4.0, "several_molecules"),
        ("diamine.mol2", -1.9, ""),
    ] {
        let (path, file) = structure(name);
        let pores = json(service.request(Method::POST, "/v1/pores").body(file).send().unwrap());
        assert!((pores["pore_diameter"].as_f64().unwrap() - diameter).abs() < 0.01, "{pores}");
        assert_eq!(codes(&pores), warning, "{name}");
        let row = &csv_rows(&printed(&["pores", &path]))[0];
        assert!((row["pore_diameter"].parse::<f64>().unwrap() - diameter).abs() < 0.01, "{row:?}");
        assert_eq!(row["warnings"], warning, "{name}");
    }
}
