//! What orchestrators and monitors ask: liveness, readiness and metrics.

use std::time::Duration;

use axum::{
    Json,
    extract::{MatchedPath, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    App,
    problem::{Problem, ServiceCode},
};

const BUCKET_SECONDS: [f64; 9] = [0.0001, 0.001, 0.005, 0.02, 0.1, 0.5, 2.0, 10.0, 60.0];
const DATABASE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
    version: &'static str,
}

const HEALTHY: Json<Health> = Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") });

/// Whether the process answers
#[utoipa::path(get, path = "/healthz", tag = "service", security(()), responses((status = 200, description = "It does.", body = Health)))]
pub async fn healthz() -> Json<Health> {
    HEALTHY
}

/// Whether the service can take work
#[utoipa::path(get, path = "/readyz", tag = "service", security(()),
    responses((status = 200, description = "The models are loaded and the database answers.", body = Health)))]
pub async fn readyz(State(app): State<App>) -> Result<Json<Health>, Problem> {
    match active_jobs(&app).await {
        Some(_) if !app.stopping.is_cancelled() => Ok(HEALTHY),
        _ => Err(Problem::new(
            ServiceCode::Unavailable,
            "The database does not answer, or the service is stopping.",
        )),
    }
}

async fn active_jobs(app: &App) -> Option<u64> {
    tokio::time::timeout(DATABASE_TIMEOUT, app.jobs.active_count()).await.ok()?.ok()
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "service", security(()),
    responses((status = 200, description = "The text exposition format.", body = String, content_type = "text/plain")))]
pub async fn metrics(State(app): State<App>) -> impl IntoResponse {
    let active = active_jobs(&app).await;
    ::metrics::gauge!("synthscore_jobs_active").set(active.map_or(f64::NAN, |count| count as f64));
    let bytes = tokio::time::timeout(DATABASE_TIMEOUT, app.store.bytes()).await;
    let bytes = bytes.ok().and_then(Result::ok).map_or(f64::NAN, |bytes| bytes as f64);
    ::metrics::gauge!("synthscore_store_bytes").set(bytes);
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], app.metrics.render())
}

pub fn install_metrics() -> anyhow::Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new().set_buckets(&BUCKET_SECONDS)?.install_recorder()?;
    let upkeep = handle.clone();
    // Samples pile up until they are folded into buckets, even if nobody scrapes.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkeep.run_upkeep();
        }
    });
    Ok(handle)
}

pub fn count_request(route: Option<MatchedPath>, status: StatusCode, took: Duration) {
    let route = route.map_or_else(|| "other".to_owned(), |route| route.as_str().to_owned());
    let status = status.as_str().to_owned();
    ::metrics::histogram!("synthscore_http_request_seconds", "route" => route, "status" => status)
        .record(took);
}
