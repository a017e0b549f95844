//! Amounts of elements: as typed ([`Composition`]) and in canonical form ([`Reduced`]).

mod ions;
mod order;
mod sites;
#[cfg(test)]
mod tests;
mod written;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use smallvec::SmallVec;

use super::element::{Element, Elements};

/// The largest count of a reduced composition, which so resolves one part in a billion.
const MAX_COUNT: u64 = 1_000_000_000;
/// Amounts are scaled up to this at most, where an `f64` still has digits to spare for noise.
const MAX_SCALED: u64 = 1_000_000_000_000;

/// One value an element, on the stack for up to eight elements.
type PerElement<T> = SmallVec<[(Element, T); 8]>;

/// Positive, finite amounts of elements, in order of first appearance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Composition {
    amounts: PerElement<f64>,
}

impl Composition {
    /// Adds to an element's amount. Anything but a positive, finite amount is ignored.
    #[inline]
    pub fn add(&mut self, element: Element, amount: f64) {
        if !(amount > 0.0 && amount.is_finite()) {
            return;
        }
        match self.amounts.iter_mut().find(|(present, _)| *present == element) {
            Some((_, total)) => *total += amount,
            None => self.amounts.push((element, amount)),
        }
    }

    #[inline]
    pub fn amounts(&self) -> &[(Element, f64)] {
        &self.amounts
    }

    /// Whether every amount, as typed, is a whole number.
    pub fn is_whole(&self) -> bool {
        self.amounts.iter().all(|&(_, amount)| as_whole(amount).is_some())
    }

    pub fn reduced(&self) -> Reduced {
        let largest = self.amounts.iter().fold(0.0, |largest, &(_, amount)| amount.max(largest));
        self.decimal_ratio(largest).unwrap_or_else(|| {
            let scale = self.common_denominator(largest).unwrap_or(MAX_COUNT) as f64;
            // A trace too small to resolve still counts as present.
            let count = |amount: f64| (nearest(amount / largest * scale) as u32).max(1);
            Reduced::from_counts(self.amounts.iter().map(|&(e, amount)| (e, count(amount))))
        })
    }

    /// The exact ratio of amounts that are whole or short decimals, as nearly all are.
    fn decimal_ratio(&self, largest: f64) -> Option<Reduced> {
        let is_exact = |scale: f64| {
            self.amounts.iter().all(|&(_, amount)| {
                let count = nearest(amount * scale);
                count > 0 && (amount * scale - count as i64 as f64).abs() <= 1e-14 * largest * scale
            })
        };
        let scale = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0))
            .take_while(|scale| largest * scale < MAX_SCALED as f64)
            .take(19)
            .find(|&scale| is_exact(scale))?;
        let divisor = common_divisor(self.amounts.iter().map(|slot| nearest(slot.1 * scale)));
        let mut counts = PerElement::new();
        for &(element, amount) in &self.amounts {
            let count = nearest(amount * scale);
            counts.push((element, if divisor == 1 { count } else { count / divisor } as u32));
        }
        (nearest(largest * scale) <= MAX_COUNT * divisor.min(MAX_COUNT))
            .then(|| Reduced::sorted(counts))
    }

    /// The least multiplier that makes every amount's share of the largest a whole number.
    fn common_denominator(&self, largest: f64) -> Option<u64> {
        self.amounts.iter().try_fold(1, |common, &(_, amount)| {
            let denominator = denominator(amount / largest)?;
            Some(common / gcd(common, denominator) * denominator).filter(|&lcm| lcm <= MAX_COUNT)
        })
    }
}

impl FromIterator<(Element, f64)> for Composition {
    fn from_iter<I: IntoIterator<Item = (Element, f64)>>(amounts: I) -> Self {
        let mut composition = Self::default();
        for (element, amount) in amounts {
            composition.add(element, amount);
        }
        composition
    }
}

