//! Which rows of a bulk job stay in its results, and in what order.

use std::{
    borrow::Cow,
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    io::{BufWriter, Read, Seek, SeekFrom, Write},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use synthscore_chem::{diagnostic::InputError, element::Element, formula, molecule::Molecule};
use synthscore_core::{recipe::Planner, scoring::scorer::Score};
use synthscore_tables::Subject;
use utoipa::ToSchema;

use super::late_recipes;
use crate::jobs::{
    JobError,
    context::Context,
    store::{Chunk, Part},
};

/// Which rows stay in the results. A row with an error passes no filter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Keep {
    /// Keep the k best of the rows that pass the other filters
    pub top_k: Option<u64>,
    /// Keep the rows on the good side of the threshold
    pub passing: Option<bool>,
    /// Keep the compositions that are not listed as known, which does not make them new
    pub not_known: Option<bool>,
    /// Keep the first row of each composition or structure, and count the others as its `duplicates`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distinct: Option<bool>,
    /// Keep this many of the best compositions of each chemical system
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_per_system: Option<u64>,
    /// Keep the compositions with all of these elements
    #[serde(skip_serializing_if = "Option::is_none")]
    pub require_elements: Option<Vec<String>>,
    /// Keep the compositions with none of these elements
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclude_elements: Option<Vec<String>>,
    /// By default the rows keep the order of the input
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sort: Option<Sort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Sort {
    /// The best first, each with its `rank`
    Score,
}

/// What a shortlist adds to a row.
#[derive(Serialize, ToSchema)]
pub struct Standing {
    /// With `keep.sort`, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u64>,
    /// With `keep.distinct`, how many later rows were merged into this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<u32>,
}

impl Keep {
    /// Whether a row's place depends on the other rows, so that all must be scored first.
    pub fn compares_rows(&self) -> bool {
        self.drops_by_comparison() || self.sort.is_some()
    }

    fn drops_by_comparison(&self) -> bool {
        self.top_k.is_some() || self.distinct == Some(true) || self.max_per_system.is_some()
    }

    /// Checks the options, and gives the filters that need only the one row.
    pub fn filter(
        &self,
        subject: Subject,
    ) -> Result<impl Fn(Option<&Score>) -> bool + use<>, InputError> {
        let required = elements("require_elements", &self.require_elements)?;
        let excluded = elements("exclude_elements", &self.exclude_elements)?;
        let (passing, not_known) = (self.passing == Some(true), self.not_known == Some(true));
        for (name, count) in [("top_k", self.top_k), ("max_per_system", self.max_per_system)] {
            if count == Some(0) {
                return Err(InputError::option(format!("`{name}` is at least 1.")));
            }
        }
        if let Some(both) = required.iter().find(|element| excluded.contains(element)) {
            return Err(InputError::option(format!("{both} is both required and excluded.")));
        }
        let of_compositions = [
            ("not_known", not_known),
            ("max_per_system", self.max_per_system.is_some()),
            ("require_elements", !required.is_empty()),
            ("exclude_elements", !excluded.is_empty()),
        ];
        let of_compositions = of_compositions.into_iter().find(|option| option.1);
        if let (Subject::Smiles, Some((name, _))) = (subject, of_compositions) {
            return Err(InputError::option(format!("`{name}` applies to compositions only.")));
        }
        let filters = passing || of_compositions.is_some() || self.drops_by_comparison();
        Ok(move |score: Option<&Score>| match score {
            None => !filters,
            Some(score) if passing && !score.passes() => false,
            Some(Score::Molecule(_)) => true,
            Some(Score::Composition(score)) => {
                let has =
                    |wanted: &Element| score.formula.counts().iter().any(|own| own.0 == *wanted);
                !(not_known && score.known) && required.iter().all(has) && !excluded.iter().any(has)
            }
        })
    }
}

fn elements(option: &str, symbols: &Option<Vec<String>>) -> Result<Vec<Element>, InputError> {
    let element = |symbol: &String| {
        // Each item is one element, so its case cannot be misread.
        let found =
            Element::all().find(|element| element.symbol().eq_ignore_ascii_case(symbol.trim()));
        found.ok_or_else(|| {
            InputError::option(format!(
                "`{option}`: `{symbol:.20}` is not an element from H to Pu."
            ))
        })
    };
    let mut elements = symbols.iter().flatten().map(element).collect::<Result<Vec<_>, _>>()?;
    elements.sort();
    elements.dedup();
    Ok(elements)
}

/// The fields of a stored row that decide its place. A row with an error has none of them.
#[derive(Deserialize)]
struct Scored<'a> {
    synthesizability: Option<f64>,
    difficulty: Option<f64>,
    #[serde(borrow)]
    formula: Option<Cow<'a, str>>,
    #[serde(borrow)]
    smiles: Option<Cow<'a, str>>,
}

