//! The columns of each listing as a table: the user's own, then ours under their JSON names.

use synthscore_core::scoring::scorer::ScoreOptions;
use synthscore_tables::Subject;

use super::{
    Listing,
    flatten::{As, Columns},
};
use crate::jobs::spec::{InputShape, JobOptions, Spec};

pub(super) fn of_job(spec: &Spec, listing: Listing) -> Columns {
    match (&spec.options, listing) {
        (JobOptions::Compositions(options), _) => {
            bulk_columns(Subject::Formula, &options.score, &spec.input)
        }
        (JobOptions::Smiles(options), _) => {
            bulk_columns(Subject::Smiles, &options.score, &spec.input)
        }
        (JobOptions::Cages(_), _) => cage_columns(&spec.input),
        (JobOptions::Screening(options), Listing::Results) => {
            let several = options.control.is_some() || spec.models.len() > 1;
            pair_columns(several, options.in_stock.is_some(), options.cages.is_some())
        }
        (JobOptions::Screening(_), Listing::Precursors) => precursor_columns(&spec.input),
        (JobOptions::Screening(_), Listing::Order) => order_columns(),
    }
}

/// A table's own columns hold its input and its ids; JSON items have only these fields.
fn echo(input: &InputShape, fields: &[&'static str]) -> Columns {
    let mut columns = Columns::new(input.columns.as_deref().unwrap_or_default());
    if input.columns.is_none() {
        columns.add(As::Text, if input.has_ids { &["id"] } else { &[] }).add(As::Text, fields);
    }
    columns
}

fn add_error(columns: &mut Columns) {
    columns.add_named(As::Text, "error.detail", "error").add(As::Text, &["error.code"]);
}

pub fn bulk_columns(subject: Subject, options: &ScoreOptions, input: &InputShape) -> Columns {
    let mut columns = echo(input, &["input"]);
    let extras: &[_] = match subject {
        Subject::Formula => {
            columns
                .add(As::Text, &["formula", "composition"])
                .add(As::Number, &["synthesizability"]);
            columns.add(As::Boolean, &["synthesizable", "known"]);
            &[
                ("charge_balance", As::Text),
                ("ehull", As::Number),
                ("analogues", As::Text),
                ("embedding", As::Text),
            ]
        }
        Subject::Smiles => {
            columns.add(As::Text, &["smiles"]).add(As::Number, &["difficulty", "raw"]);
            columns.add(As::Boolean, &["easy"]).add(As::Integer, &["aldehydes", "amines"]);
            &[("canonical", As::Text), ("explanation", As::Text)]
        }
    };
    for &(name, read) in extras {
        if options.include.iter().flatten().any(|asked| asked.trim().eq_ignore_ascii_case(name)) {
            columns.add(read, &[name]);
        }
    }
    add_error(columns.add(As::Codes, &["warnings"]));
    columns
}

fn pair_columns(several_selections: bool, stock: bool, cages: bool) -> Columns {
    let mut columns = Columns::new(&[]);
    columns.add(As::Integer, &["rank"]).add(As::Number, &["difficulty"]);
    for [smiles, ids, difficulty, in_stock] in [
        ["amine.smiles", "amine.ids", "amine.difficulty", "amine.in_stock"],
        ["aldehyde.smiles", "aldehyde.ids", "aldehyde.difficulty", "aldehyde.in_stock"],
    ] {
        columns.add(As::Text, &[smiles]).add(As::List, &[ids]).add(As::Number, &[difficulty]);
        if stock {
            columns.add(As::Boolean, &[in_stock]);
        }
    }
    columns.add(As::Text, &["cage_formula"]).add(As::Number, &["cage_mass"]);
    if several_selections {
        columns.add(As::List, &["selected_by"]);
    }
    if cages {
        add_cage(&mut columns);
    }
    columns
}

fn cage_columns(input: &InputShape) -> Columns {
    let mut columns = echo(input, &["aldehyde", "amine"]);
    add_cage(columns.add(As::Text, &["cage.formula"]).add(As::Number, &["cage.mass"]));
    columns
}

fn add_cage(columns: &mut Columns) {
    columns
        .add(As::Text, &["cage.label"])
        .add(As::Number, &["cage.cavity_diameter", "cage.max_diameter"]);
    columns.add(As::List, &["cage.windows"]).add(As::Number, &["cage.alpha", "cage.energy"]);
    columns.add(As::Boolean, &["cage.converged"]);
    columns.add(As::Text, &["cage.topology", "cage.force_field", "cage.isomer", "cage.structure"]);
    add_error(columns.add(As::Codes, &["cage.warnings"]));
}

fn precursor_columns(input: &InputShape) -> Columns {
    let mut columns = echo(input, &["input"]);
    columns
        .add(As::Integer, &["row"])
        .add(As::Text, &["smiles", "role"])
        .add(As::Number, &["difficulty"]);
    columns.add(As::Boolean, &["easy"]).add(As::Integer, &["duplicate_of"]);
    add_error(columns.add(As::Codes, &["warnings"]));
    columns
}

fn order_columns() -> Columns {
    let mut columns = Columns::new(&[]);
    columns
        .add(As::Text, &["role", "smiles"])
        .add(As::List, &["ids"])
        .add(As::Number, &["difficulty", "mass"]);
    columns.add(As::Boolean, &["in_stock"]).add(As::Integer, &["pairs", "best_rank"]);
    columns
}
