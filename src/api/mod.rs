//! The HTTP interface: one file a resource.
//!
//! Only a single, short score runs on an async thread. Anything longer takes a slot from `admission`
//! and runs on a blocking thread.

mod access;
mod admission;
mod caller;
mod drawing;
mod encoding;
mod evaluation;
mod explore;
mod extract;
mod health;
mod jobs;
mod labels;
pub mod models;
mod openapi;
mod pace;
mod page;
mod pipe;
mod pools;
mod pores;
pub mod problem;
mod quota;
mod recipe;
mod results;
mod score;
mod server;
mod shapes;
mod submit;
mod training;
mod upload;

use std::{sync::Arc, time::Duration};

pub use access::is_loopback;
use axum::{
    Router,
    extract::{DefaultBodyLimit, Request},
    http::{HeaderValue, header},
    middleware,
    response::{IntoResponse, Response},
    routing::get,
};
use metrics_exporter_prometheus::PrometheusHandle;
use problem::{Problem, ServiceCode};
pub use server::serve;
use tokio_util::sync::CancellationToken;
use tower_http::{
    catch_panic::CatchPanicLayer,
    request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer},
    trace::TraceLayer,
};
use tracing::Span;
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};
use utoipa_swagger_ui::SwaggerUi;

use crate::{
    jobs::{JobStore, models::ServedModels, submission::Submissions},
    labels::Labels,
    settings::Settings,
    store::Store,
};

/// What every handler shares.
struct Service {
    store: Store,
    models: ServedModels,
    jobs: JobStore,
    submissions: Submissions,
    labels: Labels,
    settings: Arc<Settings>,
    access: access::Access,
    admission: admission::Admission,
    metrics: PrometheusHandle,
    stopping: CancellationToken,
}

type App = Arc<Service>;

/// Every route that the OpenAPI document describes.
fn documented_routes() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(openapi::Document::openapi())
        .routes(routes!(score::get_composition, score::score_composition))
        .routes(routes!(score::get_smiles, score::score_smiles))
        .routes(routes!(score::score_compositions))
        .routes(routes!(score::score_smiles_batch))
        .merge(explore::routes())
        .routes(routes!(recipe::recipe))
        .routes(routes!(pores::pores))
        .routes(routes!(drawing::drawing))
        .routes(routes!(models::list_models, training::train_model))
        .routes(routes!(evaluation::evaluate))
        .merge(submit::routes())
        .routes(routes!(jobs::list_jobs))
        .routes(routes!(jobs::get_job, jobs::delete_job))
        .routes(routes!(jobs::cancel_job))
        .routes(routes!(jobs::job_events))
        .routes(routes!(results::results))
        .routes(routes!(results::precursors))
        .routes(routes!(results::order))
        .routes(routes!(results::tried))
        .routes(routes!(results::weigh_out))
        .routes(routes!(results::structure))
        .routes(routes!(labels::add_label, labels::list_labels))
        .routes(routes!(labels::delete_label))
        .routes(routes!(labels::agreement))
        .routes(routes!(pools::upload_pool, pools::list_pools))
        .routes(routes!(pools::pool_of_job))
        .routes(routes!(pools::delete_pool))
        .routes(routes!(pools::next_question))
        .routes(routes!(health::healthz))
        .routes(routes!(health::readyz))
        .routes(routes!(health::metrics))
}

pub fn openapi_yaml() -> String {
    openapi::to_yaml(documented_routes().into_openapi())
}

/// Swagger UI. Its links are relative, so that it works under a proxy's path prefix.
fn docs_routes() -> Router<App> {
    let docs = utoipa_swagger_ui::Config::new(["../openapi.yaml"]).validator_url("none");
    let redirect_relatively = async |mut response: Response| {
        if let Some(location) = response.headers_mut().get_mut(header::LOCATION) {
            *location = HeaderValue::from_static("docs/");
        }
        response
    };
    Router::from(SwaggerUi::new("/docs").config(docs))
        .route_layer(middleware::map_response(redirect_relatively))
}

fn router(app: App) -> Router {
    let span = |request: &Request| {
        let id = request.headers().get("x-request-id").and_then(|id| id.to_str().ok());
        // The query stays out of the log: it holds users' structures.
        tracing::info_span!("request", id, method = %request.method(), path = request.uri().path())
    };
    let log = |response: &Response<_>, took: Duration, _: &Span| {
        tracing::debug!(status = response.status().as_u16(), ?took, "answered");
    };
    let routes = Router::from(documented_routes())
        .route(
            "/openapi.yaml",
            get(async || ([(header::CONTENT_TYPE, "application/yaml")], openapi_yaml())),
        )
        .merge(page::routes())
        .merge(docs_routes())
        .fallback(async || {
            Problem::new(ServiceCode::NotFound, "There is no such path. /docs lists them.")
        })
        .method_not_allowed_fallback(async || {
            Problem::new(
                ServiceCode::MethodNotAllowed,
                "The Allow header lists this path's methods.",
            )
        });
    encoding::with_gzip(routes)
        .layer((
            SetRequestIdLayer::x_request_id(MakeRequestUuid),
            PropagateRequestIdLayer::x_request_id(),
            TraceLayer::new_for_http()
                .make_span_with(span)
                .on_request(())
                .on_response(log)
                .on_eos(())
                .on_failure(()),
            CatchPanicLayer::custom(|_| Problem::internal("a handler panicked").into_response()),
            middleware::from_fn_with_state(app.clone(), access::guard),
            // Each handler holds its body to its own limit and pace.
            DefaultBodyLimit::disable(),
        ))
        .with_state(app)
}

const JSON: [(header::HeaderName, HeaderValue); 1] =
    [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))];
