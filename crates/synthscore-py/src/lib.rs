//! The native part of the Python package. Each function calls the core as an endpoint does.
//!
//! Options arrive as JSON, which the core checks. `python/synthscore` has the public signatures.

mod error;
mod inputs;
mod tape;
mod threads;

use std::{path::PathBuf, sync::OnceLock};

use pyo3::{prelude::*, types::PyList};
use serde::Serialize;
use serde_json::value::RawValue;
use synthscore_chem::diagnostic::Warning;
use synthscore_core::{
    recipe::{Planner, RecipeRequest},
    scoring::{
        cage::{self, CagePair},
        cage_row::BuiltCage,
        composition::explore::Explorer,
        item::{Item, List},
        registry::{ModelRef, Registry},
        request::Fields,
        scorer::{BLOCK_ROWS, Scorer},
        screening::{self, Screening, ScreeningOptions},
    },
};
use synthscore_tables::Subject;

use self::{
    error::Error,
    inputs::Inputs,
    tape::{Builder, Tape},
};

/// The service's default limits on a screening's pairs, without cages and with them.
const MAX_PAIRS: u64 = 10_000_000;
const MAX_CAGES: u64 = 100_000;

type Object<'py> = Bound<'py, PyAny>;

/// The built-in models, and those that the `synthscore` command has installed.
fn registry(py: Python) -> Result<&'static Registry, Error> {
    static LOADED: OnceLock<Registry> = OnceLock::new();
    if let Some(registry) = LOADED.get() {
        return Ok(registry);
    }
    let usual = || Some(directories::ProjectDirs::from("", "", "synthscore")?.data_dir().into());
    let chosen = std::env::var_os("SYNTHSCORE_DATA_DIR").filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(usual).unwrap_or_default().join("models");
    let loaded = threads::run(py, |_| {
        let failed = |cause| pyo3::exceptions::PyOSError::new_err(format!("{cause:#}")).into();
        Registry::load(&folder).map_err(failed)
    })?;
    Ok(LOADED.get_or_init(|| loaded))
}

/// Gives the answer of `work`, which runs without the GIL.
fn answer<'py, T: Serialize>(
    py: Python<'py>,
    work: impl FnOnce(threads::KeepGoing) -> Result<T, Error> + Send,
) -> Result<Object<'py>, Error> {
    let tape = threads::run(py, |keep_going| Ok(Tape::of(&work(keep_going)?)))?;
    Ok(Builder::new(py).one(&tape)?)
}

/// Adds a row to `rows` for each input. Gives the model, and the warnings about any files.
#[pyfunction]
fn score<'py>(
    rows: &Bound<'py, PyList>,
    are_smiles: bool,
    inputs: &Object<'py>,
    options: &str,
) -> Result<Object<'py>, Error> {
    let (subject, list) = if are_smiles {
        (Subject::Smiles, List::Smiles)
    } else {
        (Subject::Formula, List::Formulas)
    };
    let (py, mut fields) = (rows.py(), Fields::parse(options.as_bytes())?);
    let table = fields.take()?;
    let scorer = Scorer::new(registry(py)?, subject, &fields.finish()?)?;
    let inputs = Inputs::read(inputs, list, &table)?;
    let score_block = |block: &[inputs::Input]| {
        let items: Vec<_> = block.iter().map(|input| input.item(list)).collect();
        let mut tape = Tape::default();
        scorer.score_rows(&items, |row| tape.record(&row));
        tape
    };
    let mut builder = Builder::new(py);
    // Short lists are split too, so that slow rows spread over the cores.
    let size = (inputs.rows.len() / 8).clamp(16, BLOCK_ROWS);
    let blocks = inputs.rows.chunks(size);
    threads::in_order(py, blocks, score_block, |tape| builder.append(&tape, rows))?;
    Ok(builder.one(&Tape::of(&(scorer.model(), &inputs.warnings)))?)
}

/// Gives the structures in crystal files, and the warnings about the files.
#[pyfunction]
fn read_crystals<'py>(files: &Object<'py>, options: &str) -> Result<Object<'py>, Error> {
    let table = Fields::parse(options.as_bytes())?.finish()?;
    let inputs = Inputs::read(files, List::Formulas, &table)?;
    answer(files.py(), |_| Ok((inputs.items(List::Formulas), &inputs.warnings)))
}

