//! A data directory on a small file system that fills up.

use serde_json::json;

use crate::{job_count, support::*};

fn assert_store_is_sound(service: &Service) {
    assert_eq!(service.database().count("pragma_integrity_check WHERE integrity_check = 'ok'"), 1);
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
    service.signal("STOP");
    disk.fill_but_for(0);
    service.signal("CONT");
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
    assert_store_is_sound(&service);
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
    assert_store_is_sound(&service);
}

#[test]
#[ignore = "mounts a file system"]
fn a_start_on_a_full_disk_with_no_reserve_names_the_cause() {
    let disk = SmallDisk::mount();
    let mut service = disk.serve();
    let id = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    assert!(service.terminate());
    std::fs::remove_file(disk.path("data/jobs.reserve")).unwrap();
    disk.fill_but_for(0);
    let said = refusal(service.command());
    assert!(said.contains("disk is full"), "{said}");

    disk.make_room();
    service.restart();
    service.succeeded(&id);
}
