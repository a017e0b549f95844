//! Solid solutions, doping and vacancies under the shipped default model.

use synthscore_chem::{composition::Reduced, formula};

use super::{PLUS, assert_verdicts};

const VERDICTS: &str = include_str!("../../../../../../tests/cases/compositions.csv");
const SOLUTIONS: &str = include_str!("../../../../../../tests/cases/solid_solutions.csv");
const LARGEST_STEP: f64 = 0.15;

fn reduced(text: &str) -> Reduced {
    formula::parse(text).unwrap().composition.reduced()
}

/// The scores from one end of `first,second` to the other, in steps of 1%.
fn line(pair: &str) -> Vec<f64> {
    let (first, second) = pair.split_once(',').unwrap();
    let ends = [first, second].map(|end| formula::parse(end).unwrap().composition);
    let point = |percent: u32| {
        let parts = ends.iter().zip([100 - percent, percent]).flat_map(|(end, parts)| {
            end.amounts().iter().map(move |&(element, amount)| (element, amount as u32 * parts))
        });
        Reduced::from_counts(parts)
    };
    PLUS.synthesizability(&(0..=100).map(point).collect::<Vec<_>>())
}

fn largest_step(scores: &[f64]) -> f64 {
    scores.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max)
}

#[test]
fn a_complete_solid_solution_passes_smoothly_from_end_to_end() {
    let more =
        "MgO,FeO KCl,KBr CdTe,HgTe BaTiO3,BaZrO3 LaMnO3,SrMnO3 CaWO4,CaMoO4 Mo,W Cu,Au Se,Te";
    for pair in SOLUTIONS.lines().skip(1).chain(more.split(' ')) {
        let scores = line(pair);
        assert!(scores.iter().all(|&score| score >= 0.5), "{pair}: {scores:.2?}");
        assert!(largest_step(&scores) <= LARGEST_STEP, "{pair}: {scores:.2?}");
    }
}

#[test]
fn an_immiscible_pair_is_rejected_in_the_middle() {
    for pair in "MgO,BaO MgO,SrO LiF,KF NaF,NaI GaN,GaSb Cu,W Ag,Ni Fe,Pb Al,K".split(' ') {
        let scores = line(pair);
        assert!(scores[25..=75].iter().all(|&score| score < 0.5), "{pair}: {scores:.2?}");
        assert!(scores[..2].iter().chain(&scores[99..]).all(|&score| score >= 0.5), "{pair}");
    }
}

#[test]
fn materials_get_the_verdict_that_any_chemist_would_give() {
    for (formula, makeable) in VERDICTS.lines().skip(1).filter_map(|row| row.split_once(',')) {
        assert_verdicts(formula, makeable == "1");
    }
}

#[test]
fn vacancies_pass_and_stuffed_sites_fail() {
    assert_verdicts("Fe0.95O Li0.5CoO2 YBa2Cu3O6.6 Ce0.9Gd0.1O1.95 Li0.33La0.56TiO3", true);
    assert_verdicts("Na0.6Cl La0.7Sr0.7MnO3 Ga0.8In0.8As La0.7Sr0.3MnO5 Zr0.9Y0.1O3", false);
}

#[test]
fn a_trace_of_anything_barely_moves_a_made_compound() {
    for (host, doped) in
        [("MgO", "Mg0.999Cs0.001O"), ("Si", "Si0.9999U0.0001"), ("NaCl", "NaCl0.999")]
    {
        let scores = PLUS.synthesizability(&[reduced(host), reduced(doped)]);
        assert!(largest_step(&scores) < 0.02, "{doped}: {scores:?}");
    }
}

#[test]
fn hosts_are_the_made_compounds_that_a_formula_is_read_as() {
    for (formula, expected) in [
        ("LiFe0.3Mn0.7PO4", &[("LiMnPO4", 0.7), ("LiFePO4", 0.3)][..]),
        ("LiFe0.5Mn0.5PO4", &[("LiMnPO4", 0.5), ("LiFePO4", 0.5)]),
        ("La0.7Sr0.3MnO3", &[("LaMnO3", 0.7), ("SrMnO3", 0.3)]),
        ("Bi0.7Ba0.3Fe0.7Ti0.3O3", &[("BiFeO3", 0.7), ("BaTiO3", 0.3)]),
        ("Cu0.7Ni0.3", &[("Cu", 0.7), ("Ni", 0.3)]),
        ("Fe0.95O", &[("FeO", 1.0)]),
        ("MgAl2O4", &[("MgAl2O4", 1.0)]),
        ("Fe", &[("Fe", 1.0)]),
        ("NaCl4", &[]),
    ] {
        let hosts = PLUS.hosts(&reduced(formula));
        let is_there = |&(host, share): &(&str, f64)| {
            hosts.iter().any(|found| found.formula == reduced(host) && found.share == share)
        };
        assert!(
            hosts.len() == expected.len() && expected.iter().all(is_there),
            "{formula}: {hosts:?}"
        );
        assert!(hosts.is_sorted_by(|a, b| a.share >= b.share));
    }
}

#[test]
fn the_embedding_of_a_mixture_lies_between_its_hosts() {
    let embeddings = PLUS.embeddings(&["BaTiO3", "SrTiO3", "Ba0.7Sr0.3TiO3"].map(reduced));
    for ((first, second), mixed) in embeddings[0].iter().zip(&embeddings[1]).zip(&embeddings[2]) {
        assert!((0.7 * first + 0.3 * second - mixed).abs() < 1e-4);
    }
}
