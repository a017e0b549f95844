//! How to make one target.

use axum::{extract::State, response::IntoResponse};
use serde::Deserialize;
use synthscore_core::recipe::{Plan, Planner, RecipeOptions, RecipeRequest};
use utoipa::ToSchema;

use super::{App, JSON, admission::Class, extract::Payload, problem::Problem};

#[derive(Deserialize, ToSchema)]
pub struct PlanRequest {
    #[serde(flatten)]
    target: RecipeRequest,
    #[serde(flatten)]
    options: RecipeOptions,
}

/// Suggest precursors, masses and a firing temperature for a composition
#[utoipa::path(post, path = "/v1/recipe", tag = "scoring", request_body = PlanRequest,
    responses((status = 200, description = "The likeliest recipe first.", body = Plan)))]
pub async fn recipe(State(app): State<App>, body: Payload) -> Result<impl IntoResponse, Problem> {
    let registry = app.models.registry();
    let answer = app.admission.compute(Class::Scoring, move || {
        let mut fields = body.fields()?;
        let PlanRequest { target, options } =
            PlanRequest { target: fields.take()?, options: fields.finish()? };
        let plan = Planner::new(&registry, &options)?.plan(&target.formula, target.top_k)?;
        Ok(serde_json::to_vec(&plan)?)
    });
    Ok((JSON, answer.await?))
}
