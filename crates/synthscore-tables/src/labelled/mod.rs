//! A user's labelled file, for training and evaluation.

mod wording;

use std::fs::File;
use std::path::Path;

use synthscore_chem::diagnostic::{InputCode, InputError};

use self::wording::{Direction, Label, direction, is_called_label, is_called_set, label};
use super::read::{ambiguous, invalid, is_our_column, listed, no_column, position, words};
use super::row::is_blank;
use super::{FileFormat, Layout, ReadOptions, Row, Subject, TableReader, parse_number};

const LOCAL_FILE: Limits = Limits { bytes: 1 << 30, rows: usize::MAX };

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// The formula or SMILES as written, not yet parsed.
    pub input: String,
    /// Made, or easy.
    pub good: bool,
    pub line: u64,
}

#[derive(Clone, Debug)]
pub struct Labelled {
    pub examples: Vec<Example>,
    /// One error for each row that was left out. It names the line.
    pub unreadable: Vec<InputError>,
    /// `None` for a list of formulas with no labels, which all count as made.
    pub label_column: Option<String>,
}

/// In a `label_column` whose name does not say otherwise, 1 means good.
pub fn read(
    path: impl AsRef<Path>,
    subject: Subject,
    label_column: Option<&str>,
) -> Result<Labelled, InputError> {
    let path = path.as_ref();
    let file = match path.is_dir() && subject == Subject::Formula {
        true => crate::pack(&[path], LOCAL_FILE.bytes),
        false => File::open(path).map_err(|cause| invalid(cause.to_string())),
    };
    file.and_then(|file| read_file(file, subject, label_column, LOCAL_FILE)).map_err(|error| {
        InputError { detail: format!("{}: {}", path.display(), error.detail), ..error }
    })
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub bytes: u64,
    pub rows: usize,
}

/// As [`read`], from an open file.
pub fn read_file(
    file: File,
    subject: Subject,
    wanted: Option<&str>,
    limits: Limits,
) -> Result<Labelled, InputError> {
    let mut reader = TableReader::open(file, &ReadOptions::new(subject, limits.bytes))?;
    let (mut rows, mut row) = (Vec::new(), Row::default());
    while reader.read_row(&mut row)? {
        if rows.len() == limits.rows {
            let detail = format!("a labelled file may have at most {} rows here", limits.rows);
            return Err(InputError::new(InputCode::TooManyRows, detail));
        }
        rows.push(row.clone());
    }
    let layout = reader.layout();
    let column = find_column(layout, &rows, subject, wanted)?;
    let name = column.map(|at| layout.columns[at].clone());
    // On a scale, a 1 or a 0 is no label either.
    let cells = column.iter().flat_map(|&at| rows.iter().map(move |row| &row.cells[at]));
    let has = |number| cells.clone().any(|cell| parse_number(cell) == Some(number));
    let has_three_values = has(-1.0) && has(0.0);
    let label =
        |cell: &str| label(cell).filter(|_| !has_three_values || parse_number(cell) != Some(-1.0));
    let mut grades = cells.filter(|cell| parse_number(cell).is_some() && label(cell).is_none());
    if let Some(grade) = grades.next().filter(|_| 4 * (grades.count() + 1) > rows.len()) {
        return Err(invalid(format!("'{grade:.40}' is not a label: turn the scale into 1 and 0")));
    }
    // A composition's score rises with its label, but a molecule's falls with its ease.
    let is_plain = |name: &str| subject == Subject::Formula && words(name) == ["label"];
    let yes_is_good = name.as_deref().and_then(|name| match direction(name) {
        Direction::Plain(good) => Some(good),
        Direction::Qualified(good) => wanted.map(|_| good),
        Direction::Unstated => (wanted.is_some() || is_plain(name)).then_some(true),
        Direction::Unclear => None,
    });
    // SynthNN's positive examples are the made ones.
    let is_set = subject == Subject::Formula && name.as_deref().is_some_and(is_called_set);
    let positive_is_good = yes_is_good.or(is_set.then_some(true));

    let mut labelled =
        Labelled { examples: Vec::new(), unreadable: Vec::new(), label_column: name };
    for mut row in rows {
        let cell = column.map(|at| &row.cells[at]);
        let found = cell.map_or(Some(Label::Outcome(true)), label);
        let meaning = if let Some(Label::Sign(_)) = found { positive_is_good } else { yes_is_good };
        let good = match (found, meaning) {
            (Some(Label::Outcome(good)), _) => good,
            (Some(Label::Answer(yes) | Label::Sign(yes)), Some(good)) => yes == good,
            (Some(_), None) => {
                let cell = cell.unwrap_or("").trim();
                let name = labelled.label_column.unwrap_or_default();
                let [good, bad] =
                    if subject == Subject::Formula { ["made", "failed"] } else { ["easy", "hard"] };
                return Err(ambiguous(format!(
                    "'{cell:.40}' under '{name:.80}' could mean {good} or {bad}: \
                     head the column `{good}` or `{bad}`"
                )));
            }
            (None, _) => {
                let cause =
                    format!("'{:.40}' is not a label such as 1, 0, yes or no", cell.unwrap_or(""));
                row.fail(InputCode::InvalidRow, &cause);
                false
            }
        };
        match row.error {
            Some(error) => labelled.unreadable.push(error),
            None => {
                let input = row.cells[layout.input].trim().to_owned();
                labelled.examples.push(Example { input, good, line: row.line });
            }
        }
    }
    if labelled.examples.is_empty() {
        let first =
            labelled.unreadable.first().map_or(String::new(), |error| format!(" ({error})"));
        return Err(invalid(format!("no row has both an input and a label{first}")));
    }
    Ok(labelled)
}

