//! Submitting jobs. A body is first written to disk, whole, so a cut-off one never becomes a job.

use std::{fmt::Display, fs::File, io::Seek};

use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, Multipart, Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use futures_util::{Stream, StreamExt};
use synthscore_chem::diagnostic::{InputCode, InputError};
use tokio::io::AsyncWriteExt;
use utoipa::openapi::{Content, HttpMethod, Paths, RefOr};
use utoipa_axum::{
    router::{OpenApiRouter, UtoipaMethodRouter},
    routes,
};

use super::{
    App,
    access::Caller,
    admission::Class,
    extract::check_declared_length,
    openapi::{UploadForm, job_request},
    problem::Problem,
};
use crate::jobs::{
    intake::{Submission, Upload},
    job::Job,
    kinds::{JobKind, KINDS},
};

const MAX_FILES: usize = 64;
const MAX_KEY_BYTES: usize = 255;

/// One endpoint for each kind of job.
pub fn routes() -> OpenApiRouter<App> {
    KINDS.iter().fold(OpenApiRouter::new(), |router, &kind| {
        let (mut schemas, template, _): UtoipaMethodRouter<App> = routes!(template);
        let mut operation =
            template.paths.into_values().find_map(|path| path.post).expect("it is a POST");
        operation.summary = Some(kind.purpose.into());
        operation.operation_id = Some(format!("submit_{}", kind.name));
        let body = Content::new(Some(job_request(kind, &mut schemas)));
        if let Some(RefOr::T(request)) = &mut operation.request_body {
            request.content.insert("application/json".into(), body.into());
        }
        let mut paths = Paths::new();
        paths.add_path_operation(
            format!("/v1/jobs/{}", kind.name),
            vec![HttpMethod::Post],
            operation,
        );
        let handler = async move |State(app), request| submit(app, kind, request).await;
        router.routes((schemas, paths, post(handler)))
    })
}

// What the endpoints of all kinds have in common in the OpenAPI document.
#[utoipa::path(post, path = "/", tag = "jobs",
    params(("Idempotency-Key" = Option<String>, Header, description = "A repeated key gives the first job.")),
    request_body(content(("application/json"), (UploadForm = "multipart/form-data"))),
    responses((status = 202, description = "The job is safely stored.", body = Job, headers(("Location" = String)))))]
async fn template() {}

async fn submit(app: App, kind: &'static JobKind, request: Request) -> Result<Response, Problem> {
    let key = idempotency_key(&request)?;
    let submission = receive(&app, request, app.settings.max_job_bytes).await?;
    let place = app.admission.place(Class::Submitting).await?;
    // Spawned, so that the place is held for as long as the work goes on.
    let accepted = tokio::spawn(async move {
        (app.submissions.submit(kind, submission, key).await, drop(place)).0
    });
    let job = accepted.await.map_err(Problem::internal)??;
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, format!("/v1/jobs/{}", job.id))], Json(job))
        .into_response())
}

/// Each API key has idempotency keys of its own.
fn idempotency_key(request: &Request) -> Result<Option<String>, Problem> {
    let Some(key) = request.headers().get("idempotency-key") else { return Ok(None) };
    let key = key.to_str().ok().filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len()));
    let key = key.ok_or_else(|| {
        InputError::option(format!("An Idempotency-Key is 1 to {MAX_KEY_BYTES} ASCII characters."))
    })?;
    let caller = request.extensions().get::<Caller>().map_or("default", |caller| &caller.0);
    Ok(Some(serde_json::to_string(&[caller, key])?))
}

/// Reads a body of JSON, or a form of `file` parts and an `options` part.
pub async fn receive(app: &App, request: Request, max_bytes: u64) -> Result<Submission, Problem> {
    let mut allowance = Allowance::new(max_bytes);
    check_declared_length(&request, allowance.limit)?;
    let content_type =
        request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if !content_type.is_some_and(|value| value.to_ascii_lowercase().starts_with("multipart/")) {
        return Ok(Submission::Json(
            spool(app, request.into_body().into_data_stream(), &mut allowance).await?,
        ));
    }

    let mut form = Multipart::from_request(request, &()).await.map_err(Problem::malformed)?;
    let (mut uploads, mut options) = (Vec::new(), None);
    while let Some(part) =
        form.next_field().await.map_err(|cause| Problem::malformed(cause.body_text()))?
    {
        match part.name().unwrap_or_default() {
            "file" if uploads.len() < MAX_FILES => {
                let name = part.file_name().unwrap_or_default().chars().take(255).collect();
                uploads.push(Upload { name, file: spool(app, part, &mut allowance).await? });
            }
            "options" if options.is_none() => {
                options = Some(
                    spool(app, part, &mut Allowance::new(app.settings.max_batch_bytes as u64))
                        .await?,
                );
            }
            other => {
                let detail = format!(
                    "A form takes up to {MAX_FILES} `file` parts and one `options` part of JSON, not this `{other:.80}`."
                );
                return Err(InputError::option(detail).into());
            }
        }
    }
    if uploads.is_empty() {
        return Err(InputError::new(InputCode::EmptyInput, "The form has no `file` part.").into());
    }
    Ok(Submission::Tables { uploads, options })
}

struct Allowance {
    limit: u64,
    used: u64,
}

impl Allowance {
    fn new(limit: u64) -> Self {
        Self { limit, used: 0 }
    }
}

async fn spool<E: Display>(
    app: &App,
    frames: impl Stream<Item = Result<Bytes, E>>,
    allowance: &mut Allowance,
) -> Result<File, Problem> {
    let (mut file, mut frames) =
        (tokio::fs::File::from_std(app.submissions.spool()?), std::pin::pin!(frames));
    while let Some(frame) = frames.next().await.transpose().map_err(Problem::malformed)? {
        allowance.used += frame.len() as u64;
        if allowance.used > allowance.limit {
            return Err(Problem::too_large(allowance.limit));
        }
        file.write_all(&frame).await?;
    }
    file.flush().await?;
    let mut file = file.into_std().await;
    file.rewind()?;
    Ok(file)
}
