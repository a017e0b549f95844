//! The numbered lines of a structure file, and the atoms that are read from them.

use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::geometry::{Atom, Element, Vec3};

/// The most atoms that a structure file may hold.
pub const MAX_STRUCTURE_ATOMS: usize = 5_000;
/// Past this (Å), a coordinate no longer fits the columns of a molfile.
pub const MAX_COORDINATE: f64 = 9_999.0;

/// The first structure of a file that has no bonds.
#[derive(Default)]
pub struct Frame {
    pub atoms: Vec<Atom>,
    pub positions: Vec<Vec3>,
    /// Whether the file goes on to another.
    pub has_more: bool,
}

impl Frame {
    pub fn push(&mut self, line: Line, atom: Atom, xyz: [&str; 3]) -> Result<(), InputError> {
        check_count(self.positions.len() + 1)?;
        let [x, y, z] = xyz.map(|text| line.coordinate(text));
        self.positions.push(Vec3([x?, y?, z?]));
        self.atoms.push(atom);
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub number: usize,
}

pub trait Lines<'a>: Iterator<Item = Line<'a>> + Clone {}

impl<'a, T: Iterator<Item = Line<'a>> + Clone> Lines<'a> for T {}

impl<'a> Line<'a> {
    /// The trimmed text in a range of columns, which may run past the end of the line.
    pub fn columns(self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end.min(self.text.len())).unwrap_or_default().trim()
    }

    pub fn expected(self, what: &str, found: &str) -> InputError {
        let found: String = found.trim().chars().take(40).collect();
        invalid(format!("line {}: expected {what}, found {found:?}", self.number))
    }

    fn coordinate(self, text: &str) -> Result<f64, InputError> {
        // Fortran writes its exponents with a D.
        let value = text.replace(['D', 'd'], "e").parse().ok();
        value
            .filter(|x: &f64| x.abs() <= MAX_COORDINATE)
            .ok_or_else(|| self.expected(&format!("a coordinate within ±{MAX_COORDINATE} Å"), text))
    }

    pub fn atom(self, symbol: &str) -> Result<Atom, InputError> {
        let hydrogen = |mass| Atom { isotope: Some(mass), ..Atom::new(Element::H) };
        match symbol {
            "D" => Some(hydrogen(2)),
            "T" => Some(hydrogen(3)),
            _ => Element::from_symbol(symbol).map(Atom::new),
        }
        .ok_or_else(|| self.expected("an element", symbol))
    }
}

pub fn invalid(detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::InvalidStructure, detail)
}

pub fn check_count(atoms: usize) -> Result<(), InputError> {
    if atoms > MAX_STRUCTURE_ATOMS {
        let detail = format!("a structure may have at most {MAX_STRUCTURE_ATOMS} atoms");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    Ok(())
}
