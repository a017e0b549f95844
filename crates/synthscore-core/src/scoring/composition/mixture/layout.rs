//! What a reading says of each site: who sits on it, and what is left over.

use std::hint::select_unpredictable;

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
    plus::context::{Counts, family_part, part},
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

/// One way to give every site to one of its elements.
#[derive(Clone, Copy)]
pub struct EndMember {
    /// The slots that it takes, as bits.
    pub slots: u16,
    /// The share that it would have if the sites were filled at random.
    pub share: f32,
    /// The hash of its counts, and the same with families in place of its elements.
    pub hash: u64,
    pub families: u64,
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
    /// The sites that several elements share, as bits.
    mixed: u16,
    /// Elements that overflow onto the site of another that is short.
    pub antisites: SmallVec<[Mix; 2]>,
    /// The largest share of a site that is vacant, over-full or taken by an overflow.
    pub misfit: f32,
    pub end_members: SmallVec<[EndMember; 4]>,
}

impl<'a> Layout<'a> {
    pub fn new(composition: &'a Reduced, reading: &Reading, exchanges: &Exchanges) -> Self {
        let (counts, per_atom) = (composition.counts(), (composition.atoms() as f32).recip());
        let len = reading.counts.iter().filter(|&&count| count > 0).count();
        let atoms = reading.counts.iter().map(|&count| u32::from(count)).sum::<u32>() as f32;
        let (mut sites, mut host) =
            ([Site::default(); MAX_SITES + 1], [(Element::H, 0); MAX_SITES + 1]);
        for (site, &count) in reading.counts.iter().enumerate() {
            (sites[site].share, host[site].1) = (f32::from(count) / atoms, count.into());
        }
        let (mut fractions, mut occupancies) = ([0.0; MAX_ELEMENTS], [0.0; MAX_ELEMENTS]);
        let (mut fills, mut most) = ([0.0; MAX_SITES + 1], [0; MAX_SITES + 1]);
        let (mut additions, mut mixed) = (0, 0);
        for (slot, &(element, count)) in counts.iter().enumerate() {
            fractions[slot] = count as f32 * per_atom;
            if reading.site_of[slot] == NO_SITE {
                additions |= 1 << slot;
                continue;
            }
            let site = usize::from(reading.site_of[slot]);
            mixed |= u16::from(sites[site].members != 0) << site;
            sites[site].members |= 1 << slot;
            fills[site] += fractions[slot];
            host[site].0 = select_unpredictable(count > most[site], element, host[site].0);
            most[site] = most[site].max(count);
        }
        for slot in slots(!additions & u16::MAX >> (MAX_ELEMENTS - counts.len())) {
            occupancies[slot] = fractions[slot] / fills[usize::from(reading.site_of[slot])];
        }
        let filled: f32 = fills.iter().sum();
        for (site, fill) in sites.iter_mut().zip(fills) {
            site.excess = fill / filled - site.share;
        }
        let mut layout = Self {
            counts,
            reading: *reading,
            fractions,
            occupancies,
            sites: SmallVec::from_buf_and_len(sites, len),
            bonding: Bonding::of(&host[..len]),
            host: SmallVec::from_buf_and_len(host, len),
            unit: atoms / filled,
            additions,
            mixed,
            antisites: SmallVec::new(),
            misfit: 0.0,
            end_members: SmallVec::new(),
        };
        layout.overflow(exchanges);
        layout.rescale();
        layout.list_end_members();
        layout
    }

    /// Fills short sites from over-full ones whose elements are alike, as in Li1.2Mn0.8O2.
    fn overflow(&mut self, exchanges: &Exchanges) {
        let sites = &mut self.sites[..];
        let (mut over, mut short) = (0, 0);
        for (at, site) in sites.iter().enumerate() {
            over |= u16::from(site.excess > 0.0) << at;
            short |= u16::from(site.excess < -1e-6) << at;
        }
        for from in slots(if short == 0 { 0 } else { over }) {
            for to in slots(short) {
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
        let mut full = -0.9f32;
        for level in sites.iter().map(|site| site.excess) {
            let fuller = sites.iter().map(|site| site.share * f32::from(site.excess >= level));
            full = full.max(if fuller.sum::<f32>() > 0.3 { level } else { full });
        }
        let full = 1.0 + full;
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
        let (&[first, second], true) = (&self.host[..], self.misfit > 0.0) else { return 1.0 };
        let site = usize::from(is_metal(first.0));
        let [other, metal] = if site == 0 { [first.0, second.0] } else { [second.0, first.0] };
        if !TRANSITION_METALS.contains(&family(metal)) {
            1.0
        } else if [Element::H, Element::C, Element::N].contains(&other)
            && self.sites[site].excess < 0.0
        {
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
        for site in slots(self.mixed) {
            let members = self.sites[site].members;
            for a in slots(members & (members - 1)) {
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

    fn list_end_members(&mut self) {
        let none = EndMember { slots: 0, share: 1.0, hash: 0, families: 0 };
        let alone = |site: &Site| if site.members.is_power_of_two() { site.members } else { 0 };
        let alone = self.sites.iter().map(alone).sum();
        self.choose(slots(alone).fold(none, |member, slot| self.with(member, slot)), self.mixed);
    }

    /// Completes an end member in each way, by filling the sites whose bits are set in `left`.
    fn choose(&mut self, member: EndMember, left: u16) {
        let site = slots(left).next();
        let Some(site) = site else { return self.end_members.push(member) };
        for slot in slots(self.sites[site].members) {
            match (self.with(member, slot), left & (left - 1)) {
                (member, _) if member.share < TRACE => {}
                (member, 0) => self.end_members.push(member),
                (member, left) => self.choose(member, left),
            }
        }
    }

    /// The element in a slot, with the count of its site.
    #[inline]
    fn on_its_site(&self, slot: usize) -> (Element, u32) {
        (self.counts[slot].0, self.reading.counts[usize::from(self.reading.site_of[slot])].into())
    }

    #[inline(always)]
    fn with(&self, member: EndMember, slot: usize) -> EndMember {
        let (element, count) = self.on_its_site(slot);
        EndMember {
            slots: member.slots | 1 << slot,
            share: member.share * self.occupancies[slot],
            hash: member.hash.wrapping_add(part(element.index(), count)),
            families: member.families.wrapping_add(family_part(element, count)),
        }
    }

    pub fn formula(&self, member: &EndMember) -> Reduced {
        Reduced::from_counts(slots(member.slots).map(|slot| self.on_its_site(slot)))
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
