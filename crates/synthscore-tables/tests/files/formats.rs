//! SDF, MOL2 and JSON.

use synthscore_chem::diagnostic::InputCode::InvalidTable;
use synthscore_tables::Kind;
use synthscore_tables::Subject::{Formula, Smiles};

use crate::{assert_refused, canonical, options, read, read_with};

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
        record("", "C", "A    2\nXyz\n", "") + "$$$$\n",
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

#[test]
fn an_sdf_value_runs_to_the_next_header() {
    let data = "> <Note>\nfirst\n\n>99% pure \n\n\n> <Blank>\n\n> 7 <ID>\n1\n\n";
    let table = read(Smiles, record("", "N", "", data) + "$$$$\n");
    assert_eq!(table.cells(), [["CN", "first\n\n>99% pure ", "", "1"]]);
}

#[test]
fn mol2_gives_a_row_for_each_molecule() {
    let record = |title: &str, element: &str| {
        format!(
            "# a comment\n@<TRIPOS>MOLECULE\n{title}\n2 1\nSMALL\nNO_CHARGES\n\n@<TRIPOS>ATOM\n\
             1 H1 0 0 0 H\n2 X2 1.4 0 0 {element}\n@<TRIPOS>BOND\n1 1 2 1\n"
        )
    };
    let table = read(Smiles, record("HCl", "Cl") + &record("bad", "Qq") + &record("HBr", "Br"));
    assert_eq!(table.inputs(), "Cl|!|Br");
    assert_eq!((&table.rows[2].cells[1], table.rows[2].line), ("HBr", 26));
}

#[test]
fn json_keeps_its_types_with_the_numbers_that_python_writes() {
    let objects = [
        r#"{"formula": "NaN", "x": NaN, "y": [NaN, "NaN ]"]}"#,
        r#"{"formula": "KCl", "x": -Infinity, "y": true}"#,
        "{\"formula\": \"MgO\", \"x\": 2, \"y\": {\"a\":\r [1]}}",
    ];
    let list = format!(" [\n{},\n]\n", objects.join(",\n"));
    for text in [list, objects.join("\n").replace("\r [1]", "[1]")] {
        let table = read(Formula, text);
        assert_eq!(table.inputs(), "NaN|KCl|MgO");
        assert_eq!(
            table.typed("x"),
            [(Kind::Empty, ""), (Kind::Number, "-inf"), (Kind::Integer, "2")]
        );
        let nested = [
            (Kind::Json, r#"[null,"NaN ]"]"#),
            (Kind::Boolean, "true"),
            (Kind::Json, r#"{"a":[1]}"#),
        ];
        assert_eq!(table.typed("y"), nested);
        assert_eq!(table.layout.kinds[1].common(), Kind::Number);
    }
}

#[test]
fn a_json_list_is_read_in_any_layout_and_an_object_is_refused() {
    let many = format!("[{}]", vec![r#"{"formula":"KCl","é":"é"}"#; 20_000].join(","));
    assert_eq!(read(Formula, &many).cells(), vec![["KCl", "é"]; 20_000]);
    for (text, inputs) in [
        (r#"["KCl", "MgO"]"#, "KCl|MgO"),
        ("```json\n// exported\n[{\"formula\": \"KCl\"}]\n```", "KCl"),
        ("// exported\n{\"formula\": \"KCl\"},\n{\"formula\": \"MgO\"}", "KCl|MgO"),
        (r#"[["id", "formula"], [1, "KCl"], [2, "MgO"]]"#, "KCl|MgO"),
        (r#"[{"formula": "KCl"}, 7, {"formula": K}, {"formula": "MgO"}]"#, "KCl|!|!|MgO"),
    ] {
        assert_eq!(read(Formula, text).inputs(), inputs);
    }
    for (text, cause) in [
        (&many[..many.len() - 1], "cut off"),
        (r#"[{"formula": "KCl"}, {"formula": "Mg"#, "cut off"),
        ("[\"KCl\"]\n[\"MgO\"]", "after the JSON list"),
        (r#"{"formula":{"0":"KCl","1":"MgO"},"gap":{"0":1,"1":2}}"#, "orient"),
        (r#"{"columns":["formula"],"data":[["KCl"]]}"#, "one JSON object"),
        ("{\n \"formulas\": [\"KCl\"]\n}", "one JSON object"),
    ] {
        assert_refused(read_with(text, &options(Formula)), InvalidTable, cause);
    }
}
