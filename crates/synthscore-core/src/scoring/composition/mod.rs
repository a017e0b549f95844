//! Scores for inorganic compositions, and the reasons beside them.

mod answer;
pub mod describe;
mod elements;
pub mod explore;
pub(crate) mod hull;
pub(crate) mod model;
pub mod plus;
pub mod published;
#[cfg(test)]
mod tests;

pub use answer::{CompositionScore, CompositionScorer, Include};
pub use explore::{Exploration, ExploreRequest, Stoichiometry};
pub use hull::HullModel;
pub use model::CompositionModel;
pub use model::Share;
pub use plus::analogues::{Analogue, Relation};

/// The recipes that these models' cards name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Recipe {
    SynthnnPlus,
    Synthnn,
    SynthnnPublished,
}
