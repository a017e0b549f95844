//! SIGKILL while a job is being sent, stored or run, and while the service recovers.

use std::{
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{job_count, support::*};

const KILLS: usize = 50;

/// A request, and how it goes when nothing disturbs it.
struct Case {
    kind: &'static str,
    body: Value,
    storing: Duration,
    running: Duration,
    id: String,
}

/// Between them, they have every stage but the webhook's.
fn cases(service: &Service) -> [Case; 4] {
    let precursors = [diamines(3000), vec![TRIALDEHYDE.into()]].concat();
    // Pairs that are refused at once, so that kills fall between the cages' commits.
    let pairs = vec![json!({"aldehyde": TRIALDEHYDE, "amine": "CCO"}); 20];
    [
        ("screening", json!({"precursors": precursors})),
        ("smiles", json!({"smiles": precursors, "keep": {"top_k": 2500}})),
        ("compositions", json!({"formulas": formulas(17_000)})),
        ("cages", json!({"pairs": pairs})),
    ]
    .map(|(kind, body)| {
        let started = Instant::now();
        let id = service.submit(kind, &body);
        let storing = started.elapsed();
        service.succeeded(&id);
        Case { kind, body, storing, running: started.elapsed() - storing, id }
    })
}

fn survives_kills(store: (&str, &str)) {
    let started = Instant::now();
    let mut service = Service::with(&[store, ("WORKERS", "2")]);
    let start_up = started.elapsed();
    let cases = cases(&service);
    let mut random = Pcg64::seed_from_u64(50);
    let mut jobs = Vec::new();

    for (round, case) in cases.iter().cycle().take(KILLS).enumerate() {
        let request = |service: &Service| {
            let request = service.request(Method::POST, &format!("/v1/jobs/{}", case.kind));
            request.header("idempotency-key", round).json(&case.body)
        };
        let first = request(&service);
        let sender = thread::spawn(|| first.send()?.error_for_status()?.json::<Value>());
        let phase = if random.random_ratio(1, 3) {
            case.storing
        } else {
            eventually(|| sender.is_finished().then_some(case.running))
        };
        thread::sleep(phase.mul_f64(random.random()));
        service.kill();
        let killed_at = jiff::Timestamp::now();
        let answer = sender.join().unwrap();

        if round % 10 == 0 {
            let mut recovering =
                service.command().arg("serve").stderr(Stdio::null()).spawn().unwrap();
            thread::sleep(start_up.mul_f64(random.random()));
            recovering.kill().unwrap();
            recovering.wait().unwrap();
        }
        service.restart();
        jobs.push(match answer {
            Ok(job) => (job["id"].as_str().unwrap().to_owned(), case, Some(killed_at)),
            Err(error) if error.is_status() => panic!("{error}"),
            Err(_) => (accepted(request(&service).send().unwrap()), case, None),
        });
    }

    let mut interrupted = 0;
    for (id, case, killed_at) in &jobs {
        let job = service.succeeded(id);
        assert_eq!(job["summary"], service.job(&case.id)["summary"]);
        assert!(service.export(id, "ndjson") == service.export(&case.id, "ndjson"), "{job}");
        let finished_at: jiff::Timestamp = job["finished_at"].as_str().unwrap().parse().unwrap();
        interrupted += usize::from(killed_at.is_some_and(|killed_at| killed_at < finished_at));
    }
    assert_eq!(
        job_count(&service),
        cases.len() + KILLS,
        "a request that was sent again made a second job"
    );
    let unanswered = jobs.iter().filter(|job| job.2.is_none()).count();
    println!("{unanswered} kills came before the answer, and {interrupted} during an accepted job");
    assert!(interrupted > 0, "no kill fell during an accepted job");
}

#[test]
#[ignore = "slow"]
fn fifty_kills_lose_no_job_on_sqlite() {
    survives_kills(SQLITE);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn fifty_kills_lose_no_job_on_postgresql() {
    survives_kills(("DATABASE_URL", &postgres()));
}
