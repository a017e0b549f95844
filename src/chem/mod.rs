//! Chemistry that no model is needed for. Only this module uses chematic.

pub mod charge;
pub mod composition;
pub mod element;
pub mod formula;
pub mod geometry;
pub mod molecule;
pub mod sdf;
