//! Workbooks, SDF and JSON Lines.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Workbook};
use synthscore_chem::diagnostic::InputCode::{AmbiguousTable, FileTooLarge, InvalidTable};
use synthscore_tables::ReadOptions;
use synthscore_tables::Subject::{Formula, Smiles};

use crate::{assert_refused, canonical, options, read, read_with};

/// A workbook whose sheets each have one column.
fn workbook(sheets: &[(&str, &[&str])]) -> Workbook {
    let mut workbook = Workbook::new();
    for &(name, cells) in sheets {
        workbook
            .add_worksheet()
            .set_name(name)
            .unwrap()
            .write_column(0, 0, cells.to_vec())
            .unwrap();
    }
    workbook
}

#[test]
fn numbers_and_dates_read_as_they_are_shown() {
    let cases = [
        (12.0, "General", "12"),
        (0.1 + 0.2, "General", "0.3"),
        (123_456_789_012.0, "General", "123456789012"),
        (7.0, "00000", "00007"),
        (42.0, "\"BB-\"000", "BB-042"),
        (107_153.0, "0\\-00\\-0", "107-15-3"),
        (2.675, "0.00", "2.68"),
        (2.5, "0", "3"),
        (0.975, "0.0%", "97.5%"),
        (-1234.5, "#,##0.00 [$€-407]", "-1,234.50 €"),
        (-3.0, "0.0;[Red](0.0)", "(3.0)"),
        (0.5, "@", "0.5"),
        (45_356.0, "yyyy-mm-dd", "2024-03-05"),
        (45_356.0, "dd/mm/yyyy", "05/03/2024"),
        (45_356.75, "d-mmm-yy h:mm AM/PM", "5-Mar-24 6:00 PM"),
        (1.5, "[h]:mm:ss", "36:00:00"),
    ];
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(1, 1, ["formula", "value"]).unwrap();
    for (row, (value, code, _)) in (2..).zip(cases) {
        sheet.write(row, 1, "NaN").unwrap();
        sheet.write_with_format(row, 2, value, &Format::new().set_num_format(code)).unwrap();
    }
    let table = read(Formula, workbook.save_to_buffer().unwrap());
    assert_eq!(table.cells(), cases.map(|(_, _, shown)| ["NaN", shown]));
    assert_eq!(table.rows[0].line, 3);
}

#[test]
fn the_one_sheet_with_inputs_is_read() {
    let notes = ("Notes", &["Ordered in spring", "CO", "Ask before use"][..]);
    let (amines, more) = (("Amines", &["smiles", "NCCN"][..]), ("More", &["NCCO", "CCN"][..]));
    let template = ("Template", &["smiles"][..]);
    let one = workbook(&[notes, template, amines, ("Empty", &[])]).save_to_buffer().unwrap();
    assert_eq!(read(Smiles, one).inputs(), "NCCN");

    let mut workbook = workbook(&[amines, more]);
    let two = workbook.save_to_buffer().unwrap();
    let sheet = |name: &str| ReadOptions { sheet: Some(name.into()), ..options(Smiles) };
    assert_refused(read_with(&two, &options(Smiles)), AmbiguousTable, "'Amines', 'More'");
    assert_refused(read_with(&two, &sheet("Less")), InvalidTable, "no sheet 'Less'");
    assert_eq!(read_with(&two, &sheet("more")).unwrap().inputs(), "NCCO|CCN");
    workbook.worksheet_from_index(1).unwrap().set_hidden(true);
    assert_eq!(read(Smiles, workbook.save_to_buffer().unwrap()).inputs(), "NCCN");
}

#[test]
fn a_stray_cell_in_the_last_corner_is_one_bad_row() {
    let mut workbook = workbook(&[("List", &["smiles", "NCCN"])]);
    workbook.worksheet_from_index(0).unwrap().write(1_048_575, 16_383, "x").unwrap();
    let table = read(Smiles, workbook.save_to_buffer().unwrap());
    assert_eq!(
        (table.cells(), &*table.inputs()),
        (vec![vec!["NCCN", ""], vec!["", "x"]], "NCCN|!")
    );
}

#[test]
fn a_workbook_that_would_fill_memory_is_refused() {
    let long = "C".repeat(30_000);
    let repeated = workbook(&[("List", &[long.as_str(); 100])]).save_to_buffer().unwrap();
    let limited = ReadOptions { max_bytes: 1 << 20, ..options(Smiles) };
    assert_refused(read_with(repeated, &limited), FileTooLarge, "expands");

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&vec![b'C'; 9 << 20]).unwrap();
    let huge_cell = archive.finish().unwrap().into_inner();
    assert_refused(read_with(huge_cell, &options(Smiles)), FileTooLarge, "a cell is over");
}

