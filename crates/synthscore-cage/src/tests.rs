//! Whole builds, on cages small enough to take a moment each.

use std::cell::Cell;

use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::geometry::Vec3;

use super::*;
use crate::error::KeepGoing;

const TRIALDEHYDE: &str = "O=Cc1cc(C=O)cc(C=O)c1";
const DIALDEHYDE: &str = "O=Cc1cccc(C=O)c1";
const TRIAMINE: &str = "NCCN(CCN)CCN";

fn request<'a>(aldehyde: &'a str, amine: &'a str, topology: Option<Topology>) -> CageRequest<'a> {
    let topology = topology.map(TopologyChoice::from);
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
    assert!(report.converged && report.cavity_spread < 0.1, "{report:?}");
    assert_eq!((report.force_field, warnings(&cage)), (FieldKind::Mmff94, vec![]));

    let saved = Structure::read(cage.structure.to_mol("CC3").as_bytes()).unwrap();
    let measured = pores(&saved).unwrap();
    assert!((measured.pore_diameter - report.cavity_diameter).abs() < 0.001);
    let gaps = measured.windows.iter().zip(&report.windows).map(|(a, b)| (a - b).abs());
    assert_eq!(gaps.filter(|&gap| gap < 0.02).count(), 4);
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
fn mirror_images_give_one_cage_mirrored() {
    let [left, right] = ["C[C@H](N)CCN", "C[C@@H](N)CCN"].map(|amine| small("O=CC(C=O)C=O", amine));
    assert_eq!(left.report.isomer.amine, "C[C@H](N)CCN");
    assert_eq!(right.report.isomer.amine, "C[C@@H](N)CCN");
    assert_eq!(left.report, CageReport { isomer: left.report.isomer.clone(), ..right.report });
    for first in 0..left.structure.positions().len() - 3 {
        let [a, b] = [&left.structure, &right.structure].map(|structure| {
            Vec3::volume([0, 1, 2, 3].map(|next| structure.positions()[first + next]))
        });
        assert!((a + b).abs() < 0.05, "{a} and {b} at atom {first}");
    }
}

#[test]
fn a_floppy_cage_collapses_and_does_not_claim_one_shape() {
    let report = build(&request(TRIALDEHYDE, "NCCCCCCCN", None), &|| true).unwrap().report;
    assert_eq!((report.label, report.converged), (Label::Collapsed, false));
    assert!(report.cavity_spread > 0.5, "{report:?}");
}

#[test]
fn auto_lists_every_topology_that_fits_and_returns_the_first() {
    let auto = CageRequest {
        topology: Some(TopologyChoice::Auto),
        ..request("O=CC=O", "NCC(CN)(CN)CN", None)
    };
    let mut report = build(&auto, &|| true).unwrap().report;
    assert_eq!(report.warnings.pop().unwrap().code, "topology_open");
    let [first, second] = &report.alternatives[..] else { panic!("{report:?}") };
    assert_eq!(first.topology, report.topology);
    assert!(second.topology != first.topology && first.free_energy.unwrap() < 0.5);
    let named = build(&CageRequest { topology: Some(first.topology.into()), ..auto }, &|| true);
    assert_eq!(named.unwrap().report, CageReport { alternatives: Vec::new(), ..report });
}

#[test]
fn every_topology_joins_all_its_groups_and_a_unit_has_its_share_of_the_energy() {
    use block::{BuildingBlock, Role};
    use field::{ForceField, to_points};
    use rand::SeedableRng;
    use synthscore_chem::geometry::Terms;

    let random = &mut rand_pcg::Pcg64Mcg::seed_from_u64(0);
    let block = |smiles, role| BuildingBlock::new(smiles, role, KeepGoing(&|| true)).unwrap();
    let aldehydes = ["O=CC=O", TRIALDEHYDE].map(|smiles| block(smiles, Role::Aldehyde));
    let amines = [TRIAMINE, "NCc1cc(CN)c(CN)cc1CN"]
        .map(|smiles| block(smiles, Role::Amine { aromatic: false }));
    for topology in Topology::ALL {
        let [more, fewer] = topology.layout().groups();
        let (aldehyde, amine) = (&aldehydes[fewer - 2], &amines[more - 3]);
        let blocks = topology.blocks(fewer as u32, more as u32).unwrap();
        let assembly = assembly::Assembly::new(topology, aldehyde, amine);
        let atoms = blocks.aldehydes * aldehyde.graph.atoms.len() as u32
            + blocks.amines * amine.graph.atoms.len() as u32;
        assert_eq!(assembly.graph.atoms.len() as u32, atoms - 3 * blocks.imines);
        assert_eq!(assembly.imines.len() as u32, blocks.imines);
        assert!(assembly.groups[0].order() >= 4, "{topology}");

        let placed = assembly.starting_positions(random);
        let terms = Terms::new(&assembly.graph, &placed).unwrap();
        for group in &assembly.groups {
            let symmetry = assembly.symmetry(group, assembly.draw_turns(random));
            let mut field = ForceField::of_unit(&symmetry, &terms, &Default::default());
            let mut unit = symmetry.unit_of(&to_points(&placed));
            quench::quench(&mut field, &mut unit, quench::Tolerance::ROUGH, KeepGoing(&|| true))
                .unwrap();
            let whole = ForceField::new(placed.len(), &terms).energy(&symmetry.whole(&unit));
            let from_unit = field.energy(&unit) * group.order() as f64;
            assert!(
                (from_unit - whole).abs() < 0.1 + 1e-3 * whole.abs(),
                "{topology}: {from_unit} for {whole}"
            );
        }
    }
}
