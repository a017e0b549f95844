//! Users' own tables, in by upload or by command, and out in each format.

mod misread;
mod typed;
mod writers;

use std::{collections::BTreeSet, fs, io::Write};

use calamine::{Data, Reader};
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::json;

use crate::support::*;

const INVENTORY: &str = "Stock list\n\nID;Formula;note\n001E1;NaN;=1+1\n;;\n002;;-20\n003;Al2(SO4;\"a;b\"\n004;KCl;@home\n";

#[test]
fn every_saved_form_of_one_catalogue_gives_the_same_eight_pairs() {
    let service = Service::start();
    let mut outcomes = BTreeSet::new();
    for path in
        fs::read_dir(in_repository("tests/cases/files")).unwrap().map(|entry| entry.unwrap().path())
    {
        let name = path.file_name().unwrap().to_str().unwrap();
        let id = accepted(service.upload("screening", name, fs::read(&path).unwrap(), &json!({})));
        let uploaded = String::from_utf8(service.export(&id, "csv")).unwrap();
        assert_eq!(stdout(run(&["screen", path.to_str().unwrap()])), uploaded, "{name}");
        let pairs: BTreeSet<_> = csv_rows(&uploaded)
            .iter()
            .map(|row| (row["difficulty"].clone(), row["cage_formula"].clone()))
            .collect();
        assert_eq!(pairs.len(), 8, "{name}");
        outcomes.insert(pairs);
    }
    assert_eq!(outcomes.len(), 1);
}

#[test]
fn a_table_comes_back_with_its_own_cells_as_text_in_every_format() {
    let service = Service::start();
    let id = accepted(service.upload("compositions", "stock.csv", INVENTORY, &json!({})));
    let rows = service.rows(&id, "results");
    assert_eq!(
        (&rows[0]["id"], &rows[0]["columns"]),
        (&json!("001E1"), &json!({"ID": "001E1", "Formula": "NaN", "note": "=1+1"}))
    );

    let csv = String::from_utf8(service.export(&id, "csv")).unwrap();
    assert!(csv.starts_with("ID,Formula,note,formula,"), "{csv}");
    let seen: Vec<_> = csv_rows(&csv)
        .iter()
        .map(|row| {
            json!([row["ID"], row["note"], row["synthesizability"].is_empty(), row["error_code"]])
        })
        .collect();
    let expected = json!([
        ["001E1", "'=1+1", false, ""],
        ["002", "-20", true, "empty_input"],
        ["003", "a;b", true, "invalid_formula"],
        ["004", "'@home", false, ""]
    ]);
    assert_eq!(json!(seen), expected);

    let mut workbook =
        calamine::Xlsx::new(std::io::Cursor::new(service.export(&id, "xlsx"))).unwrap();
    let sheet = workbook.worksheet_range_at(0).unwrap().unwrap();
    let score = Data::Float(rows[0]["synthesizability"].as_f64().unwrap());
    assert_eq!(
        [&sheet[(1, 0)], &sheet[(1, 2)], &sheet[(1, 5)]],
        [&Data::String("001E1".into()), &Data::String("=1+1".into()), &score]
    );

    let parquet =
        SerializedFileReader::new(bytes::Bytes::from(service.export(&id, "parquet"))).unwrap();
    let records: Vec<_> =
        parquet.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect();
    assert!(
        records.len() == 4
            && records[0].starts_with(r#"{ID: "001E1", Formula: "NaN", note: "=1+1""#),
        "{records:?}"
    );
}

#[test]
fn the_command_writes_what_the_job_exports_here_and_on_a_server() {
    let service = Service::start();
    let path = service.folder.path().join("stock.csv");
    fs::write(&path, INVENTORY).unwrap();
    let exported = service.export(
        &accepted(service.upload("compositions", "stock.csv", INVENTORY, &json!({}))),
        "csv",
    );
    for place in [&[][..], &["--server", &service.url]] {
        let output = run(&[&["score", "compositions", path.to_str().unwrap()], place].concat());
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stdout)),
            (Some(3), String::from_utf8_lossy(&exported))
        );
    }
}

#[test]
fn an_ambiguous_table_is_refused_until_its_column_is_named() {
    let (service, table) = (Service::start(), "reactant,product\nCCO,CC=O\nCCCO,CCC=O\n");
    let refusal =
        problem(service.upload("smiles", "two.csv", table, &json!({})), 422, "ambiguous_table");
    assert!(
        ["two.csv", "reactant", "product"]
            .iter()
            .all(|word| refusal["detail"].as_str().unwrap().contains(word)),
        "{refusal}"
    );
    let id = accepted(service.upload("smiles", "two.csv", table, &json!({"column": "Product"})));
    assert_eq!(service.rows(&id, "results")[1]["input"], "CCC=O");
}

#[test]
fn an_archive_that_expands_past_the_limit_or_is_cut_off_is_refused() {
    let service = Service::with(&[("MAX_JOB_BYTES", "100000")]);
    let gzip = |rows: usize| {
        let mut archive = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        archive.write_all("NaCl\n".repeat(rows).as_bytes()).unwrap();
        archive.finish().unwrap()
    };
    let upload = |file: &[u8]| service.upload("compositions", "list.txt.gz", file, &json!({}));
    problem(upload(&gzip(30_000)), 413, "file_too_large");
    let whole = gzip(10_000);
    problem(upload(&whole[..whole.len() - 9]), 422, "invalid_table");
    assert_eq!(service.succeeded(&accepted(upload(&whole)))["summary"]["scored"], 10_000);
}
