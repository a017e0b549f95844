//! What we tell a user about one input: why it was refused, or what to watch in its result.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Why an input was refused. Outside programs match on these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum InputCode {
    /// Nothing to read.
    EmptyInput,
    /// Past a stated limit on length, atoms, nesting, rows or work.
    LimitExceeded,
    /// A file past the limit on bytes, as sent or once decompressed.
    FileTooLarge,
    /// A batch or a job past the limit on rows.
    TooManyRows,
    InvalidFormula,
    /// A formula with more than one reading.
    AmbiguousFormula,
    /// An element that the model or the force field does not cover.
    UnsupportedElement,
    /// Readable, but not one definite compound: an ion, a system, a polymer, a variable.
    NotACompound,
    InvalidSmiles,
    /// A name or CAS number that the built-in index does not have.
    UnknownName,
    /// A name or CAS number that stands for several structures.
    AmbiguousName,
    /// Several compounds, none of them a salt former or a solvent.
    Mixture,
    /// A molecule without the reactive groups that its role needs.
    WrongRole,
    /// A precursor that one of the screening's exclusions matches.
    Excluded,
    /// A cage that cannot be built from its building blocks.
    CageFailed,
    /// A target for which no set of the allowed precursors balances.
    NoRecipe,
    /// An XYZ, MOL, MOL2 or PDB file that cannot be read.
    InvalidStructure,
    InvalidTable,
    /// A table with more than one reading.
    AmbiguousTable,
    /// One row, record or item that cannot be read.
    InvalidRow,
    /// A body that is not well-formed JSON or multipart.
    MalformedBody,
    InvalidOption,
    UnknownModel,
    /// Our fault: the input made the service itself fail.
    InternalError,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("{detail}")]
pub struct InputError {
    pub code: InputCode,
    pub detail: String,
    /// Where the cause is: characters from the start of the input as it was sent, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
}

impl InputError {
    pub fn new(code: InputCode, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), position: None }
    }

    pub fn option(detail: impl Into<String>) -> Self {
        Self::new(InputCode::InvalidOption, detail)
    }

    pub fn at(self, position: usize) -> Self {
        Self { position: Some(position), ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Warning {
    /// A stable name in snake case, such as `desalted`.
    pub code: Cow<'static, str>,
    pub detail: Cow<'static, str>,
}

impl Warning {
    pub fn new(code: &'static str, detail: impl Into<Cow<'static, str>>) -> Self {
        Self { code: code.into(), detail: detail.into() }
    }
}
