//! How hard organic molecules are to make, and which fragments say so.

mod answer;
mod explanation;
mod model;
pub(crate) mod mpscore;
pub(crate) mod plus;
pub mod published;
pub(crate) mod sascore;
mod scscore;
#[cfg(test)]
mod tests;

pub use answer::{Include, MoleculeScore, MoleculeScorer};
pub use explanation::{Explanation, Fragment};
pub use model::MoleculeModel;
pub(crate) use model::Platt;

/// The recipes that these models' cards name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Recipe {
    MpscorePlus,
    Mpscore,
    Sascore,
    Scscore,
}

pub const DEFAULT_MOLECULE_MODEL: &str = "mpscore-plus";
