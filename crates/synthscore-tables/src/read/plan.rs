//! A table's first rows, and the plan for reading it that is made from them.

use synthscore_chem::diagnostic::{InputCode, InputError};

use super::names::{self, Rank};
use super::{
    FileFormat, INPUT, Identifier, Layout, ReadOptions, Records, Subject, ambiguous, invalid,
    listed, no_column,
};
use crate::cell::{Kind, Kinds};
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
    pub names: Vec<String>,
    pub width: usize,
    /// The columns that could each be the input. There is at least one.
    pub inputs: Vec<usize>,
    pub rank: Rank,
    /// The sum of [`Subject::evidence`] over the best of them.
    pub evidence: usize,
    /// Whether the name or the cells leave no doubt that the column holds the subject itself.
    pub is_sure: bool,
    pub by: Option<Identifier>,
    /// Beside CAS numbers, the column of names.
    pub name: Option<usize>,
    /// Whether the input's cells are whole crystal files.
    pub has_crystals: bool,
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

    /// The cells of row `header`, as the columns' names.
    pub fn names(&self, header: Option<usize>) -> Vec<String> {
        let cells = header.into_iter().flat_map(|header| self.rows[header].cells.iter());
        cells.map(|name| name.trim().to_owned()).collect()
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
                match (options.subject, options.identifiers) {
                    (Subject::Smiles, true) => "SMILES, CAS numbers or names",
                    (subject, _) => subject.plural(),
                },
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

impl Plan {
    /// The layout of the columns that are `kept`, which the inputs must be among.
    pub fn layout(
        &self,
        format: FileFormat,
        kept: &[usize],
        kinds: &[Kinds],
        options: &ReadOptions,
    ) -> Result<Layout, InputError> {
        let name = |&at: &usize| match self.header {
            Some(_) => self.names.get(at).cloned().unwrap_or_default(),
            None if self.inputs == [at] && !self.has_crystals => INPUT.to_owned(),
            None if format == FileFormat::List && kept.len() == 2 => "id".to_owned(),
            None => format!("column_{}", at + 1),
        };
        let mut columns: Vec<String> = kept.iter().map(name).collect();
        let mut kinds: Vec<_> = kept.iter().map(|&at| kinds[at].clone()).collect();
        let inputs: Vec<_> =
            (0..kept.len()).filter(|&at| self.inputs.contains(&kept[at])).collect();
        let roles: Option<Vec<_>> = inputs.iter().map(|&at| names::role(&columns[at])).collect();
        let has_both_roles = roles.is_some_and(|roles| roles.len() == 2 && roles[0] != roles[1]);
        let crystals = inputs.first().copied().filter(|_| self.has_crystals);
        let (input, stacked) = match inputs[..] {
            [_] if self.has_crystals => {
                columns.push(INPUT.to_owned());
                kinds.push(Kind::Text.into());
                (kept.len(), Vec::new())
            }
            [input] => (input, Vec::new()),
            _ if has_both_roles && options.subject == Subject::Smiles => {
                columns.push(INPUT.to_owned());
                kinds.push(Kind::Text.into());
                (kept.len(), inputs)
            }
            _ => {
                let detail = format!(
                    "more than one column holds {} ({}): name one with the `column` option",
                    self.by.map_or(options.subject.plural(), Identifier::plural),
                    listed(inputs.iter().map(|&at| columns[at].as_str())),
                );
                return Err(ambiguous(detail));
            }
        };

        let names = columns.iter().map(String::as_str);
        let is_shared = |at: usize| stacked.is_empty() || names::role(&columns[at]).is_none();
        let mut others =
            (0..columns.len()).filter(|&at| at != input && Some(at) != crystals && is_shared(at));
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
        let difficulty =
            names::position(names, "difficulty").filter(|&at| !names::is_our_column(&columns, at));
        let name = kept.iter().position(|&at| Some(at) == self.name && stacked.is_empty());
        let by = self.by;
        Ok(Layout { format, columns, kinds, input, by, name, id, difficulty, stacked, crystals })
    }
}

/// The column that `2` or `column_2` stands for.
pub fn numbered(name: &str) -> Option<usize> {
    name.trim().trim_start_matches("column_").parse::<usize>().ok()?.checked_sub(1)
}
