//! No job exhausts memory, comes back for ever, or keeps the service from starting.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const MAX_RESIDENT_MB: u64 = 1024;

/// Gives the job once it has ended, and stops a service that passes the cap before it does harm.
fn ended_under_the_cap(service: &Service, id: &str) -> Value {
    eventually(|| {
        let job = service.job(id);
        assert!(service.peak_resident_mb() < MAX_RESIDENT_MB);
        (!job["finished_at"].is_null()).then_some(job)
    })
}

#[test]
fn a_structure_with_sixty_thousand_ids_is_screened_in_bounded_memory() {
    let service = Service::start();
    let repeats = (0..60_000).map(|row| format!("{TRIALDEHYDE},supplier-{row:06}\n"));
    let amines = diamines(3000).into_iter().map(|amine| format!("{amine},\n"));
    let file = format!("smiles,id\n{}", repeats.chain(amines).collect::<String>());
    let id = accepted(service.upload("screening", "stock.csv", file, &json!({})));
    assert_eq!(ended_under_the_cap(&service, &id)["summary"]["duplicates"], 59_999);
    let mut download = service.get(&format!("/v1/jobs/{id}/results?format=ndjson"));
    assert!(download.copy_to(&mut std::io::sink()).unwrap() < 100 << 20);
    assert!(service.peak_resident_mb() < MAX_RESIDENT_MB);
}

#[test]
#[ignore = "slow"]
fn millions_of_precursors_are_screened_in_bounded_memory_or_refused() {
    let service = Service::with(&[SQLITE]);
    let file = format!("smiles\n{TRIALDEHYDE}\n{}", "NCCN\n".repeat(9_900_000));
    let answer = service.upload("screening", "all.csv", file, &json!({}));
    if answer.status() == 202 {
        assert_eq!(ended_under_the_cap(&service, &accepted(answer))["status"], "succeeded");
    } else {
        problem(answer, 413, "too_many_rows");
    }
    assert!(service.peak_resident_mb() < MAX_RESIDENT_MB);
}

#[test]
fn a_step_during_which_its_worker_keeps_dying_fails_its_job_but_orderly_stops_do_not_count() {
    let mut service = Service::with(&[SQLITE, ("WORKERS", "1")]);
    let pair = json!({"aldehyde": TRIALDEHYDE, "amine": "NCCCCN", "topology": "Tri8Di12"});
    let id = service.submit("cages", &json!({"pairs": [pair], "effort": "paper"}));
    // Says whether the cage is being built, which takes minutes, or else the job has ended.
    let is_building = |service: &Service, ticks: u64| {
        let idle = service.cpu_ticks();
        eventually(|| {
            let has_ended = !service.job(&id)["finished_at"].is_null();
            let is_busy = service.cpu_ticks() > idle + ticks;
            (has_ended || is_busy).then_some(!has_ended)
        })
    };
    for _ in 0..6 {
        assert!(is_building(&service, 120) && service.terminate());
        service.restart();
    }
    let mut deaths = 0;
    while is_building(&service, 200) {
        deaths += 1;
        assert!(deaths <= 17, "the step keeps coming back");
        service.restart();
    }
    let job = service.job(&id);
    assert!(deaths >= 4 && job["status"] == "failed", "{deaths} {job}");
    assert!(job["error"]["detail"].as_str().unwrap().contains("died"));
    service.succeeded(&service.submit("smiles", &json!({"smiles": ["NCCN"]})));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_cannot_hold_every_letter_is_refused_at_the_start() {
    let url = postgres() + "_latin";
    Database::at(&postgres()).execute(&format!(
        "CREATE DATABASE {} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0",
        url.rsplit_once('/').unwrap().1
    ));
    let folder = TempDir::new().unwrap();
    let mut command = synthscore(folder.path());
    command.env("SYNTHSCORE_DATABASE_URL", url);
    assert!(refusal(command).contains("LATIN1"));
}

#[test]
fn an_error_that_waiting_cannot_cure_fails_its_job() {
    let service = Service::start();
    service.database().execute(if service.setting("DATABASE_URL").is_some() {
        "ALTER TABLE job_chunk ADD CHECK (part != 'results')"
    } else {
        "CREATE TRIGGER refusal BEFORE INSERT ON job_chunk WHEN new.part = 'results'
         BEGIN SELECT raise(ABORT, 'refused'); END"
    });
    let id = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    let job = eventually(|| {
        assert!(!service.log().contains("tried again"));
        Some(service.job(&id)).filter(|job| !job["finished_at"].is_null())
    });
    assert_eq!(json!([job["status"], job["error"]["code"]]), json!(["failed", "internal_error"]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_job_whose_input_is_damaged_or_missing_fails() {
    let url = postgres();
    let replica = Service::with(&[("DATABASE_URL", &url), ("WORKERS", "0")]);
    let ids = ["UPDATE job_chunk SET data = 'ab'", "DELETE FROM job_chunk"].map(|damage| {
        let id = replica.submit("smiles", &json!({"smiles": ["NCCN"]}));
        replica.database().execute(&format!("{damage} WHERE job = '{id}'"));
        id
    });
    let worker = Service::with(&[("DATABASE_URL", &url)]);
    for id in ids {
        eventually(|| {
            assert!(!worker.log().contains("tried again"));
            (replica.job(&id)["status"] == "failed").then_some(())
        });
    }
}

#[test]
#[ignore = "mounts a file system"]
fn on_a_full_disk_the_service_starts_and_a_deletion_gives_space_back() {
    let disk = SmallDisk::mount();
    let mut service = disk.serve();
    let kept = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    let ids =
        [(); 2].map(|()| service.submit("compositions", &json!({"formulas": formulas(60_000)})));
    ids.iter().for_each(|id| drop(service.succeeded(id)));
    let expected = service.export(&kept, "csv");

    // An orderly stop removes SQLite's log, whose spare room would otherwise serve.
    assert!(service.terminate());
    disk.fill_but_for(0);
    service.restart();
    for id in &ids {
        service.signal("STOP");
        disk.fill_but_for(0);
        service.signal("CONT");
        let before = disk.size_of("data/jobs.sqlite");
        service.client.delete(id).unwrap();
        assert!(disk.size_of("data/jobs.sqlite") < before - (1 << 20));
        service.succeeded(&service.submit("smiles", &json!({"smiles": ["NCCN"]})));
        service.kill();
        disk.fill_but_for(0);
        service.restart();
    }
    assert!(service.export(&kept, "csv") == expected);
    service.kill();
    disk.make_room();
    assert_eq!(service.database().count("pragma_integrity_check WHERE integrity_check = 'ok'"), 1);
}

#[test]
#[ignore = "mounts a file system"]
fn jobs_that_fill_the_disk_themselves_can_be_deleted() {
    let disk = SmallDisk::mount();
    let service = disk.serve();
    let kept = service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    service.succeeded(&kept);
    disk.fill_but_for(10 << 20);
    let id = service.submit("compositions", &json!({"formulas": formulas(250_000)}));
    eventually(|| service.log().contains("disk is full").then_some(()));
    service.client.delete(&id).unwrap();
    service.succeeded(&service.submit("compositions", &json!({"formulas": formulas(5000)})));
    assert_eq!(service.rows(&kept, "results").len(), 1);
}
