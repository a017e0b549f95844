//! A step of dynamics beside RDKit's gradient, and pore analysis beside pywindow, on one thread.
//!
//! Run with `PYTHON=... cargo bench --bench cages`. That Python needs rdkit and pywindowx.

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use synthscore_cage::dynamics::{Dynamics, softened};
use synthscore_cage::field::{ForceField, Level, to_points};
use synthscore_cage::{CageRequest, Effort, Structure, build, pores};
use synthscore_chem::geometry::Terms;

const BENZENE: &str = "O=Cc1cc(C=O)cc(C=O)c1";
const TRIPHENYLAMINE: &str = "O=Cc1ccc(N(c2ccc(C=O)cc2)c2ccc(C=O)cc2)cc1";
const CAGES: [(&str, &str, &str); 4] = [
    ("CC3", BENZENE, "N[C@@H]1CCCC[C@H]1N"),
    ("CC2", BENZENE, "C[C@@H](N)CN"),
    ("CC5", TRIPHENYLAMINE, "N[C@H]1CCC[C@@H]1N"),
    ("C11", "O=Cc1ccc(C=O)cc1", "CCc1c(CN)c(CC)c(CN)c(CC)c1CN"),
];

/// Seconds a call in the best of many rounds, which other load on the machine cannot spoil.
fn seconds<T>(calls: u32, mut call: impl FnMut() -> T) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(call())));
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    (0..200).map(round).fold(f64::INFINITY, f64::min)
}

fn step(cage: &Structure, level: Level) -> Result<f64> {
    let points = to_points(cage.positions());
    let terms = softened(&Terms::new(cage.graph(), cage.positions())?);
    let mut field = ForceField::new(points.len(), &terms);
    field.hold_to(level);
    let mut dynamics = Dynamics::new(&cage.graph().atoms, &points, 700.0, 0);
    Ok(seconds(100, || dynamics.step(&mut field)))
}

/// Prints one row, and returns how many times as fast we are.
fn compare(work: &str, ours: f64, theirs: f64) -> f64 {
    println!("{work:<28} {:>10.1} {:>12.1} {:>8.0}", 1e6 * ours, 1e6 * theirs, theirs / ours);
    theirs / ours
}

fn main() -> Result<()> {
    let python = std::env::var_os("PYTHON").context("set PYTHON")?;
    let folder = tempfile::tempdir()?;
    let (mut cages, mut files) = (Vec::new(), vec![folder.path().join("CC3.mol")]);
    for (name, aldehyde, amine) in CAGES {
        let request =
            CageRequest { aldehyde, amine, topology: None, effort: Effort::Fast, seed: 0 };
        let (cage, file) = (build(&request, &|| true)?, folder.path().join(format!("{name}.xyz")));
        std::fs::write(&file, cage.structure.to_xyz(name))?;
        cages.push(cage.structure);
        files.push(file);
    }
    std::fs::write(&files[0], cages[0].to_mol("CC3"))?;

    let peers = Command::new(python)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/cages/peers.py"))
        .args(&files)
        .env("OMP_NUM_THREADS", "1")
        .stderr(Stdio::inherit())
        .output()?;
    let (rdkit, pywindow): (f64, Vec<f64>) = serde_json::from_slice(&peers.stdout)?;

    println!("{:<28} {:>10} {:>12} {:>8}", "", "ours (µs)", "peer (µs)", "ratio");
    let ratio = compare("step on CC3, RDKit", step(&cages[0], Level::new())?, rdkit);
    ensure!(ratio >= 7.0, "a step is under 7 times as fast as RDKit's gradient");
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2() {
        compare("the same, held to AVX2", step(&cages[0], Level::Avx2(avx2))?, rdkit);
    }
    for (((name, ..), cage), theirs) in CAGES.iter().zip(&cages).zip(pywindow) {
        let ratio =
            compare(&format!("pores of {name}, pywindow"), seconds(1, || pores(cage)), theirs);
        ensure!(ratio >= 100.0, "pore analysis is under 100 times as fast as pywindow");
    }
    Ok(())
}
