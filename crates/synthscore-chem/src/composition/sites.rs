//! Whether a formula is written with decimals, and which of its elements then share a site:
//! `La7Sr3Mn10O30` is written `La0.7Sr0.3MnO3`, while `Ba2Ti9O20` stays as it is.

use std::{hint::select_unpredictable, sync::LazyLock};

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

/// The sets of elements that may share a site, the families first.
const CLASSES: [Elements; FAMILIES.len() + 3] = {
    let (mut classes, mut at) = ([LARGE_CATIONS; _], 0);
    while at < FAMILIES.len() {
        classes[at] = FAMILIES[at];
        at += 1;
    }
    (classes[at + 1], classes[at + 2]) = (SMALL_CATIONS, ANIONS);
    classes
};

/// For each element, a bit for each of the [`CLASSES`] that it is in.
static CLASSES_OF: LazyLock<[u32; Element::COUNT]> = LazyLock::new(|| {
    let mut table = [0; _];
    for (bits, element) in table.iter_mut().zip(Element::all()) {
        *bits =
            (0..).zip(CLASSES).map(|(at, class)| u32::from(class.contains(element)) << at).sum();
    }
    table
});

/// One way to write a composition.
pub struct Scale {
    /// What the counts are divided by. It divides a power of ten, so the decimals are exact.
    pub divisor: u64,
    /// Elements whose decimal amounts add up to a whole number.
    pub sites: SmallVec<[Elements; 2]>,
    /// How many of `sites`, from the first, are of one family.
    pub of_a_family: usize,
    /// The elements whose amounts are not whole.
    decimals: Elements,
    /// What makes a power of ten of the divisor.
    shortfall: u64,
}

/// What every way to write one composition is judged by.
struct Totals<'a> {
    /// Each element, as a set, with its count.
    counts: &'a [(Elements, u64)],
    elements: Elements,
    atoms: u64,
    largest: u64,
    anions: u64,
}

impl Scale {
    fn whole() -> Self {
        let (sites, decimals) = (SmallVec::new(), Elements::default());
        Self { divisor: 1, sites, of_a_family: 0, decimals, shortfall: 1 }
    }

    #[inline]
    pub fn of(composition: &Reduced) -> Self {
        let (table, mut largest, mut seen, mut shared) = (&*CLASSES_OF, 0, 0, 0);
        for &(element, count) in composition.counts() {
            largest = largest.max(u64::from(count));
            shared |= seen & table[element.index()];
            seen |= table[element.index()];
        }
        let has_family = shared & ((1 << FAMILIES.len()) - 1) != 0;
        // Small counts of unlike elements are meant whole, and most formulas have only those.
        if largest
            < if has_family {
                2
            } else if shared != 0 {
                5
            } else {
                10
            }
        {
            return Self::whole();
        }
        Self::best(composition, largest, shared.into())
    }

