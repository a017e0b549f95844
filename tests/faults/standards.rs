//! What other software expects. `tests/components` runs nginx, PgBouncer and a generated client.

use std::{
    fs,
    io::{Read, Write},
    sync::mpsc,
    time::{Duration, SystemTime},
};

use axum::http::{StatusCode, Uri};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use reqwest::{Method, blocking::Response};
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

fn post_gzipped(service: &Service, path: &str, media_type: &str, body: Vec<u8>) -> Response {
    let request = service.request(Method::POST, path).header("content-encoding", "gzip");
    request.header("content-type", media_type).body(body).send().unwrap()
}

#[test]
fn gzip_works_both_ways() {
    let service = Service::start();
    let body = json!({"formulas": formulas(20_000)});
    let packed = gzip(body.to_string().as_bytes());
    let send = |path, body: &[u8]| post_gzipped(&service, path, "application/json", body.into());
    let batch = "/v1/score/composition/batch";
    assert!(json(send(batch, &packed)) == json(service.post(batch, &body)));
    // All the JSON is there, but not the checksum.
    problem(send("/v1/jobs/compositions", &packed[..packed.len() - 6]), 400, "malformed_body");
    let other = service.request(Method::POST, batch).header("content-encoding", "br");
    problem(other.json(&json!({})).send().unwrap(), 415, "unsupported_encoding");

    let id = accepted(send("/v1/jobs/compositions", &packed));
    let plain = service.export(&id, "csv");
    let download = service.request(Method::GET, &format!("/v1/jobs/{id}/results?format=csv"));
    let download = download.header("accept-encoding", "gzip").send().unwrap();
    assert_eq!(download.headers()["content-encoding"], "gzip");
    let mut unpacked = Vec::new();
    GzDecoder::new(download).read_to_end(&mut unpacked).unwrap();
    assert!(unpacked == plain);
}

#[test]
fn a_body_is_held_to_its_limit_however_well_it_packs() {
    let service = Service::with(&[("MAX_JOB_BYTES", "5000000"), ("MAX_BATCH_BYTES", "5000000")]);
    let head = "--b\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\nsmiles\nNCCN\n";
    let [blanks, form] =
        ["", head].map(|head| gzip((head.to_owned() + &" ".repeat(200 << 20)).as_bytes()));
    let idle = service.peak_resident_mb();
    for path in ["/v1/jobs/smiles", "/v1/score/smiles/batch"] {
        let answer = post_gzipped(&service, path, "application/json", blanks.clone());
        assert_eq!(answer.headers()["connection"], "close");
        problem(answer, 413, "body_too_large");
    }
    let send_form = |body: Vec<u8>| {
        post_gzipped(&service, "/v1/jobs/smiles", "multipart/form-data; boundary=b", body)
    };
    problem(send_form(form), 413, "body_too_large");
    problem(send_form(blanks), 400, "malformed_body");
    assert!(service.peak_resident_mb() < idle + 100);
    accepted(send_form(gzip(format!("{head}\r\n--b--\r\n").as_bytes())));
}

#[test]
fn a_webhook_that_is_gone_is_left_alone_and_one_that_asks_for_time_gets_it() {
    let (sender, calls) = mpsc::channel();
    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    let receiver = axum::Router::new().fallback(async move |path: Uri| {
        sender.send(path.path().to_owned()).unwrap();
        match path.path() {
            "/gone" => (StatusCode::GONE, [("retry-after", "1".to_owned())]),
            "/seconds" => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3600".to_owned())]),
            "/date" => (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", in_an_hour)]),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, [("retry-after", "soon".to_owned())]),
        }
    });
    let (host, _receiver) = serve_locally(receiver);
    let secret = "whsec_c3ludGhzY29yZSB0ZXN0IHNlY3JldCAwMDAw";
    let service = Service::with(&[("WEBHOOK_HOSTS", &host), ("WEBHOOK_SECRET", secret)]);
    let call = |path: &str, attempts: u64| {
        let body = json!({"smiles": ["C"], "webhook": format!("http://{host}{path}")});
        let id = service.submit("smiles", &body);
        let delivery = || service.job(&id)["webhook"].take();
        eventually(|| Some(delivery()).filter(|now| now["attempts"].as_u64() >= Some(attempts)))
    };
    let [gone, seconds, date] = ["/gone", "/seconds", "/date"].map(|path| call(path, 1));
    // By the third attempt at this one, the others would have had their second.
    call("/broken", 3);
    let calls: Vec<_> = calls.try_iter().filter(|path| path != "/broken").collect();
    assert_eq!(calls, ["/gone", "/seconds", "/date"]);
    assert!(gone["next_attempt_at"].is_null() && gone["delivered"] == false);
    assert!(seconds["next_attempt_at"].is_string() && date["next_attempt_at"].is_string());
}

#[test]
fn the_build_keeps_sqlx_from_the_builders_own_database() {
    // Without this, the macros in apalis connect to whatever DATABASE_URL names.
    assert_eq!(option_env!("SQLX_OFFLINE"), Some("true"));
}

#[test]
fn a_screening_whose_output_cannot_be_written_fails_before_it_works() {
    let folder = TempDir::new().unwrap();
    let [input, report, taken] =
        ["in.smi", "report.csv", "taken.csv"].map(|name| folder.path().join(name));
    fs::write(&input, format!("{TRIALDEHYDE}\nNCCN\n")).and(fs::create_dir(&taken)).unwrap();
    for output in [taken, folder.path().join(format!("{}.csv", "long".repeat(100)))] {
        let mut command = synthscore(folder.path());
        command.args(["screen", "--effort", "fast", "--topology", "Tri2Di3"]).arg(&input);
        command.arg("--precursors").arg(&report).arg("-o").arg(output);
        let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
        // The report is written when the work is done, and before the results.
        assert!(said.contains("cannot write") && !report.exists(), "{said}");
    }
}
