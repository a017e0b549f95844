//! Crystal files: alone, in the cells of a table, zipped and in folders.

use std::fs;
use std::io::Read;

use super::*;

fn case(name: &str) -> String {
    String::from_utf8(sample(&format!("../../../../tests/cases/crystals/{name}"))).unwrap()
}

/// Each row's id and formula.
fn rows(table: &Table) -> String {
    let (id, inputs) = (table.layout.id.unwrap(), table.inputs());
    let rows = table.rows.iter().zip(inputs.split('|'));
    rows.map(|(row, input)| format!("{} {input}", &row.cells[id])).collect::<Vec<_>>().join("|")
}

fn named(name: &str, bytes: impl AsRef<[u8]>) -> Table {
    read_with(bytes, &ReadOptions { name: name.into(), ..options(Subject::Formula) }).unwrap()
}

#[test]
fn each_structure_is_a_row_however_the_file_was_saved() {
    let blocks =
        case("spinel.cif") + "data_broken\nloop_ _atom_site_label\nM1\n" + &case("brucite.cif");
    let frames = case("frames.extxyz");
    for (text, expected) in [
        (blocks, "f#spinel Mg8Al16O32|f#broken !|f#brucite MgO2"),
        (case("POSCAR"), "f SrTiO3"),
        (case("POSCAR").repeat(2), "f SrTiO3|f#2 SrTiO3"),
        (format!("3{}", &frames[1..]) + &frames, "f#1 !|f#2 AlNi|f#3 CsCl|f#4 AlNi"),
        (case("brass.json"), "f Zn0.9Cu1.1"),
    ] {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let endings = ["\n", "\r\n", "\r"].map(|ending| text.replace('\n', ending).into_bytes());
        for bytes in
            endings.into_iter().chain([utf16, gzip(&text), format!("\u{feff}{text}").into()])
        {
            assert_eq!(rows(&named("f", &bytes)), expected);
            assert_eq!(rows(&named("all.zip", zip(&[("f", &bytes)]))), expected);
        }
    }
    let brucite = named("brucite.cif", case("brucite.cif"));
    assert_eq!(brucite.cells(), [["brucite.cif#brucite", "brucite.cif", "brucite", "MgO2"]]);
    assert_eq!(brucite.rows[0].warnings[0].code, "formula_mismatch");
}

#[test]
fn pymatgens_objects_are_found_in_lists_dicts_and_lines() {
    let brass = case("brass.json");
    let entry = format!(
        r#"{{"@module": "pymatgen.entries", "@class": "ComputedStructureEntry", "entry_id": "mp-7", "structure": {}}}"#,
        brass.trim()
    );
    for (json, expected) in [
        (format!("[{brass}, null, {brass}]"), "#1 B|#2 !|#3 B"),
        (format!("{{\n\"a\": {brass}, \"b\": {entry}}}"), "#a B|#b B"),
        (format!("{{\"version\": [1], \"entries\": [{entry}, {brass}]}}"), "#mp-7 B|#entries/2 B"),
        (format!("{brass}{brass}"), "#1 B|#2 B"),
        (format!("[{brass}, {}", &brass[..200]), "#1 B| !"),
    ] {
        let found = rows(&named("f", json)).replace("Zn0.9Cu1.1", "B").replace('f', "");
        assert_eq!(found, expected);
    }
    let records = format!("[{{\"id\": \"a\", \"gap\": 0, \"structure\": {brass}}}]");
    let table = named("f", records);
    assert_eq!(table.layout.columns, ["id", "gap", "structure", "input"]);
    assert_eq!(rows(&table), "a Zn0.9Cu1.1");
}

