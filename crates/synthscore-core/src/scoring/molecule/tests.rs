use synthscore_chem::molecule::Smarts;

use synthscore_chem::molecule::Molecule;

use super::*;
use crate::{
    ml::artifact::{self, Artifact},
    models,
    scoring::registry::{Model, Weights},
};

const IDS: [&str; 4] = ["mpscore-plus", "mpscore", "sascore", "mpscore-general"];

fn file(id: &str) -> &'static [u8] {
    models::kind(id).and_then(|kind| kind.built_in()).unwrap()
}

pub fn loaded(file: &[u8]) -> MoleculeModel {
    let Weights::Molecule(model) = Model::load(file).unwrap().weights else { unreachable!() };
    *model
}

fn models() -> [MoleculeModel; 4] {
    IDS.map(|id| loaded(file(id)))
}

fn score(model: &MoleculeModel, smiles: &str, include: &[Include]) -> MoleculeScore {
    MoleculeScorer { model, threshold: 0.3, include }.score(&[smiles]).remove(0).unwrap()
}

#[test]
fn a_bad_row_leaves_the_others_in_place() {
    let scorer =
        MoleculeScorer { model: &models()[0], threshold: 0.3, include: &[Include::Canonical] };
    let scores = scorer.score(&["C(N)CN.Cl.Cl", "NCC(", "O=Cc1cc(C=O)cc(C=O)c1"]);
    let [Ok(amine), Err(_), Ok(aldehyde)] = &scores[..] else { panic!("{scores:?}") };
    assert_eq!((amine.smiles.as_str(), amine.canonical.as_deref()), ("C(N)CN", Some("NCCN")));
    assert_eq!((amine.amines, &*amine.warnings[0].code, amine.raw), (2, "desalted", None));
    assert_eq!((aldehyde.aldehydes, aldehyde.easy), (3, true));
}

#[test]
fn every_case_scores_as_the_structure_that_it_stands_for() {
    let models = models();
    for line in include_str!("../../../../../tests/cases/smiles.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let [input, expected] = ["input", "expect"].map(|key| case[key].as_str().unwrap());
        for model in models.iter().filter(|_| expected != "error") {
            let [own, other] = [input, expected].map(|smiles| score(model, smiles, &[]).difficulty);
            assert!(own == other && (0.0..=1.0).contains(&own), "{input}: {own} and {other}");
        }
    }
}

#[test]
fn a_plain_linker_is_easier_than_a_natural_product() {
    let artemisinin = "C[C@@H]1CC[C@H]2[C@@H](C)C(=O)O[C@@H]3O[C@@]4(C)CC[C@@H]1[C@@]23OO4";
    for model in &models() {
        let [linker, product] =
            ["NCc1ccc(CN)cc1", artemisinin].map(|smiles| score(model, smiles, &[]));
        assert!(linker.difficulty + 0.3 < product.difficulty, "{linker:?} and {product:?}");
    }
}

#[test]
fn sascore_is_rdkits_and_keeps_rising_past_eight() {
    let model = loaded(file("sascore"));
    let raw = |smiles: &str| score(&model, smiles, &[]).raw.unwrap();
    assert!(
        (raw("O=Cc1ccc(-c2nc(-c3ccc(C=O)cc3)nc(-c3ccc(C=O)cc3)n2)cc1") - 2.042227).abs() < 1e-4
    );
    // RDKit gives this one 2.13.
    let hard = "C#C[Si]12C[Si]3(CC(=O)C1C3)C1CCCC2S1(=O)=O";
    let rising =
        [raw(hard), raw(&hard.replace("C#C", "ClC(F)C#C")), raw(&"[SiH](F)C(I)".repeat(30))];
    assert!(8.0 < rising[0] && rising.is_sorted() && rising[2] < 10.0, "{rising:?}");
}

