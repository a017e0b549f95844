//! One row of a table, in buffers that the next row uses again.

use std::ops::Index;

use synthscore_chem::diagnostic::{InputCode, InputError, Warning};

use crate::cell::{Cell, Kind};

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub cells: Cells,
    /// The line of the file where the row starts, or its number in a sheet, a JSON list or a Parquet
    /// file. The first is 1.
    pub line: u64,
    /// Why the row cannot be used. Its cells then hold what could be read.
    pub error: Option<InputError>,
    /// What to know about the structure that the row's formula was counted from.
    pub warnings: Vec<Warning>,
}

impl Row {
    pub(super) fn start(&mut self, line: u64) {
        self.cells.clear();
        self.line = line;
        self.error = None;
        self.warnings.clear();
    }

    /// Keeps the first cause, which the later ones follow from.
    #[cold]
    pub(super) fn fail(&mut self, code: InputCode, cause: &str) {
        let line = self.line;
        self.error.get_or_insert_with(|| InputError::new(code, format!("line {line}: {cause}")));
    }

    pub(super) fn is_blank(&self) -> bool {
        self.error.is_none() && self.cells.iter().all(is_blank)
    }
}

#[inline]
pub(super) fn is_blank(cell: &str) -> bool {
    cell.trim_start().is_empty()
}

#[derive(Clone, Debug, Default)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
    kinds: Vec<Kind>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|at| &self[at])
    }

    /// The cell at `at` with its type.
    #[inline]
    pub fn cell(&self, at: usize) -> Cell<'_> {
        Cell::new(self.kinds[at], &self[at])
    }

    pub(super) fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// The cell at `at`, which is empty past the end of the row.
    #[inline]
    pub(super) fn get(&self, at: usize) -> &str {
        if at < self.len() { &self[at] } else { "" }
    }

    /// The columns whose cell is not blank.
    pub(super) fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.len()).filter(|&at| !is_blank(&self[at]))
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len() + self.len()
    }

    /// Whether a decoder left its mark for bytes that it could not read.
    pub(super) fn has_bad_bytes(&self) -> bool {
        !self.text.is_ascii() && self.text.contains(char::REPLACEMENT_CHARACTER)
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.kinds.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, text: &str) {
        self.push_as(Kind::Text, text);
    }

    #[inline]
    pub(super) fn push_cell(&mut self, cell: &Cell) {
        self.push_as(cell.kind, &cell.text);
    }

    #[inline]
    pub(super) fn push_as(&mut self, kind: Kind, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.kinds.push(kind);
    }

    /// Drops cells from the end, or adds empty ones.
    pub(super) fn resize(&mut self, width: usize) {
        self.ends.truncate(width);
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
        self.ends.resize(width, self.text.len());
        self.kinds.resize(width, Kind::Empty);
    }
}

impl Index<usize> for Cells {
    type Output = str;

    #[inline]
    fn index(&self, at: usize) -> &str {
        let start = if at == 0 { 0 } else { self.ends[at - 1] };
        &self.text[start..self.ends[at]]
    }
}
