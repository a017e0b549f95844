//! `mpscore`, the paper's forest.

use super::load::load;
use crate::{
    models::kind::{ModelKind, Origin},
    scoring::molecule::mpscore::Mpscore,
    train::molecules::{self, mpscore::RECIPE},
};

pub const KIND: ModelKind = ModelKind {
    id: RECIPE.name,
    recipe: RECIPE.name,
    load: load::<Mpscore>,
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../../models/mpscore.bin"),
        train: |options| molecules::train(&RECIPE, options),
        evaluate: |options, _| molecules::evaluate(&RECIPE, options),
    },
};
