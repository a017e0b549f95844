//! Finds the readings of a composition: which elements share a site, and the host's count of each
//! site. `La0.7Sr0.3MnO3` is (La,Sr)MnO3, and `Fe0.95O` is FeO with vacancies.
//!
//! A reading's cost is about the share of atoms that must change, weighted by how strangely. Costs
//! are continuous in the amounts, and a reading fades out before the search would lose it.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use smallvec::SmallVec;
use synthscore_chem::{composition::Reduced, element::Elements};

use super::{
    exchange::{ALIKE, Exchanges},
    known::{Hosts, LANES, MAX_SITES, Systems},
};

/// A formula of more elements has no reading.
pub const MAX_ELEMENTS: usize = 16;
/// The site of an element that is added between the host's atoms.
pub const NO_SITE: u8 = u8::MAX;

const KEPT: usize = 3;
/// No reading costs more.
const MAX_COST: f32 = 0.08;
/// Nor this much more than the cheapest.
const WINDOW: f32 = 0.03;
/// What a host costs for not being known.
const UNLISTED: f32 = 0.025;
/// The cost of the root of a host's atoms: of two that fit as well, the simpler is the likelier.
const SIZE: f32 = 0.003;
/// The cost of each atom by which the sites are off the host's counts.
const MISFIT: f32 = 0.8;
/// What is taken off that misfit for each small atom that is missing.
const MOBILE: f32 = 1.45;
/// The atoms that a host gives up easily.
const SMALL_ATOMS: Elements = Elements::of("H Li C N Na");
/// An element with this many times fewer atoms than the first site's opens no site.
const SITE_RATIO: f32 = 50.0;
/// The second element of a site is tried as the host's own from this ratio to the first.
const RIVAL: f32 = 0.3;
/// The most steps of one search, which only formulas of seven or more elements reach.
const BUDGET: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Reading {
    /// The site of the element in each slot of the composition.
    pub site_of: [u8; MAX_ELEMENTS],
    /// The host's count of each site, then zeros.
    pub counts: [u8; MAX_SITES + 1],
    cost: f32,
    /// 1, falling to 0 for a reading that is barely kept.
    pub weight: f32,
}

pub type Readings = SmallVec<[Reading; KEPT + 1]>;

/// The cheapest readings, the cheapest first. A compound is never read as itself.
pub fn readings(composition: &Reduced, systems: &Systems, exchanges: &Exchanges) -> Readings {
    let counts = composition.counts();
    if counts.len() > MAX_ELEMENTS {
        return Readings::new();
    }
    let atoms = composition.atoms() as f32;
    let mut search = Search {
        systems,
        atoms,
        elements: counts.len(),
        order: [0; _],
        fractions: [0.0; _],
        reliefs: [0.0; _],
        alike: [0; _],
        costs: &mut [[0.0; MAX_ELEMENTS]; MAX_ELEMENTS][..counts.len()],
        sites: Sites { site_of: [NO_SITE; _], ..Sites::default() },
        unlisted: SmallVec::new(),
        budget: BUDGET,
        bound: MAX_COST,
        found: Readings::new(),
    };
    for (slot, &(element, count)) in counts.iter().enumerate() {
        search.fractions[slot] = count as f32 / atoms;
        search.reliefs[slot] = MOBILE * f32::from(SMALL_ATOMS.contains(element));
        let mut rank = 0;
        for (other, &(partner, theirs)) in counts.iter().enumerate() {
            rank += usize::from((theirs > count) | (theirs == count) & (other < slot));
            let cost = exchanges.of(element, partner).cost;
            search.costs[slot][other] = cost;
            search.alike[slot] |= u16::from((cost < ALIKE) & (other != slot)) << other;
        }
        search.order[rank] = slot as u8;
    }
    search.place(0, 0.0);
    dispatch!(Level::new(), simd => search.round_unlisted(simd));
    let mut found = search.found;
    let best = found.first().map_or(0.0, |best| best.cost);
    for reading in &mut found {
        let behind = 2.0 * (1.0 - (reading.cost - best) / WINDOW);
        reading.weight = behind.min(1.0) * (5.0 * (1.0 - reading.cost / MAX_COST)).min(1.0);
    }
    found.retain(|reading| reading.weight > 0.0);
    found
}

