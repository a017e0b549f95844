//! Ways in which a shared service loses data, falls over or leaks. Some need root and PostgreSQL:
//!
//! `.ci/postgres cargo test --release --test faults -- --include-ignored`
#![cfg(target_os = "linux")]

mod clients;
mod secrets;
mod standards;
mod steps;
#[path = "../support/mod.rs"]
mod support;
mod whole;
