//! The ranked stoichiometries of a chemical system.

use axum::{extract::State, response::IntoResponse};
use serde::{Deserialize, Serialize};
use synthscore_core::scoring::{
    composition::{Exploration, ExploreRequest},
    registry::ModelRef,
    scorer::{ScoreOptions, Scorer},
};
use synthscore_tables::Subject;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{App, JSON, admission::Class, extract::Payload, problem::Problem};

#[derive(Deserialize, ToSchema)]
pub struct SystemRequest {
    #[serde(flatten)]
    system: ExploreRequest,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(Serialize, ToSchema)]
pub struct SystemAnswer {
    model: ModelRef,
    #[serde(flatten)]
    exploration: Exploration,
}

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(explore))
}

/// Rank the stoichiometries of a chemical system
#[utoipa::path(post, path = "/v1/explore", tag = "scoring", request_body = SystemRequest,
    responses((status = 200, description = "The most synthesizable first.", body = SystemAnswer)))]
pub async fn explore(State(app): State<App>, body: Payload) -> Result<impl IntoResponse, Problem> {
    let registry = app.models.registry();
    let answer = app.admission.run(Class::Scoring, move |out| {
        let mut fields = body.fields()?;
        let request = SystemRequest { system: fields.take()?, options: fields.finish()? };
        let scorer = Scorer::new(&registry, Subject::Formula, &request.options)?;
        let exploration = scorer.explore(&request.system)?;
        Ok(serde_json::to_writer(
            out,
            &SystemAnswer { model: scorer.model().clone(), exploration },
        )?)
    });
    Ok((JSON, answer.await?))
}
