//! Every model's threshold and `outside_domain` warning, on ordinary molecules and on others.

use serde::Deserialize;
use synthscore_chem::molecule::Molecule;
use synthscore_core::{scoring::molecule::MoleculeModel, train::molecules::Label};

use super::{Listed, MODELS, general::WITHHELD, labels, model, parsed, routes, share, table};

fn molecules(labels: Vec<Label>) -> Vec<Molecule> {
    labels.into_iter().map(|label| label.molecule).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn a_model_warns_outside_its_domain_and_seldom_inside() {
    let is_odd = |molecule: &Molecule| {
        molecule
            .warnings()
            .iter()
            .any(|warning| ["not_organic", "radical"].contains(&&*warning.code))
    };
    let commerce = table::<Listed>("molecules/commerce.csv").into_iter();
    let odd: Vec<_> =
        commerce.filter_map(|row| Molecule::parse(&row.smiles).ok()).filter(is_odd).collect();
    let precursors = table::<Listed>("molecules/precursors.csv").into_iter().step_by(4);
    let precursors: Vec<_> = precursors.map(|row| parsed(&row.smiles)).collect();
    let [labelled, drug_like, generated] =
        [labels(), routes("chembl"), routes("gdb")].map(molecules);
    let rates = |id: &str, model: &MoleculeModel| {
        let rates = [&labelled, &precursors, &drug_like, &generated, &odd]
            .map(|set| share(set.iter().map(|molecule| model.predict(molecule).1.is_some())));
        println!(
            "{id}: labelled, precursors, drug-like, generated, {} odd: {rates:.3?}",
            odd.len()
        );
        assert!(rates[0].max(rates[1]) < 0.04 && rates[4] > 0.9, "{id}");
        [rates[2], rates[3]]
    };
    assert!(rates("mpscore-general", &WITHHELD.model()).iter().all(|&rate| rate < 0.01));
    for id in ["sascore", "scscore"] {
        assert!(rates(id, model(id)).iter().all(|&rate| rate < 0.01), "{id}");
    }
    for id in ["mpscore-plus", "mpscore"] {
        assert!(rates(id, model(id)).iter().all(|&rate| rate > 0.7), "{id}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn the_general_models_pass_most_of_the_published_easy_sets() {
    #[derive(Deserialize)]
    struct Row {
        set: String,
        smiles: String,
        hard: u8,
    }
    let rows = table::<Row>("molecules/accessibility.csv").into_iter().step_by(3);
    let rows: Vec<_> =
        rows.filter_map(|row| Some((Molecule::parse(&row.smiles).ok()?, row))).collect();
    // The least share of the easy molecules to pass. The others know only precursors.
    let floors = [
        ("mpscore-general", 0.8),
        ("sascore", 0.8),
        ("scscore", 0.4),
        ("mpscore-plus", 0.0),
        ("mpscore", 0.0),
    ];
    for (id, floor) in floors {
        let threshold = MODELS.get(id).unwrap().card.threshold;
        let passed = [("TS1", 0), ("TS1", 1), ("TS3", 0), ("TS3", 1)].map(|(set, hard)| {
            let rows = rows.iter().filter(|(_, row)| row.set == set && row.hard == hard);
            share(rows.map(|(molecule, _)| model(id).difficulty(molecule) < threshold))
        });
        println!("{id} passes of TS1 easy, hard and TS3 easy, hard: {passed:.3?}");
        assert!(passed[0].min(passed[2]) >= floor, "{id}");
    }
}
