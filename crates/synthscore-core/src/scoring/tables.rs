//! The rows of one or more of a user's tables, as items under one joined header.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::Seek,
    path::Path,
};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{to_writer, value::to_raw_value};
use synthscore_chem::{
    crystal::Format,
    diagnostic::{InputCode, InputError, Warning},
};
use synthscore_tables::{
    Cell, Identifier as Spelled, Kind, Kinds, Layout, ReadOptions, Row, Subject, TableReader,
    is_missing, json::Stored, parse_number,
};

use super::item::{Identifier, Item, List};

pub struct Upload {
    pub name: String,
    pub file: File,
}

impl Upload {
    /// Opens each file with `open`. For formulas, a run of folders and crystal files is one upload.
    pub fn of_paths<E: From<InputError>>(
        paths: &[impl AsRef<Path>],
        list: List,
        max_bytes: u64,
        open: impl Fn(&Path) -> Result<Self, E>,
    ) -> Result<Vec<Self>, E> {
        let has_crystals = |path: &Path| {
            list == List::Formulas
                && (Format::named(&path.to_string_lossy()).is_some() || path.is_dir())
        };
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let upload = |run: &[&Path]| {
            let name = match *run {
                [folder] if has_crystals(folder) && folder.is_dir() => folder.display().to_string(),
                [file] => return open(file),
                _ => String::new(),
            };
            Ok(Self { name, file: synthscore_tables::pack(run, max_bytes)? })
        };
        paths.chunk_by(|a, b| has_crystals(a) && has_crystals(b)).map(upload).collect()
    }
}

/// How an uploaded file was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SourceFile {
    pub name: String,
    pub rows: u64,
    pub input_column: String,
    pub id_column: Option<String>,
    pub difficulty_column: Option<String>,
}

/// Names for what the reader would otherwise find by itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TableOptions {
    /// The column of formulas or SMILES; in a cages job, of aldehydes
    pub column: Option<String>,
    /// That the column holds names, CAS numbers or a mix of those and SMILES; by default its heading says
    pub by: Option<Identifier>,
    /// The column of ids
    pub id_column: Option<String>,
    /// The sheet of a workbook
    pub sheet: Option<String>,
    /// In a screening, the column of given difficulties; by default one headed `difficulty`
    pub difficulty_column: Option<String>,
    /// In a cages job, the column of amines
    pub amine_column: Option<String>,
}

struct Table {
    name: String,
    list: List,
    reader: TableReader,
    by: Option<Identifier>,
    difficulty: Option<usize>,
    amine: Option<usize>,
    topology: Option<usize>,
}

#[derive(Default)]
pub struct Tables {
    tables: Vec<Table>,
    /// Every file's columns as the user wrote them; a name that files share stands once.
    pub columns: Vec<String>,
    /// The same, made unique for use as keys.
    keys: Vec<String>,
    pub kinds: Vec<Kinds>,
}

/// Numbers the repeats of a name: `a`, `a_2`, `a_3`.
pub fn unique_names(names: &[String]) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut last = HashMap::new();
    let unique = |name| {
        let number: &mut usize = last.entry(name).or_default();
        loop {
            *number += 1;
            let new = if *number == 1 { String::clone(name) } else { format!("{name}_{number}") };
            if *number == 1 || taken.insert(new.clone()) {
                return new;
            }
        }
    };
    names.iter().map(unique).collect()
}

fn with_name(file: &str, detail: &str) -> String {
    if file.is_empty() { detail.to_owned() } else { format!("{file}: {detail}") }
}

fn in_file(name: &str, error: InputError) -> InputError {
    InputError { detail: with_name(name, &error.detail), ..error }
}

/// What a cell of the input column is. A list of names may have numbers or SMILES among them.
fn identifier(layout: &Layout, cell: &str) -> Option<Identifier> {
    Some(match (layout.by?, Spelled::of(cell)) {
        (Spelled::Cas, Some(Spelled::Name)) if layout.name.is_none() => Identifier::Name,
        (Spelled::Cas, _) | (_, Some(Spelled::Cas)) => Identifier::Cas,
        // NBS would read as a SMILES too.
        (_, None) if !cell.trim().chars().all(char::is_alphabetic) => Identifier::Any,
        (Spelled::Name, _) => Identifier::Name,
    })
}

