//! CSV as RFC 4180 has it, but with `\n` line ends: UTF-8, with no byte-order mark.

use std::io::{self, Write};

use csv::{ByteRecord, Writer, WriterBuilder};

use super::{Cell, Column};
use crate::parse_number;

pub struct Encoder<W: Write> {
    writer: Writer<W>,
    record: ByteRecord,
}

impl<W: Write> Encoder<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<Self> {
        let writer = WriterBuilder::new().buffer_capacity(64 << 10).from_writer(out);
        let mut encoder = Self { writer, record: ByteRecord::new() };
        let header: Vec<_> =
            columns.iter().map(|column| Cell::Text((&column.name).into())).collect();
        encoder.write_row(&header)?;
        Ok(encoder)
    }

    pub fn write_row(&mut self, cells: &[Cell]) -> io::Result<()> {
        self.record.clear();
        let mut push = |text: &str| self.record.push_field(text.as_bytes());
        for cell in cells {
            match *cell {
                Cell::Text(ref text) if would_run(text) => push(&format!("'{text}")),
                Cell::Text(ref text) => push(text),
                Cell::Number(number) if number.is_finite() => {
                    push(zmij::Buffer::new().format(number))
                }
                Cell::Number(_) | Cell::Empty => push(""),
                Cell::Integer(integer) => push(itoa::Buffer::new().format(integer)),
                Cell::Boolean(flag) => push(if flag { "true" } else { "false" }),
            }
        }
        // Keeps the error's kind, by which a caller tells a closed pipe from a fault.
        self.writer.write_byte_record(&self.record).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Whether a spreadsheet would take this text for a formula.
fn would_run(text: &str) -> bool {
    let text = text.trim_start();
    match text.chars().next() {
        Some('=' | '@' | '＝' | '＠') => text.chars().nth(1).is_some(),
        Some('+' | '-' | '＋' | '－') => {
            // A bare dash, and a number with or without a unit, such as -20 °C, are only text.
            let quantity = text.trim_end_matches(|c: char| c.is_alphabetic() || " °℃%".contains(c));
            !text.trim_end().chars().all(|c| "+-".contains(c)) && parse_number(quantity).is_none()
        }
        _ => false,
    }
}
