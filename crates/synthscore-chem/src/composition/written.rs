//! A reduced composition as chemists write it: `PbTe`, `La0.7Sr0.3MnO3`, `Ca(OH)2`.

use std::{cmp::Reverse, fmt};

use smallvec::SmallVec;

use super::{
    Reduced,
    ions::{self, AMMONIA, HYDROXIDE, Ion, WATER},
    order::{NON_METALS, Order, Rank, before},
    sites::Scale,
};
use crate::element::{Element, Elements};

/// An element or a polyatomic ion, with its count.
struct Term {
    text: &'static str,
    /// `None` for an ion.
    element: Option<Element>,
    count: u64,
    rank: Rank,
}

/// The terms of a formula.
pub struct Terms(SmallVec<[Term; 8]>);

impl Terms {
    fn by_element(&self) -> impl Iterator<Item = (Element, u64)> {
        self.0.iter().filter_map(|term| Some((term.element?, term.count)))
    }

    /// The elements that no ion has used up.
    pub fn elements(&self) -> Elements {
        self.by_element().map(|(element, _)| element).collect()
    }

    /// The atoms that are in no ion.
    pub fn atoms(&self) -> u64 {
        self.by_element().map(|(_, count)| count).sum()
    }

    pub fn count(&self, element: Element) -> u64 {
        self.by_element().find(|slot| slot.0 == element).map_or(0, |slot| slot.1)
    }

    pub fn count_of(&self, elements: Elements) -> u64 {
        self.by_element().filter(|slot| elements.contains(slot.0)).map(|slot| slot.1).sum()
    }

    /// Forms this many of an ion, if that is any and the atoms are there.
    pub fn take(&mut self, ion: &Ion, count: u64) -> bool {
        if count == 0 || ion.atoms.iter().any(|&(element, each)| self.count(element) < each * count)
        {
            return false;
        }
        for term in &mut self.0 {
            let each = ion.atoms.iter().find(|atom| Some(atom.0) == term.element);
            term.count -= each.map_or(0, |atom| atom.1 * count);
        }
        self.0.retain(|term| term.count > 0);
        self.0.push(Term { text: ion.text, element: None, count, rank: ion.rank });
        true
    }

    /// Forms an ion if that uses up all of its elements.
    pub fn take_exactly(&mut self, ion: &Ion) -> bool {
        let count = self.count(ion.atoms[0].0) / ion.atoms[0].1;
        ion.atoms.iter().all(|&(element, each)| self.count(element) == each * count)
            && self.take(ion, count)
    }

    /// Carbon, hydrogen, nitrogen and oxygen after the metals, as in a salt of an organic acid.
    pub fn put_in_hill_order(&mut self) {
        for term in &mut self.0 {
            let hill = [Element::C, Element::H, Element::N, Element::O].map(Some);
            match hill.iter().position(|&element| element == term.element) {
                Some(position) => term.rank = const { before("B") } + position as Rank,
                None if term.element.is_some_and(|element| NON_METALS.contains(element)) => {
                    term.rank = term.rank.max(const { before("Si") });
                }
                None => term.rank = term.rank.min(const { before("B") } - 1),
            }
        }
    }

    /// Keeps the elements of a site together, the main one first.
    fn gather_site(&mut self, site: Elements, divisor: u64, is_family: bool) {
        let on_site = |term: &Term| term.element.is_some_and(|element| site.contains(element));
        let members = || self.0.iter().filter(|term| on_site(term));
        let Some(main) = members().max_by_key(|term| (term.count, Reverse(term.rank))) else {
            return;
        };
        let sum: u64 = members().map(|term| term.count).sum();
        // LiNi0.5Mn1.5O4 and Bi0.5Sb1.5Te3 keep the usual order.
        let by_amount = sum == divisor || 10 * main.count >= 9 * sum || site.count() > 2;
        let first =
            members().map(|term| term.rank).min().filter(|_| is_family).unwrap_or(main.rank);
        let key = |term: &Term| (Reverse(if by_amount { term.count } else { 0 }), term.rank);
        let keys: SmallVec<[_; 8]> = members().map(key).collect();
        for term in self.0.iter_mut().filter(|term| on_site(term)) {
            let own = key(term);
            term.rank = first + keys.iter().filter(|&&other| other < own).count() as Rank;
        }
    }
}

