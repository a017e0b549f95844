use super::*;
use crate::formula::parse;

fn balance(formula: &str) -> ChargeBalance {
    charge_balance(&parse(formula).unwrap().composition.reduced())
}

#[test]
fn the_textbook_states_are_found() {
    for (formula, expected) in [
        ("NaCl", "Na+1 Cl-1"),
        ("LiFePO4", "Li+1 Fe+2 P+5 O-2"),
        ("K2FeO4", "K+1 Fe+6 O-2"),
        ("BaO2", "Ba+2 O-1"),
        ("KMnO4", "K+1 Mn+7 O-2"),
        ("NH4Cl", "H+1 N-3 Cl-1"),
        ("CuSO4·5H2O", "Cu+2 H+1 S+6 O-2"),
        ("KClO3", "K+1 Cl+5 O-2"),
        ("MoS2", "Mo+4 S-2"),
        ("GaAs", "Ga+3 As-3"),
        ("Mn3O4", "Mn+2 Mn+3 O-2"),
        ("YBa2Cu3O7", "Ba+2 Y+3 Cu+2 Cu+3 O-2"),
        ("CrO2", "Cr+4 O-2"),
        ("FeS2", "Fe+2 S-1"),
        ("PbTe", "Te-2 Pb+2"),
        ("NH4NO3", "H+1 N-3 N+5 O-2"),
        ("KO2", "K+1 O-1 O+0"),
        ("LiAlH4", "Li+1 Al+3 H-1"),
        ("Fe3O4", "Fe+2 Fe+3 O-2"),
        ("SbO2", "Sb+3 Sb+5 O-2"),
        ("Pb3O4", "Pb+2 Pb+4 O-2"),
        ("La0.7Sr0.3MnO3", "Sr+2 La+3 Mn+3 Mn+4 O-2"),
    ] {
        let found = balance(formula).oxidation_states;
        let found: Vec<_> = found.iter().map(|s| format!("{}{:+}", s.element, s.state)).collect();
        assert_eq!(found.join(" "), expected);
    }
}

#[test]
fn mixed_valence_counts_except_in_the_strict_test() {
    let magnetite = balance("Fe3O4");
    assert!(magnetite.mixed_valence && !magnetite.strictly_balanced);
    assert!((magnetite.oxidation_states[0].share - 1.0 / 3.0).abs() < 1e-8);
    assert!(balance("Fe2O3").strictly_balanced);
}

#[test]
fn alloys_and_elements_are_neither_balanced_nor_unbalanced() {
    for formula in ["Ni3Al", "CuZn", "Si"] {
        assert_eq!(balance(formula).balanced, None);
    }
    for formula in ["NaCl3", "Na3O", "HeNe", "BaTiO9"] {
        assert_eq!(balance(formula).balanced, Some(false), "{formula}");
    }
}

#[track_caller]
fn assert_balanced(formulas: &str, wanted: Option<bool>) {
    let wrong: Vec<_> =
        formulas.split_whitespace().filter(|formula| balance(formula).balanced != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn no_rare_state_rescues_an_impossible_formula() {
    assert_balanced(
        "SiO4 LiFePO7 LiFePO6 LiFePO5 LiFePO9 Li2FePO4 Li4SiO11 AlO3 TiO4 BaTiO4 CaSiO4 LiAlO3 Mg2O3 \
         Y2O11 YO FeO3 Fe2O Ca7O CaF3 ZnF5 KF6 NaCl4 KCl3 CsBr9 ArCl3 FeCl6 CuI3 MnI7 SiS4 AlS3 \
         SiN4 AlN3 NaO5 NaClO5 CaCO4",
        Some(false),
    );
}

#[test]
fn real_polyanions_balance() {
    use Polyanion::*;
    for (formulas, polyanion) in [
        ("H2O2 Li2O2 Na2O2 BaO2 ZnO2 MgO2 CaO2(H2O)8 K2S2O8 (NH4)2S2O8 K3CrO8", Peroxide),
        ("Na2CO3·1.5H2O2 NaBO3·4H2O UO4·4H2O H2SO5", Peroxide),
        ("NaO2 KO2 CsO2 Rb4O6", Superoxide),
        ("KO3 CsO3", Ozonide),
        ("NaN3 HN3 AgN3 Pb(N3)2 Ba(N3)2 Cu(N3)2", Azide),
        ("FeS2 VS4 TiS3 Na2S4 K2S5 BaS3 Cs2Se5", Polychalcogenide),
        ("KI3 CsI3 CsBr3 NH4I3 Cs2I8 CsI2Br", Polyhalide),
    ] {
        for formula in formulas.split(' ') {
            let found = balance(formula);
            assert_eq!(
                (found.polyanion, found.mixed_valence),
                (Some(polyanion), false),
                "{formula}"
            );
            let composition = parse(formula).unwrap().composition.reduced();
            let charge = |ion: &OxidationState| {
                f64::from(ion.state) * ion.share * f64::from(composition.count(ion.element))
            };
            assert!(
                found.oxidation_states.iter().map(charge).sum::<f64>().abs() < 1e-6,
                "{formula}"
            );
        }
    }
}

#[test]
fn unusual_compounds_that_exist_balance() {
    assert_balanced(
        "KICl4 CsICl2 N(CH3)4I5 CsIBr2 NH4N3 NH4NO3 N2H4 OF2 XeF4 SrFeO3 LiNiO2 Li0.5CoO2 K2NiF6 K2MnO4 \
         LaNiO2 TiO NbO EuO AgO CaC2 NaC2H3O2 CH3NH3PbI3 K4Fe(CN)6 Na2S2O3 NaBH4 NaBiO3 OsO4",
        Some(true),
    );
    assert_balanced("Fe3C Nd2Fe14B LaB6", None);
}
