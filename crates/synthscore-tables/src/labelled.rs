//! A user's labelled file, for training and evaluation.

use std::fs::File;
use std::path::Path;

use synthscore_chem::diagnostic::{InputCode, InputError};

use super::read::{ambiguous, invalid, listed, no_column, position, words};
use super::row::is_blank;
use super::{Layout, ReadOptions, Row, Subject, TableReader, parse_number};

const LOCAL_FILE: Limits = Limits { bytes: 1 << 30, rows: usize::MAX };
/// Words that name an outcome, in a header or in a cell.
const GOOD: &[&str] = &[
    "easy",
    "made",
    "good",
    "known",
    "success",
    "successful",
    "synthesizable",
    "synthesisable",
    "synthesized",
    "synthesised",
    "synthesizability",
    "synthesisability",
    "accessible",
];
const NEGATIONS: &[&str] = &["not", "non", "never"];
/// Names of a label column that do not say which way it runs.
const NEUTRAL: &[&str] = &["labels", "class", "outcome", "result", "y"];
const BAD: &[&str] = &[
    "hard",
    "difficult",
    "difficulty",
    "bad",
    "failed",
    "failure",
    "unmade",
    "theoretical",
    "hypothetical",
    "unsynthesizable",
    "unsynthesisable",
    "unsynthesized",
    "unsynthesised",
];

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

#[derive(Clone, Copy)]
enum Label {
    /// `easy` or `hard`: whether it is good.
    Outcome(bool),
    /// 1 or 0, yes or no: the answer to what the header asks.
    Answer(bool),
}

/// In a `label_column` whose name does not say otherwise, 1 means good.
pub fn read(
    path: impl AsRef<Path>,
    subject: Subject,
    label_column: Option<&str>,
) -> Result<Labelled, InputError> {
    let path = path.as_ref();
    let file = File::open(path).map_err(|cause| invalid(cause.to_string()));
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
    let mut grades = cells.filter(|cell| parse_number(cell).is_some() && label(cell).is_none());
    if let Some(grade) = grades.next().filter(|_| 4 * (grades.count() + 1) > rows.len()) {
        return Err(invalid(format!("'{grade:.40}' is not a label: turn the scale into 1 and 0")));
    }
    // A composition's score rises with its label, but a molecule's falls with its ease.
    let is_plain = |name: &str| subject == Subject::Formula && words(name) == ["label"];
    let yes_is_good = name
        .as_deref()
        .and_then(|name| direction(name).or((wanted.is_some() || is_plain(name)).then_some(true)));

    let mut labelled =
        Labelled { examples: Vec::new(), unreadable: Vec::new(), label_column: name };
    for mut row in rows {
        let cell = column.map(|at| &row.cells[at]);
        let good = match (cell.map_or(Some(Label::Outcome(true)), label), yes_is_good) {
            (Some(Label::Outcome(good)), _) => good,
            (Some(Label::Answer(yes)), Some(good)) => yes == good,
            (Some(Label::Answer(_)), None) => {
                let name = labelled.label_column.unwrap_or_default();
                let [good, bad] =
                    if subject == Subject::Formula { ["made", "failed"] } else { ["easy", "hard"] };
                return Err(ambiguous(format!(
                    "1 or yes under '{name:.80}' could mean {good} or {bad}: \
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
    if let Some(wanted) = wanted {
        let missing = || no_column(wanted, names.clone());
        return position(names.clone(), wanted).map(Some).ok_or_else(missing);
    }
    let holds_labels = |&at: &usize| {
        let cells = rows.iter().map(|row| &row.cells[at]).filter(|cell| !is_blank(cell));
        2 * cells.clone().filter_map(label).count() > cells.count()
    };
    let others = (0..layout.columns.len()).filter(|&at| at != layout.input);
    let is_directed = |&at: &usize| direction(&layout.columns[at]).is_some();
    let is_called_label = |&at: &usize| {
        let words = words(&layout.columns[at]);
        words.iter().any(|word| word == "label") || NEUTRAL.contains(&words.concat().as_str())
    };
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
        None if subject == Subject::Formula => Ok(None),
        None => {
            Err(invalid(format!("no column of labels, such as `easy`, is among {}", listed(names))))
        }
    }
}

/// Whether a header or a cell names the good outcome or the bad one, if just one of them.
fn direction(text: &str) -> Option<bool> {
    let words = words(text);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    (has(GOOD) != has(BAD)).then(|| has(GOOD) != has(NEGATIONS))
}

fn label(cell: &str) -> Option<Label> {
    let is_label_word =
        |word: &String| [GOOD, BAD, NEGATIONS].iter().any(|list| list.contains(&word.as_str()));
    match (parse_number(cell), cell.trim().to_lowercase().as_str()) {
        (Some(1.0), _) | (_, "yes" | "y" | "true" | "t") => Some(Label::Answer(true)),
        (Some(0.0), _) | (_, "no" | "n" | "false" | "f") => Some(Label::Answer(false)),
        // `not known` is a missing label, and longer text is a remark.
        (None, text) if text != "not known" && words(text).iter().all(is_label_word) => {
            direction(text).map(Label::Outcome)
        }
        _ => None,
    }
}
