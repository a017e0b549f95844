//! Recipes: which powders to weigh for a target, and how to fire them.
//!
//! The published targets most like the new one vote on each element's source (`neighbours`,
//! `votes`). The likeliest sets that balance (`candidates`, `reaction`) are ranked by one network,
//! and another gives the firing (`conditions`). [`Planner`] turns that into an answer.
//!
//! ```
//! use synthscore_core::{
//!     recipe::{Planner, RecipeOptions},
//!     scoring::registry::Registry,
//! };
//!
//! let registry = Registry::load("no-models-of-our-own".as_ref())?;
//! let plan = Planner::new(&registry, &RecipeOptions::default())?.plan("BaTiO3", None)?;
//! assert_eq!(plan.recipes[0].reaction, "BaCO3 + TiO2 → BaTiO3 + CO2");
//! # anyhow::Ok(())
//! ```

mod answer;
pub(crate) mod candidates;
pub(crate) mod conditions;
pub(crate) mod corpus;
pub(crate) mod index;
pub(crate) mod model;
pub(crate) mod neighbours;
mod planner;
mod precedents;
pub(crate) mod precursor;
pub(crate) mod reaction;
pub(crate) mod shelf;
pub(crate) mod target;
#[cfg(test)]
mod tests;
mod votes;

pub use answer::{
    Atmosphere, Hydrate, Method, NOTICE, Plan, Portion, Precedent, Recipe, Temperature,
};
pub use model::RecipeModel;
pub use planner::{Planner, RecipeOptions, RecipeRequest};
