//! The work behind each endpoint, job and command. From here down, code is synchronous.

pub mod cage;
pub mod cage_row;
pub mod cage_summary;
pub mod composition;
pub mod item;
mod json;
pub mod molecule;
pub mod registry;
pub mod request;
pub mod scorer;
pub mod screening;
pub mod structures;
pub mod surrogate;
pub mod tables;

use std::panic::{AssertUnwindSafe, catch_unwind};

use synthscore_chem::diagnostic::{InputCode, InputError};

/// Turns a panic on one input into that input's error, so that it cannot stop the others.
pub(crate) fn isolated<T, E: From<InputError>>(
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let detail = "This input made synthscore fail. Please report it.";
        Err(InputError::new(InputCode::InternalError, detail).into())
    })
}
