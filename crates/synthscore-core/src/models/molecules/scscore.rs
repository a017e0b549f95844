//! `scscore`, with its authors' weights.

use anyhow::bail;

use super::load::load;
use crate::{
    models::kind::{ModelKind, Origin, Published},
    scoring::{
        molecule::{published, scscore::Scscore},
        registry::Weights,
    },
    train::molecules,
};

pub const KIND: ModelKind = ModelKind {
    id: "scscore",
    recipe: "scscore",
    load: load::<Scscore>,
    origin: Origin::Published {
        weights: Published {
            url: published::URL,
            files: &[published::FILE],
            convert: |files| published::convert(&files[0]),
        },
        evaluate: |options, model| match &model.weights {
            Weights::Molecule(model) => molecules::evaluate_published(model, options),
            _ => bail!("it scores no molecules"),
        },
    },
};
