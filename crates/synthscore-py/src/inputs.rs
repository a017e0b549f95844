//! The core's items, from what `python/synthscore/_inputs.py` makes of a user's values.

use std::{
    fs::File,
    io::{Seek, Write},
    path::PathBuf,
};

use pyo3::{
    prelude::*,
    pybacked::{PyBackedBytes, PyBackedStr},
    types::{PyBytes, PyList, PyString},
};
use serde_json::value::RawValue;
use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_core::scoring::{
    item::{Item, List},
    tables::{TableOptions, Tables, Upload},
};

use crate::{error::Error, threads};

/// A user's own files have no limit but one that stops a runaway archive.
const MAX_BYTES: u64 = 64 << 30;

pub enum Input {
    Text(PyBackedStr),
    /// An element of a batch's list, as JSON.
    Json(PyBackedBytes),
    /// A table's row, as jobs store it.
    Stored(String),
}

impl Input {
    pub fn item(&self, list: List) -> Item<'_> {
        let item = match self {
            Self::Text(text) => Ok(Item::from_text(text, list)),
            Self::Json(json) => {
                serde_json::from_slice::<&RawValue>(json).map(|json| Item::from_json(json, list))
            }
            Self::Stored(json) => serde_json::from_str(json),
        };
        item.unwrap_or_else(|cause| {
            let detail = format!("The item cannot be read: {cause}.");
            Item { error: Some(InputError::new(InputCode::InvalidRow, detail)), ..Item::default() }
        })
    }
}

#[derive(Default)]
pub struct Inputs {
    pub rows: Vec<Input>,
    pub warnings: Vec<Warning>,
}

impl Inputs {
    /// `given` is a list of values, the bytes of a table, or a tuple of paths.
    pub fn read(given: &Bound<PyAny>, list: List, options: &TableOptions) -> Result<Self, Error> {
        let py = given.py();
        if let Ok(values) = given.cast::<PyList>() {
            let convert = |value| py.import("synthscore._inputs")?.call_method1("item", (value,));
            let input = |value: Bound<PyAny>| {
                let text =
                    value.cast::<PyString>().ok().and_then(|text| text.clone().try_into().ok());
                if let Some(text) = text {
                    return Ok(Input::Text(text));
                }
                let item = convert(value.unbind())?;
                match item.cast_into::<PyBytes>() {
                    Ok(json) => Ok(Input::Json(json.into())),
                    Err(text) => Ok(Input::Text(text.into_inner().extract()?)),
                }
            };
            let rows = values.iter().map(input).collect::<PyResult<_>>()?;
            return Ok(Self { rows, warnings: Vec::new() });
        }
        let bytes = given.cast::<PyBytes>().ok().map(|bytes| bytes.as_bytes());
        let paths: Vec<PathBuf> = if bytes.is_some() { Vec::new() } else { given.extract()? };
        threads::run(py, |keep_going| {
            let uploads = match bytes {
                Some(bytes) => vec![in_a_file(bytes)?],
                None => Upload::of_paths(&paths, list, MAX_BYTES, |path| {
                    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
                    Ok::<_, Error>(Upload { name, file: File::open(path)? })
                })?,
            };
            let mut rows = Vec::new();
            let tables = Tables::open(uploads, list, options, MAX_BYTES)?;
            let (_, warnings) = tables.read(|item| {
                rows.push(Input::Stored(serde_json::to_string(&item)?));
                if keep_going() { Ok(()) } else { Err(Error::stopped()) }
            })?;
            Ok(Self { rows, warnings })
        })
    }

    pub fn items(&self, list: List) -> Vec<Item<'_>> {
        self.rows.iter().map(|input| input.item(list)).collect()
    }
}

fn in_a_file(bytes: &[u8]) -> std::io::Result<Upload> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(Upload { name: String::new(), file })
}
