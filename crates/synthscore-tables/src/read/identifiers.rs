//! Finds the column of CAS numbers or of names, in a table of molecules with no structures.

use std::cmp::Reverse;

use super::names::{self, Rank};
use super::plan::{Plan, Sample, numbered};
use super::{Identifier, ReadOptions};
use crate::row::{Row, is_blank};

/// What follows `CAS` in a column's name.
const NUMBER: &[&str] = &[
    "",
    "no",
    "nr",
    "n",
    "num",
    "number",
    "numbers",
    "nummer",
    "rn",
    "id",
    "registrynumber",
    "号",
];
const NAME: &[&str] = &["name", "names", "nom", "nombre", "bezeichnung", "名称"];
/// Words for the thing that is named: `Chemical name` is its name, and `Supplier name` is not.
const SUBSTANCES: &[&str] = &[
    "chemical",
    "compound",
    "substance",
    "reagent",
    "molecule",
    "precursor",
    "solvent",
    "drug",
    "amine",
    "diamine",
    "aldehyde",
    "trialdehyde",
    "chemikalie",
    "substanz",
    "stoff",
];
const GOODS: &[&str] = &["product", "item", "material", "description", "input", "query"];
const STYLES: &[&str] =
    &["iupac", "common", "trivial", "systematic", "preferred", "english", "full", "cas"];

/// Longer text is prose.
const MAX_WORDS: usize = 8;

impl Identifier {
    /// What a cell is spelled as, if either.
    pub fn of(cell: &str) -> Option<Self> {
        let cell = cell.trim();
        if is_cas_number(cell) { Some(Self::Cas) } else { is_name(cell).then_some(Self::Name) }
    }

    pub(super) fn plural(self) -> &'static str {
        match self {
            Self::Cas => "CAS numbers",
            Self::Name => "names",
        }
    }

    fn rank(self, name: &str) -> Rank {
        let words = names::words(name.split('(').next().unwrap_or(name));
        let is = |word: &str, list: &[&str]| {
            list.contains(&word) || word.strip_suffix('s').is_some_and(|one| list.contains(&one))
        };
        let joined = words.concat();
        if self == Self::Cas {
            return match joined.strip_prefix("cas") {
                Some(rest) if NUMBER.contains(&rest) => Rank::Exact,
                _ if names::words(name).iter().any(|word| is(word, &["cas", "casrn"])) => {
                    Rank::Mentioned
                }
                _ => Rank::Unknown,
            };
        }
        let joined = joined.strip_prefix("nameof").map_or(joined.clone(), |of| format!("{of}name"));
        match NAME.iter().find_map(|name| joined.strip_suffix(name)) {
            Some(what) if is(what, SUBSTANCES) => Rank::Exact,
            Some(what) if what.is_empty() || is(what, GOODS) || is(what, STYLES) => Rank::Mentioned,
            None if is(&joined, SUBSTANCES) => Rank::Mentioned,
            None if is(&joined, GOODS) => Rank::Vague,
            _ => Rank::Unknown,
        }
    }
}

/// Whether a column's heading has the very word `name`.
pub fn says_name(heading: &str) -> bool {
    names::words(heading).iter().any(|word| NAME.contains(&word.as_str()))
}

