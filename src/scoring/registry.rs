//! The models that are served: those compiled in, and those installed in the data directory.

use std::{
    borrow::Cow,
    fs, io,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    composition::{CompositionModel, HullModel},
    molecule::MoleculeModel,
};
use crate::{
    diagnostic::{InputCode, InputError},
    ml::{
        artifact::{self, Artifact, ArtifactError},
        card::{Card, Recipe},
    },
};

pub const DEFAULT_COMPOSITION_MODEL: &str = "synthnn-plus";
pub const DEFAULT_MOLECULE_MODEL: &str = "mpscore-plus";
pub const HULL_MODEL: &str = "ehull";

const BUILT_IN: [(&str, &[u8]); 6] = [
    (DEFAULT_COMPOSITION_MODEL, include_bytes!("../../models/synthnn-plus.bin")),
    ("synthnn", include_bytes!("../../models/synthnn.bin")),
    (HULL_MODEL, include_bytes!("../../models/ehull.bin")),
    (DEFAULT_MOLECULE_MODEL, include_bytes!("../../models/mpscore-plus.bin")),
    ("mpscore", include_bytes!("../../models/mpscore.bin")),
    ("sascore", include_bytes!("../../models/sascore.bin")),
];

/// The model that gave an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ModelRef {
    pub id: String,
    pub sha256: String,
    pub threshold: f64,
}

enum Weights {
    Composition(Box<CompositionModel>),
    Hull(Box<HullModel>),
    Molecule(Box<MoleculeModel>),
}

pub struct Model {
    pub card: Card,
    pub sha256: String,
    weights: Weights,
}

impl Model {
    pub fn load(file: &[u8]) -> Result<Self, ArtifactError> {
        let artifact = Artifact::open(file)?;
        let weights = match artifact.card.recipe {
            Recipe::SynthnnPlus | Recipe::Synthnn | Recipe::SynthnnPublished => {
                Weights::Composition(CompositionModel::load(&artifact)?.into())
            }
            Recipe::Ehull => Weights::Hull(HullModel::load(&artifact)?.into()),
            Recipe::MpscorePlus | Recipe::Mpscore | Recipe::Sascore | Recipe::Scscore => {
                Weights::Molecule(MoleculeModel::load(&artifact)?.into())
            }
        };
        Ok(Self { card: artifact.card, sha256: artifact::sha256(file), weights })
    }

    /// The answer's field that holds this model's score, and what a high score means.
    pub fn field_and_direction(&self) -> (&'static str, &'static str) {
        match self.weights {
            Weights::Composition(_) => ("synthesizability", "high is good"),
            Weights::Hull(_) => ("ehull", "high is unstable"),
            Weights::Molecule(_) => ("difficulty", "high is hard"),
        }
    }

    pub fn reference(&self, threshold: Option<f64>) -> ModelRef {
        let threshold = threshold.unwrap_or(self.card.threshold);
        ModelRef { id: self.card.id.clone(), sha256: self.sha256.clone(), threshold }
    }
}

/// A model file, named for messages.
pub struct ModelFile {
    name: String,
    pub bytes: Cow<'static, [u8]>,
}

/// The built-in models, then every `.bin` file in `folder`, which need not exist.
pub fn model_files(folder: &Path) -> anyhow::Result<Vec<ModelFile>> {
    let built_in = |(id, file): (&str, &'static [u8])| ModelFile {
        name: format!("{id} (built in)"),
        bytes: file.into(),
    };
    let mut files = Vec::from(BUILT_IN.map(built_in));
    for path in
        installed_paths(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        let file = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        files.push(ModelFile { name: path.display().to_string(), bytes: file.into() });
    }
    Ok(files)
}

#[derive(Clone)]
pub struct Registry {
    models: Vec<Arc<Model>>,
}

