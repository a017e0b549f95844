//! `mpscore-general` and labs' adjustments of it, on molecules that they never saw.

use std::sync::LazyLock;

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;
use synthscore_chem::molecule::Molecule;
use synthscore_core::{
    scoring::molecule::MoleculeModel,
    train::{
        metrics::PrecisionRecall,
        molecules::{
            Label,
            general::{Corpus, Withheld},
        },
    },
};

use super::{Listed, figures, labels, model, parsed, routes, share, table};

fn everyday() -> Vec<Label> {
    #[derive(Deserialize)]
    struct Row {
        smiles: String,
        easy: u8,
    }
    let rows = csv::Reader::from_reader(&include_bytes!("../../cases/everyday.csv")[..]);
    let label = |row: Row| Label { molecule: parsed(&row.smiles), easy: row.easy == 1 };
    rows.into_deserialize().map(|row| label(row.unwrap())).collect()
}

/// The recipe without the everyday molecules, or the first fold of the labels and the routes.
pub static WITHHELD: LazyLock<Withheld> = LazyLock::new(|| {
    let left_out = [everyday(), labels(), routes("chembl"), routes("gdb")].concat();
    let left_out: Vec<_> = left_out.into_iter().map(|label| label.molecule).collect();
    Withheld::fit(&Corpus::read(&crate::data("")).unwrap(), &left_out, 0).unwrap()
});

#[test]
#[ignore = "needs the reference data"]
fn the_default_is_right_on_every_source_and_test_set() {
    let figures = figures("mpscore-general");
    for (measure, floor) in [
        ("average precision", 0.71),
        ("AUROC on ChEMBL routes", 0.92),
        ("AUROC on GDB routes", 0.915),
        ("AUROC on TS1", 0.995),
        ("AUROC on TS3", 0.85),
        ("simple listed substances called easy", 0.92),
    ] {
        assert!(figures[measure] >= floor, "{measure}");
    }
    assert!(figures["intricate substances called easy"] <= 0.02);
}

#[test]
#[ignore = "needs the reference data"]
fn everyday_molecules_are_easy_and_natural_products_are_not() {
    let (model, everyday) = (WITHHELD.model(), everyday());
    let called_easy = |easy: bool| {
        let rows = everyday.iter().filter(|row| row.easy == easy);
        share(rows.map(|row| model.difficulty(&row.molecule) < 0.5))
    };
    println!("everyday: {}; natural products: {}", called_easy(true), called_easy(false));
    assert!(called_easy(true) >= 0.9 && called_easy(false) == 0.0);
}

#[test]
#[ignore = "needs the reference data"]
fn cheap_diamines_lead_the_papers_precursors() {
    let model = model("mpscore-general");
    let molecules = table::<Listed>("molecules/precursors.csv").into_iter().map(|row| {
        let molecule = parsed(&row.smiles);
        (model.difficulty(&molecule), molecule.graph_hash())
    });
    let mut ranked: Vec<_> = molecules.collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.dedup();
    for cheap in ["NC1CCCCC1N", "NCCCN", "NCCCCN", "NCCCCCCN", "NCc1cccc(CN)c1", "NCCNCCN"] {
        let rank = ranked.iter().position(|row| row.1 == parsed(cheap).graph_hash());
        assert!(rank.is_some_and(|rank| rank < 50), "{cheap}: {rank:?}");
    }
}

fn average_precision(model: &MoleculeModel, labels: &[Label]) -> f64 {
    let scored = labels.iter().map(|label| (-model.difficulty(&label.molecule), label.easy));
    PrecisionRecall::new(scored).average_precision()
}

/// The labs are simulated: two that agree with the default's sources, and two with a rule as well.
#[test]
#[ignore = "needs the reference data"]
fn a_labs_model_is_never_worse_than_the_default() {
    const DRAWS: u64 = 5;
    let without = |mut labels: Vec<Label>, elements: &[u8]| {
        for label in &mut labels {
            label.easy &= !label.molecule.elements().any(|element| elements.contains(&element));
        }
        labels
    };
    for (lab, mut labels, least_gain) in [
        ("the paper's chemists", labels(), 0.0),
        ("a route search", routes("chembl"), 0.0),
        ("the chemists, with no halogens", without(labels(), &[9, 17, 35, 53]), 0.05),
        ("a route search, with no sulfur", without(routes("chembl"), &[16]), 0.1),
    ] {
        // A structure's labels stay on one side.
        labels.sort_by_key(|label| label.molecule.graph_hash());
        let middle = labels[labels.len() / 2].molecule.graph_hash();
        let middle = labels.partition_point(|label| label.molecule.graph_hash() < middle);
        let (pool, tested) = labels.split_at(middle);
        let default = average_precision(&WITHHELD.model(), tested);
        let curve = [20, 100, 500].map(|count| {
            // A draw that training refuses, such as one with no easy molecule, is drawn again.
            let draws = (0..10 * DRAWS).filter_map(|seed| {
                let drawn = pool.sample(&mut Pcg64Mcg::seed_from_u64(seed), count).cloned();
                let model = WITHHELD.adjusted(&drawn.collect::<Vec<_>>(), seed).ok()?;
                Some(average_precision(&model, tested))
            });
            let draws: Vec<_> = draws.take(DRAWS as usize).collect();
            (draws.iter().sum::<f64>() / DRAWS as f64, draws.into_iter().fold(1.0, f64::min))
        });
        println!("{lab}: the default {default:.3}; mean and worst at 20, 100, 500: {curve:.3?}");
        assert!(curve.iter().all(|&(_, worst)| worst >= default - 1e-9), "{lab}");
        assert!(curve[2].0 >= default + least_gain - 1e-9, "{lab}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn one_more_carbon_never_makes_a_jump() {
    let model = WITHHELD.model();
    // Each series leads from the chemists' molecules towards those of the route searches.
    let series = [
        "NCc1cc(CN)cc(O{})c1",
        "O=Cc1cc(C=O)cc(C(=O)N{})c1",
        "Brc1ccc(Br)c(C(=O)O{})c1",
        "OCc1ccc(CO)c(S{})c1",
        "NCC(CN)NC(=O){}",
    ];
    for pattern in series {
        let member = |carbons| parsed(&pattern.replace("{}", &"C".repeat(carbons)));
        let members: Vec<Molecule> = (2..=14).map(member).collect();
        let scores: Vec<_> = members.iter().map(|member| model.difficulty(member)).collect();
        println!("{pattern}: {scores:.2?}");
        assert!(scores.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.2), "{pattern}");
    }
}
