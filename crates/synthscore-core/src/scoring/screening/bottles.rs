//! The row of the user's list that each chosen precursor is taken from.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::value::RawValue;
use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_tables::Text;

use super::{Pick, Pool, Precursor, Screening};
use crate::{
    scoring::{isolated, item::Item},
    substances::{Identifier, Index, Supplied},
};

/// These bound a screening's memory when millions of precursors are chosen.
const MAX_COLUMN_BYTES: usize = 64 << 20;
const MAX_SALTS: usize = 500_000;

#[derive(Default)]
pub(super) struct Bottle {
    /// From 1, once a row has been offered.
    pub row: u32,
    /// Whether `in_stock` names this very row.
    is_on_shelf: bool,
    given_difficulty: f32,
    pub columns: Option<Box<RawValue>>,
    pub supplied: Option<Box<Supplied>>,
}

/// Offer it every row that it wants, in order. Of several rows with one structure it keeps the one
/// that `in_stock` names, or else the one with the lowest given difficulty, or else the first.
pub struct Bottles<'a> {
    pool: &'a Pool,
    shelf: FxHashSet<&'a str>,
    /// By the number of the precursor's first row.
    bottles: FxHashMap<u32, Bottle>,
    /// Whether a heading says "name" or "CAS". Every row has the same ones.
    has_labels: Option<bool>,
    column_bytes: usize,
    salts: usize,
}

impl<'a> Bottles<'a> {
    pub fn new(screening: &'a Screening, pool: &'a Pool, picks: &[Pick]) -> Self {
        let shelf = screening.options.in_stock.iter().flatten().map(|entry| entry.trim()).collect();
        let bottles =
            pool.needed(picks).map(|needed| (needed.0.row(), Bottle::default())).collect();
        Self { pool, shelf, bottles, has_labels: None, column_bytes: 0, salts: 0 }
    }

    fn first_row(&self, row: u64) -> u32 {
        self.pool.duplicate_of(row).unwrap_or(row) as u32
    }

    pub fn wants(&self, row: u64) -> bool {
        self.bottles.contains_key(&self.first_row(row))
    }

    pub fn offer(&mut self, row: u64, item: &Item) -> Result<(), InputError> {
        let first = self.first_row(row);
        let Some(bottle) = self.bottles.get_mut(&first) else { return Ok(()) };
        let is_on_shelf = self.shelf.contains(item.input.trim())
            || item.id.is_some_and(|id| self.shelf.contains(Text::or_json(id).trim()));
        let given_difficulty = item.difficulty.unwrap_or(f64::INFINITY) as f32;
        let is_better =
            (!is_on_shelf, given_difficulty) < (!bottle.is_on_shelf, bottle.given_difficulty);
        if bottle.row > 0 && !is_better {
            return Ok(());
        }
        let has_labels = *self.has_labels.get_or_insert_with(|| labels(item).next().is_some());
        let supplied = supplied(item, has_labels).map(Box::new);
        self.salts += usize::from(supplied.is_some());
        if self.salts > MAX_SALTS {
            let detail =
                format!("The results may need up to {MAX_SALTS} salts. Select fewer pairs.");
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        self.column_bytes += item.columns.map_or(0, |columns| columns.get().len());
        let columns = item.columns.filter(|_| self.column_bytes <= MAX_COLUMN_BYTES);
        let (row, columns) = (row as u32, columns.map(ToOwned::to_owned));
        *bottle = Bottle { row, is_on_shelf, given_difficulty, columns, supplied };
        Ok(())
    }

    pub(super) fn of(&self, precursor: Precursor) -> &Bottle {
        &self.bottles[&precursor.row()]
    }

    pub fn warning(&self) -> Option<Warning> {
        let detail = format!(
            "The order list carries {} MiB of your own columns, so later rows go without them.",
            MAX_COLUMN_BYTES >> 20
        );
        (self.column_bytes > MAX_COLUMN_BYTES).then(|| Warning::new("columns_left_out", detail))
    }
}

/// The cells of a table's row whose headings say that they name it.
fn labels<'a>(item: &Item<'a>) -> impl Iterator<Item = &'a RawValue> + use<'a> {
    let cells = item.columns.and_then(|columns| serde_json::from_str(columns.get()).ok());
    let cells: BTreeMap<String, &RawValue> = cells.unwrap_or_default();
    let is_label = |heading: &str| {
        let heading = heading.to_lowercase();
        heading.starts_with("cas") || heading.contains("name")
    };
    cells.into_iter().filter(move |cell| is_label(&cell.0)).map(|cell| cell.1)
}

pub(super) fn supplied(item: &Item, has_labels: bool) -> Option<Supplied> {
    let cells: Vec<_> =
        if has_labels { labels(item).filter_map(Text::of).collect() } else { vec![] };
    let own = item.by.map(|_| &*item.input).into_iter().chain(item.fallback_name.as_deref());
    let labels: Vec<&str> = own.chain(cells.iter().map(|cell| &**cell)).collect();
    let could_be_salt = item.input.contains(['.', '+', 'K', 'L', 'a']) || item.input.contains("-]");
    let drawn = matches!(item.by, None | Some(Identifier::Any)) && could_be_salt;
    if !drawn && labels.is_empty() {
        return None;
    }
    let found = isolated::<_, InputError>(|| {
        let molecule = item.molecule()?.molecule;
        Ok(Index::built_in().supplied(&molecule, drawn.then_some(&item.input), &labels))
    });
    found.ok()?
}
