//! The core's errors, as Python's exceptions.

use pyo3::{exceptions::PyKeyboardInterrupt, prelude::*};
use synthscore_cage::CageError;
use synthscore_chem::diagnostic::InputError;

mod python {
    pyo3::import_exception!(synthscore, InputError);
}

pub struct Error(PyErr);

impl Error {
    /// Nobody sees it: the caller gets what its signal handler raised.
    pub fn stopped() -> Self {
        Self(PyKeyboardInterrupt::new_err(()))
    }
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> Self {
        error
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(error.into())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        std::io::Error::from(error).into()
    }
}

impl From<InputError> for Error {
    fn from(InputError { code, detail, position }: InputError) -> Self {
        let code = serde_json::json!(code).as_str().unwrap_or_default().to_owned();
        Self(python::InputError::new_err((detail, code, position)))
    }
}

impl From<CageError> for Error {
    fn from(error: CageError) -> Self {
        match error {
            CageError::Input(error) => error.into(),
            CageError::Stopped => Self::stopped(),
        }
    }
}