impl Registry {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let files = model_files(folder)?;
        let load = |file: &ModelFile| {
            Model::load(&file.bytes).map(Arc::new).with_context(|| {
                format!("cannot load the model file {}; remove it or install it again", file.name)
            })
        };
        let models = files.par_iter().map(load).collect::<anyhow::Result<Vec<_>>>()?;
        for (at, model) in models.iter().enumerate() {
            let id = &model.card.id;
            let repeated = models[..at].iter().any(|earlier| earlier.card.id == *id);
            ensure!(!repeated, "{} has the id `{id}`, which another model has", files[at].name);
        }
        Ok(Self { models })
    }

    /// Serves `model`, in place of any other with its id.
    pub fn put(&mut self, model: Arc<Model>) {
        match self.models.iter_mut().find(|served| served.card.id == model.card.id) {
            Some(served) => *served = model,
            None => self.models.push(model),
        }
    }

    pub fn models(&self) -> &[Arc<Model>] {
        &self.models
    }

    pub fn get(&self, id: &str) -> Option<&Model> {
        self.models.iter().map(Arc::as_ref).find(|model| model.card.id.eq_ignore_ascii_case(id))
    }

    pub fn composition(&self, id: Option<&str>) -> Result<(&Model, &CompositionModel), InputError> {
        self.find(id.unwrap_or(DEFAULT_COMPOSITION_MODEL), "composition", |weights| match weights {
            Weights::Composition(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    pub fn molecule(&self, id: Option<&str>) -> Result<(&Model, &MoleculeModel), InputError> {
        self.find(id.unwrap_or(DEFAULT_MOLECULE_MODEL), "molecule", |weights| match weights {
            Weights::Molecule(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    pub fn hull(&self, id: Option<&str>) -> Result<(&Model, &HullModel), InputError> {
        self.find(id.unwrap_or(HULL_MODEL), "hull", |weights| match weights {
            Weights::Hull(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    fn find<T>(
        &self,
        id: &str,
        subject: &str,
        of_subject: fn(&Weights) -> Option<&T>,
    ) -> Result<(&Model, &T), InputError> {
        let found = self.get(id).and_then(|model| Some((model, of_subject(&model.weights)?)));
        found.ok_or_else(|| {
            let usable = self.models.iter().filter(|model| of_subject(&model.weights).is_some());
            let ids: Vec<_> = usable.map(|model| model.card.id.as_str()).collect();
            let mut detail =
                format!("There is no {subject} model `{id:.64}`. Choose from: {}.", ids.join(", "));
            if matches!(id, "synthnn-published" | "scscore") && self.get(id).is_none() {
                detail += &format!(" `synthscore models fetch {id}` installs it.");
            }
            InputError::new(InputCode::UnknownModel, detail)
        })
    }
}

pub fn installed_paths(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.try_exists()? {
        return Ok(Vec::new());
    }
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "bin"));
    paths.sort();
    Ok(paths)
}

pub fn is_built_in(id: &str) -> bool {
    BUILT_IN.iter().any(|model| model.0 == id)
}

/// Refuses an id that cannot name an installed model.
pub fn check_installable(id: &str) -> Result<(), InputError> {
    let allowed =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
    if !(1..=64).contains(&id.len()) || !id.bytes().all(allowed) {
        return Err(InputError::option(
            "A model's id is 1 to 64 lower-case letters, digits, hyphens or underscores.",
        ));
    }
    if is_built_in(id) {
        return Err(InputError::option(format!("`{id}` is the id of a built-in model.")));
    }
    Ok(())
}

/// Loads a model file that a user wants served.
pub fn load_installable(file: &[u8]) -> Result<Model, InputError> {
    let model = Model::load(file)
        .map_err(|cause| InputError::option(format!("The model cannot be loaded: {cause}.")))?;
    check_installable(&model.card.id).map(|()| model)
}

/// Puts the file of `model` into `folder` under its id, whole or not at all.
pub fn save(folder: &Path, model: &Model, file: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(file)?;
    draft.as_file().sync_all()?;
    draft.persist(folder.join(format!("{}.bin", model.card.id)))?;
    Ok(())
}
