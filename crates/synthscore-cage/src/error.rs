//! Why a build ends without a cage.

use synthscore_chem::diagnostic::{InputCode, InputError};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CageError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("the build was stopped")]
    Stopped,
}

pub fn failed(detail: &str) -> CageError {
    InputError::new(InputCode::CageFailed, detail).into()
}

/// The caller's say on whether a build should carry on.
#[derive(Clone, Copy)]
pub struct KeepGoing<'a>(pub &'a dyn Fn() -> bool);

impl KeepGoing<'_> {
    pub fn check(self) -> Result<(), CageError> {
        if self.0() { Ok(()) } else { Err(CageError::Stopped) }
    }
}
