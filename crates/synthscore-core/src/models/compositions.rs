//! The kinds of model that give a synthesizability.

use super::kind::{ModelKind, Origin, Published};
use crate::{
    ml::artifact::{Artifact, ArtifactError},
    scoring::{
        composition::{CompositionModel, Recipe, published},
        registry::{Model, Weights},
    },
    train::{Figure, TrainOptions, compositions},
};

pub const KINDS: &[ModelKind] = &[
    ModelKind {
        id: "synthnn-plus",
        recipe: "synthnn-plus",
        load: load,
        origin: Origin::BuiltIn {
            file: include_bytes!("../../../../models/synthnn-plus.bin"),
            train: |options| compositions::train(Recipe::SynthnnPlus, options),
            evaluate: |options, model| measure(Recipe::SynthnnPlus, options, model),
        },
    },
    ModelKind {
        id: "synthnn",
        recipe: "synthnn",
        load: load,
        origin: Origin::BuiltIn {
            file: include_bytes!("../../../../models/synthnn.bin"),
            train: compositions::train_synthnn,
            evaluate: |options, model| measure(Recipe::Synthnn, options, model),
        },
    },
    ModelKind {
        id: "synthnn-published",
        recipe: "synthnn-published",
        load: load,
        origin: Origin::Published {
            weights: Published {
                url: published::URL,
                files: &published::FILES,
                convert: published::convert,
            },
            evaluate: |options, model| measure(Recipe::SynthnnPublished, options, model),
        },
    },
];

fn load(artifact: &Artifact) -> Result<Weights, ArtifactError> {
    Ok(Weights::Composition(CompositionModel::load(artifact)?.into()))
}

fn measure(recipe: Recipe, options: &TrainOptions, model: &Model) -> anyhow::Result<Vec<Figure>> {
    let Weights::Composition(weights) = &model.weights else {
        anyhow::bail!("it scores no compositions")
    };
    compositions::evaluate(recipe, options, Some(weights))
}
