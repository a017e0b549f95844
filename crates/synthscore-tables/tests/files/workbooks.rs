//! xlsx, xls and ods.

use rust_xlsxwriter::{Format, FormatScript, Workbook};
use synthscore_chem::diagnostic::InputCode::{AmbiguousTable, FileTooLarge, InvalidTable};
use synthscore_tables::Subject::{Formula, Smiles};
use synthscore_tables::{Kind, ReadOptions};

use crate::{assert_refused, options, read, read_with, sample, zip};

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
fn a_cell_is_its_value_whatever_its_format_shows() {
    let cases = [
        (12.0, "General", Kind::Integer, "12"),
        (0.1 + 0.2, "General", Kind::Number, "0.30000000000000004"),
        (7.0, "00000", Kind::Integer, "7"),
        (0.0449, "0.0", Kind::Number, "0.0449"),
        (0.975, "0.0%", Kind::Number, "0.975"),
        (-1234.5, "#,##0.00 [$€-407]", Kind::Number, "-1234.5"),
        (45_356.0, "dd/mm/yyyy", Kind::Date, "2024-03-05"),
        (
            45_356.75,
            "d-mmm-yy",
            Kind::Timestamp { utc: false, nanos: false },
            "2024-03-05T18:00:00",
        ),
        (0.25, "h:mm", Kind::Time { nanos: false }, "06:00:00"),
        (1.5, "[h]:mm:ss", Kind::Duration, "PT36H"),
    ];
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(1, 1, ["formula", "value"]).unwrap();
    for (row, (value, code, ..)) in (2..).zip(cases) {
        sheet.write(row, 1, "NaN").unwrap();
        sheet.write_with_format(row, 2, value, &Format::new().set_num_format(code)).unwrap();
    }
    let table = read(Formula, workbook.save_to_buffer().unwrap());
    assert_eq!(table.typed("value"), cases.map(|(_, _, kind, text)| (kind, text)));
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

    let huge_cell = zip(&[("xl/sharedStrings.xml", &vec![b'C'; 9 << 20])]);
    assert_refused(read_with(huge_cell, &options(Smiles)), FileTooLarge, "a cell is over");
}

#[test]
fn a_formula_that_was_never_worked_out_fails_its_row() {
    let mut workbook = workbook(&[("List", &["formula", "KCl", "MgO"])]);
    let sheet = workbook.worksheet_from_index(0).unwrap();
    sheet.write(0, 1, "mass").unwrap().write_formula(1, 1, "=2*3").unwrap();
    sheet.write_formula(2, 1, "=2*4").unwrap().set_formula_result(2, 1, "8");
    let table = read(Formula, workbook.save_to_buffer().unwrap());
    assert_eq!(table.typed("mass"), [(Kind::Text, "=2*3"), (Kind::Integer, "8")]);
    assert_eq!(table.inputs(), "!|MgO");
    assert!(table.rows[0].error.as_ref().unwrap().detail.contains("cell B2 has no stored value"));
}

#[test]
fn raised_and_lowered_text_is_never_taken_for_an_amount() {
    let (plain, script) = (Format::new(), |script| Format::new().set_font_script(script));
    let (up, down) = (script(FormatScript::Superscript), script(FormatScript::Subscript));
    let cells = [
        [(&plain, "TiO"), (&down, "2"), (&up, "1")],
        [(&plain, "CuSO"), (&down, "4"), (&plain, "5H2O")],
        [(&plain, "a < b & C"), (&up, "o"), (&down, "3")],
    ];
    for is_inline in [false, true] {
        let mut workbook = Workbook::new();
        let sheet = match is_inline {
            true => workbook.add_worksheet_with_constant_memory().unwrap(),
            false => workbook.add_worksheet(),
        };
        sheet.write(0, 0, "formula").unwrap();
        for (row, runs) in (1..).zip(cells) {
            sheet.write_rich_string(row, 0, &runs).unwrap();
        }
        let table = read(Formula, workbook.save_to_buffer().unwrap());
        assert_eq!(table.inputs(), "TiO2¹|CuSO₄5H2O|a < b & Cᵒ3");
    }
    assert_eq!(read(Formula, sample("rich.xls")).inputs(), "TiO2¹|Fe²⁺TiO3|!");
}

fn ods(tables: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><office:automatic-styles>
        <style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
        <style:style style:name="off"><style:table-properties table:display="false"/></style:style>
        </office:automatic-styles><office:body><office:spreadsheet>{tables}</office:spreadsheet>"#
    );
    let media_type = b"application/vnd.oasis.opendocument.spreadsheet";
    zip(&[("mimetype", media_type), ("content.xml", content.as_bytes())])
}

#[test]
fn ods_has_repeats_comments_levels_and_hidden_sheets() {
    let text = |text| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    let row = |times: u32, cells: &str| {
        format!(
            r#"<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>"#
        )
    };
    let header = row(1, &(text("formula") + &text("a") + &text("b")));
    let rows = [
        row(2, &(text("KCl") + r#"<table:table-cell table:number-columns-repeated="2"
            office:value-type="percentage" office:value="0.204"><text:p>20%</text:p></table:table-cell>"#)),
        row(1000, r#"<table:table-cell table:number-columns-repeated="16384"/>"#),
        row(1, &(text(r#"ZnO<text:span text:style-name="up">3</text:span>"#)
            + r#"<table:table-cell><office:annotation><text:p>no</text:p></office:annotation>
            <text:p>x<text:s text:c="2"/>&amp;</text:p><text:p>y</text:p></table:table-cell>
            <table:table-cell office:value-type="time" office:time-value="PT06H30M00S"/>"#)),
        row(1, r#"<table:table-cell table:formula="of:=[.A2]"/>"#),
    ]
    .concat();
    let table = read(
        Formula,
        ods(&format!(
            r#"<table:table table:name="Old" table:style-name="off">{header}{rows}</table:table>
        <table:table table:name="New">{header}{rows}</table:table>"#
        )),
    );
    let twice = ["KCl", "0.204", "0.204"];
    assert_eq!(table.cells(), [twice, twice, ["ZnO³", "x  &\ny", "06:30:00"], ["=[.A2]", "", ""]]);
    assert_eq!((table.rows[2].line, &*table.inputs()), (1004, "KCl|KCl|ZnO³|!"));

    let endless = ods(&format!("<table:table>{}</table:table>", row(u32::MAX, &text("KCl"))));
    assert_refused(read_with(endless, &options(Formula)), FileTooLarge, "expands");
}

#[test]
fn an_xls_workbook_is_read_within_its_limits() {
    let whole = sample("rich.xls");
    assert_eq!(read(Formula, &whole).cells()[0][1], "é".repeat(5000) + &"α".repeat(5000));
    assert_refused(read_with(&whole[..2000], &options(Formula)), InvalidTable, "cut off");
    // Each of these cells names the long string, and takes 14 bytes to do so.
    let mut container = cfb::CompoundFile::open(std::io::Cursor::new(whole)).unwrap();
    let mut records = Vec::new();
    std::io::copy(&mut container.open_stream("Workbook").unwrap(), &mut records).unwrap();
    let at = memchr::memmem::find(&records, &[0xfd, 0, 10, 0, 1, 0, 1, 0]).unwrap();
    records.splice(at..at, records[at..at + 14].repeat(10_000));
    std::io::copy(&mut &records[..], &mut container.create_stream("Workbook").unwrap()).unwrap();
    let repeated = container.into_inner().into_inner();
    assert_refused(read_with(repeated, &options(Formula)), FileTooLarge, "text is over 64 MB");
}
