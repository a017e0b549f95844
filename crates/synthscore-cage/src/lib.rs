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
//!     topology: Some(Topology::Tri2Di3.into()),
//!     effort: Effort::Fast,
//!     seed: 0,
//! };
//! let cage = build(&request, &|| true)?;
//! assert_eq!(cage.report.formula, "C27H30N6");
//! # Ok::<(), synthscore_cage::CageError>(())
//! ```

mod assembly;
mod automorphism;
mod block;
mod build;
mod comparison;
mod drying;
pub mod dynamics;
mod effort;
mod error;
mod explorer;
pub mod field;
mod formula;
mod imine;
mod isomer;
mod model;
mod point;
mod point_group;
mod pores;
mod quench;
mod report;
mod search;
mod solvent;
mod stereo;
mod structure;
mod symmetry;
#[cfg(test)]
mod tests;
mod topology;

pub use build::{CageRequest, MAX_CAGE_ATOMS, build};
pub use effort::Effort;
pub use error::CageError;
pub use formula::formula_and_mass;
pub use isomer::mirror_image;
pub use pores::{Label, Pores, pores};
pub use report::{Alternative, Cage, CageReport, Isomer};
pub use structure::{MAX_STRUCTURE_ATOMS, Structure};
pub use synthscore_chem::geometry::FieldKind;
pub use topology::{Blocks, Topology, TopologyChoice};
