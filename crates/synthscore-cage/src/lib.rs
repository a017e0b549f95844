//! Imine cages: assembly, conformer search and pore analysis.
//!
//! Everything here runs on the caller's thread and is deterministic for a seed. [`build`]
//! takes two precursors as SMILES and gives their relaxed cage; [`pores`] measures any structure.
//!
//! ```
//! use synthscore_cage::{CageRequest, Effort, Topology, build};
//!
//! let request = CageRequest {
//!     aldehyde: "O=Cc1cc(C=O)cc(C=O)c1",
//!     amine: "NCCCN",
//!     topology: Some(Topology::Tri2Di3),
//!     effort: Effort::Fast,
//!     seed: 0,
//! };
//! let cage = build(&request, &|| true)?;
//! assert_eq!(cage.report.formula, "C27H30N6");
//! # Ok::<(), synthscore_cage::CageError>(())
//! ```

mod assembly;
mod block;
mod build;
pub mod dynamics;
mod error;
pub mod field;
mod formula;
mod point;
mod pores;
mod quench;
mod search;
mod stereo;
mod structure;
#[cfg(test)]
mod tests;
mod topology;

pub use build::{Cage, CageReport, CageRequest, Isomer, MAX_CAGE_ATOMS, build};
pub use error::CageError;
pub use formula::formula_and_mass;
pub use pores::{Label, Pores, pores};
pub use search::Effort;
pub use structure::{MAX_STRUCTURE_ATOMS, Structure};
pub use synthscore_chem::geometry::FieldKind;
pub use topology::{Blocks, Topology};
