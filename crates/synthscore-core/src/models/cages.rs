//! The kind of model that predicts a pair's cage.

use super::kind::{ModelKind, Origin};
use crate::{
    scoring::{
        registry::Weights,
        surrogate::{SURROGATE, Surrogate},
    },
    train::cages,
};

pub static KINDS: &[ModelKind] = &[ModelKind {
    id: SURROGATE,
    recipe: SURROGATE,
    load: |artifact| Ok(Weights::Cage(Surrogate::load(artifact)?.into())),
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../models/cage-surrogate.bin"),
        train: cages::train,
        evaluate: |options, model| match &model.weights {
            Weights::Cage(surrogate) => cages::evaluate(options, surrogate),
            _ => anyhow::bail!("it is no surrogate"),
        },
    },
}];
