//! Mixtures of made compounds, labelled by the rules of mixing.
//!
//! Papers report the mixtures that worked, and mostly of a few famous hosts. These examples carry
//! what those teach to all other hosts, and supply the pairs that do not mix.

use rand::prelude::*;
use rustc_hash::FxHashMap;
use synthscore_chem::{composition::Reduced, element::Element};

use super::{Random, corpus::Corpus};
use crate::scoring::composition::{
    elements::{RARE_EARTHS, TRANSITION_METALS, family},
    mixture::{
        exchange::Exchanges,
        ions::{Bonding, Charges},
        known::Known,
        rules::{Mixing, Setting},
        sizes::Mismatch,
    },
    plus::catalogue::Catalogue,
};

/// The label of a mixture that only a rule speaks for.
const LIKELY: f32 = 0.8;
/// The share of a site past which an immiscible guest surely does not dissolve.
const SOLUBILITY: f32 = 0.14;
const ATTEMPTS: usize = 20;

pub struct Lines<'a> {
    catalogue: &'a Catalogue,
    /// All compounds, those with a small cell, and the binaries among those.
    hosts: [Vec<&'a Reduced>; 3],
    elements: Vec<Element>,
    /// The metals that alloys are based on.
    bases: Vec<Element>,
    /// How many concentrated alloys of just two elements were made.
    alloyed: FxHashMap<[Element; 2], u32>,
}

impl<'a> Lines<'a> {
    pub fn new(corpus: &'a Corpus, catalogue: &'a Catalogue) -> Self {
        let within = |elements: usize, atoms: u64| {
            let is_within = |row: &&Reduced| row.counts().len() <= elements && row.atoms() <= atoms;
            corpus.made.iter().filter(is_within).collect()
        };
        let mut alloyed = FxHashMap::default();
        for row in corpus.mixed().filter(|row| row.fractions().all(|slot| slot.1 > 0.15)) {
            if let &[(a, _), (b, _)] = row.counts() {
                *alloyed.entry([a.min(b), a.max(b)]).or_default() += 1;
            }
        }
        let hosts = [within(6, 100), within(3, 8), within(2, 5)];
        let bases = "Mg Al Ti V Fe Co Ni Cu Zn Zr Nb Mo Pd Ag Sn W Pt Au Pb".split(' ');
        let bases = bases.filter_map(Element::from_symbol).collect();
        Self { catalogue, hosts, elements: Element::all().collect(), bases, alloyed }
    }

