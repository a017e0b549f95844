//! Finds the header, the input column and the id column from a table's first rows.

use std::cmp::Reverse;

use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::formula;

use super::names::{self, Rank};
use super::{
    FileFormat, INPUT, Layout, ReadOptions, Records, Subject, ambiguous, invalid, listed, no_column,
};
use crate::parse_number;
use crate::row::{Row, is_blank};

const SAMPLE_ROWS: usize = 100;
/// A sample of long rows may stop early, though not before it has a few.
const SAMPLE_BYTES: usize = 256 << 10;
const FEW_ROWS: usize = 5;
const MAX_SAMPLE_BYTES: usize = 16 << 20;

/// The first rows that are not blank.
#[derive(Default)]
pub struct Sample {
    pub rows: Vec<Row>,
}

pub struct Plan {
    /// The header's place in the sample.
    pub header: Option<usize>,
    names: Vec<String>,
    pub width: usize,
    /// The columns that could each be the input. There is at least one.
    pub inputs: Vec<usize>,
    pub rank: Rank,
    /// The sum of [`Subject::evidence`] over the best of them.
    pub evidence: usize,
}

impl Sample {
    pub fn read(records: &mut dyn Records) -> Result<Self, InputError> {
        let (mut rows, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
        while rows.len() < SAMPLE_ROWS
            && bytes < if rows.len() < FEW_ROWS { MAX_SAMPLE_BYTES } else { SAMPLE_BYTES }
            && records.next(&mut row)?
        {
            bytes += row.cells.bytes() + 16;
            if !row.is_blank() {
                rows.push(row.clone());
            }
        }
        Ok(Self { rows })
    }

    /// The commonest number of cells in the rows from `first` on.
    pub fn width(&self, first: usize) -> usize {
        let widths = self.rows[first..].iter().map(|row| row.cells.len());
        let count = |width| widths.clone().filter(|&other| other == width).count();
        widths.clone().max_by_key(|&width| (count(width), width)).unwrap_or(0)
    }

    /// Why no plan was found.
    pub fn no_input(&self, options: &ReadOptions) -> InputError {
        let Some(fullest) = self.rows.iter().rev().max_by_key(|row| row.cells.filled().count())
        else {
            return InputError::new(InputCode::EmptyInput, "the file has no rows");
        };
        let found = fullest.cells.iter().filter(|cell| !is_blank(cell));
        match &options.column {
            Some(column) => no_column(column, found),
            None => invalid(format!(
                "no column of {} was found among {}: name it with the `column` option",
                options.subject.plural(),
                listed(found),
            )),
        }
    }
}

/// Reads past the titles and the header.
pub fn skip_header(records: &mut dyn Records, header: Option<&Row>) -> Result<(), InputError> {
    let mut row = Row::default();
    while header.is_some_and(|header| row.line < header.line) && records.next(&mut row)? {}
    Ok(())
}

struct Finder<'a> {
    rows: &'a [Row],
    subject: Subject,
    /// The evidence of each cell, by row and column.
    evidence: Vec<Vec<usize>>,
}

impl Plan {
    /// `ragged` says that the cells are words, so that rows differ in width.
    pub fn find(sample: &Sample, options: &ReadOptions, ragged: bool) -> Option<Self> {
        let finder = Finder::new(sample, options.subject);
        let header = (options.column.as_deref())
            .and_then(|wanted| finder.row_that_names(wanted))
            .or_else(|| finder.header(ragged));
        let width = match header {
            Some(header) => sample.rows[header].cells.len(),
            None if ragged => finder.widest(),
            None => sample.width(0),
        };
        let mut plan = finder.plan(header, width, options.column.as_deref())?;
        // What follows a line's first word is its name, whatever that spells.
        if ragged && header.is_none() && plan.inputs[0] == 0 {
            (plan.inputs, plan.width) = (vec![0], width.min(2));
        }
        Some(plan)
    }

    /// For a format that names its fields, whose names are the sample's first row.
    pub fn with_header(sample: &Sample, subject: Subject, column: Option<&str>) -> Option<Self> {
        Finder::new(sample, subject).plan(Some(0), sample.rows[0].cells.len(), column)
    }

