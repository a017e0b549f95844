//! The formula and table readers on the reference data.

use std::collections::HashSet;
use std::fs::File;

use synthscore_chem::formula;
use synthscore_tables::{ReadOptions, Row, Subject, TableReader};

#[test]
#[ignore = "needs the reference data"]
fn every_formula_is_read_and_its_reduced_form_reads_back() {
    for (name, rows) in [
        ("known", 51_365),
        ("doped", 6_224),
        ("theoretical", 125_507),
        ("benchmark", 286_590),
        ("stability", 77_712),
        ("quiz", 100),
    ] {
        let path = crate::data(&format!("compositions/{name}.csv"));
        let mut compositions = Vec::new();
        for record in csv::Reader::from_path(path).unwrap().records() {
            let typed = &record.unwrap()[0];
            let parsed = formula::parse(typed).unwrap_or_else(|error| panic!("{typed}: {error}"));
            let reduced = parsed.composition.reduced();
            let again = formula::parse(&reduced.to_string()).unwrap();
            assert_eq!(again.composition.reduced(), reduced, "{typed}");
            compositions.push(reduced);
        }
        assert_eq!(compositions.len(), rows, "{name}");
        if name == "known" {
            assert_eq!(compositions.iter().collect::<HashSet<_>>().len(), rows);
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn every_table_reads_as_the_csv_crate_reads_it() {
    for (name, subject) in [
        ("compositions/known.csv", Subject::Formula),
        ("compositions/doped.csv", Subject::Formula),
        ("compositions/benchmark.csv", Subject::Formula),
        ("molecules/labels.csv", Subject::Smiles),
        ("molecules/precursors.csv", Subject::Smiles),
    ] {
        let path = crate::data(name);
        let options = ReadOptions::new(subject, 1 << 30);
        let mut reader = TableReader::open(File::open(&path).unwrap(), &options).unwrap();
        assert_eq!(reader.layout().input, 0, "{name}");
        let mut row = Row::default();
        for record in csv::Reader::from_path(&path).unwrap().records() {
            assert!(reader.read_row(&mut row).unwrap() && row.error.is_none(), "{name}");
            assert!(row.cells.iter().eq(&record.unwrap()), "{name}: line {}", row.line);
        }
        assert!(!reader.read_row(&mut row).unwrap(), "{name}");
    }
}
