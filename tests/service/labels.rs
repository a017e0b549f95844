//! Pools, labels, the lab's own model, and `expand`.

use std::collections::BTreeSet;

use reqwest::{
    Method,
    blocking::{Response, multipart},
};
use serde_json::{Value, json};

use crate::support::*;

fn label(service: &Service, labeller: &str, smiles: &str, answer: &str) -> Value {
    json(
        service
            .post("/v1/labels", &json!({"labeller": labeller, "smiles": smiles, "answer": answer})),
    )
}

fn labels(service: &Service, query: &str) -> Vec<Value> {
    json(service.get(&format!("/v1/labels?{query}")))["labels"].as_array().unwrap().clone()
}

fn next(service: &Service, pool: &Value, labeller: &str) -> Value {
    json(service.get(&format!(
        "/v1/labels/pools/{}/next?labeller={labeller}",
        pool["id"].as_str().unwrap()
    )))
}

fn delete(service: &Service, path: &str) -> Response {
    service.request(Method::DELETE, path).send().unwrap()
}

fn upload(service: &Service, path: &str, file: String, options: &Value) -> Response {
    let part = multipart::Part::text(file).file_name("own.csv");
    let form = multipart::Form::new().part("file", part).text("options", options.to_string());
    service.request(Method::POST, path).multipart(form).send().unwrap()
}

#[test]
fn each_labeller_is_asked_each_structure_once_in_random_order() {
    let service = Service::start();
    let file = format!(
        "smiles\nNCCN\nC(N)CN\nNCCN.Cl.Cl\nC1CC\n{}\n{}",
        "C".repeat(251),
        diamines(19).join("\n")
    );
    let pool = json(upload(&service, "/v1/labels/pools", file, &json!({"name": " our  shelf "})));
    let counts = ["name", "molecules", "duplicates", "rejected"].map(|field| pool[field].clone());
    assert_eq!(json!(counts), json!(["our shelf", 20, 2, 2]));
    assert_eq!(
        (&pool["rejections"][0]["row"], &pool["rejections"][1]["error"]["code"]),
        (&json!(4), &json!("limit_exceeded"))
    );

    let [ada, bo] = ["Ada", "Bo"].map(|name| {
        let ask = || {
            let smiles = next(&service, &pool, name)["smiles"].as_str()?.to_owned();
            label(&service, name, &smiles, "unsure");
            Some(smiles)
        };
        std::iter::from_fn(ask).take(21).collect::<Vec<_>>()
    });
    assert_eq!((ada.len(), BTreeSet::from_iter(&ada).len()), (20, 20));
    assert!(ada != bo && BTreeSet::from_iter(&ada) == BTreeSet::from_iter(&bo));

    // An answer counts in every pool, under any spelling of the name or the structure.
    let other = json(
        service.post("/v1/labels/pools", &json!({"name": "other", "smiles": ["N(CCN)", "OCC"]})),
    );
    assert_eq!(
        next(&service, &other, "ADA+"),
        json!({"smiles": "CCO", "answered": 1, "molecules": 2})
    );
}

#[test]
fn labels_outlive_a_crash_their_pool_and_its_job() {
    let mut service = Service::start();
    let precursors = json!(["NCCN", "NCCCN", "CCO", TRIALDEHYDE]);
    let job =
        service.submit("screening", &json!({"precursors": precursors, "select": {"top_k": 1}}));
    service.succeeded(&job);
    let pool_of = |options| json(service.post(&format!("/v1/jobs/{job}/pool"), &options));
    let (pool, selected) =
        (pool_of(json!({"name": "all"})), pool_of(json!({"name": "few", "selected_only": true})));
    assert_eq!((&pool["molecules"], &selected["molecules"]), (&json!(3), &json!(2)));
    service.client.delete(&job).unwrap();
    let stored = label(&service, "Ada", "C(N)CN.Cl", "yes");
    assert_eq!((&stored["smiles"], &stored["easy"]), (&json!("NCCN"), &json!(true)));

    service.restart();
    assert_eq!(next(&service, &pool, "Ada")["answered"], 1);
    let path = format!("/v1/labels/pools/{}", pool["id"].as_str().unwrap());
    assert_eq!(delete(&service, &path).status(), 204);
    problem(service.get(&format!("{path}/next?labeller=Ada")), 404, "not_found");
    assert_eq!(json(service.get("/v1/labels/pools"))["pools"].as_array().unwrap().len(), 1);
    assert_eq!(labels(&service, ""), [stored]);
}

