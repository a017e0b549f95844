//! The table reader and writer, on files as users save them.

mod crystals;
mod formats;
mod identifiers;
mod labelled;
mod parquet_files;
mod text;
mod workbooks;
mod writing;

use std::io::{Cursor, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_tables::{Kind, Layout, ReadOptions, Row, Subject, TableReader};

#[derive(Debug)]
struct Table {
    layout: Layout,
    rows: Vec<Row>,
    warnings: Vec<Warning>,
}

impl Table {
    fn cells(&self) -> Vec<Vec<&str>> {
        self.rows.iter().map(|row| row.cells.iter().collect()).collect()
    }

    /// The inputs, joined by `|`, with `!` for a row that has an error.
    fn inputs(&self) -> String {
        let input = |row: &Row| match row.error {
            Some(_) => "!".to_owned(),
            None => row.cells[self.layout.input].trim().to_owned(),
        };
        self.rows.iter().map(input).collect::<Vec<_>>().join("|")
    }

    /// One column's cells, each as its kind and its text.
    fn typed(&self, name: &str) -> Vec<(Kind, &str)> {
        let at = self.layout.columns.iter().position(|column| column == name).expect(name);
        self.rows.iter().map(|row| (row.cells.cell(at).kind, &row.cells[at])).collect()
    }

    fn id(&self) -> Option<&str> {
        self.layout.id.map(|at| self.layout.columns[at].as_str())
    }
}

fn options(subject: Subject) -> ReadOptions {
    ReadOptions::new(subject, 1 << 30)
}

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table, InputError> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    let mut reader = TableReader::open(file, options)?;
    let (mut rows, mut row) = (Vec::new(), Row::default());
    while reader.read_row(&mut row)? {
        assert_eq!(row.cells.len(), reader.layout().columns.len());
        rows.push(row.clone());
    }
    Ok(Table { layout: reader.layout().clone(), rows, warnings: reader.warnings() })
}

#[track_caller]
fn read(subject: Subject, bytes: impl AsRef<[u8]>) -> Table {
    read_with(bytes, &options(subject)).unwrap()
}

#[track_caller]
fn assert_refused(read: Result<Table, InputError>, code: InputCode, cause: &str) {
    let error = read.map(|table| (table.inputs(), table.layout)).expect_err(cause);
    assert!(error.code == code && error.detail.contains(cause), "{cause}: {error:?}");
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)).unwrap()
}

fn misread(name: &str) -> Vec<u8> {
    sample(&format!("../../../../tests/cases/misread/{name}"))
}

/// The case files, in order of name.
fn cases() -> Vec<(String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/files");
    let files = folder.read_dir().unwrap().map(Result::unwrap);
    let mut cases: Vec<_> = files
        .map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap()))
        .collect();
    cases.sort();
    cases
}

