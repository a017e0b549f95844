use super::*;
use crate::mol2;
use crate::molecule::Molecule;

macro_rules! case {
    ($name:literal) => {
        include_str!(concat!("../../../../tests/cases/structures/", $name))
    };
}

fn records(file: &str) -> impl Iterator<Item = &str> {
    file.split_terminator("$$$$\n")
}

fn identity(smiles: &str) -> String {
    Molecule::parse(smiles).unwrap_or_else(|error| panic!("{smiles}: {error}")).identity()
}

#[track_caller]
fn assert_reads(file: &str, expected: &[&str]) {
    let read = records(file).map(|record| identity(&Molfile::split(record).smiles().unwrap()));
    assert_eq!(
        Vec::from_iter(read),
        Vec::from_iter(expected.iter().map(|smiles| identity(smiles)))
    );
}

fn refusal(record: &str) -> InputError {
    Molfile::split(record).smiles().unwrap_err()
}

/// Toluene, with these lines about its methyl group, atom 1.
fn toluene(properties: &str) -> String {
    records(case!("atom_aliases.sdf")).next().unwrap().replace("A    1\nNH2", properties)
}

/// The same in V3000 for trans-cyclohexane-1,2-diamine, whose atom 1 is a nitrogen.
fn diamine(entries: &[&str]) -> String {
    let entries: String = entries.iter().flat_map(|entry| ["M  V30 ", entry, "\n"]).collect();
    let record = records(case!("stereo_groups.sdf")).next().unwrap();
    let groups = format!("COUNTS 8 8 {}", usize::from(entries.contains("SGROUP")));
    record
        .replace("M  V30 END CTAB", &(entries + "M  V30 END CTAB"))
        .replace("COUNTS 8 8 0", &groups)
}

#[test]
fn the_listed_files_are_read() {
    let trans = "N[C@@H]1CCCC[C@H]1N";
    let (racemate, either) = (format!("{trans} |&1:1,6|"), format!("{trans} |o1:1,6|"));
    assert_reads(case!("stereo_groups.sdf"), &[trans, &racemate, &either, "O=Cc1cc(C=O)cc(C=O)c1"]);
    let aliases = ["Nc1ccccc1", "Oc1ccccc1", "Clc1ccccc1", "CC(=O)Nc1ccccc1"];
    assert_reads(case!("atom_aliases.sdf"), &aliases);
    assert_reads(case!("wavy_bonds.sdf"), &["CCC(C)(N)CN", "CC(N)CN"]);
    assert_reads(case!("implicit_h.sdf"), &["O=Cc1ccc[nH]1", "NCCc1c[nH]cn1"]);
    assert_reads(case!("no_version.mol"), &["NCCN"]);
    let codes = records(case!("link_node.sdf")).map(|record| refusal(record).code);
    assert_eq!(Vec::from_iter(codes), [InputCode::NotACompound; 2]);
}

#[test]
fn a_molfile_is_known_at_any_age() {
    let oldest = case!("no_version.mol").replace("0999", "0  0");
    assert!(is_molfile(&oldest) && !is_molfile("  1  2  3\n  4  5  6\n"));
    assert_reads(&format!("\n\n{oldest}"), &["NCCN"]);
    assert_eq!(oldest.lines().filter(|line| is_counts_line(line)).count(), 0);
    assert_eq!(case!("no_version.mol").lines().filter(|line| is_counts_line(line)).count(), 1);
}

#[test]
fn labels_are_drawn_out() {
    for (label, group) in [
        ("H2N", "N"),
        ("NH3+", "N"),
        ("MeO", "CO"),
        ("OCF3", "FC(F)(F)O"),
        ("NHBoc", "CC(C)(C)OC(=O)N"),
        ("CO2H", "OC(=O)"),
        ("EtOOC", "CCOC(=O)"),
        ("CH2NH2", "NC"),
        ("CHO", "O=C"),
        ("NO2", "[O-][N+](=O)"),
        ("N3", "[N-]=[N+]=N"),
        ("OTBS", "CC(C)(C)[Si](C)(C)O"),
        ("CH3", "C"),
        ("C12", "C"),
    ] {
        let expected = format!("{group}c1ccccc1");
        assert_reads(&toluene(&format!("A    1\n{label}")), &[&expected]);
        let abbreviated = format!("M  STY  1   1 SUP\nM  SAL   1  1   1\nM  SMT   1 {label}");
        assert_reads(&toluene(&abbreviated), &[&expected]);
    }
    let sgroup = ["BEGIN SGROUP", "1 SUP 1 ATOMS=(1 1) LA-", "BEL=\"OMe\"", "END SGROUP"];
    assert_reads(&diamine(&sgroup), &["CO[C@@H]1CCCC[C@H]1N"]);
}

