//! The four scoring endpoints.

use std::{
    io::{self, Write},
    mem::take,
};

use axum::{
    Json,
    body::Bytes,
    extract::State,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::{
    item::{Item, List, check_id},
    registry::ModelRef,
    request::Fields,
    scorer::{BLOCK_ROWS, Score, ScoreOptions, Scorer},
};
use synthscore_tables::{Subject, Text};
use utoipa::IntoParams;

use super::{
    App, JSON,
    admission::{Class, Pipe},
    extract::{Payload, Query},
    openapi::{
        CompositionAnswer, CompositionBatch, CompositionRequest, FormulaList, MoleculeAnswer,
        MoleculeBatch, SmilesList, SmilesRequest,
    },
    problem::Problem,
};
use crate::parallel::in_order;

/// The most rows that a thread takes at a time. Fewer would wake the writing thread too often.
const PART_ROWS: usize = 4 * BLOCK_ROWS;

/// A longer input can take a good part of a second, too long for an async thread.
const QUICK_BYTES: usize = 1 << 10;

fn list_of(subject: Subject) -> List {
    if subject == Subject::Formula { List::Formulas } else { List::Smiles }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct QueryOptions {
    /// The model's id; by default synthnn-plus or mpscore-general.
    model: Option<String>,
    /// The cut between the two verdicts, from 0 to 1; by default the model's own.
    threshold: Option<f64>,
    /// Extra fields, with commas between.
    include: Option<String>,
}

/// A molecule, by just one of these.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it describes what `item_in_query` reads")]
pub struct MoleculeQuery {
    /// The structure. Give just one of `smiles`, `cas`, `name` and `molecule`.
    #[param(example = "NCCN")]
    smiles: Option<String>,
    /// A CAS Registry Number, such as 50-78-2.
    cas: Option<String>,
    /// A name, such as aspirin.
    name: Option<String>,
    /// A SMILES if it reads as one, else a CAS number, else a name.
    molecule: Option<String>,
}

/// Score a composition, from the query
#[utoipa::path(get, path = "/v1/score/composition", tag = "scoring",
    params(("formula" = String, Query, example = "LiFePO4"), QueryOptions),
    responses((status = 200, description = "The score.", body = CompositionAnswer)))]
pub async fn get_composition(State(app): State<App>, query: Query) -> Result<Response, Problem> {
    run(app, query.bytes(), move |app| from_query(app, Subject::Formula, query)).await
}

/// Score a molecule, from the query
#[utoipa::path(get, path = "/v1/score/smiles", tag = "scoring",
    params(MoleculeQuery, QueryOptions),
    responses((status = 200, description = "The score.", body = MoleculeAnswer)))]
pub async fn get_smiles(State(app): State<App>, query: Query) -> Result<Response, Problem> {
    run(app, query.bytes(), move |app| from_query(app, Subject::Smiles, query)).await
}

/// Score a composition
#[utoipa::path(post, path = "/v1/score/composition", tag = "scoring", request_body = CompositionRequest,
    responses((status = 200, description = "The score.", body = CompositionAnswer)))]
pub async fn score_composition(State(app): State<App>, body: Payload) -> Result<Response, Problem> {
    run(app, body.bytes.len(), move |app| from_body(app, Subject::Formula, &body)).await
}

/// Score a molecule
#[utoipa::path(post, path = "/v1/score/smiles", tag = "scoring", request_body = SmilesRequest,
    responses((status = 200, description = "The score.", body = MoleculeAnswer)))]
pub async fn score_smiles(State(app): State<App>, body: Payload) -> Result<Response, Problem> {
    run(app, body.bytes.len(), move |app| from_body(app, Subject::Smiles, &body)).await
}

/// Score a batch of compositions
#[utoipa::path(post, path = "/v1/score/composition/batch", tag = "scoring", request_body = FormulaList,
    responses((status = 200, description = "One result for each input, in order.", body = CompositionBatch)))]
pub async fn score_compositions(
    State(app): State<App>,
    body: Payload,
) -> Result<Response, Problem> {
    batch(app, Subject::Formula, body).await
}

/// Score a batch of molecules
#[utoipa::path(post, path = "/v1/score/smiles/batch", tag = "scoring", request_body = SmilesList,
    responses((status = 200, description = "One result for each input, in order.", body = MoleculeBatch)))]
pub async fn score_smiles_batch(
    State(app): State<App>,
    body: Payload,
) -> Result<Response, Problem> {
    batch(app, Subject::Smiles, body).await
}

async fn run(
    app: App,
    bytes: usize,
    answer: impl FnOnce(&App) -> Result<Response, Problem> + Send + 'static,
) -> Result<Response, Problem> {
    if bytes <= QUICK_BYTES {
        return answer(&app);
    }
    app.clone().admission.compute(Class::Scoring, move || answer(&app)).await
}