#[pyfunction]
fn recipe<'py>(py: Python<'py>, request: &str) -> Result<Object<'py>, Error> {
    let (registry, mut fields) = (registry(py)?, Fields::parse(request.as_bytes())?);
    let (RecipeRequest { formula, top_k }, options) = (fields.take()?, fields.finish()?);
    let plan = py.detach(|| Planner::new(registry, &options)?.plan(&formula, top_k))?;
    Ok(Builder::new(py).one(&Tape::of(&plan))?)
}

#[derive(Serialize)]
struct WithModel<T> {
    model: ModelRef,
    #[serde(flatten)]
    answer: T,
}

#[pyfunction]
fn explore<'py>(py: Python<'py>, request: &str) -> Result<Object<'py>, Error> {
    let mut fields = Fields::parse(request.as_bytes())?;
    let (system, explorer) = (fields.take()?, Explorer::new(registry(py)?, &fields.finish()?)?);
    answer(py, |_| {
        Ok(WithModel { answer: explorer.scorer().explore(&system)?, model: explorer.model })
    })
}

#[pyfunction]
fn substitute<'py>(py: Python<'py>, request: &str) -> Result<Object<'py>, Error> {
    let mut fields = Fields::parse(request.as_bytes())?;
    let (compound, explorer) = (fields.take()?, Explorer::new(registry(py)?, &fields.finish()?)?);
    answer(py, |_| {
        Ok(WithModel { answer: explorer.scorer().substitute(&compound)?, model: explorer.model })
    })
}

#[pyfunction]
fn screen<'py>(precursors: &Object<'py>, options: &str) -> Result<Object<'py>, Error> {
    #[derive(Serialize)]
    struct Answer<S> {
        results: Vec<Box<RawValue>>,
        precursors: Vec<Box<RawValue>>,
        order: Vec<Box<RawValue>>,
        tried: Vec<Box<RawValue>>,
        summary: S,
        warnings: Vec<Warning>,
    }
    let (py, mut fields) = (precursors.py(), Fields::parse(options.as_bytes())?);
    let (table, options): (_, ScreeningOptions) = (fields.take()?, fields.finish()?);
    let most = if options.builds_cages() { MAX_CAGES } else { MAX_PAIRS };
    let screening = Screening::new(registry(py)?, &options, most)?;
    let inputs = Inputs::read(precursors, List::Precursors, &table)?;
    answer(py, |keep_going| {
        let items: Vec<Item> = inputs.items(List::Precursors);
        let done = screening.run(&items, keep_going)?;
        let raw = |rows: Vec<String>| rows.into_iter().flat_map(RawValue::from_string).collect();
        Ok(Answer {
            results: raw(done.results),
            precursors: raw(done.precursors),
            order: raw(done.order),
            tried: raw(done.tried),
            summary: done.summary,
            warnings: [inputs.warnings.clone(), done.warnings].concat(),
        })
    })
}

/// `row` is one of a screening's results, as JSON.
#[pyfunction]
fn weigh_out<'py>(
    py: Python<'py>,
    row: &str,
    topology: &str,
    millimoles: f64,
) -> Result<Object<'py>, Error> {
    let portions = screening::weigh_out(row, serde_json::from_str(topology)?, millimoles)?;
    Ok(Builder::new(py).one(&Tape::of(&portions))?)
}

#[pyfunction]
fn build_cage<'py>(
    py: Python<'py>,
    aldehyde: String,
    amine: String,
    options: &str,
) -> Result<Object<'py>, Error> {
    let options = Fields::parse(options.as_bytes())?.finish()?;
    answer(py, |keep_going| {
        let cage = cage::build(&CagePair { aldehyde, amine, topology: None }, options, keep_going)?;
        Ok(BuiltCage { structure: cage.structure.to_mol("cage"), report: cage.report })
    })
}

#[pyfunction]
fn pores<'py>(py: Python<'py>, file: &[u8]) -> Result<Object<'py>, Error> {
    answer(py, |_| Ok(cage::pores(file)?))
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{
        build_cage, explore, pores, read_crystals, recipe, score, screen, substitute, weigh_out,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
