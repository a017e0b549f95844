//! The default model, of compounds and of their mixtures.

use crate::{
    models::kind::{ModelKind, Origin},
    scoring::composition::synthnn_plus::SynthnnPlus,
    train::compositions::{Method, evaluate, plus::Settings, train},
};

pub const KIND: ModelKind = ModelKind {
    id: Settings::ID,
    recipe: Settings::RECIPE,
    load: super::load::<SynthnnPlus>,
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../../models/synthnn-plus.bin"),
        train: train::<Settings>,
        evaluate: |options, _| evaluate::<Settings>(options),
    },
};
