//! The elements from hydrogen to plutonium.

use std::fmt;

use chematic_core::atomic_weight::rdkit_average_atomic_weight;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Symbol and Pauling electronegativity in hundredths, by atomic number. He, Ne and Ar have no
/// Pauling value and take Allen's.
#[rustfmt::skip]
const TABLE: [(&str, u16); Element::COUNT] = [
    ("H", 220), ("He", 416), ("Li", 98), ("Be", 157), ("B", 204), ("C", 255), ("N", 304),
    ("O", 344), ("F", 398), ("Ne", 479), ("Na", 93), ("Mg", 131), ("Al", 161), ("Si", 190),
    ("P", 219), ("S", 258), ("Cl", 316), ("Ar", 324), ("K", 82), ("Ca", 100), ("Sc", 136),
    ("Ti", 154), ("V", 163), ("Cr", 166), ("Mn", 155), ("Fe", 183), ("Co", 188), ("Ni", 191),
    ("Cu", 190), ("Zn", 165), ("Ga", 181), ("Ge", 201), ("As", 218), ("Se", 255), ("Br", 296),
    ("Kr", 300), ("Rb", 82), ("Sr", 95), ("Y", 122), ("Zr", 133), ("Nb", 160), ("Mo", 216),
    ("Tc", 190), ("Ru", 220), ("Rh", 228), ("Pd", 220), ("Ag", 193), ("Cd", 169), ("In", 178),
    ("Sn", 196), ("Sb", 205), ("Te", 210), ("I", 266), ("Xe", 260), ("Cs", 79), ("Ba", 89),
    ("La", 110), ("Ce", 112), ("Pr", 113), ("Nd", 114), ("Pm", 113), ("Sm", 117), ("Eu", 120),
    ("Gd", 120), ("Tb", 110), ("Dy", 122), ("Ho", 123), ("Er", 124), ("Tm", 125), ("Yb", 110),
    ("Lu", 127), ("Hf", 130), ("Ta", 150), ("W", 236), ("Re", 190), ("Os", 220), ("Ir", 220),
    ("Pt", 228), ("Au", 254), ("Hg", 200), ("Tl", 162), ("Pb", 233), ("Bi", 202), ("Po", 200),
    ("At", 220), ("Rn", 220), ("Fr", 70), ("Ra", 90), ("Ac", 110), ("Th", 130), ("Pa", 150),
    ("U", 138), ("Np", 136), ("Pu", 128),
];

/// Atomic number by a symbol's first and second letter (26 for none), or 0.
const NUMBERS: [[u8; 27]; 26] = {
    let mut numbers = [[0; 27]; 26];
    let mut index = 0;
    while index < Element::COUNT {
        let symbol = TABLE[index].0.as_bytes();
        let second = if symbol.len() == 2 { symbol[1] - b'a' } else { 26 };
        numbers[(symbol[0] - b'A') as usize][second as usize] = index as u8 + 1;
        index += 1;
    }
    numbers
};

/// An element with an atomic number from 1 to 94, ordered by that number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Element(u8);

impl Element {
    pub const COUNT: usize = 94;
    pub const H: Self = Self(1);
    pub const C: Self = Self(6);
    pub const N: Self = Self(7);
    pub const O: Self = Self(8);

    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (1..=Self::COUNT as u8).map(Self)
    }

    #[inline]
    pub fn from_number(number: u8) -> Option<Self> {
        (1..=Self::COUNT as u8).contains(&number).then_some(Self(number))
    }

    /// The element with exactly this symbol: `Co`, never `CO` or `co`.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::from_letters(symbol.as_bytes())
    }

    #[inline]
    pub(super) fn from_letters(letters: &[u8]) -> Option<Self> {
        let (first, second) = match *letters {
            [first @ b'A'..=b'Z'] => (first, 26),
            [first @ b'A'..=b'Z', second @ b'a'..=b'z'] => (first, second - b'a'),
            _ => return None,
        };
        Self::from_number(NUMBERS[usize::from(first - b'A')][usize::from(second)])
    }

    /// The element with this symbol, for constants: a wrong symbol does not compile.
    pub const fn named(symbol: &str) -> Self {
        Self::next_of(symbol.as_bytes()).0
    }

    /// The first of a list of symbols that are parted by single spaces, and the rest of the list.
    const fn next_of(symbols: &[u8]) -> (Self, &[u8]) {
        let (first, second, rest) = match symbols {
            [first, second @ b'a'..=b'z', rest @ ..] => (*first, *second - b'a', rest),
            [first, rest @ ..] => (*first, 26, rest),
            [] => panic!("no symbol"),
        };
        let number = NUMBERS[(first - b'A') as usize][second as usize];
        assert!(number > 0, "not an element");
        (Self(number), rest.trim_ascii_start())
    }

    #[inline]
    pub fn number(self) -> u8 {
        self.0
    }

    /// The atomic number less one, for indexing tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize - 1
    }

    #[inline]
    pub fn symbol(self) -> &'static str {
        TABLE[self.index()].0
    }

    /// The standard atomic weight, in g/mol.
    pub fn mass(self) -> f64 {
        let element = chematic_core::Element::from_symbol(self.symbol());
        rdkit_average_atomic_weight(element.expect("it has every element"))
    }

    /// Adds the symbol to a text, without a branch on its length.
    #[inline]
    pub(crate) fn push_symbol(self, text: &mut Vec<u8>) {
        let symbol = self.symbol().as_bytes();
        let end = text.len() + symbol.len();
        text.extend_from_slice(&[symbol[0], symbol[symbol.len() - 1]]);
        text.truncate(end);
    }

    #[inline]
    pub fn electronegativity(self) -> f32 {
        f32::from(TABLE[self.index()].1) / 100.0
    }

    /// Sorts elements as a reduced composition holds them: by electronegativity, then by atomic number.
    #[inline]
    pub fn formula_order(self) -> u32 {
        u32::from(TABLE[self.index()].1) << 8 | u32::from(self.0)
    }
}

