//! Which sites of a host hold anions, and how far the charges on them are from neutral.

use std::sync::LazyLock;

use synthscore_chem::{
    charge::{is_metal, summary::charges},
    element::Element,
};

use crate::scoring::composition::plus::context::Counts;

/// The rarity of a state that one in twenty of an element's ions has.
const USUAL: f32 = 3.0;

/// The charges that an element takes, on one kind of site.
#[derive(Clone, Copy, Default)]
pub struct Charges {
    pub likeliest: f32,
    /// The lowest and the highest of its usual states.
    pub usual: [f32; 2],
    /// The same among all of its known states.
    pub known: [f32; 2],
}

struct Ion {
    /// On a cation's site, and on an anion's.
    charges: [Charges; 2],
    /// From 0 to 1: how closely its compounds as an anion follow the rules of valence.
    strength: f32,
}

static IONS: LazyLock<Vec<Ion>> = LazyLock::new(|| Element::all().map(Ion::new).collect());

impl Ion {
    fn new(element: Element) -> Self {
        let side = |anion: bool| {
            let states = charges(element).filter(move |state| (state.0 < 0.0) == anion);
            let (likeliest, least_rare) = states.clone().next()?;
            let range = |rarest: f32| {
                let states = states.clone().filter(|state| state.1 <= rarest).map(|state| state.0);
                states.fold([likeliest; 2], |[low, high], state| [low.min(state), high.max(state)])
            };
            Some(Charges { likeliest, usual: range(least_rare.max(USUAL)), known: range(f32::MAX) })
        };
        let strength = match element.symbol() {
            "N" | "O" | "F" | "Cl" | "Br" | "I" => 1.0,
            "S" | "Se" | "Te" => 0.8,
            "H" | "P" | "As" | "Sb" => 0.3,
            _ => 0.0,
        };
        let anion = side(true).filter(|_| !is_metal(element));
        // Oxygen is a cation only beside fluorine.
        let cation = side(false).filter(|_| element != Element::O);
        Self {
            charges: [cation.or(anion), anion.or(cation)].map(Option::unwrap_or_default),
            strength,
        }
    }
}

impl Charges {
    #[inline]
    pub fn of(element: Element, on_anion_site: bool) -> &'static Self {
        &IONS[element.index()].charges[usize::from(on_anion_site)]
    }

    /// Adds so much of an element to a sum of charges.
    #[inline]
    pub fn add(&mut self, other: &Self, amount: f32) {
        self.likeliest += amount * other.likeliest;
        for end in 0..2 {
            self.usual[end] += amount * other.usual[end];
            self.known[end] += amount * other.known[end];
        }
    }

    /// The positive and the negative charge that no usual states cancel, then no known ones.
    pub fn surplus(&self) -> [f32; 4] {
        [self.usual[0], -self.usual[1], self.known[0], -self.known[1]].map(|left| left.max(0.0))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Bonding {
    /// The sites that hold anions, as bits.
    anions: u32,
    /// From 0, for a metal, to 1 for a salt or an oxide.
    pub ionicity: f32,
}

impl Bonding {
    /// An element is an anion unless those above it need electrons that those below it lack.
    pub fn of(sites: &Counts) -> Self {
        let (mut bonding, ions) = (Self::default(), &*IONS);
        for (site, &(element, count)) in sites.iter().enumerate().take(u32::BITS as usize) {
            let strength = ions[element.index()].strength;
            if strength == 0.0 || sites.len() == 1 {
                continue;
            }
            let others = sites.iter().filter(|other| other.0 != element);
            let balance = others.map(|&(other, count)| {
                let ion = &ions[other.index()];
                let is_above =
                    ion.strength > 0.0 && other.formula_order() > element.formula_order();
                count as f32 * ion.charges[usize::from(is_above)].usual[0]
            });
            if balance.sum::<f32>() > -0.6 * count as f32 {
                bonding.anions |= 1 << site;
                bonding.ionicity = bonding.ionicity.max(strength);
            }
        }
        bonding
    }

    #[inline]
    pub fn holds_anions(&self, site: usize) -> bool {
        self.anions.checked_shr(site as u32).is_some_and(|bits| bits & 1 == 1)
    }
}
