//! Reads a composition as a simpler host with shared sites, vacancies or additions:
//! `La0.7Sr0.3MnO3` as `LaMnO3`, and `Fe0.95O` as `FeO`.
//!
//! Costs are in atomic fractions: how much of the compound must change, and how strangely.

use smallvec::SmallVec;

use super::{catalogue::Catalogue, context::Counts};
use crate::chem::{composition::Reduced, element::Element};

const MAX_SITES: usize = 7;
/// No reading departs further from its host.
const MAX_DEPARTURE: f32 = 0.15;
/// What an atom costs when it sits on no site, beside at most 1.1 on another element's.
const ADDITION: f32 = 1.3;
/// What a host costs for not being known.
const UNLISTED: f32 = 0.04;
/// The largest count of a host that is not known.
const MAX_UNLISTED_COUNT: usize = 16;
/// With no count past this, a formula is taken as it stands unless a known host explains it.
const COARSE_COUNT: u32 = 20;
/// The most steps of one search, which only formulas of seven or more elements reach.
const BUDGET: u32 = 1500;

type Sites<T> = SmallVec<[(Element, T); MAX_SITES + 1]>;

pub struct Host {
    /// The main element and the count of each site, in order of electronegativity.
    pub sites: Sites<u32>,
    /// For each element of the composition, the site that it sits on.
    site_of: SmallVec<[Option<u8>; 12]>,
    pub known: bool,
    /// The cost of the atoms that sit on another element's site, or on none.
    pub substitution: f32,
    /// How far the sites' fractions are from the host's, summed.
    pub misfit: f32,
}

impl Host {
    pub fn find(composition: &Reduced, catalogue: &Catalogue) -> Option<Self> {
        let (counts, atoms) = (composition.counts(), composition.atoms());
        let mut order: SmallVec<[usize; 12]> = (0..counts.len()).collect();
        order.sort_by_key(|&slot| std::cmp::Reverse(counts[slot].1));
        let mut search = Search {
            catalogue,
            counts,
            atoms,
            order,
            sites: Sites::new(),
            site_of: SmallVec::from_elem(None, counts.len()),
            budget: BUDGET,
            lowest: f32::MAX,
            best: None,
        };
        search.place(0, 0.0);
        search.best.map(Self::sorted)
    }

    fn sorted(mut self) -> Self {
        let order: Sites<u32> = self.sites.iter().map(|s| (s.0, s.0.formula_order())).collect();
        for site in self.site_of.iter_mut().flatten() {
            let own = order[usize::from(*site)].1;
            *site = order.iter().filter(|other| other.1 < own).count() as u8;
        }
        self.sites.sort_unstable_by_key(|site| site.0.formula_order());
        self
    }

    /// The site of the composition's element in a slot. An addition has none.
    pub fn site(&self, slot: usize) -> Option<usize> {
        self.site_of[slot].map(usize::from)
    }

    pub fn atoms(&self) -> u32 {
        self.sites.iter().map(|site| site.1).sum()
    }
}

/// What it costs, an atom, to put one element on another's site.
pub fn exchange_cost(catalogue: &Catalogue, a: Element, b: Element) -> f32 {
    0.1 + catalogue.unlikeness(a, b)
}

/// Branch and bound over the site of each element, the most abundant first.
struct Search<'a> {
    catalogue: &'a Catalogue,
    counts: &'a Counts,
    atoms: u64,
    order: SmallVec<[usize; 12]>,
    /// The sites so far, with their atomic fractions.
    sites: Sites<f32>,
    site_of: SmallVec<[Option<u8>; 12]>,
    budget: u32,
    lowest: f32,
    best: Option<Host>,
}

