//! Gives each field's name one column, wherever in the file it first comes.

use std::collections::HashMap;

use synthscore_chem::diagnostic::InputError;

use crate::cell::{Kind, Kinds};
use crate::read::{MAX_COLUMNS, MAX_LINE, Records, too_wide};
use crate::row::{Row, is_blank};

pub trait NamedRecords {
    /// Starts the row, which may take a first cell, and gives the rest of the record to `fields`.
    fn read(&mut self, row: &mut Row, fields: &mut Fields) -> Result<bool, InputError>;
}

/// The names met so far, in order, and one record's values.
#[derive(Clone, Default)]
pub struct Fields {
    names: Vec<String>,
    columns: HashMap<String, usize>,
    kinds: Vec<Kinds>,
    values: Vec<(Kind, String)>,
    /// The columns that the record has set, so that a sparse record is cheap to clear.
    set: Vec<usize>,
    name_bytes: usize,
}

impl Fields {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub fn kinds(&self) -> &[Kinds] {
        &self.kinds
    }

    pub fn is_blank(&self) -> bool {
        self.set.iter().all(|&at| is_blank(&self.values[at].1))
    }

    /// A name that comes twice in a record keeps both values, a line each.
    pub fn add(&mut self, name: &str, kind: Kind, text: &str) {
        // Records mostly list their fields in one order.
        let expected = self.set.last().map_or(0, |last| last + 1);
        let at = match self.names.get(expected) {
            Some(known) if known == name => expected,
            _ => self.columns.get(name).copied().unwrap_or_else(|| {
                self.columns.insert(name.to_owned(), self.names.len());
                self.names.push(name.to_owned());
                self.kinds.push(Kinds::default());
                self.values.push(Default::default());
                self.name_bytes += name.len();
                self.names.len() - 1
            }),
        };
        self.set.push(at);
        let value = &mut self.values[at];
        if value.1.is_empty() {
            value.0 = kind;
        } else if !text.is_empty() {
            value.0 = Kind::Text;
            value.1.push('\n');
        }
        value.1.push_str(text);
        self.kinds[at].add(value.0);
    }

    pub fn clear(&mut self) {
        for at in self.set.drain(..) {
            let (kind, text) = &mut self.values[at];
            *kind = Kind::Empty;
            text.clear();
            text.shrink_to(1024);
        }
    }
}

pub struct Keyed {
    pub records: Box<dyn NamedRecords + Send>,
    pub fields: Fields,
}

impl Keyed {
    /// Reads a record, but leaves its fields out of the row.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, InputError> {
        self.fields.clear();
        let found = self.records.read(row, &mut self.fields)?;
        match self.fields.names.len() > MAX_COLUMNS || self.fields.name_bytes > MAX_LINE {
            true => Err(too_wide()),
            false => Ok(found),
        }
    }
}

impl Records for Keyed {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let found = self.read(row)?;
        if !self.fields.set.is_empty() {
            self.fields.values.iter().for_each(|(kind, text)| row.cells.push_as(*kind, text));
        }
        Ok(found)
    }
}
