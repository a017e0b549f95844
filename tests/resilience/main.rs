//! The service under failure. These take minutes and need Linux, root and PostgreSQL:
//!
//! `.ci/postgres cargo test --release --test resilience -- --ignored`
#![cfg(target_os = "linux")]

mod cluster;
mod disk;
mod kills;
mod load;
#[path = "../support/mod.rs"]
mod support;

fn job_count(service: &support::Service) -> usize {
    support::json(service.get("/v1/jobs"))["jobs"].as_array().unwrap().len()
}
