//! Finds the readings of a composition: which elements share a site, and the host's count of each
//! site. `La0.7Sr0.3MnO3` is (La,Sr)MnO3, and `Fe0.95O` is FeO with vacancies.
//!
//! A reading's cost is about the share of atoms that must change, weighted by how strangely. Costs
//! are continuous in the amounts, and a reading fades out before the search would lose it.

use smallvec::SmallVec;
use synthscore_chem::composition::Reduced;

use super::{
    exchange::{ALIKE, Exchanges},
    known::{Known, MAX_SITES, system_part},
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
/// The cost of each atom by which the sites are off the host's counts.
const MISFIT: f32 = 0.8;
/// What is taken off that misfit for each small atom that is missing.
const MOBILE: f32 = 1.45;
/// An element with this many times fewer atoms than the first site's opens no site.
const SITE_RATIO: f32 = 50.0;
/// The largest count of a host that is not known.
const LANES: usize = 16;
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
pub fn readings(composition: &Reduced, known: &Known, exchanges: &Exchanges) -> Readings {
    let counts = composition.counts();
    if counts.len() > MAX_ELEMENTS {
        return Readings::new();
    }
    let atoms = composition.atoms() as f32;
    let mut search = Search {
        known,
        atoms,
        elements: counts.len(),
        order: std::array::from_fn(|slot| slot as u8),
        fractions: [0.0; _],
        systems: [0; _],
        mobile: 0,
        costs: &mut [[0.0; MAX_ELEMENTS]; MAX_ELEMENTS][..counts.len()],
        sites: Sites { site_of: [NO_SITE; _], ..Sites::default() },
        unlisted: SmallVec::new(),
        budget: BUDGET,
        bound: MAX_COST,
        found: Readings::new(),
    };
    for (slot, &(element, count)) in counts.iter().enumerate() {
        search.fractions[slot] = count as f32 / atoms;
        search.mobile |= u16::from(matches!(element.number(), 1 | 3 | 6 | 7 | 11)) << slot;
        search.systems[slot] = system_part(element);
        for (other, &(partner, _)) in counts.iter().enumerate() {
            search.costs[slot][other] = exchanges.of(element, partner).cost;
        }
    }
    let order = &mut search.order[..counts.len()];
    order.sort_by_key(|&slot| std::cmp::Reverse(counts[usize::from(slot)].1));
    search.place(0, 0.0);
    search.round_unlisted();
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
    known: &'a Known,
    atoms: f32,
    elements: usize,
    order: [u8; MAX_ELEMENTS],
    // These three go by slot.
    fractions: [f32; MAX_ELEMENTS],
    systems: [u32; MAX_ELEMENTS],
    costs: &'a mut [[f32; MAX_ELEMENTS]],
    /// The slots, as bits, of the small atoms that a host gives up easily.
    mobile: u16,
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
        if cost + size_cost(2.0) < self.bound && self.budget > 0 {
            self.budget -= 1;
            if placed == self.elements { self.match_known(cost) } else { self.branch(placed, cost) }
        }
    }

    fn branch(&mut self, placed: usize, cost: f32) {
        let slot = usize::from(self.order[placed]);
        let (fraction, sites) = (self.fractions[slot], self.sites.len);
        let mut joins = [(0.0, 0.0); MAX_SITES + 1];
        let (mut nearest, mut least) = (0, f32::MAX);
        for (site, join) in joins.iter_mut().enumerate().take(sites) {
            let pull: f32 = slots(self.sites.members[site])
                .map(|member| self.costs[slot][member] * self.fractions[member])
                .sum();
            let (fill, before) = (self.sites.fills[site], self.sites.mixing[site]);
            let mixing = before + pull * fraction;
            *join = (mixing, mixing / (fill + fraction) - before / fill);
            if join.1 < least {
                (nearest, least) = (site, join.1);
            }
        }
        // The likelier branch goes first, so that its cost prunes the others.
        let joins_first = least < 0.01;
        if joins_first {
            self.join(placed, nearest, joins[nearest].0, cost + least);
        }
        if sites == 0 || sites < MAX_SITES && fraction * SITE_RATIO > self.sites.fills[0] {
            self.open(placed, cost);
        }
        for site in (0..sites).filter(|&site| !joins_first || site != nearest) {
            self.join(placed, site, joins[site].0, cost + joins[site].1);
        }
        if sites > 0 {
            self.sites.site_of[slot] = NO_SITE;
            self.place(placed + 1, cost + fraction);
        }
    }

    #[inline(always)]
    fn join(&mut self, placed: usize, site: usize, mixing: f32, cost: f32) {
        if cost >= self.bound {
            return;
        }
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
    fn match_known(&mut self, cost: f32) {
        let (sites, owners) = (self.sites.len, self.sites.owners);
        self.match_system(&owners[..sites], cost);
        for site in (0..sites).filter(|_| sites > 1) {
            let owner = usize::from(owners[site]);
            for rival in slots(self.sites.members[site] & !(1 << owner)) {
                let ratio = self.fractions[rival] / self.fractions[owner];
                let cost = cost + UNLISTED * (1.0 - ratio) / (1.0 - RIVAL);
                if ratio > RIVAL && cost + size_cost(2.0) < self.bound {
                    let mut owners = owners;
                    owners[site] = rival as u8;
                    self.match_system(&owners[..sites], cost);
                }
            }
        }
        if sites > 1 && cost + UNLISTED + size_cost(sites as f32) < self.bound {
            self.unlisted.push((self.sites, cost + UNLISTED));
        }
    }

    #[inline(always)]
    fn match_system(&mut self, owners: &[u8], cost: f32) {
        let parts = owners.iter().map(|&slot| self.systems[usize::from(slot)]);
        let mut hosts = self.known.hosts(parts.fold(0, u32::wrapping_add), owners.len()).peekable();
        if hosts.peek().is_none() {
            return;
        }
        // Hosts list their counts in the order of the slots.
        let (mut fills, mut ranks, mut filled) = ([0.0; MAX_SITES + 1], [0; MAX_SITES + 1], 0.0);
        let (mut ranked, mut reliefs) = ([0; MAX_SITES + 1], [0.0; MAX_SITES + 1]);
        for (site, &owner) in owners.iter().enumerate() {
            let rank = owners.iter().filter(|&&other| other < owner).count();
            (ranks[site], ranked[rank], fills[rank]) =
                (rank, usize::from(owner), self.sites.fills[site]);
            reliefs[rank] = MOBILE * f32::from(self.mobile >> owner & 1);
            filled += self.sites.fills[site];
        }
        for host in hosts {
            let (atoms, counts) = (f32::from(host[0]), &host[1..]);
            let (unit, cost) = (filled / atoms, cost + size_cost(atoms));
            if cost >= self.bound {
                break;
            }
            let (mut gaps, mut misfit, mut relief) = ([0.0; MAX_SITES + 1], 0.0, 0.0);
            for (((gap, &count), fill), weight) in
                gaps.iter_mut().zip(counts).zip(fills).zip(reliefs)
            {
                *gap = f32::from(count) * unit - fill;
                misfit += gap.abs();
                relief += weight * 0.5 * (*gap + gap.abs());
            }
            if cost + MISFIT * (1.0 - MOBILE / 2.0) * misfit >= self.bound {
                continue;
            }
            if counts.len() > 2 {
                relief = relief.max(self.overflow(&gaps[..counts.len()], &ranked));
            }
            let cost = cost + MISFIT * (misfit - relief);
            let is_itself = owners.len() == self.elements && atoms == self.atoms && misfit < 1e-5;
            if cost < self.bound && !is_itself {
                let count = |site: usize| if site < owners.len() { counts[ranks[site]] } else { 0 };
                self.keep(self.sites.site_of, std::array::from_fn(count), cost);
            }
        }
    }

    /// The most that one over-full site can give to a short one of a like element.
    fn overflow(&self, gaps: &[f32], slots: &[usize]) -> f32 {
        let mut most = 0.0f32;
        for (short, &to) in gaps.iter().zip(slots).filter(|site| *site.0 > 0.0) {
            for (over, &from) in gaps.iter().zip(slots) {
                if self.costs[to][from] < ALIKE {
                    most = most.max(short.min(-over));
                }
            }
        }
        most
    }

    /// Gives each placing that is still in the running its nearest simple counts.
    fn round_unlisted(&mut self) {
        // Adding and taking off 2^23 rounds a number, in a form that vectorises anywhere.
        const ROUND: f32 = 8_388_608.0;
        for at in 0..self.unlisted.len() {
            let (sites, cost) = &self.unlisted[at];
            // Otherwise the formula is as simple as its host, and is judged as a compound.
            let times = if sites.len < self.elements { 2.0 } else { 5.0 };
            let most_atoms = self.atoms / times;
            if cost + size_cost(sites.len as f32) >= self.bound || most_atoms < sites.len as f32 {
                continue;
            }
            let fills = &sites.fills[..sites.len];
            let fullest = fills.iter().fold(0.0, |top, &fill| if fill > top { fill } else { top });
            let filled: f32 = fills.iter().sum();
            let (mut counts, mut atoms) = ([[0.0f32; LANES]; MAX_SITES + 1], [0.0f32; LANES]);
            for (counts, fill) in counts.iter_mut().zip(fills) {
                let share = fill / fullest;
                for lane in 0..LANES {
                    let count = (lane + 1) as f32 * share + ROUND - ROUND;
                    counts[lane] = if count < 1.0 { 1.0 } else { count };
                    atoms[lane] += counts[lane];
                }
            }
            let units = atoms.map(|atoms| filled / atoms);
            let mut costs = atoms.map(|atoms| cost + 2.5 * size_cost(atoms));
            for (counts, fill) in counts.iter().zip(fills) {
                for lane in 0..LANES {
                    costs[lane] += MISFIT * (counts[lane] * units[lane] - fill).abs();
                }
            }
            let lanes = (0..LANES).filter(|&lane| atoms[lane] <= most_atoms);
            let best =
                lanes.reduce(|best, lane| if costs[lane] < costs[best] { lane } else { best });
            if let Some(lane) = best.filter(|&lane| costs[lane] < self.bound) {
                let counts = std::array::from_fn(|site| counts[site][lane] as u8);
                self.keep(sites.site_of, counts, costs[lane]);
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

/// Of two hosts that fit as well, the simpler is the likelier.
#[inline(always)]
fn size_cost(atoms: f32) -> f32 {
    0.003 * atoms.sqrt()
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
