//! The distinct precursors of a screening.

use serde::Serialize;
use serde_json::value::RawValue;
use synthscore_chem::diagnostic::Warning;

use super::{
    Candidates, Role,
    candidates::{Elements, Row},
};
use crate::substances::{Index, Supplied};

/// Every pair repeats its partners' ids, so it shows no more than this of each.
const PAIR_IDS: usize = 100;
const PAIR_ID_BYTES: usize = 2_000;
/// Enough for 100,000 long ids. It keeps one row of the order list from growing with the input.
const ORDER_ID_BYTES: usize = 4_000_000;

/// A precursor is known by its first row, which holds the lowest of its rows' difficulties.
pub struct Pool {
    pub(super) candidates: Candidates,
    /// In the order of their first rows, as indices of `candidates`.
    pub amines: Vec<u32>,
    pub aldehydes: Vec<u32>,
    /// The number of each merged row and of the first row of its structure, in order.
    pub duplicates: Vec<(u32, u32)>,
    /// Each first row with the later rows that bring it another id, in order.
    pub(super) other_ids: Vec<(u32, u32)>,
    pub warnings: Vec<Warning>,
}

/// One structure, with every id that it came under and the lowest of its difficulties.
#[derive(Clone, Copy)]
pub struct Precursor<'a> {
    pool: &'a Pool,
    pub(super) first: u32,
}

/// One side of a pair.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Partner<'a> {
    pub smiles: &'a str,
    /// The ids of the rows with this structure. A pair shows up to 100, the order list up to 4 MB.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<serde_json::Value>))]
    pub ids: Vec<&'a RawValue>,
    /// How many more ids it has than are shown, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_ids: Option<u64>,
    pub difficulty: f64,
    pub in_stock: bool,
    /// Whether the structure is on a chemical inventory. It is no promise that a vendor sells it.
    pub listed: bool,
    /// Null unless the index of substances has it.
    pub name: Option<String>,
    /// Its CAS Registry Number.
    pub cas: Option<String>,
    /// The salt or hydrate that the list gives, if it gives one. The other fields are the free base's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supplied: Option<&'a Supplied>,
}

impl Pool {
    pub fn pairs(&self) -> u64 {
        self.amines.len() as u64 * self.aldehydes.len() as u64
    }

    /// For a row that was merged, the number of the first row of the same structure.
    pub fn duplicate_of(&self, row: u64) -> Option<u64> {
        let at = self.duplicates.binary_search_by_key(&row, |merged| merged.0.into()).ok()?;
        Some(self.duplicates[at].1.into())
    }

    pub(super) fn precursor(&self, first: u32) -> Precursor<'_> {
        Precursor { pool: self, first }
    }
}

impl<'a> Precursor<'a> {
    pub fn smiles(self) -> &'a str {
        self.pool.candidates.smiles(self.first)
    }

    pub fn role(self) -> Role {
        self.pool.candidates.row(self.first).role
    }

    /// The number of its first row in the input.
    pub(super) fn row(self) -> u32 {
        self.pool.candidates.row(self.first).number
    }

    /// In g/mol.
    pub fn mass(self) -> f64 {
        self.pool.candidates.formula(self.first).1
    }

    pub(super) fn elements(self) -> &'a Elements {
        &self.pool.candidates.formula(self.first).0
    }

    pub(super) fn difficulty(self, model: usize) -> f64 {
        self.pool.candidates.difficulty(self.first, model)
    }

    /// As a pair shows it.
    pub fn partner(self) -> Partner<'a> {
        self.partner_within(PAIR_IDS, PAIR_ID_BYTES)
    }

    /// As the order list shows it.
    pub fn partner_with_all_ids(self) -> Partner<'a> {
        self.partner_within(usize::MAX, ORDER_ID_BYTES)
    }

    fn partner_within(self, most_ids: usize, most_bytes: usize) -> Partner<'a> {
        let Pool { candidates, other_ids, .. } = self.pool;
        let others = &other_ids[other_ids.partition_point(|other| other.0 < self.first)..];
        let others = &others[..others.partition_point(|other| other.0 == self.first)];
        let own = Some(candidates.id(self.first)).filter(|id| !id.is_empty());
        let all = own.into_iter().chain(others.iter().map(|other| candidates.id(other.1)));
        let mut bytes = 0;
        let fits = |id: &&str| {
            bytes += id.len();
            bytes <= most_bytes
        };
        let shown = all.take(most_ids).take_while(fits);
        let ids: Vec<_> = shown.filter_map(|id| serde_json::from_str(id).ok()).collect();
        let more_ids = usize::from(own.is_some()) + others.len() - ids.len();
        let Row { in_stock, listed, cas, .. } = *candidates.row(self.first);
        Partner {
            smiles: self.smiles(),
            ids,
            more_ids: (more_ids > 0).then_some(more_ids as u64),
            difficulty: self.difficulty(0),
            in_stock,
            listed,
            name: cas.and_then(|cas| Index::built_in().by_cas(cas)?.name()),
            cas: cas.map(|cas| cas.to_string()),
            supplied: None,
        }
    }
}
