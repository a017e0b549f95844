//! A formula while it is rewritten, which remembers where each of its bytes was typed.

use std::ops::{Deref, Range};

#[derive(Default)]
pub struct Text {
    text: String,
    /// For each byte of `text`, the character of the input that it came from.
    positions: Vec<usize>,
    /// The character of the input that follows the last.
    end: usize,
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Text {
    /// An empty text for an input of `characters` characters.
    pub fn new(characters: usize) -> Self {
        Self { end: characters, ..Self::default() }
    }

    pub fn position(&self, byte: usize) -> usize {
        self.positions.get(byte).copied().unwrap_or(self.end)
    }

    pub fn push(&mut self, character: char, position: usize) {
        self.text.push(character);
        self.positions.resize(self.text.len(), position);
    }

    pub fn replace(&mut self, span: Range<usize>, with: &str) {
        let position = self.position(span.start);
        self.text.replace_range(span.clone(), with);
        self.positions.splice(span, std::iter::repeat_n(position, with.len()));
    }

    /// Drops all that is outside `span`.
    pub fn keep(&mut self, span: Range<usize>) {
        self.end = self.position(span.end);
        self.replace(span.end..self.len(), "");
        self.replace(0..span.start, "");
    }

    /// Where `part`, a slice of this text, lies in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }
}
