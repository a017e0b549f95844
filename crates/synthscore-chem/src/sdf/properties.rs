//! What a molfile says of its structure beyond the atoms and bonds, and chematic passes over.

use std::collections::BTreeMap;

use chematic_core::{AtomIdx, Molecule};
use rustc_hash::FxHashMap;

use crate::diagnostic::{InputCode, InputError};

/// Atoms are counted from 0, in the order of the file.
#[derive(Default)]
pub struct Properties {
    /// The text that is shown in place of an atom.
    pub aliases: Vec<(usize, String)>,
    /// Counts of hydrogens that valence does not give, as on the nitrogen of an aromatic pyrrole.
    hydrogens: Vec<(usize, u8)>,
    /// Carbenes and the like, which have a lone pair in place of two hydrogens.
    singlets: Vec<usize>,
}

/// Some atoms, and what is said of them.
#[derive(Default)]
struct Sgroup<'a> {
    kind: &'a str,
    atoms: Vec<usize>,
    /// An abbreviation's label, or the name of a datum.
    name: &'a str,
    value: &'a str,
}

fn indefinite(what: &str) -> InputError {
    InputError::new(InputCode::NotACompound, format!("the structure has {what}"))
}

fn link_node() -> InputError {
    indefinite("a link node, an atom that repeats any number of times, so it is not one compound")
}

fn attachment_point() -> InputError {
    indefinite("an attachment point, so it is a part of a molecule")
}

/// The atom that a V2000 file numbers from 1.
fn index(number: &str) -> Option<usize> {
    number.trim().parse::<usize>().ok()?.checked_sub(1)
}

impl Properties {
    /// Refuses what makes a drawing stand for more than one compound.
    pub fn read(table: &str, is_v3000: bool) -> Result<Self, InputError> {
        let mut properties = Self::default();
        match is_v3000 {
            true => properties.read_v3000(table)?,
            false => properties.read_v2000(table)?,
        }
        Ok(properties)
    }

    fn read_v2000(&mut self, table: &str) -> Result<(), InputError> {
        let (mut lines, mut sgroups) = (table.lines(), BTreeMap::<&str, Sgroup>::new());
        while let Some(line) = lines.next() {
            if let Some(atom) = line.strip_prefix("A  ") {
                let label = lines.next().unwrap_or_default().trim();
                self.aliases.extend(index(atom).map(|atom| (atom, label.to_owned())));
            }
            let Some((tag, rest)) = line.strip_prefix("M  ").and_then(|rest| rest.split_once(' '))
            else {
                continue;
            };
            // A line starts with an Sgroup's number, or with a count of the pairs that follow.
            let (first, rest) = rest.trim().split_once(' ').unwrap_or_default();
            let words = rest.split_whitespace();
            let pairs = words.clone().step_by(2).zip(words.clone().skip(1).step_by(2));
            match tag {
                "LIN" => return Err(link_node()),
                "APO" => return Err(attachment_point()),
                "ALS" => return Err(indefinite("a list of elements for one atom")),
                "HYD" => self
                    .hydrogens
                    .extend(pairs.filter_map(|(atom, count)| index(atom).zip(count.parse().ok()))),
                "RAD" => (self.singlets)
                    .extend(pairs.filter(|pair| pair.1 == "1").filter_map(|pair| index(pair.0))),
                "STY" => pairs.for_each(|(id, kind)| sgroups.entry(id).or_default().kind = kind),
                "SAL" => {
                    sgroups.entry(first).or_default().atoms.extend(words.skip(1).filter_map(index));
                }
                "SMT" | "SDT" => sgroups.entry(first).or_default().name = rest.trim(),
                "SED" => sgroups.entry(first).or_default().value = rest.trim(),
                _ => {}
            }
        }
        sgroups.into_values().try_for_each(|sgroup| self.add(sgroup))
    }

    fn read_v3000(&mut self, table: &str) -> Result<(), InputError> {
        if !["SGROUP", "LINKNODE", "ATTCHPT", "RAD=1"].iter().any(|word| table.contains(word)) {
            return Ok(());
        }
        let joined = table.replace("-\nM  V30 ", "");
        let (mut block, mut indices) = ("", FxHashMap::default());
        for entry in joined.lines().filter_map(|line| line.strip_prefix("M  V30 ")) {
            let mut words = entry.split_whitespace();
            match (block, words.next().unwrap_or_default(), words.next().unwrap_or_default()) {
                (_, "BEGIN", name) => block = name,
                (_, "END", _) => block = "",
                (_, "LINKNODE", _) => return Err(link_node()),
                ("ATOM", number, _) => {
                    if !matches!(field(entry, " ATTCHPT="), "" | "0") {
                        return Err(attachment_point());
                    }
                    self.singlets.extend((field(entry, " RAD=") == "1").then_some(indices.len()));
                    indices.insert(number, indices.len());
                }
                ("SGROUP", _, kind) => {
                    let atoms = field(entry, " ATOMS=").split_whitespace().skip(1);
                    self.add(Sgroup {
                        kind,
                        atoms: atoms.filter_map(|number| indices.get(number).copied()).collect(),
                        name: field(entry, if kind == "DAT" { " FIELDNAME=" } else { " LABEL=" }),
                        value: field(entry, " FIELDDATA="),
                    })?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, Sgroup { kind, atoms, name, value }: Sgroup) -> Result<(), InputError> {
        match (kind, &atoms[..]) {
            ("SRU" | "COP" | "MER" | "CRO" | "MOD" | "GRA" | "ANY", _) => {
                return Err(indefinite("a repeating unit, so it is a polymer"));
            }
            ("SUP", &[atom]) => self.aliases.push((atom, name.to_owned())),
            ("DAT", _) if name.starts_with("MRV_IMPLICIT_H") => {
                let count = value.strip_prefix("IMPL_H").and_then(|count| count.parse().ok());
                self.hydrogens.extend(atoms.iter().filter_map(|&atom| Some((atom, count?))));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn set_hydrogens(&self, molecule: &mut Molecule) -> Result<(), InputError> {
        let stated = self.hydrogens.iter().map(|&(atom, count)| (atom, Some(count)));
        for (atom, count) in self.singlets.iter().map(|&atom| (atom, None)).chain(stated) {
            if atom >= molecule.atom_count() {
                let detail = format!("a property is of atom {}, which is not there", atom + 1);
                return Err(InputError::new(InputCode::InvalidStructure, detail));
            }
            let atom = AtomIdx(atom as u32);
            let count = count.unwrap_or(molecule.implicit_hydrogen_count(atom).saturating_sub(2));
            molecule.set_hydrogen_count(atom, Some(count));
        }
        Ok(())
    }
}

/// The value after `key` in a V3000 entry, without its quotes or brackets.
fn field<'a>(entry: &'a str, key: &str) -> &'a str {
    let value = entry.split_once(key).map_or("", |(_, value)| value);
    let (value, end) = match value.as_bytes() {
        [b'"', ..] => (&value[1..], '"'),
        [b'(', ..] => (&value[1..], ')'),
        _ => (value, ' '),
    };
    value.split(end).next().unwrap_or_default()
}
