//! Writes result rows as a file.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use serde::{Deserialize, Serialize};
use synthscore_tables::{Cell, TableFormat, TableWriter};
use utoipa::ToSchema;

use super::flatten::Columns;
use crate::jobs::{intake::unique_names, lines::Lines};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Csv,
    #[strum(to_string = "ndjson", serialize = "jsonl")]
    Ndjson,
    Parquet,
    Xlsx,
    /// The structures of the built cages, with their rows as data fields
    Sdf,
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Ndjson => "application/x-ndjson",
            Self::Parquet => "application/vnd.apache.parquet",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Sdf => "chemical/x-mdl-sdfile",
        }
    }
}

pub enum Exporter<W: Write + Send> {
    Lines(W),
    Table(Columns, Box<TableWriter<W>>),
}

impl<W: Write + Send> Exporter<W> {
    pub fn new(format: Format, columns: Columns, out: W) -> io::Result<Self> {
        let mut header = columns.columns().to_vec();
        let format = match format {
            Format::Ndjson => return Ok(Self::Lines(out)),
            Format::Csv => TableFormat::Csv,
            Format::Xlsx => TableFormat::Xlsx,
            Format::Parquet => {
                let names: Vec<_> = header.iter().map(|column| column.name.clone()).collect();
                header
                    .iter_mut()
                    .zip(unique_names(&names))
                    .for_each(|(column, name)| column.name = name);
                TableFormat::Parquet
            }
            Format::Sdf => return Err(io::Error::other("only results with cages can be SDF")),
        };
        Ok(Self::Table(columns, TableWriter::new(format, &header, out)?.into()))
    }

    pub fn write(&mut self, rows: &Lines) -> io::Result<()> {
        match self {
            Self::Lines(out) => out.write_all(rows.bytes()),
            Self::Table(columns, writer) => {
                let mut reader = columns.reader();
                rows.iter().try_for_each(|row| writer.write_row(reader.cells(row)?))
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Lines(mut out) => out.flush(),
            Self::Table(_, writer) => writer.finish(),
        }
    }
}

pub fn text<'a>(cell: &Cell<'a>) -> Cow<'a, str> {
    cell.text.clone()
}
