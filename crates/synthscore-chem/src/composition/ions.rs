//! The polyatomic ions that a composition's counts point to: `CaH2O2` holds two hydroxides.
//!
//! A formula has no structure, so this is the likeliest reading and no more.

use super::{
    order::{ACIDIC, FIRST, LAST, NON_METALS, Rank, before},
    written::Terms,
};
use crate::element::{Element, Elements};

const H: Element = Element::H;
const C: Element = Element::C;
const N: Element = Element::N;
const O: Element = Element::O;
const B: Element = Element::named("B");
const S: Element = Element::named("S");
const SI: Element = Element::named("Si");

pub struct Ion {
    pub text: &'static str,
    pub atoms: &'static [(Element, u64)],
    pub rank: Rank,
}

macro_rules! ion {
    ($text:literal, $rank:expr, $($element:ident $count:literal)*) => {
        Ion { text: $text, rank: $rank, atoms: &[$((Element::named(stringify!($element)), $count)),*] }
    };
}

/// After oxygen and before the other anions.
const ANION: Rank = before("F");
const AMMONIUM: Ion = ion!("NH4", FIRST, N 1 H 4);
const ORGANIC_CATIONS: [Ion; 2] =
    [ion!("CH3NH3", FIRST, C 1 N 1 H 6), ion!("CH(NH2)2", FIRST, C 1 N 2 H 5)];
pub const AMMONIA: Ion = ion!("NH3", before("B"), N 1 H 3);
pub const HYDROXIDE: Ion = ion!("OH", before("Br"), O 1 H 1);
pub const WATER: Ion = ion!("H2O", LAST, O 1 H 2);
const NITRATE: Ion = ion!("NO3", ANION, N 1 O 3);
const AZIDE: Ion = ion!("N3", ANION, N 3);
/// Ions without oxygen, which take every atom of their elements.
const OTHERS: [Ion; 5] = [
    ion!("SCN", ANION, S 1 C 1 N 1),
    ion!("CN", ANION, C 1 N 1),
    ion!("BH4", ANION, B 1 H 4),
    ion!("NH2", ANION, N 1 H 2),
    AMMONIA,
];
/// Oxoanions that are written as such beside any other, and beside hydroxide and water.
const FIRM: [Ion; 6] = [
    ion!("CO3", ANION, C 1 O 3),
    NITRATE,
    ion!("PO4", ANION, P 1 O 4),
    ion!("SO4", ANION, S 1 O 4),
    ion!("AsO4", ANION, As 1 O 4),
    ion!("SeO4", ANION, Se 1 O 4),
];
/// Oxoanions that are written only if they take all the oxygen that water leaves.
const EXACT: [Ion; 13] = [
    ion!("NO2", ANION, N 1 O 2),
    ion!("SO3", ANION, S 1 O 3),
    ion!("SeO3", ANION, Se 1 O 3),
    ion!("BO3", ANION, B 1 O 3),
    ion!("ClO4", ANION, Cl 1 O 4),
    ion!("ClO3", ANION, Cl 1 O 3),
    ion!("BrO3", ANION, Br 1 O 3),
    ion!("IO3", ANION, I 1 O 3),
    ion!("IO4", ANION, I 1 O 4),
    ion!("MoO4", ANION, Mo 1 O 4),
    ion!("WO4", ANION, W 1 O 4),
    ion!("VO4", ANION, V 1 O 4),
    ion!("ReO4", ANION, Re 1 O 4),
];

#[inline]
pub fn may_be_among(elements: Elements) -> bool {
    const CENTRES: Elements = Elements::of("B C P S As Se Cl Br I V Mo W Re");
    let has_oxoanion = elements.contains(O) & elements.intersects(CENTRES);
    has_oxoanion | elements.intersects(const { Elements::of("H N") })
}

