//! Five hundred connections at once, many of them slow, with far more work than can be done.

use std::{
    collections::BTreeMap,
    fs,
    io::{Read, Write},
    net::TcpStream,
    sync::Barrier,
    thread,
    time::Duration,
};

use rlimit::Resource;
use serde_json::json;

use crate::{job_count, support::*};

/// The default `max_buffered_bytes` is a quarter of this, and the bodies sent are three times it.
const MAX_RESIDENT_MB: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Prompt,
    /// Sends its whole request, over several seconds, before it reads anything.
    Slow,
    /// Sends what it has, then neither reads nor closes.
    Stalled,
}

struct Crowd {
    name: &'static str,
    size: usize,
    manner: Manner,
    request: Vec<u8>,
}

/// HTTP/1.0, so that an answer is whatever comes before the end of the stream.
fn request(method: &str, path: &str, body: &str) -> Vec<u8> {
    format!("{method} {path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len()).into()
}

fn crowds(finished_job: &str) -> Vec<Crowd> {
    use Manner::*;
    let batch = json!({"formulas": formulas(100_000)}).to_string();
    let batch = request("POST", "/v1/score/composition/batch", &(batch + &" ".repeat(12 << 20)));
    let job =
        request("POST", "/v1/jobs/compositions", &json!({"formulas": formulas(1000)}).to_string());
    let export = request("GET", &format!("/v1/jobs/{finished_job}/results?format=ndjson"), "");
    let crowds = [
        ("batch", 150, Prompt, batch.clone()),
        ("single", 50, Prompt, request("POST", "/v1/score/smiles", r#"{"smiles": "NCCN"}"#)),
        ("slow batch", 75, Slow, batch.clone()),
        ("slow job", 75, Slow, job),
        ("half a head", 50, Stalled, batch[..20].into()),
        ("half a body", 50, Stalled, batch[..1 << 20].into()),
        ("unread export", 50, Stalled, export),
    ];
    crowds.map(|(name, size, manner, request)| Crowd { name, size, manner, request }).into()
}

/// The status of the answer, which must be a whole result or a proper refusal.
fn converse(mut stream: &TcpStream, crowd: &Crowd) -> Option<u16> {
    let pieces = if crowd.manner == Manner::Slow { 32 } else { 1 };
    for (number, piece) in crowd.request.chunks(crowd.request.len().div_ceil(pieces)).enumerate() {
        thread::sleep(Duration::from_millis(250) * u32::from(number > 0));
        stream.write_all(piece).expect(crowd.name);
    }
    if crowd.manner == Manner::Stalled {
        return None;
    }
    let mut answer = String::new();
    stream.read_to_string(&mut answer).expect(crowd.name);
    let (head, body) = answer.split_once("\r\n\r\n").expect(crowd.name);
    serde_json::from_str::<serde::de::IgnoredAny>(body).expect(crowd.name);
    let status = head[9..12].parse().unwrap();
    assert!(
        matches!(status, 200 | 202 | 408) || (status == 503 && head.contains("retry-after: ")),
        "{answer}"
    );
    Some(status)
}

fn open_files(service: &Service) -> usize {
    fs::read_dir(format!("/proc/{}/fd", service.pid())).unwrap().count()
}

#[test]
#[ignore = "slow"]
fn overload_is_refused_in_bounded_memory_and_stalled_clients_are_dropped() {
    // A shell or systemd starts a service with a low soft limit on open files.
    let (_, most) = Resource::NOFILE.get().unwrap();
    Resource::NOFILE.set(256, most).unwrap();
    let service = Service::with(&[SQLITE, ("STALL_TIMEOUT_S", "10")]);
    Resource::NOFILE.set(most, most).unwrap();

    let finished = service.submit("compositions", &json!({"formulas": formulas(100_000)}));
    service.succeeded(&finished);
    let crowds = crowds(&finished);
    let connect = || TcpStream::connect(service.url.trim_start_matches("http://")).unwrap();
    let clients: Vec<_> =
        crowds.iter().flat_map(|crowd| (0..crowd.size).map(move |_| (connect(), crowd))).collect();
    assert_eq!(clients.len(), 500);
    eventually(|| (open_files(&service) > clients.len()).then_some(()));

    let (start, mut answers) = (Barrier::new(clients.len()), BTreeMap::<_, usize>::new());
    thread::scope(|scope| {
        let start = &start;
        let run = |(stream, crowd): &(TcpStream, &Crowd)| {
            start.wait();
            converse(stream, crowd).map(|status| (crowd.name, status))
        };
        let threads: Vec<_> =
            clients.iter().map(|client| scope.spawn(move || run(client))).collect();
        while !threads.iter().all(|thread| thread.is_finished()) {
            json(service.get("/healthz"));
            thread::sleep(Duration::from_millis(100));
        }
        for answer in threads.into_iter().filter_map(|thread| thread.join().unwrap()) {
            *answers.entry(answer).or_default() += 1;
        }
    });
    // No client has closed its end.
    eventually(|| (open_files(&service) < 32).then_some(()));

    let peak = service.peak_resident_mb();
    println!("{answers:?}; peak resident memory {peak} MB");
    assert!(peak < MAX_RESIDENT_MB);
    assert!(answers[&("batch", 503)] > 0 && answers[&("single", 200)] == 50);
    assert_eq!(job_count(&service), 1 + answers.get(&("slow job", 202)).unwrap_or(&0));
    eventually(|| {
        service.get("/metrics").text().unwrap().contains("synthscore_jobs_active 0").then_some(())
    });
    assert_eq!(converse(&connect(), &crowds[0]), Some(200));
}