fn is_cas_number(cell: &str) -> bool {
    let label = |c: char| "CASRNcasrno#:. [".contains(c);
    let number = cell.trim_start_matches(label).trim_end_matches(']');
    let mut parts = number.split(['-', '‐', '‑', '–', '—', '−']);
    let mut has_digits = |count: std::ops::RangeInclusive<usize>| {
        let part = parts.next().unwrap_or("");
        count.contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    has_digits(2..=10) && has_digits(2..=2) && has_digits(1..=1) && parts.next().is_none()
}

/// A name has a word with a vowel, which no SMILES has, and commas only between its locants.
fn is_name(cell: &str) -> bool {
    let is_word =
        |run: &str| run.len() > 3 && run.contains(['a', 'e', 'i', 'u', 'y', 'A', 'E', 'U']);
    let is_locant = |after: &str| {
        after.starts_with(' ')
            || after.find(['-', ')', ']']).is_some_and(|end| !after[..end].contains(' '))
    };
    cell.split(|c: char| !c.is_alphabetic()).any(is_word)
        && cell.split_whitespace().nth(MAX_WORDS).is_none()
        && !cell.contains(['\t', ';', '|', '_', '=', '#', '@'])
        && cell.match_indices(',').take(20).all(|(at, _)| is_locant(&cell[at + 1..]))
}

/// The fullest row above the first CAS number that names a column of either kind, or else of any.
pub fn header(sample: &Sample, options: &ReadOptions) -> Option<usize> {
    let has_number = |row: &Row| row.cells.iter().any(|cell| is_cas_number(cell.trim()));
    let first_number = sample.rows.iter().position(has_number);
    let above = &sample.rows[..first_number.unwrap_or(sample.rows.len())];
    let fullest = |fits: &dyn Fn(usize, &Row) -> bool| {
        let rows = (0..above.len()).filter(|&at| fits(at, &above[at]));
        rows.max_by_key(|&at| (above[at].cells.filled().count(), Reverse(at)))
    };
    let is_wanted = |_, row: &Row| {
        let wanted = options.column.as_deref();
        wanted.is_some_and(|wanted| names::position(row.cells.iter(), wanted).is_some())
    };
    // In a plain list, the names above a line such as `Solvents` are no titles.
    let is_list = sample.width(0) == 1;
    let names_one = |at: usize, row: &Row| {
        let least = if is_list && at > 0 { Rank::Exact } else { Rank::Vague };
        let is_heading = |cell: &str| {
            Identifier::Cas.rank(cell).max(Identifier::Name.rank(cell)) >= least
                || is_list && at < 4 && names::words(cell) == ["name"]
        };
        row.cells.iter().any(is_heading)
    };
    let is_words = |_, row: &Row| {
        first_number.is_some()
            && !is_list
            && row.cells.filled().count() >= sample.width(0)
            && row.cells.filled().all(|at| names::is_name(&row.cells[at]))
    };
    fullest(&is_wanted).or_else(|| fullest(&names_one)).or_else(|| fullest(&is_words))
}

pub fn find(sample: &Sample, header: Option<usize>, options: &ReadOptions) -> Option<Plan> {
    let (rows, names) = (&sample.rows[header.map_or(0, |at| at + 1)..], sample.names(header));
    let width = if header.is_some() { names.len() } else { sample.width(0) };
    let rank =
        |by: Identifier, at: usize| names.get(at).map_or(Rank::Unknown, |name| by.rank(name));
    let cells = |at: usize| rows.iter().map(move |row| row.cells.get(at));
    let count = |by, at| cells(at).filter(|cell| Identifier::of(cell) == Some(by)).count();
    let filled = |at| cells(at).filter(|cell| !is_blank(cell)).count();
    // A list of names may have a few CAS numbers, and abbreviations that are not spelled as names.
    let mostly = |by, at| match by {
        Identifier::Cas => 2 * count(by, at) > filled(at),
        Identifier::Name => 2 * (count(by, at) + count(Identifier::Cas, at)) > filled(at),
    };
    let best = |by: Identifier| {
        let holds = |&at: &usize| match (by, rank(by, at)) {
            (_, Rank::Exact) => filled(at) > 0 || rows.is_empty(),
            (_, Rank::Mentioned) => {
                count(by, at) > 0
                    || by == Identifier::Name
                        && (width == 1 || says_name(&names[at]) && filled(at) > 0)
            }
            (Identifier::Name, Rank::Unknown) => width == 1 && mostly(by, at),
            _ => mostly(by, at),
        };
        let mut columns: Vec<_> = (0..width).filter(holds).collect();
        let highest = columns.iter().map(|&at| rank(by, at)).max()?;
        columns.retain(|&at| rank(by, at) == highest);
        Some((by, columns))
    };
    let (by, inputs) = match options.column.as_deref() {
        Some(wanted) => {
            let at = names::position(names.iter().map(String::as_str), wanted);
            let at = at.or_else(|| numbered(wanted).filter(|&at| at < width))?;
            let holds = |&by: &Identifier| rank(by, at) > Rank::Vague || mostly(by, at);
            (options.by.or([Identifier::Cas, Identifier::Name].into_iter().find(holds))?, vec![at])
        }
        None => match options.by {
            Some(by) => best(by).or((width == 1).then(|| (by, vec![0])))?,
            None => best(Identifier::Cas).or_else(|| best(Identifier::Name))?,
        },
    };
    let name = best(Identifier::Name).filter(|_| by == Identifier::Cas).map(|found| found.1[0]);
    Some(Plan {
        has_crystals: false,
        header,
        width,
        // A line that starts with a CAS number is spelled as a name too.
        rank: rank(by, inputs[0]).max(if by == Identifier::Cas {
            Rank::Vague
        } else {
            Rank::Unknown
        }),
        evidence: 2 * cells(inputs[0]).filter_map(Identifier::of).count(),
        is_sure: false,
        by: Some(by),
        name: name.filter(|name| !inputs.contains(name)),
        inputs,
        names,
    })
}

/// For lines that each start with a CAS number, which a name may follow.
pub fn first_words(sample: &Sample, options: &ReadOptions) -> Option<Plan> {
    let plan = find(sample, None, options)?;
    (plan.by == Some(Identifier::Cas) && plan.inputs == [0]).then_some(Plan { width: 2, ..plan })
}
