//! `synthnn-plus` as labs trained it with release 0.1.0.

use crate::{
    models::kind::{ModelKind, Origin},
    scoring::composition::plus::first::FirstPlus,
};

pub const KIND: ModelKind = ModelKind {
    id: "synthnn-plus",
    recipe: "synthnn-plus",
    load: super::load::<FirstPlus>,
    origin: Origin::Lab,
};
