//! Measuring a served model beside its baselines, on a labelled file.

use axum::{
    Json,
    extract::{Request, State},
};
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::InputError;
use synthscore_core::train::{Figure, comparison::Comparison};
use synthscore_tables::labelled;
use utoipa::ToSchema;

use super::{App, admission::Class, problem::Problem, submit::receive};
use crate::jobs::intake::{Submission, Upload, read_options};

/// The paper's Fβ values precision five times as much as recall.
const BETA: f64 = 0.2;

#[derive(Deserialize, ToSchema)]
pub struct EvaluationOptions {
    /// The id of a composition or molecule model.
    model: String,
    /// The column that says made or easy; by default it is found by its heading.
    label_column: Option<String>,
    /// By default the model's own.
    threshold: Option<f64>,
    /// The weight of recall against precision in F-beta; by default 0.2.
    beta: Option<f64>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
pub struct EvaluationForm {
    /// A table of formulas or SMILES, with a column of labels such as `made` or `easy`.
    #[schema(format = Binary)]
    file: String,
    /// As JSON.
    options: EvaluationOptions,
}

#[derive(Serialize, ToSchema)]
pub struct Evaluation {
    /// For the verdict made or easy: the model's, and then each baseline's on the same rows.
    figures: Vec<Figure>,
    /// Their precision-recall curves, as SVG.
    curves: String,
    /// What to know before trusting the figures.
    notes: Vec<String>,
}

/// Measure a model on a labelled file
#[utoipa::path(post, path = "/v1/evaluate", tag = "labels",
    request_body(content = EvaluationForm, content_type = "multipart/form-data"),
    responses((status = 200, description = "The model's figures beside its baselines'.", body = Evaluation)))]
pub async fn evaluate(
    State(app): State<App>,
    request: Request,
) -> Result<Json<Evaluation>, Problem> {
    let one_file =
        || InputError::option("Send a form with one labelled `file`, and the `options`.");
    let submission = receive(&app, request, app.settings.max_batch_bytes as u64).await?;
    let Submission::Tables { uploads, options } = submission else { return Err(one_file().into()) };
    let [upload] = uploads.try_into().map_err(|_| one_file())?;
    let service = app.clone();
    let evaluation = app.admission.compute(Class::Training, move || {
        measure(&service, read_options(options)?.finish()?, upload)
    });
    Ok(Json(evaluation.await?))
}

fn measure(app: &App, options: EvaluationOptions, upload: Upload) -> Result<Evaluation, Problem> {
    let EvaluationOptions { model, label_column, threshold, beta } = options;
    let registry = app.models.registry();
    let unknown =
        || InputError::option(format!("There is no model `{model:.80}`. /v1/models lists them."));
    let model = registry.get(&model).ok_or_else(unknown)?;
    let limits = labelled::Limits {
        bytes: app.settings.max_batch_bytes as u64,
        rows: app.settings.max_training_labels,
    };
    let read = |subject| labelled::read_file(upload.file, subject, label_column.as_deref(), limits);
    let comparison = Comparison::on_rows(&registry, model, read, threshold).map_err(|cause| {
        cause.downcast::<InputError>().unwrap_or_else(|cause| InputError::option(cause.to_string()))
    })?;
    Ok(Evaluation {
        figures: comparison.figures(beta.unwrap_or(BETA)),
        curves: comparison.svg().map_err(Problem::internal)?,
        notes: comparison.notes,
    })
}
