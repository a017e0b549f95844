//! The rows of a screening's listings, as JSON.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use synthscore_cage::TopologyChoice;

use super::{
    Assessment, Bottles, Partner, Pick, Pool, Precursor, Role, Screening, Shortlist, to_json,
};
use crate::scoring::{
    item::Echo,
    surrogate::{Features, Pair, Predicted},
};

/// Rows are made on all cores, this many at a time.
const BATCH: usize = 4096;
/// The precursors whose part of a pair is kept for their next one. Each takes up to a few kB.
const MAX_KEPT: usize = 32_768;

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RankedPair<'a> {
    /// From 1.
    pub rank: u64,
    /// The mean of the two precursors' difficulties.
    pub difficulty: f64,
    #[cfg_attr(feature = "openapi", schema(value_type = Partner<'a>))]
    pub amine: &'a RawValue,
    #[cfg_attr(feature = "openapi", schema(value_type = Partner<'a>))]
    pub aldehyde: &'a RawValue,
    /// With the topology `auto`, it is absent until the cage is built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cage_formula: Option<String>,
    /// In g/mol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cage_mass: Option<f64>,
    /// Absent from the jobs that release 0.1.0 ran.
    pub predicted: Option<Predicted>,
    /// With `compare` or `control`, the selections that hold the pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_by: Option<Vec<&'a str>>,
}

/// A precursor that the results need.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OrderRow<'a> {
    pub role: Role,
    #[serde(flatten)]
    pub precursor: Partner<'a>,
    /// In g/mol.
    pub mass: f64,
    /// How many pairs it is in.
    pub pairs: u64,
    /// The first of them.
    pub best_rank: u64,
    /// The input row that it is taken from.
    pub row: Option<u64>,
    /// That row's own cells, such as a price, if it came from a table.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub columns: Option<&'a RawValue>,
}

#[derive(Serialize)]
pub(super) struct ReportRow<'a> {
    #[serde(flatten)]
    pub echo: Echo<'a>,
    #[serde(flatten)]
    pub assessment: Assessment,
}

/// What merging adds to a row of the report.
#[derive(Serialize)]
pub struct Merged {
    /// The first row with the same structure.
    pub duplicate_of: u64,
}

/// One JSON object with the fields of both. Neither may be empty.
pub fn joined(first: &str, second: &str) -> String {
    [&first[..first.len() - 1], ",", &second[1..]].concat()
}

impl Pool {
    /// The report's `line` on input row `row`, with what merging has found out.
    pub fn reported<'a>(&self, row: u64, line: &'a str) -> Cow<'a, str> {
        match self.duplicate_of(row) {
            Some(duplicate_of) => joined(line, &to_json(&Merged { duplicate_of })).into(),
            None => line.into(),
        }
    }
}

/// Writes the rows about pairs whose `bottles` have been chosen.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub screening: &'a Screening<'a>,
    pub pool: &'a Pool,
    pub shortlist: &'a Shortlist,
    pub bottles: &'a Bottles<'a>,
}

impl<'a> Rows<'a> {
    fn with_bottle(self, precursor: Precursor<'a>, partner: Partner<'a>) -> Partner<'a> {
        Partner { supplied: self.bottles.of(precursor).supplied.as_deref(), ..partner }
    }

    /// The rows of `picks`, ranked from `first_rank`.
    pub fn pairs(self, picks: &'a [Pick], first_rank: u64) -> impl Iterator<Item = String> + 'a {
        let Self { screening, pool, shortlist, .. } = self;
        let is_named = screening.options.topology() != Some(TopologyChoice::Auto);
        let mut kept = FxHashMap::<u32, (Box<RawValue>, Option<Features>)>::default();
        picks.chunks(BATCH).enumerate().flat_map(move |(batch, picks)| {
            if kept.len() > MAX_KEPT {
                kept.clear();
            }
            let sides = picks.iter().flat_map(|&pick| pool.partners(pick));
            let mut new: Vec<_> = sides.filter(|side| !kept.contains_key(&side.first)).collect();
            new.sort_unstable_by_key(|side| side.first);
            new.dedup_by_key(|side| side.first);
            kept.par_extend(new.into_par_iter().map(|side| {
                let json = to_raw_value(&self.with_bottle(side, side.partner()));
                (side.first, (json.expect("its keys are strings"), screening.features(side)))
            }));
            let row = |(at, &pick): (usize, &Pick)| {
                let [amine, aldehyde] = pool.partners(pick).map(|side| &kept[&side.first]);
                let (cage_formula, cage_mass) =
                    is_named.then(|| screening.cage_formula(pool, pick)).unzip();
                let features = amine.1.as_ref().zip(aldehyde.1.as_ref());
                to_json(&RankedPair {
                    rank: first_rank + (batch * BATCH + at) as u64,
                    difficulty: pool.difficulty(pick, 0),
                    amine: &amine.0,
                    aldehyde: &aldehyde.0,
                    cage_formula,
                    cage_mass,
                    predicted: features.map(|(amine, aldehyde)| {
                        screening.predictor.predict(Pair { amine, aldehyde })
                    }),
                    selected_by: (shortlist.selections.len() > 1)
                        .then(|| shortlist.names(pick.selections).collect()),
                })
            };
            picks.par_iter().enumerate().map(row).collect::<Vec<_>>()
        })
    }

    /// The order list of the shortlist.
    pub fn order(self) -> impl Iterator<Item = String> + 'a {
        self.pool.needed(&self.shortlist.picks).map(move |(precursor, pairs, best_rank)| {
            let bottle = self.bottles.of(precursor);
            to_json(&OrderRow {
                role: precursor.role(),
                precursor: self.with_bottle(precursor, precursor.partner_with_all_ids()),
                mass: precursor.mass(),
                pairs,
                best_rank,
                row: Some(bottle.row.into()),
                columns: bottle.columns.as_deref(),
            })
        })
    }
}
