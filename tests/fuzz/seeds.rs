//! Small, mostly valid inputs for each target to start from.

use std::{
    fs,
    io::{Cursor, Read},
    path::Path,
};

use rand::SeedableRng;
use rust_xlsxwriter::{Format, Workbook};
use serde_json::{Value, json};
use synthscore_cage::Structure;
use synthscore_chem::{
    formula,
    molecule::{DESCRIPTORS, PROFILE},
};
use synthscore_core::{
    ml::{
        artifact,
        card::Card,
        network::{
            Activation::{Identity, Tanh},
            Network,
            set::SetNetwork,
        },
    },
    scoring::composition::{
        describe,
        plus::{catalogue::Catalogue, features},
    },
};

use crate::targets::{MODEL_HEADER, SEPARATOR, WORKBOOK_PARTS};

fn in_repository(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn cases(path: &str) -> Vec<Vec<u8>> {
    let cases = serde_json::Deserializer::from_reader(Cursor::new(in_repository(path)));
    cases.into_iter::<Value>().map(|case| case.unwrap()["input"].as_str().unwrap().into()).collect()
}

pub fn formulas() -> Vec<Vec<u8>> {
    let marked_up = [r"\ce{Fe_{2}O_3}$\cdot$\frac{1}{2}H2O", "Fe<sup>3+</sup><sub>2</sub>O&#51;"];
    [cases("tests/cases/formulas.jsonl"), marked_up.map(Vec::from).into()].concat()
}

pub fn smiles() -> Vec<Vec<u8>> {
    let more = ["NCc1ccccc1 |$;;$,&1:1| name", "NCC(F)C=O\x1e[NX3H2][CX4;!$(C[#8])]~*.[R0,r5]"];
    [cases("tests/cases/smiles.jsonl"), more.map(Vec::from).into()].concat()
}

pub fn tables() -> Vec<Vec<u8>> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/files")).unwrap();
    let more = [
        "formula;made;note\nKCl;1;\"two\nlines\"\nNaCl7;0;\n",
        "{\"smiles\": \"NCCN\", \"easy\": true}\n{\"id\": [1], \"smiles\": null}\n",
    ];
    files.map(|file| fs::read(file.unwrap().path()).unwrap()).chain(more.map(Vec::from)).collect()
}

pub fn workbooks() -> Vec<Vec<u8>> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["smiles", "price"]).unwrap();
    for (row, code) in (1..).zip(["#,##0.0#;(0)", "d mmm yy h:mm AM/PM", "[h]:mm", "[$€-407]0%"])
    {
        sheet.write(row, 0, "NCCN").unwrap();
        sheet.write_with_format(row, 1, 45_000.675, &Format::new().set_num_format(code)).unwrap();
    }
    let mut archive =
        zip::ZipArchive::new(Cursor::new(workbook.save_to_buffer().unwrap())).unwrap();
    let parts = WORKBOOK_PARTS.map(|name| {
        let mut part = Vec::new();
        archive.by_name(name).unwrap().read_to_end(&mut part).unwrap();
        part
    });
    vec![parts.join(&SEPARATOR)]
}

pub fn structures() -> Vec<Vec<u8>> {
    let cube =
        |corner: u8| [1, 2, 4].map(|bit| if corner & bit == 0 { "3.1" } else { "-3" }).join(" ");
    let xyz: String = (0..8).map(|corner| format!("C {}\n", cube(corner))).collect();
    let xyz = format!("8\na cube\n{xyz}");
    let v2000 = Structure::read(xyz.as_bytes()).unwrap().to_mol("a cube");
    let bonded =
        v2000.replace("  8  0", "  8  1").replace("M  END", "  1  2  1\nM  CHG  1   1  -1\nM  END");
    let v3000 = "\n\n\n  0  0  0     0  0            999 V3000\nM  V30 COUNTS 2 1\nM  V30 BEGIN ATOM\n\
        M  V30 1 C 0 0 2 0 CHG=1\nM  V30 2 D 0 3 -\nM  V30 1 0 MASS=2\nM  V30 END ATOM\n\
        M  V30 BEGIN BOND\nM  V30 1 1 1 2\nM  V30 END BOND\nM  END\n";
    let pdb = "HETATM    1 CL1 AUNL     1       1.000   2.000   3.000  1.00  0.00          CL\n\
        ATOM      2  CA  GLY A   2       5.000   2.000  -3.000\nEND\n";
    [&xyz, &bonded, v3000, pdb].map(Vec::from).into()
}

pub fn crystals() -> Vec<Vec<u8>> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/crystals")).unwrap();
    files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect()
}

/// One tiny model of each kind: in a real one, mutations would hit nothing but weights.
pub fn models() -> Vec<Vec<u8>> {
    fn body(recipe: &str, weights: impl serde::Serialize) -> Vec<u8> {
        let card = json!({"id": "mine", "recipe": recipe, "description": "", "threshold": 0.5,
            "training_data": "", "domain": "", "credit": [], "evaluation": "", "metrics": {},
            "by_threshold": []});
        let card: Card = serde_json::from_value(card).unwrap();
        artifact::encode(&card, &weights).unwrap()[MODEL_HEADER.len() + 32..].into()
    }
    let rng = &mut rand_pcg::Pcg64Mcg::seed_from_u64(0);
    let [hull, plus] =
        [describe::SHAPE, features::SHAPE].map(|shape| SetNetwork::random(shape, &[2], &[2], rng));
    let known =
        ["LaMnO3", "SrMnO3"].map(|text| formula::parse(text).unwrap().composition.reduced());
    // Roots; nodes as a feature, a threshold and the left child; values.
    let nodes: Vec<(u16, u8, u32)> = vec![(3, 0, 1), (0, 255, 1), (0, 255, 2)];
    let (trees, platt) = ((vec![0u32], nodes, vec![0.0f32, 0.2, 0.8]), (4.0, -2.0));
    let regression = (0.1, vec![0.01; DESCRIPTORS], vec![9i32]);
    // The default also reads 34 figures on how familiar the fragments are.
    let part = (&trees, (0.1, vec![0.01; PROFILE + 34], vec![9i32]));
    let adjustment = (1.0, vec![7u32], (0.1, vec![0.01; 2 * DESCRIPTORS], vec![9i32]));
    vec![
        body("mpscore-general", (vec![7u32], [&part; 3], vec![5u64], Some(adjustment))),
        body("synthnn", Network::random(0, 94, &[(3, Tanh), (2, Identity)], rng)),
        body("synthnn-plus", (Catalogue::new(&known, &[]), plus)),
        body("ehull", vec![hull]),
        body("mpscore", ((2u8, 64u16), &trees, platt)),
        body("mpscore-plus", (vec![7u32], &trees, regression, platt)),
        body("sascore", ()),
    ]
}

pub fn matrices() -> Vec<Vec<u8>> {
    let files = [&"0.5\n".repeat(94), "1e-1", "0", "-2", "0", "1 2", "0\n1"];
    vec![files.map(str::as_bytes).join(&SEPARATOR)]
}

pub fn pickles() -> Vec<Vec<u8>> {
    vec![[&b"\x89T\0\x10\0\0"[..], &[0; 4096], b"tb\x89U\x04\0\0\0\0tb"].concat()]
}
