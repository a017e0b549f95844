//! XYZ and extended XYZ: frames of a count, a comment and a line for each atom.

use super::species::{Species, Tally};
use super::{Contents, Crystal, Reader, at_line, invalid};
use crate::diagnostic::{InputError, Warning};
use crate::element::Element;

#[derive(Default)]
pub struct Frames {
    open: Option<Frame>,
    frames: u64,
}

#[derive(Default)]
struct Frame {
    stated: u64,
    atoms: u64,
    /// Where a line has its species, once the comment has gone by.
    column: Option<usize>,
    tally: Tally,
    warnings: Vec<Warning>,
    error: Option<InputError>,
}

impl Reader for Frames {
    /// Any line of one number starts a frame, so that a wrong count harms only its own.
    fn line(&mut self, number: u64, line: &str, found: &mut Vec<Crystal>) {
        let line = line.trim();
        match (&mut self.open, line.parse()) {
            (Some(frame @ Frame { column: None, .. }), _) => frame.read_comment(line),
            (_, Ok(stated)) => {
                self.finish(found);
                self.frames += 1;
                self.open = Some(Frame { stated, ..Frame::default() });
            }
            (Some(frame @ Frame { error: None, .. }), _) if !line.is_empty() => {
                frame.error = frame.read_atom(line).err().map(|error| at_line(number, error));
            }
            _ => {}
        }
    }

    fn finish(&mut self, found: &mut Vec<Crystal>) {
        let Some(frame) = self.open.take() else { return };
        found.push(Crystal { block: self.frames.to_string(), contents: frame.contents() });
    }
}

impl Frame {
    fn read_comment(&mut self, comment: &str) {
        self.column = Some(species_column(comment).unwrap_or(0));
        if comment.contains("occupancy") {
            let detail = "occupancies in an XYZ file are not read: give the structure as a CIF";
            self.warnings.push(Warning::new("occupancy_ignored", detail));
        }
    }

    fn read_atom(&mut self, line: &str) -> Result<(), InputError> {
        let name = line.split_ascii_whitespace().nth(self.column.unwrap_or(0)).unwrap_or("");
        let is_atom = line.split_ascii_whitespace().nth(3).is_some();
        // ASE puts lattice vectors after the atoms of a plain file, and calls a dummy atom X.
        if name.starts_with("VEC") || !is_atom && self.atoms == self.stated {
            return Ok(());
        } else if !is_atom {
            return Err(invalid("an atom needs an element and three coordinates"));
        }
        let species = match name.parse().ok().and_then(Element::from_number) {
            Some(element) => Species::Atom(element),
            None if name == "X" => Species::Nothing,
            None => Species::of_symbol(name)?,
        };
        self.tally.add(species, 1.0);
        self.atoms += 1;
        Ok(())
    }

    fn contents(self) -> Result<Contents, InputError> {
        let Self { stated, atoms, tally, warnings, error, .. } = self;
        error.map_or(Ok(()), Err)?;
        match atoms == stated {
            true => tally.contents(warnings),
            false => Err(invalid(format!("the frame states {stated} atoms, but lists {atoms}"))),
        }
    }
}

/// Reads `Properties=pos:R:3:species:S:1`, in which each property has a name, a type and a width.
fn species_column(comment: &str) -> Option<usize> {
    let (_, rest) = comment.split_once("Properties=").or(comment.split_once("properties="))?;
    let properties = rest.split_ascii_whitespace().next()?.trim_matches(['"', '\'']);
    let (mut parts, mut column, mut numbers) = (properties.split(':'), 0usize, None);
    while let (Some(name), Some(width)) = (parts.next(), parts.nth(1)) {
        match name {
            "species" | "element" | "symbols" => return Some(column),
            "Z" | "numbers" => numbers = Some(column),
            _ => {}
        }
        column = column.checked_add(width.parse().ok()?)?;
    }
    numbers
}
