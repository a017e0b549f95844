//! The shipped models, as a caller sees them.

mod mixtures;

use std::sync::LazyLock;

use synthscore_chem::element::Element;

use super::{Include::*, mixture::MixtureModel, synthnn_plus::SynthnnPlus, *};
use crate::ml::artifact::{self, Artifact};

const PLUS_FILE: &[u8] = include_bytes!("../../../../../../models/synthnn-plus.bin");
const PAPER_FILE: &[u8] = include_bytes!("../../../../../../models/synthnn.bin");
const HULL_FILE: &[u8] = include_bytes!("../../../../../../models/ehull.bin");
/// Trained by release 0.1.0, on 190 balanced salts and 16 perovskites.
const FIRST_FILE: &[u8] = include_bytes!("../../../../../../tests/cases/models/salts-0.1.0.bin");
const EVERYTHING: &[Include] = &[ChargeBalance, Ehull, Hosts, Analogues, Embedding];

static PLUS: LazyLock<CompositionModel> =
    LazyLock::new(|| CompositionModel::load(&Artifact::open(PLUS_FILE).unwrap()).unwrap());
static PAPER: LazyLock<CompositionModel> =
    LazyLock::new(|| CompositionModel::load(&Artifact::open(PAPER_FILE).unwrap()).unwrap());
static HULL: LazyLock<HullModel> =
    LazyLock::new(|| HullModel::load(&Artifact::open(HULL_FILE).unwrap()).unwrap());

fn scorer<'a>(model: &'a CompositionModel, include: &'a [Include]) -> CompositionScorer<'a> {
    CompositionScorer {
        model,
        catalogue: &PLUS,
        hull: Some(&HULL),
        planner: None,
        threshold: 0.5,
        include,
    }
}

fn score(model: &CompositionModel, formula: &str) -> CompositionScore {
    scorer(model, EVERYTHING).score(&[formula]).remove(0).unwrap()
}

fn assert_verdicts(formulas: &str, wanted: bool) {
    for formula in formulas.split_whitespace() {
        let score = score(&PLUS, formula);
        assert_eq!(score.synthesizable, wanted, "{formula}: {}", score.synthesizability);
    }
}

#[test]
fn familiar_compounds_pass_and_hopeless_ones_fail() {
    assert_verdicts("NaCl Fe2O3 BaTiO3 LiFePO4 La0.7Sr0.3MnO3 LiNi0.8Mn0.1Co0.1O2 Si", true);
    assert_verdicts("HeNe Ar2Fr Ar1.9Kr0.1Fr BaTiO9 NaHe2 Li7Cl2", false);
}

#[test]
fn a_usual_dopant_does_not_change_the_verdict() {
    assert_verdicts("Na0.98K0.02Cl Zn0.97Al0.03O Y2.94Ce0.06Al5O12 SnO1.96F0.04", true);
    assert_verdicts("Ba0.98Sr0.02TiO9 Li6.86Na0.14Cl2 He0.98Ar0.02Ne", false);
}

#[test]
fn any_spelling_scores_the_same() {
    for model in [&*PLUS, &*PAPER] {
        for spellings in [
            ["Ca3(PO4)2", "O8P2Ca3", "Ca₆P₄O₁₆", "Ca1.5PO4", "3CaO·P2O5"],
            [
                "La0.7Sr0.3MnO3",
                "La7Sr3Mn10O30",
                "(Sr.3La.7)MnO3",
                "MnO3La7/10Sr3/10",
                "La1.4Sr0.6Mn2O6",
            ],
        ] {
            let first = score(model, spellings[0]);
            for other in spellings.map(|formula| score(model, formula)) {
                let (composition, warnings) = (first.composition.clone(), first.warnings.clone());
                assert_eq!(CompositionScore { composition, warnings, ..other }, first);
            }
        }
    }
}

#[test]
fn a_batch_equals_its_rows_one_at_a_time() {
    let row = |element: Element| match element.number() % 4 {
        0 => format!("{element}2O3"),
        1 => format!("Ba{element}(PO4"),
        2 => format!("Sr0.97{element}0.03TiO3"),
        _ => format!("KMg{element}Si3O10F2"),
    };
    let rows: Vec<_> = Element::all().map(row).collect();
    let rows: Vec<_> = rows.iter().map(String::as_str).collect();
    for model in [&*PLUS, &*PAPER] {
        let scorer = scorer(model, EVERYTHING);
        let singly: Vec<_> = rows.iter().flat_map(|row| scorer.score(&[row])).collect();
        assert_eq!(scorer.score(&rows), singly);
        assert_eq!(singly.iter().filter(|result| result.is_err()).count(), 24);
    }
}

