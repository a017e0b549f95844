//! Which oxidation states survive in which company. Without these rules, some rare state would
//! balance nearly any formula.

use super::states::{State, states};
use crate::{
    composition::Reduced,
    element::{Element, Elements},
};

const F: Element = Element::named("F");
const OXIDISERS: Elements = Elements::of("O F");
/// What forms alloys with metals, rather than salts.
pub const METALLOIDS: Elements = Elements::of("B C Si P Ge As Sb");
/// Cations whose oxides are basic enough to hold up a ferrate or a cuprate.
const BASES: Elements = Elements::of("Mg Ag Cd Hg Tl Pb Bi")
    .union(Elements::ALKALI_METALS)
    .union(Elements::ALKALINE_EARTHS)
    .union(Elements::RARE_EARTHS);
const ACIDS: Elements = Elements::of("B Si P S As");
/// Metals whose rare low states explain no oxide, fluoride or carbide.
const NEVER_LOW: Elements = Elements::of("Cr Mn Fe Co Zr Hf Ta Th U Np Pu Bi")
    .union(Elements::RARE_EARTHS.without(Elements::of("Sm Eu Yb")));
/// The rarity of a state that one in forty of an element's ions has.
const RARE: f32 = 3.7;

/// The company that a composition's ions are in.
pub struct Setting {
    elements: Elements,
    anion: Element,
    hydrogen: u64,
    nitrogen: u64,
}

impl Setting {
    pub fn new(composition: &Reduced, anion: Element) -> Self {
        let [hydrogen, nitrogen] = [Element::H, Element::N].map(|e| composition.count(e).into());
        Self { elements: composition.elements(), anion, hydrogen, nitrogen }
    }

    pub fn allows(&self, element: Element, state: State) -> bool {
        let (elements, charge) = (self.elements, state.charge);
        if element == Element::O {
            // Peroxides are found as polyanions. Only fluorine makes oxygen positive, in OF2.
            return charge == -2 || charge > 0 && elements == OXIDISERS;
        }
        if !self.suits_non_metal(element, charge) {
            return false;
        }
        if element == self.anion {
            let is_lowest = states(element).iter().all(|other| other.charge >= charge);
            // Hydrazine and hydroxylamine are the nitrogen of a molecule, and no polyanion.
            let is_restricted = Elements::CHALCOGENS.contains(element)
                || element == Element::N && !elements.contains(Element::H);
            return charge < 0 && (is_lowest || !is_restricted);
        }
        if needs_a_base(element, charge) {
            let has_base = elements.without(Elements::from_iter([element])).intersects(BASES);
            return self.anion == F || has_base && !elements.intersects(ACIDS);
        }
        let is_low = charge < states(element)[0].charge && state.rarity() > RARE;
        !(is_low && OXIDISERS.union(METALLOIDS).contains(self.anion) && NEVER_LOW.contains(element))
    }

    fn suits_non_metal(&self, element: Element, charge: i8) -> bool {
        const SPECTATORS: Elements = Elements::of("N O F P S")
            .union(Elements::ALKALI_METALS)
            .union(Elements::ALKALINE_EARTHS);
        let is_oxide = self.anion == Element::O;
        match (element.symbol(), charge) {
            ("H", -1) => !is_oxide || !self.elements.intersects(const { Elements::of("C N P S") }),
            // Hydrazine, hydroxylamine and hyponitrite have less hydrogen than ammonium has.
            ("N", -2 | -1) => self.hydrogen < 4 * self.nitrogen,
            ("S", -1) => !is_oxide,
            ("N", 1 | 2) => self.hydrogen < 2 * self.nitrogen,
            // Phosphites hold hydrogen.
            ("P", 1..5) => !is_oxide || self.hydrogen > 0 || self.elements.is_subset(SPECTATORS),
            _ => true,
        }
    }
}

fn needs_a_base(element: Element, charge: i8) -> bool {
    match element.symbol() {
        "Fe" | "Co" | "Ni" | "Nd" | "Dy" => charge >= 4,
        "Cu" => charge >= 3,
        "Mn" => charge == 5 || charge == 6,
        _ => false,
    }
}

/// Whether an ion takes electrons from sulfide, iodide, hydride and the like.
fn is_oxidant(element: Element, charge: i8) -> bool {
    let lowest = match element.symbol() {
        "Cl" | "Br" => 1,
        "Ag" => 2,
        "Cu" => 3,
        "Fe" | "Co" | "Ni" | "Mn" | "Pr" | "Nd" | "Tb" | "Dy" | "Pb" => 4,
        "Cr" | "Bi" => 5,
        "Se" | "Te" | "Ru" => 6,
        "I" => 7,
        _ => i8::MAX,
    };
    charge >= lowest
}

/// Whether no ion would oxidise another.
pub fn coexist(mut ions: impl Iterator<Item = (Element, i8)> + Clone) -> bool {
    const HARD: Elements = Elements::of("N O F Cl");
    !ions.clone().any(|(element, charge)| charge < 0 && !HARD.contains(element))
        || !ions.any(|(element, charge)| is_oxidant(element, charge))
}
