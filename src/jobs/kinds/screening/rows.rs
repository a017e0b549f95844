//! The rows of a screening's three listings, their columns, and its summary.

use serde::{Deserialize, Serialize};
use synthscore_core::scoring::{
    item::Echo,
    registry::ModelRef,
    screening::{Assessment, Overlap, Partner, Role, ScreeningOptions, SelectionSummary},
};
use utoipa::ToSchema;

use crate::jobs::{
    intake::InputShape,
    kinds::{
        cage_summary::CageSummary,
        cages::{CageOrError, add_cage},
    },
    results::{Columns, add_error, columns, echo_columns},
};

#[derive(Serialize, ToSchema)]
pub struct RankedPair<'a> {
    /// From 1.
    pub rank: u64,
    /// The mean of the two precursors' difficulties.
    pub difficulty: f64,
    pub amine: Partner<'a>,
    pub aldehyde: Partner<'a>,
    pub cage_formula: String,
    /// In g/mol.
    pub cage_mass: f64,
    /// With `compare` or `control`, the selections that hold the pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_by: Option<Vec<&'a str>>,
}

/// A precursor that the results need.
#[derive(Serialize, ToSchema)]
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
}

#[derive(Serialize)]
pub struct ReportRow<'a> {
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

/// A screening's row. With `cages`, it gains its cage or an error once that is built.
#[derive(Serialize, ToSchema)]
pub struct PairResult {
    #[serde(flatten)]
    pair: RankedPair<'static>,
    #[serde(flatten)]
    outcome: CageOrError,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScreeningSummary {
    /// Distinct usable precursors.
    pub amines: u64,
    pub aldehydes: u64,
    /// Rows merged into an earlier one.
    pub duplicates: u64,
    /// Rows left out; the precursor report says why.
    pub rejected: u64,
    pub pairs: u64,
    /// The pairs that the first model selects.
    pub selected: u64,
    /// The difficulty of the last of them.
    pub cutoff: Option<f64>,
    /// How many of all the pairs fall in each of 50 equal steps of difficulty, from 0 to 1.
    #[serde(default)]
    pub histogram: Vec<u64>,
    /// The first model, then those compared with it.
    pub models: Vec<ModelRef>,
    pub selections: Vec<SelectionOutcome>,
    pub overlaps: Vec<Overlap>,
    /// All the cages, once they are built.
    pub cages: Option<CageSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SelectionOutcome {
    #[serde(flatten)]
    pub selection: SelectionSummary,
    pub cages: Option<CageSummary>,
}

pub fn pair_columns(options: &ScreeningOptions, models: usize) -> Columns {
    let mut table = Columns::new(&[]);
    columns!(table, RankedPair: rank, difficulty);
    macro_rules! add_partner {
        ($side:ident) => {
            columns!(table, RankedPair.$side => Partner: smiles, ids as List, difficulty);
            if options.in_stock.is_some() {
                columns!(table, RankedPair.$side => Partner: in_stock);
            }
        };
    }
    add_partner!(amine);
    add_partner!(aldehyde);
    columns!(table, RankedPair: cage_formula, cage_mass);
    if options.control.is_some() || models > 1 {
        columns!(table, RankedPair: selected_by);
    }
    if options.cages.is_some() {
        add_cage(&mut table);
    }
    columns!(table, RankedPair.amine => Partner: name, cas, listed, more_ids);
    columns!(table, RankedPair.aldehyde => Partner: name, cas, listed, more_ids);
    table
}

pub fn precursor_columns(input: &InputShape) -> Columns {
    let mut table = echo_columns(input, |table| columns!(table, Echo: input));
    columns!(table, Echo: row);
    columns!(table, Assessment: smiles, role as Text, difficulty, easy);
    columns!(table, Merged: duplicate_of);
    columns!(table, Assessment: warnings);
    add_error(&mut table);
    columns!(table, Assessment: name, cas, listed);
    table
}

pub fn order_columns() -> Columns {
    let mut table = Columns::new(&[]);
    columns!(table, OrderRow: role as Text);
    columns!(table, Partner: smiles, ids as List, difficulty);
    columns!(table, OrderRow: mass);
    columns!(table, Partner: in_stock);
    columns!(table, OrderRow: pairs, best_rank);
    columns!(table, Partner: name, cas, listed, more_ids);
    table
}