impl Search<'_> {
    fn place(&mut self, placed: usize, cost: f32) {
        if cost > MAX_DEPARTURE || cost >= self.lowest || self.budget == 0 {
            return;
        }
        self.budget -= 1;
        let Some(&slot) = self.order.get(placed) else { return self.round(cost) };
        let (element, count) = self.counts[slot];
        let fraction = count as f32 / self.atoms as f32;
        let own_site = self.sites.len() < MAX_SITES
            && self.sites.first().is_none_or(|main| fraction * 50.0 > main.1);
        // The likelier branch goes first, so that its cost prunes the other.
        let minor = fraction < 0.03;
        if own_site && !minor {
            self.open_site(placed, fraction, cost);
        }
        for site in 0..self.sites.len() {
            let (owner, before) = self.sites[site];
            self.site_of[slot] = Some(site as u8);
            self.sites[site].1 += fraction;
            self.place(placed + 1, cost + fraction * exchange_cost(self.catalogue, element, owner));
            self.sites[site].1 = before;
        }
        if own_site && minor {
            self.open_site(placed, fraction, cost);
        }
        if !self.sites.is_empty() && fraction < 0.06 {
            self.site_of[slot] = None;
            self.place(placed + 1, cost + fraction * ADDITION);
        }
    }

    fn open_site(&mut self, placed: usize, fraction: f32, cost: f32) {
        let slot = self.order[placed];
        self.site_of[slot] = Some(self.sites.len() as u8);
        self.sites.push((self.counts[slot].0, fraction));
        self.place(placed + 1, cost);
        self.sites.pop();
    }

    /// Tries whole-number counts for the sites as they stand.
    fn round(&mut self, cost: f32) {
        let fullest = self.sites.iter().fold(0.0f32, |fullest, site| fullest.max(site.1));
        let filled = self.sites.iter().map(|site| site.1).sum();
        let fit = |largest: usize, known| Fit { scale: largest as f32 / fullest, filled, known };
        if self.sites.len() == 1 {
            self.try_fit(fit(1, true), cost);
            return;
        }
        for scale in self.catalogue.scales(self.sites.iter().map(|site| site.0)) {
            if !self.try_fit(fit(scale.value(), true), cost) {
                break;
            }
        }
        if self.counts[self.order[0]].1 > COARSE_COUNT {
            (1..=MAX_UNLISTED_COUNT).all(|largest| self.try_fit(fit(largest, false), cost));
        }
    }

    /// Keeps the host that a fit gives, if it is the best yet. False if no larger one can be.
    #[inline]
    fn try_fit(&mut self, fit: Fit, substitution: f32) -> bool {
        let Fit { scale, filled, known } = fit;
        let count = |fraction: f32| ((fraction * scale + 0.5) as i32).max(1) as u32;
        let atoms: u32 = self.sites.iter().map(|site| count(site.1)).sum();
        let least =
            substitution + 0.004 * (atoms as f32).sqrt() + if known { 0.0 } else { UNLISTED };
        if 2 * u64::from(atoms) > self.atoms || least >= self.lowest {
            return false;
        }
        let unit = filled / atoms as f32;
        let misfit: f32 = self.sites.iter().map(|s| (s.1 - count(s.1) as f32 * unit).abs()).sum();
        if substitution + misfit > MAX_DEPARTURE || least + misfit >= self.lowest {
            return true;
        }
        let sites: Sites<u32> = self.sites.iter().map(|site| (site.0, count(site.1))).collect();
        // A pure element counts as made if any of its compounds is.
        let listed = || match sites[..] {
            [(element, _)] => self.catalogue.together(element, element) > 0.0,
            _ => self.catalogue.contains(&sites),
        };
        if !known || listed() {
            self.lowest = least + misfit;
            let site_of = self.site_of.clone();
            self.best = Some(Host { sites, site_of, known, substitution, misfit });
        }
        true
    }
}

/// One way to turn the sites' fractions into counts.
#[derive(Clone, Copy)]
struct Fit {
    scale: f32,
    /// The sum of the fractions, which is under 1 if there are additions.
    filled: f32,
    known: bool,
}