    fn host(&self, rng: &mut Random) -> Option<&'a Reduced> {
        self.hosts.choose(rng)?.choose(rng).copied()
    }

    /// A compound mixed with one or more that differ from it on one site, and its label.
    pub fn solution(
        &self,
        wanted: Mixing,
        exchanges: &Exchanges,
        rng: &mut Random,
    ) -> Option<(Reduced, f32)> {
        (0..ATTEMPTS).find_map(|_| {
            let counts = self.host(rng)?.counts();
            let (site, bonding) = (rng.random_range(0..counts.len()), Bonding::of(counts));
            // Most of the simple hosts are intermetallic, and most that chemists mix are not.
            if bonding.ionicity == 0.0 && rng.random() {
                return None;
            }
            let setting = Setting::new(counts, &bonding, site);
            let mixing = |a, b| setting.mixing(a, b, exchanges);
            // The far end of a line is not always listed.
            let mut guests: Vec<_> = match rng.random_bool(0.1) {
                true => self
                    .elements
                    .iter()
                    .copied()
                    .filter(|&e| family(e) == family(counts[site].0))
                    .collect(),
                false => self.catalogue.fillers(counts, site).collect(),
            };
            guests.retain(|&guest| counts.iter().all(|slot| slot.0 != guest));
            mix(counts, site, guests, wanted, mixing, rng)
        })
    }

    /// A point between two simple salts or oxides of one valence that do not mix.
    pub fn split_binary(&self, exchanges: &Exchanges, rng: &mut Random) -> Option<(Reduced, f32)> {
        (0..ATTEMPTS).find_map(|_| {
            let counts = self.hosts[2].choose(rng)?.counts();
            let (site, bonding) = (rng.random_range(0..counts.len()), Bonding::of(counts));
            let setting =
                Some(Setting::new(counts, &bonding, site)).filter(|_| bonding.ionicity > 0.0)?;
            let charge = |element| Charges::of(element, setting.holds_anions).likeliest;
            let is_isovalent = |&guest: &Element| charge(guest) == charge(counts[site].0);
            let guests = self.catalogue.fillers(counts, site).filter(is_isovalent);
            let guests =
                guests.filter(|&guest| counts.iter().all(|slot| slot.0 != guest)).collect();
            let mixing = |a, b| setting.mixing(a, b, exchanges);
            mix(counts, site, guests, Mixing::Immiscible, mixing, rng)
        })
    }

    /// Two or more elements on the one site of an alloy, and its label.
    pub fn alloy(
        &self,
        wanted: Mixing,
        exchanges: &Exchanges,
        rng: &mut Random,
    ) -> Option<(Reduced, f32)> {
        (0..ATTEMPTS).find_map(|_| {
            let owner = *self.elements.choose(rng)?;
            // The rare earths all mix with each other, and would crowd out the rest.
            if family(owner) == RARE_EARTHS && rng.random_bool(0.8) {
                return None;
            }
            let guests = self.elements.iter().copied().filter(|&guest| guest != owner).collect();
            let setting = Setting::new(&[(owner, 1)], &Bonding::default(), 0);
            // Pairs that only just unmix, such as Zr and Nb, are one phase when hot or quenched.
            let mixing = |a: Element, b: Element| {
                let rows = self.alloyed.get(&[a.min(b), a.max(b)]).copied().unwrap_or(0);
                let is_excused =
                    rows >= 3 && (6.0..12.0).contains(&Mismatch::of(a, b).solid_heat());
                setting.mixing(a, b, exchanges).filter(|_| !is_excused)
            };
            mix(&[(owner, 1)], 0, guests, wanted, mixing, rng)
        })
    }

    /// A metal with up to an eighth of an element that it attracts, as bronze is.
    pub fn dilute_alloy(&self, rng: &mut Random) -> Option<(Reduced, f32)> {
        (0..ATTEMPTS).find_map(|_| {
            let (owner, guest) = (*self.bases.choose(rng)?, *self.elements.choose(rng)?);
            let (gap, parts) = (Mismatch::of(owner, guest), rng.random_range(1..=13));
            let dissolves = gap.heat < 0.0 && gap.heat > -25.0 && gap.radii < 0.22;
            dissolves
                .then(|| (Reduced::from_counts([(owner, 100 - parts), (guest, parts)]), LIKELY))
        })
    }

    /// A point between a compound and the simpler one that it is an ordered form of, as from
    /// ZnFe2O4 to Fe3O4.
    pub fn disordered(
        &self,
        known: &Known,
        exchanges: &Exchanges,
        rng: &mut Random,
    ) -> Option<(Reduced, f32)> {
        (0..5 * ATTEMPTS).find_map(|_| {
            let counts = self.hosts[1].choose(rng)?.counts();
            let (&(guest, count), &(owner, _)) = (counts.choose(rng)?, counts.choose(rng)?);
            let merged = counts.iter().map(|&(e, n)| (if e == guest { owner } else { e }, n));
            let parent = Reduced::from_counts(merged);
            known.score(parent.counts()).filter(|_| counts.len() > 2 && guest != owner)?;
            let site = parent.counts().iter().position(|slot| slot.0 == owner)?;
            let setting = Setting::new(parent.counts(), &Bonding::of(parent.counts()), site);
            let strain = setting.strain(Mismatch::of(guest, owner));
            if strain > 0.07 || exchanges.of(guest, owner).shared < 8.0 {
                return None;
            }
            let moved = count * rng.random_range(1..100);
            let slots =
                counts.iter().map(|&(e, n)| (e, 100 * n - if e == guest { moved } else { 0 }));
            Some((Reduced::from_counts(slots.chain([(owner, moved)])), LIKELY))
        })
    }

    /// A compound that is short of one element, and its label: likely if a change of valence makes
    /// up for it, or if it is the small atom of a carbide, nitride or hydride of a transition metal.
    pub fn deficient(&self, rng: &mut Random) -> Option<(Reduced, f32)> {
        (0..ATTEMPTS).find_map(|_| {
            let counts = self.hosts[rng.random_range(1..3)].choose(rng)?.counts();
            let (site, bonding) = (rng.random_range(0..counts.len()), Bonding::of(counts));
            let element = counts[site].0;
            let is_interstitial = matches!(element.symbol(), "H" | "C" | "N")
                && matches!(counts, [(metal, _), _] if TRANSITION_METALS.contains(&family(*metal)));
            let is_mobile = matches!(element.symbol(), "Li" | "Na") || is_interstitial;
            if !is_interstitial && (bonding.ionicity < 0.5 || !is_mobile && counts.len() > 3) {
                return None;
            }
            let lost = rng.random_range(1..=if is_mobile { 45 } else { 8 });
            let left = |at: usize| counts[at].1 * if at == site { 100 - lost } else { 100 };
            let mut net = Charges::default();
            for (at, slot) in counts.iter().enumerate() {
                net.add(Charges::of(slot.0, bonding.holds_anions(at)), left(at) as f32);
            }
            let balances = is_interstitial || net.surplus() == [0.0; 4];
            // Few sites balance, and they are the ones that there is most to learn about.
            if !balances && rng.random_bool(0.7) {
                return None;
            }
            let row = Reduced::from_counts((0..counts.len()).map(|at| (counts[at].0, left(at))));
            Some((row, if balances { LIKELY } else { fading(lost as f32 / 100.0) }))
        })
    }
}

