//! The grammar of a plain formula. Positions in its errors are bytes of the text it was given.
//!
//! ```text
//! formula = part (joint part)*          3CaO*Al2O3, 0.7BiFeO3-0.3BaTiO3, Sc3N@C80
//! part    = [number] (item [amount])+
//! item    = element | "(" formula ")"
//! ```

use smallvec::SmallVec;

use super::amount::{self, digits_end, is_water, starts_number};
use super::explain::{self, error};
use super::oxidation::{self, NUMERALS};
use super::slips;
use crate::composition::Composition;
use crate::diagnostic::InputCode::{
    AmbiguousFormula, EmptyInput, InvalidFormula, LimitExceeded, NotACompound,
};
use crate::diagnostic::{InputError, Warning};
use crate::element::Element;

const AMOUNTS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    pub composition: Composition,
    /// Readings that the user may not have meant.
    pub warnings: Vec<Warning>,
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Every element as it was met. A multiplier scales the terms from its group's first on.
    terms: SmallVec<[(Element, f64); 16]>,
    warnings: Vec<Warning>,
}

pub fn read(text: &str) -> Result<Parsed, InputError> {
    let mut parsed = Parsed::default();
    read_into(text, &mut parsed).map(|()| parsed)
}

/// Fills in an empty `parsed`. Copying one out would take a tenth of the time.
pub fn read_into(text: &str, parsed: &mut Parsed) -> Result<(), InputError> {
    if text.is_empty() {
        return Err(InputError::new(EmptyInput, "the formula is empty"));
    }
    let mut reader = Reader { text, at: 0, terms: SmallVec::new(), warnings: Vec::new() };
    reader.formula(0)?;
    if reader.at < text.len() {
        return Err(explain::unexpected(text, reader.at));
    }
    reader.finish(parsed)
}

impl<'a> Reader<'a> {
    fn finish(&mut self, parsed: &mut Parsed) -> Result<(), InputError> {
        let composition = &mut parsed.composition;
        for index in 0..self.terms.len() {
            let (element, amount) = self.terms[index];
            if AMOUNTS.contains(&amount) {
                composition.add(element, amount);
            } else if amount == 0.0 {
                self.warn("zero_dropped", "an element with an amount of 0 was left out");
            } else {
                let detail = format!("the amount of {element} is outside 1e-12 to 1e12");
                return Err(error(InvalidFormula, 0, detail));
            }
        }
        if composition.amounts().is_empty() {
            return Err(error(InvalidFormula, 0, "every amount is 0: was the letter O meant?"));
        }
        self.warnings.extend(slips::hint(self.text, composition));
        std::mem::swap(&mut parsed.warnings, &mut self.warnings);
        Ok(())
    }

    fn formula(&mut self, depth: usize) -> Result<(), InputError> {
        let mut shares = self.part(depth)?;
        let mut dash = None;
        while self.at < self.text.len() {
            let joint = self.at;
            let rest = self.text.get(joint + 1..).unwrap_or("").trim_start();
            let counted = starts_number(rest.as_bytes());
            match self.peek() {
                Some(b'*') => {}
                Some(b'.') => self
                    .warn("hydrate_dot", "a full stop was read as the dot between two compounds"),
                Some(b'-' | b'+') if shares.is_some() && counted => dash = dash.or(Some(joint)),
                Some(b'x' | b',' | b':' | b'-') if counted && is_water(rest) => {
                    self.warn_of_water()
                }
                Some(b'@') if is_cage(rest) => {}
                Some(b'0'..=b'9') if is_water(self.rest()) => {
                    self.warn_of_water();
                    self.at -= 1;
                }
                _ => break,
            }
            self.check_joint(joint, rest)?;
            self.at += 1;
            let share = self.part(depth)?;
            shares = shares.zip(share).map(|(sum, share)| sum + share);
        }
        let Some(dash) = dash else { return Ok(()) };
        // Elements joined by dashes are an alloy, which goes by weight as often as not.
        let of_compounds = self.terms.len() >= 2 * self.text.split(['-', '+']).count();
        let is_whole = |sum: f64| (sum - 1.0).abs() < 1e-6 || (sum - 100.0).abs() < 1e-6;
        if !(of_compounds && shares.is_some_and(is_whole)) {
            return Err(explain::unexpected(self.text, dash));
        }
        self.warn("solid_solution", "the compounds were added up, with their shares in moles");
        Ok(())
    }