#[test]
fn an_explanation_points_at_the_atoms_of_its_fragments() {
    let smiles = "[H]C(=O)c1ccc(cc1)C1=C(I)N=C(F)O1";
    let molecule = Molecule::parse(smiles).unwrap();
    for model in &models() {
        let Explanation { fragments, atom_weights } = model.explain(&molecule);
        assert_eq!((fragments.len(), atom_weights.len()), (10, 15));
        assert!(fragments.is_sorted_by(|a, b| a.effect.abs() >= b.effect.abs()));
        // The halogenated oxazole is the hard half, and the benzaldehyde the easy one.
        let (easy, hard) = atom_weights.split_at(8);
        assert!(hard.iter().sum::<f32>() > easy.iter().sum::<f32>(), "{atom_weights:?}");
        for fragment in fragments.iter().filter(|fragment| !fragment.smarts.starts_with("[#1]")) {
            let pattern = Smarts::parse(&fragment.smarts).unwrap();
            assert_eq!(molecule.first_match(&[pattern]), Ok(Some(0)), "{fragment:?}");
            assert_eq!(
                fragment.smarts.contains("[I]"),
                fragment.atoms.contains(&10),
                "{fragment:?}"
            );
        }
    }
}

#[test]
fn a_file_whose_parts_do_not_fit_is_refused() {
    fn is_refused<M: FragmentModel + serde::Serialize>(id: &str, damage: fn(&mut M)) -> bool {
        let artifact = Artifact::open(file(id)).unwrap();
        let mut model = M::load(&artifact).unwrap();
        damage(&mut model);
        Model::load(&artifact::encode(&artifact.card, &model).unwrap()).is_err()
    }
    assert!(is_refused::<plus::MpscorePlus>(IDS[0], |it| it.regression.fragments.clear()));
    assert!(is_refused::<mpscore::Mpscore>(IDS[1], |it| it.fingerprint.bits = 512));
    assert!(is_refused::<general::General>(IDS[3], |it| it.gate.regression.fragments.clear()));
    assert!(!is_refused::<general::General>(IDS[3], |_| ()));
    let hollow = artifact::encode(&Artifact::open(file(IDS[0])).unwrap().card, &()).unwrap();
    assert!(Model::load(&hollow).is_err());
}

#[test]
fn the_default_gives_the_verdicts_that_any_chemist_would() {
    let model = loaded(file(DEFAULT_MOLECULE_MODEL));
    let rows = include_str!("../../../../../tests/cases/everyday.csv").lines().skip(1);
    for row in rows {
        let [_, smiles, easy] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let (difficulty, warning) = model.predict(&Molecule::parse(smiles).unwrap());
        assert_eq!((difficulty < 0.5, warning), (easy == "1", None), "{row}: {difficulty}");
    }
    // Only the index of listed substances takes a score so low.
    assert!(model.difficulty(&Molecule::parse("CCO").unwrap()) < 0.1);
}

#[test]
fn the_models_of_the_first_release_keep_their_scores() {
    let molecule = Molecule::parse("NCc1cc(I)cc(CN)c1").unwrap();
    let scores = ["mpscore-plus", "mpscore"].map(|id| loaded(file(id)).difficulty(&molecule));
    assert!(
        (scores[0] - 0.4072835639192053).abs() + (scores[1] - 0.5380947270997198).abs() < 1e-6,
        "{scores:?}"
    );
}

#[test]
fn each_model_warns_of_what_it_never_learnt_from() {
    let (models, long) = (models(), format!("N{}N", "CCO".repeat(34)));
    for (smiles, outside) in [
        ("NCCN", [false; 4]),
        ("O=Cc1cc(C=O)cc(C=O)c1", [false; 4]),
        ("CC(=O)Oc1ccccc1C(=O)O", [true, true, false, false]),
        ("FC(F)(F)c1ccccc1", [true, true, false, false]),
        ("NCC[Sn](C)(C)CCN", [true; 4]),
        ("ClS(Cl)=O", [true; 4]),
        (&long, [true; 4]),
    ] {
        let molecule = Molecule::parse(smiles).unwrap();
        let codes = models.each_ref().map(|model| model.predict(&molecule).1.map(|it| it.code));
        assert_eq!(codes, outside.map(|it| it.then_some("outside_domain".into())), "{smiles}");
    }
}
