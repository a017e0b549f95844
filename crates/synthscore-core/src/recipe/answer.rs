//! What a user is told of a target's recipes.

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::Warning;

use crate::scoring::registry::ModelRef;

pub const NOTICE: &str =
    "A recipe is a starting point mined from papers, and no safety assessment.";

/// The recipes for one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    /// The target, with the amounts that were typed.
    pub formula: String,
    /// The mass of the target that each recipe makes.
    pub grams: f64,
    /// In g/mol.
    pub molar_mass: f64,
    pub warnings: Vec<Warning>,
    /// What to tell whoever follows a recipe.
    pub notice: String,
    pub model: ModelRef,
    /// The likeliest first.
    pub recipes: Vec<Recipe>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Recipe {
    /// From 1.
    pub rank: u32,
    /// The chance that a paper which makes the target uses just these precursors. It is not the
    /// chance that the synthesis works.
    pub probability: f64,
    /// Balanced, for one mole of the target as it is written there.
    pub reaction: String,
    pub precursors: Vec<Portion>,
    /// The grams of each precursor, as one line.
    pub weigh_out: String,
    pub method: Method,
    pub temperature: Temperature,
    pub atmosphere: Atmosphere,
    /// The nearest published syntheses, with those from the same precursors preferred.
    pub precedents: Vec<Precedent>,
}

/// How much of one precursor to take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Portion {
    pub formula: String,
    /// For one mole of the target as typed.
    pub moles: f64,
    pub grams: f64,
    /// Without `stock`, the hydrate that this salt is usually sold as, to weigh in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hydrate: Option<Hydrate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Hydrate {
    pub formula: String,
    pub grams: f64,
}

/// The highest temperature of the synthesis, in °C. `low` to `high` is an 80% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Temperature {
    pub celsius: u32,
    pub low: u32,
    pub high: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = RecipeMethod))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    /// Powders or elements are mixed and fired
    #[default]
    SolidState,
    /// Mostly nitrates, acetates or alkoxides, which are dissolved, dried and fired
    Solution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Atmosphere {
    #[serde(rename = "air")]
    #[strum(to_string = "air")]
    Air,
    O2,
    /// Argon, or a sealed and evacuated tube.
    #[serde(rename = "inert")]
    #[strum(to_string = "inert")]
    Inert,
    /// Usually a few percent of hydrogen in argon or nitrogen.
    #[serde(rename = "reducing")]
    #[strum(to_string = "reducing")]
    Reducing,
    N2,
    NH3,
    H2,
    CO2,
}

/// A synthesis on record. What its source does not state is null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Precedent {
    pub target: String,
    /// Null for a row of the lab's own notebook.
    pub doi: Option<String>,
    pub precursors: Vec<String>,
    pub celsius: Option<u32>,
    pub hours: Option<f64>,
    pub atmosphere: Option<Atmosphere>,
}

/// Rounds to this many significant digits.
pub(super) fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// To the tenth of a milligram that a balance shows, and with three digits at least.
fn weighable(grams: f64) -> String {
    if grams < 0.01 { significant(grams, 3).to_string() } else { format!("{grams:.4}") }
}

impl Portion {
    /// As in `0.8463 g BaCO3`.
    pub fn weigh_out(&self) -> String {
        let dry = format!("{} g {}", weighable(self.grams), self.formula);
        match &self.hydrate {
            Some(wet) => format!("{} g {} (or {dry})", weighable(wet.grams), wet.formula),
            None => dry,
        }
    }
}
