//! Training a model on the stored labels or on a file, and serving it at once.

use std::io::{self, Seek};

use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
    response::IntoResponse,
};
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::{
    models::{self, ModelKind},
    train::{
        TrainOptions,
        lab::{HeldOut, LabLabels},
        molecules::{LAB_RECIPES, lab_recipe},
    },
};
use synthscore_tables::{ReadOptions, Row, Subject, TableReader};
use utoipa::{
    ToSchema,
    openapi::{Object, ObjectBuilder, Type},
};

use super::{
    App, admission::Class, models::ModelCard, openapi::TrainingForm, problem::Problem,
    submit::receive,
};
use crate::{
    jobs::intake::{Submission, Upload, read_options},
    labels::Name,
};

/// The models of anything but molecules. They learn from one file, as with `synthscore train`.
fn file_kinds() -> impl Iterator<Item = &'static ModelKind> {
    ["synthnn-plus", "synthnn", "ehull", "recipe", "cage-surrogate"]
        .into_iter()
        .filter_map(models::kind)
}

fn recipe_schema() -> Object {
    let description = "By default mpscore-general, which adjusts the default model. The other \
        mpscore models learn from these labels alone, and the rest from one uploaded file.";
    let names =
        LAB_RECIPES.map(|recipe| recipe.name).into_iter().chain(file_kinds().map(|kind| kind.id));
    let schema = ObjectBuilder::new().schema_type(Type::String).enum_values(Some(names));
    schema.description(Some(description)).build()
}

#[derive(Deserialize, ToSchema)]
pub struct TrainingRequest {
    /// The id to serve it under: lower-case letters, digits, hyphens and underscores.
    #[schema(example = "our-lab")]
    id: String,
    #[schema(schema_with = recipe_schema, required = false)]
    recipe: Option<String>,
    /// Use only these people's stored labels; with an empty list, only the files. By default all.
    labellers: Option<Vec<Name>>,
    /// In the files, the column that says easy; by default it is found by its heading.
    label_column: Option<String>,
    /// By default 0.
    seed: Option<u64>,
    /// Whether a served model of the same subject with this id may be replaced; by default not.
    replace: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct Training {
    model: ModelCard,
    /// For a molecule model. The card has the figures of any other.
    #[serde(flatten)]
    held_out: Option<HeldOut>,
}

/// Train a model on the stored labels or on a file
///
/// The answer comes when the model is served, which can take minutes. Training goes on if the
/// client leaves. Each replica trains one model at a time.
#[utoipa::path(post, path = "/v1/models", tag = "labels",
    request_body(content((TrainingRequest = "application/json"), (TrainingForm = "multipart/form-data"))),
    responses((status = 201, description = "The model's card, and its held-out figures beside the default's.", body = Training)))]
pub async fn train_model(
    State(app): State<App>,
    request: Request,
) -> Result<impl IntoResponse, Problem> {
    let (uploads, options) =
        match receive(&app, request, app.settings.max_batch_bytes as u64).await? {
            Submission::Json(body) => (Vec::new(), Some(body)),
            Submission::Tables { uploads, options } => (uploads, options),
        };
    let service = app.clone();
    let training = app.admission.compute(Class::Training, move || {
        train(&service, read_options(options)?.finish()?, uploads)
    });
    Ok((StatusCode::CREATED, Json(training.await?)))
}

