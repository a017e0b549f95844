//! Tells the crystal formats apart.

/// How much of a text's start decides its format.
const HEAD: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Cif,
    Poscar,
    Xyz,
    Pymatgen,
}

impl Format {
    /// The format that a text starts in.
    pub fn of(text: &str) -> Option<Self> {
        let head = text[..text.floor_char_boundary(HEAD)].trim_start_matches('\u{feff}');
        if !head.contains(['\n', '\r', '{']) {
            return None;
        }
        let ending = if head.contains('\n') { '\n' } else { '\r' };
        let lines = || head.split(ending).map(str::trim);
        if is_poscar(lines()) {
            Some(Self::Poscar)
        } else if is_xyz(lines()) {
            Some(Self::Xyz)
        } else if is_cif(lines()) {
            Some(Self::Cif)
        } else {
            is_pymatgen(head).then_some(Self::Pymatgen)
        }
    }

    /// The format that a file's name promises. It matters only if the content is of none.
    pub fn named(path: &str) -> Option<Self> {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let is_vasp = |word| name.starts_with(word) || name.ends_with(word);
        match extension {
            Some("cif" | "mcif") => Some(Self::Cif),
            Some("vasp" | "poscar" | "contcar") => Some(Self::Poscar),
            Some("xyz" | "extxyz") => Some(Self::Xyz),
            // POSCAR.1 and POSCAR_Li0.5CoO2 have no extension.
            Some(other) if other.starts_with(char::is_alphabetic) => None,
            _ => (is_vasp("poscar") || is_vasp("contcar")).then_some(Self::Poscar),
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Cif => "a CIF file",
            Self::Poscar => "a POSCAR file",
            Self::Xyz => "an XYZ file",
            Self::Pymatgen => "pymatgen's JSON",
        }
    }
}

/// How many numbers stand at the start of a line, after `skipped` words.
pub(super) fn numbers(line: &str, skipped: usize) -> usize {
    let is_number = |word: &&str| {
        // `Nan` and `Inf` are no numbers here, but Fortran's 1.0D-3 is.
        word.starts_with(|c: char| !c.is_alphabetic())
            && (word.parse::<f64>().is_ok() || word.replace(['d', 'D'], "e").parse::<f64>().is_ok())
    };
    line.split_whitespace().skip(skipped).take_while(is_number).count()
}

pub(super) fn is_vector(line: &str) -> bool {
    numbers(line, 0) == 3
        && line.split_whitespace().nth(3).is_none_or(|rest| rest.starts_with(['!', '#']))
}

fn is_poscar<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    lines.nth(1).is_some_and(|scale| numbers(scale, 0) > 0)
        && lines.take(3).filter(|line| is_vector(line)).count() == 3
}

fn is_xyz<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut lines = lines.skip_while(|line| line.is_empty());
    lines.next().is_some_and(|count| count.parse::<u32>().is_ok())
        && lines.next().is_some_and(|comment| {
            comment.contains("Properties=") || lines.next().is_some_and(|a| numbers(a, 1) >= 3)
        })
}

fn is_cif<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    use super::cif::starts_with;
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '`']));
    let mut has_block = false;
    while let Some(line) = lines.next() {
        if !starts_with(line, "data_") && !starts_with(line, "global_") {
            // A table may be headed by CIF's tags too.
            return (line.starts_with('_') || starts_with(line, "loop_"))
                && (has_block || lines.any(|line| starts_with(line, "_atom_site")));
        }
        has_block = true;
    }
    false
}

fn is_pymatgen(head: &str) -> bool {
    let has = |text| head.contains(text);
    head.trim_start().starts_with(['{', '['])
        && (has("\"pymatgen.")
            || has("'pymatgen.")
            || has("\"sites\"") && has("\"species\"")
            || has("'sites'") && has("'species'"))
}
