//! Following, cancelling and deleting jobs.

use axum::{
    Json,
    extract::State,
    http::StatusCode,
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::InputError;
use utoipa::{IntoParams, ToSchema};

use super::{
    App,
    admission::Class,
    extract::{JobId, Query, confined_to},
    problem::Problem,
};
use crate::jobs::{JobError, job::Job};

const MAX_LIMIT: usize = 10_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The most rows in the page; by default 1,000.
    #[param(minimum = 1, maximum = 10_000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

impl Paging {
    pub fn limit(&self) -> Result<usize, InputError> {
        let limit =
            Some(self.limit.unwrap_or(1000)).filter(|limit| (1..=MAX_LIMIT).contains(limit));
        limit.ok_or_else(|| InputError::option(format!("`limit` is 1 to {MAX_LIMIT}.")))
    }

    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty())
    }

    /// The cursor of a list that pages by id.
    pub fn id_cursor(&self) -> Result<Option<&str>, InputError> {
        if self.cursor().is_some_and(|cursor| uuid::Uuid::try_parse(cursor).is_err()) {
            return Err(InputError::option("`cursor` takes the `next` of an earlier page."));
        }
        Ok(self.cursor())
    }
}

#[derive(Serialize, ToSchema)]
pub struct JobList {
    jobs: Vec<Job>,
    next: Option<String>,
}

/// List the jobs
#[utoipa::path(get, path = "/v1/jobs", tag = "jobs", params(Paging), responses((status = 200, description = "The newest first.", body = JobList)))]
pub async fn list_jobs(State(app): State<App>, query: Query) -> Result<Json<JobList>, Problem> {
    let paging: Paging = query.finish()?;

    let limit = paging.limit()?;
    let mut jobs =
        app.jobs.list(confined_to(&app).as_deref(), paging.id_cursor()?, limit + 1).await?;
    let next = (jobs.len() > limit).then(|| jobs[limit - 1].id.clone());
    jobs.truncate(limit);
    Ok(Json(JobList { jobs, next }))
}

/// Get a job
#[utoipa::path(get, path = "/v1/jobs/{id}", tag = "jobs", params(("id" = String, Path)),
    responses((status = 200, description = "The job as it is now.", body = Job)))]
pub async fn get_job(State(app): State<App>, JobId(id): JobId) -> Result<Json<Job>, Problem> {
    Ok(Json(app.jobs.get(&id).await?))
}

/// Cancel a job
#[utoipa::path(post, path = "/v1/jobs/{id}/cancel", tag = "jobs", params(("id" = String, Path)),
    responses((status = 200, description = "The job. One that had ended stays as it was.", body = Job)))]
pub async fn cancel_job(State(app): State<App>, JobId(id): JobId) -> Result<Json<Job>, Problem> {
    Ok(Json(app.jobs.cancel(&id).await?))
}

/// Delete a job with its input and results
#[utoipa::path(delete, path = "/v1/jobs/{id}", tag = "jobs", params(("id" = String, Path)),
    responses((status = 204, description = "It is gone.")))]
pub async fn delete_job(State(app): State<App>, JobId(id): JobId) -> Result<StatusCode, Problem> {
    app.jobs.delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Follow a job's progress
#[utoipa::path(get, path = "/v1/jobs/{id}/events", tag = "jobs", params(("id" = String, Path)),
    responses((status = 200, content(("text/event-stream")),
        description = "Server-sent events, each with the job as its data. The stream ends with the job, or else with an event named `error` that holds a problem.")))]
pub async fn job_events(
    State(app): State<App>,
    JobId(id): JobId,
) -> Result<impl IntoResponse, Problem> {
    let slot = app.admission.slot(Class::Following).await?;
    app.jobs.get(&id).await?;
    let following = (Box::pin(app.jobs.watch(&id)), app.stopping.clone(), slot);
    let events = stream::unfold(Some(following), async |following| {
        let (mut changes, stopping, slot) = following?;
        let change = stopping.run_until_cancelled(changes.next()).await;
        Some(match change.unwrap_or(Some(Err(JobError::Stopped)))? {
            Ok(job) if !job.status.is_active() => (Event::default().json_data(job), None),
            Ok(job) => (Event::default().json_data(job), Some((changes, stopping, slot))),
            Err(error) => (Event::default().event("error").json_data(Problem::from(error)), None),
        })
    });
    // nginx would otherwise hold the events until its buffer is full.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())))
}
