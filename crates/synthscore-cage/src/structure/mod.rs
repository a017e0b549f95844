//! Structure files: XYZ, MOL or SDF, MOL2 and PDB in; MOL, SDF and XYZ out.

mod lines;
mod molfile;
mod pdb;
#[cfg(test)]
mod tests;
mod xyz;

use std::borrow::Cow;

use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::geometry::{Bond, Graph, Vec3};
use synthscore_chem::{mol2, sdf};

pub use self::lines::MAX_STRUCTURE_ATOMS;
use self::lines::{Frame, Line, MAX_COORDINATE, check_count, invalid};

/// Room for the most atoms, with their bonds and properties.
const MAX_RECORD_LINES: usize = 4 * MAX_STRUCTURE_ATOMS;

/// At least one atom, each at a finite position. XYZ and PDB files give no bonds.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    graph: Graph,
    positions: Vec<Vec3>,
    is_first_of_several: bool,
}

pub(super) fn centre_of_mass(graph: &Graph, positions: &[Vec3]) -> Vec3 {
    let atoms = graph.atoms.iter().zip(positions);
    let (moment, mass) = atoms.fold((Vec3::ZERO, 0.0), |(moment, mass), (atom, &at)| {
        (moment + at * atom.element.mass(), mass + atom.element.mass())
    });
    moment * mass.recip()
}

impl Structure {
    /// Rounded as a file would be, so that measuring the file gives the very same numbers.
    pub(super) fn as_saved(graph: Graph, positions: &[Vec3]) -> Self {
        // Adding zero turns -0 into 0.
        let rounded = |position: &Vec3| Vec3(position.0.map(|x| (x * 1e4).round() / 1e4 + 0.0));
        Self {
            graph,
            positions: positions.iter().map(rounded).collect(),
            is_first_of_several: false,
        }
    }

    /// The same, with its centre of mass, and so its cavity, at the origin.
    pub(super) fn centred(graph: Graph, positions: &[Vec3]) -> Self {
        let centre = centre_of_mass(&graph, positions);
        Self::as_saved(graph, &Vec::from_iter(positions.iter().map(|&position| position - centre)))
    }

    /// The same in other axes. Left-handed ones give the mirror image.
    pub(super) fn along(&self, axes: [Vec3; 3]) -> Self {
        let positions: Vec<_> =
            self.positions.iter().map(|position| position.along(axes)).collect();
        Self::as_saved(self.graph.clone(), &positions)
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
        let structure = if sdf::is_molfile(&text) {
            let (record, rest) = text.split_once("\n$$$$").unwrap_or((&text, ""));
            let molfile = sdf::Molfile::split(record);
            let has_more =
                [rest, molfile.data].iter().any(|text| text.contains(sdf::END_OF_STRUCTURE));
            Self::from_record(record, has_more, || molfile.geometry())?
        } else if let Some(start) = text.find(mol2::START) {
            let next = text[start + 1..].find(mol2::START);
            let record = &text[start..next.map_or(text.len(), |next| start + 1 + next)];
            Self::from_record(record, next.is_some(), || mol2::geometry(record))?
        } else if xyz::matches(lines.clone()) {
            xyz::read(lines)?.into()
        } else if lines.clone().any(pdb::is_atom) {
            pdb::read(lines)?.into()
        } else {
            return Err(invalid(
                "this is not an XYZ, MOL, SDF, MOL2 or PDB file: it has no atom count on its first \
                 line, no molfile counts line, no MOLECULE section and no ATOM or HETATM record",
            ));
        };
        if structure.positions.is_empty() {
            return Err(invalid("the structure has no atoms"));
        }
        Ok(structure)
    }

    /// Holds a record of a molfile or a MOL2 file to the limits, before and after it is read.
    fn from_record(
        record: &str,
        is_first_of_several: bool,
        read: impl FnOnce() -> Result<(Graph, Vec<Vec3>), InputError>,
    ) -> Result<Self, InputError> {
        if record.lines().nth(MAX_RECORD_LINES).is_some() {
            check_count(usize::MAX)?;
        }
        let (graph, positions) = read()?;
        check_count(positions.len())?;
        if positions.iter().flat_map(|position| position.0).any(|x| x.abs() > MAX_COORDINATE) {
            return Err(invalid(format!("every coordinate must be within ±{MAX_COORDINATE} Å")));
        }
        Ok(Self { graph, positions, is_first_of_several })
    }

    /// Some of the atoms, in the order given, with the bonds among them.
    pub(super) fn part(&self, atoms: &[usize]) -> Self {
        let mut numbers = vec![None; self.positions.len()];
        atoms.iter().enumerate().for_each(|(number, &atom)| numbers[atom] = Some(number));
        let bonds = self.graph.bonds.iter().filter_map(|&Bond { atoms: [a, b], order }| {
            Some(Bond { atoms: [numbers[a]?, numbers[b]?], order })
        });
        let (atoms, positions) =
            atoms.iter().map(|&atom| (self.graph.atoms[atom], self.positions[atom])).unzip();
        Self { graph: Graph { atoms, bonds: bonds.collect() }, positions, ..*self }
    }

    /// Whether its file holds further frames, records or models.
    pub(super) fn is_first_of_several(&self) -> bool {
        self.is_first_of_several
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// A V2000 molfile, or V3000 past 999 atoms or bonds. An atom that lacks a bond is a radical.
    pub fn to_mol(&self, title: &str) -> String {
        molfile::write(&self.graph, &self.positions, &one_line(title))
    }

    pub fn to_xyz(&self, title: &str) -> String {
        xyz::write(&self.graph, &self.positions, &one_line(title))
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
}

impl From<Frame> for Structure {
    fn from(Frame { atoms, positions, has_more }: Frame) -> Self {
        Self { graph: Graph { atoms, bonds: Vec::new() }, positions, is_first_of_several: has_more }
    }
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
