//! Numbers a job's rows, holds them to the limit, and hands them on a chunk at a time.

use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::item::{Item, List};

use super::shape::InputShape;
use crate::jobs::{JobError, lines::Lines};

pub struct Chunker<'a> {
    pub(super) list: List,
    max_rows: u64,
    lines: Lines,
    pub(super) shape: InputShape,
    sink: &'a mut dyn FnMut(&InputShape, Lines) -> Result<(), JobError>,
}

impl<'a> Chunker<'a> {
    pub fn new(
        list: List,
        max_rows: u64,
        sink: &'a mut dyn FnMut(&InputShape, Lines) -> Result<(), JobError>,
    ) -> Self {
        Self { list, max_rows, lines: Lines::default(), shape: InputShape::default(), sink }
    }

    pub fn push(&mut self, item: Item) -> Result<(), JobError> {
        self.shape.rows += 1;
        if self.shape.rows > self.max_rows {
            let detail = format!("A job of this kind takes up to {} rows.", self.max_rows);
            return Err(InputError::new(InputCode::TooManyRows, detail).into());
        }
        self.shape.has_ids |= item.id.is_some();
        self.lines.push(&Item { row: Some(self.shape.rows), ..item });
        // A few hundredths of a second of work, so that jobs take turns and stop promptly.
        // The first are smaller, so that a short job still spreads over the workers.
        let rows = if self.list == List::Formulas { 8192 } else { 4096 };
        let rows = if self.shape.chunks < 16 { rows / 4 } else { rows };
        if self.lines.is_full(rows) { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), JobError> {
        (self.sink)(&self.shape, std::mem::take(&mut self.lines))?;
        self.shape.chunks += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Result<InputShape, JobError> {
        if self.shape.rows == 0 {
            return Err(InputError::new(InputCode::EmptyInput, "The input has no rows.").into());
        }
        if self.lines.rows() > 0 {
            self.flush()?;
        }
        Ok(self.shape)
    }
}
