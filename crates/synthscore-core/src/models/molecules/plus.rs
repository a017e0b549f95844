//! `mpscore-plus`, our model of the chemists' labels alone.

use super::load::load;
use crate::{
    models::kind::{ModelKind, Origin},
    scoring::molecule::plus::MpscorePlus,
    train::molecules::{self, plus::RECIPE},
};

pub const KIND: ModelKind = ModelKind {
    id: RECIPE.name,
    recipe: RECIPE.name,
    load: load::<MpscorePlus>,
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../../models/mpscore-plus.bin"),
        train: |options| molecules::train(&RECIPE, options),
        evaluate: |options, _| molecules::evaluate(&RECIPE, options),
    },
};
