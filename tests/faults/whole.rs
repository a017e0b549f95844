//! A part is never taken for the whole: of a backup, a download, an event stream or a deletion.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    net::Shutdown,
    process::Command,
    thread,
};

use reqwest::Method;
use serde_json::json;

use crate::support::*;

/// Its results are larger than the buffers between a service and a client that does not read.
pub fn large_job(service: &Service) -> String {
    let file = format!("formula,note\n{}", format!("NaCl,{}\n", "x".repeat(8000)).repeat(6000));
    let id = accepted(service.upload("compositions", "wide.csv", file, &json!({})));
    service.succeeded(&id);
    id
}

fn small_job(service: &Service) -> String {
    let id = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    service.succeeded(&id);
    id
}

fn wait_for_blocked_query(database: &mut Database) {
    let blocked = "pg_locks WHERE NOT granted AND relation = 'job_chunk'::regclass
                   AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    eventually(|| (database.count(blocked) > 0).then_some(()));
}

#[test]
fn a_backup_that_is_killed_half_way_cannot_be_served() {
    let service = Service::with(&[SQLITE]);
    small_job(&service);
    let copy = service.folder.path().join("copy");
    // The kernel kills a process that writes past this limit.
    let mut backup = Command::new("sh");
    backup.args(["-c", r#"ulimit -c 0; ulimit -f 200; exec "$@""#, "sh"]).arg(binary());
    backup.arg("--data-dir").arg(service.folder.path().join("data")).arg("backup").arg(&copy);
    assert_eq!(backup.status().unwrap().code(), None);
    assert!(refusal(synthscore(&copy)).contains("a backup that did not finish"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_download_that_begins_as_its_job_is_deleted_is_refused() {
    let service = Service::with(&[("DATABASE_URL", &postgres())]);
    let (id, mut database) = (small_job(&service), service.database());
    database.execute("BEGIN; LOCK job_chunk");
    thread::scope(|scope| {
        let download = scope.spawn(|| service.get(&format!("/v1/jobs/{id}/results?format=csv")));
        wait_for_blocked_query(&mut database);
        database.execute("DELETE FROM job; DELETE FROM job_chunk; COMMIT");
        problem(download.join().unwrap(), 404, "not_found");
    });
}

#[test]
fn a_download_that_is_cut_shows_it_even_on_http_1_0() {
    let mut service = Service::start();
    let id = large_job(&service);
    let (whole, path) = (service.export(&id, "csv"), format!("/v1/jobs/{id}/results?format=csv"));
    let begin = || {
        let connection = service.begin(&[&format!("GET {path} HTTP/1.0"), "Accept-Encoding: gzip"]);
        let (_, head) = read_head(&connection);
        assert!(head.lines().any(|line| line == format!("content-length: {}", whole.len())));
        connection
    };
    let (mut cut, mut chunked) = (begin(), service.get(&path));
    let mut body = Vec::new();
    begin().read_to_end(&mut body).unwrap();
    assert!(body == whole);

    service.client.delete(&id).unwrap();
    assert!(chunked.read_to_end(&mut Vec::new()).is_err());
    service.kill();
    assert!(!cut.read_to_end(&mut Vec::new()).is_ok_and(|length| length == whole.len()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_deletion_goes_on_when_its_client_leaves_or_its_process_dies() {
    let mut service = Service::with(&[("DATABASE_URL", &postgres())]);
    let mut database = service.database();
    for dies in [false, true] {
        let id = small_job(&service);
        database.execute(&format!(
            "INSERT INTO job_chunk SELECT '{id}', 'draft', n, '' FROM generate_series(1, 500) n"
        ));
        database.execute("BEGIN; LOCK job_chunk");
        let mut connection = service.begin(&[&format!("DELETE /v1/jobs/{id} HTTP/1.1")]);
        wait_for_blocked_query(&mut database);
        if dies {
            service.kill();
        }
        let _ = (connection.shutdown(Shutdown::Write), connection.read_to_end(&mut Vec::new()));
        database.execute("COMMIT");
        if dies {
            service.restart();
        }
        problem(service.get(&format!("/v1/jobs/{id}")), 404, "not_found");
        eventually(|| (database.count("job_chunk") + database.count("job") == 0).then_some(()));
    }
}

#[test]
fn a_job_keeps_its_model_when_that_is_replaced_before_a_restart() {
    let mut service = Service::with(&[SQLITE, ("WORKERS", "1")]);
    let train = |service: &Service, inverted| {
        let labels = service.folder.path().join("labels.csv");
        fs::write(&labels, labelled_molecules(inverted)).unwrap();
        let mut command = service.command();
        command.args(["train", "mpscore", "--id", "lab", "--data"]).arg(labels);
        stdout(command.output().unwrap());
    };
    train(&service, false);
    service.restart();
    let body = json!({"smiles": diamines(8000), "model": "lab"});
    let undisturbed = service.submit("smiles", &body);
    let expected = service.export(&undisturbed, "csv");
    train(&service, true);

    // The job cannot end while this stands.
    let mut database = service.database();
    database.execute("ALTER TABLE job_step RENAME TO held");
    let id = service.submit("smiles", &body);
    service.kill();
    database.execute("ALTER TABLE held RENAME TO job_step");
    service.restart();
    assert!(service.export(&id, "csv") == expected);
    assert_eq!(service.job(&id)["model"], service.job(&undisturbed)["model"]);
    assert!(service.export(&service.submit("smiles", &body), "csv") != expected);

    service.restart();
    assert_eq!(database.count("model_file"), 1, "the old model is kept for no job");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_event_stream_that_ends_before_its_job_says_why() {
    let url = postgres();
    let mut service = Service::with(&[("DATABASE_URL", &url), ("WORKERS", "0")]);
    let follow = |service: &Service| {
        let id = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
        let events = service.request(Method::GET, &format!("/v1/jobs/{id}/events")).send().unwrap();
        assert_eq!(events.status(), 200);
        let mut lines = BufReader::new(events).lines().map(Result::unwrap);
        assert!(lines.next().unwrap().contains(r#""status":"queued""#));
        let ends_with = move |code: &str| {
            let rest: Vec<_> = lines.filter(|line| line.contains(": ")).collect();
            assert_eq!(rest.first().map(String::as_str), Some("event: error"));
            assert!(rest[1].contains(&format!(r#""code":"{code}""#)), "{rest:?}");
        };
        (id, ends_with)
    };

    let (name, (_, ends_with)) = (url.rsplit_once('/').unwrap().1, follow(&service));
    let mut server = Database::at(&std::env::var("TEST_DATABASE_URL").unwrap());
    server.execute(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false"));
    server.execute(&format!(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
    ));
    ends_with("unavailable");
    server.execute(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true"));
    eventually(|| service.get("/readyz").error_for_status().ok());

    let (id, ends_with) = follow(&service);
    service.client.delete(&id).unwrap();
    ends_with("not_found");
    let (_, ends_with) = follow(&service);
    assert!(service.terminate());
    ends_with("unavailable");
}
