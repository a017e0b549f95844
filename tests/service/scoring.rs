//! The scoring endpoints, their errors and their limits.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(in_repository("tests/cases").join(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each case's single answer, or its problem, once that is seen to equal its row in a batch.
fn answers(
    service: &Service,
    path: &str,
    [field, list]: [&str; 2],
    cases: &[Value],
    options: Value,
) -> Vec<Value> {
    let with = |name: &str, value: Value| {
        let mut body = options.clone();
        body[name] = value;
        body
    };
    let inputs = cases.iter().map(|case| case["input"].clone()).collect();
    let batch = json(service.post(&format!("{path}/batch"), &with(list, inputs)));
    assert_eq!(batch["results"].as_array().unwrap().len(), cases.len());
    let answer = |(case, row): (&Value, &Value)| {
        let response = service.post(path, &with(field, case["input"].clone()));
        if case["expect"] == "error" {
            let problem = problem(response, 422, row["error"]["code"].as_str().unwrap_or_default());
            assert_eq!(problem["position"], row["error"]["position"]);
            return problem;
        }
        let mut single = json(response);
        assert_eq!(single.as_object_mut().unwrap().shift_remove("model").unwrap(), batch["model"]);
        assert_eq!(&single, row);
        single
    };
    cases.iter().zip(batch["results"].as_array().unwrap()).map(answer).collect()
}

#[test]
fn every_formula_case_is_read_or_refused_alike_single_and_in_a_batch() {
    let (service, cases) = (Service::start(), cases("formulas.jsonl"));
    for model in ["synthnn", "synthnn-plus"] {
        let answers = answers(
            &service,
            "/v1/score/composition",
            ["formula", "formulas"],
            &cases,
            json!({"model": model}),
        );
        for (case, answer) in
            cases.iter().zip(answers).filter(|(case, _)| case["expect"] != "error")
        {
            let (expected, read) =
                (case["expect"].as_object().unwrap(), answer["composition"].as_object().unwrap());
            assert_eq!(expected.len(), read.len(), "{case}");
            for (element, amount) in expected {
                assert!(
                    (amount.as_f64().unwrap() - read[element].as_f64().unwrap()).abs() < 1e-6,
                    "{case}"
                );
            }
            assert!(
                model != "synthnn" || case["warn"] != true || answer["warnings"] != json!([]),
                "{case}"
            );
        }
    }
}

#[test]
fn every_smiles_case_scores_as_the_structure_that_it_stands_for() {
    let (service, cases) = (Service::start(), cases("smiles.jsonl"));
    for model in ["mpscore", "mpscore-plus", "sascore"] {
        let options = json!({"model": model, "include": ["canonical"]});
        let answers = answers(&service, "/v1/score/smiles", ["smiles", "smiles"], &cases, options);
        for (case, answer) in
            cases.iter().zip(answers).filter(|(case, _)| case["expect"] != "error")
        {
            let clean = json(service.post(
                "/v1/score/smiles",
                &json!({"smiles": case["expect"], "model": model, "include": ["canonical"]}),
            ));
            assert_eq!(
                (&answer["canonical"], &answer["difficulty"]),
                (&clean["canonical"], &clean["difficulty"]),
                "{case}"
            );
            assert_eq!(
                (&answer["aldehydes"], &answer["amines"]),
                (&case["aldehydes"], &case["amines"]),
                "{case}"
            );
        }
    }
}

#[test]
fn a_query_and_any_content_type_give_the_answer_that_json_does() {
    let service = Service::start();
    let body = json!({"formula": "Fe3O4", "threshold": 0.25, "model": null, "include": ["charge_balance", "ehull", "analogues"]});
    let answer = json(service.post("/v1/score/composition", &body));
    assert_eq!(
        (&answer["model"]["threshold"], &answer["charge_balance"]["mixed_valence"]),
        (&json!(0.25), &json!(true))
    );
    assert!(answer["ehull"].is_number() && answer["analogues"][0].is_object());
    let query = "formula=Fe3O4&threshold=0.25&include=charge_balance,ehull&include=analogues";
    assert_eq!(json(service.get(&format!("/v1/score/composition?{query}"))), answer);
    let form = service
        .request(Method::POST, "/v1/score/composition")
        .header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(json(form.body(format!("\u{feff}{body}")).send().unwrap()), answer);
}

