//! What a column's name, or a cell's text, says about the column.

use synthscore_chem::crystal::Format;
use synthscore_chem::diagnostic::Warning;
use synthscore_chem::formula;

use super::Subject;
use crate::is_missing;

/// How surely a name marks the input column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Unknown,
    /// `Compound`, which heads names as often as structures.
    Vague,
    /// `Structure (SMILES)`, but also `formula_weight`.
    Mentioned,
    Exact,
}

const SMILES: &[&str] = &["smiles", "smile", "smi", "cxsmiles", "isosmiles"];
const FORMULA: &[&str] = &[
    "formula",
    "formulas",
    "formulae",
    "composition",
    "compositions",
    "formel",
    "summenformel",
    "formule",
    "fórmula",
    "化学式",
    "分子式",
];
const VAGUE: &[&str] = &[
    "input",
    "structure",
    "struktur",
    "molecule",
    "mol",
    "compound",
    "material",
    "precursor",
    "substance",
    "chemical",
    "candidate",
    "phase",
    "comp",
    "amine",
    "diamine",
    "aldehyde",
    "trialdehyde",
];
/// What tells a remark in a cell, such as `no SMILES`, from a name.
const REMARKS: &[&str] = &["not", "no", "invalid", "bad", "missing", "unknown", "broken", "wrong"];
/// Names of ids, with everything but letters and digits left out.
const CODES: &[&str] = &[
    "identifier",
    "catalog",
    "catalogue",
    "catalogno",
    "catalogueno",
    "catalognumber",
    "cataloguenumber",
    "catno",
    "productno",
    "productnumber",
    "productcode",
    "itemno",
    "sku",
    "code",
    "cid",
    "mpid",
    "idnumber",
    "compoundid",
    "molid",
    "ref",
    "reference",
    "barcode",
];
const NUMBERS: &[&str] =
    &["no", "nr", "number", "entry", "index", "cas", "casno", "casnumber", "casrn"];
const NAMES: &[&str] =
    &["name", "names", "title", "compound", "sample", "designation", "désignation"];

/// Columns of our results that a user's own table is unlikely to have three of.
const OURS: &[&str] = &[
    "difficulty",
    "raw",
    "easy",
    "aldehydes",
    "amines",
    "synthesizability",
    "synthesizable",
    "known",
    "warnings",
    "error_code",
    "duplicate_of",
    "best_rank",
    "pairs",
    "amine_difficulty",
    "aldehyde_difficulty",
];

/// Whether a column holds a model's answers, because the table is our own results, read back.
pub fn is_our_column(columns: &[String], at: usize) -> bool {
    let name = columns[at].as_str();
    // Where the user had such a column, ours was renamed, and all of ours come after theirs.
    let renamed = columns.iter().position(|other| other.strip_prefix("synthscore_") == Some(name));
    let marks = match renamed {
        Some(renamed) => {
            let between = columns.get(at + 1..renamed).unwrap_or_default();
            2 * between.iter().filter(|other| *other == "error_code").count()
        }
        None => {
            let weight = |other: &String| match other.as_str() {
                other if other == "model" || other.starts_with("synthscore_") => 2,
                other => usize::from(other != name && OURS.contains(&other)),
            };
            columns.iter().map(weight).sum()
        }
    };
    name.starts_with("synthscore_") || OURS.contains(&name) && marks >= 2
}

/// The words of a name in lower case: `isoSMILES_2` has `iso`, `smiles` and `2`.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for character in name.trim().chars().take(80) {
        let is_break = previous.is_lowercase() && character.is_uppercase()
            || previous.is_numeric() != character.is_numeric();
        spaced.extend(is_break.then_some(' '));
        spaced.extend(character.to_lowercase());
        previous = character;
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// The column that a user means by `wanted`: spelled just so, or else in any case.
pub fn position<'a>(
    mut names: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
) -> Option<usize> {
    let (wanted, lower) = (wanted.trim(), wanted.trim().to_lowercase());
    let exact = names.clone().position(|name| name.trim() == wanted);
    exact.or_else(|| names.position(|name| name.trim().to_lowercase() == lower))
}

