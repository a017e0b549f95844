//! VASP's POSCAR and CONTCAR: a comment, a scale, three vectors, names, counts, then positions.

use super::format::{is_vector, numbers};
use super::species::{Species, Tally};
use super::{Contents, Crystal, Reader, at_line, invalid};
use crate::diagnostic::InputError;

/// Far more than any calculation has.
const MAX_SPECIES: usize = 100_000;

#[derive(Default)]
pub struct Poscar {
    /// The structure whose lattice has gone by.
    open: Option<Structure>,
    /// The vectors in a row since the last line that could be a scale.
    vectors: Option<usize>,
    structures: usize,
}

#[derive(Default)]
struct Structure {
    names: Vec<Species>,
    counts: Vec<u32>,
    atoms: u64,
    /// `Direct` or `Cartesian` has gone by.
    has_mode: bool,
    positions: u64,
    /// With no line of names, the names after the positions.
    trailing: Tally,
    error: Option<InputError>,
}

impl Reader for Poscar {
    fn line(&mut self, number: u64, line: &str, found: &mut Vec<Crystal>) {
        let line = line.trim();
        if let Some(open) = self.open.as_mut().filter(|open| !open.has_ended()) {
            open.error = open.read(line).err().map(|error| at_line(number, error));
            return;
        }
        // Files that were joined end to end have further structures. A CONTCAR's velocities do not
        // end in a line of names.
        let is_next = self.structures == 0 || line.starts_with(char::is_uppercase);
        if self.vectors == Some(3) && is_next {
            self.finish(found);
            (self.open, self.vectors) = (Some(Structure::default()), None);
            self.structures += 1;
            return self.line(number, line, found);
        }
        self.vectors = match self.vectors {
            _ if number == 1 => None,
            Some(vectors) if is_vector(line) => Some(vectors + 1),
            _ => (numbers(line, 0) == 1 || number == 2 && numbers(line, 0) > 0).then_some(0),
        };
    }

    fn finish(&mut self, found: &mut Vec<Crystal>) {
        let block = if self.structures > 1 { self.structures.to_string() } else { String::new() };
        found.extend(self.open.take().map(|open| Crystal { block, contents: open.contents() }));
    }
}

impl Structure {
    fn has_ended(&self) -> bool {
        self.error.is_some() || self.has_mode && self.positions == self.atoms
    }

    fn read(&mut self, line: &str) -> Result<(), InputError> {
        let words = || line.split(['!', '#']).next().unwrap_or("").split_whitespace();
        if self.has_mode {
            return self.read_position(line);
        } else if line.starts_with(|c: char| c.is_ascii_digit()) {
            for count in words().map_while(|word| word.parse::<u32>().ok()).take(MAX_SPECIES) {
                self.counts.push(count);
                self.atoms += u64::from(count);
            }
            if self.counts.is_empty() || line.contains('.') && is_vector(line) {
                return Err(invalid("the counts of atoms, then Direct or Cartesian, are missing"));
            }
        } else if self.counts.is_empty() {
            // VASP starts a new line after twenty names.
            for name in words().take(MAX_SPECIES) {
                self.names.push(Species::of_symbol(name)?);
            }
        } else {
            self.has_mode = !line.starts_with(['S', 's']);
        }
        match self.names.len().max(self.counts.len()) < MAX_SPECIES {
            true => Ok(()),
            false => Err(invalid(format!("there are over {MAX_SPECIES} species"))),
        }
    }

    fn read_position(&mut self, line: &str) -> Result<(), InputError> {
        if numbers(line, 0) < 3 {
            return Err(self.too_few());
        }
        self.positions += 1;
        if self.names.is_empty() {
            let is_name = |word: &&str| word.starts_with(char::is_alphabetic);
            let words: Vec<_> = line.split_whitespace().filter(is_name).take(4).collect();
            let flags = words.iter().take(3).filter(|word| matches!(**word, "T" | "F")).count();
            let name = words.get(if flags == 3 { 3 } else { 0 });
            let species = name.and_then(|name| Species::of_symbol(name).ok()).ok_or_else(|| {
                invalid("this POSCAR has no element names: add them on a line above the counts")
            })?;
            self.trailing.add(species, 1.0);
        }
        Ok(())
    }

    fn too_few(&self) -> InputError {
        let Self { atoms, positions, .. } = self;
        invalid(format!("the counts add up to {atoms} atoms, but {positions} positions follow"))
    }

    fn contents(mut self) -> Result<Contents, InputError> {
        self.error.take().map_or(Ok(()), Err)?;
        let (names, counts) = (self.names.len(), self.counts.len());
        if names > 0 && names != counts {
            return Err(invalid(format!("there are {names} element names and {counts} counts")));
        }
        if self.positions < self.atoms {
            return Err(self.too_few());
        }
        let mut tally = self.trailing;
        self.names.iter().zip(self.counts).for_each(|(&name, n)| tally.add(name, n.into()));
        tally.contents(Vec::new())
    }
}