#[test]
fn a_label_makes_a_centre_of_the_atom_beside_it() {
    let record = records(case!("wavy_bonds.sdf")).next().unwrap().replace("  1  4\n", "  1  0\n");
    let drawn = Molfile::split(&record).smiles().unwrap();
    let labelled =
        record.replace(" N ", " C ").replace("M  END", "A    5\nNH2\nA    7\nNH2\nM  END");
    assert!(drawn.contains('@'));
    assert_reads(&labelled, &[&drawn]);
}

#[test]
fn hydrogens_are_read_from_every_kind_of_record() {
    let pyrrole = records(case!("implicit_h.sdf")).next().unwrap();
    let (atoms, _) = pyrrole.split_once("M  STY").unwrap();
    assert_reads(&format!("{atoms}M  HYD  1   7   1\nM  END\n"), &["O=Cc1ccc[nH]1"]);
    assert_reads(&toluene("M  RAD  1   1   1"), &["[CH]c1ccccc1"]);
    let entry = "1 DAT 0 ATOMS=(1 1) FIELDNAME=MRV_IMPLICIT_H FIELDDATA=IMPL_H1";
    assert_reads(&diamine(&["BEGIN SGROUP", entry, "END SGROUP"]), &["[NH][C@@H]1CCCC[C@H]1N"]);
}

#[test]
fn a_drawing_of_many_compounds_is_refused() {
    for (record, cause) in [
        (toluene("A    1\nR1"), "'R1'"),
        (toluene("A    1\nAr"), "'Ar'"),
        (toluene("A    1\nC6H13"), "'C6H13'"),
        (toluene("A    1\nNCS"), "'NCS'"),
        (toluene("A    2\nOMe"), "'OMe'"),
        (toluene("M  APO  1   1   1"), "attachment point"),
        (toluene("M  ALS   1  2 F C   N   "), "list of elements"),
        (toluene("M  STY  1   1 SRU"), "polymer"),
        (diamine(&["BEGIN SGROUP", "1 SRU 1 ATOMS=(1 1)", "END SGROUP"]), "polymer"),
    ] {
        let error = refusal(&record);
        assert!(error.code == InputCode::NotACompound && error.detail.contains(cause), "{error}");
    }
}

#[test]
fn mol2_is_read_unless_it_leaves_the_compound_open() {
    let record = case!("diamine.mol2");
    assert_eq!((mol2::title(record), &*mol2::smiles(record).unwrap()), ("ethylenediamine", "NCCN"));
    assert_eq!(mol2::geometry(record).unwrap().0.bonds.len(), 11);
    assert!(mol2::smiles(&record.replace("C.3", "ca ")).unwrap_err().detail.contains("SYBYL"));
    let bare: String = record.split_inclusive('\n').filter(|line| !line.contains(" H ")).collect();
    assert!(mol2::smiles(&bare).unwrap_err().detail.contains("no hydrogens"));
}

#[test]
fn no_damage_to_a_record_panics() {
    let sgroup = ["BEGIN SGROUP", "1 SUP 1 ATOMS=(1 1) LABEL=OMe", "END SGROUP"];
    let pyrrole = records(case!("implicit_h.sdf")).next().unwrap();
    for text in [&toluene("A    1\nOMe"), &diamine(&sgroup), pyrrole, case!("diamine.mol2")] {
        for at in 0..text.len() {
            for insert in ["", "é", "9", "\n"] {
                let damaged = format!("{}{insert}{}", &text[..at], &text[at + 1..]);
                let read = match text.starts_with('@') {
                    true => mol2::smiles(&damaged),
                    false => Molfile::split(&damaged).smiles(),
                };
                assert!(read.is_err() || read.is_ok_and(|smiles| smiles.is_ascii()));
            }
        }
    }
}
