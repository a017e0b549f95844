//! The index of names and CAS numbers, against its source.

use std::fs;

use serde_json::json;
use synthscore_chem::molecule::Molecule;
use synthscore_core::substances::{Identifier, Index};

use crate::{data, support::*};

fn commerce() -> Vec<std::collections::HashMap<String, String>> {
    csv_rows(&fs::read_to_string(data("molecules/commerce.csv")).unwrap())
}

#[test]
#[ignore = "needs the reference data"]
fn a_catalogue_is_scored_by_its_cas_column_alone() {
    let (service, source) = (Service::start(), commerce());
    let numbers: String = source.iter().map(|row| format!("{}\n", row["cas"])).collect();
    let file = format!("CAS No.\n{numbers}").into_bytes();
    let id = accepted(service.upload("smiles", "catalogue.csv", file, &json!({})));
    let answers = service.rows(&id, "results");
    assert_eq!(answers.len(), source.len());
    let mut scored = 0;
    for (row, answer) in source.iter().zip(&answers) {
        assert_eq!(answer["input"], row["cas"]);
        if let Some(code) = answer["error"]["code"].as_str() {
            assert!(["mixture", "not_a_compound"].contains(&code), "{answer}");
            continue;
        }
        scored += 1;
        assert!((0.0..=1.0).contains(&answer["difficulty"].as_f64().unwrap()), "{answer}");
        assert_eq!(answer["cas"], row["cas"]);
        assert!(row["listed"] == "0" || answer["listed"] == true, "{answer}");
    }
    assert!(scored > 68_500, "{scored}");
}

#[test]
#[ignore = "needs the reference data"]
fn a_respelled_structure_finds_itself_and_no_other_stereoisomer() {
    let (index, mut tried, mut found) = (Index::built_in(), 0, 0);
    for row in commerce().iter().step_by(4) {
        let Ok(known) = index.read(&row["cas"], Some(Identifier::Cas), None) else { continue };
        let canonical = known.molecule.canonical();
        let again = index.read(&canonical, None, None).unwrap();
        assert_eq!(again.listed, known.listed, "{canonical}");
        if let Some(substance) = again.substance {
            let own = Molecule::parse(&substance.smiles()).unwrap();
            assert_eq!(own.configuration().len(), again.molecule.configuration().len());
            assert!(!canonical.contains(['@', '/']) || own.canonical() == canonical, "{canonical}");
        }
        if known.warnings().next().is_none() {
            tried += 1;
            found += usize::from(again.cas().as_ref() == Some(&row["cas"]));
        }
    }
    assert!(found * 100 >= tried * 99, "{found} of {tried}");
}

#[test]
#[ignore = "needs the reference data"]
fn a_substances_own_name_leads_back_to_its_structure_or_is_refused() {
    let (index, mut named, mut found, mut other) = (Index::built_in(), 0, 0, Vec::new());
    for row in commerce() {
        let Ok(known) = index.read(&row["cas"], Some(Identifier::Cas), None) else { continue };
        let Some(name) = known.name() else { continue };
        named += 1;
        match index.read(&name, Some(Identifier::Name), None) {
            Ok(again)
                if again.molecule.constitution_hash() == known.molecule.constitution_hash() =>
            {
                found += 1;
            }
            Ok(_) => other.push(name),
            Err(_) => {}
        }
    }
    assert!(found * 100 >= named * 99, "{found} of {named}");
    assert!(other.len() <= 5, "{other:?}");
}