/// A record of two bonded atoms, without its `$$$$`.
fn record(title: &str, second: &str, properties: &str, data: &str) -> String {
    let atom = |x, symbol| format!("    {x}.0000    0.0000    0.0000 {symbol:3} 0  0\n");
    let (atoms, counts) =
        (atom(0, "C") + &atom(1, second), "  2  1  0  0  0  0  0  0  0  0999 V2000");
    format!("{title}\n\n\n{counts}\n{atoms}  1  2  1  0\n{properties}M  END\n{data}")
}

#[test]
fn sdf_fields_become_columns_wherever_they_first_come() {
    let first = record("one", "N", "M  CHG  1   2   1\n", "> <ID>\n001\n\n");
    let second =
        record("", "O", "", ">  <Note> (2)\ntwo\nlines\n> <ID>\n002\n\n> <Formula>\nCH4O\n");
    let text = format!("{first}$$$$\n{second}$$$$\n\n").replace('\n', "\r\n");
    let table = read(Smiles, &text);
    assert_eq!(table.layout.columns, ["input", "title", "ID", "Note", "Formula"]);
    assert_eq!(
        table.cells(),
        [["C[NH3+]", "one", "001", "", ""], ["CO", "", "002", "two\nlines", "CH4O"]]
    );
    assert_eq!((table.id(), table.rows[1].line), (Some("ID"), 14));
    assert_eq!(read(Formula, text).inputs(), "!|CH4O");
}

#[test]
fn a_bad_sdf_record_harms_no_other() {
    let good = record("good", "N", "", "> <ID>\n1\n\n");
    for bad in [
        record("", "Qq", "", "") + "$$$$\n",
        record("", "O", "M  STY  1   1 SRU\n", "") + "$$$$\n",
        record("", "C", "A    2\nBoc\n", "") + "$$$$\n",
        "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V2000\nM  END\n$$$$\n".to_owned(),
        "not a molfile\n$$$$\n".to_owned(),
        good[..80].to_owned() + "\n",
    ] {
        assert_eq!(read(Smiles, format!("{bad}{good}$$$$\n{bad}")).inputs(), "!|CN|!", "{bad}");
    }
    let unnamed = record("", "O", "A    2\nOH\n", "");
    assert_eq!(
        read(Smiles, format!("{}$$$$\n{good}{good}", unnamed.trim_start_matches('\n'))).inputs(),
        "CO|CN|CN"
    );
}

#[test]
fn sdf_keeps_double_bond_geometry_in_v3000() {
    let butene = |y: f64| {
        format!(
            "\n\n\n  0  0  0     0  0            999 V3000\nM  V30 BEGIN CTAB\n\
             M  V30 COUNTS 4 3 0 0 0\nM  V30 BEGIN ATOM\nM  V30 1 C -0.7 1.2 0 0\nM  V30 2 C 0 0 0 0\n\
             M  V30 3 C 1.4 0 0 0\nM  V30 4 C 2.1 {y} 0 0\nM  V30 END ATOM\nM  V30 BEGIN BOND\n\
             M  V30 1 1 1 2\nM  V30 2 2 2 3\nM  V30 3 1 3 4\nM  V30 END BOND\nM  V30 END CTAB\nM  END\n"
        )
    };
    assert_eq!(canonical(&read(Smiles, butene(1.2)).inputs()), canonical("C/C=C\\C"));
    assert_eq!(canonical(&read(Smiles, butene(-1.2)).inputs()), canonical("C/C=C/C"));
}

#[test]
fn json_lines_keep_their_keys_and_spelling() {
    let text = r#"oops
        {"id": 1.10, "smiles": "C/C=C\\C"}

        {"smiles": "NCCN", "tags": ["a"], "id": "é\n"}
        {"id": 3, "smiles": null}
        {}
        {"id": 4, "smiles": "NC"#;
    let table = read(Smiles, text);
    assert_eq!(table.inputs(), "!|C/C=C\\C|NCCN|!|!|!");
    assert_eq!(table.layout.columns, ["id", "smiles", "tags"]);
    assert_eq!(table.cells()[1..3], [["1.10", "C/C=C\\C", ""], ["é\n", "NCCN", "[\"a\"]"]]);
}
