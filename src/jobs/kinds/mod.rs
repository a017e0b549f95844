//! The kinds of job. A new one is a module that declares a [`JobKind`], and one line in [`KINDS`].

pub mod bulk;
pub mod cages;
mod kind;
mod late_recipes;
pub mod screening;
pub mod shortlist;

pub use kind::{Describe, JobKind, Listing, Options, Stored, Table, describe};
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::request::Fields;

use super::spec::Spec;

pub const KINDS: &[&JobKind] =
    &[&screening::KIND, &bulk::COMPOSITIONS, &bulk::SMILES, &cages::KIND];

/// The kind and the options of a stored job.
pub(super) fn of(spec: &Spec) -> Result<(&'static JobKind, Box<dyn Options>), InputError> {
    let name = &spec.options.kind;
    let kind = KINDS.iter().find(|kind| kind.name == name).ok_or_else(|| {
        InputError::new(InputCode::InternalError, format!("This release runs no `{name}` jobs."))
    })?;
    let mut fields = Fields::parse(spec.options.options.get().as_bytes())?;
    Ok((kind, (kind.options)(&mut fields)?))
}