/// Moves atoms into ions. What is left over stays as elements.
pub fn gather(terms: &mut Terms) {
    let elements = terms.elements();
    let has_metal = !elements.is_subset(NON_METALS);
    let is_halide = has_metal && elements.intersects(Elements::HALOGENS) && !elements.contains(O);
    if is_halide && ORGANIC_CATIONS.iter().any(|ion| terms.take_exactly(ion)) {
        return;
    }
    let [hydrogen, carbon, nitrogen, oxygen] = [H, C, N, O].map(|element| terms.count(element));
    if has_metal && carbon > 0 && carbon == nitrogen && hydrogen == 2 * oxygen {
        terms.take(&WATER, oxygen);
    } else if hydrogen > 0 && carbon > 0 && oxygen < 3 * carbon {
        return terms.put_in_hill_order();
    }
    let has_ammonium = elements.count() > 2 && ammonium(terms, has_metal);
    if terms.count(O) > 0 {
        if has_metal || has_ammonium {
            oxygen_ions(terms, has_ammonium);
        }
    } else if has_metal && elements.count() == 2 && nitrogen >= 2 * (terms.atoms() - nitrogen) {
        terms.take_exactly(&AZIDE);
    } else if has_metal || has_ammonium {
        let is_cyanide = |ion: &Ion| ion.text.ends_with("CN");
        // Ti2CN is a carbonitride.
        let is_salt =
            3 * (terms.atoms() - carbon - terms.count(N)) <= 4 * carbon || elements.contains(S);
        OTHERS.iter().filter(|ion| is_salt || !is_cyanide(ion)).any(|ion| terms.take_exactly(ion));
    }
}

fn ammonium(terms: &mut Terms, has_metal: bool) -> bool {
    let [hydrogen, nitrogen, oxygen] = [H, N, O].map(|element| terms.count(element));
    let is_only_centre =
        terms.elements().common(NON_METALS).is_subset(const { Elements::of("H N O") });
    let count = if hydrogen < 4 * nitrogen {
        // NH4NO3.
        let count = hydrogen / 4;
        if hydrogen == 4 * count && oxygen == 3 * (nitrogen - count) { count } else { 0 }
    } else if has_metal && is_only_centre && 2 * oxygen >= 6 * nitrogen + hydrogen {
        0 // A hydrated nitrate.
    } else {
        nitrogen
    };
    terms.take(&AMMONIUM, count)
}

fn oxygen_ions(terms: &mut Terms, has_ammonium: bool) {
    let elements = terms.elements();
    let has_base = has_ammonium || !elements.is_subset(NON_METALS.union(ACIDIC));
    let centres = FIRM.iter().filter(|ion| elements.contains(ion.atoms[0].0));
    let bound: u64 = centres.clone().map(|ion| terms.count(ion.atoms[0].0) * ion.atoms[1].1).sum();
    let [hydrogen, oxygen] = [H, O].map(|element| terms.count(element));
    let is_framework = elements.contains(B) || elements.contains(SI);
    // VOPO4 and UO2(NO3)2.
    let oxo = terms.count_of(const { Elements::of("Ti V Nb") })
        + 2 * terms.count_of(const { Elements::of("U Np Pu") });
    let is_exact = |ion: &&Ion| {
        let (centre, count) = (ion.atoms[0].0, terms.count(ion.atoms[0].0));
        let is_only = elements.common(NON_METALS).without(Elements::from_iter([H, O, centre]));
        // Sr3Ta2O6N3 is no nitrite, and Bi3O4Cl no perchlorate.
        let cations = terms.atoms() - hydrogen - oxygen - count;
        let most =
            if centre == N || Elements::HALOGENS.contains(centre) { count } else { 3 * count };
        2 * oxygen == 2 * count * ion.atoms[1].1 + hydrogen
            && is_only.count() == 0
            && (has_base || cations > 0)
            && cations <= most
    };
    if let Some(ion) = EXACT.iter().filter(|ion| elements.contains(ion.atoms[0].0)).find(is_exact) {
        terms.take(ion, terms.count(ion.atoms[0].0));
    } else if bound > 0 {
        let is_plain = hydrogen > 0 || oxygen == bound || oxygen == bound + oxo;
        if oxygen < bound || is_framework || !is_plain {
            return;
        }
        centres.for_each(|ion| _ = terms.take(ion, terms.count(ion.atoms[0].0)));
    } else if !has_base {
        return;
    }
    let holds_oxygen = elements.intersects(const { ACIDIC.union(Elements::of("Zr U Np Pu")) });
    hydroxide_and_water(terms, is_framework || holds_oxygen);
}

fn hydroxide_and_water(terms: &mut Terms, has_framework: bool) {
    let [hydrogen, oxygen, silicon] = [H, O, SI].map(|element| terms.count(element));
    // A sheet silicate has 2.5 oxygens to a silicon, and the rest are hydroxide.
    let is_clay = silicon > 0 && 2 * hydrogen + 5 * silicon <= 2 * oxygen;
    let is_hydrate = has_framework && !is_clay && hydrogen != oxygen && hydrogen % 2 == 0;
    let water = if is_hydrate { hydrogen / 2 } else { hydrogen.saturating_sub(oxygen) };
    terms.take(&WATER, water.min(oxygen));
    terms.take(&HYDROXIDE, terms.count(H).min(terms.count(O)));
}
