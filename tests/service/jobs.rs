//! The life of a job, and bulk jobs' results.

use std::io::{Read, Write};

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

fn column(rows: &[Value], field: &str) -> Vec<Value> {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_bulk_job_gives_the_batch_endpoints_rows_in_order() {
    let service = Service::start();
    for (kind, path, mut body) in [
        ("compositions", "composition", json!({"formulas": formulas(20_000)})),
        ("smiles", "smiles", json!({"smiles": diamines(2500)})),
    ] {
        body.as_object_mut().unwrap().values_mut().next().unwrap()[1500] = json!({"id": "bad"});
        let batch = json(service.post(&format!("/v1/score/{path}/batch"), &body));
        let id = service.submit(kind, &body);
        let mut rows = service.rows(&id, "results");
        let lines = serde_json::Deserializer::from_slice(&service.export(&id, "ndjson"))
            .into_iter()
            .collect::<Result<Vec<Value>, _>>();
        assert!(lines.unwrap() == rows);
        for (number, row) in (1..).zip(&mut rows) {
            assert_eq!(row.as_object_mut().unwrap().shift_remove("row").unwrap(), number);
        }
        assert!(batch["results"] == json!(rows));
        let job = service.job(&id);
        assert_eq!(
            (&job["model"], &job["summary"]["errors"], &job["progress"]["done"]),
            (&batch["model"], &json!(1), &json!(rows.len()))
        );
    }
}

#[test]
fn filters_keep_the_best_the_passing_or_the_unlisted_in_input_order() {
    let service = Service::start();
    let mut formulas = formulas(9000);
    formulas.extend(["NaCl", "Xx", "LiFePO4"].map(String::from));
    let kept = |keep: Value| {
        service.rows(
            &service.submit("compositions", &json!({"formulas": formulas, "keep": keep})),
            "results",
        )
    };
    let all = kept(Value::Null);
    let wanted = |keep: &dyn Fn(&Value) -> bool| {
        all.iter().filter(|row| keep(row)).map(|row| row["row"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(
        column(&kept(json!({"passing": true})), "row"),
        wanted(&|row| row["synthesizable"] == true)
    );
    assert_eq!(
        column(&kept(json!({"not_known": true})), "row"),
        wanted(&|row| row["known"] == false)
    );
    let mut ranked: Vec<_> = all.iter().filter(|row| row["error"].is_null()).collect();
    ranked.sort_by(|a, b| {
        b["synthesizability"].as_f64().partial_cmp(&a["synthesizability"].as_f64()).unwrap()
    });
    assert_eq!(
        column(&kept(json!({"top_k": 40})), "row"),
        wanted(&|row| ranked[..40].contains(&row))
    );
}

#[test]
fn a_repeated_idempotency_key_gives_the_first_job() {
    let service = Service::start();
    let send = |formula: &str| {
        let request = service
            .request(Method::POST, "/v1/jobs/compositions")
            .header("idempotency-key", "once");
        request.json(&json!({"formulas": [formula]})).send().unwrap()
    };
    let ids = std::thread::scope(|scope| {
        [(); 6]
            .map(|()| scope.spawn(|| accepted(send("NaCl"))))
            .map(|sender| sender.join().unwrap())
    });
    assert!(ids.iter().all(|id| *id == ids[0]));
    problem(send("KCl"), 422, "idempotency_key_reused");
    assert_eq!(json(service.get("/v1/jobs"))["jobs"].as_array().unwrap().len(), 1);
}

#[test]
fn jobs_are_listed_newest_first_until_they_are_deleted() {
    let service = Service::start();
    let ids = [(); 3].map(|()| service.submit("smiles", &json!({"smiles": ["C"]})));
    let first = json(service.get("/v1/jobs?limit=2"));
    let second =
        json(service.get(&format!("/v1/jobs?limit=2&cursor={}", first["next"].as_str().unwrap())));
    assert_eq!(
        json!([
            first["jobs"][0]["id"],
            first["jobs"][1]["id"],
            second["jobs"][0]["id"],
            second["next"]
        ]),
        json!([ids[2], ids[1], ids[0], null])
    );

    service.succeeded(&ids[0]);
    assert_eq!(
        json(service.post(&format!("/v1/jobs/{}/cancel", ids[0]), &Value::Null))["status"],
        "succeeded"
    );
    service.client.delete(&ids[0]).unwrap();
    for listing in ["", "/results", "/events"] {
        problem(service.get(&format!("/v1/jobs/{}{listing}", ids[0])), 404, "not_found");
    }
    problem(service.get(&format!("/v1/jobs/{}/precursors", ids[1])), 404, "not_found");
}

#[test]
fn a_small_job_overtakes_a_long_one_which_can_be_cancelled() {
    let service = Service::with(&[("WORKERS", "1")]);
    let long = service.submit(
        "smiles",
        &json!({"smiles": diamines(65_000), "include": ["canonical", "explanation"]}),
    );
    service.succeeded(&service.submit("smiles", &json!({"smiles": ["NCCN"]})));
    problem(service.get(&format!("/v1/jobs/{long}/results")), 409, "no_results");
    assert_eq!(
        json(service.post(&format!("/v1/jobs/{long}/cancel"), &Value::Null))["status"],
        "cancelled"
    );
    let done = service.job(&long)["progress"]["done"].clone();
    service.succeeded(&service.submit("smiles", &json!({"smiles": ["NCCN"]})));
    assert_eq!(service.job(&long)["progress"]["done"], done);
}

#[test]
fn events_follow_a_job_to_its_end() {
    let service = Service::start();
    let id = service.submit("smiles", &json!({"smiles": diamines(8000)}));
    let mut done = Vec::new();
    let job = service.client.wait(&id, |job| done.push(job.progress.done)).unwrap();
    assert!(done.is_sorted() && done.last() == Some(&8000) && job.finished_at.is_some());
}

#[test]
fn a_refused_or_cut_off_submission_leaves_no_job() {
    let service = Service::with(&[("MAX_JOB_ROWS", "9000"), ("MAX_JOB_BYTES", "300000")]);
    let submit = |body: Value| service.post("/v1/jobs/compositions", &body);
    problem(submit(json!({"formulas": formulas(9001)})), 413, "too_many_rows");
    problem(submit(json!({"formulas": formulas(40_000)})), 413, "body_too_large");
    problem(submit(json!({"formulas": []})), 422, "empty_input");
    problem(submit(json!({"formulas": formulas(9000), "model": "none"})), 422, "unknown_model");
    problem(submit(json!({"smiles": ["C"]})), 422, "invalid_option");

    let part = "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.csv\"\r\n\r\nformula\nNaCl\nKCl\n";
    for declared in [part.len(), part.len() + 100] {
        let mut connection =
            std::net::TcpStream::connect(service.url.trim_start_matches("http://")).unwrap();
        let head = "POST /v1/jobs/compositions HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b";
        write!(connection, "{head}\r\nContent-Length: {declared}\r\n\r\n{part}").unwrap();
        connection.shutdown(std::net::Shutdown::Write).unwrap();
        let mut answer = String::new();
        connection.read_to_string(&mut answer).unwrap();
        assert!(!answer.contains(" 202 "), "{answer}");
    }
    assert_eq!(json(service.get("/v1/jobs"))["jobs"], json!([]));
}
