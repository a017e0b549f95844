//! What a kind of model must say about itself.

use std::{fs, path::Path};

use anyhow::{Context, ensure};

use crate::{
    ml::artifact::{Artifact, ArtifactError, sha256},
    scoring::registry::{Model, Weights},
    train::{Figure, TrainOptions},
};

/// Fits a model, and gives the bytes of its file.
pub type Train = fn(&TrainOptions) -> anyhow::Result<Vec<u8>>;
/// Measures a model on the reference data. One that saw the test rows is fitted again without them.
pub type Evaluate = fn(&TrainOptions, &Model) -> anyhow::Result<Vec<Figure>>;

pub struct ModelKind {
    /// What users type to select, train or fetch it.
    pub id: &'static str,
    /// What its files' cards say. A new layout of weights needs a new recipe.
    pub recipe: &'static str,
    pub load: fn(&Artifact) -> Result<Weights, ArtifactError>,
    pub origin: Origin,
}

/// Where a kind's model comes from.
pub enum Origin {
    BuiltIn {
        file: &'static [u8],
        train: Train,
        evaluate: Evaluate,
    },
    Published {
        weights: Published,
        evaluate: Evaluate,
    },
    /// Only labs have files of this kind.
    Lab,
}

impl ModelKind {
    pub fn built_in(&self) -> Option<&'static [u8]> {
        if let Origin::BuiltIn { file, .. } = self.origin { Some(file) } else { None }
    }

    pub fn trainer(&self) -> Option<Train> {
        if let Origin::BuiltIn { train, .. } = self.origin { Some(train) } else { None }
    }

    pub fn published(&self) -> Option<&Published> {
        if let Origin::Published { weights, .. } = &self.origin { Some(weights) } else { None }
    }

    pub fn evaluator(&self) -> Option<Evaluate> {
        match self.origin {
            Origin::BuiltIn { evaluate, .. } | Origin::Published { evaluate, .. } => Some(evaluate),
            Origin::Lab => None,
        }
    }
}

/// The weights that a paper's authors have published.
pub struct Published {
    /// Their folder at a pinned commit, without a final slash.
    pub url: &'static str,
    /// The name and SHA-256 of each file.
    pub files: &'static [(&'static str, &'static str)],
    /// From the contents of those files to the bytes of a model file.
    pub convert: fn(&[Vec<u8>]) -> anyhow::Result<Vec<u8>>,
}

impl Published {
    /// The model file, from the authors' files as `read` gives them by name.
    pub fn import(
        &self,
        read: impl Fn(&str) -> anyhow::Result<Vec<u8>>,
    ) -> anyhow::Result<Vec<u8>> {
        let checked = |&(name, checksum): &(&str, &str)| {
            let file = read(name)?;
            ensure!(
                sha256(&file) == checksum,
                "the checksum of {name} is not that of the published file"
            );
            Ok(file)
        };
        (self.convert)(&self.files.iter().map(checked).collect::<anyhow::Result<Vec<_>>>()?)
    }

    pub fn import_folder(&self, folder: &Path) -> anyhow::Result<Vec<u8>> {
        self.import(|name| {
            let path = folder.join(name);
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
        })
    }
}
