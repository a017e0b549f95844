//! The writer's three formats, each read back.

use std::io::{self, Cursor};

use calamine::{Data, Reader, Xlsx};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use synthscore_tables::json::{Stored, Values};
use synthscore_tables::{Cell, Column, Kind, Kinds, TableFormat, TableWriter};

const KINDS: [Kind; 4] = [Kind::Text, Kind::Number, Kind::Integer, Kind::Boolean];

fn columns(kinds: &[Kind]) -> Vec<Column> {
    kinds.iter().map(|&kind| Column { name: format!("={kind:?}"), kind }).collect()
}

fn write<'a, R: AsRef<[Cell<'a>]>>(
    format: TableFormat,
    kinds: &[Kind],
    rows: impl IntoIterator<Item = R>,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = TableWriter::new(format, &columns(kinds), &mut bytes).unwrap();
    rows.into_iter().for_each(|row| writer.write_row(row.as_ref()).unwrap());
    writer.finish().unwrap();
    bytes
}

fn rows() -> [[Cell<'static>; 4]; 2] {
    let cell = |(kind, text): (Kind, &'static str)| match text {
        "" => Cell::default(),
        _ => Cell::new(kind, text),
    };
    [["=1+1", "-0.25", "9223372036854775807", "true"], ["001E1, \"é\"", "", "-2", ""]]
        .map(|row| std::array::from_fn(|at| cell((KINDS[at], row[at]))))
}

#[test]
fn csv_guards_only_what_would_run() {
    let text = String::from_utf8(write(TableFormat::Csv, &KINDS, rows())).unwrap();
    let header = "'=Text,'=Number,'=Integer,'=Boolean";
    assert_eq!(
        text,
        format!("{header}\n'=1+1,-0.25,{},true\n\"001E1, \"\"é\"\"\",,-2,\n", i64::MAX)
    );

    let plain = ["-20", "+1.5e-3", "-20 °C", "-", "=", "C=O", "(-)-menthol"].map(|text| (text, ""));
    let running =
        ["-2+3", "+A1", "@SUM(A1)", "\t=1", "-cmd|' /C x'!A0", "-inf"].map(|text| (text, "'"));
    for (text, guard) in plain.into_iter().chain(running) {
        let written = write(TableFormat::Csv, &[Kind::Text], [[Cell::new(Kind::Text, text)]]);
        assert_eq!(String::from_utf8(written).unwrap(), format!("'=Text\n{guard}{text}\n"));
    }
}

#[test]
fn a_closed_pipe_keeps_its_error_kind() {
    let (reader, pipe) = io::pipe().unwrap();
    drop(reader);
    let mut writer = TableWriter::new(TableFormat::Csv, &columns(&KINDS), pipe).unwrap();
    let error = (0..10_000).find_map(|_| writer.write_row(&rows()[0]).err()).unwrap();
    assert_eq!(error.kind(), io::ErrorKind::BrokenPipe);
}

fn parquet_rows(bytes: Vec<u8>) -> (usize, Vec<Vec<Field>>) {
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).unwrap();
    let fields =
        |row: parquet::record::Row| row.into_columns().into_iter().map(|column| column.1).collect();
    (
        reader.num_row_groups(),
        reader.get_row_iter(None).unwrap().map(Result::unwrap).map(fields).collect(),
    )
}

#[test]
fn parquet_keeps_types_and_nulls_across_row_groups() {
    let expected = [
        [Field::Str("=1+1".into()), Field::Double(-0.25), Field::Long(i64::MAX), Field::Bool(true)],
        [Field::Str("001E1, \"é\"".into()), Field::Null, Field::Long(-2), Field::Null],
    ];
    assert_eq!(parquet_rows(write(TableFormat::Parquet, &KINDS, rows())).1, expected);
    assert_eq!(parquet_rows(write(TableFormat::Parquet, &KINDS, &rows()[..0])), (0, vec![]));

    let text = |row: usize| row.to_string().repeat(1 << 20);
    let long = (0..20).map(|row| [Cell::new(Kind::Text, text(row))]);
    let (groups, found) = parquet_rows(write(TableFormat::Parquet, &[Kind::Text], long));
    assert!(
        groups > 1 && found.into_iter().eq((0..20).map(|row| [Field::Str(text(row))].to_vec()))
    );
}

fn sheets(bytes: Vec<u8>) -> Vec<Vec<Vec<Data>>> {
    let sheets = Xlsx::new(Cursor::new(bytes)).unwrap().worksheets();
    sheets.iter().map(|(_, cells)| cells.rows().map(<[Data]>::to_vec).collect()).collect()
}

#[test]
fn xlsx_types_its_cells() {
    let text = |text: &str| Data::String(text.into());
    let expected = [
        ["=Text", "=Number", "=Integer", "=Boolean"].map(text),
        [text("=1+1"), Data::Float(-0.25), text(&i64::MAX.to_string()), Data::Bool(true)],
        [text("001E1, \"é\""), Data::Empty, Data::Float(-2.0), Data::Empty],
    ];
    assert_eq!(sheets(write(TableFormat::Xlsx, &KINDS, rows())), [expected]);
}

#[test]
fn xlsx_loses_nothing_silently_at_excel_s_limits() {
    // Empty cells take up rows without the cost of writing them.
    let rows = (2..=1_048_577).map(|row| {
        [if row > 1_048_575 { Cell::new(Kind::Integer, row.to_string()) } else { Cell::default() }]
    });
    let found = sheets(write(TableFormat::Xlsx, &[Kind::Integer], rows));
    assert_eq!(found[0][1_048_575..], [[Data::Float(1_048_576.0)]]);
    assert_eq!(found[1], [[Data::String("=Integer".into())], [Data::Float(1_048_577.0)]]);

    let long = [32_767, 32_768].map(|length| [Cell::new(Kind::Text, "é".repeat(length))]);
    let found = &sheets(write(TableFormat::Xlsx, &[Kind::Text], long))[0];
    assert_eq!(found[1][0].to_string(), "é".repeat(32_767));
    assert!(found[2][0].to_string().contains("cut to fit"));
    assert!(
        TableWriter::new(TableFormat::Xlsx, &columns(&[Kind::Text; 16_385]), io::sink()).is_err()
    );
}

#[test]
fn a_cell_comes_back_from_its_stored_json_with_its_kind() {
    let local = Kind::Timestamp { utc: false, nanos: false };
    let cells = [
        (Kind::Date, "2024-03-05"),
        (Kind::Text, "2024-03-05"),
        (local, "2024-03-05T06:00:00"),
        (Kind::Time { nanos: false }, "06:00:00"),
        (Kind::Duration, "PT36H"),
        (Kind::Text, "PTFE \"tape\" \\"),
        (Kind::Number, "1.10"),
        (Kind::Number, "-inf"),
        (Kind::Text, "inf"),
        (Kind::Json, r#"{"a": ["}\"", 1]}"#),
        (Kind::Boolean, "false"),
        (Kind::Empty, ""),
        (Kind::Text, ""),
    ]
    .map(|(kind, text)| Cell::new(kind, text));
    let mut kinds = Kinds::default();
    cells.iter().for_each(|cell| kinds.add(cell.kind));
    let json = serde_json::to_string(&cells.clone().map(|cell| Stored(cell, &kinds))).unwrap();
    let plain: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!([&plain[0], &plain[1]], ["2024-03-05"; 2]);

    let mut values = Values::new(&json);
    assert!(values.eat("["));
    let found = std::iter::from_fn(|| values.has_more().then(|| values.cell(&kinds).unwrap()));
    assert_eq!(found.collect::<Vec<_>>(), cells);
}
