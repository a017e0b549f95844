//! Submitting jobs.

use axum::{
    Json,
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use synthscore_chem::diagnostic::InputError;
use utoipa::openapi::{Content, HttpMethod, Paths, RefOr};
use utoipa_axum::{
    router::{OpenApiRouter, UtoipaMethodRouter},
    routes,
};

use super::{
    App,
    caller::Caller,
    openapi::{UploadForm, job_request},
    problem::Problem,
    upload::receive_in_slot,
};
use crate::jobs::{
    intake::Submission,
    job::Job,
    kinds::{JobKind, KINDS},
};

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
    let owner = Caller::current().key;
    let key = idempotency_key(&request, owner.as_deref())?;
    let prefix = forwarded_prefix(request.headers()).unwrap_or_default().to_owned();
    let (submission, slot) = receive_in_slot(&app, request, app.settings.max_job_bytes).await?;
    // Spawned, so that the slot is held for as long as the work goes on.
    let accepted = tokio::spawn(async move {
        (app.submissions.submit(kind, submission, owner, key).await, drop(slot)).0
    });
    let job = accepted.await.map_err(Problem::internal)??;
    let location = format!("{prefix}/v1/jobs/{}", job.id);
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, location)], Json(job)).into_response())
}

/// The path under which a proxy serves the service. Anything that could name a host is ignored.
fn forwarded_prefix(headers: &HeaderMap) -> Option<&str> {
    let prefix = headers.get("x-forwarded-prefix")?.to_str().ok()?.trim_end_matches('/');
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~%".contains(&byte);
    (prefix.starts_with('/') && !prefix.starts_with("//") && prefix.bytes().all(is_plain))
        .then_some(prefix)
}

/// Each API key has idempotency keys of its own.
fn idempotency_key(request: &Request, owner: Option<&str>) -> Result<Option<String>, Problem> {
    let Some(key) = request.headers().get("idempotency-key") else { return Ok(None) };
    let key = key.to_str().ok().filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len()));
    let key = key.ok_or_else(|| {
        InputError::option(format!("An Idempotency-Key is 1 to {MAX_KEY_BYTES} ASCII characters."))
    })?;
    Ok(Some(serde_json::to_string(&[owner.unwrap_or("default"), key])?))
}

/// Reads an upload for work that then takes a slot of another class.
pub async fn receive(app: &App, request: Request, max_bytes: u64) -> Result<Submission, Problem> {
    Ok(receive_in_slot(app, request, max_bytes).await?.0)
}
