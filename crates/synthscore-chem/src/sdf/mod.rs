//! One molfile, alone or as a record of an SDF file: its structure as SMILES, or its atoms in space.
//!
//! chematic reads the atoms, the bonds and their stereochemistry. What it passes over is in
//! `properties`, and atoms that stand for a group are in `alias`.

mod alias;
mod properties;
#[cfg(test)]
mod tests;

use chematic_core::{AtomIdx, BondOrder, Chirality, Molecule, StereoGroupKind};

use self::properties::Properties;
use crate::bonding;
use crate::diagnostic::{InputCode, InputError};
use crate::geometry::{Graph, Vec3};

pub const END_OF_STRUCTURE: &str = "M  END";
/// Room for 1,000 heavy atoms with their hydrogens and bonds.
const MAX_LINES: usize = 8_000;
/// How far down its file a molfile's counts line is looked for.
const HEADER_LINES: usize = 10;

pub struct Molfile<'a> {
    pub title: &'a str,
    /// The header's second line, which says whether the coordinates are 2D or 3D.
    program: &'a str,
    /// From the counts line up to `M  END`, or to the end if that is missing.
    table: &'a str,
    has_end: bool,
    /// The data items.
    pub data: &'a str,
}

/// Whether this is the line that gives the numbers of atoms and bonds.
pub fn is_counts_line(line: &str) -> bool {
    let line = line.trim_end();
    let counts = line.strip_suffix("V2000").or_else(|| line.strip_suffix("V3000"));
    // Some programs leave the version out.
    let counts = counts.or_else(|| line.strip_suffix("999").filter(|rest| rest.len() >= 28));
    counts.is_some_and(is_counts)
}

fn is_counts(text: &str) -> bool {
    text.len() >= 6 && text.bytes().all(|byte| byte == b' ' || byte.is_ascii_digit())
}

/// Whether text that starts with these lines is a molfile, of any age.
pub fn is_molfile(head: &str) -> bool {
    counts_line(head, HEADER_LINES).is_some()
}

/// The counts line among the first `lines`. The oldest kind is known by the atom that follows it.
fn counts_line(text: &str, lines: usize) -> Option<&str> {
    let is_atom = |line: &str| {
        let is_number = |at| line.get(at..at + 10).is_some_and(|x| x.trim().parse::<f64>().is_ok());
        [0, 10, 20].into_iter().all(is_number)
            && line.get(30..32).is_some_and(|symbol| symbol.trim_end().len() == 2)
    };
    let is_old = |line: &str| is_counts(line.trim_end().trim_end_matches("v2000"));
    let mut pairs = text.lines().zip(text.lines().skip(1).chain([""])).take(lines);
    pairs.find(|&(line, next)| is_counts_line(line) || is_old(line) && is_atom(next)).map(|at| at.0)
}

fn invalid(detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::InvalidStructure, detail)
}

impl<'a> Molfile<'a> {
    /// Takes a record whose lines end in `\n`. Editors drop and add blank lines at its start, so
    /// the header is counted back from the counts line.
    pub fn split(record: &'a str) -> Self {
        let counts = counts_line(record, usize::MAX).or_else(|| record.lines().nth(3));
        let start = counts.map(|line| line.as_ptr().addr() - record.as_ptr().addr());
        let (header, rest) = record.split_at(start.unwrap_or(record.len()));
        let mut header = header.lines().rev().skip(1);
        let (program, title) = (header.next().unwrap_or(""), header.next().unwrap_or(""));
        match rest.split_once(END_OF_STRUCTURE) {
            Some((table, data)) => Self { title, program, table, has_end: true, data },
            None => Self { title, program, table: rest, has_end: false, data: record },
        }
    }

