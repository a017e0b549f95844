//! Formulas as papers and bottles print them.

use super::*;

#[test]
fn the_listed_notations_are_read_or_refused() {
    for line in include_str!("../../../../../tests/cases/notation.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let parsed = parse(case["input"].as_str().unwrap());
        let Some(expected) = case["expect"].as_object() else {
            assert_eq!(parsed.unwrap_err().code, InputCode::AmbiguousFormula, "{line}");
            continue;
        };
        let Parsed { composition, warnings } = parsed.unwrap_or_else(|e| panic!("{line}: {e}"));
        assert_eq!(warnings.is_empty(), case["kind"] == "LaTeX braces", "{line}");
        assert_eq!(composition.amounts().len(), expected.len(), "{line}");
        let total: f64 = expected.values().map(|amount| amount.as_f64().unwrap()).sum();
        let sum: f64 = composition.amounts().iter().map(|amount| amount.1).sum();
        let scale = if case["fractions"] == true { total / sum } else { 1.0 };
        for (element, amount) in composition.amounts() {
            let expected = expected[element.symbol()].as_f64().unwrap();
            assert!((expected - amount * scale).abs() < 1e-4, "{line}");
        }
    }
}

/// Takes pairs of what is printed and its plain formula, and the warnings that all of them get.
#[track_caller]
fn assert_read(warnings: &str, pairs: &[(&str, &str)]) {
    for (printed, plain) in pairs {
        let parsed = parse(printed).unwrap_or_else(|error| panic!("{printed}: {error}"));
        assert_eq!(parsed.composition.reduced(), reduced(plain), "{printed}");
        let codes: Vec<&str> = parsed.warnings.iter().map(|warning| &*warning.code).collect();
        assert_eq!(codes.join(" "), warnings, "{printed}");
    }
}

#[test]
#[rustfmt::skip]
fn latex_braces_only_group() {
    assert_read("", &[
        (r"$\mathrm{Ba}{\mathrm{Fe}}_{2}{\mathrm{As}}_{2}$", "BaFe2As2"), ("{MgB}$_2$", "MgB2"),
        (r"\mathrm {TiO}_2", "TiO2"), (r"{\bf Fe}_{2}{\bf O}_{3}", "Fe2O3"),
        (r"\{MgB\}_2", "MgB"), ("{MgB}2", "MgB"),
    ]);
    assert_read("delta_ignored", &[(r"${\mathrm{CeO}}_{2\ensuremath{-}\ensuremath{\delta}}$", "CeO2")]);
}

#[test]
#[rustfmt::skip]
fn labels_are_never_atoms() {
    assert_read("grade_ignored", &[
        ("Cu 5N", "Cu"), ("Al2O3 4N5", "Al2O3"), ("4N Al2O3", "Al2O3"), ("NaOH (CP)", "NaOH"),
        ("KCl (ACS reagent, ≥99.0%)", "KCl"), ("MgO,99%", "MgO"), ("NaCl 99.5", "NaCl"),
        ("99.99% Y2O3", "Y2O3"), ("Fe powder, -325 mesh, 99.5% (metals basis)", "Fe"),
        ("Au NP", "Au"), ("Ag NWs", "Ag"), ("CeO2 (<25 nm)", "CeO2"), ("P25 TiO2", "TiO2"),
        ("TiO2 P25", "TiO2"), ("CP Ti", "Ti"), ("MgO (purity: 99.9 wt%)", "MgO"),
    ]);
    assert_read("phase_ignored", &[
        ("VO2 (M1)", "VO2"), ("SiC(4H)", "SiC"), ("MoS2 (2H)", "MoS2"), ("Fe (BCC)", "Fe"),
        ("MgO(100)", "MgO"), ("LiCoO2 (R-3m)", "LiCoO2"), ("NiAl (B2)", "NiAl"), ("L10-FePt", "FePt"),
        ("ZnS (sphalerite)", "ZnS"), ("C (graphite)", "C"), ("Bi2O3 (δ)", "Bi2O3"), ("n-type Si", "Si"),
    ]);
    assert_read("hydrate_dot", &[("CuSO4 pentahydrate", "CuSO9H10")]);
    assert_read("isotope", &[("[15N2]O", "N2O"), ("H2[18]O", "H2O"), ("HDO", "H2O")]);
}

