//! Crystal files, read for what each cell contains: CIF, POSCAR, XYZ and pymatgen's JSON.
//!
//! A [`Reader`] takes a line at a time, so a file of any length needs the memory of one structure.
//!
//! ```
//! use synthscore_chem::crystal;
//!
//! let cif = "data_salt\n_space_group_name_H-M_alt 'F m -3 m'\nloop_\n_atom_site_label\n\
//!     _atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\nNa1 0 0 0\nCl1 0.5 0.5 0.5\n";
//! assert_eq!(crystal::read_one(cif)?.formula, "Na4Cl4");
//! # Ok::<(), synthscore_chem::diagnostic::InputError>(())
//! ```

mod cif;
mod contents;
mod format;
mod poscar;
pub mod pymatgen;
mod species;
#[cfg(test)]
mod tests;
mod xyz;

pub use self::contents::Contents;
pub use self::format::Format;
use crate::diagnostic::{InputCode, InputError};

/// One structure of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Crystal {
    /// What tells it from the file's others: a CIF's block, a frame's number, an entry's id.
    pub block: String,
    pub contents: Result<Contents, InputError>,
}

/// Each call adds to `found` the structures that have just ended.
pub trait Reader: Send {
    fn line(&mut self, number: u64, line: &str, found: &mut Vec<Crystal>);

    fn finish(&mut self, found: &mut Vec<Crystal>);
}

impl Format {
    /// `None` for JSON, which has no lines to go by: see [`pymatgen`].
    pub fn reader(self) -> Option<Box<dyn Reader>> {
        match self {
            Self::Cif => Some(Box::<cif::Blocks>::default()),
            Self::Poscar => Some(Box::<poscar::Poscar>::default()),
            Self::Xyz => Some(Box::<xyz::Frames>::default()),
            Self::Pymatgen => None,
        }
    }
}

/// Reads a text that holds one structure, such as a cell of a table.
pub fn read_one(text: &str) -> Result<Contents, InputError> {
    let format = Format::of(text).ok_or_else(|| unrecognised(text))?;
    let Some(mut reader) = format.reader() else { return pymatgen::read(text).contents };
    let mut found = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        reader.line(number, line, &mut found);
        if found.len() > 1 {
            break;
        }
    }
    reader.finish(&mut found);
    match found.pop() {
        Some(only) if found.is_empty() => only.contents,
        Some(_) => Err(invalid("this holds more than one structure: give each a row of its own")),
        None => Err(no_atoms()),
    }
}

/// Why a text of no [`Format`] is refused.
pub fn unrecognised(text: &str) -> InputError {
    match text.lines().map(str::trim).find(|line| !line.is_empty()) {
        Some(first) => invalid(format!(
            "this is no CIF, POSCAR, XYZ or pymatgen structure: it starts with `{:.40}`",
            first.replace(char::is_control, " ")
        )),
        None => InputError::new(InputCode::EmptyInput, "the file is empty"),
    }
}

pub fn no_atoms() -> InputError {
    invalid("no atom sites are listed")
}

fn invalid(detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::InvalidStructure, detail)
}

fn at_line(number: u64, error: InputError) -> InputError {
    InputError { detail: format!("line {number}: {}", error.detail), ..error }
}
