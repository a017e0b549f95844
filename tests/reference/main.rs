//! Checks against the reference data. Run with `cargo test --release --test reference -- --ignored`.

mod cages;
mod compositions;
mod crystals;
mod docs;
mod hull;
mod inputs;
mod molecules;
mod names;
mod recipes;
mod screening;
mod service;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

/// A file of the reference data: under `REFERENCE_DATA`, or `../shared/data` by default.
fn data(name: &str) -> PathBuf {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let path = std::env::var_os("REFERENCE_DATA").map_or(beside, PathBuf::from).join(name);
    assert!(path.exists(), "the reference data is missing: {}", path.display());
    path
}
