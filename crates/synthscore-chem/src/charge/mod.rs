//! Charge balance: which oxidation states, if any, make a composition neutral.

mod states;
pub mod summary;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{composition::Reduced, element::Element};
use states::{State, states};

/// The net charge an atom that still counts as neutral, for amounts rounded as in `Fe0.667`.
const TOLERANCE: f64 = 1e-3;
/// A second state of one element must be ten times likelier than the alternative to be chosen.
const MIXED_RARITY: f32 = std::f32::consts::LN_10;
/// As in the textbook rules, oxygen leaves -2 only when nothing else will do.
const PEROXIDE_RARITY: f32 = 20.0;
/// The rarity of a state that one in twenty of an element's ions has.
const USUAL: f32 = 3.0;
/// Assignments kept at each step, times the number of elements. It binds from about six elements.
const SEARCH_BUDGET: usize = 1 << 14;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChargeBalance {
    /// Whether known oxidation states, mixed valence included, make the formula neutral.
    /// Null for an alloy or a pure element, where the test does not apply.
    pub balanced: Option<bool>,
    /// The likeliest neutral assignment. An element of mixed valence appears twice.
    pub oxidation_states: Vec<OxidationState>,
    pub mixed_valence: bool,
    /// The SynthNN paper's test: neutral with one common state for each element.
    pub strictly_balanced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OxidationState {
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub element: Element,
    pub state: i8,
    /// The share of the element's atoms in this state.
    pub share: f64,
}

pub fn charge_balance(composition: &Reduced) -> ChargeBalance {
    let counts = composition.counts();
    let applies = counts.len() > 1 && !counts.iter().all(|&(element, _)| is_metal(element));
    let found = if applies { likeliest_neutral(composition) } else { None };
    ChargeBalance {
        balanced: applies.then_some(found.is_some()),
        mixed_valence: found.as_ref().is_some_and(|found| found.len() > counts.len()),
        oxidation_states: found.unwrap_or_default(),
        strictly_balanced: is_strictly_balanced(composition),
    }
}

/// The SynthNN paper's baseline: neutral with one common oxidation state for each element.
pub fn is_strictly_balanced(composition: &Reduced) -> bool {
    assignments(composition, |_, state| state.common).iter().any(|option| option.net == 0.0)
}

/// False for the metalloids too, since they form anions.
pub fn is_metal(element: Element) -> bool {
    !matches!(element.number(), 1 | 2 | 5..=10 | 14..=18 | 32..=36 | 51..=54 | 85 | 86)
}

/// The most electronegative element that can take electrons from the others.
fn main_anion(composition: &Reduced) -> Option<Element> {
    let elements = composition.counts().iter().rev().map(|&(element, _)| element);
    elements.filter(|&element| !is_metal(element)).find(|&e| states(e).iter().any(|s| s.charge < 0))
}

/// One state for each element.
#[derive(Clone, Default)]
struct Assignment {
    states: SmallVec<[State; 8]>,
    net: f64,
    rarity: f32,
}

fn assignments(composition: &Reduced, allow: impl Fn(Element, State) -> bool) -> Vec<Assignment> {
    let keep = SEARCH_BUDGET / composition.counts().len().max(1);
    let mut partial = vec![Assignment::default()];
    for &(element, count) in composition.counts() {
        let mut longer = Vec::new();
        for &state in states(element).iter().filter(|&&state| allow(element, state)) {
            let charge = f64::from(state.charge) * f64::from(count);
            let is_peroxide = element == Element::O && state.charge != -2;
            let rarity = if is_peroxide { PEROXIDE_RARITY } else { state.rarity() };
            longer.extend(partial.iter().cloned().map(|mut assignment| {
                assignment.states.push(state);
                assignment.net += charge;
                assignment.rarity += rarity;
                assignment
            }));
        }
        if longer.len() > keep {
            longer.sort_by(|a, b| a.rarity.total_cmp(&b.rarity));
            longer.truncate(keep);
        }
        partial = longer;
    }
    partial
}

/// Part of one element's atoms moved to a second state.
#[derive(Clone, Copy)]
struct Mix {
    slot: usize,
    state: State,
    share: f64,
}

/// Every way for one cation of mixed valence to cancel an assignment's net charge.
fn mixes(counts: &[(Element, u32)], assignment: &Assignment) -> impl Iterator<Item = Mix> {
    let cations = assignment.states.iter().enumerate().filter(|(_, first)| first.charge > 0);
    cations.flat_map(move |(slot, first)| {
        let (element, count) = counts[slot];
        states(element).iter().filter_map(move |&state| {
            let share =
                assignment.net / (f64::from(first.charge - state.charge) * f64::from(count));
            let fits = state.charge > 0 && share > 0.0 && share < 1.0;
            (fits && !skips_a_usual_state(element, first.charge, state.charge)).then_some(Mix {
                slot,
                state,
                share,
            })
        })
    })
}

/// Mn(II) beside Mn(IV) would turn into Mn(III), while Pb(II) and Pb(IV) have nothing between.
fn skips_a_usual_state(element: Element, a: i8, b: i8) -> bool {
    let between = a.min(b) + 1..a.max(b);
    states(element).iter().any(|state| between.contains(&state.charge) && state.rarity() < USUAL)
}

fn likeliest_neutral(composition: &Reduced) -> Option<Vec<OxidationState>> {
    let (anion, counts) = (main_anion(composition)?, composition.counts());
    let options = assignments(composition, |element, state| element != anion || state.charge < 0);
    let slack = TOLERANCE * composition.atoms() as f64;
    let neutral = options.iter().flat_map(|option| {
        let single = (option.net.abs() <= slack).then_some((option.rarity, option, None));
        let rarity = move |mix: Mix| option.rarity + mix.state.rarity() + MIXED_RARITY;
        single.into_iter().chain(mixes(counts, option).map(move |m| (rarity(m), option, Some(m))))
    });
    let (_, best, mix) = neutral.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut found = Vec::new();
    for (slot, (&(element, _), state)) in counts.iter().zip(&best.states).enumerate() {
        let mix = mix.filter(|mix| mix.slot == slot);
        let rest = (state.charge, 1.0 - mix.map_or(0.0, |mix| mix.share));
        let mut parts: Vec<_> = mix.map(|m| (m.state.charge, m.share)).into_iter().collect();
        parts.push(rest);
        parts.sort_by_key(|&(state, _)| state);
        found.extend(parts.into_iter().map(|(state, share)| OxidationState {
            element,
            state,
            share: (share * 1e9).round() / 1e9,
        }));
    }
    Some(found)
}

#[cfg(test)]
mod tests {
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
            ("LiAlH4", "Li+1 Al+3 H-1"),
            ("Fe3O4", "Fe+2 Fe+3 O-2"),
            ("SbO2", "Sb+3 Sb+5 O-2"),
            ("Pb3O4", "Pb+2 Pb+4 O-2"),
            ("La0.7Sr0.3MnO3", "Sr+2 La+3 Mn+3 Mn+4 O-2"),
        ] {
            let found = balance(formula).oxidation_states;
            let found: Vec<_> =
                found.iter().map(|s| format!("{}{:+}", s.element, s.state)).collect();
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
}
