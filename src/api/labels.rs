//! Storing, reading and withdrawing chemists' answers.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use synthscore_core::scoring::scorer::name_of;
use utoipa::{IntoParams, ToSchema};

use super::{
    App,
    admission::Class,
    extract::{PathId, Payload, Query},
    jobs::Paging,
    problem::Problem,
    results::Export,
};
use crate::labels::{Label, Name, NewLabel, agreement::Agreement};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Asker {
    /// Whose answers count. Case does not matter.
    #[param(value_type = String)]
    pub labeller: Name,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LabelFilter {
    /// Only this labeller's answers.
    #[param(value_type = Option<String>)]
    labeller: Option<Name>,
}

#[derive(Serialize, ToSchema)]
pub struct LabelList {
    labels: Vec<Label>,
    next: Option<String>,
}

/// Store an answer
///
/// The question is "Can you make 1 g of this compound in under 5 steps?". An answer replaces the
/// same labeller's earlier one on that structure.
#[utoipa::path(post, path = "/v1/labels", tag = "labels", request_body = NewLabel,
    responses((status = 201, description = "The label is safely stored.", body = Label)))]
pub async fn add_label(
    State(app): State<App>,
    body: Payload,
) -> Result<impl IntoResponse, Problem> {
    let (label, labels) = (body.fields()?.finish()?, app.labels.clone());
    let label = app.admission.compute(Class::Scoring, move || Ok(labels.add(label)?)).await?;
    Ok((StatusCode::CREATED, Json(label)))
}

/// List or export the labels
#[utoipa::path(get, path = "/v1/labels", tag = "labels", params(LabelFilter, Paging, Export),
    responses((status = 200, description = "A page, newest first; with `format`, a file.",
        content((LabelList = "application/json"), (String = "*/*")))))]
pub async fn list_labels(State(app): State<App>, mut query: Query) -> Result<Response, Problem> {
    let (paging, Export { format }): (Paging, _) = (query.take()?, query.take()?);
    let LabelFilter { labeller } = query.finish()?;
    let Some(format) = format else {
        let limit = paging.limit()?;
        let mut labels = app.labels.list(labeller.as_ref(), paging.id_cursor()?, limit + 1).await?;
        let next = (labels.len() > limit).then(|| labels[limit - 1].id.clone());
        labels.truncate(limit);
        return Ok(Json(LabelList { labels, next }).into_response());
    };
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!(r#"attachment; filename="labels.{}""#, name_of(&format)),
        ),
    ];
    let labels = app.labels.clone();
    let file = app
        .admission
        .run(Class::Reading, move |out| Ok(labels.export(labeller.as_ref(), format, out)?));
    Ok((headers, file.await?).into_response())
}

/// Withdraw one of your own answers
#[utoipa::path(delete, path = "/v1/labels/{id}", tag = "labels", params(("id" = String, Path), Asker),
    responses((status = 204, description = "It is gone. Another labeller's label is a 404, and stays.")))]
pub async fn delete_label(
    State(app): State<App>,
    id: PathId,
    query: Query,
) -> Result<StatusCode, Problem> {
    let Asker { labeller } = query.finish()?;
    app.labels.delete(&labeller, &id.of("label")?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// See how far the labellers agree
#[utoipa::path(get, path = "/v1/labels/agreement", tag = "labels",
    responses((status = 200, description = "Over all the stored labels.", body = Agreement)))]
pub async fn agreement(State(app): State<App>) -> Result<Json<Agreement>, Problem> {
    let labels = app.labels.clone();
    app.admission.compute(Class::Reading, move || Ok(Json(labels.agreement()?))).await
}
