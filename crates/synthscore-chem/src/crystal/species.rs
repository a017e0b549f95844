//! From the name of a site or a species to its element.

use super::invalid;
use crate::diagnostic::{InputCode, InputError, Warning};
use crate::element::{Element, Elements};
use crate::formula;

/// Names of sites that hold no atom: vacancies, peaks of density and centroids.
const EMPTY: [&str; 9] = ["va", "vac", "vacancy", "q", "cg", "cent", "cnt", "dum", "dummy"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Species {
    Atom(Element),
    /// Deuterium or tritium.
    HeavyHydrogen,
    Nothing,
}

impl Species {
    pub fn element(self) -> Option<Element> {
        match self {
            Self::Atom(element) => Some(element),
            Self::HeavyHydrogen => Some(Element::H),
            Self::Nothing => None,
        }
    }

    /// A symbol in any case, with anything but letters after it: `Fe3+`, `FE`, `Fe_pv`, `H.75`.
    pub fn of_symbol(name: &str) -> Result<Self, InputError> {
        let letters = letters(name);
        match (element(letters), letters) {
            (Some(element), _) => Ok(Self::Atom(element)),
            (_, "D" | "d" | "T") => Ok(Self::HeavyHydrogen),
            _ if is_empty(letters) => Ok(Self::Nothing),
            _ => Err(unknown(name)),
        }
    }

    /// A name that only starts with a symbol, such as `FeM1`, `Ow` or `CA1`.
    ///
    /// `likely` are the elements that the file names elsewhere. `has_cases` says that its other
    /// labels are spelled like `Ca1`, so that `HO1` is a hydrogen.
    pub fn of_label(name: &str, likely: Elements, has_cases: bool) -> Result<Self, InputError> {
        let letters = letters(name);
        let start = |length| letters.get(..length).and_then(element);
        let is_capitals = letters.bytes().take(2).all(|letter| letter.is_ascii_uppercase());
        Ok(Self::Atom(match (start(2), start(1)) {
            _ if is_empty(letters) && !start(1).is_some_and(|one| is_vanadium(one, likely)) => {
                return Ok(Self::Nothing);
            }
            (Some(two), _) if likely.contains(two) => two,
            (_, Some(one)) if likely.contains(one) && !is_water(letters) => one,
            _ if is_water(letters) => Element::O,
            (Some(_), Some(one)) if is_capitals && has_cases => one,
            (Some(two), _) => two,
            (None, Some(one)) if past_plutonium(letters).is_none() => one,
            _ if letters.starts_with('D') => return Ok(Self::HeavyHydrogen),
            _ => return Err(unknown(name)),
        }))
    }
}

fn is_vanadium(element: Element, likely: Elements) -> bool {
    element == const { Element::named("V") } && likely.contains(element)
}

/// The hydrogens of a site that is named for a whole group, as mineralogists do.
pub fn implied_hydrogens(name: &str) -> f64 {
    let starts = |start| super::cif::starts_with(name, start);
    match () {
        () if is_water(name) || starts("ow") || starts("oh2") && name.len() == 3 => 2.0,
        () if starts("oh") || starts("o-h") => 1.0,
        () if starts("nh4") => 4.0,
        () => 0.0,
    }
}

fn is_water(name: &str) -> bool {
    super::cif::starts_with(name, "wat") || name.starts_with("Wa")
}

fn is_empty(letters: &str) -> bool {
    EMPTY.iter().any(|empty| empty.eq_ignore_ascii_case(letters))
}

fn letters(name: &str) -> &str {
    let name = name.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    &name[..name.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

fn element(letters: &str) -> Option<Element> {
    match *letters.as_bytes() {
        [first] => Element::from_letters(&[first.to_ascii_uppercase()]),
        [first, second] => {
            Element::from_letters(&[first.to_ascii_uppercase(), second.to_ascii_lowercase()])
        }
        _ => None,
    }
}

fn past_plutonium(letters: &str) -> Option<InputError> {
    let is_symbol = matches!(letters.as_bytes(), [b'A'..=b'Z', b'a'..=b'z']);
    let error = is_symbol.then(|| formula::parse(letters).err()).flatten()?;
    (error.code == InputCode::UnsupportedElement).then_some(InputError { position: None, ..error })
}

fn unknown(name: &str) -> InputError {
    past_plutonium(letters(name)).unwrap_or_else(|| invalid(format!("'{name:.20}' is no element")))
}

/// Counts atoms, and remembers whether any was an isotope.
#[derive(Default)]
pub struct Tally {
    pub atoms: crate::composition::Composition,
    has_isotopes: bool,
}

impl Tally {
    pub fn add(&mut self, species: Species, amount: f64) {
        self.has_isotopes |= species == Species::HeavyHydrogen;
        species.element().inspect(|&element| self.atoms.add(element, amount));
    }

    pub fn contents(&self, mut warnings: Vec<Warning>) -> Result<super::Contents, InputError> {
        let detail = "deuterium (D) and tritium (T) count as hydrogen";
        warnings.extend(self.has_isotopes.then(|| Warning::new("isotope", detail)));
        super::Contents::new(&self.atoms, warnings)
    }
}
