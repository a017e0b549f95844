//! Random typed tables, in by each format and out by each, keep every cell's value and type.

use std::{fs, io::Cursor};

use calamine::{Data, Reader, Xlsx};
use jiff::{SignedDuration, civil::date};
use parquet::{
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use serde_json::json;

use super::writers::{self, Table, UNIX_EPOCH, Value};
use crate::support::*;

/// Text that looks like something else.
const TEXTS: &[&str] = &[
    "007",
    "1e5",
    "1.10",
    "true",
    "NaN",
    "null",
    "2024-03-05",
    "inf",
    "a, \"b\"",
    "two\nlines",
    " x ",
    "<&>",
    "é α 水 🧪",
    "C:\\new",
];
/// Each format, how many of the types of [`value`] it has, and whether a column can mix them.
type Format = (&'static str, fn(&Table) -> Vec<u8>, usize, bool);
const FORMATS: [Format; 7] = [
    ("csv", writers::csv, 1, false),
    ("json", writers::json_list, 4, true),
    ("jsonl", writers::json_lines, 4, true),
    ("parquet", writers::parquet, 6, false),
    ("xlsx", writers::xlsx, 6, true),
    ("xls", writers::xls, 6, true),
    ("ods", writers::ods, 6, true),
];

fn value(kind: usize, random: &mut Pcg64) -> Value {
    let day = date(
        random.random_range(1901..2100),
        random.random_range(1..=12),
        random.random_range(1..=28),
    );
    match kind {
        0 => Value::Text(TEXTS.choose(random).unwrap().to_string()),
        1 => Value::Integer(random.random_range(-999_999_999_999..999_999_999_999)),
        2 => {
            Value::Number((random.random::<f64>() - 0.5) * 10f64.powi(random.random_range(-20..6)))
        }
        3 => Value::Boolean(random.random()),
        4 => Value::Date(day),
        _ => Value::Moment(day.at(random.random_range(1..24), random.random_range(0..60), 7, 0)),
    }
}

/// A column of formulas, one of each type, and one that mixes them where that can be.
fn table(kinds: usize, mixes: bool, random: &mut Pcg64) -> Vec<Vec<Value>> {
    let width = kinds + usize::from(mixes);
    let names = (0..=width)
        .map(|at| Value::Text(if at == 0 { "formula".into() } else { format!("c{at}") }));
    let mut table = vec![names.collect()];
    for (row, formula) in formulas(16).into_iter().enumerate() {
        let cells = (0..width).map(|at| match at {
            _ if row > 0 && kinds > 1 && random.random_bool(0.2) => Value::Empty,
            _ if at < kinds => value(at, random),
            _ => value(if row == 0 { 0 } else { random.random_range(0..kinds) }, random),
        });
        table.push([Value::Text(formula)].into_iter().chain(cells).collect());
    }
    table
}

fn from_xlsx(bytes: Vec<u8>, width: usize) -> Vec<Vec<Value>> {
    let value = |cell: &Data| match *cell {
        Data::Empty => Value::Empty,
        Data::Float(number) if number.fract() == 0.0 => Value::Integer(number as i64),
        Data::Float(number) => Value::Number(number),
        Data::Bool(flag) => Value::Boolean(flag),
        Data::DateTime(moment) => {
            let seconds = ((moment.as_f64() - 25_569.0) * 86_400.0).round() as i64;
            let moment = UNIX_EPOCH + SignedDuration::from_secs(seconds);
            if seconds % 86_400 == 0 { Value::Date(moment.date()) } else { Value::Moment(moment) }
        }
        _ => Value::Text(cell.to_string()),
    };
    let sheet = Xlsx::new(Cursor::new(bytes)).unwrap().worksheet_range("Results").unwrap();
    sheet.rows().skip(1).map(|row| row[..width].iter().map(value).collect()).collect()
}

fn from_parquet(bytes: Vec<u8>, width: usize) -> Vec<Vec<Value>> {
    let value = |(_, field)| match field {
        Field::Null => Value::Empty,
        Field::Str(text) => Value::Text(text),
        Field::Long(integer) => Value::Integer(integer),
        Field::Double(number) => Value::Number(number),
        Field::Bool(flag) => Value::Boolean(flag),
        Field::Date(days) => {
            Value::Date((UNIX_EPOCH + SignedDuration::from_hours(24 * i64::from(days))).date())
        }
        Field::TimestampMicros(micros) => {
            Value::Moment(UNIX_EPOCH + SignedDuration::from_micros(micros))
        }
        other => panic!("{other:?}"),
    };
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).unwrap();
    let rows = file.get_row_iter(None).unwrap();
    rows.map(|row| row.unwrap().into_columns().into_iter().take(width).map(value).collect())
        .collect()
}

fn map<T>(rows: &Table, each: impl Fn(usize, &Value) -> T) -> Vec<Vec<T>> {
    rows.iter()
        .map(|row| row.iter().enumerate().map(|(at, cell)| each(at, cell)).collect())
        .collect()
}

#[test]
fn every_cell_comes_back_unchanged_in_value_and_type() {
    let (service, mut random) = (Service::start(), Pcg64::seed_from_u64(1));
    for (round, (extension, write, kinds, mixes)) in FORMATS.repeat(4).into_iter().enumerate() {
        let table = table(kinds, mixes, &mut random);
        let (rows, width) = (&table[1..], table[0].len());
        let path = service.folder.path().join(format!("table.{extension}"));
        fs::write(&path, write(&table)).unwrap();
        let id = accepted(service.upload(
            "compositions",
            "table",
            write(&table),
            &json!({"model": "synthnn"}),
        ));
        let export = |format: &str| match round / FORMATS.len() {
            0 => {
                run(&[
                    "score",
                    "compositions",
                    path.to_str().unwrap(),
                    "--model=synthnn",
                    "--format",
                    format,
                ])
                .stdout
            }
            _ => service.export(&id, format),
        };

        let lines = String::from_utf8(export("ndjson")).unwrap();
        let own = |line| {
            let row: serde_json::Value = serde_json::from_str(line).unwrap();
            assert!(row["synthesizability"].is_number(), "{row}");
            Vec::from_iter(row["columns"].as_object().unwrap().values().cloned())
        };
        assert_eq!(
            Vec::from_iter(lines.lines().map(own)),
            map(rows, |_, cell| cell.json()),
            "{extension}"
        );
        assert_eq!(from_xlsx(export("xlsx"), width), rows, "{extension}");

        // A column of Parquet has one type.
        let in_parquet = |at: usize, cell: &Value| match cell {
            Value::Empty => Value::Empty,
            _ if at > kinds => Value::Text(cell.text()),
            _ => cell.clone(),
        };
        assert_eq!(from_parquet(export("parquet"), width), map(rows, in_parquet), "{extension}");

        let text = export("csv");
        let records = csv::Reader::from_reader(&text[..]).into_records().map(Result::unwrap);
        let found: Vec<Vec<_>> =
            records.map(|row| row.iter().take(width).map(str::to_owned).collect()).collect();
        assert_eq!(found, map(rows, |_, cell| cell.text()), "{extension}");
    }
}

#[test]
fn files_that_differ_in_their_columns_and_types_make_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let texts = [
        ("a.jsonl", r#"{"formula": "KCl", "id": 1, "gap": 8.5}"#),
        ("b.csv", "formula,id\nMgO,007\n"),
    ];
    let paths = texts.map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    });
    let output = run(&["score", "compositions", &paths[0], &paths[1], "--format", "parquet"]);
    let text = |text: &str| Value::Text(text.into());
    let expected =
        [[text("KCl"), text("1"), Value::Number(8.5)], [text("MgO"), text("007"), Value::Empty]];
    assert_eq!(from_parquet(output.stdout, 3), expected);
}
