//! What a reading says of each site: who sits on it, and what is left over.

use smallvec::SmallVec;
use synthscore_chem::{charge::is_metal, composition::Reduced, element::Element};

use super::{
    exchange::{ALIKE, Exchanges},
    ions::{Bonding, Charges},
    known::MAX_SITES,
    rules::Setting,
    search::{MAX_ELEMENTS, NO_SITE, Reading, slots},
};
use crate::scoring::composition::{
    elements::{HALOGENS, TRANSITION_METALS, family},
    plus::context::Counts,
};

/// End members with less than this share are left out, which also bounds their number.
const TRACE: f32 = 0.004;
/// How much a missing H, C or N counts in a transition metal, beside any other vacancy.
const INTERSTITIAL: f32 = 0.15;
/// The same for a misfit that a change of valence balances.
const REDOX: f32 = 0.45;

#[derive(Clone, Copy, Default)]
pub struct Site {
    /// The slots on it, as bits.
    pub members: u16,
    /// Its share of the host's atoms.
    pub share: f32,
    /// By how much it is over-full, as a share of itself. Vacancies are negative.
    pub excess: f32,
}

/// Two elements on one site.
#[derive(Clone, Copy)]
pub struct Mix {
    pub elements: [Element; 2],
    pub site: usize,
    /// Four times the product of their occupancies: 1 for half of each.
    pub extent: f32,
}

pub struct Layout<'a> {
    pub counts: &'a Counts,
    pub reading: Reading,
    /// By slot, the atomic fraction, and the share of its site's atoms.
    pub fractions: [f32; MAX_ELEMENTS],
    pub occupancies: [f32; MAX_ELEMENTS],
    pub sites: SmallVec<[Site; MAX_SITES + 1]>,
    /// The main element and the count of each site.
    pub host: SmallVec<[(Element, u32); MAX_SITES + 1]>,
    pub bonding: Bonding,
    /// The atoms of the composition for each formula unit of the host.
    pub unit: f32,
    /// The slots that are added between the sites, as bits.
    pub additions: u16,
    /// Elements that overflow onto the site of another that is short.
    pub antisites: SmallVec<[Mix; 2]>,
    /// The largest share of a site that is vacant, over-full or taken by an overflow.
    pub misfit: f32,
}

impl<'a> Layout<'a> {
    pub fn new(composition: &'a Reduced, reading: &Reading, exchanges: &Exchanges) -> Self {
        let (counts, per_atom) = (composition.counts(), (composition.atoms() as f32).recip());
        let sizes = reading.counts.iter().take_while(|&&count| count > 0).map(|&n| u32::from(n));
        let atoms = sizes.clone().sum::<u32>() as f32;
        let site = |count| Site { share: count as f32 / atoms, ..Site::default() };
        let mut sites: SmallVec<[Site; MAX_SITES + 1]> = sizes.clone().map(site).collect();
        let mut host: SmallVec<[_; MAX_SITES + 1]> =
            sizes.map(|count| (Element::H, count)).collect();
        let (mut fractions, mut occupancies) = ([0.0; MAX_ELEMENTS], [0.0; MAX_ELEMENTS]);
        let (mut fills, mut most, mut additions) = ([0.0; MAX_SITES + 1], [0; MAX_SITES + 1], 0);
        for (slot, &(element, count)) in counts.iter().enumerate() {
            fractions[slot] = count as f32 * per_atom;
            if reading.site_of[slot] == NO_SITE {
                additions |= 1 << slot;
                continue;
            }
            let site = usize::from(reading.site_of[slot]);
            sites[site].members |= 1 << slot;
            fills[site] += fractions[slot];
            if count > most[site] {
                (most[site], host[site].0) = (count, element);
            }
        }
        for (site, fill) in sites.iter().zip(fills) {
            slots(site.members).for_each(|slot| occupancies[slot] = fractions[slot] / fill);
        }
        let filled: f32 = fills.iter().sum();
        sites
            .iter_mut()
            .zip(fills)
            .for_each(|(site, fill)| site.excess = fill / filled - site.share);
        let mut layout = Self {
            counts,
            reading: *reading,
            fractions,
            occupancies,
            sites,
            bonding: Bonding::of(&host),
            host,
            unit: atoms / filled,
            additions,
            antisites: SmallVec::new(),
            misfit: 0.0,
        };
        layout.overflow(exchanges);
        layout.rescale();
        layout
    }

    /// Fills short sites from over-full ones whose elements are alike, as in Li1.2Mn0.8O2.
    fn overflow(&mut self, exchanges: &Exchanges) {
        let sites = &mut self.sites[..];
        for from in 0..sites.len() {
            for to in 0..sites.len() {
                let moved = sites[from].excess.min(-sites[to].excess);
                let elements = [self.host[from].0, self.host[to].0];
                if moved > 1e-6 && exchanges.of(elements[0], elements[1]).cost < ALIKE {
                    sites[from].excess -= moved;
                    sites[to].excess += moved;
                    let occupancy = moved / sites[to].share;
                    let extent = 4.0 * occupancy / (1.0 + 3.0 * occupancy);
                    self.antisites.push(Mix { elements, site: to, extent });
                    self.misfit = self.misfit.max(moved / (sites[from].share + sites[to].share));
                }
            }
        }
    }

