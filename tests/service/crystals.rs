//! Crystal files, by upload and by command.

use std::fs;

use serde_json::json;

use crate::support::*;

const CASES: &str = "tests/cases/crystals";

#[test]
fn a_folder_gives_the_same_rows_here_and_on_a_service() {
    let here = stdout(run(&["score", "compositions", CASES]));
    let rows = csv_rows(&here);
    let seen: Vec<_> = rows.iter().map(|row| [&row["id"], &row["input"]]).collect();
    let expected = [
        ["POSCAR", "SrTiO3"],
        ["brass.json", "Zn0.9Cu1.1"],
        ["brucite.cif#brucite", "MgO2"],
        ["frames.extxyz#1", "CsCl"],
        ["frames.extxyz#2", "AlNi"],
        ["spinel.cif#spinel", "Mg8Al16O32"],
    ];
    assert_eq!(seen, expected);
    assert_eq!([&rows[5]["formula"], &rows[5]["known"]], ["MgAl2O4", "true"]);

    let service = Service::start();
    assert_eq!(stdout(run(&["score", "compositions", CASES, "--server", &service.url])), here);
}

#[test]
fn sites_that_disagree_with_the_stated_formula_give_a_warning_in_their_row() {
    let service = Service::start();
    let cif = fs::read(in_repository(CASES).join("brucite.cif")).unwrap();
    let id = accepted(service.upload("compositions", "brucite.cif", cif, &json!({})));
    let row = &service.rows(&id, "results")[0];
    assert_eq!((&row["id"], &row["input"]), (&json!("brucite.cif#brucite"), &json!("MgO2")));
    assert_eq!(row["warnings"][0]["code"], "formula_mismatch");
}

#[test]
fn a_folder_that_is_named_like_a_formula_needs_a_slash() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["KCl", "CIF"] {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::copy(in_repository(CASES).join("POSCAR"), folder.path().join(name).join("POSCAR"))
            .unwrap();
    }
    let read = |inputs: &[&str], column: &str| {
        let mut command = synthscore(folder.path());
        command.current_dir(folder.path()).args(["score", "compositions"]).args(inputs);
        let rows = csv_rows(&stdout(command.output().unwrap()));
        rows.iter().map(|row| row[column].clone()).collect::<Vec<_>>()
    };
    assert_eq!(read(&["KCl"], "input"), ["KCl"]);
    assert_eq!(read(&["KCl/", "CIF"], "id"), ["KCl/POSCAR", "CIF/POSCAR"]);
    assert_eq!(read(&["KCl/POSCAR", "CIF/POSCAR"], "id"), ["KCl/POSCAR", "CIF/POSCAR"]);
}
