//! Charge balance: which oxidation states, if any, make a composition neutral.

mod polyanions;
mod redox;
mod states;
pub mod summary;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    composition::Reduced,
    element::{Element, Elements},
};
pub use polyanions::Polyanion;
use states::{State, states};

/// The net charge an atom that still counts as neutral, for amounts rounded as in `Fe0.667`.
const TOLERANCE: f64 = 1e-3;
/// A second state of one element must be ten times likelier than the alternative to be chosen.
const MIXED_RARITY: f32 = std::f32::consts::LN_10;
/// The rarity of a state that one in twenty of an element's ions has.
const USUAL: f32 = 3.0;
/// Assignments kept at each step, times the number of elements. It binds from about six elements.
const SEARCH_BUDGET: usize = 1 << 14;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChargeBalance {
    /// Whether oxidation states that can occur together, mixed valence included, make the formula
    /// neutral. Null for an alloy, an intermetallic or a pure element, where the test does not apply.
    pub balanced: Option<bool>,
    /// The likeliest neutral assignment. An element in two states appears twice.
    pub oxidation_states: Vec<OxidationState>,
    /// Whether a cation is in two states.
    pub mixed_valence: bool,
    /// The anion with bonds between its own atoms that the balance needs, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub polyanion: Option<Polyanion>,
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
    let is_split = found.as_ref().is_some_and(|found| found.states.len() > counts.len());
    let polyanion = found.as_ref().and_then(|found| found.polyanion);
    ChargeBalance {
        balanced: match found {
            Some(_) => Some(true),
            None => (applies && !is_intermetallic(composition)).then_some(false),
        },
        mixed_valence: is_split && polyanion.is_none(),
        oxidation_states: found.map(|found| found.states).unwrap_or_default(),
        polyanion,
        strictly_balanced: is_strictly_balanced(composition),
    }
}

/// The SynthNN paper's baseline: neutral with one common oxidation state for each element.
pub fn is_strictly_balanced(composition: &Reduced) -> bool {
    assignments(composition, |_, state| state.common).iter().any(|option| option.net == 0.0)
}

/// False for the metalloids too, since they form anions.
#[inline]
pub fn is_metal(element: Element) -> bool {
    !NOT_METALS.contains(element)
}

const NOT_METALS: Elements =
    Elements::of("H He B C N O F Ne Si P S Cl Ar Ge As Se Br Kr Sb Te I Xe At Rn");

/// The charges that at least one in twenty of an element's ions have, the commonest first.
pub fn usual_charges(element: Element) -> impl Iterator<Item = i8> + Clone {
    states(element).iter().filter(|state| state.rarity() < USUAL).map(|state| state.charge)
}

/// The most electronegative element that can take electrons from the others.
pub fn main_anion(composition: &Reduced) -> Option<Element> {
    const TAKERS: Elements = states::WITH_ANIONS.common(NOT_METALS);
    let taker =
        |last, &(element, _): &_| if TAKERS.contains(element) { Some(element) } else { last };
    composition.counts().iter().fold(None, taker)
}