#[test]
fn formulas_outside_a_domain_are_scored_with_a_warning() {
    let warns =
        |model, formula| score(model, formula).warnings.iter().any(|w| w.code == "outside_domain");
    for formula in ["CoCrFeMnNi", "Fe0.5O", "La0.7Sr0.3MnO3"] {
        assert!(warns(&PAPER, formula) && !warns(&PLUS, formula), "{formula}");
    }
    assert!(warns(&PAPER, "Si") && !warns(&PAPER, "SiO2"));
}

#[test]
fn extreme_formulas_get_a_score() {
    let every: String = Element::all().map(|e| format!("{e}{}", e.number() % 7 + 1)).collect();
    for formula in [&every, "Fe999999O0.001", "MnReOsRuIrCrMoVNpPuN3C2S5O11", "H", "Fe1e-9O"] {
        for model in [&*PLUS, &*PAPER] {
            let score = score(model, formula);
            assert!((0.0..=1.0).contains(&score.synthesizability), "{formula}");
            assert!(score.ehull.is_some_and(|energy| (0.0..20.0).contains(&energy)), "{formula}");
        }
    }
}

#[test]
fn known_and_analogues_come_from_the_default_model() {
    assert!(score(&PAPER, "ClNa").known && score(&PAPER, "Li1.1Mn2O4").known);
    assert!(!score(&PAPER, "Na5Cl2").known);
    let near = |formula| score(&PAPER, formula).analogues.unwrap();
    let salts = near("NaCl");
    assert!(salts.iter().all(|near| score(&PLUS, &near.formula.to_string()).known));
    assert!(salts.iter().any(|near| near.formula.to_string() == "KCl"), "{salts:?}");
    let host = &near("Ba0.97Sr0.03TiO3")[0];
    assert_eq!((host.formula.to_string().as_str(), host.relation), ("BaTiO3", Relation::Host));
}

#[test]
fn junk_is_not_known_and_an_element_is() {
    for (formulas, known) in
        [("AlO3 CaF3 SiO4 NaCl3 YBa2Cu3O", false), ("Fe O2 Xe BaO2 CsI3", true)]
    {
        for formula in formulas.split(' ') {
            let score = score(&PLUS, formula);
            assert_eq!(score.known, known, "{formula}");
            assert!(score.synthesizable || !known, "{formula}");
        }
    }
    assert_verdicts("AlO3 CaF3 SiO4 NaCl3", false);
}

#[test]
fn a_labs_model_from_the_first_release_keeps_its_scores() {
    let model = CompositionModel::load(&Artifact::open(FIRST_FILE).unwrap()).unwrap();
    for (formula, released) in [
        ("NaCl", 0.999995003),
        ("KF2", 0.000572049),
        ("Ba0.97Sr0.03TiO3", 0.999957473),
        ("Na0.5K0.5Cl", 0.857201369),
        ("Mg0.95O", 0.407210744),
        ("LiFePO4", 0.024510572),
        ("La0.7Sr0.3MnO3", 0.72472209),
        ("Si", 0.913369253),
        ("CoCrFeMnNi", 0.000477833),
    ] {
        // A CPU without fused multiply-add rounds differently.
        assert!((score(&model, formula).synthesizability - released).abs() < 1e-5, "{formula}");
    }
}

#[test]
fn weights_that_do_not_fit_their_card_are_refused() {
    let cards = [PLUS_FILE, PAPER_FILE, HULL_FILE].map(|file| Artifact::open(file).unwrap().card);
    let [plus, paper, hull] = &cards;
    let first = &Artifact::open(FIRST_FILE).unwrap().card;
    let SynthnnPlus { compounds, mixtures } = Artifact::open(PLUS_FILE).unwrap().weights().unwrap();
    let MixtureModel { known, exchanges, network } = &mixtures;
    for file in [
        PAPER.encode(plus),
        PAPER.encode(hull),
        PLUS.encode(first),
        artifact::encode(paper, network),
        artifact::encode(first, &(&compounds.precedents.catalogue, &compounds.network)),
        artifact::encode(plus, &(&compounds, known, exchanges, compounds.network.head())),
    ] {
        let file = file.unwrap();
        let artifact = Artifact::open(&file).unwrap();
        assert!(CompositionModel::load(&artifact).is_err() && HullModel::load(&artifact).is_err());
    }
}