fn find_column(
    layout: &Layout,
    rows: &[Row],
    subject: Subject,
    wanted: Option<&str>,
) -> Result<Option<usize>, InputError> {
    let names = layout.columns.iter().map(String::as_str);
    // The number of a frame is no label.
    if layout.format == FileFormat::Crystals && wanted.is_none() {
        return Ok(None);
    }
    if let Some(wanted) = wanted {
        let missing = || no_column(wanted, names.clone());
        return position(names.clone(), wanted).map(Some).ok_or_else(missing);
    }
    let holds_labels = |&at: &usize| {
        let cells = rows.iter().map(|row| &row.cells[at]).filter(|cell| !is_blank(cell));
        2 * cells.clone().filter_map(label).count() > cells.count()
    };
    let is_ours = |at: usize| is_our_column(&layout.columns, at);
    let others = (0..layout.columns.len()).filter(|&at| at != layout.input && !is_ours(at));
    let is_directed = |&at: &usize| {
        matches!(direction(&layout.columns[at]), Direction::Plain(_) | Direction::Qualified(_))
    };
    let is_called_label = |&at: &usize| is_called_label(&layout.columns[at]);
    let names_an_outcome = |&at: &usize| {
        rows.iter().any(|row| matches!(label(&row.cells[at]), Some(Label::Outcome(_))))
    };
    let choices: [Vec<usize>; 5] = [
        others.clone().filter(is_directed).filter(holds_labels).collect(),
        others.clone().filter(is_called_label).collect(),
        others
            .clone()
            .filter(|&at| Some(at) != layout.id || layout.columns.len() == 2)
            .filter(holds_labels)
            .collect(),
        others.clone().filter(is_directed).collect(),
        others.filter(names_an_outcome).collect(),
    ];
    match choices.iter().find(|choice| !choice.is_empty()).map(Vec::as_slice) {
        Some(&[only]) => Ok(Some(only)),
        Some(several) => Err(ambiguous(format!(
            "more than one column holds labels ({}): name one as the label column",
            listed(several.iter().map(|&at| layout.columns[at].as_str()))
        ))),
        None if (0..layout.columns.len()).any(is_ours) => Err(invalid(
            "these are a model's answers and not labels: to use them anyway, name the label column",
        )),
        None if subject == Subject::Formula => Ok(None),
        None => {
            Err(invalid(format!("no column of labels, such as `easy`, is among {}", listed(names))))
        }
    }
}
