//! `sascore`, which has no weights of ours.

use super::load::load;
use crate::{
    models::kind::{ModelKind, Origin},
    scoring::molecule::sascore::Sascore,
    train::molecules::{self, sascore::RECIPE},
};

pub const KIND: ModelKind = ModelKind {
    id: RECIPE.name,
    recipe: RECIPE.name,
    load: load::<Sascore>,
    origin: Origin::BuiltIn {
        file: include_bytes!("../../../../../models/sascore.bin"),
        train: |options| molecules::train(&RECIPE, options),
        evaluate: |options, _| molecules::evaluate(&RECIPE, options),
    },
};
