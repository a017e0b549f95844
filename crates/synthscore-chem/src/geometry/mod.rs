//! Molecules in three dimensions: embedding, and force-field terms as plain data.

mod embedding;
mod graph;
mod terms;
mod vector;

pub use embedding::Embedder;
pub use graph::{Atom, Bond, Element, Graph};
pub use terms::{Bend, CosineBend, FieldKind, OutOfPlane, Pair, Stretch, Terms, Torsion};
pub use vector::Vec3;