#[test]
fn a_column_of_crystal_files_gives_an_added_column_of_formulas() {
    let [spinel, poscar] = ["spinel.cif", "POSCAR"].map(case);
    let csv = format!(",material_id,text\n0,a,\"{spinel}\"\n1,b,\n2,c,lost\n3,d,\"{poscar}\"\n");
    let table = named("", &csv);
    assert_eq!(rows(&table), "a Mg8Al16O32|b !|c !|d SrTiO3");
    assert_eq!(table.rows[0].cells[2], spinel);
    assert_eq!(named("", format!("cif_string\n\"{spinel}\"\n")).inputs(), "Mg8Al16O32");

    let both = format!("pretty_formula,cif\nMgAl2O4,\"{spinel}\"\n");
    assert_eq!(named("", &both).inputs(), "MgAl2O4");
    let chosen = ReadOptions { column: Some("cif".into()), ..options(Subject::Formula) };
    assert_eq!(read_with(&both, &chosen).unwrap().inputs(), "Mg8Al16O32");
}

#[test]
fn a_folder_and_its_zip_file_give_the_same_rows_and_no_bad_file_stops_the_others() {
    let [spinel, poscar] = ["spinel.cif", "POSCAR"].map(case);
    let (packed, table) = (gzip(&spinel), format!("id,cif\nx,\"{spinel}\"\n"));
    let files: [(&str, &[u8]); 12] = [
        ("README.md", b"NaCl"),
        ("__MACOSX/._a.cif", b"\0\x05"),
        ("a.cif.gz", &packed),
        ("b.cif.gz", &packed[..60]),
        ("c.cif", b""),
        ("d.cif", b"<html>Not found</html>"),
        ("notes.txt", b"KCl"),
        ("run/CHGCAR", poscar.as_bytes()),
        ("run/CONTCAR", poscar.as_bytes()),
        ("run/INCAR", b"ENCUT = 520"),
        ("run/relaxed", poscar.as_bytes()),
        ("table.csv", table.as_bytes()),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut of_folder = Vec::new();
    let packed = synthscore_tables::pack(&[folder.path()], 1 << 20);
    packed.unwrap().read_to_end(&mut of_folder).unwrap();
    for archive in [zip(&files), of_folder] {
        let table = named("all.zip", archive);
        assert_eq!(
            rows(&table),
            "a.cif.gz#spinel Mg8Al16O32|b.cif.gz !|c.cif !|d.cif !|run/CONTCAR SrTiO3|\
             run/relaxed SrTiO3|table.csv#x Mg8Al16O32"
        );
        assert!(table.rows[3].error.as_ref().unwrap().detail.contains("`<html>Not found"));
        assert_eq!(table.warnings[0].detail, "left out as no crystal files (1): 'notes.txt'");
    }
}

#[test]
fn a_long_file_in_a_zip_file_keeps_its_place() {
    let (frames, poscar) = (case("frames.extxyz").repeat(100), case("POSCAR"));
    let padded = poscar.clone() + &" \n".repeat(600_000);
    let table = named(
        "",
        zip(&[("a", frames.as_bytes()), ("b", padded.as_bytes()), ("c", poscar.as_bytes())]),
    );
    assert_eq!(table.rows.len(), 202);
    assert!(rows(&table).ends_with("a#200 AlNi|b SrTiO3|c SrTiO3"));
}

#[test]
fn the_limit_holds_for_all_the_files_together() {
    let padded = case("POSCAR") + &"\n".repeat(6000);
    let limited = ReadOptions::new(Subject::Formula, 10_000);
    for bytes in [padded.clone().into_bytes(), gzip(&padded)] {
        let read = read_with(zip(&[("a.vasp", &bytes), ("b.vasp", &bytes)]), &limited);
        assert_refused(read, InputCode::FileTooLarge, "10000 bytes");
    }
}

#[test]
fn the_name_decides_only_where_the_content_does_not() {
    assert_eq!(named("list.cif", "formula\nNaCl\n").inputs(), "NaCl");
    assert_eq!(
        named("cod.csv", "_cell_length_a,_chemical_formula_sum\n5.6,Cl Na\n").inputs(),
        "Cl Na"
    );
    for bytes in [&b""[..], b"%PDF-1.4", b"Access denied"] {
        assert_eq!(rows(&named("a.cif", bytes)), "a.cif !");
    }
    let as_molecules = read_with(case("spinel.cif"), &options(Subject::Smiles));
    assert_refused(as_molecules, InputCode::InvalidTable, "a CIF file");
}
