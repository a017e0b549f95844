//! CIF's blocks, tags, loops, quotes and text fields, a line at a time.

use super::block::{Block, Tag};
use super::{cell, starts_with};
use crate::crystal::{Crystal, Reader, invalid};

/// No text field of a tag that is kept is nearly this long.
const MAX_FIELD: usize = 4 << 10;
const MAX_COLUMNS: usize = 1000;

#[derive(Default)]
pub struct Blocks {
    block: Block,
    state: State,
    /// The tag of each of the open loop's columns, if it is one that is kept.
    columns: Vec<Option<Tag>>,
    /// The open text field, and the line where it starts.
    field: Option<(String, u64)>,
    line: u64,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Between,
    AfterTag(Tag),
    LoopHeader,
    /// The column of the next value.
    LoopValues(usize),
}

impl Reader for Blocks {
    fn line(&mut self, number: u64, line: &str, found: &mut Vec<Crystal>) {
        // Text that was copied from a web page has these.
        if !line.is_ascii() && line.contains('\u{a0}') {
            return self.line(number, &line.replace('\u{a0}', " "), found);
        }
        self.line = number;
        let mut rest = line.trim_start_matches('\u{feff}');
        match (self.field.as_mut(), rest.strip_prefix(';')) {
            (None, None) => {}
            (None, Some(text)) => return self.field = Some((text.to_owned(), number)),
            (Some((field, _)), None) if field.len() < MAX_FIELD => {
                return field.extend([" ", rest]);
            }
            (Some(_), None) => return,
            (Some(_), Some(after)) => {
                let (field, _) = self.field.take().unwrap_or_default();
                self.value(&field);
                rest = after;
            }
        }
        loop {
            rest = rest.trim_ascii_start();
            rest = match rest.as_bytes().first() {
                None | Some(b'#' | 0x1a) => return,
                Some(b'\'' | b'"') => {
                    let (text, after) = quoted(rest);
                    self.value(text);
                    after
                }
                Some(_) => self.word(rest, found),
            };
        }
    }

    fn finish(&mut self, found: &mut Vec<Crystal>) {
        if let Some((_, line)) = self.field.take() {
            let detail = format!("the text field that starts with ; at line {line} never ends");
            self.block.error.get_or_insert(invalid(detail));
        }
        self.enter(State::Between);
        let block = std::mem::take(&mut self.block);
        let contents = cell::contents(&block);
        found.extend(contents.map(|contents| Crystal { block: block.name, contents }));
    }
}

impl Blocks {
    /// Takes the word at the start of `text`, and gives the rest.
    fn word<'a>(&mut self, text: &'a str, found: &mut Vec<Crystal>) -> &'a str {
        let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
        let (word, rest) = text.split_at(end);
        if word.starts_with('_') {
            self.tag(Tag::named(word));
        } else if word.as_bytes().get(4) == Some(&b'_') && starts_with(word, "data") {
            self.finish(found);
            // Some programs write a name with spaces in it.
            let (name, rest) = phrase(text);
            let is_name = !name.to_ascii_lowercase().contains("loop_");
            self.block.name = if is_name { name } else { word }[5..].chars().take(200).collect();
            return if is_name { rest } else { &text[end..] };
        } else if word.eq_ignore_ascii_case("loop_") {
            self.enter(State::LoopHeader);
            self.columns.clear();
        } else if !rest.is_empty() && self.lacks_quotes(word) {
            let (value, rest) = phrase(text);
            self.value(value);
            return rest;
        } else {
            self.value(word);
        }
        rest
    }

    /// Whether `word` only starts its value, as in `x, y, z` or `P 21/c`.
    fn lacks_quotes(&self, word: &str) -> bool {
        let tag = match self.state {
            State::AfterTag(tag) if tag.has_spaces() => return true,
            State::AfterTag(tag) => Some(tag),
            State::LoopHeader => self.columns.first().copied().flatten(),
            State::LoopValues(column) => self.columns[column],
            State::Between => None,
        };
        tag == Some(Tag::Operation) && (word.ends_with(',') || word.matches(',').count() == 1)
    }

    fn tag(&mut self, tag: Option<Tag>) {
        match self.state {
            State::LoopHeader if self.columns.len() < MAX_COLUMNS => self.columns.push(tag),
            _ => self.enter(tag.map_or(State::Between, State::AfterTag)),
        }
    }

    fn value(&mut self, value: &str) {
        let column = match self.state {
            State::Between => return,
            State::AfterTag(tag) => {
                self.state = State::Between;
                return self.block.push(tag, value);
            }
            State::LoopHeader => match self.open_loop() {
                true => 0,
                false => return self.state = State::Between,
            },
            State::LoopValues(column) => column,
        };
        self.columns[column].inspect(|&tag| self.block.push(tag, value));
        let next = if column + 1 == self.columns.len() { 0 } else { column + 1 };
        self.state = State::LoopValues(next);
    }

    /// Says whether the loop has values to keep. Of two lists of one thing, the later is kept.
    fn open_loop(&mut self) -> bool {
        let has_sites = self.block.rows(Tag::X) > 0;
        if has_sites && !self.columns.contains(&Some(Tag::X)) {
            self.columns.iter_mut().for_each(|tag| *tag = tag.filter(|tag| !tag.is_of_sites()));
        }
        self.columns.iter().flatten().for_each(|&tag| self.block.forget(tag));
        self.columns.iter().any(Option::is_some)
    }

    fn enter(&mut self, state: State) {
        let is_needed = |tag: &Tag| tag.is_of_sites() || *tag == Tag::Operation;
        if matches!(self.state, State::LoopValues(1..))
            && self.columns.iter().flatten().any(is_needed)
        {
            let line = self.line;
            let detail = format!("the loop that ends by line {line} is cut off or lacks a value");
            self.block.error.get_or_insert(invalid(detail));
        }
        self.state = state;
    }
}

/// A quote closes only before a space, so `'O1''` and `'-P 3 2"'` are single values.
fn quoted(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let closes = |&at: &usize| {
        bytes[at] == bytes[0] && bytes.get(at + 1).is_none_or(u8::is_ascii_whitespace)
    };
    (1..bytes.len()).find(closes).map_or((&text[1..], ""), |end| (&text[1..end], &text[end + 1..]))
}

/// The words up to the end of the line, a comment or a tag.
fn phrase(text: &str) -> (&str, &str) {
    let ends = |pair: &[u8]| pair[0].is_ascii_whitespace() && matches!(pair[1], b'#' | b'_');
    let end = text.as_bytes().windows(2).position(ends).unwrap_or(text.len());
    (text[..end].trim_ascii_end(), &text[end..])
}
