//! Webhooks, against a receiver that each test starts.

use std::sync::{Mutex, mpsc};

use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode},
};
use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "whsec_c3ludGhzY29yZSB0ZXN0IHNlY3JldCAwMDAw";

#[test]
fn a_signed_call_is_retried_across_a_restart_and_follows_no_redirect() {
    let (sender, calls) = mpsc::channel();
    let answers = std::sync::Arc::new(Mutex::new([StatusCode::TEMPORARY_REDIRECT].into_iter()));
    let receiver = axum::Router::new().fallback(
        async move |path: axum::http::Uri, headers: HeaderMap, body: Bytes| {
            sender.send((path, headers, body)).unwrap();
            (answers.lock().unwrap().next().unwrap_or(StatusCode::OK), [("location", "/elsewhere")])
        },
    );
    let (host, _receiver) = serve_locally(receiver);

    let mut service = Service::with(&[("WEBHOOK_HOSTS", &host), ("WEBHOOK_SECRET", SECRET)]);
    let id = service.submit(
        "smiles",
        &json!({"smiles": ["C"], "webhook": format!("http://{host}/hook?token=private")}),
    );
    eventually(|| (service.job(&id)["webhook"]["attempts"] != 0).then_some(()));
    assert!(!service.log().contains("private"));
    service.restart();
    let job =
        eventually(|| Some(service.job(&id)).filter(|job| job["webhook"]["delivered"] == true));
    assert!(job["webhook"]["attempts"] == 2 && !job.to_string().contains("private"));

    let calls: Vec<_> = calls.try_iter().collect();
    assert!(calls.len() >= 2);
    for (path, headers, body) in &calls {
        standardwebhooks::Webhook::new(SECRET).unwrap().verify(body, headers).unwrap();
        let event: Value = serde_json::from_slice(body).unwrap();
        assert_eq!(
            (path.path(), &event["type"], &event["data"]["id"]),
            ("/hook", &json!("job.succeeded"), &json!(id))
        );
        assert_eq!(headers["webhook-id"], calls[0].1["webhook-id"]);
    }
}

#[test]
fn a_host_or_port_that_is_not_listed_is_refused() {
    let ((listed, _first), (other, _second)) =
        (serve_locally(axum::Router::new()), serve_locally(axum::Router::new()));
    let service = Service::with(&[("WEBHOOK_HOSTS", &listed), ("WEBHOOK_SECRET", SECRET)]);
    for url in [
        format!("http://{other}/"),
        format!("http://{listed}@{other}/"),
        format!("ftp://{listed}/"),
    ] {
        problem(
            service.post("/v1/jobs/smiles", &json!({"smiles": ["C"], "webhook": url})),
            422,
            "invalid_option",
        );
    }
}
