//! Delimited text and lists.

use proptest::prelude::*;
use synthscore_chem::diagnostic::InputCode::{AmbiguousTable, EmptyInput, InvalidTable};
use synthscore_tables::Subject::{self, Formula, Smiles};
use synthscore_tables::{ReadOptions, parse_number};

use crate::{assert_refused, options, read, read_with, seeded};

#[track_caller]
fn assert_inputs(subject: Subject, cases: &[(&str, &str)]) {
    let found = |text| read_with(text, &options(subject)).map_or_else(|e| e.detail, |t| t.inputs());
    let wrong =
        cases.iter().map(|&(text, inputs)| (text, inputs, found(text))).filter(|c| c.1 != c.2);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn the_header_and_the_smiles_column_are_found() {
    let texts = [
        "SMILES\nNCCN\nNCCO",
        "Molecule\nNCCN\nNCCO\n",
        "amine_smiles\nNCCN\nNCCO\n",
        "My list of SMILES, spring\n\nsmiles\nNCCN\nNCCO\n",
        "Exported,today\nFormat,SMILES\n\nid,name,smiles\n1,a,NCCN\n2,b,NCCO\n",
        "SMILES export,,\nid,structure,mass\n1,NCCN,60\n2,NCCO,61\n",
        "Compound,,Data\nid,smiles,mass\n1,NCCN,60\n2,NCCO,61\n",
        "Bezeichnung;Struktur;Preis\na;NCCN;1,5\nb;NCCO;2,5\n",
        "Kürzel,Struktur\nA-1,NCCN\nA-2,NCCO\n",
        ",smiles\n0,NCCN\n1,NCCO\n",
        "smiles_length,x\n4,NCCN\n4,NCCO\n",
        "parent_smiles,smiles\nCC,NCCN\nCC,NCCO\n",
        "CanonicalSMILES,IsomericSMILES\nCC,NCCN\nCC,NCCO\n",
        "smiles,mol\nNCCN,\"\n\n\n  0  0  0  0  0  0  0  0  0  0999 V2000\nM  END\"\nNCCO,\n",
        "1\t2\t3\tNCCN\n4\t5\t6\tNCCO\n",
        "id|smiles\n1|NCCN\n2|NCCO\n",
        "# made by a script\nsmiles id mass\nNCCN a 60\nNCCO b 61\n",
        "S1,NCCN,Y\nS2,NCCO,N\n",
        "a1 NCCN\na2 NCCO\n",
        "NCCN CO adduct\nNCCO\n",
        "NCCN,\"1,2-diamine\"\nNCCO,b\n",
        "NCCN\t1,2-diamine\nNCCO\t1,2-amino alcohol\n",
        "\"NCCN\"\r\r\n\"NCCO\"\r\r\n",
        "NCCN,\nNCCO,\n",
        "```csv\nid,smiles\n1,NCCN\n2,NCCO\n```\n",
        "\"sep=;\"\nid;smiles\n1;NCCN\n2;NCCO\n",
        "\u{feff}id,smiles\r1,NCCN\r,\r2,NCCO\r",
    ];
    assert_inputs(Smiles, &texts.map(|text| (text, "NCCN|NCCO")));
    assert_inputs(
        Smiles,
        &[
            ("CC(N)O |&1:1| a\nNCCO b", "CC(N)O |&1:1||NCCO"),
            ("CC(N)O |&1:1,&2:3| a\nNCCO |$;;R 1;$| b", "CC(N)O |&1:1,&2:3||NCCO |$;;R 1;$|"),
            ("CC(N)O |&1:1|\nNCCO |w:1.0|", "CC(N)O |&1:1||NCCO |w:1.0|"),
            ("NCCN | a | 1\nNCCO | b | 2", "NCCN|NCCO"),
            ("id,smiles\n", ""),
        ],
    );
}

#[test]
fn commas_and_spaces_in_formulas_do_not_split_them() {
    assert_inputs(
        Formula,
        &[
            ("NaN\nKCl\n", "NaN|KCl"),
            ("Si\nFe\n", "Si|Fe"),
            ("nacl\nkcl\n", "nacl|kcl"),
            ("Sr4 Ti4 O12\nBa1 O1\nKCl junk\n", "Sr4 Ti4 O12|Ba1 O1|KCl junk"),
            ("Chemical formula\nSr4 Ti4 O12\nBa1 O1\n", "Sr4 Ti4 O12|Ba1 O1"),
            ("La0,7Sr0,3MnO3\nLi1,2Mn0,8O2\n", "La0,7Sr0,3MnO3|Li1,2Mn0,8O2"),
            ("LiFe0,5Mn0,5PO4\nLiCoO2\nNaCl0,5x\n", "LiFe0,5Mn0,5PO4|LiCoO2|NaCl0,5x"),
            ("formula\nYBa2Cu3O6,5\nUO2,25\n", "YBa2Cu3O6,5|UO2,25"),
            ("a;Ce0,8Gd0,2O1,9\nb;UO2,25\n", "Ce0,8Gd0,2O1,9|UO2,25"),
            ("Fe2O3,1\nKCl,0\nTiO2,1\n", "Fe2O3|KCl|TiO2"),
            ("Fe2O3,1\nTiO2,1\nAl2O3,0\nSiO2,0.5\n", "Fe2O3|TiO2|Al2O3|SiO2"),
            ("CaSO4 dihydrate\nSiO 2\n", "CaSO4 dihydrate|SiO 2"),
            ("Chemical formula\nCa CO3\nNa2 SO4\n", "Ca CO3|Na2 SO4"),
            ("Formula unit\nBaTi O3\nSrTi O3\n", "BaTi O3|SrTi O3"),
            ("Target composition\nalpha Fe2O3\nMn doped ZnO\n", "alpha Fe2O3|Mn doped ZnO"),
            ("id formula stable\nS1 Fe2O3 Y\nS2 KCl N\n", "Fe2O3|KCl"),
            ("ABX3,colour\nCsPbI3,black\nKMgF3,none\n", "CsPbI3|KMgF3"),
            ("HOF,area\nC3N4,12\nC2N,80\n", "C3N4|C2N"),
            ("KCl,high\nNaCl,1\nMgO,2\n", "KCl|NaCl|MgO"),
            ("formula gap\nFe2O3 2\nKCl 8\n", "Fe2O3|KCl"),
            ("ID,Material\nB1,Fe2O3\nB2,KCl\n", "Fe2O3|KCl"),
            ("smiles,x\nNCCN,C2H8N2\nNCCO,C2H7NO\n", "C2H8N2|C2H7NO"),
            ("full_formula,pretty_formula,formula_weight\nK4Cl4,KCl,74\n", "K4Cl4"),
            ("System,LiFePO4\nid,formula,gap\n1,KCl,8\n2,NaF,9\n", "KCl|NaF"),
            ("{[Co(NH3)6]2}(SO4)3\n[Fe]O\n", "{[Co(NH3)6]2}(SO4)3|[Fe]O"),
        ],
    );
}

#[test]
fn a_bad_row_keeps_its_place_and_harms_no_other() {
    assert_inputs(
        Smiles,
        &[
            ("garbage\nNCCN\n", "garbage|NCCN"),
            ("not_a_smiles\nNCCN\n", "not_a_smiles|NCCN"),
            ("not a smiles\nNCCN\nNCCO\n", "not a smiles|NCCN|NCCO"),
            ("C1CC name\nNCCN b\nNCCO c\n", "C1CC|NCCN|NCCO"),
            ("C(( compound_1\nNCCN compound_2\n", "C((|NCCN"),
            ("xx compound 1\nNCCN compound 2\n", "xx|NCCN"),
            ("invalid smiles\nNCCN a\n", "invalid|NCCN"),
            ("a1,xx\na2,NCCN\n", "xx|NCCN"),
            ("sample 1,xx\nsample 2,NCCN\n", "xx|NCCN"),
            ("id_1,xx\nid_2,NCCN\n", "xx|NCCN"),
            ("a,xx,n/a\nb,NCCN,1\nc,NCCO,2\n", "xx|NCCN|NCCO"),
            ("id,smiles\n1,xx\n2,yy\n", "xx|yy"),
            ("id,smiles\n1,\n2,NCCN\n3", "!|NCCN|!"),
            ("id,smiles\n1,2,NCCN\n2,NCCO,,\n3,NCCN,x", "!|NCCO|!"),
            ("id,smiles\n\"1,NCCN\n2,NCCO\n\"3\",CCO\n4,\"CC", "!|NCCO|CCO|!"),
            ("smiles,note\nNCCN,\"open\nNCCO,\"\"\nCCO,\"a, b\"\n", "!|NCCO|CCO"),
            ("smiles,note\nNCCN,\"or\nNCCO,5\nCCO,6\"\n", "NCCN"),
            ("id,smiles\n\"two\nlines\",NCCN\n2,NCCO", "NCCN|NCCO"),
        ],
    );
    assert_inputs(
        Formula,
        &[("Xx2O3\nKCl\n", "Xx2O3|KCl"), ("bad formula\nKCl", "bad formula|KCl")],
    );
    let table = read(Smiles, "id,smiles\n\n\"a\r\nb\",NCCN\nc,\n");
    assert_eq!(table.rows.iter().map(|row| row.line).collect::<Vec<_>>(), [3, 5]);
    assert!(table.rows[1].error.as_ref().is_some_and(|error| error.detail.starts_with("line 5:")));
}

#[test]
fn a_file_without_one_reading_is_refused_with_the_cause() {
    for (subject, text, code, cause) in [
        (Smiles, "", EmptyInput, "no rows"),
        (Smiles, " \n\n", EmptyInput, "no rows"),
        (Smiles, "smiles_a,smiles_b\nNCCN,CCO\n", AmbiguousTable, "'smiles_a', 'smiles_b'"),
        (Smiles, "smiles,SMILES\nNCCN,CCO\n", AmbiguousTable, "'smiles', 'SMILES'"),
        (Smiles, "NCCN,CCO\nNCCO,CCN\n", AmbiguousTable, "'column_1', 'column_2'"),
        (Smiles, "name;price\nwater;1\n", InvalidTable, "'name', 'price'"),
        (Smiles, "id,formula\n1,CO\n", InvalidTable, "no column of SMILES"),
        (Formula, "smiles\nNCCN\nNCCO\n", InvalidTable, "no column of formulas"),
        (Formula, "id,target,precursor\n1,BaTiO3,TiO2\n2,LiCoO2,CoO\n", AmbiguousTable, "'target'"),
        (Formula, "Fe2O3,1\nTiO2,1\n", AmbiguousTable, "decimal commas"),
        (Smiles, "N\0C\0C\0N\0\n\0", InvalidTable, "UTF-16"),
    ] {
        assert_refused(read_with(text, &options(subject)), code, cause);
    }
}

#[test]
fn options_name_the_columns() {
    let text = "Order\nkey,A,B,Difficulty\nk,NCCN,CCO,0\n";
    let named = |column: &str, id: &str| {
        let (column, id_column) = (Some(column.into()), Some(id.into()));
        ReadOptions { column, id_column, ..options(Smiles) }
    };
    let table = read_with(text, &named("b", "KEY")).unwrap();
    assert_eq!(
        (&*table.inputs(), table.id(), table.layout.difficulty),
        ("CCO", Some("key"), Some(3))
    );
    assert_eq!(read_with("NCCN,CCO,1\nCC,CCN,2\n", &named("2", "3")).unwrap().inputs(), "CCO|CCN");
    assert_refused(read_with(text, &named("c", "key")), InvalidTable, "no column 'c' among 'key'");
    let roles = read_with("smiles,role\nO=CCC=O,aldehyde\n", &named("aldehyde", "role"));
    assert_refused(roles, InvalidTable, "no column 'aldehyde'");
    assert_refused(read_with(text, &named("a", "lot")), InvalidTable, "no column 'lot'");
}

#[test]
fn the_likeliest_id_column_is_taken() {
    for (header, id) in [
        ("name,ID", Some("ID")),
        ("name,material_id", Some("material_id")),
        ("No.,Cat. No.", Some("Cat. No.")),
        ("acid,Product Name", Some("Product Name")),
        ("valid,atomic number", None),
    ] {
        assert_eq!(read(Formula, format!("formula,{header}\nKCl,a,b\n")).id(), id);
    }
}

#[test]
fn text_far_down_a_file_is_kept() {
    let rows = "NCCN,x,\n".repeat(30_000);
    let text = format!("smiles,name,\n{rows}NCCO,éthanolamine déshydratée,réservé\n");
    let table = read(Smiles, encoding_rs::WINDOWS_1252.encode(&text).0);
    assert_eq!(table.cells()[30_000], ["NCCO", "éthanolamine déshydratée", "réservé"]);
    for (encoding, name) in [
        (encoding_rs::SHIFT_JIS, "エチレンジアミン、特級の試薬です"),
        (encoding_rs::WINDOWS_1251, "этилендиамин чистый"),
    ] {
        let text = format!("smiles,name\nNCCN,{name}\n");
        assert_eq!(read(Smiles, encoding.encode(&text).0).cells(), [["NCCN", name]]);
    }
}

#[test]
fn a_stray_byte_is_named_by_its_line_and_garbles_no_other_text() {
    for filler in [0, 30_000] {
        let rows = "KCl,x\n".repeat(filler);
        let bytes =
            [format!("formula,note\nMgO,900 °C\n{rows}").as_bytes(), b"ZnO,800 \xb0C"].concat();
        let table = read(Formula, bytes);
        assert_eq!(table.cells()[0], ["MgO", "900 °C"]);
        assert!(table.warnings[0].detail.contains(&format!("line {}:", filler + 3)));
    }
    assert_eq!(read(Formula, b"formula,note\nZnO,800 \xb0C").warnings, []);
}

#[test]
fn quotes_that_enclose_no_cell_are_text() {
    let table =
        read(Smiles, "smiles, a, b\nNCCN, \"x, y\" , 5\" tube\nNCCO, \"pure\" grade, \"\"\n");
    assert_eq!(table.cells(), [["NCCN", "x, y", "5\" tube"], ["NCCO", "\"pure\" grade", ""]]);
    let note = "a long note\n".repeat(40_000);
    assert_eq!(read(Smiles, format!("smiles,note\nNCCN,\"{note}\"")).cells(), [["NCCN", &note]]);
    assert_eq!(read(Smiles, "SMILES string\nNCCN\n").layout.columns, ["SMILES string"]);
}

#[test]
fn a_difficulty_is_the_user_s_unless_it_stands_among_our_results() {
    for (header, expected) in [
        ("smiles,difficulty,easy", Some(1)),
        ("smiles,synthscore_smiles,difficulty", None),
        ("smiles,difficulty,model", None),
        ("rank,difficulty,amine_smiles,amine_difficulty,aldehyde_smiles,aldehyde_difficulty", None),
        ("smiles,difficulty,raw,easy,aldehydes", None),
        ("role,smiles,ids,difficulty,mass,pairs,best_rank", None),
        ("smiles,difficulty,synthscore_smiles,synthscore_difficulty,raw,easy,error_code", Some(1)),
        ("smiles,difficulty,raw,easy,error_code,synthscore_difficulty,synthscore_raw", None),
    ] {
        assert_eq!(read(Smiles, header).layout.difficulty, expected, "{header}");
    }
}

#[test]
fn numbers_take_a_decimal_point_or_comma() {
    let numbers = [" 0.25", "0,25", "2.5e-1", "−1", "NaN", "inf", "1,2.5", ""].map(parse_number);
    assert_eq!(numbers, [Some(0.25), Some(0.25), Some(0.25), Some(-1.0), None, None, None, None]);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_well_formed_table_keeps_its_text(
        rows in prop::collection::vec(["[a-z0-9\",;\t\r\n é|]{0,8}"; 2], 1..8),
        separator in prop::sample::select(&b",;\t|"[..]),
        ending in prop::sample::select(vec![csv::Terminator::CRLF, csv::Terminator::Any(b'\n')]),
        input in 0..3usize,
    ) {
        let with_input = |cells: [&str; 2], text: &str| {
            let mut cells = cells.map(str::to_owned).to_vec();
            cells.insert(input, text.to_owned());
            cells
        };
        let rows: Vec<_> = rows.iter().map(|[a, b]| with_input([a, b], "NCCN")).collect();
        let mut writer = csv::WriterBuilder::new().delimiter(separator).terminator(ending).from_writer(vec![]);
        writer.write_record(with_input(["a", "b"], "Smiles")).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let table = read(Smiles, writer.into_inner().unwrap());
        prop_assert_eq!(table.cells(), rows);
    }
}
