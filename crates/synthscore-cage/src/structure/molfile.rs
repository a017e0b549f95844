//! Molfiles, V2000 and V3000, alone or as the first record of an SDF.

use synthscore_chem::geometry::{Atom, Bond, Vec3};

use super::{InputError, Line, Lines, Structure, check_count, invalid};

const V2000_MAX: usize = 999;
const V3000_PREFIX: &str = "M  V30 ";

/// How many lines come before the counts line, if this is a molfile. There are three, unless a
/// blank title was trimmed away or blank lines were added.
pub fn counts_line<'a>(lines: impl Lines<'a>) -> Option<usize> {
    let is_counts = |line: Line| {
        let counts = [0, 3].iter().all(|&at| line.columns(at, at + 3).parse::<u16>().is_ok());
        let version = line.text.trim_end().rsplit(' ').next().unwrap_or_default();
        let old = || line.number == 4 && lines.clone().any(|line| line.text.starts_with("M  END"));
        counts && (["V2000", "V3000"].iter().any(|v| v.eq_ignore_ascii_case(version)) || old())
    };
    lines.clone().take(10).position(is_counts)
}

pub fn read<'a>(
    lines: impl Lines<'a>,
    counts_line: usize,
    structure: &mut Structure,
) -> Result<(), InputError> {
    let says_3d = lines.clone().take(counts_line).any(|line| line.columns(20, 22) == "3D");
    let body = lines.skip(counts_line);
    let record = body.take_while(|l| !l.text.starts_with("M  END") && !l.text.starts_with("$$$$"));
    if record.clone().any(|line| line.text.starts_with(V3000_PREFIX)) {
        read_v3000(record, structure)?;
    } else {
        read_v2000(record, structure)?;
    }
    // Measuring a sketch would give numbers that look real.
    let is_flat = structure.positions.iter().all(|position| position.0[2] == 0.0);
    if is_flat && !says_3d && structure.positions.len() > 3 {
        return Err(invalid("the molfile is a flat drawing: every z is 0; save it in 3D"));
    }
    Ok(())
}

fn read_v2000<'a>(mut lines: impl Lines<'a>, structure: &mut Structure) -> Result<(), InputError> {
    let mut next = || lines.next().ok_or_else(cut_short);
    let counts = next()?;
    let atoms: usize = counts.integer("an atom count", counts.columns(0, 3))?;
    let bonds: usize = counts.integer("a bond count", counts.columns(3, 6))?;
    for _ in 0..atoms {
        let line = next()?;
        let charge = match line.columns(36, 39).parse::<i8>() {
            Ok(code @ 1..=7) => 4 - code,
            _ => 0,
        };
        let atom = Atom { charge, ..line.atom(line.columns(31, 34))? };
        structure.push(line, atom, [0, 10, 20].map(|start| line.columns(start, start + 10)))?;
    }
    let index = |line: Line, text: &str| {
        let number = text.parse().ok().filter(|number| (1..=atoms).contains(number));
        number.map(|number| number - 1).ok_or_else(|| line.expected("an atom's number", text))
    };
    for _ in 0..bonds {
        let line = next()?;
        let atoms = [index(line, line.columns(0, 3))?, index(line, line.columns(3, 6))?];
        let order = line.integer("a bond type", line.columns(6, 9))?;
        structure.graph.bonds.push(Bond { atoms, order });
    }
    for line in lines.filter(|line| matches!(line.columns(0, 6), "M  CHG" | "M  ISO")) {
        let entries: Vec<_> = line.text.split_whitespace().skip(3).collect();
        for &[number, value] in entries.as_chunks().0 {
            let atom = &mut structure.graph.atoms[index(line, number)?];
            match line.columns(3, 6) {
                "CHG" => atom.charge = line.integer("a charge", value)?,
                _ => atom.isotope = Some(line.integer("a mass number", value)?),
            }
        }
    }
    Ok(())
}