#[test]
#[rustfmt::skip]
fn short_names_are_written_out() {
    assert_read("abbreviation", &[
        ("PbAc2", "PbC4H6O4"), ("NaAc·3H2O", "NaC2H9O5"), ("NH4Ac", "NC2H7O2"), ("AcOH", "C2H4O2"),
        ("Ti(OPr)4", "TiC12H28O4"), ("Ti(OⁱPr)₄", "TiC12H28O4"), ("Al(OsBu)3", "AlC12H27O3"),
        ("i-PrOH", "C3H8O"), ("SnBu4", "SnC16H36"), ("AlMe3", "AlC3H9"), ("Pd(PPh3)4", "PdP4C72H60"),
        ("[Cp*RhCl2]2", "C10H15RhCl2"), ("Ni(COD)2", "NiC16H24"), ("TiCl4·2THF", "TiCl4C8H16O2"),
        ("LiFSI", "LiNS2O4F2"), ("Mg(TFSI)2", "MgN2S4O8C4F12"), ("BA2MAPb2I7", "C9H30N3Pb2I7"),
        ("Ti(PrO)4", "TiC12H28O4"), ("Bi2212", "Bi2Sr2CaCu2O8"), ("BiFeO3 (BFO)", "BiFeO3"),
        ("NiCo2O4 (NCO)", "NiCo2O4"), ("Y3Al5O12(YAG)", "Y3Al5O12"), ("BaTiO3 (BT)", "BaTiO3"),
        ("FAI", "CH5N2I"), ("YBCO", "YBa2Cu3O7"), ("NCM523", "LiNi0.5Co0.2Mn0.3O2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn dopants_and_delta_leave_the_host() {
    assert_read("dopant_ignored", &[
        ("Ti:Al2O3", "Al2O3"), ("NaYF4:20%Yb/2%Er", "NaYF4"), ("Y2O3:Eu (5 mol%)", "Y2O3"),
        ("SrAl2O4:Eu²⁺, Dy³⁺", "SrAl2O4"), ("Si:P", "Si"), ("NaI(Tl)", "NaI"),
    ]);
    assert_read("dopant_ignored abbreviation", &[("Cr,Nd:YAG", "Y3Al5O12")]);
    assert_read("delta_ignored", &[
        ("La2NiO4+δ", "La2NiO4"), ("Cu2−δSe", "Cu2Se"), ("SrFeO(3 - d)", "SrFeO3"), ("CeO2±δ", "CeO2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn alloys_become_atomic_percent() {
    let solder = "Sn74.8233Pb25.1767";
    assert_read("weight_percent", &[
        ("Sn-37Pb", solder), ("Sn–37 wt.% Pb", solder), ("63Sn/37Pb", solder), ("Sn-37%Pb", solder),
        ("Sn63Pb37 (wt%)", solder), ("Fe-0.8C", "Fe96.3859C3.6141"),
    ]);
    assert_read("atomic_percent", &[("Al-2at%Cu", "Al49Cu"), ("Ti-48Al-2Cr (at.%)", "Ti25Al24Cr")]);
}

#[test]
#[rustfmt::skip]
fn what_only_looks_like_a_short_name_is_read_as_typed() {
    assert_read("", &[
        ("Ac2O3", "O3Ac2"), ("LaAc3", "Ac3La"), ("NiPr2", "Pr2Ni"), ("KCN", "NCK"), ("2H2O", "OH2"),
        ("3Cu2O", "OCu2"), ("Sn63Pb37", "Pb37Sn63"), ("Ca5(PO4)3(F)", "Ca5P3O12F"), ("Fe(Ni)", "FeNi"),
        ("C[2]H[6]", "CH3"), ("Al(86)Si(106)O(384)", "Al43Si53O192"), ("Ba (CO3)", "BaCO3"),
        ("HoO (OH)", "HoO2H"), ("NaCsS(SCN)", "NaCsS2CN"),
    ]);
    assert_read("recased", &[("BATiO3", "BaTiO3"), ("BACL2", "BaCl2"), ("Ca(oh)2", "CaO2H2")]);
    assert_read("possible_typo", &[("NaAc", "AcNa"), ("BFO", "OFB")]);
}

#[test]
fn a_choice_is_named() {
    for (printed, position, cause) in [
        ("Fe 4N", 3, "Fe4N"),
        ("NaCl (S)", 5, "NaCl or NaClS"),
        ("TiO2 (UV100)", 5, "label or atoms"),
        ("SS304", 0, "such as Fe"),
        ("Rh 10% Pt 90%", 0, "(wt%) or (at%)"),
        ("NaCl halite", 5, "note"),
        ("Cu(nic)2", 3, "no known label or ligand"),
        ("HCl (37%)", 7, "solution"),
        ("RuCl3 hydrate", 6, "water"),
        ("Si graphite", 3, "note"),
        ("Cu(xyz)2", 3, "no known label or ligand"),
        ("Zn(BTB)2", 3, "short name"),
        ("LiMeO2", 2, "methyl or any metal"),
        ("CsFAPbI3", 2, "give amounts"),
        ("MAPbX3", 4, "'X'"),
        ("8YSZ", 0, "such as Zr"),
        ("LCO", 0, "LiCoO2 or LaCoO3"),
        ("PVC", 0, "polymer"),
        ("WO3-x", 4, "'x'"),
        ("Fe:Ni", 2, "host"),
        ("MgO:LiNbO3", 3, "colon"),
        ("Sn63/Pb37", 0, "(wt%) or (at%)"),
        ("Ti-48Al-2Cr", 0, "(wt%) or (at%)"),
        ("18Cr8Ni", 0, "add up to 100"),
        ("Al-60Cu-50Mg", 0, "110%"),
        ("45SiO2-55CaO (wt%)", 12, "moles"),
    ] {
        let error = parse(printed).expect_err(printed);
        assert!(error.detail.contains(cause), "{printed}: {error}");
        assert_eq!(error.position, Some(position), "{printed}: {error}");
    }
}

#[test]
fn no_shown_formula_is_taken_for_a_short_name() {
    let letters: Vec<_> = Element::all().filter(|element| element.symbol().len() == 1).collect();
    let subsets = (1..1u32 << letters.len()).filter(|set| set.count_ones() <= 5).map(|set| {
        let chosen = letters.iter().enumerate().filter(|(at, _)| set >> at & 1 == 1);
        Reduced::from_counts(chosen.map(|(_, &element)| (element, 1)))
    });
    let actinides = Element::all().flat_map(|other| {
        ["Ac", "Ac2", "Ac3", "OAc", "AcOH", "OPr"]
            .map(|rest| format!("{}1{other}", rest.replace("OAc", "O1Ac")))
    });
    let misread = subsets.chain(actinides.map(|typed| reduced(&typed))).filter_map(|composition| {
        let shown = composition.to_string();
        (parse(&shown).map(|parsed| parsed.composition.reduced()) != Ok(composition))
            .then_some(shown)
    });
    // Far more people mean acetic acid by this one.
    let misread = misread.filter(|shown| shown != "AcOH");
    assert_eq!(Vec::from_iter(misread), [""; 0]);
}
