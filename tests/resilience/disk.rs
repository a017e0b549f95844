//! A data directory on a small file system that fills up.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    process::Command,
};

use serde_json::json;
use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};
use tempfile::TempDir;

use crate::{SQLITE, job_count, support::*};

struct SmallDisk(TempDir);

impl SmallDisk {
    fn mount() -> Self {
        let folder = TempDir::new().unwrap();
        stdout(
            Command::new("mount")
                .args(["-t", "tmpfs", "-o", "size=48m", "tmpfs"])
                .arg(folder.path())
                .output()
                .unwrap(),
        );
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn serve(&self) -> Service {
        Service::with(&[
            SQLITE,
            ("WORKERS", "1"),
            ("DATA_DIR", self.path("data").to_str().unwrap()),
        ])
    }

    fn fill_but_for(&self, bytes: u64) {
        let mut ballast = File::create(self.path("ballast")).unwrap();
        assert_eq!(
            io::copy(&mut io::repeat(1), &mut ballast).unwrap_err().kind(),
            io::ErrorKind::StorageFull
        );
        ballast.set_len(ballast.metadata().unwrap().len() - bytes).unwrap();
    }

    fn make_room(&self) {
        fs::remove_file(self.path("ballast")).unwrap();
    }

    fn assert_store_is_sound(&self) {
        let options = SqliteConnectOptions::new().filename(self.path("data/jobs.sqlite"));
        let verdict: String = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut store = SqliteConnection::connect_with(&options).await.unwrap();
            sqlx::query_scalar("PRAGMA integrity_check").fetch_one(&mut store).await.unwrap()
        });
        assert_eq!(verdict, "ok");
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(self.0.path()).status();
    }
}

fn signal(service: &Service, name: &str) {
    stdout(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {}", service.pid())])
            .output()
            .unwrap(),
    );
}

#[test]
#[ignore = "mounts a file system"]
fn a_full_disk_refuses_new_jobs_and_old_ones_go_on_once_there_is_room() {
    let disk = SmallDisk::mount();
    let mut service = disk.serve();
    let body = json!({"smiles": diamines(20_000), "include": ["canonical"]});
    let finished = service.submit("smiles", &body);
    let expected = service.export(&finished, "csv");

    // A clean stop removes SQLite's log, in whose spare room the next job would fit.
    assert!(service.terminate());
    service.restart();
    let caught = service.submit("smiles", &body);
    signal(&service, "STOP");
    disk.fill_but_for(0);
    signal(&service, "CONT");
    problem(service.post("/v1/jobs/smiles", &body), 507, "disk_full");
    eventually(|| service.log().contains("database or disk is full").then_some(()));
    assert!(service.job(&caught)["finished_at"].is_null());
    assert!(service.export(&finished, "csv") == expected);
    json(service.post("/v1/score/smiles", &json!({"smiles": "NCCN"})));

    disk.make_room();
    assert!(service.export(&caught, "csv") == expected);
    assert_eq!(service.job(&caught)["summary"], service.job(&finished)["summary"]);
    service.succeeded(&service.submit("smiles", &json!({"smiles": ["NCCN"]})));
    assert_eq!(job_count(&service), 3);
    assert!(service.terminate());
    disk.assert_store_is_sound();
}

#[test]
#[ignore = "mounts a file system"]
fn a_body_that_fits_the_disk_but_not_the_store_leaves_no_job() {
    let disk = SmallDisk::mount();
    let mut service = disk.serve();
    let body = json!({"formulas": formulas(100_000)});
    disk.fill_but_for(body.to_string().len() as u64 + (256 << 10));
    problem(service.post("/v1/jobs/compositions", &body), 507, "disk_full");
    assert_eq!(job_count(&service), 0);

    service.kill();
    disk.make_room();
    service.restart();
    let job = service.succeeded(&service.submit("compositions", &body));
    assert_eq!(job["summary"]["scored"], 100_000);
    assert!(service.terminate());
    disk.assert_store_is_sound();
}

#[test]
#[ignore = "mounts a file system"]
fn a_start_on_a_full_disk_names_the_cause() {
    let disk = SmallDisk::mount();
    let mut service = disk.serve();
    let id = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    assert!(service.terminate());
    disk.fill_but_for(0);
    let said = String::from_utf8(service.command().arg("serve").output().unwrap().stderr).unwrap();
    assert!(said.contains("disk is full"), "{said}");

    disk.make_room();
    service.restart();
    service.succeeded(&id);
}
