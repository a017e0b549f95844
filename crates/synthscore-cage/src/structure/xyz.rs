//! XYZ files: an atom count, a title, then an element and three coordinates a line. In an
//! extended XYZ file, the title says which columns those are.

use synthscore_chem::bonding::unpaired_electrons;
use synthscore_chem::diagnostic::InputError;
use synthscore_chem::geometry::{Atom, Element, Graph, Vec3};

use super::lines::{Frame, Line, Lines, check_count, invalid};

/// Where an atom's line has its element, and the first of its coordinates.
#[derive(Clone, Copy)]
struct Columns {
    element: usize,
    position: usize,
}

impl Columns {
    const PLAIN: Self = Self { element: 0, position: 1 };

    /// Reads `Properties=species:S:1:pos:R:3`, which gives each property's name, type and width.
    fn of(title: Line) -> Result<Self, InputError> {
        let text = title.text.to_ascii_lowercase();
        let value = text.match_indices("properties").find_map(|(at, key)| {
            let is_key = !text[..at].ends_with(|c: char| !c.is_whitespace());
            text[at + key.len()..].trim_start().strip_prefix('=').filter(|_| is_key)
        });
        let value = value.and_then(|value| value.split_whitespace().next());
        let Some(value) = value.filter(|value| value.contains(':')) else { return Ok(Self::PLAIN) };
        let fields: Vec<_> = value.trim_matches(['"', '\'']).split(':').collect();
        let start_of = |names: &[&str]| -> Option<usize> {
            let properties = fields.as_chunks().0;
            let index = names
                .iter()
                .find_map(|name| properties.iter().position(|[own, _, _]| own == name))?;
            properties[..index]
                .iter()
                .map(|[_, _, width]| width.parse::<u16>().ok().map(usize::from))
                .sum()
        };
        let element = start_of(&["species", "symbols", "element", "z", "numbers"]);
        match element.zip(start_of(&["pos", "positions"])) {
            Some((element, position)) => Ok(Self { element, position }),
            None => Err(title.expected("Properties with 'species' and 'pos'", value)),
        }
    }

    fn read(self, line: Line, frame: &mut Frame) -> Result<(), InputError> {
        let wanted = (self.element + 1).max(self.position + 3);
        let fields: Vec<_> = fields(line).take(wanted).collect();
        let (Some(name), Some(&[x, y, z])) =
            (fields.get(self.element), fields.get(self.position..self.position + 3))
        else {
            return Err(line.expected("an element and three coordinates", line.text));
        };
        let symbol =
            name.split(|c: char| c.is_ascii_digit() || c == '_').next().unwrap_or_default();
        let atom = match name.parse().ok().and_then(Element::from_number) {
            Some(element) => Atom::new(element),
            // A label such as C12 names its element first.
            None => line.atom(symbol).map_err(|_| line.expected("an element", name))?,
        };
        frame.push(line, atom, [x, y, z])
    }

    fn is_atom(self, line: Line) -> bool {
        self.read(line, &mut Frame::default()).is_ok()
    }
}

fn is_blank(line: &Line) -> bool {
    line.text.trim().is_empty()
}

fn fields<'a>(line: Line<'a>) -> impl Iterator<Item = &'a str> {
    line.text.split_whitespace()
}

pub fn matches<'a>(mut lines: impl Lines<'a>) -> bool {
    let first = lines.find(|line| !is_blank(line)).and_then(|line| fields(line).next());
    first.is_some_and(|count| count.bytes().all(|byte| byte.is_ascii_digit()))
}

pub fn read<'a>(lines: impl Lines<'a>) -> Result<Frame, InputError> {
    let mut lines = lines.skip_while(is_blank);
    let count = lines.next().and_then(|line| fields(line).next()?.parse().ok());
    let count = count.unwrap_or(usize::MAX);
    check_count(count)?;
    let columns = lines.clone().next().map_or(Ok(Columns::PLAIN), Columns::of)?;
    // The title may be missing, if the atoms only add up with that line among them.
    let has_title =
        lines.clone().take(count + 1).take_while(|&line| columns.is_atom(line)).count() != count;
    let mut lines = lines.skip(usize::from(has_title)).filter(|line| !is_blank(line));
    let mut frame = Frame::default();
    for read in 0..count {
        let short = || invalid(format!("the file ends after {read} of its {count} atoms"));
        columns.read(lines.next().ok_or_else(short)?, &mut frame)?;
    }
    match lines.clone().next() {
        Some(line) if columns.is_atom(line) => Err(invalid(format!(
            "line {}: there are more atoms than the {count} that the first line gives",
            line.number
        ))),
        _ => Ok(Frame { has_more: matches(lines), ..frame }),
    }
}

/// The format has no charges or radicals, so their totals follow the title.
pub fn write(graph: &Graph, positions: &[Vec3], title: &str) -> String {
    let charge: i32 = graph.atoms.iter().map(|atom| i32::from(atom.charge)).sum();
    let unpaired: u32 = unpaired_electrons(graph).into_iter().map(u32::from).sum();
    let mut text = format!("{}\n{title}", positions.len());
    text.extend((charge != 0).then(|| format!(" charge={charge}")));
    text.extend((unpaired != 0).then(|| format!(" unpaired_electrons={unpaired}")));
    text.push('\n');
    for (atom, Vec3([x, y, z])) in graph.atoms.iter().zip(positions) {
        text += &format!("{:<2} {x:10.4} {y:10.4} {z:10.4}\n", atom.element.symbol());
    }
    text
}