/// How well a name suits the id column, where it does at all. Lower is better.
pub fn id_order(name: &str) -> Option<u8> {
    let words = words(name);
    let (joined, last) = (words.concat(), words.last()?.as_str());
    let suits = [
        joined == "id",
        last == "id" || CODES.contains(&joined.as_str()),
        NUMBERS.contains(&joined.as_str()),
        NAMES.contains(&last),
    ];
    (0..).zip(suits).find_map(|(order, suits)| suits.then_some(order))
}

/// Whether a cell could be a column's name, rather than a number or the mark of a missing one.
pub fn is_name(cell: &str) -> bool {
    cell.trim_start().starts_with(char::is_alphabetic) && !is_missing(cell)
}

/// Whether a name is that of a column of amines or of aldehydes, and which.
pub fn role(name: &str) -> Option<&'static str> {
    let words = words(name);
    let names = |role: &&str| words.iter().any(|word| word.trim_end_matches('s').ends_with(role));
    ["amine", "aldehyde"].into_iter().find(names)
}

impl Subject {
    pub(super) fn plural(self) -> &'static str {
        match self {
            Self::Formula => "formulas",
            Self::Smiles => "SMILES",
        }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Formula { Self::Smiles } else { Self::Formula }
    }

    pub(super) fn rank(self, name: &str) -> Rank {
        let own = if self == Self::Formula { FORMULA } else { SMILES };
        let words = words(name);
        let joined = words.concat();
        let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let is_vague = |word: &String| VAGUE.contains(&word.strip_suffix('s').unwrap_or(word));
        // Of PubChem's two columns, only the isomeric one has stereochemistry.
        if own.contains(&joined.as_str()) || self == Self::Smiles && joined == "isomericsmiles" {
            Rank::Exact
        } else if (has(own) || joined.ends_with(own[0])) && !has(REMARKS) {
            Rank::Mentioned
        } else if !words.is_empty() && words.iter().all(is_vague) {
            Rank::Vague
        } else {
            Rank::Unknown
        }
    }

    /// 2 for a cell that holds this subject, 1 for a lone element, which may be a code such as
    /// `B12` or the `N` of yes and no, and 0 for anything else.
    pub(super) fn evidence(self, cell: &str) -> usize {
        if self == Self::Formula && Format::of(cell).is_some() {
            return 2;
        }
        let cell = cell.trim();
        match self {
            // As a heading, it is no compound of carbon, iodine and fluorine.
            Self::Formula if cell.eq_ignore_ascii_case("cif") => 0,
            _ if !cell.contains(char::is_alphabetic) => 0,
            Self::Formula => formula::parse(cell).map_or(0, |parsed| {
                // `ID` can be read as a formula, with deuterium.
                let is_doubtful =
                    |warning: &Warning| matches!(&*warning.code, "recased" | "isotope");
                if parsed.warnings.iter().any(is_doubtful) {
                    1
                } else {
                    parsed.composition.amounts().len().min(2)
                }
            }),
            Self::Smiles => smiles_atoms(cell).unwrap_or(0).min(2),
        }
    }
}

/// The atoms of what is spelled like a SMILES. Wrong chemistry still marks its column.
fn smiles_atoms(cell: &str) -> Option<usize> {
    let smiles = match cell.split_once(" |") {
        Some((smiles, extension)) => extension.ends_with('|').then_some(smiles)?,
        None => cell,
    };
    let (mut atoms, mut open_rings, mut has_ring, mut is_aromatic) = (0, 0u16, false, false);
    let mut rest = smiles.as_bytes();
    while !rest.is_empty() {
        let length = match *rest {
            [b'[', ..] => memchr::memchr(b']', rest).filter(|&close| close < 12)? + 1,
            [b'C', b'l', ..] | [b'B', b'r', ..] => 2,
            [first, ..] if b"BCNOPSFIbcnops*".contains(&first) => 1,
            [first, ..] if atoms > 0 && b"()=#$:/\\.-%0123456789".contains(&first) => {
                if first.is_ascii_digit() {
                    (open_rings, has_ring) = (open_rings ^ (1 << (first - b'0')), true);
                }
                rest = &rest[1..];
                continue;
            }
            _ => return None,
        };
        is_aromatic |= rest[0].is_ascii_lowercase();
        (atoms, rest) = (atoms + 1, &rest[length..]);
    }
    // Catalogue numbers such as BB-0011 have digits in a row that no SMILES has.
    let is_code = smiles.contains("00") || smiles.contains("-0");
    (open_rings == 0 && (has_ring || !is_aromatic) && !is_code).then_some(atoms)
}
