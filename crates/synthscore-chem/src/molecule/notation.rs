//! What surrounds a SMILES as people send it: blanks, a name, a CXSMILES block, or something else.

use super::extensions;
use super::isomers::StereoGroups;
use super::limits::{self, MAX_CHARACTERS};
use super::structure::Structure;
use super::syntax::{self, invalid};
use crate::diagnostic::{InputCode, InputError, Warning};

/// Characters that come along when text is copied from a page, and that nobody can see.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// A structure, and the groups of stereocentres that its CXSMILES block gives.
type Reading = (Structure, Option<Box<StereoGroups>>);

pub fn read(input: &str, warnings: &mut Vec<Warning>) -> Result<Reading, InputError> {
    if input.len() > MAX_CHARACTERS && input.trim().chars().nth(MAX_CHARACTERS).is_some() {
        return Err(limits::exceeded(MAX_CHARACTERS, "characters"));
    }
    if !input.is_empty() && input.bytes().fold(true, |all, byte| all & byte.is_ascii_graphic()) {
        return Ok((Structure::read(input).map_err(|error| explain(input, error))?, None));
    }
    let kept = || {
        let visible = input.chars().enumerate().filter(|&(_, character)| !is_invisible(character));
        visible.skip_while(|(_, character)| character.is_whitespace())
    };
    let line: String = kept().map(|(_, character)| character).collect();
    read_line(line.trim_end(), warnings).map_err(|mut error| {
        error.position = error.position.map(|byte| {
            let character = kept().nth(line[..byte].chars().count());
            character.map_or(input.chars().count(), |(position, _)| position)
        });
        error
    })
}

/// Positions in errors are bytes of `line`.
fn read_line(line: &str, warnings: &mut Vec<Warning>) -> Result<Reading, InputError> {
    if line.is_empty() {
        return Err(InputError::new(InputCode::EmptyInput, "the SMILES is empty"));
    }
    let (smiles, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let mut rest = rest.trim_start();
    if let Some(cause) = stray_space(smiles, rest) {
        return Err(invalid(smiles.len(), cause));
    }
    let mut structure = Structure::read(smiles).map_err(|error| explain(smiles, error))?;
    let mut groups = None;
    if let Some(block) = rest.strip_prefix('|') {
        let start = line.len() - rest.len();
        let (block, name) = block
            .split_once('|')
            .ok_or_else(|| invalid(start, "this CXSMILES block is never closed"))?;
        (structure, groups) =
            extensions::read(block, structure, warnings).map_err(|error| error.at(start))?;
        rest = name.trim_start();
    }
    if !rest.is_empty() {
        let detail = "the text after the SMILES was taken for a name and ignored";
        warnings.push(Warning::new("text_ignored", detail));
    }
    Ok((structure, groups.map(Box::new)))
}

/// Why the blank after `smiles` cannot be the one before a name.
fn stray_space(smiles: &str, rest: &str) -> Option<&'static str> {
    let next = rest.split_whitespace().next()?;
    if smiles.rfind('[') > smiles.rfind(']') {
        return Some("a bracket atom cannot hold a space; in a URL, write '+' as %2B");
    }
    let reads = |tail: &str| syntax::read(&format!("{smiles}{tail}")).is_ok();
    let continues =
        next.starts_with('.') || reads(next) || reads(&rest.split_whitespace().collect::<String>());
    continues
        .then_some("the SMILES seems to go on after this space; remove it, or the text after it")
}

/// Names what was sent instead of a SMILES, where that helps more than the first fault does.
#[cold]
fn explain(text: &str, error: InputError) -> InputError {
    let lengths = |allowed: fn(&u8) -> bool| -> Option<Vec<usize>> {
        text.split('-')
            .map(|part| part.as_bytes().iter().all(allowed).then_some(part.len()))
            .collect()
    };
    let other = |what| invalid(0, format!("this is {what}, not a SMILES"));
    let counted = text.as_bytes().windows(2).position(|at| at[0] == b'.' && at[1].is_ascii_digit());
    if text.starts_with("InChI=") || text.starts_with("1S/") {
        other("an InChI")
    } else if let Some([14, 10, 1]) = lengths(u8::is_ascii_uppercase).as_deref() {
        other("an InChIKey")
    } else if let Some([2..=7, 2, 1]) = lengths(u8::is_ascii_digit).as_deref() {
        other("a CAS number")
    } else if text.starts_with('#') && (text == "#N/A" || text.ends_with(['!', '?'])) {
        other("a spreadsheet's error value")
    } else if let Some(dot) = counted.filter(|&dot| dot > 0 && error.position == Some(dot + 1)) {
        invalid(dot + 1, "SMILES has no multipliers: write a dihydrochloride as .Cl.Cl")
    } else {
        error
    }
}
