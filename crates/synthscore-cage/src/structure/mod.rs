//! Structure files: XYZ, MOL or SDF, and PDB in; MOL, SDF and XYZ out.

mod molfile;
mod pdb;
#[cfg(test)]
mod tests;
mod xyz;

use std::borrow::Cow;

use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::geometry::{Atom, Element, Graph, Vec3};

/// The most atoms that a structure file may hold.
pub const MAX_STRUCTURE_ATOMS: usize = 5_000;
/// Past this (Å), a coordinate no longer fits the columns of a molfile.
const MAX_COORDINATE: f64 = 9_999.0;

/// At least one atom, each at a finite position. Only molfiles and built cages have bonds.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    graph: Graph,
    positions: Vec<Vec3>,
}

pub(super) fn centre_of_mass(graph: &Graph, positions: &[Vec3]) -> Vec3 {
    let atoms = graph.atoms.iter().zip(positions);
    let (moment, mass) = atoms.fold((Vec3::ZERO, 0.0), |(moment, mass), (atom, &at)| {
        (moment + at * atom.element.mass(), mass + atom.element.mass())
    });
    moment * mass.recip()
}

impl Structure {
    fn empty() -> Self {
        Self { graph: Graph::default(), positions: Vec::new() }
    }

    /// Rounded as a file would be, so that measuring the file gives the very same numbers.
    pub(super) fn as_saved(graph: Graph, positions: &[Vec3]) -> Self {
        // Adding zero turns -0 into 0.
        let rounded = |position: &Vec3| Vec3(position.0.map(|x| (x * 1e4).round() / 1e4 + 0.0));
        Self { graph, positions: positions.iter().map(rounded).collect() }
    }

    /// The same, with its centre of mass, and so its cavity, at the origin.
    pub(super) fn centred(graph: Graph, positions: &[Vec3]) -> Self {
        let centre = centre_of_mass(&graph, positions);
        Self::as_saved(graph, &Vec::from_iter(positions.iter().map(|&position| position - centre)))
    }

    /// Tells the format from the content. Of several frames, records or models it reads the first.
    pub fn read(file: &[u8]) -> Result<Self, InputError> {
        // This follows a byte-order mark. Without one the encoding matters only to titles.
        let (text, ..) = encoding_rs::UTF_8.decode(file);
        if text.trim().is_empty() {
            return Err(InputError::new(InputCode::EmptyInput, "the structure file is empty"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        let lines = text.lines().zip(1..).map(|(text, number)| Line { text, number });
        let mut structure = Self::empty();
        if let Some(start) = molfile::counts_line(lines.clone()) {
            molfile::read(lines, start, &mut structure)?;
        } else if xyz::matches(lines.clone()) {
            xyz::read(lines, &mut structure)?;
        } else if lines.clone().any(pdb::is_atom) {
            pdb::read(lines, &mut structure)?;
        } else {
            return Err(invalid(
                "this is not an XYZ, MOL, SDF or PDB file: it has no atom count on its first \
                 line, no molfile counts line and no ATOM or HETATM record",
            ));
        }
        if structure.positions.is_empty() {
            return Err(invalid("the structure has no atoms"));
        }
        Ok(structure)
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// A V2000 molfile, or V3000 past 999 atoms or bonds.
    pub fn to_mol(&self, title: &str) -> String {
        molfile::write(self, &one_line(title))
    }

    pub fn to_xyz(&self, title: &str) -> String {
        xyz::write(self, &one_line(title))
    }

    /// One SDF record: a molfile from [`Self::to_mol`], then each field that has a value.
    pub fn sdf_record<'a>(
        molfile: &str,
        fields: impl IntoIterator<Item = (&'a str, Cow<'a, str>)>,
    ) -> String {
        let mut record = format!("{}\n", molfile.trim_end());
        for (name, value) in fields {
            let (name, value) = (one_line(&name.replace(['<', '>'], "_")), one_line(&value));
            if !value.trim().is_empty() {
                record += &format!(">  <{name}>\n{value}\n\n");
            }
        }
        record + "$$$$\n"
    }

    fn push(&mut self, line: Line, atom: Atom, coordinates: [&str; 3]) -> Result<(), InputError> {
        check_count(self.positions.len() + 1)?;
        let [x, y, z] = coordinates.map(|text| line.coordinate(text));
        self.positions.push(Vec3([x?, y?, z?]));
        self.graph.atoms.push(atom);
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    number: usize,
}

trait Lines<'a>: Iterator<Item = Line<'a>> + Clone {}

impl<'a, T: Iterator<Item = Line<'a>> + Clone> Lines<'a> for T {}

impl<'a> Line<'a> {
    /// The trimmed text in a range of columns, which may run past the end of the line.
    fn columns(self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end.min(self.text.len())).unwrap_or_default().trim()
    }

    fn expected(self, what: &str, found: &str) -> InputError {
        let found: String = found.trim().chars().take(40).collect();
        invalid(format!("line {}: expected {what}, found {found:?}", self.number))
    }

    fn integer<T: std::str::FromStr>(self, what: &str, text: &str) -> Result<T, InputError> {
        text.parse().map_err(|_| self.expected(what, text))
    }

    fn coordinate(self, text: &str) -> Result<f64, InputError> {
        // Fortran writes its exponents with a D.
        let value = text.replace(['D', 'd'], "e").parse().ok();
        value
            .filter(|x: &f64| x.abs() <= MAX_COORDINATE)
            .ok_or_else(|| self.expected(&format!("a coordinate within ±{MAX_COORDINATE} Å"), text))
    }

    fn atom(self, symbol: &str) -> Result<Atom, InputError> {
        let hydrogen = |mass| Atom { isotope: Some(mass), ..Atom::new(Element::H) };
        match symbol {
            "D" => Some(hydrogen(2)),
            "T" => Some(hydrogen(3)),
            _ => Element::from_symbol(symbol).map(Atom::new),
        }
        .ok_or_else(|| self.expected("an element", symbol))
    }
}

fn invalid(detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::InvalidStructure, detail)
}

fn check_count(atoms: usize) -> Result<(), InputError> {
    if atoms > MAX_STRUCTURE_ATOMS {
        let detail = format!("a structure may have at most {MAX_STRUCTURE_ATOMS} atoms");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    Ok(())
}

/// Free text as a line that no reader takes for the end of a field, a molfile or a record.
fn one_line(text: &str) -> String {
    let mut line = text.replace(|c: char| c.is_control() || c.is_whitespace(), " ");
    if line.contains("$$$$") {
        line = line.replace("$$", "$$ ");
    }
    if line.starts_with('>') || line.starts_with("M  ") {
        line.insert(0, ' ');
    }
    line
}
