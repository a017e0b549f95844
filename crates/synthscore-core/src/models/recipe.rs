//! The kind of model that gives recipes.

use super::kind::{ModelKind, Origin};
use crate::{
    recipe::{RecipeModel, model::VOTES_AND_NETWORKS},
    scoring::registry::{RECIPE_MODEL, Weights},
    train::recipe,
};

pub static KINDS: &[ModelKind] = &[ModelKind {
    id: RECIPE_MODEL,
    recipe: VOTES_AND_NETWORKS,
    load: |artifact| Ok(Weights::Recipe(RecipeModel::load(artifact).into())),
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../models/recipe.bin"),
        train: recipe::train,
        evaluate: |options, _| recipe::evaluate(options),
    },
}];
