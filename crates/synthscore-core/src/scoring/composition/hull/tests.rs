use std::sync::LazyLock;

use rand::prelude::*;
use synthscore_chem::{element::Element, formula::parse};

use super::{EnergySource::*, *};

static HULL: LazyLock<HullModel> = LazyLock::new(|| {
    let file = include_bytes!("../../../../../../models/ehull.bin");
    HullModel::load(&Artifact::open(file).unwrap()).unwrap()
});

fn reduced(formula: &str) -> Reduced {
    parse(formula).unwrap().composition.reduced()
}

fn stability(formula: &str) -> Stability {
    HULL.stability(&[reduced(formula)]).remove(0)
}

fn products(formula: &str) -> Vec<(String, f64)> {
    let products = stability(formula).decomposition.unwrap().into_iter();
    products.map(|product| (product.formula.to_string(), product.share)).collect()
}

#[test]
fn a_stable_phase_is_its_own_decomposition() {
    for formula in ["MgO", "LiFePO4", "SrTiO3", "Fe"] {
        assert_eq!((stability(formula).ehull, stability(formula).source), (0.0, Computed));
        assert_eq!(products(formula), [(formula.into(), 1.0)]);
    }
}

#[test]
fn an_unstable_composition_falls_apart_by_the_lever_rule() {
    assert_eq!(products("Ca7O"), [("Ca".into(), 0.75), ("CaO".into(), 0.25)]);
    assert!(stability("Ca7O").ehull > 0.05 && stability("BaTiO9").ehull > 0.2);
    // pymatgen gives 0.02284 on the same phases.
    let cuprate = stability("YBa2Cu3O7");
    assert!(cuprate.source == Computed && (cuprate.ehull - 0.02284).abs() < 2e-5, "{cuprate:?}");
}

#[test]
fn mixtures_of_hosts_lie_near_the_hull() {
    for formula in ["NbMoTaW", "LiFe0.5Mn0.5PO4", "LiFe0.37Mn0.63PO4", "Si0.83Ge0.17"] {
        assert!(stability(formula).ehull < 0.05, "{formula}: {:?}", stability(formula));
    }
    assert!(stability("TiZrNbHfTa").ehull < 0.15 && stability("Fe0.5Pb0.5").ehull > 0.2);
    assert_eq!(stability("NbMoTaW").source, Predicted);
}

#[test]
fn a_trace_of_dopant_leaves_the_hosts_energy() {
    for (host, doped) in [("YBa2Cu3O7", "Y0.999Nd0.001Ba2Cu3O7"), ("ZnO", "Zn0.999Al0.001O")] {
        assert!((stability(host).ehull - stability(doped).ehull).abs() < 0.002, "{doped}");
    }
}

#[test]
fn the_products_add_up_and_no_phase_lies_under_them() {
    let rng = &mut rand_pcg::Pcg64Mcg::seed_from_u64(1);
    let pool = ["H", "Li", "O", "F", "Na", "Al", "Si", "P", "S", "Mn", "Fe", "Cu", "La"];
    let table = HULL.phases.as_ref().unwrap();
    for size in (2..=8).cycle().take(140) {
        let elements: Vec<_> =
            pool.sample(rng, size).map(|symbol| Element::named(symbol)).collect();
        let composition =
            Reduced::from_counts(elements.iter().map(|&e| (e, rng.random_range(1..7))));
        let products = HULL.stability(std::slice::from_ref(&composition)).remove(0).decomposition;
        for (element, fraction) in composition.fractions() {
            let held = |product: &Share| {
                product.share * f64::from(product.formula.count(element))
                    / product.formula.atoms() as f64
            };
            let sum: f64 = products.iter().flatten().map(held).sum();
            assert!((sum - fraction).abs() < 1e-7, "{composition}");
        }
        let mut diagram = Diagram::new(table);
        let [stable, others] = [Rivals::Stable, Rivals::AllOthers]
            .map(|rivals| diagram.hull(&composition, rivals).energy);
        assert!(stable <= others + 1e-6, "{composition}");
    }
}

#[test]
fn elements_without_phases_are_warned_of() {
    assert!(HULL.domain_warning(&reduced("HeNe")).is_some());
    assert!(HULL.domain_warning(&reduced("XeF4")).is_none());
    let every = Reduced::from_counts(Element::all().map(|element| (element, 1)));
    assert!(HULL.domain_warning(&every).is_some() && HULL.ehull(&[every])[0].is_finite());
}
