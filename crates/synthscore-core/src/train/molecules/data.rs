//! Labelled molecules, and their folds.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, ensure};
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use synthscore_chem::molecule::Molecule;
use synthscore_tables::{Subject, labelled};

use crate::train::TrainOptions;

pub const FOLDS: u8 = 5;
const MIN_STRUCTURES: usize = 20;
/// Training holds a byte for each row and feature, which is up to 4 kB a row.
const MAX_ROWS: usize = 200_000;

/// One answer to "can you make 1 g of this compound in under 5 steps?".
#[derive(Clone, Debug)]
pub struct Label {
    pub molecule: Molecule,
    pub easy: bool,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub molecule: &'a Molecule,
    pub hard: bool,
    pub fold: u8,
}

pub fn rows<'a>(labels: &'a [Label], folds: &[u8]) -> Vec<Row<'a>> {
    let row =
        |(label, &fold): (&'a Label, _)| Row { molecule: &label.molecule, hard: !label.easy, fold };
    labels.iter().zip(folds).map(row).collect()
}

pub fn hard(rows: &[Row]) -> Vec<bool> {
    rows.iter().map(|row| row.hard).collect()
}

/// The paper's labels and their folds, from a folder in the reference layout.
pub fn reference(folder: &Path) -> anyhow::Result<(Vec<Label>, Vec<u8>)> {
    #[derive(serde::Deserialize)]
    struct Record {
        smiles: String,
        easy: u8,
        fold: u8,
    }
    let path = folder.join("molecules").join("labels.csv");
    let read = || -> anyhow::Result<(Vec<Label>, Vec<u8>)> {
        let labels = csv::Reader::from_path(&path)?.into_deserialize().map(|record| {
            let Record { smiles, easy, fold } = record?;
            ensure!(
                easy <= 1 && fold < FOLDS,
                "{smiles} needs a label of 0 or 1 and a fold of 0 to 4"
            );
            let molecule = Molecule::parse(&smiles).context(smiles)?;
            Ok((Label { molecule, easy: easy == 1 }, fold))
        });
        let (labels, folds): (Vec<_>, Vec<_>) = labels.collect::<anyhow::Result<_>>()?;
        structures(&labels, FOLDS.into())?;
        ensure!((0..FOLDS).all(|fold| folds.contains(&fold)), "one of the five folds is empty");
        Ok((labels, folds))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// A user's labelled file. Rows that cannot be read are reported and left out.
pub fn own(options: &TrainOptions) -> anyhow::Result<Vec<Label>> {
    let file = labelled::read(&options.data, Subject::Smiles, options.label_column.as_deref())?;
    let mut faults: Vec<_> = file.unreadable.iter().map(ToString::to_string).collect();
    let mut labels = Vec::new();
    for example in file.examples {
        match Molecule::parse(&example.input) {
            Ok(molecule) => labels.push(Label { molecule, easy: example.good }),
            Err(error) => faults.push(format!("line {}: {error}", example.line)),
        }
    }
    if let Some(first) = faults.first() {
        let rows = faults.len();
        options
            .progress
            .suspend(|| eprintln!("Unreadable rows left out: {rows}. The first, {first}"));
    }
    Ok(labels)
}

/// The rows of each structure, stereoisomers together, if there are enough to learn from.
fn structures(labels: &[Label], least_of_each: usize) -> anyhow::Result<Vec<Vec<usize>>> {
    ensure!(labels.len() <= MAX_ROWS, "training takes at most {MAX_ROWS} labels");
    let mut structures = BTreeMap::<u64, Vec<usize>>::new();
    for (row, label) in labels.iter().enumerate() {
        structures.entry(label.molecule.graph_hash()).or_default().push(row);
    }
    let [easy, hard] = [true, false].map(|easy| {
        structures.values().filter(|rows| rows.iter().any(|&row| labels[row].easy == easy)).count()
    });
    ensure!(
        structures.len() >= MIN_STRUCTURES && easy.min(hard) >= least_of_each,
        "too few labels: training needs {MIN_STRUCTURES} different structures, {least_of_each} of \
         them easy and {least_of_each} hard, and there are {}, with {easy} easy and {hard} hard",
        structures.len()
    );
    Ok(structures.into_values().collect())
}

/// A fold for each label. A structure stays in one, and each gets its share of the easy ones.
pub fn folds(labels: &[Label], least_of_each: usize, seed: u64) -> anyhow::Result<Vec<u8>> {
    let mut structures = structures(labels, least_of_each)?;
    structures.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
    let any = |rows: &[usize], easy: bool| rows.iter().any(|&row| labels[row].easy == easy);
    structures.sort_by_key(|rows| (any(rows, true), !any(rows, false)));
    let mut folds = vec![0; labels.len()];
    for (rows, fold) in structures.iter().zip((0..FOLDS).cycle()) {
        rows.iter().for_each(|&row| folds[row] = fold);
    }
    Ok(folds)
}
