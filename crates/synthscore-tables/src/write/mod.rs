//! Writes a table a row at a time, in bounded memory.

mod csv;
mod parquet;
mod xlsx;

use std::io::{self, Write};

pub use self::xlsx::is_results_sheet;
use crate::cell::{Cell, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    Parquet,
    Xlsx,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// Its type in Parquet. In the other formats each cell has its own.
    pub kind: Kind,
}

enum Encoder<W: Write + Send> {
    Csv(Box<csv::Encoder<W>>),
    Parquet(Box<parquet::Encoder<W>>),
    Xlsx(Box<xlsx::Encoder<W>>),
}

/// Buffers its output. The file is whole only after [`Self::finish`].
pub struct TableWriter<W: Write + Send> {
    encoder: Encoder<W>,
    width: usize,
}

impl<W: Write + Send> TableWriter<W> {
    pub fn new(format: TableFormat, columns: &[Column], out: W) -> io::Result<Self> {
        let encoder = match format {
            TableFormat::Csv => Encoder::Csv(csv::Encoder::new(columns, out)?.into()),
            TableFormat::Parquet => Encoder::Parquet(parquet::Encoder::new(columns, out)?.into()),
            TableFormat::Xlsx => Encoder::Xlsx(xlsx::Encoder::new(columns, out)?.into()),
        };
        Ok(Self { encoder, width: columns.len() })
    }

    pub fn write_row(&mut self, cells: &[Cell]) -> io::Result<()> {
        if cells.len() != self.width {
            let cause = format!("a row has {} cells for {} columns", cells.len(), self.width);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        match &mut self.encoder {
            Encoder::Csv(encoder) => encoder.write_row(cells),
            Encoder::Parquet(encoder) => encoder.write_row(cells),
            Encoder::Xlsx(encoder) => encoder.write_row(cells),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.encoder {
            Encoder::Csv(encoder) => encoder.finish(),
            Encoder::Parquet(encoder) => encoder.finish(),
            Encoder::Xlsx(encoder) => encoder.finish(),
        }
    }
}