/// All that is held of a row while the shortlist is drawn up.
#[derive(Clone, Copy, Debug, Default)]
struct Contender {
    /// Low is good; infinite for a row with an error.
    cost: f64,
    /// Hashes of the composition or structure, and of the chemical system.
    identity: u64,
    system: u64,
    /// Its place among the scored rows, from 0.
    row: u32,
    duplicates: u32,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Contender {
    fn new(keep: &Keep, row: &Scored) -> Self {
        let cost = row.difficulty.or(row.synthesizability.map(|score| -score));
        let mut contender = Self { cost: cost.unwrap_or(f64::INFINITY), ..Self::default() };
        if keep.distinct == Some(true) {
            let structure = row.smiles.as_deref().map(|smiles| {
                Molecule::parse(smiles).map_or_else(|_| smiles.to_owned(), |read| read.canonical())
            });
            contender.identity = hash((&row.formula, structure));
        }
        let formula = row.formula.as_deref().filter(|_| keep.max_per_system.is_some());
        if let Some(Ok(parsed)) = formula.map(formula::parse) {
            let reduced = parsed.composition.reduced();
            contender.system = hash(reduced.counts().iter().map(|own| own.0).collect::<Vec<_>>());
        }
        contender
    }
}

/// Leaves the rows that stay, in their final order. Ties go to the earlier row.
fn choose(keep: &Keep, rows: &mut Vec<Contender>) {
    if keep.distinct == Some(true) {
        rows.sort_unstable_by_key(|row| (row.identity, row.row));
        rows.dedup_by(|later, first| {
            first.duplicates += u32::from(later.identity == first.identity);
            later.identity == first.identity
        });
    }
    rows.sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost).then(a.row.cmp(&b.row)));
    if let Some(most) = keep.max_per_system {
        let mut taken = HashMap::new();
        rows.retain(|row| {
            u64::from(*taken.entry(row.system).and_modify(|count| *count += 1).or_insert(1u32))
                <= most
        });
    }
    rows.truncate(keep.top_k.map_or(usize::MAX, |k| k.try_into().unwrap_or(usize::MAX)));
    if keep.sort.is_none() {
        rows.sort_unstable_by_key(|row| row.row);
    }
}

/// Writes the results from the scored rows. Gives their last chunk, and how many rows they have.
pub(super) fn write(
    keep: &Keep,
    planner: Option<Planner>,
    context: &Context,
) -> Result<(Vec<Chunk>, u64), JobError> {
    let mut rows = Vec::new();
    for lines in context.read_all(Part::Draft) {
        context.check_wanted()?;
        let first = rows.len();
        rows.par_extend(lines?.parse()?.par_iter().map(|row| Contender::new(keep, row)));
        (first..).zip(&mut rows[first..]).for_each(|(number, row)| row.row = number as u32);
    }
    let mut spans = vec![None; rows.len()];
    choose(keep, &mut rows);
    rows.iter().for_each(|row| spans[row.row as usize] = Some((0, 0u32)));

    // The chosen rows wait on disk, since millions of them may have to change places.
    let mut spool = BufWriter::new(tempfile::tempfile_in(&context.settings.data_dir)?);
    let (mut unread, mut offset) = (spans.iter_mut(), 0);
    for lines in context.read_all(Part::Draft) {
        for (line, span) in lines?.iter().zip(&mut unread) {
            if let Some(span) = span {
                *span = (offset, line.len() as u32);
                offset += line.len() as u64;
                spool.write_all(line.as_bytes())?;
            }
        }
    }
    let mut spool = spool.into_inner().map_err(|error| error.into_error())?;

    let (mut results, mut line) = (context.writer(Part::Results), Vec::new());
    for (rank, row) in (1..).zip(&rows) {
        let (offset, length) = spans[row.row as usize].unwrap_or_default();
        line.resize(length as usize, 0);
        spool.seek(SeekFrom::Start(offset))?;
        spool.read_exact(&mut line)?;
        let line = str::from_utf8(&line).map_err(std::io::Error::other)?;
        let line = &*planner
            .as_ref()
            .map_or(Ok(line.into()), |planner| late_recipes::add(planner, line))?;
        let rank = (keep.sort.is_some() && row.cost.is_finite()).then_some(rank);
        let duplicates = (keep.distinct == Some(true)).then_some(row.duplicates);
        if rank.is_none() && duplicates.is_none() {
            results.lines()?.push_line(line);
        } else {
            results
                .lines()?
                .push_joined(&serde_json::to_string(&Standing { rank, duplicates })?, line);
        }
    }
    Ok((results.finish(), rows.len() as u64))
}