/// A set of elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Elements(u128);

impl Elements {
    pub const ALKALI_METALS: Self = Self::of("Li Na K Rb Cs Fr");
    /// Without beryllium and magnesium, which are far smaller.
    pub const ALKALINE_EARTHS: Self = Self::of("Ca Sr Ba Ra");
    pub const RARE_EARTHS: Self = Self::of("Sc Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu");
    pub const ACTINIDES: Self = Self::of("Ac Th Pa U Np Pu");
    /// Without oxygen.
    pub const CHALCOGENS: Self = Self::of("S Se Te");
    pub const HALOGENS: Self = Self::of("F Cl Br I At");

    /// From symbols parted by spaces, for constants.
    pub const fn of(symbols: &str) -> Self {
        let (mut bits, mut rest) = (0, symbols.as_bytes());
        while !rest.is_empty() {
            let (element, after) = Element::next_of(rest);
            (bits, rest) = (bits | 1 << element.index(), after);
        }
        Self(bits)
    }

    /// With the element whose [`Element::index`] this is, for constants.
    pub(crate) const fn with_index(self, index: usize) -> Self {
        Self(self.0 | 1 << index)
    }

    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub const fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether there are two or more, which is quicker to tell than their number.
    #[inline]
    pub const fn are_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    #[inline]
    pub const fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub const fn contains(self, element: Element) -> bool {
        let half = if element.index() < 64 { self.0 as u64 } else { (self.0 >> 64) as u64 };
        half >> (element.index() % 64) & 1 == 1
    }

    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn is_subset(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}

impl FromIterator<Element> for Elements {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Element>>(elements: I) -> Self {
        Self(elements.into_iter().fold(0, |bits, element| bits | 1 << element.index()))
    }
}

/// Each element's position, from 1, in a list of symbols parted by spaces. 0 if it is not there.
pub(crate) const fn positions(symbols: &str) -> [u8; Element::COUNT] {
    let (mut positions, mut position, mut rest) = ([0; _], 1, symbols.as_bytes());
    while !rest.is_empty() {
        let (element, after) = Element::next_of(rest);
        positions[element.index()] = position;
        (position, rest) = (position + 1, after);
    }
    positions
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

impl fmt::Debug for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.symbol())
    }
}

impl<'de> Deserialize<'de> for Element {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let symbol = String::deserialize(deserializer)?;
        Self::from_symbol(&symbol)
            .ok_or_else(|| de::Error::custom(format!("'{symbol}' is not an element from H to Pu")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_and_numbers_agree() {
        for element in Element::all() {
            assert_eq!(Element::from_symbol(element.symbol()), Some(element));
            assert_eq!(Element::from_number(element.number()), Some(element));
        }
        assert_eq!(Element::from_symbol("Fe").map(Element::number), Some(26));
        assert_eq!(Element::from_symbol("Pu").map(Element::number), Some(94));
        for symbol in ["", "fe", "FE", "Am", "D", "Fee", "É"] {
            assert_eq!(Element::from_symbol(symbol), None);
        }
    }
}
