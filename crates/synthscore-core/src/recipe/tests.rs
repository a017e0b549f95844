use std::{collections::BTreeMap, sync::LazyLock};

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use synthscore_chem::{
    diagnostic::{InputCode, InputError},
    element::Element,
    formula,
};

use super::{target::molar_mass, *};
use crate::scoring::registry::Registry;

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::load("none".as_ref()).unwrap());

fn plan_with(text: &str, options: &RecipeOptions) -> Result<Plan, InputError> {
    Planner::new(&REGISTRY, options)?.plan(text, Some(20))
}

fn plan(text: &str) -> Plan {
    plan_with(text, &RecipeOptions::default()).unwrap()
}

fn listed(formulas: &str) -> Option<Vec<String>> {
    Some(formulas.split(' ').map(String::from).collect())
}

fn from_stock(text: &str, stock: &str) -> Result<Plan, InputError> {
    plan_with(text, &RecipeOptions { stock: listed(stock), ..Default::default() })
}

fn codes(plan: &Plan) -> Vec<&str> {
    plan.warnings.iter().map(|warning| &*warning.code).collect()
}

/// The moles and the formula of each term on one side of a reaction, read from its text.
fn terms(side: &str) -> impl Iterator<Item = (f64, &str)> {
    side.split(" + ")
        .map(|term| term.split_once(' ').map_or((1.0, term), |own| (own.0.parse().unwrap(), own.1)))
}

fn atoms<'a>(terms: impl Iterator<Item = (f64, &'a str)>) -> BTreeMap<Element, f64> {
    let mut atoms = BTreeMap::new();
    for (moles, text) in terms {
        for &(element, amount) in formula::parse(text).unwrap().composition.amounts() {
            *atoms.entry(element).or_default() += moles * amount;
        }
    }
    atoms
}

fn mass(text: &str) -> f64 {
    molar_mass(&formula::parse(text).unwrap().composition)
}

fn assert_sound(typed: &str, plan: &Plan) {
    let is_near = |a: f64, b: f64| (a - b).abs() <= 2e-5 * a.abs().max(b.abs());
    assert!(plan.recipes.iter().map(|recipe| recipe.probability).sum::<f64>() <= 1.002, "{typed}");
    assert!(plan.recipes.is_sorted_by(|a, b| a.probability >= b.probability), "{typed}");
    for Recipe { reaction, precursors, temperature, .. } in &plan.recipes {
        let (left, right) = reaction.split_once(" → ").unwrap();
        let (before, after) = (atoms(terms(left)), atoms(terms(right)));
        assert!(before.keys().eq(after.keys()), "{reaction}");
        assert!(before.values().zip(after.values()).all(|(&a, &b)| is_near(a, b)), "{reaction}");
        assert!(terms(left).chain(terms(right)).all(|term| term.0 > 0.0), "{reaction}");
        let (made, wanted) = (atoms(terms(right).take(1)), atoms([(1.0, typed)].into_iter()));
        assert!(made.values().zip(wanted.values()).all(|(&a, &b)| is_near(a, b)), "{reaction}");

        // What is weighed, with the gases taken up, is the mass asked for and the gases given off.
        let scale = plan.grams / mass(typed);
        let grams = |terms: &mut dyn Iterator<Item = (f64, &str)>| -> f64 {
            terms.map(|(moles, text)| scale * moles * mass(text)).sum()
        };
        let weighed: f64 = precursors.iter().map(|portion| portion.grams).sum();
        let (taken_up, given_off) =
            (grams(&mut terms(left).skip(precursors.len())), grams(&mut terms(right).skip(1)));
        assert!(is_near(weighed + taken_up, plan.grams + given_off), "{reaction}");
        for (portion, (moles, text)) in precursors.iter().zip(terms(left)) {
            assert!(portion.formula == text && is_near(portion.moles, moles), "{reaction}");
            assert!(is_near(portion.grams, scale * moles * mass(text)), "{reaction}");
            if let Some(wet) = &portion.hydrate {
                assert!(is_near(wet.grams / mass(&wet.formula), scale * moles), "{reaction}");
            }
        }
        assert!(temperature.low <= temperature.celsius && temperature.celsius <= temperature.high);
    }
}

