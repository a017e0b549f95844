//! Keys, and the guard on a service that has none.

use reqwest::Method;
use serde_json::json;

use crate::support::*;

#[test]
fn without_a_key_a_foreign_host_or_origin_is_refused() {
    let service = Service::start();
    let with = |name, value: &str| {
        service.request(Method::GET, "/v1/jobs").header(name, value).send().unwrap()
    };
    for (name, value) in [
        ("host", "lab.example"),
        ("host", "localhost.example:80"),
        ("origin", "http://lab.example"),
        ("origin", "null"),
    ] {
        problem(with(name, value), 403, "forbidden");
    }
    for (name, value) in [("host", "LOCALHOST:1"), ("host", "[::1]:8080"), ("origin", &service.url)]
    {
        json(with(name, value));
    }
}

#[test]
fn each_named_key_opens_the_api_and_has_its_own_idempotency_keys() {
    let service = Service::with(&[
        ("API_KEYS__ROBOT", "first-secret"),
        ("API_KEYS__NOTEBOOK", "second-secret"),
        ("LOG", "debug"),
    ]);
    let submit = |key: &str| {
        let request = service
            .request(Method::POST, "/v1/jobs/smiles")
            .bearer_auth(key)
            .header("idempotency-key", "1");
        request.json(&json!({"smiles": ["C"]})).send().unwrap()
    };
    assert_ne!(accepted(submit("first-secret")), accepted(submit("second-secret")));
    problem(submit("first"), 401, "unauthorized");
    problem(service.get("/v1/models"), 401, "unauthorized");
    json(service.get("/readyz"));
    assert!(!service.log().contains("-secret"));
}

#[test]
fn listening_widely_makes_a_lasting_key_that_is_never_logged() {
    let mut service = Service::with(&[("LISTEN", "0.0.0.0:0"), ("LOG_FORMAT", "json")]);
    problem(service.get("/v1/models"), 401, "unauthorized");
    let key = stdout(service.command().arg("key").output().unwrap());
    service.restart();
    json(service.request(Method::GET, "/v1/models").bearer_auth(key.trim()).send().unwrap());
    let log = service.log();
    assert!(log.contains("synthscore key") && !log.contains(key.trim()));
    assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
}
