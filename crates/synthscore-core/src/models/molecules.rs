//! The kinds of model that give a difficulty.

use super::kind::{ModelKind, Origin, Published};
use crate::{
    ml::artifact::{Artifact, ArtifactError},
    scoring::{
        molecule::{MoleculeModel, Recipe, published},
        registry::{Model, Weights},
    },
    train::{Figure, TrainOptions, molecules},
};

pub const KINDS: &[ModelKind] = &[
    ModelKind {
        id: "mpscore-plus",
        recipe: "mpscore-plus",
        load: load,
        origin: Origin::BuiltIn {
            file: include_bytes!("../../../../models/mpscore-plus.bin"),
            train: |options| molecules::train(Recipe::MpscorePlus, options),
            evaluate: |options, model| measure(Recipe::MpscorePlus, options, model),
        },
    },
    ModelKind {
        id: "mpscore",
        recipe: "mpscore",
        load: load,
        origin: Origin::BuiltIn {
            file: include_bytes!("../../../../models/mpscore.bin"),
            train: |options| molecules::train(Recipe::Mpscore, options),
            evaluate: |options, model| measure(Recipe::Mpscore, options, model),
        },
    },
    ModelKind {
        id: "sascore",
        recipe: "sascore",
        load: load,
        origin: Origin::BuiltIn {
            file: include_bytes!("../../../../models/sascore.bin"),
            train: |options| molecules::train(Recipe::Sascore, options),
            evaluate: |options, model| measure(Recipe::Sascore, options, model),
        },
    },
    ModelKind {
        id: "scscore",
        recipe: "scscore",
        load: load,
        origin: Origin::Published {
            weights: Published {
                url: published::URL,
                files: &[published::FILE],
                convert: |files| published::convert(&files[0]),
            },
            evaluate: |options, model| measure(Recipe::Scscore, options, model),
        },
    },
];

fn load(artifact: &Artifact) -> Result<Weights, ArtifactError> {
    Ok(Weights::Molecule(MoleculeModel::load(artifact)?.into()))
}

fn measure(recipe: Recipe, options: &TrainOptions, model: &Model) -> anyhow::Result<Vec<Figure>> {
    let Weights::Molecule(weights) = &model.weights else {
        anyhow::bail!("it scores no molecules")
    };
    molecules::evaluate(recipe, options, Some(weights))
}
