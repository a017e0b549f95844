//! The cards of the served models.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use synthscore_core::{
    ml::card::Card,
    scoring::registry::{
        DEFAULT_COMPOSITION_MODEL, DEFAULT_MOLECULE_MODEL, Model, RECIPE_MODEL, Registry,
    },
};
use utoipa::ToSchema;

use super::App;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ModelCard {
    #[serde(flatten)]
    pub card: Card,
    /// Of the model's file.
    pub sha256: String,
    /// The field of an answer that holds the score.
    pub field: String,
    /// What a high score means.
    pub direction: String,
    pub default: bool,
}

impl From<&Model> for ModelCard {
    fn from(model: &Model) -> Self {
        let (field, direction) = model.field_and_direction();
        Self {
            card: model.card.clone(),
            sha256: model.sha256.clone(),
            field: field.into(),
            direction: direction.into(),
            default: [DEFAULT_COMPOSITION_MODEL, DEFAULT_MOLECULE_MODEL, RECIPE_MODEL]
                .contains(&model.card.id.as_str()),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ModelList {
    pub models: Vec<ModelCard>,
}

impl From<&Registry> for ModelList {
    fn from(registry: &Registry) -> Self {
        Self { models: registry.models().iter().map(|model| model.as_ref().into()).collect() }
    }
}

/// List the models
#[utoipa::path(get, path = "/v1/models", tag = "scoring", responses((status = 200, description = "Each model's card.", body = ModelList)))]
pub(super) async fn list_models(State(app): State<App>) -> Json<ModelList> {
    Json(app.models.registry().as_ref().into())
}
