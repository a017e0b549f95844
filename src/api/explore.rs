//! Candidates to make: the compounds of a chemical system, and substitutions in one compound.

use axum::{extract::State, response::IntoResponse};
use serde::{Deserialize, Serialize};
use synthscore_core::scoring::{
    composition::explore::{
        Exploration, ExploreRequest, Explorer, SubstituteRequest, Substitutions,
    },
    registry::ModelRef,
    scorer::ScoreOptions,
};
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

#[derive(Deserialize, ToSchema)]
pub struct SubstitutionRequest {
    #[serde(flatten)]
    compound: SubstituteRequest,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(Serialize, ToSchema)]
pub struct SubstitutionAnswer {
    model: ModelRef,
    #[serde(flatten)]
    substitutions: Substitutions,
}

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(explore)).routes(routes!(substitute))
}

/// Rank the stoichiometries of a chemical system
#[utoipa::path(post, path = "/v1/explore", tag = "scoring", request_body = SystemRequest,
    responses((status = 200, description = "The best first.", body = SystemAnswer)))]
pub async fn explore(State(app): State<App>, body: Payload) -> Result<impl IntoResponse, Problem> {
    let registry = app.models.registry();
    let answer = app.admission.run(Class::Scoring, move |out| {
        let mut fields = body.fields()?;
        let request = SystemRequest { system: fields.take()?, options: fields.finish()? };
        let explorer = Explorer::new(&registry, &request.options)?;
        let exploration = explorer.scorer().explore(&request.system)?;
        Ok(serde_json::to_writer(out, &SystemAnswer { model: explorer.model, exploration })?)
    });
    Ok((JSON, answer.await?))
}

/// Rank substitutions in a compound
#[utoipa::path(post, path = "/v1/substitute", tag = "scoring", request_body = SubstitutionRequest,
    responses((status = 200, description = "The most synthesizable first.", body = SubstitutionAnswer)))]
pub async fn substitute(
    State(app): State<App>,
    body: Payload,
) -> Result<impl IntoResponse, Problem> {
    let registry = app.models.registry();
    let answer = app.admission.run(Class::Scoring, move |out| {
        let mut fields = body.fields()?;
        let request = SubstitutionRequest { compound: fields.take()?, options: fields.finish()? };
        let explorer = Explorer::new(&registry, &request.options)?;
        let substitutions = explorer.scorer().substitute(&request.compound)?;
        let answer = SubstitutionAnswer { model: explorer.model, substitutions };
        Ok(serde_json::to_writer(out, &answer)?)
    });
    Ok((JSON, answer.await?))
}
