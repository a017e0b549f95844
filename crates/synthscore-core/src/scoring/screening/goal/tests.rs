//! Goals, with a made-up builder in place of the real one.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::*;
use crate::scoring::{item::Item, registry::Registry, screening::Candidates};

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::load("none".as_ref()).unwrap());

const SMALL: &str = "O=Cc1cc(C=O)cc(C=O)c1";
const MEDIUM: &str = "O=Cc1ccc(N(c2ccc(C=O)cc2)c2ccc(C=O)cc2)cc1";
const PHENOL: &str = "O=Cc1cc(C=O)c(O)c(C=O)c1";

/// Earlier precursors are easier. `cavity` builds a pair, or collapses it.
fn pursue(
    precursors: &[&str],
    options: Value,
    cavity: impl Fn(&CagePair) -> Option<f64>,
) -> (Vec<CagePair>, Vec<Trial>) {
    let options = serde_json::from_value(options).unwrap();
    let screening = Screening::new(&REGISTRY, &options, 1000).unwrap();
    let mut candidates = Candidates::default();
    for (row, smiles) in (1..).zip(precursors) {
        let difficulty = Some(row as f64 / 100.0);
        let item = Item { row: Some(row), difficulty, ..Item::new(*smiles) };
        candidates.push(screening.assess(&item).1.unwrap()).unwrap();
    }
    let (pool, mut trials) = (screening.merge(candidates), Vec::<Trial>::new());
    loop {
        let round = screening.round(&pool, screening.target.unwrap(), &trials);
        if round.next.is_empty() {
            return (round.hits.iter().map(|&hit| trials[hit].pair.clone()).collect(), trials);
        }
        trials.extend(round.next.iter().map(|&pick| {
            let pair = screening.cage_pair(&pool, pick);
            let isomer = json!({"amine": pair.amine, "aldehyde": pair.aldehyde, "arrangement": ""});
            let (label, cavity) = cavity(&pair).map_or(("collapsed", 0.0), |it| ("persistent", it));
            let cage = json!({"label": label, "cavity_diameter": cavity, "isomer": isomer});
            Trial { pair, cage: serde_json::from_value(cage).unwrap() }
        }));
    }
}

fn vicinal_diamines(count: usize) -> Vec<String> {
    let groups = ["C", "F", "Cl", "CC", "C#N", "CF", "CO", "CCl", "C=C", "C#C", "CBr", "CCC"];
    groups[..count].iter().map(|group| format!("NCC({group})N")).collect()
}

#[test]
fn mirror_images_racemates_and_isotopologues_count_once_but_diastereomers_twice() {
    let trans = "N[C@@H]1CCCC[C@H]1N";
    let cis = "N[C@H]1CCCC[C@H]1N";
    let same = ["C1CC[C@H](N)[C@@H](N)C1", "N[C@H]1CCCC[C@@H]1N", "NC1CCCCC1N"];
    let racemate = format!("{trans} |&1:1,6|");
    let others = [&racemate, cis, "NCCN", "NC([2H])([2H])C([2H])([2H])N", "[15NH2]CC[15NH2]"];
    let precursors = [&[SMALL, trans], &same[..], &others].concat();
    let (hits, trials) = pursue(&precursors, json!({"goal": {}}), |_| Some(5.0));
    let amines: Vec<_> = hits.iter().map(|pair| &*pair.amine).collect();
    assert_eq!((amines, trials.len()), (vec![trans, cis, "NCCN"], 3));
}

#[test]
fn the_likely_pairs_are_built_before_the_easy_ones() {
    let amines = vicinal_diamines(6);
    let mut precursors = vec![SMALL, "NCCCCCCCCN", MEDIUM];
    precursors.extend(amines.iter().map(String::as_str));
    let goal = json!({"goal": {"count": 3, "min_cavity": 7, "max_cavity": 11}});
    let (hits, trials) = pursue(&precursors, goal, |_| Some(8.5));
    assert_eq!((hits.len(), trials.len()), (3, 3));
    assert!(hits.iter().all(|pair| pair.aldehyde == MEDIUM && pair.amine.starts_with("NCC(")));
}

#[test]
fn an_aldehyde_that_keeps_failing_is_given_up() {
    let amines = vicinal_diamines(12);
    let mut precursors = vec![SMALL];
    precursors.extend(amines.iter().map(String::as_str).chain([PHENOL]));
    let stays_open = |pair: &CagePair| (pair.aldehyde == PHENOL).then_some(5.0);
    let (hits, trials) = pursue(&precursors, json!({"goal": {"count": 3}}), stays_open);
    assert_eq!(hits.len(), 3);
    assert!(trials.len() < 12, "{}", trials.len());
}

#[test]
fn the_budget_and_the_cap_on_a_precursor_hold() {
    let amines = vicinal_diamines(8);
    let mut precursors = vec![SMALL, PHENOL];
    precursors.extend(amines.iter().map(String::as_str));
    let (hits, trials) = pursue(&precursors, json!({"goal": {"max_builds": 7}}), |_| None);
    assert_eq!((hits.len(), trials.len()), (0, 7));
    let capped = json!({"goal": {}, "max_per_precursor": 2});
    let (hits, trials) = pursue(&precursors, capped, |_| Some(5.0));
    assert_eq!((hits.len(), trials.len()), (4, 4));
}
