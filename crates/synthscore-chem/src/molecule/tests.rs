use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::Deserialize;

use super::*;
use crate::diagnostic::InputCode;

#[derive(Deserialize)]
struct Case {
    input: String,
    expect: String,
    aldehydes: Option<u32>,
    amines: Option<u32>,
    why: String,
}

fn cases() -> Vec<Case> {
    let lines = include_str!("../../../../tests/cases/smiles.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn parsed(smiles: &str) -> Molecule {
    Molecule::parse(smiles).unwrap_or_else(|error| panic!("{smiles}: {error}"))
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn every_case_reads_as_expected() {
    for case in cases() {
        if case.expect == "error" {
            assert!(Molecule::parse(&case.input).is_err(), "{}", case.why);
            continue;
        }
        let (molecule, expected) = (parsed(&case.input), parsed(&case.expect));
        assert_eq!(molecule.canonical(), strict::canonical(&case.expect).unwrap(), "{}", case.why);
        assert_eq!(molecule.graph_hash(), expected.graph_hash(), "{}", case.why);
        let groups = molecule.groups();
        let found = (Some(groups.aldehydes), Some(groups.amines));
        assert_eq!(found, (case.aldehydes, case.amines), "{}", case.why);
        assert!(!case.why.ends_with("warn") || !molecule.warnings().is_empty(), "{}", case.why);
    }
}

#[test]
fn errors_point_at_their_cause() {
    let faults = [
        ("C..C", 2),
        ("C.", 2),
        ("[C@:]", 4),
        ("  NCC(CN", 5),
        ("NC(C)(C)(C)CN", 1),
        ("\u{feff}NCC=", 4),
        ("NCCN.2HCl", 5),
        ("NCéN", 2),
        ("NCc1#ccccc1", 2),
        ("Cs1CCCCC1", 1),
    ];
    for (smiles, position) in faults {
        assert_eq!(Molecule::parse(smiles).unwrap_err().position, Some(position), "{smiles}");
    }
}

#[test]
fn an_aromatic_bond_needs_an_aromatic_ring() {
    assert!(Molecule::parse("NC:CN").is_err());
    for (written, meant) in [("C1:C:C:C:C:C:1", "c1ccccc1"), ("O=n1ccccc1", "[O-][n+]1ccccc1")] {
        assert_eq!(parsed(written).canonical(), meant);
    }
}

#[test]
fn salts_give_their_compound() {
    let salts = [
        ("CC(=O)O[Na]", "CC(=O)O"),
        ("NCCN.NCCN.OS(=O)(=O)O", "NCCN"),
        ("N[C@@H]1CCCC[C@H]1N.OC(=O)[C@H](O)[C@@H](O)C(=O)O", "N[C@@H]1CCCC[C@H]1N"),
        ("C[N+](C)(C)CCN.[Cl-]", "C[N+](C)(C)CCN"),
        ("C[N+](C)(C)CC(=O)[O-]", "C[N+](C)(C)CC(=O)[O-]"),
        ("[NH3+]CC(=O)[O-]", "NCC(=O)O"),
        ("NCc1cc[nH+]cc1.[Br-]", "NCc1ccncc1"),
    ];
    for (salt, compound) in salts {
        assert_eq!(parsed(salt).canonical(), parsed(compound).canonical(), "{salt}");
    }
    for refused in ["[Na+].[Cl-]", "[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1", "NCCN.O=Cc1ccccc1"] {
        assert!(Molecule::parse(refused).is_err(), "{refused}");
    }
}

#[test]
fn inputs_past_a_limit_are_refused() {
    let paraphenylene = format!("c1cc9ccc1{}c1ccc9cc1", "c1ccc(cc1)".repeat(18));
    let nested = format!("{}C{}", "C(".repeat(600), ")".repeat(600));
    for smiles in
        ["C".repeat(10_001), "C".repeat(1_001), "C1CC1".repeat(300), paraphenylene, nested]
    {
        let error = Molecule::parse(&smiles).unwrap_err();
        assert_eq!(error.code, InputCode::LimitExceeded, "{smiles:.40}");
    }
    assert_eq!(parsed(&"C".repeat(1_000)).atom_count(), 1_000);
    let six_phenylenes = format!("c1cc9ccc1{}c1ccc9cc1", "c1ccc(cc1)".repeat(4));
    assert_eq!(parsed(&six_phenylenes).ring_complexity().bridgeheads, 12);
}

#[test]
fn formula_and_mass_count_hydrogens() {
    let molecule = parsed("[2H]OC(=O)CBr");
    assert_eq!(molecule.element_counts(), [("C", 2), ("H", 3), ("Br", 1), ("O", 2)]);
    assert!((molecule.mass() - 139.954).abs() < 1e-3);
}

#[test]
fn the_stereo_hash_follows_the_isomer_and_not_its_spelling() {
    let isomers: [&[&str]; 5] = [
        &[
            "N[C@@H]1CCCC[C@H]1N",
            "[C@H]1(N)CCCC[C@H]1N",
            "C1CC[C@@]([H])(N)[C@H](N)C1",
            "N[C@TH2H]1CCCC[C@H]1N",
        ],
        &["N[C@H]1CCCC[C@@H]1N", "C1CCC[C@H](N)[C@H]1N"],
        &["N[C@H]1CCCC[C@H]1N", "N[C@@H]1CCCC[C@@H]1N"],
        &["NC1CCCCC1N", "NC1[C@H2]CCCC1N"],
        &[r"C/C=c1/cccc(N)c1=C[C@H](N)O", r"C/C=C1/C=CC=C(N)C1=C[C@H](N)O"],
    ];
    let spellings = || isomers.iter().flat_map(|spellings| spellings.iter().map(|it| parsed(it)));
    for one in spellings() {
        for other in spellings() {
            let is_same = one.canonical() == other.canonical();
            assert_eq!(one.stereo_hash() == other.stereo_hash(), is_same, "{one:?} {other:?}");
        }
    }
}

#[test]
fn patterns_match_the_standardised_structure() {
    let patterns = ["Br", "c[NH2]"].map(|pattern| Smarts::parse(pattern).unwrap());
    assert_eq!(parsed("[NH3+]C1=CC=CC=C1.[Br-]").first_match(&patterns), Ok(Some(1)));
    assert_eq!(parsed("NCc1ccccc1").first_match(&patterns), Ok(None));
    assert!(Smarts::parse("[C").is_err() && Smarts::parse(" ").is_err());
}

#[test]
fn a_search_that_cannot_finish_is_no_miss() {
    let endless = Smarts::parse(&format!("{}[CX2]", "C.".repeat(12))).unwrap();
    let refusal = parsed(&"C".repeat(40)).first_match(&[endless]).unwrap_err();
    assert_eq!(refusal.code, InputCode::LimitExceeded);
}

#[test]
fn ring_complexity_finds_spiro_atoms_and_bridgeheads() {
    let expected = [
        ("C1CCC2(C1)CCCC2", 1, 0, false),
        ("C1CC2CCC1C2", 0, 2, false),
        ("C1C2CC3CC1CC(C2)C3", 0, 4, false),
        ("C1CCC2CCCCC2C1", 0, 0, false),
        ("c1cc2ccc1CCc1ccc(cc1)CC2", 0, 4, true),
        ("C1CCCCCCC1C1CC1", 0, 0, false),
        ("C1CCCCCCCC1C1CC1", 0, 0, true),
    ];
    for (smiles, spiro_atoms, bridgeheads, macrocycle) in expected {
        let expected = RingComplexity { spiro_atoms, bridgeheads, macrocycle };
        assert_eq!(parsed(smiles).ring_complexity(), expected, "{smiles}");
    }
}

#[test]
fn a_familiarity_is_the_tables_each_time() {
    let table = SaScoreTable::built_in().unwrap();
    let molecules = STEMS.iter().filter_map(|smiles| Molecule::parse(smiles).ok());
    let found = molecules.flat_map(|molecule| molecule.environments(2, Hydrogens::Implicit));
    let ids: Vec<_> = found.map(|found| found.id).chain(0..50_000).collect();
    assert!(ids.iter().chain(&ids).all(|&id| familiarity(id) == table.score(id)));
}

#[test]
fn each_fragment_is_a_pattern_that_its_molecule_matches() {
    for smiles in ["NC1CC1c1cc[nH]c1", "[2H]C(=O)C1CC2CC12[N+](=O)[O-]", "ClC#CC1=CC1"] {
        let molecule = parsed(smiles);
        for environment in molecule.environments(3, Hydrogens::Implicit) {
            let smarts = molecule.smarts_of(&[environment]);
            assert_eq!(
                molecule.first_match(&[Smarts::parse(&smarts).unwrap()]),
                Ok(Some(0)),
                "{smarts} in {smiles}"
            );
        }
    }
    let amine = parsed("NCCO");
    let around = |atom| {
        let found = amine.environments(1, Hydrogens::Implicit);
        found.into_iter().find(|found| (found.atom, found.radius) == (atom, 1)).unwrap()
    };
    assert_eq!(amine.smarts_of(&[around(0)]), "[NH2][CH2]");
    assert_eq!(amine.atoms_of(&around(2)), [1, 2, 3]);
}

#[test]
fn groups_are_exchanged_and_the_rest_is_kept() {
    let family = |core: &str| {
        let groups = ["N", "C=O", "C(=O)O", "O", "F", "Cl", "Br", "I"];
        groups.map(|group| parsed(&core.replace('X', group)).canonical())
    };
    for core in
        ["c1(X)cc(X)cc(C(F)(F)F)c1", "[C@@H]1(X)CCCC[C@H]1X", "C(X)/C=C/CC(N)=O", "C(/X)=C/C"]
    {
        let family = family(core);
        for member in &family {
            let others: Vec<_> = family.iter().filter(|other| *other != member).cloned().collect();
            assert_eq!(parsed(member).exchange_groups(), others, "{member}");
        }
    }
    assert_eq!(parsed("NCCCO").exchange_groups().len(), 8);
    assert!(parsed("CC(=O)OC").exchange_groups().is_empty());
}

#[test]
fn a_drawing_has_wedges_and_shades() {
    let molecule = parsed("C[C@H](N)CN");
    let svg = molecule.svg(&[0.0, 0.0, 0.2, 0.0, -0.2]).unwrap();
    assert!(svg.contains("#e63a1e") && svg.contains("#1e78e6"));
    let mirrored = parsed("C[C@@H](N)CN").svg(&[]).unwrap();
    assert_ne!(molecule.svg(&[]).unwrap(), mirrored);
    assert!(molecule.svg(&[1.0]).is_err() && parsed(&"C".repeat(300)).svg(&[]).is_err());
}

const STEMS: [&str; 14] = [
    "O=Cc1cc(C=O)cc(C=O)c1",
    "NCC1=CC=C2C=CC=CC2=C1",
    "O=c1[nH]c(=O)c2[nH]cnc2[nH]1",
    "c1ccc2c(c1)oc1ccsc12",
    "C1=CC2=CC=CC=CC2=C1",
    "O=C1C=CC(=O)C=C1",
    "c1cc2ccc1o2",
    "C1=CC2=CC=C1S2",
    "N[C@@H]1CC2CCC1C2",
    "[O-][n+]1ccn2cccc2c1",
    "c1ccc2c(c1)-c1ccccc1-2",
    "CS(=O)(=O)N1C=CN=C1P(=O)(O)O",
    "c1cc2ccc3cccc4ccc(c1)c2c34",
    "C=C1OC(=S)N=N1",
];
const TOKENS: [&str; 32] = [
    "", "", "C", "c", "N", "n", "O", "o", "S", "s", "P", "B", "Cl", "[nH]", "[n+]", "[N+]", "[O-]",
    "[N-]", "[CH]", "[Si]", "[2H]", "=", "#", "-", ":", "/", "(=O)", "(C)", "(=C)", "(=N)", "[H]",
    ".",
];

/// Centres, and atoms that only stereo marks or a lone pair make into one.
const BRANCHED: [&str; 10] = [
    "C[C@H](O)C(O)[C@@H](C)O",
    "C[C@H](O)C(O)[C@H](C)O",
    r"C/C=C/C(N)/C=C\C",
    "N[C@H]1CC[C@@H](N)CC1",
    "CC(C)C1CCC(C)CC1O",
    "C1C2CC3CC1CC(C2)C3",
    "CC1CN2CCC1CC2",
    "CCS(=O)C(C)N1CC1C",
    "OC(c1ccccc1)C1=CC=CCC1",
    "CCCCCCC(C)CCCCCCC",
];

/// Ring systems with a few tokens changed, and perhaps one more bond between any two places.
fn mutants() -> impl Strategy<Value = String> {
    mutants_of(&STEMS)
}

fn mutants_of(stems: &'static [&'static str]) -> impl Strategy<Value = String> {
    let edit = (0..64usize, 0..2usize, prop::sample::select(&TOKENS[..]));
    let edits = prop::collection::vec(edit, 0..4);
    let bridge = prop::option::weighted(0.3, [0..64usize, 0..64usize]);
    (prop::sample::select(stems), edits, bridge).prop_map(|(stem, edits, bridge)| {
        let mut smiles = stem.to_owned();
        let bridge = bridge.into_iter().flatten().map(|at| (at, 0, "9"));
        for (at, removed, token) in edits.into_iter().chain(bridge) {
            let at = at % smiles.len();
            smiles.replace_range(at..at + removed, token);
        }
        smiles
    })
}

fn sorted_bonds(graph: &Graph) -> Vec<(u16, u16, graph::Order, bool)> {
    let ordered = |bond: &graph::Bond| {
        let [a, b] = bond.ends;
        (a.min(b), a.max(b), bond.order, bond.in_ring)
    };
    let mut bonds: Vec<_> = graph.bonds.iter().map(ordered).collect();
    bonds.sort_unstable();
    bonds
}

fn fingerprint(molecule: &Molecule) -> Vec<(u32, u8)> {
    let found = molecule.environments(4, Hydrogens::Added);
    let mut ids: Vec<_> = found.iter().map(|found| (found.id, found.count)).collect();
    ids.sort_unstable();
    ids
}

proptest! {
    #![proptest_config(seeded(60_000))]
    #[test]
    fn the_fast_route_equals_the_strict_one(smiles in mutants()) {
        if let Ok(structure) = structure::Structure::read(&smiles) {
            let (strict, _) = strict::perceive(&smiles, &structure.positions).unwrap();
            prop_assert!(structure.graph.atoms == strict.atoms);
            prop_assert_eq!(sorted_bonds(&structure.graph), sorted_bonds(&strict));
        }
    }
}

proptest! {
    #![proptest_config(seeded(5_000))]
    #[test]
    fn any_spelling_is_the_same_molecule(smiles in mutants(), seed in 1..1000u32) {
        if let Ok(molecule) = Molecule::parse(&smiles) {
            let written = strict::unsanitised(molecule.smiles()).unwrap();
            let spellings = chematic_smiles::rdkit_random_smiles(&written, 1, seed, &Default::default());
            let other = parsed(&spellings.unwrap()[0]);
            prop_assert_eq!(other.graph_hash(), molecule.graph_hash());
            prop_assert_eq!(fingerprint(&other), fingerprint(&molecule));
            prop_assert_eq!(other.ring_complexity(), molecule.ring_complexity());
            prop_assert_eq!(other.stereocentres(), molecule.stereocentres());
            let described = |of: &Molecule| of.descriptors(&of.environments(2, Hydrogens::Implicit));
            prop_assert_eq!(described(&other), described(&molecule));
        }
    }

    #[test]
    fn the_fast_count_of_centres_equals_the_strict_one(smiles in mutants_of(&BRANCHED)) {
        if let Ok(molecule) = Molecule::parse(&smiles) {
            prop_assert_eq!(Some(molecule.stereocentres()), strict::stereocentres(molecule.smiles()));
        }
    }

    #[test]
    fn no_text_panics(text in r"[CNOcnos12%()\[\]=#.+@/\\H:|$ é\u{200b}-]{0,14}") {
        if let Err(InputError { position: Some(position), .. }) = Molecule::parse(&text) {
            prop_assert!(position <= text.chars().count());
        }
    }
}