#[test]
fn a_bad_item_gets_an_error_in_its_own_place() {
    let items = json!(["NaCl", {"formula": "Al2(SO4", "id": "001E1"}, null, {"id": 7}, {"formula": "ClNa", "id": 8}]);
    let answer =
        json(Service::start().post("/v1/score/composition/batch", &json!({"formulas": items})));
    let rows = answer["results"].as_array().unwrap();
    let seen: Vec<_> = rows.iter().map(|row| json!([row["id"], row["error"]["code"]])).collect();
    assert_eq!(
        json!(seen),
        json!([
            [null, null],
            ["001E1", "invalid_formula"],
            [null, "invalid_row"],
            [7, "invalid_row"],
            [8, null]
        ])
    );
    assert_eq!(
        (&rows[1]["error"]["position"], &rows[0]["synthesizability"]),
        (&json!(3), &rows[4]["synthesizability"])
    );
}

#[test]
fn a_long_batch_streams_whole_and_in_order() {
    let (service, formulas) = (Service::start(), formulas(20_000));
    let answer = json(service.post("/v1/score/composition/batch", &json!({"formulas": formulas})));
    assert!(
        answer["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["input"].as_str().unwrap())
            .eq(&formulas)
    );
    assert_eq!(
        json(service.post("/v1/score/smiles/batch", &json!({"smiles": []})))["results"],
        json!([])
    );
}

#[test]
fn every_refusal_is_a_problem_with_a_code() {
    let service = Service::with(&[("MAX_BATCH_ITEMS", "3"), ("MAX_BATCH_BYTES", "20000")]);
    let raw = |body: Vec<u8>| {
        service.request(Method::POST, "/v1/score/smiles").body(body).send().unwrap()
    };
    problem(service.get("/v1/nothing"), 404, "not_found");
    problem(service.get("/v1/jobs/%00"), 404, "not_found");
    problem(service.get("/v1/explore"), 405, "method_not_allowed");
    problem(service.get("/v1/score/smiles"), 422, "invalid_option");
    problem(service.get("/v1/score/smiles?smiles=C&modle=x"), 422, "invalid_option");
    problem(service.get("/v1/score/smiles?smiles=C&threshold=NaN"), 422, "invalid_option");
    problem(raw(b"{\"smiles\": ".into()), 400, "malformed_body");
    problem(raw(b"{\"smiles\": \"\xff\"}".into()), 400, "malformed_body");
    problem(raw(vec![b' '; 8 << 20]), 413, "body_too_large");
    for (body, code) in [
        (json!({"smiles": ["C"]}), "invalid_option"),
        (json!({"smiles": "C", "model": "synthnn"}), "unknown_model"),
        (json!({"smiles": "C", "include": ["ehull"]}), "invalid_option"),
        (json!({"smiles": "C", "id": {}}), "invalid_row"),
        (json!({"smiles": "C", "threshold": 2}), "invalid_option"),
        (json!({"smiles": "C".repeat(1001)}), "limit_exceeded"),
    ] {
        problem(service.post("/v1/score/smiles", &body), 422, code);
    }
    json(service.post("/v1/score/smiles/batch", &json!({"smiles": ["C", "C", "C"]})));
    problem(
        service.post("/v1/score/smiles/batch", &json!({"smiles": ["C", "C", "C", "C"]})),
        413,
        "too_many_rows",
    );
}

#[test]
fn exploring_ranks_a_system_as_single_scores_would() {
    let service = Service::start();
    let answer = json(service.post("/v1/explore", &json!({"elements": ["Li", "Cl"]})));
    let scores: Vec<_> = answer["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["synthesizability"].as_f64().unwrap())
        .collect();
    assert!(scores.len() > 100 && scores.is_sorted_by(|a, b| a >= b));
    let best = json(service.get("/v1/score/composition?formula=LiCl"));
    assert_eq!(
        (&answer["results"][0]["formula"], scores[0]),
        (&best["formula"], best["synthesizability"].as_f64().unwrap())
    );
}

#[test]
fn the_service_describes_and_measures_itself() {
    let service = Service::start();
    for path in ["/healthz", "/readyz", "/docs"] {
        assert!(
            service.get(path).error_for_status().unwrap().headers().contains_key("x-request-id")
        );
    }
    let named =
        service.request(Method::GET, "/v1/nothing").header("x-request-id", "mine").send().unwrap();
    assert_eq!(named.headers()["x-request-id"], "mine");
    let metrics = service.get("/metrics").text().unwrap();
    assert!(
        metrics
            .contains(r#"synthscore_http_request_seconds_count{route="/healthz",status="200"} 1"#),
        "{metrics}"
    );
}

#[test]
fn the_committed_openapi_file_is_current() {
    let (served, path) =
        (Service::start().get("/openapi.yaml").text().unwrap(), in_repository("openapi.yaml"));
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(&path, &served).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == served,
        "stale: run this test with UPDATE_OPENAPI=1"
    );
    for reference in served.split("'#/components/schemas/").skip(1) {
        let name = reference.split('\'').next().unwrap();
        assert!(served.contains(&format!("\n    {name}:\n")), "{name} is not defined");
    }
}