fn read_v3000<'a>(lines: impl Lines<'a>, structure: &mut Structure) -> Result<(), InputError> {
    let mut indices = rustc_hash::FxHashMap::default();
    let (mut block, mut entry, mut stated) = (String::new(), String::new(), None);
    for line in lines {
        let Some(text) = line.text.trim_end().strip_prefix(V3000_PREFIX) else { continue };
        if let Some(continued) = text.strip_suffix('-') {
            entry += continued;
            continue;
        }
        let whole = std::mem::take(&mut entry) + text;
        match (block.as_str(), &whole.split_whitespace().take(32).collect::<Vec<_>>()[..]) {
            (_, ["END", "CTAB"]) => break,
            (_, ["BEGIN", name, ..]) => block = (*name).to_owned(),
            (_, ["END", ..]) => block.clear(),
            (_, ["COUNTS", atoms, ..]) => stated = Some(line.integer("an atom count", atoms)?),
            ("ATOM", &[number, symbol, x, y, z, ref options @ ..]) => {
                let mut atom = line.atom(symbol)?;
                for option in options {
                    match option.split_once('=') {
                        Some(("CHG", charge)) => atom.charge = line.integer("a charge", charge)?,
                        Some(("MASS", mass)) => atom.isotope = mass.parse().ok(),
                        _ => {}
                    }
                }
                indices.insert(number.to_owned(), structure.positions.len());
                structure.push(line, atom, [x, y, z])?;
            }
            ("BOND", &[_, order, first, second, ..]) => {
                let [first, second] = [first, second].map(|number| {
                    indices.get(number).ok_or_else(|| line.expected("an atom's number", number))
                });
                let order = line.integer("a bond type", order)?;
                structure.graph.bonds.push(Bond { atoms: [*first?, *second?], order });
            }
            ("ATOM", _) => return Err(line.expected("an atom", &whole)),
            ("BOND", _) => return Err(line.expected("a bond", &whole)),
            _ => {}
        }
    }
    check_count(stated.unwrap_or(0))?;
    if stated > Some(structure.positions.len()) { Err(cut_short()) } else { Ok(()) }
}

fn cut_short() -> InputError {
    invalid("the molfile has fewer atoms or bonds than its counts line gives")
}

pub fn write(structure: &Structure, title: &str) -> String {
    let title = &title[..title.floor_char_boundary(80)];
    let fits = structure.graph.atoms.len().max(structure.graph.bonds.len()) <= V2000_MAX;
    let table = if fits { v2000_table(structure) } else { v3000_table(structure) };
    format!("{title}\n  synthsco          3D\n\n{table}M  END\n")
}

fn v2000_table(Structure { graph, positions }: &Structure) -> String {
    let (atoms, bonds) = (graph.atoms.len(), graph.bonds.len());
    let mut text = format!("{atoms:3}{bonds:3}  0  0  1  0  0  0  0  0999 V2000\n");
    for (atom, Vec3([x, y, z])) in graph.atoms.iter().zip(positions) {
        let (symbol, unused) = (atom.element.symbol(), "  0".repeat(11));
        text += &format!("{x:10.4}{y:10.4}{z:10.4} {symbol:<3} 0{unused}\n");
    }
    for Bond { atoms: [a, b], order } in &graph.bonds {
        text += &format!("{:3}{:3}{order:3}  0\n", a + 1, b + 1);
    }
    for (atom, number) in graph.atoms.iter().zip(1..) {
        if atom.charge != 0 {
            text += &format!("M  CHG  1 {number:3} {:3}\n", atom.charge);
        }
        if let Some(mass) = atom.isotope {
            text += &format!("M  ISO  1 {number:3} {mass:3}\n");
        }
    }
    text
}

fn v3000_table(Structure { graph, positions }: &Structure) -> String {
    let mut text = "  0  0  0  0  0  0  0  0  0  0999 V3000\n".to_owned();
    let mut add = |entry: &str| text.extend([V3000_PREFIX, entry, "\n"]);
    add("BEGIN CTAB");
    add(&format!("COUNTS {} {} 0 0 1", graph.atoms.len(), graph.bonds.len()));
    add("BEGIN ATOM");
    for ((atom, Vec3([x, y, z])), number) in graph.atoms.iter().zip(positions).zip(1..) {
        let mut entry = format!("{number} {} {x:.4} {y:.4} {z:.4} 0", atom.element.symbol());
        entry.extend((atom.charge != 0).then(|| format!(" CHG={}", atom.charge)));
        entry.extend(atom.isotope.map(|mass| format!(" MASS={mass}")));
        add(&entry);
    }
    add("END ATOM");
    if !graph.bonds.is_empty() {
        add("BEGIN BOND");
        for (Bond { atoms: [a, b], order }, number) in graph.bonds.iter().zip(1..) {
            add(&format!("{number} {order} {} {}", a + 1, b + 1));
        }
        add("END BOND");
    }
    add("END CTAB");
    text
}
