//! Recipes through the endpoint, `include` and the command.

use serde_json::{Value, json};

use crate::support::*;

const STOCK: [&str; 4] = ["BaCO3", "Sr(OH)2·8H2O", "TiO2", "ZrO2"];

fn best(service: &Service, formula: &str) -> Value {
    let request = json!({"formula": formula, "grams": 5, "stock": STOCK});
    json(service.post("/v1/recipe", &request))["recipes"][0].take()
}

#[test]
fn the_endpoint_answers_or_names_the_cause() {
    let service = Service::start();
    let request = json!({"formula": "BaTiO3", "top_k": 2, "grams": 5, "exclude": ["BaO"]});
    let answer = json(service.post("/v1/recipe", &request));
    assert_eq!((&answer["formula"], &answer["model"]["id"]), (&json!("BaTiO3"), &json!("recipe")));
    assert_eq!(answer["recipes"].as_array().unwrap().len(), 2);
    assert_eq!(answer["recipes"][0]["reaction"], "BaCO3 + TiO2 → BaTiO3 + CO2");
    assert!(answer["notice"].as_str().unwrap().contains("no safety assessment"));

    for (request, code) in [
        (json!({"formula": "BaTiO3", "stock": ["BaCO3"]}), "no_recipe"),
        (json!({"formula": "BaTiO3", "stock": ["BaCO3", "Ti(O2"]}), "invalid_option"),
        (json!({"formula": "BaTiO3", "grams": 0}), "invalid_option"),
        (json!({"formula": "BaTiO3", "top_k": 0}), "invalid_option"),
        (json!({"formula": "BaTiO3", "gram": 5}), "invalid_option"),
        (json!({"formula": "BaTiO3", "model": "ehull"}), "unknown_model"),
        (json!({"formula": "Ba(TiO3"}), "invalid_formula"),
    ] {
        problem(service.post("/v1/recipe", &request), 422, code);
    }
    let request = json!({"formula": "BaTiO3", "recipe": {"grams": 5}});
    problem(service.post("/v1/score/composition", &request), 422, "invalid_option");
}

#[test]
fn every_composition_answer_includes_the_same_recipe() {
    let service = Service::start();
    let with = |mut request: Value| {
        request["include"] = json!(["recipe"]);
        request["recipe"] = json!({"grams": 5, "stock": STOCK});
        request
    };
    let expected = best(&service, "SrTiO3");
    let single = json(service.post("/v1/score/composition", &with(json!({"formula": "SrTiO3"}))));
    assert_eq!(single["recipe"], expected);

    let formulas = json!(["SrTiO3", "NaCl", "Xx", "Ba4Zr4O12"]);
    let batch =
        json(service.post("/v1/score/composition/batch", &with(json!({"formulas": formulas}))));
    let rows = &batch["results"];
    assert_eq!(
        (&rows[0]["recipe"], &rows[1]["warnings"][0]["code"]),
        (&expected, &json!("no_recipe"))
    );
    assert_eq!(rows[3]["recipe"]["reaction"], "BaCO3 + ZrO2 → BaZrO3 + CO2");

    // A shortlist adds its recipes last, to the same effect.
    let run = |keep: Value| {
        service.submit("compositions", &with(json!({"formulas": formulas, "keep": keep})))
    };
    let (early, late) =
        (run(json!({"distinct": true})), run(json!({"distinct": true, "top_k": 9})));
    assert_eq!(service.rows(&early, "results"), service.rows(&late, "results"));
    let row = csv_rows(&String::from_utf8(service.export(&late, "csv")).unwrap()).remove(0);
    assert_eq!(row["recipe_weigh_out"], "7.2419 g Sr(OH)2·8H2O; 2.1763 g TiO2");
    assert_eq!(row["recipe_celsius"], expected["temperature"]["celsius"].to_string());
    assert!(row["recipe_dois"].starts_with(expected["precedents"][0]["doi"].as_str().unwrap()));

    let request = with(json!({"formula": "BaTiO3", "replace": {"Ba": ["Sr"]}}));
    assert_eq!(json(service.post("/v1/substitute", &request))["results"][0]["recipe"], expected);
}

#[test]
fn the_command_reads_tables_here_and_on_a_service() {
    let (service, folder) = (Service::start(), tempfile::tempdir().unwrap());
    let (targets, stock) = (folder.path().join("targets.csv"), folder.path().join("stock.csv"));
    std::fs::write(&targets, "sample,formula\nA,SrTiO3\nB,NaCl\nC,BaZrO3\n").unwrap();
    std::fs::write(&stock, format!("formula,shelf\n{},1\nglass wool,2\n", STOCK.join(",1\n")))
        .unwrap();
    let outputs = [vec![], vec!["--server", &service.url]].map(|server| {
        let mut command = synthscore(folder.path());
        command
            .arg("recipe")
            .args(server)
            .arg(&targets)
            .args(["--grams", "5", "--stock"])
            .arg(&stock)
            .output()
            .unwrap()
    });
    assert_eq!(outputs[0], outputs[1]);
    let [output, _] = outputs;
    assert_eq!(output.status.code(), Some(3));
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains("glass wool") && said.matches("no safety assessment").count() == 1);
    let rows = csv_rows(&String::from_utf8(output.stdout).unwrap());
    assert_eq!(rows[0]["reaction"], best(&service, "SrTiO3")["reaction"]);
    let outcomes: Vec<_> = rows.iter().map(|row| [&row["sample"], &row["error_code"]]).collect();
    assert_eq!(outcomes, [["A", ""], ["B", "no_recipe"], ["C", ""]]);
}
