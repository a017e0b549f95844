//! Names and CAS numbers in place of structures.

use serde_json::{Value, json};
use synthscore_core::substances::Index;

use crate::support::*;

const ASPIRIN: &str = "CC(=O)Oc1ccccc1C(=O)O";

fn fields(rows: &[Value], names: &[&str]) -> Value {
    rows.iter().map(|row| names.iter().map(|&name| row[name].clone()).collect::<Value>()).collect()
}

#[test]
fn a_name_a_number_and_a_structure_give_one_answer_and_one_drawing() {
    let service = Service::start();
    let expected = json(service.post("/v1/score/smiles", &json!({"smiles": ASPIRIN})));
    assert_eq!(
        fields(std::slice::from_ref(&expected), &["listed", "name", "cas"]),
        json!([[true, "aspirin", "50-78-2"]])
    );
    let drawing = |query: &str| service.get(&format!("/v1/drawing?{query}")).text().unwrap();
    let drawn = drawing(&format!("smiles={ASPIRIN}"));
    assert!(drawn.contains("<svg"));
    for (field, input) in [("name", "Aspirin"), ("cas", "50-78-2"), ("molecule", "aspirin")] {
        let mut expected = expected.clone();
        expected["input"] = json!(input);
        assert_eq!(json(service.post("/v1/score/smiles", &json!({field: input}))), expected);
        assert_eq!(json(service.get(&format!("/v1/score/smiles?{field}={input}"))), expected);
        assert_eq!(drawing(&format!("{field}={input}")), drawn);
    }
}

#[test]
fn nothing_is_guessed() {
    let service = Service::start();
    for (body, code, cause) in [
        (json!({"name": "asprin"}), "unknown_name", "does not have"),
        (json!({"name": "xylene"}), "ambiguous_name", "p-xylene (106-42-3)"),
        (json!({"cas": "50-78-3"}), "unknown_name", "check digit"),
        (json!({"smiles": "aspirin"}), "invalid_smiles", "`name`"),
        (json!({"smiles": "CCO", "name": "aspirin"}), "invalid_option", "needs one"),
        (json!({"cas": 50782}), "invalid_option", "as a string"),
    ] {
        let refusal = problem(service.post("/v1/score/smiles", &body), 422, code);
        assert!(refusal["detail"].as_str().unwrap().contains(cause), "{refusal}");
    }
    problem(service.post("/v1/score/composition", &json!({"name": "urea"})), 422, "invalid_option");
}

#[test]
fn batches_and_jobs_take_each_kind_of_item() {
    let service = Service::start();
    let body = json!({"smiles": [
        {"name": "caffeine", "id": 1},
        {"name": "no such thing"},
        {"cas": "333-18-6"},
        {"smiles": "O=C(NCc1ccc(F)cc1)c1ccc(Br)cc1", "name": "ethanol"},
    ]});
    let expected = json!([
        ["caffeine", true, "caffeine", "58-08-2"],
        ["no such thing", null, null, null],
        ["333-18-6", true, "ethylenediamine dihydrochloride", "333-18-6"],
        ["O=C(NCc1ccc(F)cc1)c1ccc(Br)cc1", false, null, null],
    ]);
    let batch = json(service.post("/v1/score/smiles/batch", &body));
    let job = service.rows(&service.submit("smiles", &body), "results");
    for rows in [batch["results"].as_array().unwrap(), &job] {
        assert_eq!(fields(rows, &["input", "listed", "name", "cas"]), expected);
        assert_eq!(rows[1]["error"]["code"], "unknown_name");
    }
}

#[test]
fn a_stockroom_list_is_screened_and_ordered_by_name_and_number() {
    let service = Service::start();
    let mut request = json!({"pairing": "triamine-dialdehyde", "in_stock": ["623-27-8"], "precursors": [
        {"name": "tren trihydrochloride", "difficulty": 0},
        {"cas": "4097-89-6"},
        {"name": "Terephthalaldehyde"},
        {"smiles": "O=Cc1cc(C=O)cc(OCCCF)c1", "difficulty": 0.5},
        {"name": "phthalaldehyd"},
    ]});
    let id = service.submit("screening", &request);
    assert_eq!(
        fields(&service.rows(&id, "order"), &["name", "cas", "listed", "in_stock"]),
        json!([
            ["tris(2-aminoethyl)amine", "4097-89-6", true, false],
            ["terephthalaldehyde", "623-27-8", true, true],
            [null, null, false, false],
        ])
    );
    assert_eq!(service.rows(&id, "results")[0]["aldehyde"]["cas"], "623-27-8");
    let order = csv_rows(&service.get(&format!("/v1/jobs/{id}/order?format=csv")).text().unwrap());
    assert_eq!([&order[1]["name"], &order[1]["cas"]], ["terephthalaldehyde", "623-27-8"]);
    let report = service.rows(&id, "precursors");
    assert_eq!(
        fields(&report[1..4], &["cas", "listed", "duplicate_of"]),
        json!([["4097-89-6", true, 1], ["623-27-8", true, null], [null, false, null]])
    );
    assert_eq!(report[4]["error"]["code"], "unknown_name");

    request["listed_only"] = json!(true);
    let id = service.submit("screening", &request);
    assert_eq!(service.rows(&id, "results").len(), 1);
    assert_eq!(service.rows(&id, "precursors")[3]["error"]["code"], "excluded");

    request["in_stock"] = json!(["FCCCOc1cc(C=O)cc(C=O)c1"]);
    assert_eq!(service.rows(&service.submit("screening", &request), "results").len(), 2);
}

#[test]
fn a_racemate_and_its_enantiomer_are_two_precursors() {
    let service = Service::start();
    let precursors = json!([
        {"name": "trans-1,2-diaminocyclohexane", "difficulty": 0},
        {"name": "(1R,2R)-1,2-diaminocyclohexane", "difficulty": 0.5},
        "C1CC[C@@H](N)[C@H](N)C1",
        {"cas": "3163-76-6"},
    ]);
    let id = service.submit("screening", &json!({"precursors": precursors}));
    let order = fields(&service.rows(&id, "order"), &["cas"]);
    assert_eq!(order, json!([["1121-22-8"], ["3163-76-6"], ["20439-47-8"]]));
}

#[test]
fn the_index_command_turns_a_table_into_an_index() {
    let folder = tempfile::tempdir().unwrap();
    let (table, output) = (folder.path().join("table.csv"), folder.path().join("index"));
    std::fs::write(&table, "cas,smiles,listed,names\n64-17-5,CCO,1,spirit of wine\n").unwrap();
    let [table, output] = [&table, &output].map(|path| path.to_str().unwrap());
    stdout(run(&["index", "--data", table, "--output", output]));
    let file = std::fs::read(output).unwrap();
    let index = Index::open(&file).unwrap();
    assert_eq!(index.read("OCC", None, None).unwrap().name().unwrap(), "spirit of wine");
    assert!(index.credit().contains("PubChem"));
}
