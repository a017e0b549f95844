//! Lines of text with any line ending, in bounded memory.

use std::io::Read;

use synthscore_chem::diagnostic::InputError;

use super::{MAX_LINE, too_long, unreadable};

pub const CHUNK: usize = 64 << 10;
/// Windows turns a CRLF that is written in text mode into this.
const LONGEST_ENDING: &[u8] = b"\r\r\n";

pub struct Lines {
    /// Gives whole UTF-8 characters at each read.
    decoded: Box<dyn Read + Send>,
    chunk: Vec<u8>,
    text: String,
    ended: bool,
    /// Where the last line given starts in `text`, and where the next one does.
    start: usize,
    next: usize,
    /// The number of the last line given.
    number: u64,
}

impl Lines {
    pub fn new(decoded: Box<dyn Read + Send>) -> Self {
        let (chunk, text) = (vec![0; CHUNK], String::new());
        Self { decoded, chunk, text, ended: false, start: 0, next: 0, number: 0 }
    }

    pub fn of(text: String) -> Self {
        let decoded = Box::new(std::io::empty());
        Self { decoded, chunk: Vec::new(), text, ended: true, start: 0, next: 0, number: 0 }
    }

    /// The next line's number and its text, without the ending.
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<(u64, &str)>, InputError> {
        self.start = self.next;
        let mut length = 0;
        loop {
            let rest = &self.text.as_bytes()[self.start + length..];
            let found = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            length += found;
            if length > MAX_LINE {
                return Err(too_long(&format!("line {}", self.number + 1)));
            }
            if self.ended || rest.len() - found >= LONGEST_ENDING.len() {
                self.next = self.start + length + ending(&rest[found..]);
                break;
            }
            self.fill()?;
        }
        if self.next == self.start {
            return Ok(None);
        }
        self.number += 1;
        let line = &self.text[self.start..self.start + length];
        // A table copied from Markdown brings its code fence.
        let is_fence =
            line.strip_prefix("```").is_some_and(|rest| rest.chars().all(char::is_alphabetic));
        Ok(Some((self.number, if is_fence { "" } else { line })))
    }

    /// The text from the start of the last line given: at least `bytes` of it, or all that is left.
    pub fn ahead(&mut self, bytes: usize) -> Result<&str, InputError> {
        while !self.ended && self.text.len() - self.start < bytes {
            self.fill()?;
        }
        Ok(&self.text[self.start..])
    }

    /// Goes on after the line that holds byte `at` of what [`Self::ahead`] gave.
    pub fn skip_through(&mut self, at: usize) -> Result<(), InputError> {
        let mut left = at;
        while left >= self.next - self.start {
            left -= self.next - self.start;
            if self.next_line()?.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// The first lines, with `\n` endings. They stop where a quoted cell runs over a line end, so
    /// that a table is not taken for the structure file in one of its cells.
    pub fn head(mut self) -> Result<String, InputError> {
        let text = self.ahead(CHUNK)?;
        let text = text[..text.floor_char_boundary(CHUNK)].replace("\r\n", "\n");
        let mut head = String::new();
        for line in text.split(['\r', '\n']) {
            head.extend([line, "\n"]);
            let has_cell =
                line.starts_with('"') || [",\"", ";\"", "\t\""].iter().any(|at| line.contains(at));
            if has_cell && line.matches('"').count() % 2 == 1 {
                break;
            }
        }
        Ok(head)
    }

    /// For text that is not read by lines: goes on `bytes` after the start of [`Self::ahead`].
    pub fn advance(&mut self, bytes: usize) {
        self.start += bytes;
        self.next = self.start;
    }

    #[cold]
    fn fill(&mut self) -> Result<(), InputError> {
        self.text.drain(..self.start);
        (self.start, self.next) = (0, self.next - self.start);
        let read = self.decoded.read(&mut self.chunk).map_err(unreadable)?;
        self.text.push_str(str::from_utf8(&self.chunk[..read]).map_err(unreadable)?);
        self.ended = read == 0;
        Ok(())
    }
}

#[inline]
fn ending(rest: &[u8]) -> usize {
    match rest {
        [] => 0,
        [b'\r', b'\n', ..] => 2,
        _ if rest.starts_with(LONGEST_ENDING) => LONGEST_ENDING.len(),
        _ => 1,
    }
}
