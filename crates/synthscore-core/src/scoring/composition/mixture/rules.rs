//! Whether two elements mix on a site, by the rules of Hume-Rothery and Goldschmidt.
//!
//! The rules speak only where they are sure. The network reads their verdict, and may overrule it.

use synthscore_chem::{charge::is_metal, composition::Reduced, element::Element};

use super::{
    exchange::{Exchange, Exchanges},
    ions::{Bonding, Charges},
    known::{Known, system_part},
    sizes::Mismatch,
};
use crate::scoring::composition::{
    elements::{ALKALI_METALS, COVALENT, HALOGENS, family},
    plus::context::Counts,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mixing {
    Complete,
    Immiscible,
}

/// A site of a host, as far as the rules look at it.
#[derive(Clone, Copy)]
pub struct Setting {
    sites: usize,
    /// The site's share of the host's atoms.
    share: f32,
    is_ionic: bool,
    pub holds_anions: bool,
}

impl Setting {
    pub fn new(host: &Counts, bonding: &Bonding, site: usize) -> Self {
        let atoms: u32 = host.iter().map(|site| site.1).sum();
        Self {
            sites: host.len(),
            share: host[site].1 as f32 / atoms as f32,
            is_ionic: bonding.ionicity > 0.5,
            holds_anions: bonding.holds_anions(site),
        }
    }

    /// By how much the site's bonds differ in length between the two elements.
    #[inline]
    pub fn strain(&self, mismatch: &Mismatch) -> f32 {
        mismatch.bonds[if self.is_ionic { 1 + usize::from(self.holds_anions) } else { 0 }]
    }

    #[inline]
    pub fn mixing(&self, a: Element, b: Element, exchanges: &Exchanges) -> Option<Mixing> {
        let (exchange, mismatch) = (exchanges.of(a, b), Mismatch::of(a, b));
        if self.sites == 1 {
            return alloy_mixing(a, b, exchange, mismatch);
        }
        // A framework takes up a strain that splits a binary: (K,Na)AlSi3O8 forms, and (K,Na)F not.
        let slack = if self.sites > 2 { (3.0 * self.share).sqrt().clamp(0.45, 1.0) } else { 1.0 };
        let strain = slack * self.strain(mismatch);
        let [low, high] = [a, b].map(|element| Charges::of(element, self.holds_anions).usual);
        // With a third site to balance the charge, elements that often share one need not match.
        let is_common = exchange.shared >= 8.0;
        let is_isovalent =
            !self.is_ionic || low[0] <= high[1] && high[0] <= low[1] || is_common && self.sites > 2;
        let halogens = [a, b].iter().all(|&element| HALOGENS.contains(&family(element)));
        let is_alike =
            exchange.unlikeness < 0.42 || is_common || family(a) == family(b) || halogens;
        if strain < 0.095 && is_alike && is_isovalent {
            return Some(Mixing::Complete);
        }
        let is_strained = strain > if self.is_ionic { 0.102 } else { 0.13 };
        let is_foreign = exchange.unlikeness > 0.7 && exchange.shared < 0.5;
        let splits = is_strained && (self.sites == 2 || exchange.shared < 3.0 || strain > 0.2);
        (splits || is_foreign).then_some(Mixing::Immiscible)
    }
}

/// Neighbours in the groups of Si, P and S, which Miedema's model does not describe.
pub fn are_covalent_neighbours(a: Element, b: Element) -> bool {
    family(a) == family(b) && COVALENT.contains(&family(a)) && Mismatch::of(a, b).radii < 0.14
}

fn alloy_mixing(a: Element, b: Element, exchange: &Exchange, gap: &Mismatch) -> Option<Mixing> {
    let (heat, is_family) = (gap.solid_heat(), family(a) == family(b));
    let is_alike = exchange.unlikeness < 0.5 || exchange.shared >= 3.0 || is_family;
    let metals = is_metal(a) && is_metal(b) && is_alike && gap.suits_an_alloy();
    if metals || are_covalent_neighbours(a, b) {
        return Some(Mixing::Complete);
    }
    // The heavy alkali metals are soft enough to take any strain among themselves.
    let is_soft = is_family && family(a) == ALKALI_METALS && a.number().min(b.number()) > 11;
    if is_soft {
        return Some(Mixing::Complete);
    }
    // Elements that attract each other form compounds, whatever their sizes.
    (heat > 6.0 && gap.heat > 0.0).then_some(Mixing::Immiscible)
}

/// Whether a formula lies between two elements, or two simple salts or oxides, that do not mix.
///
/// Such simple systems have been searched, so a point in one is a compound only if it is listed.
pub fn splits(composition: &Reduced, known: &Known, exchanges: &Exchanges) -> bool {
    match *composition.counts() {
        [(a, _), (b, _)] => {
            let gap = Mismatch::of(a, b);
            let system = system_part(a).wrapping_add(system_part(b));
            alloy_mixing(a, b, exchanges.of(a, b), gap) == Some(Mixing::Immiscible)
                && (gap.heat > 7.0 || known.hosts(system, 2).len == 0)
        }
        [a, b, c] => [[a, b, c], [b, c, a]].into_iter().any(|[(a, some), (b, more), other]| {
            let is_anion = other.0 != c.0;
            let [first, second] = [a, b].map(|element| Charges::of(element, is_anion).likeliest);
            let host =
                |element| Reduced::from_counts([(element, some.saturating_add(more)), other]);
            first == second
                && (first < 0.0) == is_anion
                && known.score(host(b).counts()).is_some()
                && {
                    let host = host(a);
                    let (host, site) = (host.counts(), usize::from(is_anion));
                    let bonding = Bonding::of(host);
                    bonding.ionicity > 0.0
                        && known.score(host).is_some()
                        && Setting::new(host, &bonding, site).mixing(a, b, exchanges)
                            == Some(Mixing::Immiscible)
                }
        }),
        _ => false,
    }
}
