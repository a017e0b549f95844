//! The loader of every kind of molecule model.

use crate::{
    ml::artifact::{Artifact, ArtifactError},
    scoring::{
        molecule::{FragmentModel, MoleculeModel},
        registry::Weights,
    },
};

pub fn load<M: FragmentModel>(artifact: &Artifact) -> Result<Weights, ArtifactError> {
    Ok(Weights::Molecule(MoleculeModel::new(M::load(artifact)?).into()))
}