    /// The layout of the columns that are `kept`, which the inputs must be among.
    pub fn layout(
        &self,
        format: FileFormat,
        kept: &[usize],
        options: &ReadOptions,
    ) -> Result<Layout, InputError> {
        let name = |&at: &usize| match self.header {
            Some(_) => self.names.get(at).cloned().unwrap_or_default(),
            None if self.inputs == [at] => INPUT.to_owned(),
            None if format == FileFormat::List && kept.len() == 2 => "id".to_owned(),
            None => format!("column_{}", at + 1),
        };
        let mut columns: Vec<String> = kept.iter().map(name).collect();
        let inputs: Vec<_> =
            (0..kept.len()).filter(|&at| self.inputs.contains(&kept[at])).collect();
        let roles: Option<Vec<_>> = inputs.iter().map(|&at| names::role(&columns[at])).collect();
        let has_both_roles = roles.is_some_and(|roles| roles.len() == 2 && roles[0] != roles[1]);
        let (input, stacked) = match inputs[..] {
            [input] => (input, Vec::new()),
            _ if has_both_roles && options.subject == Subject::Smiles => {
                columns.push(INPUT.to_owned());
                (kept.len(), inputs)
            }
            _ => {
                let detail = format!(
                    "more than one column holds {} ({}): name one with the `column` option",
                    options.subject.plural(),
                    listed(inputs.iter().map(|&at| columns[at].as_str())),
                );
                return Err(ambiguous(detail));
            }
        };

        let names = columns.iter().map(String::as_str);
        let is_shared = |at: usize| stacked.is_empty() || names::role(&columns[at]).is_none();
        let mut others = (0..columns.len()).filter(|&at| at != input && is_shared(at));
        let id = match &options.id_column {
            Some(wanted) => {
                let numbered = || kept.iter().position(|&at| Some(at) == numbered(wanted));
                let missing = || no_column(wanted, names.clone());

                Some(names::position(names.clone(), wanted).or_else(numbered).ok_or_else(missing)?)
            }
            None if self.header.is_none() => others.next(),
            None => others
                .filter_map(|at| Some((names::id_order(&columns[at])?, at)))
                .min()
                .map(|id| id.1),
        };
        let difficulty = names::position(names, "difficulty");
        Ok(Layout { format, columns, input, id, difficulty, stacked })
    }
}

/// The column that `2` or `column_2` stands for.
fn numbered(name: &str) -> Option<usize> {
    name.trim().trim_start_matches("column_").parse::<usize>().ok()?.checked_sub(1)
}

impl<'a> Finder<'a> {
    fn new(sample: &'a Sample, subject: Subject) -> Self {
        let of_row = |row: &Row| row.cells.iter().map(|cell| subject.evidence(cell)).collect();
        Self { rows: &sample.rows, subject, evidence: sample.rows.iter().map(of_row).collect() }
    }

    fn widest(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    /// The evidence of a column's cells, from row `first` on.
    fn column(&self, first: usize, at: usize) -> impl Iterator<Item = usize> {
        self.evidence[first..].iter().map(move |row| row.get(at).copied().unwrap_or(0))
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
        (0..self.rows.len()).filter_map(likelihood).max().map(|(.., Reverse(row))| row)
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
        let (cells, below) = (&self.rows[row].cells, &self.rows[row + 1..]);
        let is_number = |row: &Row, at| parse_number(row.cells.get(at)).is_some();
        let is_word =
            |cell: &str| cell.trim().chars().all(|c| c.is_alphabetic() || " _.".contains(c));
        let heads_numbers = |at: usize| {
            let numbers = below.iter().filter(|row| is_number(row, at)).count();
            !content.contains(&at) && names::is_name(&cells[at]) && 2 * numbers > below.len()
        };
        // A long word, because a short one is as likely a mistyped input.
        let is_heading = |at: usize| cells.get(at).chars().filter(|c| c.is_lowercase()).count() > 3;
        let is_all_words = cells.filled().count() > 1 && cells.iter().all(is_word);
        content.iter().all(|&at| is_word(cells.get(at)))
            && (is_all_words && content.iter().copied().all(is_heading)
                || cells.filled().any(heads_numbers))
    }

    fn plan(&self, header: Option<usize>, width: usize, column: Option<&str>) -> Option<Plan> {
        let first = header.map_or(0, |header| header + 1);
        let cells = header.into_iter().flat_map(|header| self.rows[header].cells.iter());
        let names: Vec<String> = cells.map(|name| name.trim().to_owned()).collect();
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
                let choices: [Vec<usize>; 7] = [
                    ranked(Rank::Exact).filter(|&at| evidence(at) > 0).collect(),
                    ranked(Rank::Mentioned).filter(|&at| evidence(at) > 0).collect(),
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
        Some(Plan {
            header,
            width,
            rank: if column.is_some() { Rank::Exact } else { rank(best) },
            evidence: inputs.iter().map(|&at| evidence(at)).max()?,
            inputs,
            names,
        })
    }

    /// Whether two columns say the same, as a full formula and a reduced one do.
    fn agree(&self, first: usize, one: usize, other: usize) -> bool {
        let reduced = |cell| formula::parse(cell).ok().map(|parsed| parsed.composition.reduced());
        self.rows[first..]
            .iter()
            .map(|row| (row.cells.get(one), row.cells.get(other)))
            .all(|(a, b)| a == b || self.subject == Subject::Formula && reduced(a) == reduced(b))
    }
}