fn train(app: &App, request: TrainingRequest, uploads: Vec<Upload>) -> Result<Training, Problem> {
    let (id, served) = (&request.id, app.models.registry());
    models::check_installable(id)?;
    let kind = file_kinds().find(|kind| request.recipe.as_deref() == Some(kind.id));
    let subject = |id: &str| served.get(id).map(|model| model.field_and_direction());
    let is_alike = subject(id) == subject(kind.map_or(LAB_RECIPES[0].name, |kind| kind.id));
    if served.get(id).is_some() && !(is_alike && request.replace == Some(true)) {
        let detail = format!(
            "There is a model `{id}` already. Choose another id or, if it judges the same thing, ask to replace it."
        );
        return Err(InputError::option(detail).into());
    }
    // On the shared threads, batches would queue behind it for minutes.
    let threads = rayon::ThreadPoolBuilder::new().build().map_err(Problem::internal)?;
    let (file, held_out) = match kind {
        Some(kind) => (threads.install(|| train_on_file(app, kind, &request, uploads))?, None),
        None => {
            let recipe = lab_recipe(request.recipe.as_deref())?;
            let labels = gather(app, &request, uploads)?;
            let seed = request.seed.unwrap_or_default();
            let trained = threads.install(|| labels.train(recipe, id, seed, &served));
            let (file, held_out) = trained.map_err(|cause| {
                cause.downcast::<InputError>().map_or_else(Problem::internal, Problem::from)
            })?;
            (file, Some(held_out))
        }
    };
    let model = tokio::runtime::Handle::current().block_on(app.models.install(file))?;
    Ok(Training { model: model.as_ref().into(), held_out })
}

fn train_on_file(
    app: &App,
    kind: &ModelKind,
    request: &TrainingRequest,
    uploads: Vec<Upload>,
) -> Result<Vec<u8>, Problem> {
    let (Some(train), Ok([Upload { name, mut file }])) =
        (kind.trainer(), <[_; 1]>::try_from(uploads))
    else {
        return Err(
            InputError::option(format!("`{}` is trained on one uploaded file.", kind.id)).into()
        );
    };
    check_size(app, file.try_clone()?)?;
    // A trainer reads a path.
    let mut copy = tempfile::NamedTempFile::new_in(&app.settings.data_dir)?;
    file.rewind()?;
    io::copy(&mut file, &mut copy)?;
    let options = TrainOptions {
        data: copy.path().into(),
        label_column: request.label_column.clone(),
        id: request.id.clone(),
        seed: request.seed.unwrap_or_default(),
        search: None,
        max_coefficient: None,
        progress: indicatif::ProgressBar::hidden(),
    };
    // With its file in hand, training fails only for what is in that file.
    train(&options).map_err(|cause| {
        let cause = format!("{cause:#}").replace(&*copy.path().to_string_lossy(), &name);
        InputError::option(format!("The model cannot be trained: {cause}")).into()
    })
}

/// The trainers read a file of any size, so the service's limits are checked first.
fn check_size(app: &App, file: std::fs::File) -> Result<(), InputError> {
    let any = ReadOptions::new(Subject::Formula, app.settings.max_batch_bytes as u64);
    let mut table = TableReader::open(file, &ReadOptions { column: Some("1".into()), ..any })?;
    let (mut row, limit) = (Row::default(), app.settings.max_training_labels);
    for _ in 0..=limit {
        if !table.read_row(&mut row)? {
            return Ok(());
        }
    }
    let detail =
        format!("The service trains on up to {limit} rows. `synthscore train` takes more.");
    Err(InputError::new(InputCode::TooManyRows, detail))
}

fn gather(
    app: &App,
    request: &TrainingRequest,
    uploads: Vec<Upload>,
) -> Result<LabLabels, Problem> {
    let mut labels = LabLabels::new(app.settings.max_training_labels);
    let mut people: Vec<_> =
        request.labellers.as_ref().map_or(vec![None], |names| names.iter().map(Some).collect());
    people.sort_by_key(|name| name.map(Name::folded));
    people.dedup_by_key(|name| name.map(Name::folded));
    for name in people {
        let mut found = false;
        app.labels.walk(name, |stored| {
            found = true;
            let mut verdicts = stored.iter().filter_map(|label| Some((&label.smiles, label.easy?)));
            Ok(verdicts.try_for_each(|(smiles, easy)| labels.add_stored(smiles, easy))?)
        })?;
        if let (false, Some(name)) = (found, name) {
            return Err(InputError::option(format!("`{}` has no labels.", name.as_str())).into());
        }
    }
    for Upload { name, file } in uploads {
        labels.add_file(
            &name,
            file,
            request.label_column.as_deref(),
            app.settings.max_batch_bytes as u64,
        )?;
    }
    Ok(labels)
}
