//! No accepted job is lost: kills, restarts, replaced models, backups and earlier releases' stores.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

fn under_way(service: &Service, id: &str) {
    eventually(|| (service.job(id)["progress"]["done"] != 0).then_some(()));
}

#[test]
fn jobs_end_as_if_undisturbed_after_sigkill_and_sigterm() {
    let mut service = Service::start();
    let precursors = [diamines(20_000), vec![TRIALDEHYDE.into()]].concat();
    let bodies = [
        ("screening", json!({"precursors": precursors})),
        ("smiles", json!({"smiles": precursors, "keep": {"top_k": 5000}})),
    ];
    let ids = bodies.each_ref().map(|(kind, body)| service.submit(kind, body));
    service.restart();
    under_way(&service, &ids[1]);
    service.restart();
    assert!(service.terminate());
    service.restart();
    for (id, (kind, body)) in ids.iter().zip(&bodies) {
        let undisturbed = service.submit(kind, body);
        assert!(service.export(id, "ndjson") == service.export(&undisturbed, "ndjson"));
        assert_eq!(service.job(id)["summary"], service.job(&undisturbed)["summary"]);
    }
}

#[test]
fn a_job_whose_model_is_gone_starts_over_on_the_default_and_says_so() {
    let mut service = Service::with(&[SQLITE, ("WORKERS", "1")]);
    let labels = service.folder.path().join("labels.csv");
    fs::write(&labels, labelled_molecules(false)).unwrap();
    stdout(
        service
            .command()
            .args(["train", "mpscore", "--id", "lab", "--data"])
            .arg(labels)
            .output()
            .unwrap(),
    );
    service.restart();
    let mut body = json!({"smiles": diamines(15_000), "include": ["canonical", "explanation"], "model": "lab"});
    let id = service.submit("smiles", &body);
    under_way(&service, &id);
    service.kill();
    fs::remove_file(service.folder.path().join("data/models/lab.bin")).unwrap();
    // As for a built-in model that an upgrade has changed.
    service.database().execute("DELETE FROM model_file");
    service.restart();

    body["model"] = Value::Null;
    let (job, on_default) = (service.succeeded(&id), service.submit("smiles", &body));
    assert_eq!(
        json!([job["model"], job["warnings"][0]["code"], job["summary"]["scored"]]),
        json!([service.job(&on_default)["model"], "model_replaced", 15_000])
    );
    assert!(service.export(&id, "csv") == service.export(&on_default, "csv"));
}

#[test]
fn a_backup_of_a_running_service_serves_its_jobs_and_a_store_has_one_owner() {
    let (service, copy) = (Service::with(&[SQLITE]), TempDir::new().unwrap());
    let id = service.submit("compositions", &json!({"formulas": formulas(30_000)}));
    stdout(service.command().arg("backup").arg(copy.path().join("data")).output().unwrap());
    assert!(Service::in_folder(copy, &[SQLITE]).export(&id, "csv") == service.export(&id, "csv"));
    let second = service.command().arg("serve").output().unwrap();
    assert!(String::from_utf8(second.stderr).unwrap().contains("another synthscore is using it"));
}

#[test]
fn retention_deletes_the_jobs_that_ended_long_ago_and_the_metrics_show_the_space() {
    let mut service = Service::start();
    let store_bytes = |service: &Service| -> f64 {
        let metrics = service.get("/metrics").text().unwrap();
        let mut lines = metrics.lines();
        lines.find_map(|line| line.strip_prefix("synthscore_store_bytes ")?.parse().ok()).unwrap()
    };
    let empty = store_bytes(&service);
    let [old, recent] = [30_000, 1]
        .map(|rows| service.submit("compositions", &json!({"formulas": formulas(rows)})));
    service.succeeded(&old);
    let ended = service.succeeded(&recent)["finished_at"].as_str().unwrap().to_owned();
    assert!(store_bytes(&service) > empty + 500_000.0);
    service.database().execute(&format!(
        "UPDATE job SET record = replace(record, '{ended}', '2999-01-01T00:00:00.000Z') WHERE id = '{recent}'"
    ));
    service.restart();
    service.succeeded(&old);

    service.settings.push(("RETENTION_DAYS".into(), "0.00001".into()));
    service.restart();
    eventually(|| (service.database().count("job") == 1).then_some(()));
    problem(service.get(&format!("/v1/jobs/{old}")), 404, "not_found");
    assert_eq!(service.rows(&recent, "results").len(), 1);
}

/// Each folder of `tests/stores` holds a release's stores and what that release answered from them.
#[test]
fn every_released_store_opens_whole_and_for_any_key() {
    let releases: Vec<_> = fs::read_dir(in_repository("tests/stores"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir() && !path.ends_with("__pycache__"))
        .collect();
    assert!(!releases.is_empty());
    for release in releases {
        let (folder, database) = (TempDir::new().unwrap(), new_database());
        let open = |name| fs::File::open(release.join(name)).unwrap();
        let expected = if let Some(url) = &database {
            let dump = flate2::read::GzDecoder::new(open("postgres.sql.gz"));
            Database::at(url).execute(&std::io::read_to_string(dump).unwrap());
            open("postgres-expected.json")
        } else {
            let mut archive = zip::ZipArchive::new(open("data.zip")).unwrap();
            archive.extract(folder.path().join("data")).unwrap();
            open("expected.json")
        };
        let settings = [("DATABASE_URL", database.as_deref().unwrap_or("")), ("API_KEY", "new")];
        let service = Service::in_folder(folder, &settings);
        let expected: Value = serde_json::from_reader(expected).unwrap();
        for (path, answer) in expected["answers"].as_object().unwrap() {
            assert_holds(&json(service.get(path)), answer, path);
        }
        let job = service.succeeded(expected["unfinished"].as_str().unwrap());
        assert_eq!(job["progress"]["done"], job["progress"]["total"]);
    }
}

/// A later release may add fields, but not change or drop any.
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            then.iter().for_each(|(key, then)| assert_holds(&now[key], then, path))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, path))
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}