    /// The structure as drawn, with its stereochemistry, salts and hydrogens. It is CXSMILES if
    /// the record marks centres as racemic or as relative.
    pub fn smiles(&self) -> Result<String, InputError> {
        if !self.has_end {
            return Err(invalid("the record is cut off before 'M  END'"));
        }
        if self.table.len() > MAX_LINES && self.table.lines().nth(MAX_LINES).is_some() {
            let detail =
                format!("a structure may have at most {MAX_LINES} lines of atoms and bonds");
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        let (mut molecule, _) = self.read(false)?;
        if molecule.atom_count() == 0 {
            return Err(InputError::new(InputCode::EmptyInput, "the record has no atoms"));
        }
        open_wavy_centres(&mut molecule);
        Ok(cx_smiles(&molecule))
    }

    /// The atoms and bonds that are drawn, and where each atom is.
    pub fn geometry(&self) -> Result<(Graph, Vec<Vec3>), InputError> {
        let (molecule, positions) = self.read(true)?;
        if positions.len() < molecule.atom_count() {
            return Err(invalid("a group is only a label, so its atoms have no positions"));
        }
        // Measuring a sketch would give numbers that look real.
        let is_flat = positions.len() > 3 && positions.iter().all(|position| position.0[2] == 0.0);
        if is_flat && self.program.get(20..22) != Some("3D") {
            return Err(invalid("the molfile is a flat drawing: every z is 0; save it in 3D"));
        }
        Ok((bonding::graph(&molecule)?, positions))
    }

    /// The molecule, and the positions of its atoms if they are wanted.
    fn read(&self, with_positions: bool) -> Result<(Molecule, Vec<Vec3>), InputError> {
        let is_v3000 = self.table.lines().next().is_some_and(|counts| counts.contains("V3000"));
        let properties = Properties::read(self.table, is_v3000)?;
        let (table, labels) = alias::redraw(self.table, is_v3000, &properties.aliases)?;
        let mut block = format!("\n{}\n\n{}\n{END_OF_STRUCTURE}\n", self.program, table.trim_end());
        if is_v3000 && block.contains(" \n") {
            block = block.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        }
        let read = match (is_v3000, with_positions) {
            (true, _) => chematic_mol::parse_mol_v3000_with_coords_3d(&block),
            (false, true) => chematic_mol::parse_mol_with_coords_3d(&block),
            (false, false) => chematic_mol::parse_mol(&block).map(|read| (read.0, read.1, vec![])),
        };
        let (mut molecule, _, positions) = read.map_err(|cause| {
            invalid(format!("the record's structure is damaged: {:.200}", cause.to_string()))
        })?;
        properties.set_hydrogens(&mut molecule)?;
        alias::expand(&mut molecule, &labels)?;
        Ok((molecule, positions.into_iter().map(|at| Vec3(at.into())).collect()))
    }
}

/// A wavy bond leaves the centre at its narrow end open, whatever wedges and coordinates say.
fn open_wavy_centres(molecule: &mut Molecule) {
    let wavy = molecule.bonds().filter(|&(index, bond)| {
        bond.order != BondOrder::Double && molecule.bond_stereo_is_unspecified(index)
    });
    for centre in wavy.map(|(_, bond)| bond.atom1).collect::<Vec<_>>() {
        molecule.set_chirality(centre, Chirality::None);
    }
}

fn cx_smiles(molecule: &Molecule) -> String {
    if molecule.stereo_groups().is_empty() {
        return chematic_smiles::write(molecule);
    }
    let (smiles, order) = chematic_smiles::write_with_atom_order(molecule);
    let written = |atom: &AtomIdx| Some(order.iter().position(|other| other == atom)?.to_string());
    let groups = molecule.stereo_groups().iter().filter_map(|group| {
        let name = match group.kind {
            StereoGroupKind::Absolute => return None,
            StereoGroupKind::And(number) => format!("&{number}"),
            StereoGroupKind::Or(number) => format!("o{number}"),
        };
        let atoms: Vec<_> = group.atom_indices.iter().filter_map(written).collect();
        (!atoms.is_empty()).then(|| format!("{name}:{}", atoms.join(",")))
    });
    match groups.collect::<Vec<_>>().join(",") {
        block if block.is_empty() => smiles,
        block => format!("{smiles} |{block}|"),
    }
}
