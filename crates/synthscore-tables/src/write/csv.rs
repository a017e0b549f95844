//! CSV as RFC 4180 has it, but with `\n` line ends: UTF-8, with no byte-order mark.

use std::io::{self, Write};

use super::Column;
use crate::cell::{Cell, Kind};
use crate::parse_number;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Encoder<W> {
    out: W,
    /// Says which cells need quotes. Most do not, and are copied straight to the buffer.
    rules: csv_core::Writer,
    buffer: Vec<u8>,
}

impl<W: Write> Encoder<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<Self> {
        let mut encoder = Self { out, rules: csv_core::Writer::new(), buffer: Vec::new() };
        let header: Vec<_> =
            columns.iter().map(|column| Cell::new(Kind::Text, &column.name)).collect();
        encoder.write_row(&header)?;
        Ok(encoder)
    }

    pub fn write_row(&mut self, cells: &[Cell]) -> io::Result<()> {
        for Cell { kind, text } in cells {
            match kind {
                Kind::Empty => {}
                Kind::Text
                    if !text.starts_with(|c: char| c.is_ascii_alphanumeric())
                        && would_run(text) =>
                {
                    self.push_text(&format!("'{text}"))
                }
                Kind::Text | Kind::Json => self.push_text(text),
                _ => self.buffer.extend_from_slice(text.as_bytes()),
            }
            self.buffer.push(b',');
        }
        self.buffer.truncate(self.buffer.len() - cells.len().min(1));
        // Readers skip a blank line.
        let is_blank = matches!(cells, [only] if only.text.is_empty());
        self.buffer.extend_from_slice(if is_blank { b"\"\"\n" } else { b"\n" });
        if self.buffer.len() >= BUFFER_BYTES {
            self.out.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    #[inline(always)]
    fn push_text(&mut self, text: &str) {
        let text = text.as_bytes();
        if !self.rules.should_quote(text) {
            return self.buffer.extend_from_slice(text);
        }
        // The buffer is filled with quotes, so stepping over a byte doubles the one before it.
        let mut at = self.buffer.len() + 1;
        self.buffer.resize(at + 2 * text.len() + 1, b'"');
        for &byte in text {
            self.buffer[at] = byte;
            at += 1 + usize::from(byte == b'"');
        }
        self.buffer.truncate(at + 1);
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(&self.buffer)?;
        self.out.flush()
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
