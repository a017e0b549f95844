use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::Reduced;
use crate::{element::Element, formula::parse};

fn reduced(formula: &str) -> Reduced {
    parse(formula).unwrap_or_else(|error| panic!("{formula}: {error}")).composition.reduced()
}

#[track_caller]
fn assert_kept(formulas: &str) {
    let changed: Vec<_> = (formulas.split_whitespace())
        .map(|formula| (formula, reduced(formula).to_string()))
        .filter(|(typed, written)| typed != written)
        .collect();
    assert!(changed.is_empty(), "{changed:?}");
}

#[test]
fn elements_are_in_the_usual_order() {
    assert_kept(
        "PbTe GaAs SiC WC BN NH3 CH4 H2O H2S HCl SO2 OF2 Cl2O7 POCl3 XeF4 ICl BaTiO3 PbTiO3 BiFeO3 \
         MgAl2O4 CoFe2O4 MnCo2O4 YBa2Cu3O7 Bi2Sr2CaCu2O8 La2CuO4 Li7La3Zr2O12 Na3Zr2Si2PO12 \
         Li10GeP2S12 Li6PS5Cl CsPbBr3 CsPbI2Br Cs2AgBiBr6 Cu2ZnSnS4 CuInSe2 Ge2Sb2Te5 Bi2Te2Se \
         BiOCl Y2O2S Na2S2O3 SrTaO2N LaFeAsO Nd2Fe14B Ni3Al Nb3Sn MgB2 Ti3SiC2 Cu2MnAl NbMoTaW",
    );
}

#[test]
fn polyatomic_ions_are_kept_together() {
    assert_kept(
        "LiFePO4 Ca(OH)2 NaOH NH4Cl (NH4)2SO4 NH4NO3 NH4H2PO4 NH4VO3 Ca3(PO4)2 Al2(SO4)3 Ca(NO3)2 \
         NaHCO3 H2SO4 HNO3 H3BO3 H2WO4 Ca5(PO4)3OH Ca5(PO4)3F AlO(OH) Al2Si2O5(OH)4 Cu2CO3(OH)2 \
         CuSO4(H2O)5 Ca(NO3)2(H2O)4 MgCl2(H2O)6 Na2B4O7(H2O)10 K4Fe(CN)6 KSCN Mg(BH4)2 Pb(N3)2 \
         CH3NH3PbI3 NaC2H3O2 KTiOPO4 Gd2(MoO4)3 KClO3 Mg(ClO4)2 Ca2P2O7 Na2O2 H2O2 K2S2O8 O2",
    );
}

#[test]
fn shared_sites_and_vacancies_have_decimals() {
    assert_kept(
        "La0.67Sr0.33MnO3 La0.7Sr0.3MnO3 La0.5Sr0.5MnO3 LiFe0.5Mn0.5PO4 LiFe0.99Mn0.01PO4 Fe0.95O \
         LiNi0.8Mn0.1Co0.1O2 LiNi0.5Mn1.5O4 Li1.2Mn0.54Ni0.13Co0.13O2 Si0.8Ge0.2 In0.53Ga0.47As \
         Bi0.5Sb1.5Te3 Zr0.84Y0.16O1.92 Ce0.8Gd0.2O1.9 Y2.97Ce0.03Al5O12 YBa2Cu3O6.93 Na0.7CoO2 \
         Li1.3Al0.3Ti1.7(PO4)3 Ba0.6K0.4Fe2As2 PbZr0.52Ti0.48O3 Ni0.99991Fe0.00009 CsPbBr1.5I1.5",
    );
    assert_kept(
        "W18O49 CuFeS2 Ba2Ti9O20 Bi12SiO20 Y3Al5O12 Li4Ti5O12 Sr2FeMoO6 NaYF4 CaMg(CO3)2 Cr7C3 FeNi3",
    );
}

/// Half of the elements are those that form ions, in counts that often fit them.
fn compositions() -> impl Strategy<Value = Reduced> {
    let usual =
        prop::sample::select(vec![1u8, 1, 1, 6, 7, 8, 8, 8, 9, 11, 15, 16, 17, 20, 26, 27, 53]);
    let element = prop_oneof![usual, 1..=94u8].prop_map(|z| Element::from_number(z).unwrap());
    let count = prop_oneof![4 => 1..9u32, 2 => 1..60u32, 1 => 1..30_000u32];
    let times = prop::sample::select(vec![1, 1, 2, 4, 5, 10, 100]);
    let slots = prop::collection::vec((element, count, any::<bool>()), 1..7);
    (slots, times).prop_map(|(slots, times)| {
        let scaled = |(element, count, whole)| (element, if whole { count * times } else { count });
        Reduced::from_counts(slots.into_iter().map(scaled))
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_written_formula_reads_back(composition in compositions()) {
        prop_assert_eq!(reduced(&composition.to_string()), composition);
    }
}