#[test]
fn every_reaction_balances_and_its_grams_give_the_mass_asked_for() {
    const ANIONS: [&str; 14] =
        ["O", "O", "O", "(PO4)", "(SO4)", "(CO3)", "(OH)", "S", "F", "Cl", "N", "H", "C", "Sb"];
    const STOCK: &str = "Fe(NO3)3·9H2O LiOH·H2O Co(CH3COO)2·4H2O FeC2O4·2H2O La2(CO3)3·8H2O \
        (NH4)6Mo7O24·4H2O Ba(OH)2·8H2O TiO2 Ti (NH4)2HPO4 NH4F NH4Cl (NH4)2SO4 LiF S Sb";
    let rng = &mut Pcg64Mcg::seed_from_u64(16);
    let all: Vec<_> = Element::all().map(Element::symbol).collect();
    let mut answered = [0, 0];
    for round in 0..600 {
        let is_from_stock = round % 3 == 0;
        let cations =
            if is_from_stock { &["Fe", "Li", "Co", "La", "Mo", "Ba", "Ti"] } else { &all[..] };
        let mut typed = String::new();
        for (symbols, most) in [(cations, 4), (&ANIONS[..], 2)] {
            for _ in 0..rng.random_range(1..=most) {
                let amount = [1.0, 2.0, 3.0, 12.0, 0.5, 0.333, 1.87, 0.0004].choose(rng).unwrap();
                typed += &format!("{}{amount}", symbols.choose(rng).unwrap());
            }
        }
        let options = RecipeOptions {
            grams: Some(10f64.powf(rng.random_range(-3.0..3.0))),
            stock: listed(STOCK).filter(|_| is_from_stock),
            ..Default::default()
        };
        match plan_with(&typed, &options) {
            Ok(plan) => {
                assert_sound(&typed, &plan);
                answered[usize::from(is_from_stock)] += 1;
            }
            Err(error) => assert!(
                error.code == InputCode::NoRecipe || formula::parse(&typed).is_err(),
                "{typed}: {error}"
            ),
        }
    }
    assert!(answered[0] > 100 && answered[1] > 40, "{answered:?}");
}

#[test]
fn five_grams_of_barium_titanate_are_those_of_the_textbook() {
    let plan =
        plan_with("BaTiO3", &RecipeOptions { grams: Some(5.0), ..Default::default() }).unwrap();
    let first = &plan.recipes[0];
    assert_eq!(first.weigh_out, "4.2312 g BaCO3; 1.7124 g TiO2");
    assert!(first.probability > 0.6 && (1100..=1400).contains(&first.temperature.celsius));
    assert_eq!((first.atmosphere, &*first.precedents[0].target), (Atmosphere::Air, "BaTiO3"));
    assert!(
        first.precedents[0].doi.as_ref().unwrap().starts_with("10.") && plan.warnings.is_empty()
    );
}

#[test]
fn the_gases_are_those_that_a_chemist_expects() {
    use Atmosphere::*;
    for (stock, reaction, atmosphere) in [
        ("CaCO3 NH4H2PO4", "2 CaCO3 + 2 NH4H2PO4 → Ca2P2O7 + 2 CO2 + 2 NH3 + 3 H2O", Air),
        ("Li2CO3 MnO2", "0.5 Li2CO3 + 2 MnO2 → LiMn2O4 + 0.5 CO2 + 0.25 O2", Air),
        ("Li2CO3 MnCO3", "0.5 Li2CO3 + 2 MnCO3 + 0.75 O2 → LiMn2O4 + 2.5 CO2", Air),
        ("LiH2PO4 FeC2O4", "LiH2PO4 + FeC2O4 → LiFePO4 + CO2 + CO + H2O", Inert),
        ("LiH2PO4 Fe(CH3COO)2", "LiH2PO4 + Fe(CH3COO)2 → LiFePO4 + 4 C + 4 H2O", Inert),
        ("LiH2PO4 Fe2O3", "LiH2PO4 + 0.5 Fe2O3 + 0.5 H2 → LiFePO4 + 1.5 H2O", Reducing),
        ("La2O3 TiO2", "0.5 La2O3 + TiO2 + NH3 → LaTiO2N + 1.5 H2O", NH3),
        ("Ti", "Ti + 0.5 N2 → TiN", N2),
        ("Mg Ni", "2 Mg + Ni + 2 H2 → Mg2NiH4", H2),
        ("BaCO3 NH4F", "BaCO3 + 2 NH4F → BaF2 + CO2 + 2 NH3 + H2O", Inert),
        ("La As Fe Fe2O3", "La + 0.333333 Fe + As + 0.333333 Fe2O3 → LaFeAsO", Inert),
        ("Zn(NO3)2·6H2O", "Zn(NO3)2·6H2O → ZnO + 2 NO2 + 6 H2O + 0.5 O2", Air),
    ] {
        let target = reaction.split(" → ").nth(1).unwrap().split(' ').next().unwrap();
        let first = from_stock(target, stock).unwrap().recipes.remove(0);
        assert_eq!((&*first.reaction, first.atmosphere), (reaction, atmosphere));
    }
}

