//! Whole builds, on cages small enough to take a moment each.

use std::cell::Cell;

use synthscore_chem::diagnostic::{InputCode, InputError};

use super::*;
use crate::error::KeepGoing;

const TRIALDEHYDE: &str = "O=Cc1cc(C=O)cc(C=O)c1";
const DIALDEHYDE: &str = "O=Cc1cccc(C=O)c1";
const TRIAMINE: &str = "NCCN(CCN)CCN";

fn request<'a>(aldehyde: &'a str, amine: &'a str, topology: Option<Topology>) -> CageRequest<'a> {
    CageRequest { aldehyde, amine, topology, effort: Effort::Fast, seed: 0 }
}

fn small(aldehyde: &str, amine: &str) -> Cage {
    build(&request(aldehyde, amine, Some(Topology::Tri2Di3)), &|| true).unwrap()
}

fn refusal(aldehyde: &str, amine: &str, topology: Option<Topology>) -> InputError {
    match build(&request(aldehyde, amine, topology), &|| true) {
        Err(CageError::Input(error)) => error,
        other => panic!("{aldehyde} {amine}: {other:?}"),
    }
}

fn warnings(cage: &Cage) -> Vec<&str> {
    cage.report.warnings.iter().map(|warning| &*warning.code).collect()
}

#[test]
fn cc3_is_persistent_with_the_cavity_of_its_crystal() {
    let cage = build(&request(TRIALDEHYDE, "N[C@@H]1CCCC[C@H]1N", None), &|| true).unwrap();
    let report = &cage.report;
    assert_eq!((report.label, report.topology), (Label::Persistent, Topology::Tri4Di6));
    assert_eq!((report.formula.as_str(), report.windows.len()), ("C72H84N12", 4));
    assert!((report.cavity_diameter - 5.47).abs() < 0.3, "{report:?}");
    assert_eq!((report.force_field, warnings(&cage)), (FieldKind::Mmff94, vec![]));

    let saved = Structure::read(cage.structure.to_mol("CC3").as_bytes()).unwrap();
    let measured = pores(&saved).unwrap();
    assert_eq!(
        (measured.pore_diameter, &measured.windows),
        (report.cavity_diameter, &report.windows)
    );
}

#[test]
fn every_spelling_gives_the_same_cage() {
    let cage = small("O=CC(C=O)C=O", "C[C@@H](N)CN");
    let mut salt = small("C(C=O)([CH]=O)C=O", "NC[C@@H]([CH3:7])N.Cl").report;
    assert_eq!(salt.warnings.pop().unwrap().code, "desalted");
    assert_eq!(salt, cage.report);
    assert_eq!(warnings(&cage), ["arrangement_chosen"]);
    assert_eq!(cage.report.isomer.arrangement.split(' ').count(), 3);
}

#[test]
fn open_stereochemistry_is_settled_and_named() {
    let cage = small("O=CC=CC=O", "NCC(N)CN");
    assert_eq!(cage.report.isomer.aldehyde, "O=C/C=C/C=O");
    assert!(warnings(&cage).contains(&"stereo_chosen"));
    assert_eq!(small("O=C/C=C/C=O", "NCC(N)CN").structure, cage.structure);
}

#[test]
fn boron_falls_back_to_uff_and_says_so() {
    let cage = small("O=CCB(CC=O)CC=O", "NCC#CCN");
    assert_eq!((cage.report.force_field, warnings(&cage)), (FieldKind::Uff, vec!["uff"]));
}

#[test]
fn pairs_that_cannot_be_built_say_why() {
    let long = format!("N{}N", "C".repeat(110));
    let boron = "NCB(C)c1ccc(cc1)-c1ccc(cc1)-c1ccc(cc1)-c1ccc(CN)cc1";
    let (cube, tri4_tri4) = (Some(Topology::Tri8Di12), Some(Topology::Tri4Tri4));
    for (aldehyde, amine, topology, code, cause) in [
        ("NCCN", TRIALDEHYDE, None, InputCode::WrongRole, "wrong way round"),
        (DIALDEHYDE, "NCCN", None, InputCode::WrongRole, "2 CHO and the amine 2 NH2"),
        (TRIALDEHYDE, TRIAMINE, cube, InputCode::WrongRole, "Tri8Di12 needs"),
        (TRIALDEHYDE, "NCCN", tri4_tri4, InputCode::WrongRole, "three of each"),
        (TRIALDEHYDE, "NCC(N", None, InputCode::InvalidSmiles, "The amine: "),
        (TRIALDEHYDE, &long, None, InputCode::LimitExceeded, "2052 atoms"),
        (TRIALDEHYDE, boron, cube, InputCode::LimitExceeded, "too many for UFF"),
        (TRIALDEHYDE, "NCc1ccc(CN)[se]1", None, InputCode::UnsupportedElement, "covers Se"),
        (TRIALDEHYDE, "NC[C@]12CC[C@@](CN)(C1)CC2", None, InputCode::CageFailed, "stereochemistry"),
    ] {
        let error = refusal(aldehyde, amine, topology);
        assert!(error.code == code && error.detail.contains(cause), "{error:?}");
    }
}

#[test]
fn a_build_stops_the_first_time_that_it_is_told_to() {
    for allowed in [0, 10, 3_000, 20_000] {
        let asked = Cell::new(0);
        let keep_going = || asked.replace(asked.get() + 1) < allowed;
        let outcome = build(&request(DIALDEHYDE, TRIAMINE, Some(Topology::Tri2Di3)), &keep_going);
        assert_eq!((outcome, asked.get()), (Err(CageError::Stopped), allowed + 1));
    }
}

#[test]
fn every_topology_joins_all_its_groups_and_loses_their_water() {
    use block::{BuildingBlock, Role};
    use rand::SeedableRng;

    use synthscore_chem::molecule::Molecule;

    let block = |smiles, role| {
        BuildingBlock::new(&Molecule::parse(smiles).unwrap(), role, KeepGoing(&|| true)).unwrap()
    };
    let aldehyde = block(TRIALDEHYDE, Role::Aldehyde);
    let amines = ["NCCN", TRIAMINE].map(|smiles| block(smiles, Role::Amine { aromatic: false }));
    for topology in Topology::ALL {
        let amine = &amines[usize::from(topology == Topology::Tri4Tri4)];
        let blocks = topology.blocks(3, amine.sites.len() as u32).unwrap();
        let assembly = assembly::Assembly::new(topology, &aldehyde, amine);
        let atoms = blocks.aldehydes * 18 + blocks.amines * amine.graph.atoms.len() as u32;
        assert_eq!(assembly.graph.atoms.len() as u32, atoms - 3 * blocks.imines);
        assert_eq!(assembly.imines.len() as u32, blocks.imines);
        for start in 0..4 {
            let placed =
                assembly.starting_positions(start, &mut rand_pcg::Pcg64Mcg::seed_from_u64(0));
            let gap = |&[a, b]: &[usize; 2]| (placed[a] - placed[b]).length();
            let widest = assembly.imines.iter().map(gap).fold(0.0, f64::max);
            assert!(widest < 12.0, "{topology} starts with a gap of {widest} Å");
        }
    }
}
