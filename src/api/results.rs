//! A job's rows, as pages or as one file, and its cages' structures.

use std::io::Write;

use axum::{
    extract::{Path, State, rejection::PathRejection},
    http::header,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::json;
use synthscore_core::scoring::{scorer::name_of, screening::DEFAULT_MILLIMOLES};
use utoipa::IntoParams;

use super::{
    App, JSON,
    admission::Class,
    extract::{JobId, Query},
    jobs::Paging,
    openapi::{OrderPage, PrecursorPage, ResultPage, WeighOutPage},
    problem::Problem,
};
use crate::jobs::{
    CageFilter, JobError, kinds::Listing, listing::StructureFormat, results::Format,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Export {
    /// Stream every row as one file, instead of a page.
    #[param(inline)]
    pub format: Option<Format>,
}

/// Read a job's results
///
/// Cages can be read as they finish. Other results are whole, or else a 409.
#[utoipa::path(get, path = "/v1/jobs/{id}/results", tag = "jobs", params(("id" = String, Path), Paging, Export, CageFilter),
    responses((status = 200, description = "A page; with `format`, a file.", content((ResultPage = "application/json"), (String = "*/*")))))]
pub async fn results(State(app): State<App>, id: JobId, query: Query) -> Result<Response, Problem> {
    read(app, id, Listing::Results, query).await
}

/// Read a screening's report on each input row
#[utoipa::path(get, path = "/v1/jobs/{id}/precursors", tag = "jobs", params(("id" = String, Path), Paging, Export),
    responses((status = 200, description = "A page; with `format`, a file.", content((PrecursorPage = "application/json"), (String = "*/*")))))]
pub async fn precursors(
    State(app): State<App>,
    id: JobId,
    query: Query,
) -> Result<Response, Problem> {
    read(app, id, Listing::Precursors, query).await
}

/// Read the distinct precursors that a screening's results need
///
/// With a filter, it lists those of the cages that pass it.
#[utoipa::path(get, path = "/v1/jobs/{id}/order", tag = "jobs", params(("id" = String, Path), Paging, Export, CageFilter),
    responses((status = 200, description = "A page; with `format`, a file.", content((OrderPage = "application/json"), (String = "*/*")))))]
pub async fn order(State(app): State<App>, id: JobId, query: Query) -> Result<Response, Problem> {
    read(app, id, Listing::Order, query).await
}

/// Read every cage that a screening's goal has built, whether or not it meets the goal
#[utoipa::path(get, path = "/v1/jobs/{id}/tried", tag = "jobs", params(("id" = String, Path), Paging, Export, CageFilter),
    responses((status = 200, description = "A page; with `format`, a file.", content((ResultPage = "application/json"), (String = "*/*")))))]
pub async fn tried(State(app): State<App>, id: JobId, query: Query) -> Result<Response, Problem> {
    read(app, id, Listing::Tried, query).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Scale {
    /// Of each cage; by default 0.1.
    millimoles: Option<f64>,
}

/// Read what to weigh out for each cage of a screening or a cages job
#[utoipa::path(get, path = "/v1/jobs/{id}/weigh-out", tag = "jobs", params(("id" = String, Path), Scale, Paging, Export, CageFilter),
    responses((status = 200, description = "A page; with `format`, a file.", content((WeighOutPage = "application/json"), (String = "*/*")))))]
pub async fn weigh_out(
    State(app): State<App>,
    id: JobId,
    mut query: Query,
) -> Result<Response, Problem> {
    let Scale { millimoles } = query.take()?;
    read(app, id, Listing::WeighOut(millimoles.unwrap_or(DEFAULT_MILLIMOLES)), query).await
}

async fn read(
    app: App,
    JobId(id): JobId,
    listing: Listing,
    mut query: Query,
) -> Result<Response, Problem> {
    let (paging, Export { format }): (Paging, _) = (query.take()?, query.take()?);
    let rows = app.jobs.rows(&id, listing, query.finish()?).await?;
    let status = json!(rows.status);
    let Some(format) = format else {
        let page = app.admission.run(Class::Reading, move |out| {
            let page = rows.page(paging.cursor(), paging.limit()?)?;
            write!(out, r#"{{"status":{status},"next":{},"results":"#, json!(page.next))?;
            page.rows.write_list(out)?;
            Ok(out.write_all(b"}")?)
        });
        return Ok((JSON, page.await?).into_response());
    };
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!(r#"attachment; filename="{}-{id}.{}""#, listing.name(), name_of(&format)),
        ),
        (
            header::HeaderName::from_static("x-job-status"),
            status.as_str().unwrap_or_default().to_owned(),
        ),
    ];
    let file = app.admission.run(Class::Reading, move |out| {
        let check_open = out.open_check();
        Ok(rows.export(format, out, check_open)?)
    });
    Ok((headers, file.await?).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StructureQuery {
    /// By default mol.
    #[param(inline)]
    format: Option<StructureFormat>,
}

/// Get a built cage's structure
#[utoipa::path(get, path = "/v1/jobs/{id}/cages/{row}/structure", tag = "cages",
    params(("id" = String, Path), ("row" = u64, Path, description = "The result's `rank` or `row`."), StructureQuery),
    responses((status = 200, description = "A MOL, SDF or XYZ file.", body = String, content_type = "text/plain")))]
pub async fn structure(
    State(app): State<App>,
    JobId(id): JobId,
    path: Result<Path<(String, u64)>, PathRejection>,
    query: Query,
) -> Result<String, Problem> {
    let Path((_, row)) = path.map_err(|_| JobError::NotFound("built cage"))?;
    let StructureQuery { format } = query.finish()?;
    Ok(app.jobs.structure(&id, row, format.unwrap_or_default()).await?)
}
