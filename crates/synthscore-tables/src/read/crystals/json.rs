//! Finds pymatgen's objects in JSON of any size, however lists and dicts hold them.

use synthscore_chem::crystal::{Crystal, pymatgen};
use synthscore_chem::diagnostic::{InputCode, InputError};

use crate::json::value_end;
use crate::read::lines::Lines;
use crate::read::{MAX_LINE, too_long};

const MAX_DEPTH: usize = 32;
/// How far to look at first for the end of a value.
const LOOK_AHEAD: usize = 4 << 10;

/// Whether the text is a list, or lines, of records that are not pymatgen's objects themselves.
pub fn has_records(head: &str) -> bool {
    let head = head.trim_start();
    let first = head.strip_prefix('[').map_or(head, str::trim_start);
    let is_followed = || {
        value_end(head.as_bytes(), 0).is_some_and(|end| head[end..].trim_start().starts_with('{'))
    };
    first.starts_with('{')
        && !pymatgen::starts_an_object(first)
        && (head.starts_with('[') || is_followed())
}

#[derive(Default)]
pub struct Walk {
    /// The lists and dicts that are open, outermost first.
    open: Vec<Container>,
    /// The values at the top level so far. JSON Lines has several.
    documents: u64,
}

struct Container {
    is_list: bool,
    /// The key of its current value, or in a list its number from 1.
    place: String,
    values: u64,
    has_structures: bool,
}

fn broken(detail: &str) -> InputError {
    InputError::new(InputCode::InvalidStructure, detail)
}

impl Walk {
    pub fn next(&mut self, lines: &mut Lines) -> Result<Option<Crystal>, InputError> {
        loop {
            match peek(lines)? {
                None if self.open.is_empty() => return Ok(None),
                None => return Err(broken("the JSON is cut off")),
                Some(b']' | b'}') => {
                    lines.advance(1);
                    self.open.pop();
                }
                Some(_) => {
                    self.enter_value(lines)?;
                    if let Some(crystal) = self.read_value(lines)? {
                        return Ok(Some(crystal));
                    }
                }
            }
        }
    }

    fn enter_value(&mut self, lines: &mut Lines) -> Result<(), InputError> {
        let Some(container) = self.open.last_mut() else {
            self.documents += 1;
            return Ok(());
        };
        container.values += 1;
        container.place = match container.is_list {
            true => container.values.to_string(),
            false => take(lines, |key| {
                let key = serde_json::from_str::<String>(key).ok()?;
                Some(key.chars().take(200).collect())
            })?
            .ok_or_else(|| broken("this is not valid JSON"))?,
        };
        Ok(())
    }

    fn read_value(&mut self, lines: &mut Lines) -> Result<Option<Crystal>, InputError> {
        let first = peek(lines)?;
        let is_outermost = self.open.len() == 1;
        let (in_list, beside_structures) =
            self.open.last().map_or((false, false), |c| (c.is_list, c.has_structures));
        // Whatever stands in a structure's place gets a row, so that the rest keep theirs.
        let is_missing = first == Some(b'n') && (beside_structures || in_list && is_outermost)
            || in_list && beside_structures;
        if is_missing || pymatgen::starts_an_object(lines.ahead(pymatgen::HEAD)?) {
            let mut crystal = take(lines, pymatgen::read)?;
            self.open.last_mut().into_iter().for_each(|c| c.has_structures = true);
            if crystal.block.is_empty() || !in_list && !self.open.is_empty() {
                crystal.block = self.path(peek(lines)?.is_some());
            }
            return Ok(Some(crystal));
        }
        if !matches!(first, Some(b'[' | b'{')) {
            take(lines, |_| ())?;
        } else if self.open.len() < MAX_DEPTH {
            let is_list = first == Some(b'[');
            self.open.push(Container {
                is_list,
                place: String::new(),
                values: 0,
                has_structures: false,
            });
            lines.advance(1);
        } else {
            return Err(broken("the JSON is nested too deeply"));
        }
        Ok(None)
    }

    /// The keys and numbers that lead to the current value.
    fn path(&self, has_more: bool) -> String {
        let is_one_of_many = self.documents > 1 || self.open.is_empty() && has_more;
        let document = is_one_of_many.then(|| self.documents.to_string());
        let places = self.open.iter().map(|container| container.place.as_str());
        let places = places.filter(|&place| place != "structure");
        document.as_deref().into_iter().chain(places).collect::<Vec<_>>().join("/")
    }
}

/// Steps past what stands between values, and gives the byte after it.
fn peek(lines: &mut Lines) -> Result<Option<u8>, InputError> {
    loop {
        let text = lines.ahead(1)?;
        let rest = text.trim_start_matches(|c: char| c == ',' || c == ':' || c.is_whitespace());
        let (skipped, next) = (text.len() - rest.len(), rest.bytes().next());
        lines.advance(skipped);
        if next.is_some() || skipped == 0 {
            return Ok(next);
        }
    }
}

/// Hands the next value's text to `read`, and steps past it.
fn take<T>(lines: &mut Lines, read: impl FnOnce(&str) -> T) -> Result<T, InputError> {
    let mut wanted = LOOK_AHEAD;
    loop {
        let text = lines.ahead(wanted)?;
        match value_end(text.as_bytes(), 0) {
            Some(end) => {
                let value = read(&text[..end]);
                lines.advance(end);
                return Ok(value);
            }
            None if text.len() < wanted => return Err(broken("the JSON is cut off")),
            None if wanted >= MAX_LINE => return Err(too_long("one structure's JSON")),
            None => wanted *= 2,
        }
    }
}
