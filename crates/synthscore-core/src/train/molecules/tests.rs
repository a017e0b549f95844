use std::time::Duration;

use indicatif::ProgressBar;

use super::*;
use crate::{
    ml::artifact::Artifact,
    scoring::molecule::{general::FILE, tests::loaded},
};

/// A lab that finds every silicon compound hard: 18 easy structures and 18 hard ones.
fn answers() -> Vec<(String, bool)> {
    let mut answers = Vec::new();
    for (core, easy) in [("C(C)", true), ("[SiH](C)", false)] {
        for (end, length) in
            ["N", "O", "C=O"].into_iter().flat_map(|end| (1..=6).map(move |n| (end, n)))
        {
            answers.push((format!("NC{core}{}{end}", "C".repeat(length)), easy));
        }
    }
    answers
}

fn labels(answers: &[(String, bool)]) -> Vec<Label> {
    let label = |(smiles, easy): &(String, bool)| Label {
        molecule: Molecule::parse(smiles).unwrap(),
        easy: *easy,
    };
    answers.iter().map(label).collect()
}

fn options() -> TrainOptions {
    TrainOptions {
        data: "unused".into(),
        id: "lab".into(),
        seed: 3,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress: ProgressBar::hidden(),
    }
}

#[test]
fn a_few_dozen_labels_teach_both_recipes() {
    let labels = labels(&answers());
    for recipe in [&mpscore::RECIPE, &plus::RECIPE] {
        let (name, trained) =
            (recipe.name, train_on(recipe, &labels, "the lab", &options()).unwrap());
        let mut held_out = trained.held_out.iter().zip(&labels);
        assert!(held_out.all(|(&difficulty, label)| (difficulty < 0.5) == label.easy), "{name}");
        let artifact = Artifact::open(&trained.file).unwrap();
        assert_eq!(artifact.card.training_data, "36 labels from the lab, 18 of them easy.");
        assert_eq!(
            (&*artifact.card.id, artifact.card.metrics["average_precision"].round()),
            ("lab", 1.0)
        );
        let model = loaded(&trained.file);
        let is_easy =
            |smiles| model.difficulty(&Molecule::parse(smiles).unwrap()) < artifact.card.threshold;
        assert!(!is_easy("NC[SiH](C)CCCCCCCCN"), "{name}");
        assert!(name == "mpscore" || is_easy("NCC(C)CCCCCCCCN"));
    }
}

#[test]
fn a_seed_gives_one_file_on_any_number_of_threads() {
    let labels = labels(&answers());
    let file = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let options = TrainOptions { seed, ..options() };
        pool.install(|| train_on(&plus::RECIPE, &labels, "", &options).unwrap().file)
    };
    assert!(file(1, 1) == file(3, 1) && file(1, 1) != file(1, 2));
}

#[test]
fn a_structure_stays_in_one_fold_and_each_fold_has_both_answers() {
    let mut answers = answers();
    answers.extend(
        [("CN[C@H](C)CO", true), ("OC[C@H](C)NC", false), ("CNC(C)CO", false)]
            .map(|(smiles, easy)| (smiles.into(), easy)),
    );
    let labels = labels(&answers);
    for seed in 0..10 {
        let folds = data::folds(&labels, 5, seed).unwrap();
        assert!(folds[36] == folds[37] && folds[37] == folds[38]);
        assert!(
            (0..FOLDS).all(|fold| folds[..18].contains(&fold) && folds[18..36].contains(&fold))
        );
    }
}

#[test]
fn too_few_labels_are_refused_with_the_numbers() {
    let error = train_on(&plus::RECIPE, &labels(&answers()[..21]), "", &options()).err().unwrap();
    assert!(error.to_string().ends_with("there are 21, with 18 easy and 3 hard"), "{error}");
}

#[test]
fn a_users_file_trains_with_a_search_and_without_its_bad_rows() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("ours.csv");
    let rows: String =
        answers().iter().map(|(smiles, easy)| format!("{smiles},{}\n", u8::from(*easy))).collect();
    std::fs::write(&data, format!("smiles,easy\n{rows}NCC(,1\n")).unwrap();
    let options = TrainOptions { data, search: Some(Duration::from_millis(200)), ..options() };
    let card = Artifact::open(&train(&mpscore::RECIPE, &options).unwrap()).unwrap().card;
    assert!(card.training_data.starts_with("36 labels from ours.csv"));
    assert!(card.description.contains("A search chose"));
    let figures = evaluate(&sascore::RECIPE, &options).unwrap();
    assert!(figures[0].value > 0.9 && figures.iter().all(|figure| figure.paper.is_none()));
}

fn adjusted(answers: &[(String, bool)]) -> MoleculeModel {
    loaded(&train_on(&adjustment::RECIPE, &labels(answers), "the lab", &options()).unwrap().file)
}

#[test]
fn an_adjusted_model_learns_the_labs_rule_and_keeps_what_the_default_knew() {
    let model = adjusted(&answers());
    let is_easy = |smiles| model.difficulty(&Molecule::parse(smiles).unwrap()) < 0.5;
    assert!(!is_easy("NC[SiH](C)CCCCCCCCN") && is_easy("NCC(C)CCCCCCCCN"));
    let strychnine = "C1CN2CC3=CCOC4CC(=O)N5C6C4C3CC2C61C7=CC=CC=C75";
    assert!(is_easy("CC(=O)Oc1ccccc1C(=O)O") && !is_easy(strychnine));
}

#[test]
fn labels_that_agree_with_the_default_leave_its_ranking() {
    let (default, mut answers) = (loaded(FILE), answers());
    let molecules: Vec<_> = labels(&answers).into_iter().map(|label| label.molecule).collect();
    for (at, (answer, molecule)) in answers.iter_mut().zip(&molecules).enumerate() {
        // Each is easy as often as the default says.
        answer.1 = (at as f64 * 0.618).fract() > default.difficulty(molecule);
    }
    let ranking = |model: &MoleculeModel| {
        let mut order: Vec<_> = (0..molecules.len()).collect();
        let score = |at: usize| model.difficulty(&molecules[at]);
        order.sort_by(|&a, &b| score(a).total_cmp(&score(b)));
        order
    };
    assert_eq!(ranking(&adjusted(&answers)), ranking(&default));
}

#[test]
fn a_model_of_a_labs_labels_alone_warns_of_other_fragments() {
    let model = loaded(&train_on(&plus::RECIPE, &labels(&answers()), "", &options()).unwrap().file);
    let warns = |smiles| model.predict(&Molecule::parse(smiles).unwrap()).1.is_some();
    assert!(warns("Brc1ccc(Br)cc1") && !warns("NCC(C)CCCCCCCC"));
}
