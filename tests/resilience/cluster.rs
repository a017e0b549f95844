//! Replicas and workers that share nothing but PostgreSQL.

use std::{
    fs,
    process::{Child, Command},
    sync::Arc,
    thread,
};

use reqwest::{Method, Url};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::Notify,
};

use crate::{job_count, support::*};

fn replica(database: &str) -> Service {
    Service::with(&[("DATABASE_URL", database), ("WORKERS", "0")])
}

struct Worker {
    child: Child,
    _folder: TempDir,
}

impl Worker {
    fn start(database: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = synthscore(folder.path());
        command
            .args(["worker", "--workers", "8", "--database-url", database])
            .env("SYNTHSCORE_LOG", "off");
        Self { child: command.spawn().unwrap(), _folder: folder }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Trains the model `lab` into the database, from a data directory that is then removed.
fn install_model(database: &str, inverted: bool) {
    let folder = TempDir::new().unwrap();
    let labels = folder.path().join("labels.csv");
    fs::write(&labels, labelled_molecules(inverted)).unwrap();
    let mut command = synthscore(folder.path());
    command
        .args(["train", "mpscore", "--id", "lab", "--database-url", database, "--data"])
        .arg(labels);
    stdout(command.output().unwrap());
}

fn under_way(service: &Service, id: &str) {
    eventually(|| (service.job(id)["progress"]["done"] != 0).then_some(()));
}

fn psql(database: &str, statement: &str) {
    stdout(
        Command::new("psql")
            .args([database, "--no-psqlrc", "--command", statement])
            .output()
            .unwrap(),
    );
}

/// A new database whose owner is no superuser, as on a managed server.
fn plainly_owned_database() -> String {
    let mut url = Url::parse(&postgres()).unwrap();
    let (name, password) = (url.path()[1..].to_owned(), uuid::Uuid::now_v7().to_string());
    psql(
        url.as_str(),
        &format!(
            "CREATE ROLE {name} LOGIN PASSWORD '{password}'; ALTER DATABASE {name} OWNER TO {name}"
        ),
    );
    url.set_username(&name).and(url.set_password(Some(&password))).unwrap();
    url.into()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_start_together_and_answer_for_each_others_jobs() {
    let database = plainly_owned_database();
    let [first, second] = thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| replica(&database))).map(|started| started.join().unwrap())
    });
    let body = json!({"precursors": ([diamines(5000), vec![TRIALDEHYDE.into()]].concat())});
    let submit = |service: &Service| {
        let request = service
            .request(Method::POST, "/v1/jobs/screening")
            .header("idempotency-key", "same")
            .json(&body);
        thread::spawn(|| accepted(request.send().unwrap()))
    };
    let [id, repeated] = [&first, &second].map(submit).map(|sent| sent.join().unwrap());
    assert_eq!((&id, job_count(&first)), (&repeated, 1));
    let cancelled = first.submit("screening", &body);
    json(second.post(&format!("/v1/jobs/{cancelled}/cancel"), &Value::Null));
    assert_eq!(second.job(&id)["status"], "queued");

    let events = second.get(&format!("/v1/jobs/{id}/events"));
    let _workers = [Worker::start(&database), Worker::start(&database)];
    assert!(events.text().unwrap().contains(r#""status":"succeeded""#));
    assert_eq!(second.rows(&id, "results").len(), 5000);
    assert!(first.export(&id, "csv") == second.export(&id, "csv"));
    assert_eq!(
        json!([first.job(&cancelled)["status"], first.job(&cancelled)["progress"]["done"]]),
        json!(["cancelled", 0])
    );

    second.client.delete(&id).unwrap();
    problem(first.get(&format!("/v1/jobs/{id}")), 404, "not_found");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_installed_model_reaches_every_process_and_a_job_keeps_the_one_it_was_pinned_to() {
    let database = postgres();
    let replicas = [replica(&database), replica(&database)];
    let body = json!({"smiles": ["CCC(Br)(I)OCCN", "CCCOCCN"], "model": "lab"});
    let answer_other_than = |old: &Value| {
        let [first, second] = replicas.each_ref().map(|replica| {
            let answer = || replica.post("/v1/score/smiles/batch", &body).error_for_status().ok();
            eventually(|| answer().map(json).filter(|answer| answer != old))
        });
        assert_eq!(first, second);
        first
    };
    let assert_scored_as = |id: &str, answer: &Value| {
        let scores = |rows: &[Value]| {
            rows.iter().map(|row| row["difficulty"].as_f64().unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(
            scores(&replicas[1].rows(id, "results")),
            scores(answer["results"].as_array().unwrap())
        );
        assert_eq!(replicas[1].job(id)["model"], answer["model"]);
    };

    install_model(&database, false);
    let old = answer_other_than(&Value::Null);
    let pinned = replicas[0].submit("smiles", &body);
    install_model(&database, true);
    let new = answer_other_than(&old);
    assert_ne!(old["results"], new["results"]);

    // This worker starts after the old model has lost its id.
    let _worker = Worker::start(&database);
    assert_scored_as(&pinned, &old);
    assert_scored_as(&replicas[0].submit("smiles", &body), &new);

    install_model(&database, false);
    let newest = answer_other_than(&new);
    assert_scored_as(&replicas[0].submit("smiles", &body), &newest);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_dump_taken_during_a_job_restores_its_results_its_model_and_its_progress() {
    let (database, empty) = (postgres(), plainly_owned_database());
    install_model(&database, false);
    let (service, worker) = (replica(&database), Worker::start(&database));
    let body = json!({"smiles": diamines(20_000), "model": "lab"});
    let finished = service.submit("smiles", &body);
    let expected = service.export(&finished, "csv");
    let unfinished = service.submit("smiles", &body);
    under_way(&service, &unfinished);
    drop(worker);

    let dump = service.folder.path().join("dump");
    stdout(
        Command::new("pg_dump")
            .args(["--format=custom", &database, "--file"])
            .arg(&dump)
            .output()
            .unwrap(),
    );
    stdout(
        Command::new("pg_restore")
            .args(["--no-owner", "--single-transaction", "--dbname", &empty])
            .arg(&dump)
            .output()
            .unwrap(),
    );

    let restored = replica(&empty);
    assert!(restored.export(&finished, "csv") == expected);
    assert_eq!(restored.job(&unfinished)["status"], "running");
    let _worker = Worker::start(&empty);
    assert!(restored.export(&unfinished, "csv") == expected);
    assert_eq!(restored.job(&unfinished)["summary"], service.job(&finished)["summary"]);
}

/// The URL of a relay to `database`. On `cut`, its connections fall silent but stay open, as
/// after a fail-over or when a firewall forgets them. New ones work.
fn relay(runtime: &Runtime, database: &str, cut: Arc<Notify>) -> String {
    let mut url = Url::parse(database).unwrap();
    let server = url.socket_addrs(|| Some(5432)).unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    runtime.spawn(async move {
        while let Ok((mut near, _)) = listener.accept().await {
            let (mut far, cut) = (TcpStream::connect(&server[..]).await.unwrap(), cut.clone());
            near.set_nodelay(true).and(far.set_nodelay(true)).unwrap();
            tokio::spawn(async move {
                tokio::select! {
                    _ = tokio::io::copy_bidirectional(&mut near, &mut far) => {}
                    () = cut.notified() => std::future::pending().await,
                }
            });
        }
    });
    url.into()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_worker_whose_connections_keep_falling_silent_replaces_them() {
    let (database, runtime, cut) = (postgres(), Runtime::new().unwrap(), Arc::new(Notify::new()));
    let (service, _worker) =
        (replica(&database), Worker::start(&relay(&runtime, &database, cut.clone())));
    let body = json!({"smiles": diamines(20_000)});
    let expected = service.export(&service.submit("smiles", &body), "csv");
    // Enough for more connections to be cut while in use than a worker may have open.
    for _ in 0..3 {
        let id = service.submit("smiles", &body);
        under_way(&service, &id);
        cut.notify_waiters();
        assert!(service.export(&id, "csv") == expected);
    }
}