    /// `shared` has a bit for each of the [`CLASSES`] that several of the elements are in.
    fn best(composition: &Reduced, largest: u64, shared: u64) -> Self {
        let (mut counts, mut each) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 8]>::new());
        let (mut elements, mut atoms, mut large) = (Elements::default(), 0, 0);
        for &(element, count) in composition.counts() {
            let (own, count) = (Elements::from_iter([element]), u64::from(count));
            counts.push((own, count));
            let divisors = divisors(count);
            each.push(divisors);
            (elements, atoms, large) = (elements.union(own), atoms + count, large | divisors);
        }
        let (counts, each) = (&counts[..], &each[..]);
        let totals = &Totals { counts, elements, atoms, largest, anions: sum(counts, ANIONS) };
        // A divisor is worth trying if it makes a site whole, or is large and makes anything whole.
        large |= divisors(atoms - totals.anions);
        if atoms >= 100 {
            large |= divisors(10u64.pow(atoms.ilog10()));
        }
        let (mut classes, mut worth_trying) = (SmallVec::<[_; 4]>::new(), large & !UNDER_TEN);
        for at in bits(shared).map(|at| at as usize) {
            let class = elements.common(CLASSES[at]);
            classes.push((class, at < FAMILIES.len()));
            worth_trying |= divisors(sum(counts, class));
        }
        let count = |element| u64::from(composition.count(element));
        let (oxygen, hydrogen) = (count(Element::O), count(Element::H));
        let mut best: Option<(f32, Self)> = None;
        for bit in bits(worth_trying & READ_BACK & !1) {
            let (divisor, shortfall) = DIVISORS[bit as usize];
            // A decimal before a final H2O would read back as a hydrate.
            if largest * shortfall >= MAX_SCALED || oxygen == divisor && hydrogen >= 2 * divisor {
                continue;
            }
            let decimals = counts.iter().zip(each).fold(Elements::default(), |all, (slot, own)| {
                select_unpredictable(own >> bit & 1 == 0, all.union(slot.0), all)
            });
            let mut scale = Self { divisor, decimals, shortfall, ..Self::whole() };
            if scale.find_sites(totals, &classes) {
                let oddness = scale.oddness(totals);
                if best.as_ref().is_none_or(|best| oddness < best.0) {
                    best = Some((oddness, scale));
                }
            }
        }
        let whole = Self::whole();
        best.filter(|best| best.0 < whole.oddness(totals)).map_or(whole, |best| best.1)
    }

    /// False if too little of it is round. `classes` may be sites, and some are families.
    fn find_sites(&mut self, totals: &Totals, classes: &[(Elements, bool)]) -> bool {
        let (divisor, mut rest) = (self.divisor, self.decimals);
        let unlike = if divisor >= 10 { rest.without(ANIONS) } else { Elements::default() };
        let mut try_class = |class, is_family| {
            let site = rest.common(class);
            if site.are_several() && sum(totals.counts, site).is_multiple_of(divisor) {
                self.sites.push(site);
                self.of_a_family += usize::from(is_family);
                rest = rest.without(site);
            }
        };
        classes.iter().for_each(|&(class, is_family)| try_class(class, is_family));
        try_class(unlike, false);
        let is_partly_round = rest != totals.elements;
        match divisor {
            ..10 => !self.sites.is_empty() && !rest.are_several(),
            10..40 => is_partly_round && (!self.sites.is_empty() || !rest.are_several()),
            _ => is_partly_round || self.shortfall == 1,
        }
    }

    /// What speaks against writing it this way. Most weights are rounded from a logistic fit to
    /// formulas as papers and crystal databases print them.
    fn oddness(&self, totals: &Totals) -> f32 {
        let Self { divisor, decimals, shortfall, .. } = *self;
        let (counts, sites) = (totals.counts, &self.sites[..]);
        let (elements, is) = (counts.len(), |holds: bool| f32::from(holds));
        // Signed numbers convert in one step.
        let amount = |count: u64| count as i64 as f32 / divisor as i64 as f32;
        let (mut loose, mut unlike, mut single_sites) = (decimals, 0, 0);
        for (at, &site) in sites.iter().enumerate() {
            let is_alike = site.is_subset(LARGE_CATIONS)
                | site.is_subset(SMALL_CATIONS)
                | site.is_subset(ANIONS);
            loose = loose.without(site);
            unlike += usize::from((at >= self.of_a_family) & !is_alike);
            single_sites += u8::from(sum(counts, site) == divisor);
        }
        // The amounts of each kind of element that no site explains.
        let (mut partial, mut vacant, mut slight) = (0u8, 0.0, 0u8);
        for class in [LARGE_CATIONS, loose.without(LARGE_CATIONS.union(ANIONS)), ANIONS] {
            if loose.intersects(class) {
                let amount = amount(sum(counts, loose.common(class)));
                partial += 1;
                vacant += (amount - ((amount + 0.5) as i64).max(1) as f32).abs().min(0.25);
                slight += u8::from((amount < 0.6) & (divisor < 50));
            }
        }
        let (anions, atoms) = (amount(totals.anions), amount(totals.atoms));
        let largest = amount(totals.largest);
        // Whether it has about the counts of a much-doped oxide.
        let is_like = |cations: f32, oxygen: f32| {
            totals.elements.contains(Element::O)
                & ((anions / oxygen - 1.0).abs() < 0.1)
                & (((atoms - anions) / cations - 1.0).abs() < 0.1)
        };
        let (is_perovskite, is_layered) = (is_like(2.0, 3.0), is_like(2.0, 2.0));
        let is_garnet =
            totals.elements.contains(const { Element::named("La") }) && is_like(11.5, 12.0);
        let with_decimals = decimals.count();
        let is_solid_solution = loose == Elements::default()
            && with_decimals < elements
            && matches!(*sites, [site] if self.of_a_family == 1
                || is_perovskite && site.is_subset(LARGE_CATIONS));
        let weighted = [
            (0.4, is(divisor > 1)),
            (0.8, is((2..5).contains(&divisor))),
            (0.6, f32::from(shortfall as u8).ln()),
            (2.0, atoms.ln()),
            (2.3, (largest / 12.0).max(1.0).ln()),
            (0.5, is(divisor == 1 && largest >= 100.0)),
            (1.3, f32::from(with_decimals as u8)),
            (2.2, is(with_decimals == elements)),
            (-2.5, f32::from(self.of_a_family as u8)),
            (-1.4, f32::from((sites.len() - self.of_a_family - unlike) as u8)),
            (0.7, f32::from(unlike as u8)),
            (-0.9, single_sites.into()),
            (1.3, partial.into()),
            (7.2, vacant),
            (0.7, slight.into()),
            (-0.2, partial.saturating_sub(1).into()),
            (-0.9, is(loose.intersects(ANIONS))),
            (-0.9, is(is_perovskite)),
            (0.4, is((anions > 0.0) & (anions < 1.5) & (elements > 3))),
            (1.5, is(decimals.intersects(const { Elements::of("H B C N P") }))),
            (0.4, is((divisor < 5) & (sites.len() > self.of_a_family))),
            (-1.2, is(is_solid_solution)),
            (-3.0, is((divisor > 10) & is_layered & (elements > 4))),
            (-1.5, is(is_garnet)),
            (3.0, is((with_decimals == elements) & sites.is_empty())),
        ];
        weighted.iter().map(|&(weight, value)| weight * value).sum()
    }
}

