//! Imine cages: assembly, conformer search and pore analysis.
//!
//! Everything here runs on the caller's thread and is deterministic for a seed.

mod assembly;
mod block;
mod build;
pub mod dynamics;
pub mod field;
mod formula;
mod label;
mod pores;
mod quench;
mod search;
mod stereo;
mod structure;
#[cfg(test)]
mod tests;
mod topology;

pub use build::{Cage, CageReport, CageRequest, Isomer, MAX_CAGE_ATOMS, build};
pub use formula::formula_and_mass;
pub use label::Label;
pub use pores::{Pores, pores};
pub use search::Effort;
pub use structure::{MAX_STRUCTURE_ATOMS, Structure};
pub use topology::{Blocks, Topology};

pub use crate::chem::geometry::FieldKind;
use crate::diagnostic::{InputCode, InputError};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CageError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("the build was stopped")]
    Stopped,
}

fn failed(detail: &str) -> CageError {
    InputError::new(InputCode::CageFailed, detail).into()
}

/// The caller's say on whether a build should carry on.
#[derive(Clone, Copy)]
struct KeepGoing<'a>(&'a dyn Fn() -> bool);

impl KeepGoing<'_> {
    fn check(self) -> Result<(), CageError> {
        if self.0() { Ok(()) } else { Err(CageError::Stopped) }
    }
}
