//! The columns of a screening's listings.

use serde::Serialize;
use synthscore_core::{
    scoring::{
        cage_row::CageOrError,
        item::Echo,
        screening::{Assessment, Merged, OrderRow, Partner, RankedPair, ScreeningOptions},
        surrogate::Predicted,
    },
    substances::Supplied,
};
use utoipa::ToSchema;

use crate::jobs::{
    intake::InputShape,
    kinds::cages::{add_cage, add_search},
    results::{Columns, add_error, columns, echo_columns},
};

/// A screening's row. With `cages`, it gains its cage or an error once that is built.
#[derive(Serialize, ToSchema)]
pub struct PairResult {
    #[serde(flatten)]
    pair: RankedPair<'static>,
    #[serde(flatten)]
    outcome: CageOrError,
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
    if options.builds_cages() {
        add_cage(&mut table);
    }
    columns!(table, RankedPair.amine => Partner: name, cas, listed, more_ids);
    columns!(table, RankedPair.aldehyde => Partner: name, cas, listed, more_ids);
    columns!(table, RankedPair.predicted => Predicted: persistence, cavity_diameter);
    if options.builds_cages() {
        add_search(&mut table);
    }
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

pub fn order_columns(input: &InputShape) -> Columns {
    let mut table = Columns::new(&[]);
    columns!(table, OrderRow: role as Text);
    columns!(table, Partner: smiles, ids as List, difficulty);
    columns!(table, OrderRow: mass);
    columns!(table, Partner: in_stock);
    columns!(table, OrderRow: pairs, best_rank);
    columns!(table, Partner: name, cas, listed, more_ids);
    columns!(table, Partner.supplied => Supplied: name, cas, smiles, mass);
    columns!(table, OrderRow: row);
    table.add_input(input);
    table
}
