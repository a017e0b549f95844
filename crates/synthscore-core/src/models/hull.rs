//! The kinds of model that give an energy above the hull.

use super::kind::{ModelKind, Origin};
use crate::{
    scoring::{composition::HullModel, registry::Weights},
    train::{compositions::data::Stability, hull},
};

pub const KINDS: &[ModelKind] = &[ModelKind {
    id: "ehull",
    recipe: "ehull",
    load: |artifact| Ok(Weights::Hull(HullModel::load(artifact)?.into())),
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../models/ehull.bin"),
        train: |options| hull::train(&Stability::read(options)?, options),
        evaluate: |options, _| Ok(hull::evaluate(&Stability::read(options)?, options)),
    },
}];
