//! One client cannot starve the others, or touch their jobs.

use std::{io::Write, net::TcpStream};

use reqwest::{Method, blocking::Response};
use serde_json::json;

use crate::{support::*, whole::large_job};

/// With these, a slow client is never dropped, and a refusal comes at once.
const PATIENT: [(&str, &str); 4] = [
    ("API_KEY", "greedy"),
    ("API_KEYS__OTHER", "other"),
    ("STALL_TIMEOUT_S", "36000"),
    ("ADMISSION_WAIT_MS", "0"),
];
const GREEDY: &str = "Authorization: Bearer greedy";

fn as_other(service: &Service, method: Method, path: &str) -> Response {
    let client = synthscore::client::Client::new(&service.url, Some("other".into())).unwrap();
    client.request(method, path).json(&json!({"smiles": ["NCCN"]})).send().unwrap()
}

/// Offers a body and sends none. The status is 100 if the service asks for it.
fn offer(service: &Service, path: &str) -> (u16, TcpStream) {
    let request = format!("POST {path} HTTP/1.1");
    let connection =
        service.begin(&[&request, GREEDY, "Content-Length: 30000000", "Expect: 100-continue"]);
    (read_head(&connection).0, connection)
}

fn ask(service: &Service, path: &str) -> (u16, TcpStream) {
    let connection = service.begin(&[&format!("GET {path} HTTP/1.1"), GREEDY]);
    (read_head(&connection).0, connection)
}

fn statuses(held: &[(u16, TcpStream)]) -> Vec<u16> {
    held.iter().map(|held| held.0).collect()
}

#[test]
fn uploads_past_a_keys_share_are_refused_before_their_bodies_and_leave_room_for_others() {
    let service = Service::with(&PATIENT);
    let paths = ["/v1/jobs/smiles", "/v1/labels/pools", "/v1/models", "/v1/jobs/screening"];
    let held: Vec<_> = paths.repeat(2).iter().map(|path| offer(&service, path)).collect();
    assert_eq!(statuses(&held), [100, 100, 100, 100, 503, 503, 503, 503]);
    accepted(as_other(&service, Method::POST, "/v1/jobs/smiles"));
}