impl Table {
    fn open(
        upload: &mut Upload,
        list: List,
        options: &TableOptions,
        max_bytes: u64,
    ) -> Result<Self, InputError> {
        let subject = if list == List::Formulas { Subject::Formula } else { Subject::Smiles };
        let mut open = |column: Option<&str>| {
            let unreadable =
                |cause: std::io::Error| InputError::new(InputCode::InvalidTable, cause.to_string());
            let file =
                upload.file.rewind().and_then(|()| upload.file.try_clone()).map_err(unreadable)?;
            let (id_column, sheet) = (options.id_column.clone(), options.sheet.clone());
            let column = column.map(str::to_owned);
            let identifiers = list != List::Pairs;
            let by = match options.by {
                Some(Identifier::Cas) => Some(Spelled::Cas),
                Some(Identifier::Name) => Some(Spelled::Name),
                Some(Identifier::Any) | None => None,
            };
            let name = upload.name.clone();
            let options =
                ReadOptions { subject, name, column, id_column, sheet, identifiers, by, max_bytes };
            TableReader::open(file, &options)
        };
        let reader = match (list, options.column.as_deref()) {
            (List::Pairs, None) => {
                open(Some("aldehyde_smiles")).or_else(|_| open(Some("aldehyde")))?
            }
            (_, column) => open(column)?,
        };

        let layout = reader.layout();
        if let ([first, second, ..], false) = (&layout.stacked[..], list == List::Precursors) {
            let [first, second] = [first, second].map(|&at| &layout.columns[at]);
            let detail = format!(
                "Both `{first:.80}` and `{second:.80}` hold molecules. Name one as the `column`."
            );
            return Err(InputError::new(InputCode::AmbiguousTable, detail));
        }
        let find = |name: &str| {
            layout.columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name.trim()))
        };
        let require = |name: &str| {
            find(name).ok_or_else(|| {
                InputError::new(
                    InputCode::InvalidTable,
                    format!("There is no column `{name:.80}`."),
                )
            })
        };
        let difficulty = match (list, &options.difficulty_column) {
            (List::Precursors, Some(name)) => Some(require(name)?),
            (List::Precursors, None) => layout.difficulty,
            _ => None,
        };
        let amine = match (list, &options.amine_column) {
            (List::Pairs, Some(name)) => Some(require(name)?),
            (List::Pairs, None) => Some(require("amine_smiles").or_else(|_| require("amine"))?),
            _ => None,
        };
        let topology = amine.and(find("topology"));
        Ok(Self {
            name: upload.name.clone(),
            list,
            reader,
            by: options.by,
            difficulty,
            amine,
            topology,
        })
    }

    fn read<E: From<InputError> + From<serde_json::Error>>(
        mut self,
        joined: &Tables,
        warnings: &mut Vec<Warning>,
        mut each: impl FnMut(Item) -> Result<(), E>,
    ) -> Result<SourceFile, E> {
        let layout = self.reader.layout().clone();
        let own: HashMap<_, _> = unique_names(&layout.columns).into_iter().zip(0..).collect();
        let sources: Vec<_> = joined.keys.iter().map(|key| own.get(key).copied()).collect();
        let (mut row, mut rows, mut id) = (Row::default(), 0, Vec::new());
        let blank = Cell::new(if layout.format.is_typed() { Kind::Empty } else { Kind::Text }, "");
        while self.reader.read_row(&mut row).map_err(|error| in_file(&self.name, error))? {
            let (error, warnings) = (row.error.take(), std::mem::take(&mut row.warnings));
            let filled = |column: Option<usize>| {
                column.map(|at| &row.cells[at]).filter(|cell| !cell.trim().is_empty())
            };
            let cells = sources.iter().zip(&joined.kinds).map(|(source, kinds)| {
                let cell =
                    source.map(|at| row.cells.cell(at)).filter(|cell| cell.kind != Kind::Empty);
                Stored(cell.unwrap_or_else(|| blank.clone()), kinds)
            });
            let columns = to_raw_value(&AsMap(joined.keys.iter().zip(cells)))?;
            id.clear();
            match filled(layout.id).and(layout.id).map(|at| row.cells.cell(at)) {
                Some(cell) if cell.kind.is_numeric() => {
                    to_writer(&mut id, &Stored(cell, &Kinds::default()))?
                }
                cell => to_writer(&mut id, &cell.map(|cell| cell.text))?,
            }
            let input = &row.cells[layout.input];
            let mut item = Item {
                by: self.by.or_else(|| identifier(&layout, input)),
                fallback_name: filled(layout.name).map(str::to_owned),
                id: serde_json::from_slice(&id)?,
                columns: Some(&columns),
                amine: filled(self.amine).map(str::to_owned),
                topology: filled(self.topology).map(str::to_owned),
                error,
                warnings,
                ..Item::new(input)
            };
            let given = filled(self.difficulty).filter(|given| !is_missing(given));
            if let (None, Some(given)) = (&item.error, given) {
                item.error = item.set_difficulty(parse_number(given), given).err();
            }
            each(item)?;
            rows += 1;
        }
        let ours = layout.columns.iter().any(|column| column == "difficulty")
            && (self.list, self.difficulty) == (List::Precursors, None);
        let ignored = ours.then(|| {
            let detail = "`difficulty` holds an earlier run's scores, so the model's are used. \
                To use that column, name it as the `difficulty_column`.";
            Warning::new("difficulty_ignored", detail)
        });
        for warning in self.reader.warnings().into_iter().chain(ignored) {
            let detail = with_name(&self.name, &warning.detail).into();
            warnings.push(Warning { detail, ..warning });
        }
        let named = |at: usize| layout.columns[at].clone();
        Ok(SourceFile {
            name: self.name,
            rows,
            input_column: named(layout.crystals.unwrap_or(layout.input)),
            id_column: layout.id.map(named),
            difficulty_column: self.difficulty.map(named),
        })
    }
}

