//! How hard organic molecules are to make, and which fragments say so.

mod answer;
pub(crate) mod domain;
mod explanation;
pub(crate) mod familiarity;
pub(crate) mod general;
mod model;
pub(crate) mod mpscore;
pub(crate) mod plus;
pub mod published;
pub(crate) mod regression;
pub(crate) mod sascore;
pub(crate) mod scscore;
#[cfg(test)]
pub(crate) mod tests;

pub use answer::{Include, MoleculeScore, MoleculeScorer};
pub use explanation::{Explanation, Fragment};
pub use model::MoleculeModel;
pub(crate) use model::{FragmentModel, Platt};

pub const DEFAULT_MOLECULE_MODEL: &str = "mpscore-general";
