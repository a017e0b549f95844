//! Crystal files: real ones, and generated ones against gemmi and pymatgen.

use std::{collections::BTreeMap, path::Path, process::Command};

use synthscore_chem::formula;
use synthscore_tables::{ReadOptions, Row, Subject, TableReader, pack};

use crate::support::{csv_rows, in_repository, stdout};

type Atoms = BTreeMap<String, f64>;

fn atoms(formula: &str) -> Atoms {
    let parsed = formula::parse(formula).unwrap().composition;
    parsed.amounts().iter().map(|(element, amount)| (element.to_string(), *amount)).collect()
}

/// Every structure in `folder` must have its file's atoms, and no warning.
fn check(folder: &Path, expected: &BTreeMap<String, Atoms>) {
    let options = ReadOptions::new(Subject::Formula, 1 << 30);
    let mut reader = TableReader::open(pack(&[folder], 1 << 30).unwrap(), &options).unwrap();
    let (mut row, mut unseen, mut wrong) = (Row::default(), expected.clone(), Vec::new());
    while reader.read_row(&mut row).unwrap() {
        let (file, formula) = (&row.cells[1], &row.cells[3]);
        assert_eq!(row.error, None);
        let (found, wanted) = (atoms(formula), &expected[file]);
        let is_close = |(one, other): (&f64, &f64)| (one - other).abs() < 1e-4;
        let agrees =
            found.keys().eq(wanted.keys()) && found.values().zip(wanted.values()).all(is_close);
        if !agrees || !row.warnings.is_empty() {
            wrong.push(format!("{file}: {formula} for {wanted:?} {:?}", row.warnings));
        }
        unseen.remove(file);
    }
    assert!(wrong.is_empty() && unseen.is_empty(), "{wrong:#?} {unseen:?}");
}

#[test]
#[ignore = "needs the reference data"]
fn real_files_have_the_contents_that_pymatgen_gives() {
    let table = std::fs::read_to_string(crate::data("crystals/expected.csv")).unwrap();
    let rows = csv_rows(&table);
    assert_eq!(rows.len(), 18);
    let expected = rows.iter().map(|row| (row["file"].clone(), atoms(&row["formula"])));
    check(&crate::data("crystals"), &expected.collect());
}

#[test]
#[ignore = "needs gemmi and pymatgen"]
fn every_setting_of_every_space_group_agrees_with_gemmi_and_pymatgen() {
    let folder = tempfile::tempdir().unwrap();
    let mut python = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()));
    python.arg(in_repository("tests/reference/generated_crystals.py")).arg(folder.path());
    let expected: BTreeMap<_, _> = serde_json::from_str(&stdout(python.output().unwrap())).unwrap();
    assert!(expected.len() > 2000);
    check(folder.path(), &expected);
}