struct AsMap<I>(I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for AsMap<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl Tables {
    pub fn open(
        uploads: Vec<Upload>,
        list: List,
        options: &TableOptions,
        max_bytes: u64,
    ) -> Result<Self, InputError> {
        let mut joined = Self::default();
        let mut numbers = HashMap::new();
        for mut upload in uploads {
            let table = Table::open(&mut upload, list, options, max_bytes)
                .map_err(|error| in_file(&upload.name, error))?;
            let Layout { columns, kinds, .. } = table.reader.layout();
            for ((column, kinds), key) in columns.iter().zip(kinds).zip(unique_names(columns)) {
                let at = *numbers.entry(key.clone()).or_insert_with(|| {
                    joined.columns.push(column.clone());
                    joined.keys.push(key);
                    joined.kinds.push(Kinds::default());
                    joined.keys.len() - 1
                });
                kinds.iter().for_each(|kind| joined.kinds[at].add(kind));
            }
            joined.tables.push(table);
        }
        Ok(joined)
    }

    /// Hands `each` every row. Gives how each file was read, and what the user should know of that.
    pub fn read<E: From<InputError> + From<serde_json::Error>>(
        mut self,
        mut each: impl FnMut(Item) -> Result<(), E>,
    ) -> Result<(Vec<SourceFile>, Vec<Warning>), E> {
        let (tables, mut warnings) = (std::mem::take(&mut self.tables), Vec::new());
        let files = tables.into_iter().map(|table| table.read(&self, &mut warnings, &mut each));
        Ok((files.collect::<Result<_, E>>()?, warnings))
    }
}

#[test]
fn each_name_counts_its_own_repeats() {
    let names = ["a", "a", "b", "a_2", "b", "a"].map(String::from);
    assert_eq!(unique_names(&names), ["a", "a_3", "b", "a_2", "b_2", "a_4"]);
}
