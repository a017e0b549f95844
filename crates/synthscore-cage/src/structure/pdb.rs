//! PDB files: the ATOM and HETATM records of the first model.

use synthscore_chem::diagnostic::InputError;
use synthscore_chem::geometry::Element;

use super::lines::{Frame, Line, Lines};

pub fn is_atom(line: Line) -> bool {
    line.text.starts_with("ATOM ") || line.text.starts_with("HETATM")
}

pub fn read<'a>(lines: impl Lines<'a>) -> Result<Frame, InputError> {
    let is_displaced = |line: &Line| {
        !line.text.starts_with(|c: char| c.is_ascii_uppercase())
            && (line.text.contains("ATOM  ") || line.text.contains("HETATM"))
    };
    // Skipping it like any unknown record would silently lose an atom.
    if let Some(line) = lines.clone().find(is_displaced) {
        return Err(line.expected("a record that starts in the first column", line.text));
    }
    let model = lines.skip_while(|&line| !is_atom(line));
    let goes_on = |line: &Line| !matches!(line.columns(0, 6), "ENDMDL" | "END");
    let has_more = model.clone().skip_while(goes_on).any(is_atom);
    let mut frame = Frame { has_more, ..Frame::default() };
    let model = model.take_while(goes_on);
    let atoms = model.filter(|&line| is_atom(line));
    let aligned = atoms.clone().any(|line| line.columns(12, 13).is_empty());
    // A disordered residue lists its atoms once for each location. The first is kept.
    let mut kept = ("", "");
    for line in atoms {
        let (residue, location) = (line.columns(21, 27), line.columns(16, 17));
        if !location.is_empty() {
            if kept.0 != residue || kept.1.is_empty() {
                kept = (residue, location);
            }
            if location != kept.1 {
                continue;
            }
        }
        let stated = line.columns(76, 78);
        let is_stated = !stated.is_empty() && stated.bytes().all(|byte| byte.is_ascii_alphabetic());
        let atom = line.atom(if is_stated { stated } else { element_in_name(line, aligned) })?;
        frame.push(line, atom, [30, 38, 46].map(|start| line.columns(start, start + 8)))?;
    }
    Ok(frame)
}

/// The element of a record that has no element column. In a file that is `aligned` as the format
/// asks, only two-letter elements and four-character names start in column 13.
fn element_in_name<'a>(line: Line<'a>, aligned: bool) -> &'a str {
    let name = line.columns(12, 16);
    let letters = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let (Some(one), Some(two)) = (letters.get(..1), letters.get(..2)) else {
        return letters;
    };
    let placed_as_two = aligned && name.len() < 4 && line.columns(12, 14) == two;
    let is_ion = name == line.columns(17, 20);
    let reads_as_two = two.ends_with(|c: char| c.is_ascii_lowercase())
        || matches!(two, "CL" | "BR" | "SI" | "SE")
        || !matches!(one, "H" | "D" | "B" | "C" | "N" | "O" | "P" | "S");
    let is_two = Element::from_symbol(two).is_some() && (placed_as_two || is_ion || reads_as_two);
    if is_two { two } else { one }
}