#[test]
fn one_keys_unfinished_batches_leave_memory_for_others() {
    let service = Service::with(&PATIENT);
    let _held = [(); 9].map(|()| {
        let (_, mut connection) = offer(&service, "/v1/score/smiles/batch");
        connection.write_all(&vec![b' '; 29_000_000]).unwrap();
        connection
    });
    let client = synthscore::client::Client::new(&service.url, Some("other".into())).unwrap();
    let body = format!(r#"{{"smiles": ["C"]}}{}"#, " ".repeat(30_000_000));
    json(client.request(Method::POST, "/v1/score/smiles/batch").body(body).send().unwrap());
}

#[test]
fn one_keys_slow_downloads_leave_room_for_others() {
    let service = Service::with(&PATIENT);
    let path = format!("/v1/jobs/{}/results?format=csv", large_job(&service));
    let held = [(); 8].map(|()| ask(&service, &path));
    json(as_other(&service, Method::GET, "/v1/labels/agreement"));
    assert_eq!(statuses(&held), [200, 200, 200, 200, 503, 503, 503, 503]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_keys_event_streams_leave_room_for_others() {
    let url = postgres();
    let idle = [("DATABASE_URL", url.as_str()), ("WORKERS", "0"), ("MAX_EVENT_STREAMS", "4")];
    let service = Service::with(&[&PATIENT[..], &idle].concat());
    let id = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    let path = format!("/v1/jobs/{id}/events");
    let held = [(); 3].map(|()| ask(&service, &path));
    assert_eq!(statuses(&held), [200, 200, 503]);
    let id = accepted(as_other(&service, Method::POST, "/v1/jobs/smiles"));
    assert_eq!(as_other(&service, Method::GET, &format!("/v1/jobs/{id}/events")).status(), 200);
    drop(held);
    eventually(|| (ask(&service, &path).0 == 200).then_some(()));
}

#[test]
fn a_client_that_trickles_is_dropped_although_it_never_stalls() {
    let service = Service::with(&[("STALL_TIMEOUT_S", "3")]);
    for path in ["/v1/jobs/smiles", "/v1/score/smiles/batch"] {
        let (_, mut connection) = offer(&service, path);
        connection.set_nonblocking(true).unwrap();
        eventually(|| connection.write_all(b" ").map(|()| connection.peek(&mut [0]).ok()).unwrap());
        connection.set_nonblocking(false).unwrap();
        assert_eq!(read_head(&connection).0, 408);
    }
}

#[test]
fn a_client_that_lags_gives_up_its_slot_to_one_that_waits() {
    let settings = [("MAX_HEAVY_REQUESTS", "1"), ("ADMISSION_WAIT_MS", "100")];
    let service = Service::with(&settings);
    let path = format!("/v1/jobs/{}/results?format=csv", large_job(&service));
    let (upload, _download) = (offer(&service, "/v1/jobs/smiles").1, ask(&service, &path));
    eventually(|| service.get("/v1/labels/agreement").error_for_status().ok());
    let body = json!({"smiles": ["NCCN"]});
    eventually(|| service.post("/v1/jobs/smiles", &body).error_for_status().ok());
    assert_eq!(read_head(&upload).0, 408);
}

#[test]
fn an_export_stops_when_its_client_leaves() {
    let service = Service::with(&[("MAX_HEAVY_REQUESTS", "1"), ("ADMISSION_WAIT_MS", "600000")]);
    let id = service.submit("compositions", &json!({"formulas": vec!["NaCl"; 300_000]}));
    service.succeeded(&id);
    let start = service.cpu_ticks();
    service.export(&id, "xlsx");
    let (whole, start) = (service.cpu_ticks() - start, service.cpu_ticks());

    let connection = service.begin(&[&format!("GET /v1/jobs/{id}/results?format=xlsx HTTP/1.1")]);
    eventually(|| (service.cpu_ticks() > start + whole / 20).then_some(()));
    drop(connection);
    // This waits for the export's slot.
    json(service.get(&format!("/v1/jobs/{id}/results?limit=1")));
    assert!(service.cpu_ticks() - start < whole / 2);
}

#[test]
fn a_job_belongs_to_its_key_unless_it_had_none_or_jobs_are_shared() {
    let mut service = Service::start();
    let body = json!({"precursors": [TRIALDEHYDE, "NCCN"]});
    let open = service.submit("screening", &body);
    service.settings.extend(PATIENT.map(|(name, value)| (name.into(), value.into())));
    service.restart();
    let own = service.submit("screening", &body);
    service.succeeded(&own);
    let listed = |service: &Service| {
        let jobs = json(as_other(service, Method::GET, "/v1/jobs"))["jobs"].take();
        jobs.as_array().unwrap().iter().map(|job| job["id"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(listed(&service), [json!(open)]);
    json(as_other(&service, Method::GET, &format!("/v1/jobs/{open}")));

    // Every route under a job, so that a new one cannot forget the check.
    let document = service.get("/openapi.yaml").text().unwrap();
    let (mut path, mut routes) = ("", 0);
    for line in document.lines() {
        if let Some(name) = line.strip_prefix("  /") {
            path = name.trim_end_matches(':');
        } else if let ("    get:" | "    post:" | "    delete:", true) =
            (line, path.starts_with("v1/jobs/{id}"))
        {
            let method = line.trim_matches([' ', ':']).to_uppercase().parse().unwrap();
            let path = format!("/{}", path.replace("{id}", &own).replace("{row}", "1"));
            let refused = problem(as_other(&service, method, &path), 404, "not_found");
            assert_eq!(refused["detail"], "There is no such job.", "{path}");
            routes += 1;
        }
    }
    assert!(routes >= 9);

    service.settings.push(("SHARE_JOBS".into(), "true".into()));
    service.restart();
    assert_eq!(listed(&service), [json!(own), json!(open)]);
    assert_eq!(as_other(&service, Method::DELETE, &format!("/v1/jobs/{own}")).status(), 204);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_keys_backlog_of_jobs_does_not_hold_up_anothers_job() {
    let url = postgres();
    let database = ("DATABASE_URL", url.as_str());
    let replica = Service::with(&[&PATIENT[..3], &[database, ("WORKERS", "0")]].concat());
    let backlog = [(); 200].map(|()| replica.submit("smiles", &json!({"smiles": ["NCCN"]})));
    let id = accepted(as_other(&replica, Method::POST, "/v1/jobs/smiles"));
    let worker = Service::with(&[database, ("WORKERS", "1")]);
    let [single, last] = [&id, &backlog[199]].map(|id| worker.succeeded(id)["finished_at"].take());
    assert!(single.as_str() < last.as_str());
}
