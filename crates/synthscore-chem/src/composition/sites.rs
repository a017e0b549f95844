//! Whether a formula is written with decimals, and which of its elements then share a site:
//! `La7Sr3Mn10O30` is written `La0.7Sr0.3MnO3`, while `Ba2Ti9O20` stays as it is.

use smallvec::SmallVec;

use super::{MAX_SCALED, Reduced};
use crate::element::{Element, Elements};

/// Elements that mix so readily that even halves and quarters of them are read as one site.
const FAMILIES: [Elements; 14] = [
    Elements::ALKALI_METALS,
    Elements::ALKALINE_EARTHS,
    Elements::RARE_EARTHS,
    Elements::of("Ti Zr Hf"),
    Elements::of("Nb Ta"),
    Elements::of("Mo W"),
    Elements::of("Mg Mn Fe Co Ni Zn Cd"),
    Elements::of("Ni Cu Zn"),
    Elements::of("Pd Pt Ag Au"),
    Elements::of("Al Ga In"),
    Elements::of("Si Ge Sn Pb"),
    Elements::of("P As Sb Bi"),
    Elements::CHALCOGENS,
    Elements::HALOGENS,
];
const LARGE_CATIONS: Elements = Elements::of("Ag Tl Pb Bi")
    .union(Elements::ALKALI_METALS)
    .union(Elements::ALKALINE_EARTHS)
    .union(Elements::RARE_EARTHS)
    .union(Elements::ACTINIDES);
const SMALL_CATIONS: Elements = Elements::of(
    "Be Mg Al Ti V Cr Mn Fe Co Ni Cu Zn Ga Zr Nb Mo Tc Ru Rh Pd Cd In Sn Hf Ta W Re Os Ir Pt",
)
.union(Elements::of("Sc Y"));
const ANIONS: Elements = Elements::of("N O").union(Elements::CHALCOGENS).union(Elements::HALOGENS);

/// One way to write a composition.
pub struct Scale {
    /// What the counts are divided by. It divides a power of ten, so the decimals are exact.
    pub divisor: u64,
    /// Elements whose decimal amounts add up to a whole number.
    pub sites: SmallVec<[Elements; 2]>,
    /// How many of `sites`, from the first, are of one family.
    pub of_a_family: usize,
}

impl Scale {
    pub fn of(composition: &Reduced) -> Self {
        let whole = Self { divisor: 1, sites: SmallVec::new(), of_a_family: 0 };
        let largest = composition.counts().iter().map(|slot| u64::from(slot.1)).max().unwrap_or(0);
        let (atoms, elements) = (composition.atoms(), composition.elements());
        let classes = FAMILIES.iter().chain(&[LARGE_CATIONS, SMALL_CATIONS, ANIONS]).enumerate();
        let classes = classes.map(|(at, class)| (elements.common(*class), at < FAMILIES.len()));
        let classes: SmallVec<[_; 4]> = classes.filter(|class| class.0.are_several()).collect();
        let has_family = classes.first().is_some_and(|class| class.1);
        // Small counts of unlike elements are meant whole, and most formulas have only those.
        if largest < 2 || !has_family && largest < if classes.is_empty() { 10 } else { 5 } {
            return whole;
        }
        // A divisor is worth trying if it makes a site whole, or is large and makes anything whole.
        let round = composition.counts().iter().map(|slot| u64::from(slot.1));
        let round = round.chain([sum(composition, elements.without(ANIONS))]);
        let round = round.chain((atoms >= 100).then(|| 10u64.pow(atoms.ilog10())));
        let large = round.fold(0, |all, number| all | divisors(number)) & !UNDER_TEN;
        let mut left =
            classes.iter().fold(large, |all, class| all | divisors(sum(composition, class.0)));
        let mut best: Option<(f32, Self)> = None;
        while left > 1 {
            let bit = (left & !1).trailing_zeros();
            left ^= 1 << bit;
            let divisor = 5u64.pow(bit / 8) << (bit % 8);
            // A decimal before a final H2O would read back as a hydrate.
            let count = |element| u64::from(composition.count(element));
            let is_hydrate = || count(Element::O) == divisor && count(Element::H) >= 2 * divisor;
            let scale = Self::new(composition, &classes, divisor);
            if let Some(scale) = scale.filter(|_| reads_back(largest, divisor) && !is_hydrate()) {
                let oddness = scale.oddness(composition);
                if best.as_ref().is_none_or(|best| oddness < best.0) {
                    best = Some((oddness, scale));
                }
            }
        }
        best.filter(|best| best.0 < whole.oddness(composition)).map_or(whole, |best| best.1)
    }

    /// `None` if too little of it is round. `classes` may be sites, and some are families.
    fn new(composition: &Reduced, classes: &[(Elements, bool)], divisor: u64) -> Option<Self> {
        let mut scale = Self { divisor, sites: SmallVec::new(), of_a_family: 0 };
        let decimals = scale.with_decimals(composition);
        let mut rest = decimals;
        let unlike = (divisor >= 10).then_some((decimals.without(ANIONS), false));
        for (class, is_family) in classes.iter().copied().chain(unlike) {
            let site = rest.common(class);
            if site.are_several() && sum(composition, site).is_multiple_of(divisor) {
                scale.sites.push(site);
                scale.of_a_family += usize::from(is_family);
                rest = rest.without(site);
            }
        }
        let is_partly_round = rest != composition.elements();
        let is_usual = match divisor {
            ..10 => !scale.sites.is_empty() && !rest.are_several(),
            10..40 => is_partly_round && (!scale.sites.is_empty() || !rest.are_several()),
            _ => is_partly_round || shortfall(divisor) == 1,
        };
        is_usual.then_some(scale)
    }

