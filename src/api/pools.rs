//! The pools of molecules that wait to be labelled.

use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
    response::IntoResponse,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    App,
    admission::{Class, compute_in},
    extract::{JobId, PathId, Payload, Query},
    labels::Asker,
    openapi::{PoolRequest, UploadForm},
    problem::Problem,
    upload::receive_in_slot,
};
use crate::labels::{
    LabelPool,
    pools::{JobPoolOptions, NewPool, Question},
};

#[derive(Serialize, ToSchema)]
pub struct PoolList {
    pools: Vec<LabelPool>,
}

/// Make a pool of a list or of files
#[utoipa::path(post, path = "/v1/labels/pools", tag = "labels",
    request_body(content((PoolRequest = "application/json"), (UploadForm = "multipart/form-data"))),
    responses((status = 201, description = "The pool, and what was left out of it.", body = NewPool)))]
pub async fn upload_pool(
    State(app): State<App>,
    request: Request,
) -> Result<impl IntoResponse, Problem> {
    let (submission, slot) = receive_in_slot(&app, request, app.settings.max_job_bytes).await?;
    let pool = compute_in(slot, move || Ok(app.labels.upload_pool(submission)?)).await?;
    Ok((StatusCode::CREATED, Json(pool)))
}

/// Make a pool of a job's molecules
#[utoipa::path(post, path = "/v1/jobs/{id}/pool", tag = "labels", params(("id" = String, Path)), request_body = JobPoolOptions,
    responses((status = 201, description = "The pool. It outlives the job.", body = NewPool)))]
pub async fn pool_of_job(
    State(app): State<App>,
    JobId(id): JobId,
    body: Payload,
) -> Result<impl IntoResponse, Problem> {
    let (options, labels, jobs) = (body.fields()?.finish()?, app.labels.clone(), app.jobs.clone());
    let pool = app
        .admission
        .compute(Class::Submitting, move || Ok(labels.pool_of_job(&jobs, &id, options)?))
        .await?;
    Ok((StatusCode::CREATED, Json(pool)))
}

/// List the pools
#[utoipa::path(get, path = "/v1/labels/pools", tag = "labels", responses((status = 200, description = "The newest first.", body = PoolList)))]
pub async fn list_pools(State(app): State<App>) -> Result<Json<PoolList>, Problem> {
    Ok(Json(PoolList { pools: app.labels.pools().await? }))
}

/// Delete a pool
#[utoipa::path(delete, path = "/v1/labels/pools/{id}", tag = "labels", params(("id" = String, Path)),
    responses((status = 204, description = "It is gone, and its labels stay.")))]
pub async fn delete_pool(State(app): State<App>, id: PathId) -> Result<StatusCode, Problem> {
    app.labels.delete_pool(&id.of("pool")?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Draw the next molecule to label
#[utoipa::path(get, path = "/v1/labels/pools/{id}/next", tag = "labels", params(("id" = String, Path), Asker),
    responses((status = 200, description = "A random molecule that this labeller has not answered.", body = Question)))]
pub async fn next_question(
    State(app): State<App>,
    id: PathId,
    query: Query,
) -> Result<Json<Question>, Problem> {
    let Asker { labeller } = query.finish()?;
    Ok(Json(app.labels.next_question(&id.of("pool")?, &labeller).await?))
}
