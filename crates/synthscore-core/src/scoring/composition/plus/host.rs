//! Reads a composition as a simpler host with shared sites, vacancies or additions:
//! `La0.7Sr0.3MnO3` as `LaMnO3`, and `Fe0.95O` as `FeO`.
//!
//! Costs are in atomic fractions: how much of the compound must change, and how strangely.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use smallvec::SmallVec;
use synthscore_chem::{composition::Reduced, element::Element};

use super::{catalogue::Catalogue, context::Counts};

const LANES: usize = 16;
const MAX_SITES: usize = 7;
/// No reading departs further from its host.
const MAX_DEPARTURE: f32 = 0.15;
/// What an atom costs when it sits on no site, beside at most 1.1 on another element's.
const ADDITION: f32 = 1.3;
/// What a host costs for not being known.
const UNLISTED: f32 = 0.04;
/// The largest count of a host that is not known.
const MAX_UNLISTED_COUNT: usize = LANES;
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
    /// The best host among those with at least `times` fewer atoms.
    pub fn find(composition: &Reduced, times: u64, catalogue: &Catalogue) -> Option<Self> {
        let (counts, atoms) = (composition.counts(), composition.atoms());
        let mut order: SmallVec<[usize; 12]> = (0..counts.len()).collect();
        order.sort_by_key(|&slot| std::cmp::Reverse(counts[slot].1));
        let mut search = Search {
            catalogue,
            counts,
            atoms,
            most_atoms: atoms / times,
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
    /// Of a host.
    most_atoms: u64,
    order: SmallVec<[usize; 12]>,
    /// The sites so far, with their atomic fractions.
    sites: Sites<f32>,
    site_of: SmallVec<[Option<u8>; 12]>,
    budget: u32,
    lowest: f32,
    best: Option<Host>,
}

impl Search<'_> {
    #[inline(always)]
    fn place(&mut self, placed: usize, cost: f32) {
        if cost <= MAX_DEPARTURE && cost < self.lowest && self.budget > 0 {
            self.budget -= 1;
            match self.order.get(placed) {
                Some(&slot) => self.branch(placed, slot, cost),
                None => self.round(cost),
            }
        }
    }

    fn branch(&mut self, placed: usize, slot: usize, cost: f32) {
        let (element, count) = self.counts[slot];
        let fraction = count as f32 / self.atoms as f32;
        let own_site = self.sites.len() < MAX_SITES.min(self.most_atoms as usize)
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

    #[inline]
    fn open_site(&mut self, placed: usize, fraction: f32, cost: f32) {
        let slot = self.order[placed];
        self.site_of[slot] = Some(self.sites.len() as u8);
        self.sites.push((self.counts[slot].0, fraction));
        self.place(placed + 1, cost);
        self.sites.pop();
    }

    /// Tries whole-number counts for the sites as they stand.
    fn round(&mut self, cost: f32) {
        if self.sites.len() == 1 {
            return self.fit([1].into_iter(), true, cost);
        }
        let system = self.catalogue.system(self.sites.iter().map(|site| site.0));
        self.fit(system.entries().map(|largest| largest.value()), true, cost);
        if self.counts[self.order[0]].1 > COARSE_COUNT {
            self.fit(1..MAX_UNLISTED_COUNT + 1, false, cost);
        }
    }

    /// Keeps the best host among those whose largest count is one of `largest`.
    fn fit(
        &mut self,
        mut largest: impl ExactSizeIterator<Item = usize>,
        known: bool,
        substitution: f32,
    ) {
        while largest.len() > 0 {
            // A lane that is left over has too many atoms to be a host.
            let mut lanes = [f32::INFINITY; LANES];
            lanes.iter_mut().zip(&mut largest).for_each(|(lane, count)| *lane = count as f32);
            let fits = dispatch!(Level::new(), simd => self.fits(simd, lanes, known, substitution));
            let mut hopeful = fits.hopeful;
            while hopeful != 0 {
                self.keep(&fits, hopeful.trailing_zeros() as usize, known, substitution);
                hopeful &= hopeful - 1;
            }
        }
    }

    #[inline(always)]
    fn fits<S: Simd>(
        &self,
        simd: S,
        largest: [f32; LANES],
        known: bool,
        substitution: f32,
    ) -> Fits {
        let (mut fullest, mut filled) = (0.0f32, 0.0);
        for &(_, fraction) in &self.sites {
            (fullest, filled) = (fullest.max(fraction), filled + fraction);
        }
        let (scale, zero) = (f32x16::load_array(simd, largest) / fullest, f32x16::splat(simd, 0.0));
        let (mut counts, mut atoms, mut misfit) = ([[0.0; LANES]; MAX_SITES], zero, zero);
        for (site, counts) in self.sites.iter().zip(&mut counts) {
            let count = (scale * site.1 + 0.5).trunc().max(1.0);
            count.store_array(counts);
            atoms += count;
        }
        let unit = f32x16::splat(simd, filled) / atoms;
        for (site, counts) in self.sites.iter().zip(&counts) {
            misfit += (f32x16::load_array_ref(simd, counts) * unit - site.1).abs();
        }
        let cost =
            atoms.sqrt() * 0.004 + substitution + if known { 0.0 } else { UNLISTED } + misfit;
        let hopeful = atoms.simd_le(self.most_atoms as f32)
            & (misfit + substitution).simd_le(MAX_DEPARTURE)
            & cost.simd_lt(self.lowest);
        let (misfit, cost) = (misfit.to_array(), cost.to_array());
        Fits { counts, misfit, cost, hopeful: hopeful.to_bitmask() }
    }

    /// Takes the host in one lane, if it is the best yet.
    fn keep(&mut self, fits: &Fits, lane: usize, known: bool, substitution: f32) {
        if fits.cost[lane] >= self.lowest {
            return;
        }
        let sites = self.sites.iter().zip(&fits.counts);
        let sites: Sites<u32> = sites.map(|(site, counts)| (site.0, counts[lane] as u32)).collect();
        // A pure element counts as made if any of its compounds is.
        let listed = || match sites[..] {
            [(element, _)] => self.catalogue.together(element, element) > 0.0,
            _ => self.catalogue.contains(&sites),
        };
        if !known || listed() {
            self.lowest = fits.cost[lane];
            let (site_of, misfit) = (self.site_of.clone(), fits.misfit[lane]);
            self.best = Some(Host { sites, site_of, known, substitution, misfit });
        }
    }
}

/// Sixteen ways to turn the sites' fractions into counts, one to a lane.
struct Fits {
    counts: [[f32; LANES]; MAX_SITES],
    misfit: [f32; LANES],
    cost: [f32; LANES],
    /// A bit for each lane that may beat the best host so far.
    hopeful: u64,
}
