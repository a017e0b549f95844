//! Finds the header and the input column from a table's first rows.

use std::cmp::Reverse;

use synthscore_chem::crystal::{self, Format};
use synthscore_chem::formula;

use super::names::{self, Rank};
use super::plan::{Plan, Sample, numbered};
use super::{ReadOptions, Subject, identifiers};
use crate::parse_number;
use crate::row::{Row, is_blank};

/// `ragged` says that the cells are words, so that rows differ in width.
pub fn find(sample: &Sample, options: &ReadOptions, ragged: bool) -> Option<Plan> {
    let finder = Finder::new(sample, options.subject);
    let header = (options.column.as_deref())
        .and_then(|wanted| finder.row_that_names(wanted))
        .or_else(|| finder.header(ragged));
    let width = match header {
        Some(header) => sample.rows[header].cells.len(),
        None if ragged => finder.widest(),
        None => sample.width(0),
    };
    let mut plan = finder.plan(header, width, options.column.as_deref());
    if let Some(plan) = plan.as_mut().filter(|_| ragged) {
        // A word in a title is no column's name.
        plan.is_sure &= plan.evidence > 0;
        // What follows a line's first word is its name, whatever that spells.
        if header.is_none() && plan.inputs[0] == 0 {
            (plan.inputs, plan.width) = (vec![0], width.min(2));
        }
    }
    or_identifiers(plan, options, || match ragged {
        true => identifiers::first_words(sample, options),
        false => identifiers::find(sample, identifiers::header(sample, options), options),
    })
}

/// For a format that names its fields, whose names are the sample's first row.
pub fn find_with_header(sample: &Sample, options: &ReadOptions) -> Option<Plan> {
    let width = sample.rows[0].cells.len();
    let plan = Finder::new(sample, options.subject).plan(Some(0), width, options.column.as_deref());
    or_identifiers(plan, options, || identifiers::find(sample, Some(0), options))
}

fn or_identifiers(
    plan: Option<Plan>,
    options: &ReadOptions,
    find: impl FnOnce() -> Option<Plan>,
) -> Option<Plan> {
    if !options.identifiers || options.subject != Subject::Smiles {
        return plan;
    }
    match (plan, find()) {
        (_, found) if options.by.is_some() => found,
        // Under the heading `name`, NBS is no SMILES.
        (Some(plan), Some(found)) if plan.is_sure => {
            let heading = found.names.get(found.inputs[0]);
            let is_named = heading.is_some_and(|heading| identifiers::says_name(heading));
            Some(if is_named && found.inputs == plan.inputs { found } else { plan })
        }
        (plan, found) => found.or(plan),
    }
}

struct Finder<'a> {
    sample: &'a Sample,
    rows: &'a [Row],
    subject: Subject,
    /// The evidence of each cell, by row and column.
    evidence: Vec<Vec<usize>>,
}

impl<'a> Finder<'a> {
    fn new(sample: &'a Sample, subject: Subject) -> Self {
        let of_row = |row: &Row| row.cells.iter().map(|cell| subject.evidence(cell)).collect();
        Self {
            sample,
            rows: &sample.rows,
            subject,
            evidence: sample.rows.iter().map(of_row).collect(),
        }
    }