    /// Refuses a dot with nothing after it, and one that may be a slip.
    fn check_joint(&self, joint: usize, rest: &str) -> Result<(), InputError> {
        let before = self.text[..joint].trim_end();
        let amount = &before[before.trim_end_matches(|c: char| !c.is_alphabetic()).len()..];
        let is_raised_point =
            starts_number(rest.as_bytes()) && (amount == "0" || amount == "1" && !is_water(rest));
        if rest.is_empty() {
            Err(error(InvalidFormula, joint, "nothing follows the dot"))
        } else if self.text[joint..].starts_with("..") {
            Err(error(InvalidFormula, joint, "there are two full stops in a row"))
        } else if is_raised_point {
            Err(error(AmbiguousFormula, joint, "this dot may be a decimal point: write it as '.'"))
        } else if rest.trim_start_matches(|c: char| !c.is_alphabetic()) == "H20" {
            let detail = "'H20' ends in a zero: was water, H2O, meant?";
            Err(error(AmbiguousFormula, self.text.len() - 1, detail))
        } else {
            Ok(())
        }
    }

    /// Reads one compound, and gives the number before it.
    fn part(&mut self, depth: usize) -> Result<Option<f64>, InputError> {
        let first = self.terms.len();
        self.skip_spaces();
        let coefficient = match self.bytes() {
            [b'A'..=b'Z', ..] => None,
            bytes if starts_number(bytes) => Some(self.number()?),
            _ => self.bracketed()?,
        };
        loop {
            match self.peek() {
                Some(b'A'..=b'Z') => self.element()?,
                Some(b'(' | b'[' | b'{') => self.group(depth)?,
                Some(b' ') => self.at += 1,
                Some(b'^') => self.superscript()?,
                Some(b',') if depth > 0 && self.is_between_shares() => self.at += 1,
                _ => break,
            }
        }
        if self.terms.len() == first {
            return Err(explain::unexpected(self.text, self.at));
        }
        self.scale(first, coefficient);
        Ok(coefficient)
    }

    #[inline]
    fn element(&mut self) -> Result<(), InputError> {
        let start = self.at;
        let length = if matches!(self.bytes(), [_, b'a'..=b'z', ..]) { 2 } else { 1 };
        let element = match &self.bytes()[..length] {
            b"D" | b"T" => self.hydrogen_isotope()?,
            b"I" if self.is_bare_numeral() => {
                let detail = "this could be iodine or an oxidation state: write Fe(III) or I3";
                return Err(error(AmbiguousFormula, start, detail));
            }
            letters => Element::from_letters(letters)
                .ok_or_else(|| explain::unexpected(self.text, start))?,
        };
        self.at += length;
        let amount = match *self.bytes() {
            // The cases that nearly every formula is made of.
            [] | [b'A'..=b'Z', ..] => 1.0,
            [digit @ b'1'..=b'9'] | [digit @ b'1'..=b'9', b'A'..=b'D' | b'F'..=b'Z', ..] => {
                self.at += 1;
                f64::from(digit - b'0')
            }
            [tens @ b'1'..=b'9', ones @ b'0'..=b'9']
            | [tens @ b'1'..=b'9', ones @ b'0'..=b'9', b'A'..=b'D' | b'F'..=b'Z', ..] => {
                self.at += 2;
                f64::from(10 * (tens - b'0') + (ones - b'0'))
            }
            _ => {
                self.oxidation_state(element)?;
                self.amount(Some(element))?.unwrap_or(1.0)
            }
        };
        self.terms.push((element, amount));
        Ok(())
    }

