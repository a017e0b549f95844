//! `mpscore-general`, the default, and labs' adjustments of it.

use super::load::load;
use crate::{
    models::kind::{ModelKind, Origin},
    scoring::molecule::general::{FILE, General},
    train::molecules::{self, adjustment::RECIPE, general},
};

pub const KIND: ModelKind = ModelKind {
    id: RECIPE.name,
    recipe: RECIPE.name,
    load: load::<General>,
    origin: Origin::BuiltIn {
        file: FILE,
        train: |options| {
            if options.data.is_dir() {
                general::train(options)
            } else {
                molecules::train(&RECIPE, options)
            }
        },
        evaluate: |options, _| general::evaluate(options),
    },
};
