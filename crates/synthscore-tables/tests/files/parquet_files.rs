//! Parquet as pandas, polars and Spark write it. `samples/write.py` made the files.

use synthscore_chem::diagnostic::InputCode::{FileTooLarge, InvalidTable};
use synthscore_tables::Subject::Formula;
use synthscore_tables::{Column, ReadOptions, TableFormat, TableWriter};

use crate::{assert_refused, gzip, options, read, read_with, sample};

#[test]
fn every_codec_is_read() {
    let names = ["snappy", "gzip", "brotli", "lz4", "zstd"].map(|codec| format!("pandas_{codec}"));
    for name in names.iter().map(String::as_str).chain(["polars"]) {
        let bytes = sample(&format!("{name}.parquet"));
        assert_eq!(
            read(Formula, &bytes).cells(),
            [["MgO", "7.8"], ["GaN", ""]].repeat(100),
            "{name}"
        );
        assert_eq!(read(Formula, gzip(&bytes)).rows.len(), 200);
        assert_refused(
            read_with(&bytes[..bytes.len() - 9], &options(Formula)),
            InvalidTable,
            "cut off",
        );
    }
    assert_eq!(
        read(Formula, sample("spark.parquet")).cells(),
        [["MgO", "2024-03-05T18:30:01.250001"]]
    );
}

#[test]
fn every_type_is_read_and_written_again() {
    let table = read(Formula, sample("typed.parquet"));
    let first = r#"MgO -3 18446744073709551615 0.1 -0.05 1850-01-02 1970-01-01T00:00:00.000000001
        1970-01-01T00:00:00Z 06:05:00 ["Mg","O"] {"a":4.2,"n":4}"#;
    assert_eq!(table.cells()[0][..11], first.split_whitespace().collect::<Vec<_>>());
    assert_eq!(table.cells()[1][..7], ["GaN", "", "0", "-inf", "12.50", "9999-12-31", ""]);

    let columns = table.layout.columns.iter().zip(&table.layout.kinds);
    let columns: Vec<_> =
        columns.map(|(name, kinds)| Column { name: name.clone(), kind: kinds.common() }).collect();
    let mut bytes = Vec::new();
    let mut writer = TableWriter::new(TableFormat::Parquet, &columns, &mut bytes).unwrap();
    for row in &table.rows {
        writer
            .write_row(&(0..columns.len()).map(|at| row.cells.cell(at)).collect::<Vec<_>>())
            .unwrap();
    }
    writer.finish().unwrap();
    let again = read(Formula, bytes);
    assert_eq!(again.cells(), table.cells());
    assert_eq!(again.layout.kinds[2..9], table.layout.kinds[2..9]);
}

#[test]
fn a_page_is_not_inflated_past_the_limit() {
    let limited = |max_bytes| {
        read_with(sample("expands.parquet"), &ReadOptions { max_bytes, ..options(Formula) })
    };
    assert_refused(limited(1 << 20), FileTooLarge, "expands");
    assert_eq!(limited(4 << 20).unwrap().cells()[0][1].len(), 3_000_000);
}