    #[inline(never)]
    fn group(&mut self, depth: usize) -> Result<(), InputError> {
        if self.bracketed_mass() {
            return Ok(());
        }
        let (open, first) = (self.at, self.terms.len());
        if depth == MAX_DEPTH {
            let detail = format!("brackets can be nested at most {MAX_DEPTH} deep");
            return Err(error(LimitExceeded, open, detail));
        }
        let close = closing(self.bytes()[0]);
        self.at += 1;
        if self.rest().trim_start().as_bytes().first() == Some(&close) {
            return Err(error(InvalidFormula, open, "the brackets are empty"));
        }
        let mass_end = digits_end(self.text, self.at);
        if mass_end > self.at
            && amount::is_lone_element(&self.text[mass_end..])
            && self.isotope(self.at..mass_end, mass_end)
        {
            self.at = mass_end;
        }
        if self.peek().is_some() {
            self.formula(depth + 1)?;
        }
        match self.peek() {
            None => return Err(error(InvalidFormula, open, "this bracket is never closed")),
            Some(byte) if byte == close => self.at += 1,
            Some(_) => return Err(explain::unexpected(self.text, self.at)),
        }
        let multiplier = self.amount(None)?;
        self.scale(first, multiplier);
        Ok(())
    }

    /// The amount after an element or a group.
    fn amount(&mut self, element: Option<Element>) -> Result<Option<f64>, InputError> {
        let attached = self.at;
        self.skip_spaces();
        let start = self.at;
        if !starts_number(self.bytes()) {
            return self.bracketed();
        }
        if start > attached
            && amount::is_spaced_coefficient(self.text, start, self.terms.is_empty())?
        {
            return Ok(None);
        }
        let stop = digits_end(self.text, start);
        if matches!(self.text.as_bytes()[stop..], [b'.' | b',', b'0'..=b'9', ..])
            && amount::is_hydrate_stop(
                self.text,
                element,
                start,
                stop,
                self.has_warned("hydrate_dot"),
            )?
        {
            self.at = stop;
            return Ok((stop > start).then(|| amount::integer(&self.text.as_bytes()[start..stop])));
        }
        let amount = self.number()?;
        // A refined occupancy carries its uncertainty: O6.95(2).
        if self.at > stop {
            self.bracketed()?;
        }
        Ok(Some(amount))
    }

    /// A number in brackets, as in `La(2/3)TiO3`.
    fn bracketed(&mut self) -> Result<Option<f64>, InputError> {
        let [open @ (b'(' | b'[' | b'{'), b'0'..=b'9', ..] = *self.bytes() else { return Ok(None) };
        let (value, end) = amount::number(self.text, self.at + 1)?;
        if self.text.as_bytes().get(end) != Some(&closing(open)) || self.bracketed_mass() {
            return Ok(None);
        }
        self.at = end + 1;
        Ok(Some(value))
    }

    /// Skips the mass number of `[15]N2O`, or of `(15)N2O`. Further in, round brackets hold amounts.
    fn bracketed_mass(&mut self) -> bool {
        let (start, end) = (self.at + 1, digits_end(self.text, self.at + 1));
        let is_mass = match (self.peek(), self.text.as_bytes().get(end)) {
            (Some(b'['), Some(b']')) => {
                self.at == 0 || !(is_water(&self.text[end + 1..]) || self.text.ends_with(']'))
            }
            (Some(b'('), Some(b')')) => self.at == 0,
            _ => false,
        };
        let found = is_mass && self.isotope(start..end, end + 1);
        self.at = if found { end + 1 } else { self.at };
        found
    }

    fn number(&mut self) -> Result<f64, InputError> {
        let (value, end) = amount::number(self.text, self.at)?;
        self.at = end;
        Ok(value)
    }

