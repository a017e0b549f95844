//! Rows as lines of JSON: how they are stored, exported and passed between steps.

use serde::{Deserialize, Serialize};

/// Bounds the memory of a step however wide the rows are.
const CHUNK_BYTES: usize = 2 << 20;

/// A chunk of rows. Each line ends with a line feed.
#[derive(Clone, Default)]
pub struct Lines {
    text: Vec<u8>,
    rows: usize,
}

impl Lines {
    pub fn from_bytes(text: Vec<u8>) -> Self {
        Self { rows: memchr::memchr_iter(b'\n', &text).count(), text }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.text
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_full(&self, rows: usize) -> bool {
        self.rows >= rows || self.text.len() >= CHUNK_BYTES
    }

    pub fn push(&mut self, row: &impl Serialize) {
        serde_json::to_writer(&mut self.text, row).expect("our rows have only string keys");
        self.end_line();
    }

    /// Adds the one line that `write` adds to the text.
    pub fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.text);
        self.end_line();
    }

    pub fn push_line(&mut self, line: &str) {
        self.text.extend_from_slice(line.as_bytes());
        self.end_line();
    }

    /// Adds one object with the fields of both. Neither may be empty.
    pub fn push_joined(&mut self, first: &str, second: &str) {
        self.text.extend_from_slice(&first.as_bytes()[..first.len() - 1]);
        self.text.push(b',');
        self.push_line(&second[1..]);
    }

    fn end_line(&mut self) {
        self.text.push(b'\n');
        self.rows += 1;
    }

    /// Writes the rows as a JSON list.
    pub fn write_list(&self, out: &mut impl std::io::Write) -> std::io::Result<()> {
        out.write_all(b"[")?;
        for (at, line) in self.iter().enumerate() {
            out.write_all(if at == 0 { b"" } else { b"," })?;
            out.write_all(line.as_bytes())?;
        }
        out.write_all(b"]")
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let text = str::from_utf8(&self.text).expect("lines are written as text");
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', &self.text);
        ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<Vec<T>> {
        self.iter().map(serde_json::from_str).collect()
    }

    pub fn compress(&self) -> Vec<u8> {
        lz4_flex::block::compress_prepend_size(&self.text)
    }

    pub fn decompress(data: &[u8]) -> std::io::Result<Self> {
        lz4_flex::block::decompress_size_prepended(data)
            .map(Self::from_bytes)
            .map_err(std::io::Error::other)
    }
}
