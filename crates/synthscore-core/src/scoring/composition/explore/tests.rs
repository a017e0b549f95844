use std::{path::Path, sync::LazyLock};

use serde_json::{Value, from_value, json};
use synthscore_chem::diagnostic::InputCode::*;

use super::*;

static MODELS: LazyLock<Registry> =
    LazyLock::new(|| Registry::load(Path::new("no such folder")).unwrap());

fn explorer() -> Explorer<'static> {
    Explorer::new(&MODELS, &ScoreOptions::default()).unwrap()
}

fn explore(system: &str, mut options: Value) -> Result<Exploration, InputError> {
    options["elements"] = system.split(' ').collect();
    explorer().scorer().explore(&from_value(options).unwrap())
}

fn substitute(request: Value) -> Result<Substitutions, InputError> {
    explorer().scorer().substitute(&from_value(request).unwrap())
}

fn formulas(found: &Exploration) -> Vec<String> {
    found.results.iter().map(|row| row.score.formula.to_string()).collect()
}

#[test]
fn a_search_reaches_large_coefficients_and_ranks_real_compounds_first() {
    for (system, compound) in
        [("Na Zr Si P O", "Na3Zr2Si2PO12"), ("Nd Fe B", "Nd2Fe14B"), ("Li Fe P O", "LiFePO4")]
    {
        let found = explore(system, json!({"limit": 10})).unwrap();
        assert!(formulas(&found).contains(&compound.into()), "{:?}", formulas(&found));
        assert!(found.results.is_sorted_by_key(|row| !row.score.known));
    }
}

#[test]
fn the_order_and_case_of_the_elements_do_not_matter() {
    let [one, other] = ["Ba Ti O", "o TI ba"].map(|system| explore(system, json!({})).unwrap());
    assert_eq!(formulas(&one), formulas(&other));
}

#[test]
fn a_grid_has_every_ratio_in_order_of_score() {
    for (system, options, ratios) in
        [("Li Cl", json!({}), 255), ("Li Fe O", json!({"max_coefficient": 3}), 25)]
    {
        let found = explore(system, options).unwrap();
        assert_eq!((found.scored, found.results.len()), (ratios, ratios));
        assert!(found.results.is_sorted_by_key(|row| -row.score.synthesizability));
    }
    let oxides = explore("Fe O", json!({"sort": "plausibility", "limit": 3})).unwrap();
    assert!(formulas(&oxides).contains(&"Fe2O3".into()));
}

#[test]
fn a_wrong_system_is_refused() {
    for (system, options, code) in [
        ("Li", json!({}), InvalidOption),
        ("Li Li", json!({}), InvalidOption),
        ("Li Xx", json!({}), UnsupportedElement),
        ("H Li B C N O F", json!({}), LimitExceeded),
        ("Li Fe O", json!({"max_coefficient": 28}), LimitExceeded),
        ("Li Fe O", json!({"max_coefficient": 0}), InvalidOption),
    ] {
        assert_eq!(explore(system, options).unwrap_err().code, code, "{system}");
    }
    assert_eq!(explore("He Ne Ar", json!({"limit": 5})).unwrap().results.len(), 5);
}

#[test]
fn steps_end_at_the_whole_replacement() {
    for (step, fractions) in
        [(0.5, &[0.5, 1.0][..]), (0.3, &[0.3, 0.6, 0.9, 1.0]), (0.333, &[1. / 3., 2. / 3., 1.0])]
    {
        let request = json!({"formula": "BaTiO3", "replace": {"Ba": ["Sr", "sr"]}, "step": step});
        let found = substitute(request).unwrap();
        assert_eq!((found.series.len(), &found.series[0].fractions[..]), (1, fractions));
        assert_eq!(found.results.len(), fractions.len());
    }
}

#[test]
fn the_likely_substitutes_are_tried_when_none_are_named() {
    let found = substitute(json!({"formula": "LiFePO4"})).unwrap();
    let tried: Vec<_> = found.results.iter().map(|row| row.score.formula.to_string()).collect();
    for formula in ["LiMnPO4", "LiCoPO4", "NaFePO4", "LiFeAsO4"] {
        assert!(tried.contains(&formula.into()), "{formula}");
    }
    assert!(found.series.iter().all(|series| series.by.symbol() != "Xe"));
}

#[test]
fn a_wrong_substitution_is_refused() {
    for (request, code) in [
        (json!({"formula": "Li(Fe"}), InvalidFormula),
        (json!({"formula": "NaCl", "replace": {"K": ["Rb"]}}), InvalidOption),
        (json!({"formula": "NaCl", "replace": {"Na": ["Na"]}}), InvalidOption),
        (json!({"formula": "NaCl", "replace": {"Na": ["Xx"]}}), UnsupportedElement),
        (json!({"formula": "NaCl", "step": 0}), InvalidOption),
    ] {
        assert_eq!(substitute(request.clone()).unwrap_err().code, code, "{request}");
    }
}
