//! The kinds of model that give an energy above the hull.

use super::kind::{ModelKind, Origin};
use crate::{
    ml::artifact::{Artifact, ArtifactError},
    scoring::{
        composition::hull::{CONVEX_HULL, HullModel, REGRESSION},
        registry::Weights,
    },
    train::hull,
};

pub static KINDS: &[ModelKind] = &[
    ModelKind {
        id: "ehull",
        recipe: CONVEX_HULL,
        load,
        origin: Origin::BuiltIn {
            file: include_bytes!("../../../../models/ehull.bin"),
            train: hull::train,
            evaluate: |options, _| hull::evaluate(options),
        },
    },
    // What `train ehull` makes of a file of energies above the hull.
    ModelKind { id: "ehull", recipe: REGRESSION, load, origin: Origin::Lab },
];

fn load(artifact: &Artifact) -> Result<Weights, ArtifactError> {
    Ok(Weights::Hull(HullModel::load(artifact)?.into()))
}
