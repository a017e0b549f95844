//! Reads formation energies from the reference folder, or energies above the hull from a lab's file.

use std::fs::File;

use anyhow::{Context, ensure};
use rand::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};
use synthscore_chem::{composition::Reduced, formula};
use synthscore_tables::{ReadOptions, Row, Subject, TableReader, parse_number};

use crate::train::{TrainOptions, compositions::Random};

const MAX_BYTES: u64 = 1 << 30;
/// With fewer rows, the held-out tenth says nothing.
const FEWEST_ROWS: usize = 100;
/// A lab's test rows stay the same whatever the training seed.
const SPLIT_SEED: u64 = 2023;

/// A composition's energy in eV/atom: of formation in the reference data, and else above the hull.
#[derive(Clone)]
pub struct Energy {
    pub composition: Reduced,
    pub energy: f64,
}

pub struct Energies {
    pub train: Vec<Energy>,
    pub test: Vec<Energy>,
    pub are_of_formation: bool,
}

impl Energies {
    pub fn read(options: &TrainOptions) -> anyhow::Result<Self> {
        // Each fit then adds its own steps.
        options.progress.set_length(0);
        options.progress.set_message("Reading the data");
        let are_of_formation = options.data.is_dir();
        let (train, test) = if are_of_formation { reference(options)? } else { own(options)? };
        let rows = train.len() + test.len();
        ensure!(
            rows >= FEWEST_ROWS && !train.is_empty() && !test.is_empty(),
            "training needs at least {FEWEST_ROWS} distinct compositions, not {rows}, in two splits"
        );
        Ok(Self { train, test, are_of_formation })
    }

    pub fn all(&self) -> Vec<Energy> {
        [&self.train[..], &self.test].concat()
    }
}

/// The rows to train on, and the tenth that is held out.
pub fn split<T: Clone>(rows: &[T], seed: u64) -> (Vec<T>, Vec<T>) {
    let mut rest = rows.to_vec();
    rest.shuffle(&mut Random::seed_from_u64(seed));
    let held = rest.split_off(rows.len() - rows.len() / 10);
    (rest, held)
}

fn reduced(text: &str) -> anyhow::Result<Reduced> {
    Ok(formula::parse(text).with_context(|| format!("`{text:.40}`"))?.composition.reduced())
}

fn table<T: DeserializeOwned>(options: &TrainOptions, name: &str) -> anyhow::Result<Vec<T>> {
    let path = options.data.join("compositions").join(name);
    let rows = csv::Reader::from_path(&path).and_then(|reader| reader.into_deserialize().collect());
    rows.with_context(|| format!("cannot read {}", path.display()))
}

/// Of several forms of one composition, the most stable counts.
fn lowest<T>(mut rows: Vec<T>, energy: fn(&T) -> &Energy) -> Vec<T> {
    rows.sort_by(|a, b| {
        let (a, b) = (energy(a), energy(b));
        a.composition.cmp(&b.composition).then(a.energy.total_cmp(&b.energy))
    });
    rows.dedup_by(|a, b| energy(a).composition == energy(b).composition);
    rows
}

fn reference(options: &TrainOptions) -> anyhow::Result<(Vec<Energy>, Vec<Energy>)> {
    #[derive(Deserialize)]
    struct Line {
        formula: String,
        formation_energy: f64,
        split: String,
    }
    let read = |line: Line| {
        let row = Energy { composition: reduced(&line.formula)?, energy: line.formation_energy };
        Ok((row, line.split == "test"))
    };
    let rows = table(options, "formation.csv")?.into_iter().map(read);
    let (mut train, mut test) = (Vec::new(), Vec::new());
    for (row, is_test) in lowest(rows.collect::<anyhow::Result<_>>()?, |row| &row.0) {
        if is_test { &mut test } else { &mut train }.push(row);
    }
    Ok((train, test))
}

/// The benchmark's made compounds and the paper's decoys, each with whether it was made.
pub fn benchmark(options: &TrainOptions) -> anyhow::Result<Vec<(Reduced, bool)>> {
    #[derive(Deserialize)]
    struct Line {
        formula: String,
        set: String,
    }
    let lines: Vec<Line> = table(options, "benchmark.csv")?;
    let lines = lines.iter().filter(|line| ["made", "random20"].contains(&&*line.set));
    lines.map(|line| Ok((reduced(&line.formula)?, line.set == "made"))).collect()
}

/// A row that cannot be read is left out, and the user is told.
fn own(options: &TrainOptions) -> anyhow::Result<(Vec<Energy>, Vec<Energy>)> {
    let shown = options.data.display();
    let file = File::open(&options.data).with_context(|| format!("cannot read {shown}"))?;
    let read = ReadOptions::new(Subject::Formula, MAX_BYTES);
    let mut reader = TableReader::open(file, &read).with_context(|| shown.to_string())?;
    let input = reader.layout().input;
    let mut names = reader.layout().columns.iter().map(|name| name.to_lowercase()).enumerate();
    let column = names.find(|(_, name)| name.contains("hull"));
    let (column, name) =
        column.with_context(|| format!("{shown} has no column `ehull`, in eV/atom"))?;
    ensure!(!name.contains("mev"), "{shown} has energies in meV/atom, and training needs eV/atom");
    let energy = |row: &Row| {
        row.error.clone().map_or(Ok(()), Err)?;
        let energy = parse_number(&row.cells[column]).context("the energy is not a number")?;
        // A row under the hull of its rivals is on the hull that includes it.
        anyhow::Ok(Energy { composition: reduced(&row.cells[input])?, energy: energy.max(0.0) })
    };
    let (mut rows, mut left_out, mut row) = (Vec::new(), Vec::new(), Row::default());
    while reader.read_row(&mut row)? {
        match energy(&row) {
            Ok(energy) => rows.push(energy),
            Err(cause) => left_out.push(format!("line {}: {cause:#}", row.line)),
        }
    }
    if let Some(first) = left_out.first() {
        let rows = left_out.len();
        let tell = || eprintln!("{shown}: left out {rows} unreadable rows; the first: {first}");
        options.progress.suspend(tell);
    }
    Ok(split(&lowest(rows, |row| row), SPLIT_SEED))
}
