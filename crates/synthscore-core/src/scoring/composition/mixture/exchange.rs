//! How readily two elements share a site.

use serde::{Deserialize, Serialize};
use synthscore_chem::{charge::is_metal, element::Element};

use super::sizes::Mismatch;
use crate::scoring::composition::{elements::family, plus::catalogue::Catalogue};

/// Elements that cost less than this overflow onto each other's sites.
pub const ALIKE: f32 = 0.15;
/// The most that elements of one family cost, or like metals that alloy freely.
const RELATED: f32 = 0.09;
/// The cost of a metal on an anion's site, which is more than that of adding it between the sites.
const NEVER: f32 = 20.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Exchange {
    /// From 0, for elements that form the same compounds, to 1 for those that never do.
    pub unlikeness: f32,
    /// In how many chemical systems they are known to share a site. A dopant counts for little.
    pub shared: f32,
    /// What it costs a reading, an atom, to put one on the other's site.
    pub cost: f32,
}

/// One row an element.
#[derive(Serialize, Deserialize)]
pub struct Exchanges(Vec<Exchange>);

impl Exchanges {
    pub fn new(catalogue: &Catalogue, shared: impl Fn(Element, Element) -> f32) -> Self {
        let exchange = |a, b| {
            let (unlikeness, shared) = (catalogue.unlikeness(a, b), shared(a, b));
            let cost = 0.02 + 1.45 * unlikeness.powi(2) / (1.0 + shared / 0.7).sqrt();
            let is_salt = |a, b: Element| is_metal(a) && b.electronegativity() >= 2.55;
            let is_alloy = is_metal(a) && is_metal(b) && Mismatch::of(a, b).suits_an_alloy();
            let cost = if is_salt(a, b) || is_salt(b, a) {
                NEVER
            } else if family(a) == family(b) || is_alloy && unlikeness < 0.5 {
                cost.min(RELATED)
            } else {
                cost
            };
            Exchange { unlikeness, shared, cost }
        };
        Self(Element::all().flat_map(|a| Element::all().map(move |b| exchange(a, b))).collect())
    }

    #[inline]
    pub fn of(&self, a: Element, b: Element) -> &Exchange {
        &self.0[a.index() * Element::COUNT + b.index()]
    }

    pub fn is_sound(&self) -> bool {
        let sound = |one: &Exchange| {
            [one.unlikeness, one.shared, one.cost].iter().all(|value| (0.0..1e9).contains(value))
        };
        self.0.len() == Element::COUNT * Element::COUNT && self.0.iter().all(sound)
    }
}