    fn with_decimals(&self, composition: &Reduced) -> Elements {
        let counts = composition.counts().iter();
        let divisor = u32::try_from(self.divisor).unwrap_or(u32::MAX);
        counts.filter(|slot| !slot.1.is_multiple_of(divisor)).map(|s| s.0).collect()
    }

    /// What speaks against writing it this way. Most weights are rounded from a logistic fit to
    /// formulas as papers and crystal databases print them.
    fn oddness(&self, composition: &Reduced) -> f32 {
        let (divisor, counts) = (self.divisor, composition.counts());
        let amount = |count: u64| count as f32 / divisor as f32;
        let decimals = self.with_decimals(composition);
        let loose = self.sites.iter().fold(decimals, |loose, &site| loose.without(site));
        let classes = [LARGE_CATIONS, loose.without(LARGE_CATIONS.union(ANIONS)), ANIONS];
        // The amounts of each kind of element that no site explains.
        let partial = classes.map(|class| amount(sum(composition, loose.common(class))));
        let partial = partial.iter().filter(|&&amount| amount > 0.0);
        let vacant = |amount: &f32| (amount - (amount + 0.5).trunc().max(1.0)).abs().min(0.25);
        let is_mixed = |site: &&Elements| {
            ![LARGE_CATIONS, SMALL_CATIONS, ANIONS].iter().any(|&class| site.is_subset(class))
        };
        let unlike = self.sites[self.of_a_family..].iter().filter(is_mixed).count();
        let anions = amount(sum(composition, ANIONS));
        let atoms = amount(composition.atoms());
        let largest = amount(counts.iter().map(|slot| slot.1.into()).max().unwrap_or(1));
        // Whether it has about the counts of a much-doped oxide.
        let is_like = |cations: f32, oxygen: f32| {
            composition.count(Element::O) > 0
                && (anions / oxygen - 1.0).abs() < 0.1
                && ((atoms - anions) / cations - 1.0).abs() < 0.1
        };
        let (is_perovskite, is_layered) = (is_like(2.0, 3.0), is_like(2.0, 2.0));
        let is_garnet =
            is_like(11.5, 12.0) && composition.count(const { Element::named("La") }) > 0;
        let is_solid_solution = loose.count() == 0
            && decimals.count() < counts.len()
            && matches!(self.sites[..], [site] if self.of_a_family == 1
                || is_perovskite && site.is_subset(LARGE_CATIONS));
        let is = |holds: bool| f32::from(holds);
        let weighted = [
            (0.4, is(divisor > 1)),
            (0.8, is((2..5).contains(&divisor))),
            (0.6, (shortfall(divisor) as f32).ln()),
            (2.0, atoms.ln()),
            (2.3, (largest / 12.0).max(1.0).ln()),
            (0.5, is(divisor == 1 && largest >= 100.0)),
            (1.3, decimals.count() as f32),
            (2.2, is(decimals.count() == counts.len())),
            (-2.5, self.of_a_family as f32),
            (-1.4, (self.sites.len() - self.of_a_family - unlike) as f32),
            (0.7, unlike as f32),
            (
                -0.9,
                self.sites.iter().filter(|&&site| sum(composition, site) == divisor).count() as f32,
            ),
            (1.3, partial.clone().count() as f32),
            (7.2, partial.clone().map(vacant).sum()),
            (0.7, partial.clone().filter(|&&amount| amount < 0.6 && divisor < 50).count() as f32),
            (-0.2, partial.count().saturating_sub(1) as f32),
            (-0.9, is(loose.intersects(ANIONS))),
            (-0.9, is(is_perovskite)),
            (0.4, is(anions > 0.0 && anions < 1.5 && counts.len() > 3)),
            (1.5, is(divisor > 1 && decimals.intersects(const { Elements::of("H B C N P") }))),
            (0.4, is(divisor < 5 && self.sites.len() > self.of_a_family)),
            (-1.2, is(is_solid_solution)),
            (-3.0, is(divisor > 10 && is_layered && counts.len() > 4)),
            (-1.5, is(is_garnet)),
            (3.0, is(decimals.count() == counts.len() && self.sites.is_empty())),
        ];
        weighted.iter().map(|&(weight, value)| weight * value).sum()
    }
}

/// The bits of 1, 2, 4, 8 and 5 in [`divisors`].
const UNDER_TEN: u64 = 0b1_0000_1111;

/// Bit `8 * fives + twos` is set for each divisor of the number that has no other factors.
fn divisors(mut number: u64) -> u64 {
    if number == 0 {
        return 0;
    }
    let twos = (2 << number.trailing_zeros().min(7)) - 1;
    let mut all = twos;
    while number.is_multiple_of(5) {
        (number, all) = (number / 5, all << 8 | twos);
    }
    all
}

fn sum(composition: &Reduced, elements: Elements) -> u64 {
    let counts = composition.counts().iter().filter(|slot| elements.contains(slot.0));
    counts.map(|slot| u64::from(slot.1)).sum()
}

/// What makes a power of ten of a divisor that has no factors but 2 and 5.
fn shortfall(divisor: u64) -> u64 {
    let twos = divisor.trailing_zeros();
    let fives = (divisor >> twos).ilog(5);
    2u64.pow(fives.saturating_sub(twos))
        .saturating_mul(5u64.saturating_pow(twos.saturating_sub(fives)))
}

/// Whether the decimals are few enough for the reader to find the exact ratio again.
fn reads_back(largest: u64, divisor: u64) -> bool {
    let shortfall = shortfall(divisor);
    shortfall <= 125 && largest * shortfall < MAX_SCALED
}