/// By its bit in [`divisors`]: a divisor, and what makes a power of ten of it.
const DIVISORS: [(u64, u64); 64] = {
    let (mut table, mut bit) = ([(0, 0); _], 0);
    while bit < 64 {
        let (twos, fives) = (bit % 8, bit / 8);
        let divisor = 5u64.pow(fives) << twos;
        table[bit as usize] =
            (divisor, 10u64.pow(if twos > fives { twos } else { fives }) / divisor);
        bit += 1;
    }
    table
};

/// The bits of the divisors that give few enough decimals for a reader to find the exact ratio again.
const READ_BACK: u64 = {
    let (mut bits, mut bit) = (0, 0);
    while bit < 64 {
        bits |= ((DIVISORS[bit].1 <= 125) as u64) << bit;
        bit += 1;
    }
    bits
};

/// The bits of 1, 2, 4, 8 and 5 in [`divisors`].
const UNDER_TEN: u64 = 0b1_0000_1111;

/// Bit `8 * fives + twos` is set for each divisor of the number that has no other factors.
#[inline]
fn divisors(number: u64) -> u64 {
    let twos = if number == 0 { 0 } else { (2 << number.trailing_zeros().min(7)) - 1 };
    let row = |fives: usize| u64::from(number.is_multiple_of(DIVISORS[8 * fives].0)) << (8 * fives);
    twos * (0..8).map(row).sum::<u64>()
}

#[inline]
fn bits(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(bit)
    })
}

#[inline]
fn sum(counts: &[(Elements, u64)], elements: Elements) -> u64 {
    counts.iter().fold(0, |sum, &(own, count)| {
        select_unpredictable(elements.intersects(own), sum + count, sum)
    })
}
