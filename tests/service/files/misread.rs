//! Tables that are easy to misread. Each goes through the job and the command.

use std::{collections::HashMap, fs, path::Path};

use serde_json::{Value, json};

use crate::support::*;

struct Read {
    rows: Vec<HashMap<String, String>>,
    job: Value,
    stderr: String,
}

impl Read {
    /// One column's cells, joined by `|`.
    fn column(&self, name: &str) -> String {
        self.rows.iter().map(|row| row[name].as_str()).collect::<Vec<_>>().join("|")
    }
}

fn case(name: &str) -> std::path::PathBuf {
    in_repository("tests/cases/misread").join(name)
}

/// Checks that the job and the command give the same table.
#[track_caller]
fn read(service: &Service, kind: &str, path: &Path, options: &[(&str, &str)]) -> Read {
    let name = path.file_name().unwrap().to_str().unwrap();
    let fields = json!(options.iter().copied().collect::<HashMap<_, _>>());
    let id = accepted(service.upload(kind, name, fs::read(path).unwrap(), &fields));
    let exported = String::from_utf8(service.export(&id, "csv")).unwrap();

    let flags: Vec<_> =
        options.iter().map(|(key, value)| format!("--{}={value}", key.replace('_', "-"))).collect();
    let mut arguments = if kind == "screening" { vec!["screen"] } else { vec!["score", kind] };
    arguments.extend(path.to_str().into_iter().chain(flags.iter().map(String::as_str)));
    let output = run(&arguments);
    assert_eq!(String::from_utf8(output.stdout).unwrap(), exported, "{name}");
    Read {
        rows: csv_rows(&exported),
        job: service.job(&id),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn each_format_gives_the_same_three_rows() {
    let service = Service::start();
    for name in
        ["table.csv.zip", "table.ods", "table.xls", "table.parquet", "array.json", "nan.jsonl"]
    {
        let table = read(&service, "compositions", &case(name), &[]);
        let gaps = if name == "nan.jsonl" { "7.8||1.5" } else { "7.8|3.4|1.5" };
        assert_eq!(
            ["id", "formula", "gap"].map(|name| table.column(name)),
            ["a|b|c", "MgO|GaN|CdTe", gaps]
        );
    }
}

#[test]
fn a_workbook_gives_its_values_and_not_their_display() {
    let service = Service::start();
    assert_eq!(
        read(&service, "screening", &case("rounded.xlsx"), &[]).column("amine_ids"),
        "N2|N1"
    );
    assert_eq!(
        read(&service, "smiles", &case("rounded.xlsx"), &[]).column("mass_g"),
        "1.2345|0.0449|2.5"
    );

    let uncached = read(&service, "compositions", &case("uncached_formulas.xlsx"), &[]);
    assert_eq!(uncached.column("error").matches("has no stored value").count(), 4);

    let raised = read(&service, "compositions", &case("superscripts.xlsx"), &[]);
    assert_eq!(raised.column("composition"), "Fe2O3|TiO2¹|ZnO³|Fe²⁺TiO3|⁶LiF");
    let formulas: Vec<_> = raised.rows.iter().map(|row| row["formula"].as_str()).collect();
    assert!(
        matches!(formulas[..4], ["Fe2O3", "TiO2" | "", "ZnO" | "", "FeTiO3" | "TiFeO3"]),
        "{formulas:?}"
    );
}

#[test]
fn text_is_split_only_where_its_cells_end() {
    let service = Service::start();
    let spaced = read(&service, "compositions", &case("spaced_formulas.csv"), &[]);
    assert_eq!(spaced.column("Chemical formula"), "Ca CO3|Na2 SO4|Li FePO4");
    assert_eq!(spaced.column("formula"), "CaCO3|Na2SO4|LiFePO4");

    let family = read(&service, "compositions", &case("header_like_formula.csv"), &[]);
    assert_eq!(
        [family.column("ABX3"), family.column("gap")],
        ["CsPbI3|SrTiO3|KMgF3", "1.7|3.2|10.8"]
    );

    let notes = read(&service, "smiles", &case("multiline_cell.csv"), &[]).column("note");
    assert_eq!(notes, "could be swapped for:\nN7,NCCCCN,cheaper\nN8,NCCCCCN,in stock|fine");
    let note = read(&service, "smiles", &case("blank_line_in_field.sdf"), &[]).column("NOTE");
    assert_eq!(note, "first paragraph\n\nsecond paragraph");
}

#[test]
fn a_bad_byte_gets_a_warning_that_names_its_line() {
    let table =
        read(&Service::start(), "compositions", &case("late_byte.csv.gz"), &[("model", "synthnn")]);
    let warning = &table.job["warnings"][0];
    let detail = warning["detail"].as_str().unwrap();
    assert!(warning["code"] == "bad_bytes" && detail.contains("line 15003"), "{warning}");
    assert!(table.stderr.contains(detail), "{}", table.stderr);
    assert_eq!(table.rows[0]["note"], "900 °C");
}

#[test]
fn only_a_user_s_own_difficulty_replaces_the_model_s() {
    let service = Service::start();
    assert_eq!(read(&service, "screening", &case("na_difficulty.csv"), &[]).rows.len(), 2);

    let of_n2 = |table: &Read| {
        let pair = table.rows.iter().find(|pair| pair["amine_ids"] == "N2").unwrap();
        format!("{:.3}", pair["amine_difficulty"].parse::<f64>().unwrap())
    };
    let (path, model) = (case("scored_before.csv"), ("model", "sascore"));
    let again = read(&service, "screening", &path, &[model]);
    assert_eq!(
        (&*of_n2(&again), &again.job["warnings"][0]["code"]),
        ("0.389", &json!("difficulty_ignored"))
    );
    assert_eq!(
        of_n2(&read(&service, "screening", &path, &[model, ("difficulty_column", "difficulty")])),
        "0.907"
    );
}

#[test]
fn labels_are_read_the_right_way_round() {
    for name in ["negated_header.csv", "positive_negative.csv"] {
        let path = case(name);
        // A random guess is as precise as the share that is made: six of nine.
        let report = stdout(run(&["evaluate", "synthnn-plus", "--data", path.to_str().unwrap()]));
        assert!(report.contains("\nrandom guess,average precision,0.6667"), "{report}");
    }
}

#[test]
fn a_workbook_is_replaced_only_if_it_holds_nothing_but_results() {
    let folder = tempfile::tempdir().unwrap();
    let [own, results] = ["own.xlsx", "results.xlsx"].map(|name| folder.path().join(name));
    let before = fs::read(case("two_sheets.xlsx")).unwrap();
    fs::write(&own, &before).unwrap();
    let score_to = |path: &Path| {
        run(&["score", "compositions", own.to_str().unwrap(), "-o", path.to_str().unwrap()])
    };
    let refused = score_to(&own);
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("would be lost")
    );
    assert_eq!(fs::read(&own).unwrap(), before);
    (0..2).for_each(|_| drop(stdout(score_to(&results))));
}

#[test]
fn a_stock_list_is_read_by_its_cas_numbers_or_else_its_names() {
    let service = Service::start();
    let path = service.folder.path().join("stock.csv");
    for (text, column) in [
        ("Chemical name;CAS No.;Shelf\nbottle 7;107-15-3;B2\nbenzoic acid;;C3\n", None),
        ("107-15-3\n65-85-0\n", None),
        ("1,2-diaminoethane\nbenzoic acid\n", None),
        ("smiles,label\nC,ethylenediamine\nC,benzoic acid\n", Some(("column", "label"))),
    ] {
        fs::write(&path, text).unwrap();
        assert_eq!(
            read(&service, "smiles", &path, column.as_slice()).column("cas"),
            "107-15-3|65-85-0",
            "{text}"
        );
    }
    let typed = csv_rows(&stdout(run(&["score", "smiles", "ethanol", "64-17-5", "CCO"])));
    assert_eq!(typed.iter().map(|row| &row["cas"]).collect::<Vec<_>>(), ["64-17-5"; 3]);
}
