//! Exploring a chemical system, substitutions and the hull.

use serde_json::{Value, json};

use crate::support::*;

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[field]).collect()
}

#[test]
fn the_hull_names_its_products_and_the_source_of_its_energy() {
    let service = Service::start();
    let answer = |formula| {
        json(service.get(&format!("/v1/score/composition?formula={formula}&include=ehull")))
    };
    let stable = answer("TePb");
    assert_eq!((&stable["ehull"], &stable["energy_source"]), (&json!(0.0), &json!("computed")));
    assert_eq!(stable["decomposition"], json!([{"formula": "PbTe", "share": 1.0}]));
    let rich = answer("Na7Cl");
    assert_eq!(rich["energy_source"], "predicted");
    assert_eq!(
        rich["decomposition"],
        json!([{"formula": "Na", "share": 0.75}, {"formula": "NaCl", "share": 0.25}])
    );
}

#[test]
fn explored_rows_are_the_answers_for_their_formulas() {
    let service = Service::start();
    let include = ["ehull", "charge_balance", "hosts"];
    let request = json!({"elements": ["Ba", "Ti", "O"], "limit": 25, "include": include});
    let mut found = json(service.post("/v1/explore", &request));
    assert!(column(&found["results"], "formula").contains(&&json!("BaTiO3")));
    for (rank, row) in (1..).zip(found["results"].as_array_mut().unwrap()) {
        let request = json!({"formula": row["formula"], "include": include});
        let alone = json(service.post("/v1/score/composition", &request));
        assert_eq!(row["rank"], rank);
        for field in ["synthesizability", "known", "decomposition"].into_iter().chain(include) {
            assert!(!row[field].is_null() && row[field] == alone[field], "{field}: {row}");
        }
    }
    let misspelt = json!({"elements": ["Ba", "O"], "include": ["hul"]});
    problem(service.post("/v1/explore", &misspelt), 422, "invalid_option");
}

#[test]
fn a_well_known_compound_is_in_the_top_25_of_its_system() {
    let service = Service::start();
    let compounds = "Li7La3Zr2O12 Li10GeP2S12 Li6PS5Cl YBa2Cu3O7 Bi2Sr2CaCu2O8 Y3Al5O12 Cu2ZnSnS4 \
        CsPbBr3 LaFeAsO BaFe12O19 Li4Ti5O12 Ca5(PO4)3F KTiOPO4 Be3Al2Si6O18 CaCu3Ti4O12 Ti3SiC2 \
        Na3V2(PO4)2F3 Ca12Al14O33 Yb14MnSb11 Al2Si2O5(OH)4";
    for compound in compounds.split(' ') {
        let answer = json(service.post("/v1/score/composition", &json!({"formula": compound})));
        let elements: Vec<_> = answer["composition"].as_object().unwrap().keys().collect();
        let found = json(service.post("/v1/explore", &json!({"elements": elements, "limit": 25})));
        assert!(column(&found["results"], "formula").contains(&&json!(compound)), "{compound}");
    }
}

#[test]
fn a_substitution_gives_ranked_rows_and_their_series() {
    let service = Service::start();
    let request = json!({"formula": "LiFePO4", "replace": {"Fe": ["Mn", "Xe"]}, "step": 0.25});
    let answer = json(service.post("/v1/substitute", &request));
    let (results, series) = (&answer["results"], &answer["series"]);
    let scores = column(results, "synthesizability");
    assert!(scores.len() == 8 && scores.is_sorted_by(|a, b| a.as_f64() >= b.as_f64()));
    for formula in ["LiFe0.75Mn0.25PO4", "LiFe0.5Mn0.5PO4", "LiMnPO4"] {
        assert!(column(results, "formula").contains(&&json!(formula)), "{formula}");
    }
    assert_eq!(column(series, "by"), ["Mn", "Xe"]);
    assert_eq!(series[0]["fractions"], json!([0.25, 0.5, 0.75, 1.0]));
    let absent = json!({"formula": "LiFePO4", "replace": {"Co": ["Mn"]}});
    problem(service.post("/v1/substitute", &absent), 422, "invalid_option");
}

#[test]
fn the_commands_give_the_same_rows_here_and_on_a_service() {
    let service = Service::start();
    for (arguments, formula) in [
        (&["explore", "Li-Fe", "P,O", "--limit", "10", "--include", "ehull"][..], "LiFePO4"),
        (&["substitute", "BaTiO3", "--replace", "Ba=Sr,Ca", "--step", "0.5"], "Ba0.5Sr0.5TiO3"),
    ] {
        let here = stdout(run(arguments));
        let rows = csv_rows(&here);
        assert!(
            rows[0]["rank"] == "1" && rows.iter().any(|row| row["formula"] == formula),
            "{here}"
        );
        let there = service.command().args(arguments).args(["--server", &service.url]).output();
        assert_eq!(stdout(there.unwrap()), here);
    }
}