    fn widest(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    /// The evidence of a column's cells, from row `first` on.
    fn column(&self, first: usize, at: usize) -> impl Iterator<Item = usize> {
        self.evidence[first..].iter().map(move |row| row.get(at).copied().unwrap_or(0))
    }

    /// Whether a column's cells from row `first` on are mostly whole crystal files.
    fn has_crystals(&self, first: usize, at: usize) -> bool {
        let cells = self.rows[first..].iter().map(|row| row.cells.get(at));
        let crystals = cells.filter(|cell| Format::of(cell).is_some()).count();
        self.subject == Subject::Formula
            && crystals > 0
            && 2 * crystals >= self.column(first, at).filter(|&evidence| evidence > 0).count()
    }

    /// Those of `columns` that hold the subject, going by their cells from row `first` on.
    fn by_content(&self, first: usize, columns: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
        let with_evidence = |least: usize| {
            let count = |at| self.column(first, at).filter(|&evidence| evidence >= least).count();
            let filled =
                |at| self.rows[first..].iter().filter(|r| !is_blank(r.cells.get(at))).count();
            let most = columns.clone().map(count).max().unwrap_or(0);
            let holds = |&at: &usize| 4 * count(at) > most && 4 * count(at) >= filled(at);
            columns.clone().filter(holds).collect::<Vec<_>>()
        };
        Some(with_evidence(2)).filter(|found| !found.is_empty()).unwrap_or_else(|| with_evidence(1))
    }

    /// The row above the first input that has a cell `wanted`.
    fn row_that_names(&self, wanted: &str) -> Option<usize> {
        let content = self.by_content(0, 0..self.widest());
        let is_data = |row: usize| content.iter().any(|&at| self.evidence[row].get(at) == Some(&2));
        let mut above = (0..self.rows.len()).take_while(|&row| !is_data(row));
        above.find(|&row| names::position(self.rows[row].cells.iter(), wanted).is_some())
    }

    /// The header is the likeliest row above the first input. If none is likely, every row is data.
    fn header(&self, ragged: bool) -> Option<usize> {
        let extent = |row: &Row| row.cells.filled().next_back();
        let is_above_data = |row: usize, at: usize| {
            // Export details above the header are narrower than it.
            let mut above = self.rows[..row].iter().zip(self.column(0, at));
            above.all(|(above, evidence)| evidence < 2 || extent(above) < extent(&self.rows[row]))
        };
        let content = self.by_content(0, 0..self.widest());
        let likelihood = |row: usize| {
            let cells = &self.rows[row].cells;
            let named = cells.filled().map(|at| (self.subject.rank(&cells[at]), at));
            // Among loose words, only the one above the inputs can name them.
            let is_placed = |at| !ragged || content.is_empty() || content.contains(&at);
            let named = named.filter(|&(rank, at)| {
                rank > Rank::Unknown && is_placed(at) && is_above_data(row, at)
            });
            let rank = named.map(|(rank, _)| rank).max().unwrap_or(Rank::Unknown);
            let heads = |&at: &usize| {
                !is_blank(cells.get(at)) && self.column(0, at).take(row + 1).all(|found| found == 0)
            };
            let heads_content = content.iter().any(heads);
            let is_likely = match rank {
                Rank::Exact => true,
                Rank::Mentioned => heads_content || content.is_empty() || row == 0 && !ragged,
                _ if !heads_content => row == 0 && content.is_empty() && self.names_other(0),
                Rank::Vague => true,
                Rank::Unknown if content.iter().any(|&at| self.has_crystals(row, at)) => true,
                Rank::Unknown => {
                    !ragged && (self.names_other(row) || self.stands_out(row, &content))
                }
            };
            // A title has fewer cells than the header, or more words.
            let filled = cells.filled().count();
            let size = if ragged { -(filled as isize) } else { filled as isize };
            let is_data = self.evidence[row].contains(&2) && content.iter().any(|&at| !heads(&at));
            (is_likely && (rank == Rank::Exact || !is_data) && self.rows[row].error.is_none())
                .then_some((rank == Rank::Exact, heads_content, size, rank, Reverse(row)))
        };
        let likeliest = (0..self.rows.len()).filter_map(likelihood).max();
        let family = || (!ragged && self.names_a_family(&content)).then_some(0);
        likeliest.map(|(.., Reverse(row))| row).or_else(family)
    }

    /// Whether the first row heads its formulas with their family, such as `ABX3` or `COF`.
    fn names_a_family(&self, content: &[usize]) -> bool {
        let (&[input], Some(Row { cells, .. })) = (content, self.rows.first()) else {
            return false;
        };
        let family = cells.get(input).trim();
        let is_general = self.evidence[0].get(input) == Some(&0)
            && (family.starts_with(['A', 'M', 'R', 'L']) || family.contains('X'))
            && !family.replace("Ln", "").contains(char::is_lowercase);
        let is_acronym = family.len() > 2 && family.bytes().all(|byte| byte.is_ascii_uppercase());
        let mut others = cells.filled().filter(|&at| at != input).peekable();
        self.subject == Subject::Formula
            && others.peek().is_some()
            && others.all(|at| names::is_name(&cells[at]))
            && (is_general || is_acronym && self.heads_numbers(0, content))
    }

    /// Whether a row has a word above a column of numbers.
    fn heads_numbers(&self, row: usize, content: &[usize]) -> bool {
        let (cells, below) = (&self.rows[row].cells, &self.rows[row + 1..]);
        cells.filled().filter(|at| !content.contains(at)).any(|at| {
            let numbers = below.iter().filter_map(|row| parse_number(row.cells.get(at))).count();
            names::is_name(&cells[at]) && 2 * numbers > below.len()
        })
    }

    /// Whether a row has the name of an id column, or of the other subject's.
    fn names_other(&self, row: usize) -> bool {
        let cells = &self.rows[row].cells;
        let is_id = |cell: &str| names::id_order(cell).is_some() && names::words(cell).len() <= 2;
        let is_name = |cell| self.subject.other().rank(cell) == Rank::Exact;
        cells.iter().any(is_name) || cells.len() > 1 && cells.iter().any(is_id)
    }

    /// Whether a row is several words and nothing else, or has a word above a column of numbers.
    fn stands_out(&self, row: usize, content: &[usize]) -> bool {
        let cells = &self.rows[row].cells;
        let is_word =
            |cell: &str| cell.trim().chars().all(|c| c.is_alphabetic() || " _.".contains(c));
        // A long word, because a short one is as likely a mistyped input.
        let is_heading = |at: usize| cells.get(at).chars().filter(|c| c.is_lowercase()).count() > 3;
        let is_all_words = cells.filled().count() > 1 && cells.iter().all(is_word);
        content.iter().all(|&at| is_word(cells.get(at)))
            && (is_all_words && content.iter().copied().all(is_heading)
                || self.heads_numbers(row, content))
    }

    fn plan(&self, header: Option<usize>, width: usize, column: Option<&str>) -> Option<Plan> {
        let first = header.map_or(0, |header| header + 1);
        let names = self.sample.names(header);
        let rank_as = |subject: Subject, at| {
            names.get(at).map_or(Rank::Unknown, |n: &String| subject.rank(n))
        };
        let rank = |at: usize| rank_as(self.subject, at);
        let evidence = |at: usize| self.column(first, at).sum::<usize>();

        let mut inputs: Vec<usize> = match column {
            Some(wanted) => names::position(names.iter().map(String::as_str), wanted)
                .or_else(|| numbered(wanted).filter(|&at| at < width))
                .into_iter()
                .collect(),
            None => {
                // NCCN is a formula too, and CO a SMILES.
                let is_other = |at| rank_as(self.subject.other(), at) > rank(at).max(Rank::Vague);
                let columns: Vec<_> = (0..width).filter(|&at| !is_other(at)).collect();
                let ranked = |wanted| columns.iter().copied().filter(move |&at| rank(at) == wanted);
                let content = self.by_content(first, columns.iter().copied());
                let is_named_id = |&at: &usize| {
                    names.get(at).and_then(|n| names::id_order(n)).is_some_and(|o| o < 3)
                };
                let choices: [Vec<usize>; 8] = [
                    ranked(Rank::Exact).filter(|&at| evidence(at) > 0).collect(),
                    ranked(Rank::Mentioned).filter(|&at| evidence(at) > 0).collect(),
                    content.iter().copied().filter(|&at| self.has_crystals(first, at)).collect(),
                    ranked(Rank::Exact).collect(),
                    content.iter().copied().filter(|at| !is_named_id(at)).collect(),
                    ranked(Rank::Mentioned).collect(),
                    content,
                    columns.iter().copied().filter(|_| width == 1).collect(),
                ];
                choices.into_iter().find(|choice| !choice.is_empty())?
            }
        };
        let best = *inputs.first()?;
        inputs.retain(|&at| at == best || !self.agree(first, best, at));
        let (rows, certain) = (&self.rows[first..], self.column(first, best).filter(|&e| e == 2));
        let is_sure = match rank(best) {
            Rank::Exact => rows.iter().any(|row| !is_blank(row.cells.get(best))),
            Rank::Mentioned => evidence(best) > 0,
            _ => 2 * certain.count() >= rows.len().max(1),
        };
        Some(Plan {
            header,
            width,
            rank: if column.is_some() { Rank::Exact } else { rank(best) },
            evidence: inputs.iter().map(|&at| evidence(at)).max()?,
            inputs,
            names,
            is_sure,
            by: None,
            name: None,
            has_crystals: self.has_crystals(first, best),
        })
    }

    /// Whether two columns say the same, as a full formula and a reduced one do.
    fn agree(&self, first: usize, one: usize, other: usize) -> bool {
        let reduced = |cell: &str| {
            let counted = Format::of(cell).and_then(|_| crystal::read_one(cell).ok());
            let formula = counted.as_ref().map_or(cell, |contents| &contents.formula);
            formula::parse(formula).ok().map(|parsed| parsed.composition.reduced())
        };
        self.rows[first..]
            .iter()
            .map(|row| (row.cells.get(one), row.cells.get(other)))
            .all(|(a, b)| a == b || self.subject == Subject::Formula && reduced(a) == reduced(b))
    }
}
