mod printed;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::composition::Reduced;
use crate::element::Element;

fn reduced(formula: &str) -> Reduced {
    parse(formula).unwrap_or_else(|error| panic!("{formula}: {error}")).composition.reduced()
}

#[test]
fn the_listed_cases_are_read_or_refused() {
    for line in include_str!("../../../../../tests/cases/formulas.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let parsed = parse(case["input"].as_str().unwrap());
        let Some(expected) = case["expect"].as_object() else {
            assert!(parsed.is_err(), "{line}");
            continue;
        };
        let composition = parsed.unwrap_or_else(|error| panic!("{line}: {error}")).composition;
        assert_eq!(composition.amounts().len(), expected.len(), "{line}");
        for (element, amount) in composition.amounts() {
            assert!((expected[element.symbol()].as_f64().unwrap() - amount).abs() < 1e-9, "{line}");
        }
    }
}

#[test]
fn typed_forms_read_as_their_plain_spelling() {
    for (typed, plain, warning) in [
        ("CuSO4 5H2O", "CuSO9H10", "hydrate_dot"),
        ("CuSO₄5H₂O", "CuSO9H10", "hydrate_dot"),
        ("CuSO₄.5H₂O", "CuSO9H10", "hydrate_dot"),
        ("CuSO4 x 5 H2O", "CuSO9H10", "hydrate_dot"),
        ("CuSO4.5(H2O)", "CuSO9H10", "hydrate_dot"),
        ("CuSO4,5H2O", "CuSO9H10", "hydrate_dot"),
        ("CuSO4⋅(H2O)5", "CuSO9H10", ""),
        ("$\\mathrm{CuSO_4\\cdot 5H_2O}$", "CuSO9H10", ""),
        ("CuSO<sub>4</sub>&middot;5H<sub>2</sub>O", "CuSO9H10", ""),
        ("NaCl.2H2O", "NaClH4O2", "hydrate_dot"),
        ("Na2CO3.10H2O", "Na2CO13H20", "hydrate_dot"),
        ("CaSO4.0.5H2O", "CaSO4.5H", "hydrate_dot"),
        ("CaSO4.1/2H2O", "CaSO4.5H", "hydrate_dot"),
        ("CaSO4·(1/2)H2O", "CaSO4.5H", ""),
        ("CdCl2·2½H2O", "CdCl2H5O2.5", ""),
        ("3CaO.Al2O3.6H2O", "Ca3O12Al2H12", "hydrate_dot"),
        ("Na0.3CoO2·1.4H2O", "Na0.3CoO3.4H2.8", ""),
        ("Ca1.5(H2O)2", "Ca1.5H4O2", ""),
        ("La₀.₇Sr₀.₃MnO₃", "La0.7Sr0.3MnO3", ""),
        ("La$_{0.7}$Sr$_{0.3}$MnO$_3$", "La0.7Sr0.3MnO3", ""),
        ("La_0.7Sr_0.3MnO_3", "La0.7Sr0.3MnO3", ""),
        ("La 0.7Sr 0.3MnO 3", "La0.7Sr0.3MnO3", ""),
        ("La(0.7)Sr(0.3)MnO(3)", "La0.7Sr0.3MnO3", ""),
        ("La_{\\frac{1}{2}}O", "La0.5O", ""),
        ("Li₁⁄₂CoO₂", "Li0.5CoO2", ""),
        ("Fe 2 O 3", "Fe2O3", ""),
        ("Fe~2~O~3~", "Fe2O3", ""),
        ("\"Fe2O3\"", "Fe2O3", ""),
        ("Fe2.0O3.0", "Fe2O3", ""),
        ("Si1P5E-05", "SiP0.00005", ""),
        ("YBa2Cu3O6.95(2)", "YBa2Cu3O6.95", ""),
        ("(Mg0.5, Fe0.5)2SiO4", "MgFeSiO4", ""),
        ("0.5BiFeO3–0.5BaTiO3", "Bi0.5Fe0.5O3Ba0.5Ti0.5", "solid_solution"),
        ("β″-Al2O3", "Al2O3", "phase_ignored"),
        ("$\\alpha$-Fe$_2$O$_3$", "Fe2O3", "phase_ignored"),
        ("γFe2O3", "Fe2O3", "phase_ignored"),
        ("1T'-MoTe2", "MoTe2", "phase_ignored"),
        ("P2-Na0.7MnO2", "Na0.7MnO2", "phase_ignored"),
        ("hBN", "BN", "phase_ignored"),
        ("TiO2 (anatase)", "TiO2", "phase_ignored"),
        ("NaCl (aq)", "NaCl", ""),
        ("Cu(I)2O", "Cu2O", "oxidation_state_ignored"),
        ("Fe(II)Fe(III)2O4", "Fe3O4", "oxidation_state_ignored"),
        ("Fe²⁺Fe³⁺₂O₄", "Fe3O4", "oxidation_state_ignored"),
        ("Pb(I)2", "PbI2", ""),
        ("⁶LiF", "LiF", "isotope"),
        ("H₂¹⁸O", "H2O", "isotope"),
        ("[13C]O2", "CO2", "isotope"),
        ("CD4", "CH4", "isotope"),
        ("FE2O3", "Fe2O3", "recased"),
        ("TIO2", "TiO2", "recased"),
        ("KCSN", "NSCK", ""),
        ("CaO.6Fe2O3", "CaFe12O19", "hydrate_dot"),
        ("CaO.Al2O3.2SiO2", "CaAl2Si2O8", "hydrate_dot"),
        ("NaCL", "NaCl", "recased"),
        ("tio2", "TiO2", "recased"),
        ("y2o3", "Y2O3", "recased"),
        ("SIO2", "O2IS", "possible_typo"),
        ("CO3O4", "CO7", "possible_typo"),
        ("LiFePo4", "Po4LiFe", "possible_typo"),
    ] {
        let parsed = parse(typed).unwrap_or_else(|error| panic!("{typed}: {error}"));
        assert_eq!(parsed.composition.reduced(), reduced(plain), "{typed}");
        let codes: Vec<&str> = parsed.warnings.iter().map(|warning| &*warning.code).collect();
        assert_eq!(codes.join(" "), warning, "{typed}");
    }
}

