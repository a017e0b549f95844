//! SynthNN with its authors' weights.

use crate::{
    models::kind::{ModelKind, Origin, Published},
    scoring::{
        composition::{published, synthnn::Synthnn},
        registry::Weights,
    },
    train::compositions::measure,
};

pub const KIND: ModelKind = ModelKind {
    id: published::ID,
    recipe: published::ID,
    load: super::load::<Synthnn>,
    origin: Origin::Published {
        weights: Published {
            url: published::URL,
            files: &published::FILES,
            convert: published::convert,
        },
        evaluate: |options, model| {
            let Weights::Composition(weights) = &model.weights else {
                anyhow::bail!("it scores no compositions")
            };
            // Its authors trained it on most known compounds, and nothing can take them out again.
            measure("synthnn-published (not held out)", weights, options)
        },
    },
};
