//! XYZ files: an atom count, a title, then an element and three coordinates a line.

use synthscore_chem::geometry::{Atom, Element, Vec3};

use super::{InputError, Line, Lines, Structure, check_count, invalid};

fn is_blank(line: &Line) -> bool {
    line.text.trim().is_empty()
}

fn fields<'a>(line: Line<'a>) -> impl Iterator<Item = &'a str> {
    line.text.split_whitespace()
}

fn is_atom(line: Line) -> bool {
    read_atom(line, &mut Structure::empty()).is_ok()
}

pub fn matches<'a>(mut lines: impl Lines<'a>) -> bool {
    let first = lines.find(|line| !is_blank(line)).and_then(|line| fields(line).next());
    first.is_some_and(|count| count.bytes().all(|byte| byte.is_ascii_digit()))
}

pub fn read<'a>(lines: impl Lines<'a>, structure: &mut Structure) -> Result<(), InputError> {
    let mut lines = lines.skip_while(is_blank);
    let count = lines.next().and_then(|line| fields(line).next()?.parse().ok());
    let count = count.unwrap_or(usize::MAX);
    check_count(count)?;
    // The title may be missing, if the atoms only add up with that line among them.
    let has_title =
        lines.clone().take(count + 1).take_while(|&line| is_atom(line)).count() != count;
    let mut lines = lines.skip(usize::from(has_title)).filter(|line| !is_blank(line));
    for read in 0..count {
        let short = || invalid(format!("the file ends after {read} of its {count} atoms"));
        read_atom(lines.next().ok_or_else(short)?, structure)?;
    }
    match lines.next() {
        Some(line) if is_atom(line) => Err(invalid(format!(
            "line {}: there are more atoms than the {count} that the first line gives",
            line.number
        ))),
        _ => Ok(()),
    }
}

fn read_atom(line: Line, structure: &mut Structure) -> Result<(), InputError> {
    let &[name, x, y, z] = &fields(line).take(4).collect::<Vec<_>>()[..] else {
        return Err(line.expected("an element and three coordinates", line.text));
    };
    let symbol = name.split(|c: char| c.is_ascii_digit() || c == '_').next().unwrap_or_default();
    let atom = match name.parse().ok().and_then(Element::from_number) {
        Some(element) => Atom::new(element),
        // A label such as C12 names its element first.
        None => line.atom(symbol).map_err(|_| line.expected("an element", name))?,
    };
    structure.push(line, atom, [x, y, z])
}

pub fn write(structure: &Structure, title: &str) -> String {
    let mut text = format!("{}\n{title}\n", structure.positions.len());
    for (atom, Vec3([x, y, z])) in structure.graph.atoms.iter().zip(&structure.positions) {
        text += &format!("{:<2} {x:10.4} {y:10.4} {z:10.4}\n", atom.element.symbol());
    }
    text
}