#[test]
fn errors_name_the_cause_and_the_position() {
    for (typed, position, cause) in [
        ("Al2(SO4", 3, "never closed"),
        (" α-Al₂(SO₄", 6, "never closed"),
        ("Al2(SO4]3", 7, "no bracket"),
        ("V<sub>2</sub>Qq", 13, "'Qq'"),
        ("Fe2О3", 3, "Cyrillic"),
        ("Ti02", 2, "letter O"),
        ("CuSO4·5H20", 9, "water"),
        ("Al2O3.2SiO2", 5, "decimal point"),
        ("CaCl2.8NH3", 5, "decimal point"),
        ("La0·7Sr0·3MnO3", 3, "decimal point"),
        ("FeO1.5H2O", 4, "decimal point"),
        ("Fe2..5O", 3, "two full stops"),
        ("MOF", 0, "word"),
        ("CaO 2SiO2", 4, "before it or after"),
        ("Fe3+", 3, "ion"),
        ("Fe³⁺", 2, "ion"),
        ("Fe(III)", 2, "ion"),
        ("PO₄³⁻", 3, "ion"),
        ("Fe²O³", 2, "superscript"),
        ("FeIIICl3", 2, "oxidation state"),
        ("LixCoO2", 2, "'x'"),
        ("KxFe2As2", 1, "'x'"),
        ("FeyO", 2, "'y'"),
        ("(C2H4)n", 6, "'n'"),
        ("REBa2Cu3O7", 0, "'RE'"),
        ("RNiO3", 0, "'R'"),
        ("ASnO3", 0, "'A'"),
        ("LiMO2", 2, "'M'"),
        ("MO2", 0, "'M'"),
        ("Fe3O4@SiO2", 5, "composite"),
        ("CfO2", 0, "plutonium"),
        ("sio2", 0, "SiO2 or SIO2"),
        ("TBD", 0, "Tb"),
        ("iron", 0, "word"),
        ("water", 0, "word"),
        ("nan", 0, "word"),
        ("Fe1/0O", 2, "finite"),
    ] {
        let error = parse(typed).expect_err(typed);
        assert!(error.detail.contains(cause), "{typed}: {error}");
        assert_eq!(error.position, Some(position), "{typed}: {error}");
    }
}

#[test]
fn limits_are_exact() {
    let nested = |depth| format!("{}H{}", "(".repeat(depth), ")".repeat(depth));
    assert!(parse(&nested(MAX_DEPTH)).is_ok());
    assert!(parse(&"Ｈ".repeat(MAX_CHARACTERS)).is_ok());
    for past in [nested(MAX_DEPTH + 1), "H".repeat(MAX_CHARACTERS + 1)] {
        assert_eq!(parse(&past).unwrap_err().code, InputCode::LimitExceeded);
    }
}

#[test]
fn compositions_serialise_as_typed() {
    let composition = parse("O3Fe0.1Fe0.2").unwrap().composition;
    assert_eq!(serde_json::to_string(&composition).unwrap(), r#"{"O":3,"Fe":0.3}"#);
}

proptest! {
    #![proptest_config(Config {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn multiples_and_the_shown_formula_reduce_alike(
        counts in prop::collection::btree_map(1..=94u8, prop_oneof![1..12u32, 1..30_000u32], 1..7),
        (times, over) in (1..50u32, prop::sample::select(vec![1, 3, 7, 8, 12, 100, 10_000])),
    ) {
        let counts = counts.iter().map(|(&z, &count)| (Element::from_number(z).unwrap(), count));
        let expected = Reduced::from_counts(counts.clone());
        let typed: String = counts.rev().map(|(e, count)| format!("{e}{count}/{over}")).collect();
        prop_assert_eq!(&reduced(&format!("({typed}){times}")), &expected);
        prop_assert_eq!(&reduced(&expected.to_string()), &expected);
    }

    #[test]
    fn any_text_is_read_or_refused_in_place(
        typed in "(Fe|O|H2O|I|D|Cu|Ac|Pr|Bu|MA|Me|N|:|%|wt|, |nm|[a-z]|[0-9]|[-+.,/*@^_ (){}\\[\\]<>&\\\\$]|[·₂²⁺½αδО]|<sub>|\\\\ce\\{){0,10}",
    ) {
        match parse(&typed) {
            Ok(parsed) => {
                let first = parsed.composition.reduced();
                prop_assert_eq!(reduced(&first.to_string()), first);
            }
            Err(error) => prop_assert!(error.position.unwrap_or(0) <= typed.chars().count()),
        }
    }
}
