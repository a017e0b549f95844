//! Training a molecule model on the stored labels, and serving it at once.

use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
    response::IntoResponse,
};
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::InputError;
use synthscore_core::{
    models,
    train::{
        lab::{HeldOut, LabLabels},
        molecules::{LAB_RECIPES, lab_recipe},
    },
};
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

fn recipe_schema() -> Object {
    let description = "By default mpscore-general, which adjusts the default model. The others \
        learn from these labels alone.";
    let names = LAB_RECIPES.map(|recipe| recipe.name);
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
    /// Whether a served molecule model with this id may be replaced; by default not.
    replace: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct Training {
    model: ModelCard,
    #[serde(flatten)]
    held_out: HeldOut,
}

/// Train a model on the stored labels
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
    if served.get(id).is_some()
        && (request.replace != Some(true) || served.molecule(Some(id)).is_err())
    {
        let detail = format!(
            "There is a model `{id}` already. Choose another id or, for a molecule model, ask to replace it."
        );
        return Err(InputError::option(detail).into());
    }
    let recipe = lab_recipe(request.recipe.as_deref())?;
    let labels = gather(app, &request, uploads)?;
    // On the shared threads, batches would queue behind it for minutes.
    let threads = rayon::ThreadPoolBuilder::new().build().map_err(Problem::internal)?;
    let trained =
        threads.install(|| labels.train(recipe, id, request.seed.unwrap_or_default(), &served));
    let (file, held_out) = trained.map_err(|cause| {
        cause.downcast::<InputError>().map_or_else(Problem::internal, Problem::from)
    })?;
    let model = tokio::runtime::Handle::current().block_on(app.models.install(file))?;
    Ok(Training { model: model.as_ref().into(), held_out })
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
