//! A composition to make: its kind of chemistry, and the elements that each need a source.

use smallvec::SmallVec;
use synthscore_chem::{
    charge::{is_metal, usual_charges},
    composition::Composition,
    element::{Element, Elements},
    formula,
};

use super::answer::significant;
use crate::scoring::composition::elements::{FAMILIES, family};

/// The most elements that a target can have.
pub const MAX_ELEMENTS: usize = 16;
/// The elements that can leave as gases.
pub const VOLATILE: Elements = Elements::of("H C N O");
/// The elements that are anions where there is too little oxygen to make oxoanions of them.
const OXOANION_FORMERS: Elements = Elements::of("C N P As Sb S Se Te");
/// With less than this share of the oxygen that its elements would bind, a compound is no oxide.
const SATURATED: f64 = 0.8;

/// What even a trace of an element weighs in a comparison, since it has a source too.
const TRACE: f32 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// With phosphates, sulfates and the like.
    Oxide,
    Oxyhalide,
    /// Oxysulfides, oxynitrides and oxypnictides.
    MixedAnion,
    Halide,
    Chalcogenide,
    Nitride,
    Hydride,
    /// Alloys, borides, carbides and pnictides.
    Metallic,
}

impl Class {
    pub const COUNT: usize = 8;

    fn of(composition: &Composition, elements: Elements) -> Self {
        let has = |element| elements.contains(element);
        if has(Element::O) {
            let has_other_anion =
                elements.intersects(OXOANION_FORMERS) && saturation(composition) < SATURATED;
            return match (has_other_anion, elements.intersects(Elements::HALOGENS)) {
                (true, _) => Self::MixedAnion,
                (false, true) => Self::Oxyhalide,
                (false, false) => Self::Oxide,
            };
        }
        let (halogens, chalcogens) = (
            amount_of(composition, Elements::HALOGENS),
            amount_of(composition, Elements::CHALCOGENS),
        );
        match () {
            () if halogens > chalcogens => Self::Halide,
            () if chalcogens > 0.0 => Self::Chalcogenide,
            () if has(Element::N) => Self::Nitride,
            () if has(Element::H) => Self::Hydride,
            () => Self::Metallic,
        }
    }

    /// Whether it can trade oxygen with the furnace's gas.
    pub fn is_oxide(self) -> bool {
        matches!(self, Self::Oxide | Self::Oxyhalide)
    }
}

/// The charge of the oxide and halide ions, over the least that the other elements would carry.
fn saturation(composition: &Composition) -> f64 {
    let anions = Elements::HALOGENS.union(const { Elements::of("O") });
    // Beside four hydrogens, nitrogen is ammonium.
    let ammonium = amount(composition, Element::N).min(amount(composition, Element::H) / 4.0);
    let cations = composition.amounts().iter().filter(|(element, _)| !anions.contains(*element));
    let charges = cations.map(|&(element, amount)| {
        let least = usual_charges(element).filter(|&charge| charge > 0).min().unwrap_or(4);
        match element {
            Element::N => 5.0 * amount - 8.0 * ammonium,
            Element::C => 3.0 * amount,
            _ if element == const { Element::named("P") } => 5.0 * amount,
            _ => f64::from(least) * amount,
        }
    });
    (amount(composition, Element::O) + amount_of(composition, anions)) / charges.sum::<f64>()
}

pub fn amount(composition: &Composition, element: Element) -> f64 {
    composition.amounts().iter().find(|own| own.0 == element).map_or(0.0, |own| own.1)
}

pub fn amount_of(composition: &Composition, elements: Elements) -> f64 {
    composition.amounts().iter().filter(|own| elements.contains(own.0)).map(|own| own.1).sum()
}

pub fn elements_of(composition: &Composition) -> Elements {
    composition.amounts().iter().map(|own| own.0).collect()
}

pub fn molar_mass(composition: &Composition) -> f64 {
    composition.amounts().iter().map(|&(element, amount)| element.mass() * amount).sum()
}

/// An element that needs a source.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub element: Element,
    /// Its share of the atoms other than oxygen.
    pub share: f32,
    /// Its part of the unit vector by which targets are compared; 0 for oxygen.
    pub weight: f32,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub composition: Composition,
    pub elements: Elements,
    pub class: Class,
    pub atoms: f64,
    /// The most electropositive first, so that a salt is its metal's source. Oxygen is last.
    pub slots: SmallVec<[Slot; 6]>,
}

impl Target {
    pub fn new(composition: Composition) -> Self {
        let elements = elements_of(&composition);
        let class = Class::of(&composition, elements);
        let atoms: f64 = composition.amounts().iter().map(|own| own.1).sum();
        let others = (atoms - amount(&composition, Element::O)).max(f64::MIN_POSITIVE);
        let slot = |&(element, amount): &(Element, f64)| {
            let share = (amount / others) as f32;

            let weight = if element == Element::O { 0.0 } else { share.sqrt() + TRACE };
            Slot { element, share, weight }
        };
        // An oxide's hydrogen comes and goes as water.
        let needed =
            composition.amounts().iter().filter(|own| own.0 != Element::H || !class.is_oxide());
        let mut slots: SmallVec<[Slot; 6]> = needed.map(slot).collect();
        slots.sort_by_key(|slot| {
            (slot.element == Element::O, !is_metal(slot.element), slot.element.formula_order())
        });
        let length = slots.iter().map(|slot| slot.weight.powi(2)).sum::<f32>().sqrt();
        slots.iter_mut().for_each(|slot| slot.weight /= length.max(f32::MIN_POSITIVE));
        Self { composition, elements, class, atoms, slots }
    }

    pub fn amount(&self, element: Element) -> f64 {
        amount(&self.composition, element)
    }

    /// With carbon and hydrogen, but too little oxygen for a basic carbonate.
    pub fn is_organic(&self) -> bool {
        let carbon = self.amount(Element::C);
        carbon > 0.0 && self.amount(Element::H) > 0.0 && self.amount(Element::O) < 3.0 * carbon
    }

    /// The unit vector by which targets are compared when like elements count as one.
    pub fn families(&self) -> [f32; FAMILIES] {
        let mut shares = [0.0; FAMILIES];
        for slot in self.slots.iter().filter(|slot| slot.element != Element::O) {
            shares[family(slot.element)] += slot.share;
        }
        let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        shares.map(|share| (share / total).sqrt())
    }

    pub fn oxygen_share(&self) -> f32 {
        (self.amount(Element::O) / self.atoms) as f32
    }

    /// The target as a multiple of its reduced formula, as chemists write that.
    pub fn multiple(&self) -> (f64, String) {
        let reduced = self.composition.reduced().to_string();
        let unit = formula::parse(&reduced).map(|parsed| parsed.composition).unwrap_or_default();
        (significant(self.atoms / unit.amounts().iter().map(|own| own.1).sum::<f64>(), 9), reduced)
    }

    /// A formula with the target's own amounts.
    pub fn formula(&self) -> String {
        let (multiple, reduced) = self.multiple();
        if multiple == 1.0 {
            return reduced;
        }
        let order = formula::parse(&reduced).map(|parsed| parsed.composition).unwrap_or_default();
        let term = |&(element, _): &(Element, f64)| match significant(self.amount(element), 9) {
            1.0 => element.to_string(),
            amount => format!("{element}{amount}"),
        };
        order.amounts().iter().map(term).collect()
    }
}