#[test]
fn only_its_own_labeller_replaces_or_withdraws_an_answer() {
    let service = Service::start();
    let theirs = label(&service, "Bo", "NCCN", "no");
    label(&service, "Ada", "NCCN", "no");
    let ours = label(&service, "ada", "C(N)CN", "yes");
    assert_eq!(labels(&service, ""), [ours.clone(), theirs.clone()]);
    let page = json(service.get("/v1/labels?limit=1"));
    assert_eq!(
        labels(&service, &format!("cursor={}", page["next"].as_str().unwrap())),
        labels(&service, "labeller=bo")
    );

    let withdraw = |label: &Value| {
        delete(&service, &format!("/v1/labels/{}?labeller=Ada", label["id"].as_str().unwrap()))
    };
    problem(withdraw(&theirs), 404, "not_found");
    assert_eq!(withdraw(&ours).status(), 204);
    assert_eq!(labels(&service, ""), [theirs]);
}

#[test]
fn agreement_and_exports_cover_every_labeller() {
    let service = Service::start();
    let answers = [["yes", "yes"], ["yes", "no"], ["no", "no"], ["no", "no"], ["unsure", "yes"]];
    for (smiles, [first, second]) in diamines(5).iter().zip(answers) {
        label(&service, "=1+1", smiles, first);
        label(&service, "Zoë", smiles, second);
    }
    let expected = json!({
        "molecules": 5, "disputed": 1,
        "labellers": [{"name": "=1+1", "yes": 2, "no": 2, "unsure": 1}, {"name": "Zoë", "yes": 2, "no": 3, "unsure": 0}],
        "pairs": [{"labellers": ["=1+1", "Zoë"], "shared": 4, "agreed": 3, "kappa": 0.5}],
    });
    assert_eq!(json(service.get("/v1/labels/agreement")), expected);

    let rows = csv_rows(&service.get("/v1/labels?format=csv").text().unwrap());
    let cells =
        |row: usize| ["labeller", "answer", "easy"].map(|column| rows[row][column].as_str());
    assert_eq!(
        (rows.len(), cells(0), cells(1)),
        (10, ["Zoë", "yes", "true"], ["'=1+1", "unsure", ""])
    );
    problem(service.get("/v1/labels?format=sdf"), 422, "invalid_option");
}

#[test]
fn what_cannot_be_stored_is_refused_by_name() {
    let service = Service::with(&[("MAX_BATCH_ITEMS", "3")]);
    for (labeller, smiles, answer, code) in [
        (" ", "NCCN", "yes", "invalid_option"),
        ("A\0", "NCCN", "yes", "invalid_option"),
        ("Ada", "NCCN", "maybe", "invalid_option"),
        ("Ada", "C1CC", "yes", "invalid_smiles"),
    ] {
        problem(
            service.post(
                "/v1/labels",
                &json!({"labeller": labeller, "smiles": smiles, "answer": answer}),
            ),
            422,
            code,
        );
    }
    assert_eq!(label(&service, "Ada", "OCC a\0name", "yes")["smiles"], "CCO");
    let pool = |smiles: Value| {
        service.post("/v1/labels/pools", &json!({"name": "pool", "smiles": smiles}))
    };
    problem(pool(json!(diamines(4))), 413, "too_many_rows");
    problem(pool(json!(["C1CC"])), 422, "empty_input");
    assert_eq!(pool(json!(diamines(3))).status(), 201);
}

