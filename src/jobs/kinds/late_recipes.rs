//! Adds recipes to the rows of a shortlist once it is drawn up, so that the others cost none.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;
use synthscore_chem::{diagnostic::Warning, formula};
use synthscore_core::recipe::Planner;

/// The recipes of a longer shortlist are made with the scores, on all the workers.
pub const MOST: u64 = 10_000;

/// The fields of a scored row that a recipe needs.
#[derive(Deserialize)]
struct Scored<'a> {
    #[serde(borrow)]
    input: Cow<'a, str>,
    #[serde(borrow)]
    warnings: Option<&'a RawValue>,
}

/// The row as it would be had it been scored with its recipe.
pub fn add<'a>(planner: &Planner, row: &'a str) -> serde_json::Result<Cow<'a, str>> {
    let scored: Scored = serde_json::from_str(row)?;
    let (Some(listed), Ok(parsed)) = (scored.warnings, formula::parse(&scored.input)) else {
        return Ok(row.into());
    };
    let mut warnings: Vec<Warning> = serde_json::from_str(listed.get())?;
    let recipe = planner.best(&parsed.composition, &mut warnings);
    let mut fields = serde_json::to_string(&warnings)?;
    if let Some(recipe) = recipe {
        fields += &format!(r#","recipe":{}"#, serde_json::to_string(&recipe)?);
    }
    // Every other byte stays, since the user's own cells are echoed to the letter.
    let start = listed.get().as_ptr().addr() - row.as_ptr().addr();
    Ok([&row[..start], &fields, &row[start + listed.get().len()..]].concat().into())
}
