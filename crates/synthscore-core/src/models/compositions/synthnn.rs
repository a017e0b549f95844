//! The SynthNN paper's recipe, fitted on our data.

use crate::{
    models::kind::{ModelKind, Origin},
    scoring::composition::synthnn::Synthnn,
    train::compositions::{Method, evaluate, synthnn::Settings, train},
};

pub const KIND: ModelKind = ModelKind {
    id: Settings::ID,
    recipe: Settings::RECIPE,
    load: super::load::<Synthnn>,
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../../models/synthnn.bin"),
        train: train::<Settings>,
        evaluate: |options, _| evaluate::<Settings>(options),
    },
};