/// Borides, carbides, silicides and pnictides such as Fe3C and Nd2Fe14B are not held by ions.
fn is_intermetallic(composition: &Reduced) -> bool {
    let elements = || composition.counts().iter().map(|slot| slot.0);
    elements().any(is_metal) && elements().all(|e| is_metal(e) || redox::METALLOIDS.contains(e))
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
        let mut longer = Vec::with_capacity(partial.len() * states(element).len());
        for &state in states(element).iter().filter(|&&state| allow(element, state)) {
            let (charge, rarity) = (f64::from(state.charge) * f64::from(count), state.rarity());
            longer.extend(partial.iter().map(|assignment| {
                let mut states = SmallVec::from_slice(&assignment.states);
                states.push(state);
                Assignment {
                    states,
                    net: assignment.net + charge,
                    rarity: assignment.rarity + rarity,
                }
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

/// The two states of an element that cancels an assignment's net charge.
#[derive(Clone, Copy)]
struct Split {
    slot: usize,
    charges: [i8; 2],
    /// Of the second charge.
    share: f64,
    polyanion: Option<Polyanion>,
    rarity: f32,
}

struct Neutral {
    states: Vec<OxidationState>,
    polyanion: Option<Polyanion>,
}

/// Every way for one element of mixed valence to cancel an assignment's net charge.
fn mixed_valences(
    counts: &[(Element, u32)],
    assignment: &Assignment,
    allow: impl Fn(Element, State) -> bool + Copy,
) -> impl Iterator<Item = Split> {
    // Organic carbon takes any mean state, and ammonium can sit beside nitrate.
    let has_hydrogen = counts.iter().any(|slot| slot.0 == Element::H);
    assignment.states.iter().enumerate().flat_map(move |(slot, first)| {
        let (element, count) = counts[slot];
        let is_free =
            has_hydrogen && matches!((element, first.charge), (Element::C, _) | (Element::N, -3));
        let seconds = if first.charge > 0 || is_free { states(element) } else { &[] };
        seconds.iter().filter_map(move |&second| {
            let charges = [first.charge, second.charge];
            let share = assignment.net / (f64::from(charges[0] - charges[1]) * f64::from(count));
            let fits = share > 0.0
                && share < 1.0
                && (second.charge > 0 || is_free && element == Element::C)
                && (first.charge > 0 || element == Element::C || second.charge == 5)
                && allow(element, second)
                && !skips_a_usual_state(element, charges);
            let rarity = || second.rarity() + MIXED_RARITY;
            fits.then(|| Split { slot, charges, share, polyanion: None, rarity: rarity() })
        })
    })
}

/// Mn(II) beside Mn(IV) would turn into Mn(III), while Pb(II) and Pb(IV) have nothing between.
fn skips_a_usual_state(element: Element, [a, b]: [i8; 2]) -> bool {
    usual_charges(element).any(|charge| (a.min(b) + 1..a.max(b)).contains(&charge))
}

/// How the anion can cancel an assignment's net charge, by bonding to itself.
fn bonded_anions(composition: &Reduced, slot: usize, assignment: &Assignment) -> Option<Split> {
    let count = f64::from(composition.counts()[slot].1);
    let mean = f64::from(assignment.states[slot].charge) - assignment.net / count;
    if assignment.net >= 0.0 || mean > 0.0 || assignment.states[slot].charge > 0 {
        return None;
    }
    let polyanion = Polyanion::find(composition, &assignment.states, slot, mean)?;
    let lower = (mean + 1e-9).floor();
    let (charges, share) = ([lower as i8, lower as i8 + 1], mean - lower);
    // FeS2 holds only pairs, with Fe(II).
    let rarity = polyanion.rarity() + f32::from(share > 1e-6);
    Some(Split { slot, charges, share, polyanion: Some(polyanion), rarity })
}

fn likeliest_neutral(composition: &Reduced) -> Option<Neutral> {
    let (anion, counts) = (main_anion(composition)?, composition.counts());
    let setting = redox::Setting::new(composition, anion);
    let allow = |element, state| setting.allows(element, state);
    // Of several halogens, the least electronegative forms the chain.
    let is_halide = !composition.elements().contains(Element::O);
    let halogen = counts.iter().position(|slot| is_halide && Elements::HALOGENS.contains(slot.0));
    let anion_slot = halogen.or_else(|| counts.iter().position(|slot| slot.0 == anion))?;
    let slack = TOLERANCE * composition.atoms() as f64;
    let options = assignments(composition, allow);
    let mut best: Option<(f32, &Assignment, Option<Split>)> = None;
    for option in &options {
        if best.is_some_and(|best| best.0 <= option.rarity) {
            continue;
        }
        let exact = (option.net.abs() <= slack).then_some(None);
        let splits = mixed_valences(counts, option, allow).chain(bonded_anions(
            composition,
            anion_slot,
            option,
        ));
        for split in exact.into_iter().chain(splits.map(Some)) {
            let rarity = option.rarity + split.map_or(0.0, |split| split.rarity);
            let charges = counts.iter().zip(&option.states).map(|(slot, s)| (slot.0, s.charge));
            let second = split.map(|split| (counts[split.slot].0, split.charges[1]));
            if best.is_none_or(|best| rarity < best.0) && redox::coexist(charges.chain(second)) {
                best = Some((rarity, option, split));
            }
        }
    }
    let (_, best, split) = best?;
    let mut found = Vec::new();
    for (slot, (&(element, _), state)) in counts.iter().zip(&best.states).enumerate() {
        let mut parts = match split.filter(|split| split.slot == slot) {
            Some(Split { charges, share, .. }) => [(charges[0], 1.0 - share), (charges[1], share)],
            None => [(state.charge, 1.0), (0, 0.0)],
        };
        parts.sort_by_key(|&(state, _)| state);
        let parts = parts.map(|(state, share)| OxidationState {
            element,
            state,
            share: (share * 1e9).round() / 1e9,
        });
        found.extend(parts.into_iter().filter(|part| part.share > 0.0));
    }
    Some(Neutral { states: found, polyanion: split.and_then(|split| split.polyanion) })
}