    /// Takes the fullest third of the host as exactly full, so that Li0.5CoO2 lacks only lithium.
    fn rescale(&mut self) {
        let sites = &mut self.sites[..];
        sites.iter_mut().for_each(|site| site.excess /= site.share);
        let fuller = |than: f32| -> f32 {
            sites.iter().filter(|site| site.excess >= than).map(|site| site.share).sum()
        };
        let levels = sites.iter().map(|site| site.excess).filter(|&excess| fuller(excess) > 0.3);
        let full = 1.0 + levels.fold(-0.9, f32::max);
        for site in sites {
            site.excess = (1.0 + site.excess) / full - 1.0;
            self.misfit = self.misfit.max(site.excess.abs());
        }
        self.unit /= full;
    }

    /// How far the composition is from its host: the largest share of any site that differs.
    pub fn departure(&self) -> f32 {
        let guests = self.sites.iter().map(|site| {
            1.0 - slots(site.members).map(|slot| self.occupancies[slot]).fold(0.0, f32::max)
        });
        guests.fold((self.stiffness() * self.misfit).max(self.added() * self.unit), f32::max)
    }

    /// How much a misfit counts. It is under 1 for the binaries of transition metals that are
    /// known for their ranges: those with holes for H, C or N, and those that change valence.
    fn stiffness(&self) -> f32 {
        let &[first, second] = &self.host[..] else { return 1.0 };
        let site = usize::from(is_metal(first.0));
        let [other, metal] = if site == 0 { [first.0, second.0] } else { [second.0, first.0] };
        if !TRANSITION_METALS.contains(&family(metal)) {
            1.0
        } else if matches!(other.symbol(), "H" | "C" | "N") && self.sites[site].excess < 0.0 {
            INTERSTITIAL
        } else if self.bonding.ionicity > 0.5
            && !HALOGENS.contains(&family(other))
            && self.charge().0.surplus() == [0.0; 4]
        {
            REDOX
        } else {
            1.0
        }
    }

    /// The net charges an atom that the elements' states allow, and the fraction of anions.
    pub fn charge(&self) -> (Charges, f32) {
        let (mut net, mut anions) = (Charges::default(), 0.0);
        for (slot, &(element, _)) in self.counts.iter().enumerate() {
            let is_added = self.additions >> slot & 1 == 1;
            let is_anion = self.bonding.holds_anions(self.reading.site_of[slot].into())
                || is_added && element.electronegativity() > 2.57;
            net.add(Charges::of(element, is_anion), self.fractions[slot]);
            anions += f32::from(is_anion) * self.fractions[slot];
        }
        (net, anions)
    }

    pub fn setting(&self, site: usize) -> Setting {
        Setting::new(&self.host, &self.bonding, site)
    }

    /// The atomic fraction of the additions.
    pub fn added(&self) -> f32 {
        slots(self.additions).map(|slot| self.fractions[slot]).sum()
    }

    /// Every two elements that share a site.
    #[inline]
    pub fn each_mix(&self, mut visit: impl FnMut(Mix)) {
        for (site, &Site { members, .. }) in self.sites.iter().enumerate() {
            for a in slots(members) {
                for b in slots(members & ((1 << a) - 1)) {
                    let extent = 4.0 * self.occupancies[a] * self.occupancies[b];
                    visit(Mix { elements: [self.counts[a].0, self.counts[b].0], site, extent });
                }
            }
        }
        self.antisites.iter().copied().for_each(visit);
    }

    /// Whether the elements on each site are of one family.
    pub fn mixes_only_relatives(&self) -> bool {
        let mut related = true;
        self.each_mix(|mix| related &= family(mix.elements[0]) == family(mix.elements[1]));
        related
    }

    /// Visits each way to give every site to one of its elements: the slot on each site, and the
    /// share that it would have if the sites were filled at random.
    #[inline]
    pub fn each_end_member(&self, visit: &mut impl FnMut(&[usize], f32)) {
        self.choose(&mut [0; MAX_SITES + 1], 0, 1.0, visit);
    }

    fn choose(
        &self,
        chosen: &mut [usize; MAX_SITES + 1],
        site: usize,
        share: f32,
        visit: &mut impl FnMut(&[usize], f32),
    ) {
        let Some(&Site { members, .. }) = self.sites.get(site) else {
            return visit(&chosen[..site], share);
        };
        for slot in slots(members).filter(|&slot| share * self.occupancies[slot] >= TRACE) {
            chosen[site] = slot;
            self.choose(chosen, site + 1, share * self.occupancies[slot], visit);
        }
    }

    /// The formula of an end member.
    pub fn formula(&self, chosen: &[usize]) -> Reduced {
        let sites = chosen.iter().zip(&self.host);
        Reduced::from_counts(sites.map(|(&slot, site)| (self.counts[slot].0, site.1)))
    }

    /// The ordered compound of `cells` formula units that is nearest, such as Sr2FeMoO6 on the
    /// line from SrFeO3 to SrMoO3, with its departure. It must be nearer than `within`.
    pub fn ordered(&self, cells: f32, within: f32) -> Option<(Reduced, f32)> {
        let (mut counts, mut gaps) = ([0; MAX_ELEMENTS], [0.0; MAX_SITES + 1]);
        for (slot, count) in counts.iter_mut().enumerate().take(self.counts.len()) {
            let amount = self.fractions[slot] * self.unit * cells;
            let site = usize::from(self.reading.site_of[slot]).min(MAX_SITES);
            *count = (amount + 0.5) as u32;
            let size = cells * f32::from(self.reading.counts[site].max(1));
            gaps[site] += (amount - *count as f32).abs() / (2.0 * size);
        }
        let departure = gaps.into_iter().fold(0.0, f32::max);
        let counts = self.counts.iter().zip(counts).map(|(slot, count)| (slot.0, count));
        (departure < within).then(|| (Reduced::from_counts(counts), departure))
    }
}