/// The request's one input, from whichever of the list's fields `take` finds it in.
fn only_input(list: List, mut take: impl FnMut(&str) -> Vec<String>) -> Option<Item<'static>> {
    let given = list.inputs().iter().flat_map(|&(field, by)| {
        take(field).into_iter().map(move |input| Item { by, ..Item::new(input) })
    });
    let [item] = <[_; 1]>::try_from(given.collect::<Vec<_>>()).ok()?;
    Some(item)
}

fn input_fields(list: List) -> String {
    let fields: Vec<_> = list.inputs().iter().map(|(field, _)| format!("`{field}`")).collect();
    fields.join(" or ")
}

pub fn item_in_query(query: &mut Query, list: List) -> Result<Item<'static>, InputError> {
    only_input(list, |field| query.take_all(field))
        .ok_or_else(|| InputError::option(format!("The query needs one {}.", input_fields(list))))
}

fn from_query(app: &App, subject: Subject, mut query: Query) -> Result<Response, Problem> {
    let item = item_in_query(&mut query, list_of(subject))?;
    // `include` may also be repeated.
    let mut lists = query.take_all("include");
    let QueryOptions { model, threshold, include } = query.finish()?;
    lists.extend(include);
    let include =
        Some(lists.iter().flat_map(|list| list.split_terminator(',')).map(str::to_owned).collect());
    single(app, subject, &item, &ScoreOptions { model, threshold, include, recipe: None })
}

fn from_body(app: &App, subject: Subject, body: &Payload) -> Result<Response, Problem> {
    let (list, mut fields) = (list_of(subject), body.fields()?);
    let mut is_text = true;
    let item = only_input(list, |field| {
        let text = fields.remove(field).map(|json| Text::of(&json).map(String::from));
        is_text &= text != Some(None);
        text.into_iter().flatten().collect()
    });
    let item = item.filter(|_| is_text).ok_or_else(|| {
        let fields = input_fields(list);
        InputError::option(format!(
            "The request needs one {fields} as a string. A list goes to /batch."
        ))
    })?;
    let id = fields.remove("id");
    let item = Item { id: id.as_deref().map(check_id).transpose()?, ..item };
    single(app, subject, &item, &fields.finish()?)
}

fn single(
    app: &App,
    subject: Subject,
    item: &Item,
    options: &ScoreOptions,
) -> Result<Response, Problem> {
    #[derive(Serialize)]
    struct Answer<'a> {
        input: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a RawValue>,
        #[serde(flatten)]
        score: Score,
        model: &'a ModelRef,
    }
    let registry = app.models.registry();
    let scorer = Scorer::new(&registry, subject, options)?;
    let score = scorer.score_item(item)?;
    Ok(Json(Answer { input: &item.input, id: item.id, score, model: scorer.model() })
        .into_response())
}

async fn batch(app: App, subject: Subject, body: Payload) -> Result<Response, Problem> {
    let (registry, limit) = (app.models.registry(), app.settings.max_batch_items);
    let answer = app.admission.run(Class::Scoring, move |out| {
        let (list, text) = (list_of(subject), body.text()?);
        let mut elements = Vec::new();
        let fields =
            Fields::read(serde_json::Deserializer::from_str(&text), Some(list.key()), |element| {
                elements.push(element);
                let refusal = || {
                    InputError::new(
                        InputCode::TooManyRows,
                        format!("A batch takes up to {limit} items. Send more as a job."),
                    )
                };
                if elements.len() as u64 > limit { Err(refusal()) } else { Ok(()) }
            })?;
        write_batch(&Scorer::new(&registry, subject, &fields.finish()?)?, list, &elements, out)
    });
    Ok((JSON, answer.await?).into_response())
}

fn write_batch(
    scorer: &Scorer,
    list: List,
    elements: &[&RawValue],
    out: &mut Pipe,
) -> Result<(), Problem> {
    let check_open = out.open_check();
    let score = |part: &[&RawValue]| {
        let mut rows = Vec::with_capacity(200 * part.len());
        for block in part.chunks(BLOCK_ROWS) {
            check_open()?;
            let items: Vec<_> = block.iter().map(|json| Item::from_json(json, list)).collect();
            scorer.score_rows(&items, |row| {
                rows.push(b',');
                row.write_json(&mut rows);
            });
        }
        io::Result::Ok(rows)
    };
    write!(out, r#"{{"model":{},"results":["#, serde_json::to_string(scorer.model())?)?;
    let mut leading_comma = 1;
    let mut write = |rows: io::Result<Vec<_>>| {
        out.write_bytes(Bytes::from(rows?).slice(take(&mut leading_comma)..))
    };
    let part_rows =
        (elements.len() / (4 * rayon::current_num_threads())).clamp(BLOCK_ROWS, PART_ROWS);
    match elements.len() {
        // Waking another thread would cost more than it saves.
        1..=BLOCK_ROWS => write(score(elements))?,
        _ => in_order(|submit| elements.chunks(part_rows).try_for_each(submit), score, write)?,
    }
    Ok(out.write_all(b"]}")?)
}