/// 2 for what is only known in pairs, such as O2, Na2O2 and K2S2O8.
fn multiple(composition: &Reduced) -> u64 {
    const CATIONS: Elements = Elements::ALKALI_METALS.union(Elements::of("H"));
    const S: Element = Element::named("S");
    const HG: Element = Element::named("Hg");
    let is_paired = match *composition.counts() {
        [(element, _)] => const { Elements::of("H N O F Cl Br I") }.contains(element),
        [(cation, 1), (Element::O, 1)] => CATIONS.contains(cation),
        [(cation, 1), (S, 1), (Element::O, 4)] => CATIONS.contains(cation),
        [(cation, 1), (Element::C, 1), (Element::O, 2)] => CATIONS.contains(cation),
        [(Element::H, 2), (Element::N, 1)] => true,
        [(HG, 1), (anion, 1)] => Elements::HALOGENS.contains(anion),
        _ => false,
    };
    1 + u64::from(is_paired)
}

impl fmt::Display for Reduced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::with_capacity(48);
        self.write(&mut text);
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

impl Reduced {
    /// Adds the formula to a text. It has only letters, digits, brackets and full stops.
    pub fn write(&self, written: &mut Vec<u8>) {
        let Scale { divisor, sites, of_a_family, .. } = Scale::of(self);
        let (order, multiple) = (Order::of(self), multiple(self));
        let mut terms = Terms(SmallVec::new());
        for &(element, count) in self.counts() {
            let (text, rank) = (element.symbol(), order.rank(element, count));
            terms.0.push(Term {
                text,
                element: Some(element),
                count: multiple * u64::from(count),
                rank,
            });
        }
        for (at, &site) in sites.iter().enumerate() {
            terms.gather_site(site, divisor, at < of_a_family);
        }
        // After a decimal amount, an ion could read back as a compound joined on by a dot.
        let is_whole = |(element, count): (Element, u64)| {
            divisor == 1 || !NON_METALS.contains(element) || count.is_multiple_of(divisor)
        };
        if multiple == 1 && ions::may_be_among(order.elements) && terms.by_element().all(is_whole) {
            ions::gather(&mut terms);
        }
        terms.0.sort_by_key(|term| term.rank);
        let (start, mut previous) = (written.len(), None);
        for &Term { text, element, count, .. } in &terms.0 {
            let is_bracketed = || {
                count != divisor
                    || [WATER.text, AMMONIA.text].contains(&text)
                    || text == HYDROXIDE.text && previous == Some(Element::O)
            };
            match element {
                Some(element) => element.push_symbol(written),
                None if is_bracketed() => {
                    written.extend(["(", text, ")"].map(str::bytes).into_iter().flatten())
                }
                None => written.extend_from_slice(text.as_bytes()),
            }
            push_amount(written, count, divisor);
            previous = element;
        }
        // Without its last amount, this one would read back as the superconductor.
        if written[start..] == *b"YBCO" {
            written.push(b'1');
        }
    }
}

/// An amount of 1 is left out. The decimals end, since the divisor divides a power of ten.
#[inline]
fn push_amount(text: &mut Vec<u8>, count: u64, divisor: u64) {
    let (whole, mut rest) =
        if divisor == 1 { (count, 0) } else { (count / divisor, count % divisor) };
    push_whole(text, whole);
    text.truncate(text.len() - usize::from(count == divisor));
    if rest > 0 {
        text.push(b'.');
    }
    while rest > 0 {
        text.push(b'0' + (10 * rest / divisor) as u8);
        rest = 10 * rest % divisor;
    }
}

/// Nearly every count has one or two digits, which are written without a branch on which.
#[inline]
pub fn push_whole(text: &mut Vec<u8>, number: u64) {
    if number >= 100 {
        return text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    let (tens, ones) = (number as u8 / 10, number as u8 % 10);
    text.extend_from_slice(&[b'0' + if tens > 0 { tens } else { ones }, b'0' + ones]);
    text.truncate(text.len() - usize::from(tens == 0));
}