#[test]
fn the_labs_model_is_served_at_once_and_after_a_restart() {
    let mut service = Service::with(&[("MAX_TRAINING_LABELS", "130")]);
    let train = |options: Value| service.post("/v1/models", &options);
    assert!(
        problem(train(json!({"id": "lab"})), 422, "invalid_option")["detail"]
            .as_str()
            .unwrap()
            .contains("too few labels")
    );

    // This lab finds fluorine easy and all else hard, which no built-in model does.
    let molecules = diamines(256);
    for smiles in molecules.iter().step_by(4) {
        label(&service, "Ada", smiles, if smiles.contains('F') { "yes" } else { "no" });
    }
    label(&service, "Ada", "NCCN", "unsure");
    let file = |step| {
        let rows = molecules
            .iter()
            .skip(1)
            .step_by(step)
            .map(|smiles| format!("{smiles},{}\n", smiles.contains('F')));
        format!("smiles,easy\nC1CC,true\n{}", String::from_iter(rows))
    };
    let training = json(upload(&service, "/v1/models", file(4), &json!({"id": "lab"})));
    assert_eq!(training["rows"], json!({"stored": 64, "uploaded": 64, "easy": 74, "left_out": 1}));
    assert!(training["notes"][0].as_str().unwrap().contains("own.csv, line 2"));
    let precision = |model: &str| {
        let mut figures = training["figures"].as_array().unwrap().iter();
        figures
            .find(|figure| figure["model"] == model && figure["measure"] == "average precision")
            .unwrap()["value"]
            .as_f64()
    };
    assert!(
        precision("lab") > Some(0.95) && precision("mpscore-general") < Some(0.9),
        "{}",
        training["figures"]
    );

    for options in [
        json!({"id": "lab"}),
        json!({"id": "mpscore", "replace": true}),
        json!({"id": "new", "labellers": ["Adda"]}),
        json!({"id": "new", "recipe": "sascore"}),
    ] {
        problem(train(options), 422, "invalid_option");
    }
    problem(upload(&service, "/v1/models", file(3), &json!({"id": "new"})), 413, "too_many_rows");
    let again = json(train(json!({"id": "lab", "replace": true, "labellers": ["Ada", "ada"]})));
    assert_eq!(again["rows"]["stored"], 64);

    for restart in [false, true] {
        if restart {
            service.restart();
        }
        let precursors = json!([diamines(260)[256], diamines(270)[268], TRIALDEHYDE]);
        let job = service.submit("screening", &json!({"precursors": precursors, "model": "lab"}));
        assert!(
            service.rows(&job, "results")[0]["amine"]["smiles"].as_str().unwrap().contains('F')
        );
        assert_eq!(service.job(&job)["model"]["sha256"], again["model"]["sha256"]);
    }
}

#[test]
fn expand_gives_each_structure_once_under_every_group() {
    let output = run(&["expand", "NCCN.Cl.Cl", "C1CC", "OCCO", "c1ccccc1"]);
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8(output.stderr).unwrap().starts_with("row 2: "));
    let rows = csv_rows(&String::from_utf8(output.stdout).unwrap());
    let family = [
        "NCCN",
        "O=CCCC=O",
        "O=C(O)CCC(=O)O",
        "OCCO",
        "FCCF",
        "ClCCCl",
        "BrCCBr",
        "ICCI",
        "c1ccccc1",
    ];
    assert_eq!(rows.iter().map(|row| &row["smiles"]).collect::<Vec<_>>(), family);
    assert_eq!(
        (rows[3]["parent"].as_str(), rows[8]["parent"].as_str()),
        ("NCCN.Cl.Cl", "c1ccccc1")
    );
}

#[test]
fn a_pool_is_widened_as_the_command_widens_a_list() {
    let service = Service::start();
    let request = json!({"name": "Wide", "smiles": ["NCCN", "C(N)CN", "OCCO"], "expand": true});
    let pool = json(service.post("/v1/labels/pools", &request));
    assert_eq!([&pool["molecules"], &pool["added"], &pool["duplicates"]], [8, 6, 1]);
}

#[test]
fn a_model_is_measured_on_an_uploaded_file() {
    let service = Service::with(&[("MAX_TRAINING_LABELS", "4")]);
    let file = "formula,made\nNaCl,1\nMgO,1\nNaCl7,0\nHeNe,0\n";
    let evaluate =
        |file: &str, model| upload(&service, "/v1/evaluate", file.into(), &json!({"model": model}));
    let first = &json(evaluate(file, "synthnn-plus"))["figures"][0];
    assert_eq!([&first["model"], &first["measure"]], ["synthnn-plus", "precision"]);
    assert_eq!(first["value"], 1.0);
    problem(evaluate(file, "ehull"), 422, "invalid_option");
    problem(evaluate("formula,made\nNaCl,1\n", "synthnn"), 422, "invalid_option");
    problem(evaluate(&format!("{file}KCl,1\n"), "synthnn"), 413, "too_many_rows");
}

#[test]
fn a_file_that_cannot_train_a_composition_model_is_refused_by_its_own_name() {
    let service = Service::with(&[("MAX_TRAINING_LABELS", "3")]);
    let options = json!({"id": "ours", "recipe": "ehull"});
    let train = |file: &str| upload(&service, "/v1/models", file.into(), &options);
    let refusal = problem(train("formula\nNaCl\nMgO\n"), 422, "invalid_option");
    assert!(refusal["detail"].as_str().unwrap().contains("own.csv"), "{refusal}");
    problem(train("formula\nNaCl\nMgO\nKCl\nCaO\n"), 413, "too_many_rows");
    problem(service.post("/v1/models", &options), 422, "invalid_option");
}