#[test]
fn a_bottle_stands_for_its_compound_and_is_weighed_as_written() {
    let dry = from_stock("LiCoO2", "LiOH Co(NO3)2").unwrap().recipes.remove(0);
    for stock in ["LiOH·H2O Co(NO3)2·6H2O", "LiOH.H2O Co(NO₃)₂·6H₂O CO2 H2O", "LiH3O2 CoN2O6*6H2O"]
    {
        let wet = from_stock("LiCoO2", stock).unwrap().recipes.remove(0);
        assert_eq!((wet.probability, wet.temperature), (dry.probability, dry.temperature));
        assert_eq!(wet.precursors[1].formula, stock.split(' ').nth(1).unwrap());
        assert!(
            (wet.precursors[1].grams - 291.03 / 97.87).abs() < 1e-3
                && wet.precursors[1].hydrate.is_none()
        );
    }
    // No paper on record used this one.
    let rare = from_stock("HoAlO3", "Ho2(C2O4)3·10H2O Al2O3").unwrap();
    assert_eq!(rare.recipes[0].precursors[0].moles, 0.5);
}

#[test]
fn an_excluded_precursor_is_barred_with_its_hydrates() {
    let without = |exclude, stock| {
        let options = RecipeOptions { exclude: listed(exclude), stock, ..Default::default() };
        plan_with("BiFeO3", &options).unwrap().recipes
    };
    assert!(without("O3Fe2", None).iter().all(|recipe| !recipe.reaction.contains("Fe2O3")));
    for (exclude, bottle) in [("Fe(NO3)3", "Fe(NO3)3·9H2O"), ("Fe(NO3)3·9H2O", "Fe(NO3)3")] {
        assert_eq!(without(exclude, listed(&format!("Bi2O3 Fe2O3 {bottle}"))).len(), 1);
    }
}

#[test]
fn a_method_keeps_to_its_precursors() {
    for method in [Method::SolidState, Method::Solution] {
        let plan =
            plan_with("CoFe2O4", &RecipeOptions { method: Some(method), ..Default::default() })
                .unwrap();
        assert!(plan.recipes.iter().all(|recipe| recipe.method == method));
        assert_eq!(plan.recipes[0].weigh_out.contains("Fe(NO3)3·9H2O"), method == Method::Solution);
    }
}

#[test]
fn a_target_without_a_recipe_is_told_why() {
    for (text, stock, cause) in [
        ("BaTiO3", "BaCO3 ZrO2", "source of Ti"),
        ("BaTiO3", "BaTiO3 BaCO3", "source of Ti"),
        ("Ba2TiO4", "BaTiO3 TiO2", "balanced reaction"),
        ("FeS", "Fe2O3 S", "source of Fe"),
        ("Cu", "CuO", "is an element"),
        ("CH3NH3PbI3", "PbI2", "not an inorganic solid"),
        ("Y2O3:Eu", "Y(NO3)3 Eu2O3", "Y1.9Eu0.1O3"),
        ("H2O", "CuO", "not an inorganic solid"),
    ] {
        let error = from_stock(text, stock).unwrap_err();
        assert!(error.code == InputCode::NoRecipe && error.detail.contains(cause), "{error}");
    }
}

#[test]
fn an_unusual_target_comes_with_a_warning() {
    assert_eq!(codes(&plan("TiO2")), ["common_precursor"]);
    assert_eq!(codes(&plan("YBa2Cu3O7-δ")), ["delta_ignored"]);

    for text in ["CaSO4·2H2O", "PuOsTl3", "Cs2AuI4"] {
        assert!(codes(&plan(text)).contains(&"outside_domain"), "{text}");
    }
}

#[test]
fn a_multiple_of_a_formula_changes_the_moles_and_not_the_grams() {
    let (one, four) = (plan("BaTiO3").recipes.remove(0), plan("Ti4Ba4O12").recipes.remove(0));
    assert_eq!(
        (four.precursors[0].moles, &four.weigh_out, four.probability),
        (4.0, &one.weigh_out, one.probability)
    );
}