fn canonical(smiles: &str) -> String {
    chematic_smiles::rdkit_canonical_smiles(&chematic_smiles::parse(smiles).unwrap()).unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn each_case_file_holds_the_same_precursors_packed_or_not() {
    let structures = |bytes: &[u8]| {
        let mut all: Vec<_> =
            read(Subject::Smiles, bytes).inputs().split('|').map(canonical).collect();
        all.sort();
        all
    };
    let expected = structures(include_bytes!("../../../../tests/cases/files/no_header.txt"));
    assert_eq!((expected.len(), cases().len()), (6, 13));
    for (name, bytes) in cases() {
        assert_eq!(structures(&gzip(&bytes)), structures(&bytes), "{name}");
        assert_eq!(structures(&zip(&[(&name, &bytes)])), structures(&bytes), "{name}");
        match name.as_str() {
            "salts_and_duplicates.csv" => assert_eq!(structures(&bytes).len(), 8),
            _ => assert_eq!(structures(&bytes), expected, "{name}"),
        }
    }
}

#[test]
fn a_damaged_archive_gives_no_rows() {
    let whole = gzip("NCCN\n".repeat(1000));
    for length in [2, 12, whole.len() / 2, whole.len() - 1] {
        let read = read_with(&whole[..length], &options(Subject::Smiles));
        assert_refused(read, InputCode::InvalidTable, "cut off");
    }
    let workbook = include_bytes!("../../../../tests/cases/files/workbook.xlsx");
    let cut = read_with(&workbook[..workbook.len() - 30], &options(Subject::Smiles));
    assert_refused(cut, InputCode::InvalidTable, "cut off");
    let joined = [gzip("NCCN\n"), gzip("NCCO\n")].concat();
    assert_eq!(read(Subject::Smiles, joined).inputs(), "NCCN|NCCO");
}

#[test]
fn the_size_limit_holds_before_and_after_expanding() {
    let text = "NCCN\n".repeat(2000);
    let limited = |max_bytes| ReadOptions { max_bytes, ..options(Subject::Smiles) };
    let workbook = include_bytes!("../../../../tests/cases/files/workbook.xlsx").to_vec();
    let padded = format!("smiles{}\n{}", ",x".repeat(500), "NCCN\n".repeat(100));
    for bytes in [
        text.clone().into_bytes(),
        gzip(&text),
        zip(&[("a", text.as_bytes())]),
        workbook,
        padded.into_bytes(),
    ] {
        assert_refused(read_with(bytes, &limited(9_999)), InputCode::FileTooLarge, "9999 bytes");
    }
    assert_eq!(read_with(gzip(&text), &limited(10_000)).unwrap().rows.len(), 2000);
    let line = gzip("C".repeat(9 << 20));
    assert_refused(read_with(line, &limited(1 << 30)), InputCode::FileTooLarge, "line 1 is over");
}

#[test]
fn a_zip_file_is_read_if_it_holds_one_table() {
    let (table, other) = (("data/list.csv", b"smiles\nNCCN\n".as_slice()), b"x".as_slice());
    let cluttered =
        zip(&[("data/", b""), ("__MACOSX/data/._list.csv", other), ("README.md", other), table]);
    assert_eq!(read(Subject::Smiles, cluttered).inputs(), "NCCN");
    let refused = |bytes| read_with(bytes, &options(Subject::Smiles));
    assert_refused(refused(zip(&[table, ("b.csv", other)])), InputCode::AmbiguousTable, "'b.csv'");
    assert_refused(refused(zip(&[])), InputCode::InvalidTable, "no table");
    assert_refused(refused(gzip(gzip(gzip(gzip(table.1))))), InputCode::InvalidTable, "inside");
}

#[test]
fn a_file_that_is_no_table_is_refused_by_name() {
    let tar = [b"list.csv".as_slice(), &[0; 249], b"ustar\0"].concat();
    for (bytes, name) in [
        (b"HETATM    1  C1  UNL     1       0.000   0.000   0.000\n".to_vec(), "PDB"),
        (b"<html><table><tr><td>KCl".to_vec(), "HTML"),
        (b"<?xml version=\"1.0\"?>\n<CDXML>".to_vec(), "ChemDraw"),
        (b"%PDF-1.4\nKCl\n".to_vec(), "PDF"),
        (b"\x89PNG\r\n\x1a\n".to_vec(), "PNG"),
        (b"\xff\xd8\xff\xe0".to_vec(), "JPEG"),
        (gzip(tar), "tar"),
        (zip(&[("[Content_Types].xml", b""), ("word/document.xml", b"")]), "docx"),
        (zip(&[("xl/workbook.bin", b"")]), "xlsb"),
        (zip(&[("mimetype", b"application/vnd.oasis.opendocument.text")]), "odt"),
        (zip(&[("paper.pdf", b"%PDF-1.4")]), "PDF"),
        (b"\x01\x02\x03KCl\n\0\0\nNaCl\n".to_vec(), "not text"),
    ] {
        for subject in [Subject::Formula, Subject::Smiles] {
            let options = ReadOptions { identifiers: true, ..options(subject) };
            assert_refused(read_with(&bytes, &options), InputCode::InvalidTable, name);
        }
    }
}

/// A file of each format.
fn originals() -> Vec<Vec<u8>> {
    let typed = ["table.xls", "table.ods", "table.parquet", "array.json", "nan.jsonl"].map(misread);
    let samples = ["typed.parquet", "pandas_lz4.parquet", "polars.parquet", "rich.xls"].map(sample);
    cases().into_iter().map(|(_, bytes)| bytes).chain(typed).chain(samples).collect()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_mutated_file_is_read_or_refused(
        mut bytes in prop::sample::select(originals()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, "[\",;\t\r\n 0-9é$<>{}|-]{0,3}"), 1..6),
        subject in prop::sample::select(vec![Subject::Smiles, Subject::Formula]),
    ) {
        for (at, removed, added) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..(at + removed).min(bytes.len()), added.bytes());
        }
        match read_with(bytes, &ReadOptions { identifiers: true, ..options(subject) }) {
            Ok(table) => prop_assert!(table.rows.is_sorted_by_key(|row| row.line)),
            Err(error) => prop_assert!(!error.detail.is_empty()),
        }
    }
}
