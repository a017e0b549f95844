use synthscore_chem::geometry::{Atom, Element, Embedder};
use synthscore_chem::molecule::Molecule;

use super::*;

const XYZ: &str =
    "4\nformyl chloride\nC 0.0 0.0 0.1\nO 1.2 0.0 0.0\nCl -1.0 1.4 0.0\nH -0.5 -1.0 0.0\n";

const MOL: &str = "formyl chloride
  editor            3D

  4  3  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.1000 C   0  0
    1.2000    0.0000    0.0000 O   0  0
   -1.0000    1.4000    0.0000 Cl  0  0
   -0.5000   -1.0000    0.0000 H   0  0
  1  2  2  0
  1  3  1  0
  1  4  1  0
M  END
";

const V3000: &str = "


  0  0  0     0  0            999 V3000
M  V30 BEGIN CTAB
M  V30 COUNTS 4 1 0 0 0
M  V30 BEGIN ATOM
M  V30 10 C 0 0 0.1 0
M  V30 20 O 1.2 0 -
M  V30 0 0 CFG=0
M  V30 30 Cl -1 1.4 0 0
M  V30 40 H -0.5 -1 0 0
M  V30 END ATOM
M  V30 BEGIN BOND
M  V30 1 2 10 20
M  V30 END BOND
M  V30 END CTAB
M  END
";

const PDB: &str = "\
COMPND    formyl chloride
HETATM    1  C1  UNL     1       0.000   0.000   0.100  1.00  0.00           C
HETATM    2  O1  UNL     1       1.200   0.000   0.000  1.00  0.00           O
HETATM    3 CL1  UNL     1      -1.000   1.400   0.000  1.00  0.00          CL
HETATM    4 HG11 UNL     1      -0.500  -1.000   0.000  1.00  0.00           H
END
";

