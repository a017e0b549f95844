//! A lab's own syntheses: read from its table, and joined to the literature.

use std::fs::File;

use anyhow::{Context, ensure};
use synthscore_chem::formula;
use synthscore_tables::{ReadOptions, Row, Subject, TableReader, is_missing, parse_number};

use super::{
    assemble::{Collection, Entry},
    clean::sources,
    data::{Published, atmosphere},
    examples::fold,
};
use crate::{
    recipe::{
        conditions::CELSIUS,
        corpus::{Corpus, Id, Route},
        precursor::Precursor,
        target::Target,
    },
    train::TrainOptions,
};

const MAX_BYTES: u64 = 1 << 26;
const MAX_ROWS: usize = 100_000;

/// The places of the columns.
struct Columns {
    target: usize,
    /// One column with a list, or one for each.
    precursors: Vec<usize>,
    temperature: Option<usize>,
    is_kelvin: bool,
    hours: Option<usize>,
    atmosphere: Option<usize>,
    doi: Option<usize>,
}

impl Columns {
    fn new(names: &[String], target: usize) -> Option<Self> {
        let has = |at: usize, wanted: &[&str]| {
            names[at]
                .to_lowercase()
                .split(|c: char| !c.is_alphabetic())
                .any(|word| wanted.contains(&word))
        };
        // Of a calcination and a sintering, the later one is the hotter.
        let find = |wanted: &[&str]| (0..names.len()).rfind(|&at| has(at, wanted));
        let is_precursor = |&at: &usize| {
            has(at, &["precursor", "precursors", "reagent", "reagents", "reactants", "starting"])
                && !has(at, &["g", "mg", "grams", "mass", "masses", "purity", "supplier"])
        };
        let precursors: Vec<_> = (0..names.len()).filter(is_precursor).collect();
        let temperature = find(&["temperature", "temp", "celsius"])
            .or_else(|| (0..names.len()).rfind(|&at| has(at, &["t"]) && has(at, &["c", "k"])));
        (!precursors.is_empty()).then(|| Self {
            target,
            precursors,
            temperature,
            is_kelvin: temperature.is_some_and(|at| has(at, &["k", "kelvin"])),
            hours: find(&["hours", "h", "hrs"]),
            atmosphere: find(&["atmosphere", "gas"]),
            doi: find(&["doi"]),
        })
    }

    fn read(&self, row: &Row) -> anyhow::Result<Published> {
        row.error.clone().map_or(Ok(()), Err)?;
        let cell = |at: Option<usize>| Some(row.cells[at?].trim()).filter(|cell| !is_missing(cell));
        let number = |at, units: &[char], what: &str| {
            let number = |cell: &str| parse_number(cell.trim_end_matches(units));
            cell(at)
                .map(|cell| number(cell).with_context(|| format!("`{cell:.40}` is not {what}")))
                .transpose()
        };
        let celsius = number(self.temperature, &['°', 'º', 'C', '℃', ' '], "one temperature")?;
        let celsius = celsius.map(|value| if self.is_kelvin { value - 273.15 } else { value });
        let (least, most) = CELSIUS.into_inner();
        ensure!(
            celsius.is_none_or(|celsius| CELSIUS.contains(&(celsius as f32))),
            "the temperature is not from {least} to {most} °C"
        );
        let text = row.cells[self.target].trim();
        let target =
            Target::new(formula::parse(text).with_context(|| format!("`{text:.40}`"))?.composition);
        let lists =
            self.precursors.iter().flat_map(|&at| row.cells[at].split([';', ',', '+', '\n']));
        let parse = |text: &str| Precursor::parse(text).with_context(|| format!("`{text:.40}`"));
        let bottles = lists
            .map(str::trim)
            .filter(|text| !text.is_empty())
            .map(parse)
            .collect::<anyhow::Result<Vec<_>>>()?;
        let sources = sources(&target, bottles.iter().filter(|own| !own.is_gas()))
            .with_context(|| format!("its precursors do not balance for {text}"))?;
        Ok(Published {
            target: text.to_owned(),
            precursors: sources.iter().map(|own| own.formula.clone()).collect(),
            celsius,
            hours: number(self.hours, &['h', ' '], "a number of hours")?,
            atmosphere: cell(self.atmosphere).and_then(atmosphere),
            doi: cell(self.doi).map(String::from),
            method: Route::of(&sources).method(),
            fold: (fold(target.composition.reduced(), 0, 5) == 0).into(),
        })
    }
}

/// A row that cannot be read is left out, and the user is told.
pub fn read(options: &TrainOptions) -> anyhow::Result<Vec<Published>> {
    let shown = options.data.display();
    let open = |column: Option<&str>| {
        let file = File::open(&options.data).with_context(|| format!("cannot read {shown}"))?;
        let read = ReadOptions {
            column: column.map(String::from),
            ..ReadOptions::new(Subject::Formula, MAX_BYTES)
        };
        TableReader::open(file, &read).with_context(|| shown.to_string())
    };
    // Precursors are formulas too, so a column with one of these names goes before a guess.
    let named = ["target", "product"].into_iter().find_map(|name| open(Some(name)).ok());
    let mut reader = named.map_or_else(|| open(None), Ok)?;
    let columns = Columns::new(&reader.layout().columns, reader.layout().input);
    let columns = columns.with_context(|| format!("{shown} has no column `precursors`"))?;
    let (mut rows, mut left_out, mut row) = (Vec::new(), Vec::new(), Row::default());
    while reader.read_row(&mut row)? {
        ensure!(rows.len() < MAX_ROWS, "a notebook has up to {MAX_ROWS} rows");
        match columns.read(&row) {
            Ok(read) => rows.push(read),
            Err(cause) => left_out
                .push(format!("line {}: {cause:#}", row.line).replace(char::is_control, " ")),
        }
    }
    let first = left_out.first().map_or("it is empty", String::as_str);
    ensure!(!rows.is_empty(), "{shown} has no row to learn from: {first}");
    if !left_out.is_empty() {
        let count = left_out.len();
        options
            .progress
            .suspend(|| eprintln!("{shown}: left out {count} rows; the first: {first}"));
    }
    Ok(rows)
}

/// The lab's rows are trusted as they are. Its hydrates become the usual bottles.
pub fn join(literature: &Corpus, rows: &[&Published]) -> Collection {
    let stored = &literature.stored;
    let (mut precursors, mut compounds) = (stored.precursors.clone(), literature.compounds.clone());
    let published = stored.records.iter().map(|record| Entry {
        target: stored.targets[record.target as usize].clone(),
        precursors: record
            .precursors
            .iter()
            .map(|&id| precursors[usize::from(id)].0.clone())
            .collect(),
        celsius: record.celsius.map(f64::from),
        hours: record.hours.map(f64::from),
        atmosphere: record.atmosphere,
        doi: stored.papers[record.paper as usize].clone(),
        method: record.method,
        is_own: false,
    });
    let mut entries: Vec<_> = published.collect();
    for row in rows {
        let compound = |bottle: Precursor| {
            let Some(id) = compounds.named_by(&bottle).map(usize::from) else {
                compounds.insert(&bottle, precursors.len() as Id);
                precursors.push((bottle.formula.clone(), None));
                return bottle.formula;
            };
            if compounds.exact(&bottle).is_none() {
                precursors[id].1 = Some(bottle.formula);
            }
            precursors[id].0.clone()
        };
        let bottles = row.precursors.iter().flat_map(|text| Precursor::parse(text));
        entries.push(Entry {
            precursors: bottles.map(compound).collect(),
            is_own: true,
            ..Entry::new(row, &[])
        });
    }
    Collection { precursors, entries }
}
