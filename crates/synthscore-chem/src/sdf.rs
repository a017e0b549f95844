//! One record of an SDF file, and its structure as SMILES.

use super::element::Element;
use crate::diagnostic::{InputCode, InputError};

pub const END_OF_STRUCTURE: &str = "M  END";
/// Room for 1,000 heavy atoms with their hydrogens and bonds.
const MAX_LINES: usize = 8_000;

pub struct Molfile<'a> {
    pub title: &'a str,
    /// The header's second line, which says whether the coordinates are 2D or 3D.
    program: &'a str,
    /// From the counts line through `M  END`, if the record has that much.
    table: Option<&'a str>,
    /// The data items.
    pub data: &'a str,
}

/// Whether this is the line that gives the numbers of atoms and bonds.
pub fn is_counts_line(line: &str) -> bool {
    let line = line.trim_end();
    let counts = line.strip_suffix("V2000").or_else(|| line.strip_suffix("V3000"));
    counts.is_some_and(|counts| {
        counts.len() >= 6 && counts.bytes().all(|byte| byte == b' ' || byte.is_ascii_digit())
    })
}

impl<'a> Molfile<'a> {
    /// Takes a record whose lines end in `\n`. Editors drop and add blank lines at its start, so
    /// the header is counted back from the counts line.
    pub fn split(record: &'a str) -> Self {
        let start_of = |wanted: &dyn Fn(usize, &str) -> bool| {
            let line = record.lines().enumerate().find(|(at, line)| wanted(*at, line))?.1;
            Some(line.as_ptr().addr() - record.as_ptr().addr())
        };
        // Files from before 1996 have no version on that line.
        let counts =
            start_of(&|_, line| is_counts_line(line)).or_else(|| start_of(&|at, _| at == 3));
        let (header, rest) = record.split_at(counts.unwrap_or(record.len()));
        let mut header = header.lines().rev().skip(1);
        let (program, title) = (header.next().unwrap_or(""), header.next().unwrap_or(""));
        match rest.find(END_OF_STRUCTURE).map(|at| rest.split_at(at + END_OF_STRUCTURE.len())) {
            Some((table, data)) => Self { title, program, table: Some(table), data },
            None => Self { title, program, table: None, data: record },
        }
    }

    /// The structure as drawn, with its stereochemistry, salts and hydrogens.
    pub fn smiles(&self) -> Result<String, InputError> {
        let invalid = |detail: &str| InputError::new(InputCode::InvalidStructure, detail);
        let table = self.table.ok_or_else(|| invalid("the record is cut off before 'M  END'"))?;
        if table.lines().nth(MAX_LINES).is_some() {
            let detail =
                format!("a structure may have at most {MAX_LINES} lines of atoms and bonds");
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        if let Some(detail) = table.lines().zip(table.lines().skip(1)).find_map(hidden_meaning) {
            return Err(InputError::new(InputCode::NotACompound, detail));
        }
        let block = format!("\n{}\n\n{table}\n", self.program);
        let read = match table.lines().next().is_some_and(|counts| counts.contains("V3000")) {
            true => chematic_mol::parse_mol_v3000(&block),
            false => chematic_mol::parse_mol(&block),
        };
        let (molecule, _) = read.map_err(|cause| {
            invalid(&format!("the record's structure is damaged: {:.200}", cause.to_string()))
        })?;
        if molecule.atom_count() == 0 {
            return Err(InputError::new(InputCode::EmptyInput, "the record has no atoms"));
        }
        Ok(chematic_smiles::write(&molecule))
    }
}

/// What a line and the next say that the atoms and bonds leave out.
fn hidden_meaning((line, next): (&str, &str)) -> Option<String> {
    let is_polymer = (line.starts_with("M  STY") || line.starts_with("M  V30"))
        && line.split(' ').any(|word| matches!(word, "SRU" | "COP"));
    if is_polymer {
        return Some("the structure has a repeating unit, so it is a polymer".to_owned());
    }
    // An alias such as NH2 only restates its atom, but Boc stands for atoms that are not there.
    let alias = line.starts_with("A  ").then(|| next.trim())?;
    let atom = alias.trim_matches(|c: char| c == 'H' || !c.is_ascii_alphabetic());
    (!matches!(atom, "" | "Me") && Element::from_symbol(atom).is_none())
        .then(|| format!("the group '{alias:.20}' is only a label: draw its atoms"))
}