fn read(text: &str) -> Result<Structure, InputError> {
    Structure::read(text.as_bytes())
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[track_caller]
fn assert_is_formyl_chloride(file: &[u8]) {
    let text = String::from_utf8_lossy(file);
    let structure = Structure::read(file).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let symbols: Vec<_> = structure.graph.atoms.iter().map(|atom| atom.element.symbol()).collect();
    assert_eq!(symbols, ["C", "O", "Cl", "H"], "{text}");
    let positions = [[0.0, 0.0, 0.1], [1.2, 0.0, 0.0], [-1.0, 1.4, 0.0], [-0.5, -1.0, 0.0]];
    assert_eq!(structure.positions, positions.map(Vec3), "{text}");
}

#[test]
fn every_format_reads_however_it_was_saved() {
    for text in [XYZ, MOL, V3000, PDB] {
        for saved in [
            text.to_owned(),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            format!("\n\n{text}\n\n"),
            text.trim().to_owned(),
            text.to_uppercase(),
            text.replace(' ', "\u{a0}"),
            text.replace(" O ", " o ").replace("Cl", "cl").replace("CL", "cl"),
            text.repeat(2),
            each_line(text, |line| format!("{line}  ")),
        ] {
            assert_is_formyl_chloride(saved.as_bytes());
        }
        let utf16 = format!("\u{feff}{text}");
        let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_is_formyl_chloride(&utf16);
        let titled = text.replace("formyl", "5 Å, Müller's");
        assert_is_formyl_chloride(&encoding_rs::WINDOWS_1252.encode(&titled).0);
    }
}

#[test]
fn xyz_takes_numbers_labels_exponents_and_extra_columns() {
    for text in [
        "4\n\n6 0 0 1e-1\n8 1.2D+00 0 0\n17 -1 1.4 0\n1 -.5 -1 0\n",
        " 4 atoms\n12\nC1\t0\t0\t0.1\t-0.3\nO_2 +1.2 0 0 a b\nCL3 -1 1.4 0\nh4 -0.5 -1 0\nEnergy -3\n",
        "4\nC 0 0 0.1\nO 1.2 0 0\nCl -1 1.4 0\nH -0.5 -1 0\n",
    ] {
        assert_is_formyl_chloride(text.as_bytes());
    }
}

#[test]
fn extended_xyz_takes_the_columns_that_its_title_names() {
    let atoms = ["9 9 C 0 0 0.1", "9 9 O 1.2 0 0", "9 9 Cl -1 1.4 0", "9 9 H -0.5 -1 0"].join("\n");
    for title in [
        "Properties=spin:R:2:species:S:1:pos:R:3",
        r#"Lattice="9 0 0 0 9 0 0 0 9" properties = "id:I:1:q:R:1:species:S:1:pos:R:3" pbc="F F F""#,
    ] {
        assert_is_formyl_chloride(format!("4\n{title}\n{atoms}\n").as_bytes());
    }
    let error = read(&format!("4\nProperties=id:I:2:species:S:1:forces:R:3\n{atoms}")).unwrap_err();
    assert!(error.detail.contains("'pos'"), "{error}");
}

#[test]
fn a_second_structure_is_noticed() {
    let mol2 = include_str!("../../../../tests/cases/structures/diamine.mol2");
    for text in [XYZ, MOL, &format!("{V3000}$$$$\n"), PDB, mol2] {
        let (once, twice) = (read(text).unwrap(), read(&text.repeat(2)).unwrap());
        assert!(!once.is_first_of_several && twice.is_first_of_several, "{text}");
        assert_eq!(once.positions, twice.positions);
    }
}

#[test]
fn radicals_and_charges_are_written() {
    for tail in [1, 400] {
        let smiles = format!("[O]N(C)C[CH]C[N+](C)(C)C{}", "C".repeat(tail));
        let graph = Embedder::new(&smiles).unwrap().graph().clone();
        let positions: Vec<_> =
            (0..graph.atoms.len()).map(|i| Vec3([i as f64, 0.0, 1.0])).collect();
        let structure = Structure::as_saved(graph, &positions);
        let molfile = structure.to_mol("");
        assert_eq!(molfile.contains("V3000"), tail > 1);
        let written = Molecule::parse(&sdf::Molfile::split(&molfile).smiles().unwrap()).unwrap();
        assert_eq!(written.graph_hash(), Molecule::parse(&smiles).unwrap().graph_hash());
        let xyz = read(&molfile).unwrap().to_xyz("cage");
        assert_eq!(xyz.lines().nth(1), Some("cage charge=1 unpaired_electrons=2"));
    }
}

#[test]
fn pdb_takes_elements_from_names_and_keeps_one_location() {
    let bare = each_line(PDB, |line| line[..line.len().min(54)].to_owned());
    assert_is_formyl_chloride(bare.as_bytes());
    let second = "HETATM    5 HG11BUNL     1      -0.600  -1.000   0.000\nEND";
    assert_is_formyl_chloride(bare.replace("HG11 ", "HG11A").replace("END", second).as_bytes());
    let alpha_carbon = bare.replace(" C1 ", " CA ");
    assert_is_formyl_chloride(alpha_carbon.as_bytes());
}

#[test]
fn molfile_fields_may_touch() {
    let touching = MOL.replace("   -0.5000   -1.0000", "-1000.5000-1001.0000");
    assert_eq!(read(&touching).unwrap().positions[3], Vec3([-1000.5, -1001.0, 0.0]));
}

#[test]
fn errors_name_their_cause() {
    let drawing = MOL.replace("3D", "2D").replace("0.1000", "0.0000");
    for (text, cause) in [
        (" \n", "empty"),
        ("NCCN", "not an XYZ"),
        ("0\n\n", "no atoms"),
        ("99999999999999999999999\n", "at most 5000 atoms"),
        (&XYZ.replacen('4', "6", 1), "after 4 of its 6"),
        (&XYZ.replacen('4', "2", 1), "line 5: there are more atoms"),
        (&XYZ.replace("1.2", "1,2"), "line 4: expected a coordinate"),
        (&XYZ.replace("1.2", "nan"), "line 4: expected a coordinate"),
        (&XYZ.replace("Cl", "Xx"), "line 5: expected an element"),
        (&MOL.replace("  1  4  1", "  1  5  1"), "bond line at line 11"),
        (&MOL.replace("  4  3", "  4  4"), "bond line at line 12"),
        (&V3000.replace("COUNTS 4", "COUNTS 5"), "expected 5 atoms, found 4"),
        (&PDB.replace("HETATM    2", " HETATM    2"), "line 3: expected a record"),
        (&drawing, "flat drawing"),
    ] {
        let detail = read(text).unwrap_err().detail;
        assert!(detail.contains(cause), "{detail}");
    }
    assert!(read(&drawing.replace("2D", "3D")).is_ok());
}

#[test]
fn no_damage_to_a_file_panics() {
    for text in [XYZ, MOL, V3000, PDB] {
        for at in 0..text.len() {
            for insert in ["", "é", "9", "-", "\n", " "] {
                let damaged = format!("{}{insert}{}", &text[..at], &text[at + 1..]);
                for structure in [&damaged, &text[..at]].into_iter().flat_map(read) {
                    assert_eq!(structure.positions.len(), structure.graph.atoms.len());
                }
            }
        }
    }
}

fn chain(atoms: usize) -> Structure {
    let mut graph = Graph { atoms: vec![Atom::new(Element::C); atoms], bonds: Vec::new() };
    graph.bonds.extend((1..atoms).map(|atom| Bond { atoms: [atom - 1, atom], order: 1 }));
    (graph.atoms[1].charge, graph.atoms[2].isotope) = (-1, Some(13));
    let positions: Vec<_> = (0..atoms).map(|i| Vec3([i as f64 / 0.7, -0.1, 1.0 / 3.0])).collect();
    Structure::as_saved(graph, &positions)
}

#[test]
fn written_files_read_back_and_large_molfiles_are_v3000() {
    for (atoms, version) in [(999, "V2000"), (1_000, "V3000")] {
        let structure = chain(atoms);
        let molfile = structure.to_mol(&format!("M  END\n{}", "é".repeat(90)));
        assert!(molfile.lines().nth(3).unwrap().ends_with(version));
        assert!(molfile.lines().all(|line| line.len() <= 80));
        assert_eq!(read(&molfile).unwrap(), structure);
        assert_eq!(read(&structure.to_xyz("a\nb")).unwrap().positions, structure.positions);
    }
}

#[test]
fn text_cannot_end_a_field_or_a_record() {
    let fields = [
        ("id", "A-17"),
        ("empty", " \n"),
        ("a>\n\n$$$$", "one\r\n\r\n$$$$\n> <b>\ntwo"),
        ("price", "$$$$$$$$$"),
        ("purity", ">98%"),
    ];
    let record = Structure::sdf_record(MOL, fields.map(|(name, value)| (name, value.into())));
    let data = record.strip_prefix(MOL).unwrap().strip_suffix("$$$$\n").unwrap();
    assert!(data.starts_with(">  <id>\nA-17\n\n") && !data.contains("$$$$"), "{data}");
    let lines: Vec<_> = data.lines().collect();
    assert_eq!(lines.len(), 4 * 3);
    for [header, value, blank] in lines.as_chunks().0 {
        assert_eq!((header.matches('>').count(), value.starts_with('>'), *blank), (2, false, ""));
    }
    assert_is_formyl_chloride(record.as_bytes());
}