impl Composition {
    /// Adds what `serde_json` writes for it to a text, in a fraction of the time.
    pub fn write_json(&self, json: &mut Vec<u8>) {
        json.push(b'{');
        for &(element, amount) in &self.amounts {
            json.push(b'"');
            element.push_symbol(json);
            json.extend_from_slice(b"\":");
            match as_whole(amount) {
                Some(whole) => written::push_whole(json, whole),
                None => serde_json::to_writer(&mut *json, &without_noise(amount))
                    .expect("a number can be written"),
            }
            json.push(b',');
        }
        json.truncate(json.len() - self.amounts.len().min(1));
        json.push(b'}');
    }
}

impl Serialize for Composition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.amounts.len()))?;
        for (element, amount) in &self.amounts {
            match as_whole(*amount) {
                Some(whole) => map.serialize_entry(element, &whole)?,
                None => map.serialize_entry(element, &without_noise(*amount))?,
            }
        }
        map.end()
    }
}

/// A composition as its smallest whole-number counts, ordered by electronegativity.
///
/// Every spelling and every multiple of one composition gives the same value. It is displayed as
/// chemists write it, in a form that reads back as the same value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reduced {
    counts: PerElement<u32>,
}

impl Reduced {
    /// Takes counts in any order. Repeated elements add up and zeros are dropped.
    pub fn from_counts(counts: impl IntoIterator<Item = (Element, u32)>) -> Self {
        let mut merged = PerElement::<u32>::new();
        for (element, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            match merged.iter_mut().find(|(present, _)| *present == element) {
                Some((_, total)) => *total = total.saturating_add(count),
                None => merged.push((element, count)),
            }
        }
        let divisor = common_divisor(merged.iter().map(|&(_, count)| count.into())) as u32;
        merged.iter_mut().for_each(|(_, count)| *count /= divisor);
        Self::sorted(merged)
    }

    fn sorted(mut counts: PerElement<u32>) -> Self {
        counts.sort_unstable_by_key(|(element, _)| element.formula_order());
        Self { counts }
    }

    #[inline]
    pub fn counts(&self) -> &[(Element, u32)] {
        &self.counts
    }

    /// The sum of the counts.
    #[inline]
    pub fn atoms(&self) -> u64 {
        self.counts.iter().map(|&(_, count)| u64::from(count)).sum()
    }

    /// Atomic fractions, which sum to 1, in the order of [`Self::counts`].
    #[inline]
    pub fn fractions(&self) -> impl ExactSizeIterator<Item = (Element, f64)> + Clone {
        let atoms = self.atoms() as f64;
        self.counts.iter().map(move |&(element, count)| (element, f64::from(count) / atoms))
    }

    #[inline]
    pub fn elements(&self) -> Elements {
        self.counts.iter().map(|&(element, _)| element).collect()
    }

    /// 0 for an element that is not there.
    #[inline]
    pub fn count(&self, element: Element) -> u32 {
        self.counts.iter().find(|slot| slot.0 == element).map_or(0, |slot| slot.1)
    }
}

impl Serialize for Reduced {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Rounds a positive number. `f64::round` is a library call on baseline x86-64.
#[inline]
fn nearest(value: f64) -> u64 {
    (value + 0.5) as i64 as u64
}

#[inline]
fn as_whole(amount: f64) -> Option<u64> {
    let whole = nearest(amount);
    ((amount - whole as i64 as f64).abs() <= 1e-14 * amount).then_some(whole)
}

/// Gives 0.3 for 0.1 + 0.2.
fn without_noise(amount: f64) -> f64 {
    let short = nearest(amount * 1e9) as f64 / 1e9;
    if (short - amount).abs() <= 1e-14 * amount { short } else { amount }
}

/// The denominator of the first continued fraction that matches `share` to eleven digits.
fn denominator(share: f64) -> Option<u64> {
    let (mut previous, mut current, mut rest) = (0.0, 1.0, share);
    while current <= MAX_COUNT as f64 {
        let numerator = share * current;
        if (numerator - nearest(numerator) as f64).abs() <= 1e-11 * numerator {
            return Some(current as u64);
        }
        rest = rest.fract().recip();
        (previous, current) = (current, rest.floor() * current + previous);
    }
    None
}

fn common_divisor(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, |divisor, count| if divisor == 1 { 1 } else { gcd(count, divisor) })
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