/// The elements that are placed so far, by site.
#[derive(Clone, Copy, Default)]
struct Sites {
    len: usize,
    site_of: [u8; MAX_ELEMENTS],
    /// The slots on each site, as bits.
    members: [u16; MAX_SITES + 1],
    /// The slot with the most atoms on each site.
    owners: [u8; MAX_SITES + 1],
    /// The atomic fraction on each site.
    fills: [f32; MAX_SITES + 1],
    /// The cost of each site's mixing, times its fill.
    mixing: [f32; MAX_SITES + 1],
}

/// Branch and bound over the site of each element, the most abundant first.
struct Search<'a> {
    systems: &'a Systems<'a>,
    atoms: f32,
    elements: usize,
    order: [u8; MAX_ELEMENTS],
    // These four go by slot.
    fractions: [f32; MAX_ELEMENTS],
    costs: &'a mut [[f32; MAX_ELEMENTS]],
    /// What is taken off the misfit for each atom that is missing.
    reliefs: [f32; MAX_ELEMENTS],
    /// The other slots, as bits, whose atoms can overflow onto this one's site.
    alike: [u16; MAX_ELEMENTS],
    sites: Sites,
    /// Placings to round into hosts that are not known, unless known hosts prove far cheaper.
    unlisted: SmallVec<[(Sites, f32); 8]>,
    budget: u32,
    /// What a reading must cost less than to be kept.
    bound: f32,
    found: Readings,
}