    /// Whether this comma has an amount on both sides, as in `(Mg0.9,Fe0.1)`.
    fn is_between_shares(&self) -> bool {
        let next = self.rest()[1..].trim_start();
        let amount = next.trim_start_matches(char::is_alphabetic);
        self.text[..self.at].ends_with(|c: char| c.is_ascii_digit())
            && amount.len() < next.len()
            && starts_number(amount.as_bytes())
    }

    /// Skips the state in `Fe(III)Cl3` or `Fe^3+^2O3`.
    fn oxidation_state(&mut self, element: Element) -> Result<(), InputError> {
        let Some((state, after)) = oxidation::split(element, self.rest()) else { return Ok(()) };
        // With no partner after it, the element is an ion.
        let partner = after.split('*').next().is_some_and(|part| part.contains(char::is_uppercase));
        if !partner && (self.terms.is_empty() || !NUMERALS.contains(&state)) {
            return Err(error(NotACompound, self.at, explain::ION));
        }
        self.at = self.text.len() - after.len();
        self.warn("oxidation_state_ignored", "an oxidation state was left out");
        Ok(())
    }

    fn is_bare_numeral(&self) -> bool {
        matches!(self.bytes(), [_, b'I', rest @ ..] if !matches!(rest, [b'n' | b'r', ..]))
    }

    /// A superscript that is no oxidation state can only be the next element's mass number.
    fn superscript(&mut self) -> Result<(), InputError> {
        let end = digits_end(self.text, self.at + 1);
        if self.text[end..].starts_with('^') && self.isotope(self.at + 1..end, end + 1) {
            self.at = end + 1;
            return Ok(());
        }
        Err(explain::unexpected(self.text, self.at))
    }

    /// Whether the digits at `mass` can be a mass number of the element at `symbol`. Warns if so.
    fn isotope(&mut self, mass: std::ops::Range<usize>, symbol: usize) -> bool {
        let bytes = self.text.as_bytes();
        let mass = amount::integer(&bytes[mass]);
        let element = |length| Element::from_letters(bytes.get(symbol..symbol + length)?);
        let protons = element(2).or_else(|| element(1)).map(|element| f64::from(element.number()));
        let plausible = protons.is_some_and(|z| (2.0 * z - 1.0..=3.0 * z).contains(&mass));
        if plausible {
            self.warn("isotope", "a mass number was left out: isotopes score as their element");
        }
        plausible
    }

    fn hydrogen_isotope(&mut self) -> Result<Element, InputError> {
        if let Some(symbol) = slips::capitalised_symbol(self.text, self.at) {
            let detail = format!("this could be an isotope of hydrogen or a part of {symbol}");
            return Err(error(AmbiguousFormula, self.at, format!("{detail}: write H or {symbol}")));
        }
        self.warn("isotope", "deuterium (D) and tritium (T) count as hydrogen");
        Ok(Element::H)
    }

    fn scale(&mut self, first: usize, factor: Option<f64>) {
        if let Some(factor) = factor {
            self.terms[first..].iter_mut().for_each(|(_, amount)| *amount *= factor);
        }
    }

    fn warn_of_water(&mut self) {
        self.warn("hydrate_dot", "the final H2O was read as water of crystallisation");
    }

    fn has_warned(&self, code: &str) -> bool {
        self.warnings.iter().any(|warning| warning.code == code)
    }

    fn warn(&mut self, code: &'static str, detail: &'static str) {
        if !self.has_warned(code) {
            self.warnings.push(Warning::new(code, detail));
        }
    }

    fn skip_spaces(&mut self) {
        while self.peek() == Some(b' ') {
            self.at += 1;
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}

fn closing(open: u8) -> u8 {
    match open {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}

/// Whether what follows `@` is a cluster such as C60, and not the shell of a core-shell particle.
fn is_cage(rest: &str) -> bool {
    let count = rest.trim_start_matches(char::is_alphabetic);
    let symbol = &rest[..rest.len() - count.len()];
    let after = count.trim_start_matches(|c: char| c.is_ascii_digit());
    Element::from_symbol(symbol).is_some() && count.len() - after.len() >= 2
}
