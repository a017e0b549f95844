//! Scores for inorganic compositions, and the reasons beside them.

mod answer;
pub mod describe;
pub(crate) mod elements;
pub mod explore;
pub(crate) mod hull;
pub(crate) mod mixture;
pub(crate) mod model;
pub mod plus;
pub mod published;
pub(crate) mod synthnn;
pub(crate) mod synthnn_plus;
mod table;
#[cfg(test)]
mod tests;

pub use answer::{CompositionScore, CompositionScorer, Include};
pub use explore::{Exploration, ExploreRequest, Stoichiometry};
pub use hull::HullModel;
pub use model::{CompositionModel, Predictor, Share};
pub use plus::analogues::{Analogue, Relation};