impl Search<'_> {
    #[inline(always)]
    fn place(&mut self, placed: usize, cost: f32) {
        if self.is_hopeful(cost) && self.budget > 0 {
            self.budget -= 1;
            if placed < self.elements {
                return self.branch(placed, cost);
            }
            dispatch!(Level::new(), simd => self.match_known(simd, cost));
        }
    }

    fn branch(&mut self, placed: usize, cost: f32) {
        let slot = usize::from(self.order[placed]);
        let (fraction, sites) = (self.fractions[slot], self.sites.len);
        let (mut joins, mut hopeful) = ([(0.0, 0.0); MAX_SITES + 1], 0);
        let (mut nearest, mut least) = (0, f32::MAX);
        // Additions pull on the last place, which is no site.
        let (mut pulls, costs) = ([0.0; MAX_SITES + 1], &self.costs[slot]);
        for member in self.order[..placed].iter().map(|&member| usize::from(member) % MAX_ELEMENTS)
        {
            pulls[self.site_of(member)] += costs[member] * self.fractions[member];
        }
        for (site, join) in joins.iter_mut().enumerate().take(sites) {
            let (fill, before) = (self.sites.fills[site], self.sites.mixing[site]);
            let mixing = before + pulls[site] * fraction;
            *join = (mixing, mixing / (fill + fraction) - before / fill);
            hopeful |= u16::from(self.is_hopeful(cost + join.1)) << site;
            (nearest, least) = if join.1 < least { (site, join.1) } else { (nearest, least) };
        }
        // The likelier branch goes first, so that its cost prunes the others.
        if least < 0.01 {
            self.join(placed, nearest, joins[nearest].0, cost + least);
            hopeful &= !(1 << nearest);
        }
        if sites == 0 || sites < MAX_SITES && fraction * SITE_RATIO > self.sites.fills[0] {
            self.open(placed, cost);
        }
        for site in slots(hopeful) {
            self.join(placed, site, joins[site].0, cost + joins[site].1);
        }
        if sites > 0 {
            self.sites.site_of[slot] = NO_SITE;
            self.place(placed + 1, cost + fraction);
        }
    }

    /// Whether even the smallest host could make a reading of this cost worth keeping.
    #[inline(always)]
    fn is_hopeful(&self, cost: f32) -> bool {
        cost + size_cost(2.0) < self.bound
    }

    #[inline(always)]
    fn join(&mut self, placed: usize, site: usize, mixing: f32, cost: f32) {
        let (slot, sites) = (usize::from(self.order[placed]), &mut self.sites);
        let before = (sites.members[site], sites.fills[site], sites.mixing[site]);
        sites.site_of[slot] = site as u8;
        sites.members[site] |= 1 << slot;
        sites.fills[site] += self.fractions[slot];
        sites.mixing[site] = mixing;
        self.place(placed + 1, cost);
        let sites = &mut self.sites;
        (sites.members[site], sites.fills[site], sites.mixing[site]) = before;
    }

    #[inline(always)]
    fn open(&mut self, placed: usize, cost: f32) {
        let (slot, site, sites) = (self.order[placed], self.sites.len, &mut self.sites);
        sites.site_of[usize::from(slot)] = site as u8;
        (sites.members[site], sites.owners[site]) = (1 << slot, slot);
        (sites.fills[site], sites.mixing[site]) = (self.fractions[usize::from(slot)], 0.0);
        sites.len += 1;
        self.place(placed + 1, cost);
        self.sites.len -= 1;
    }

    /// Tries the known compounds of the sites' owners, and of each owner's rivals in its place.
    #[inline(always)]
    fn match_known<S: Simd>(&mut self, simd: S, cost: f32) {
        let sites = self.sites.len;
        let (mut owners, mut placed, mut filled) = (0u16, 0, 0.0);
        for site in 0..sites.min(MAX_SITES) {
            owners |= 1 << self.sites.owners[site];
            placed |= self.sites.members[site];
            filled += self.sites.fills[site];
        }
        self.match_system(simd, owners, filled, cost);
        for rival in slots(if sites > 1 { placed & !owners } else { 0 }) {
            let owner = usize::from(self.sites.owners[self.site_of(rival)]);
            let ratio = self.fractions[rival] / self.fractions[owner];
            let cost = cost + UNLISTED * (1.0 - ratio) / (1.0 - RIVAL);
            if (ratio > RIVAL) & self.is_hopeful(cost) {
                self.match_system(simd, owners ^ 1 << owner | 1 << rival, filled, cost);
            }
        }
        let cost = cost + UNLISTED;
        if (sites > 1) & (cost + size_cost(sites as f32) < self.bound) && self.is_roundable() {
            self.unlisted.push((self.sites, cost));
        }
    }

    /// Tries the hosts of the slots in `owners`, sixteen at a time. `filled` is all sites' fill.
    #[inline(always)]
    fn match_system<S: Simd>(&mut self, simd: S, owners: u16, filled: f32, cost: f32) {
        let (hosts, zero) = (self.systems.hosts(owners, self.sites.len), f32x16::splat(simd, 0.0));
        let mut first = 0;
        // The smallest come first, and size alone may rule the rest out.
        while first < hosts.len && cost + size_cost(hosts.get(0, first).into()) < self.bound {
            let atoms = hosts.lanes(simd, 0, first);
            let unit = f32x16::splat(simd, filled) / atoms;
            let (mut misfit, mut relief, mut alike) = (zero, zero, 0);
            for slot in slots(owners) {
                let gap = self.gap(hosts, first, owners, slot, unit);
                misfit += gap.abs();
                relief += (gap + gap.abs()) * (0.5 * self.reliefs[slot]);
                alike |= u16::from(self.alike[slot] & owners != 0) << slot;
            }
            // The most that one over-full site can give to a short one of a like element.
            for to in slots(if self.sites.len > 2 { alike } else { 0 }) {
                let short = self.gap(hosts, first, owners, to, unit);
                for from in slots(self.alike[to] & owners) {
                    relief = relief.max(short.min(-self.gap(hosts, first, owners, from, unit)));
                }
            }
            let costs = atoms.sqrt() * SIZE + cost + (misfit - relief) * MISFIT;
            let own_atoms = if self.sites.len == self.elements { self.atoms } else { 0.0 };
            let is_itself = atoms.simd_eq(own_atoms) & misfit.simd_lt(1e-5);
            let real = (1u64 << (hosts.len - first).min(LANES)) - 1;
            let hopeful = costs.simd_lt(self.bound).to_bitmask() & !is_itself.to_bitmask() & real;
            let costs = costs.to_array();
            for lane in slots(hopeful as u16) {
                if costs[lane] < self.bound {
                    let mut counts = [0; MAX_SITES + 1];
                    for (column, slot) in (1..).zip(slots(owners)) {
                        counts[self.site_of(slot)] = hosts.get(column, first + lane);
                    }
                    self.keep(self.sites.site_of, counts, costs[lane]);
                }
            }
            first += LANES;
        }
    }

    #[inline(always)]
    fn site_of(&self, slot: usize) -> usize {
        usize::from(self.sites.site_of[slot]).min(MAX_SITES)
    }

    /// By what share of the atoms the site of a slot falls short of each host's count.
    #[inline(always)]
    fn gap<S: Simd>(
        &self,
        hosts: Hosts,
        first: usize,
        owners: u16,
        slot: usize,
        unit: f32x16<S>,
    ) -> f32x16<S> {
        let column = 1 + (owners & ((1 << slot) - 1)).count_ones() as usize;
        hosts.lanes(unit.simd, column, first) * unit - self.sites.fills[self.site_of(slot)]
    }

    /// With more, the formula is as simple as a host that is not known, and is judged as a compound.
    #[inline(always)]
    fn most_atoms(&self, sites: usize) -> f32 {
        self.atoms / if sites < self.elements { 2.0 } else { 5.0 }
    }

    #[inline(always)]
    fn is_roundable(&self) -> bool {
        self.most_atoms(self.sites.len) >= self.sites.len as f32
    }

    /// Gives each placing that is still in the running its nearest simple counts, of up to sixteen.
    #[inline(always)]
    fn round_unlisted<S: Simd>(&mut self, simd: S) {
        let largest = f32x16::from_fn(simd, |lane| (lane + 1) as f32);
        for at in 0..self.unlisted.len() {
            let (sites, cost) = &self.unlisted[at];
            if cost + size_cost(sites.len as f32) >= self.bound {
                continue;
            }
            let fills = &sites.fills[..sites.len];
            let fullest = fills.iter().fold(0.0, |top, &fill| if fill > top { fill } else { top });
            let (mut filled, mut atoms) = (0.0, f32x16::splat(simd, 0.0));
            for fill in fills {
                filled += fill;
                atoms += nearest_count(largest * (fill / fullest));
            }
            let unit = f32x16::splat(simd, filled) / atoms;
            let mut costs = atoms.sqrt() * SIZE * 2.5 + *cost;
            for fill in fills {
                costs += (nearest_count(largest * (fill / fullest)) * unit - *fill).abs() * MISFIT;
            }
            let is_simple = atoms.simd_le(self.most_atoms(sites.len));
            let costs = is_simple.select(costs, f32x16::splat(simd, f32::MAX));
            let least = costs.reduce_min();
            if least < self.bound {
                let largest = (costs.simd_eq(least).to_bitmask().trailing_zeros() + 1) as f32;
                let mut counts = [0; MAX_SITES + 1];
                for (count, fill) in counts.iter_mut().zip(fills) {
                    *count =
                        nearest_count(f32x16::splat(simd, largest) * (fill / fullest))[0] as u8;
                }
                self.keep(sites.site_of, counts, least);
            }
        }
    }

    fn keep(&mut self, site_of: [u8; MAX_ELEMENTS], counts: [u8; MAX_SITES + 1], cost: f32) {
        let same = self.found.iter().position(|one| one.site_of == site_of && one.counts == counts);
        match same {
            Some(at) if self.found[at].cost <= cost => return,
            Some(at) => drop(self.found.remove(at)),
            None => {}
        }
        let at = self.found.iter().take_while(|one| one.cost <= cost).count();
        self.found.insert(at, Reading { site_of, counts, cost, weight: 1.0 });
        self.found.truncate(KEPT);
        let last = self.found.get(KEPT - 1).map_or(f32::MAX, |last| last.cost);
        self.bound = self.bound.min(last).min(self.found[0].cost + WINDOW);
    }
}

#[inline(always)]
fn size_cost(atoms: f32) -> f32 {
    SIZE * atoms.sqrt()
}

#[inline(always)]
fn nearest_count<S: Simd>(amounts: f32x16<S>) -> f32x16<S> {
    amounts.round_ties_even().max(1.0)
}

/// The slots whose bits are set.
#[inline(always)]
pub fn slots(mut bits: u16) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(slot)
    })
}
