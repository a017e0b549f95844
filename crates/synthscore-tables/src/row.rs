//! One row of a table, in buffers that the next row uses again.

use std::ops::Index;

use synthscore_chem::diagnostic::{InputCode, InputError};

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub cells: Cells,
    /// The line of the file, or the row of the sheet, where the row starts. The first is 1.
    pub line: u64,
    /// Why the row cannot be used. Its cells then hold what could be read.
    pub error: Option<InputError>,
}

impl Row {
    pub(super) fn start(&mut self, line: u64) {
        self.cells.clear();
        self.line = line;
        self.error = None;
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
    /// Each cell and one byte after it, so that a plain line is copied in whole.
    text: String,
    ends: Vec<usize>,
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
        self.text.len()
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
        self.text.push('\n');
    }

    /// Takes the cells of `line`, unless it has a quote. The separator must be ASCII.
    #[inline]
    pub(super) fn set_unquoted(&mut self, line: &str, separator: u8) -> bool {
        self.clear();
        for (at, byte) in line.bytes().enumerate() {
            if byte == separator {
                self.ends.push(at);
            } else if byte == b'"' {
                self.ends.clear();
                return false;
            }
        }
        self.push(line);
        true
    }

    /// Drops cells from the end, or adds empty ones.
    pub(super) fn resize(&mut self, width: usize) {
        self.ends.truncate(width);
        self.text.truncate(self.ends.last().map_or(0, |end| end + 1));
        (self.len()..width).for_each(|_| self.push(""));
    }
}

impl Index<usize> for Cells {
    type Output = str;

    #[inline]
    fn index(&self, at: usize) -> &str {
        let start = if at == 0 { 0 } else { self.ends[at - 1] + 1 };
        &self.text[start..self.ends[at]]
    }
}