/// The label of so much of a change that a host barely tolerates.
fn fading(share: f32) -> f32 {
    LIKELY * (1.0 - share / SOLUBILITY).max(0.0)
}

/// Shares a site between its element and guests that mix with it as wanted.
fn mix(
    counts: &[(Element, u32)],
    site: usize,
    mut guests: Vec<Element>,
    wanted: Mixing,
    mixing: impl Fn(Element, Element) -> Option<Mixing>,
    rng: &mut Random,
) -> Option<(Reduced, f32)> {
    let (mut last, size) = counts[site];
    let many = wanted == Mixing::Complete && rng.random_bool(0.2);
    // Simple ratios come up often, since only there can the network of compounds be misled.
    let simple =
        *[(1, 2), (1, 2), (1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (2, 5), (3, 5)].choose(rng)?;
    let (own, whole) = if !many && rng.random() { simple } else { (rng.random_range(1..100), 100) };
    let mut parts = vec![(last, own)];
    for _ in 0..if many { rng.random_range(2..=4) } else { 1 } {
        guests.retain(|&guest| guest != last && mixing(last, guest) == Some(wanted));
        let Some(&guest) = guests.choose(rng) else { break };
        parts.push((guest, if many { rng.random_range(30..100) } else { whole - own }));
        last = guest;
    }
    let whole: u32 = parts.iter().map(|part| part.1).sum();
    let minor = parts[0].1.min(parts.get(1)?.1) as f32 / whole as f32;
    let others = counts.iter().filter(|slot| slot.0 != counts[site].0);
    let slots = others.map(|&(element, count)| (element, count * whole));
    let row = Reduced::from_counts(slots.chain(parts.iter().map(|&(e, part)| (e, part * size))));
    Some((row, if wanted == Mixing::Complete { LIKELY } else { fading(minor) }))
}
