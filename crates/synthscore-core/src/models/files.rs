//! Loading and installing model files: those compiled in, and those in the data directory.

use std::{
    borrow::Cow,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use synthscore_chem::diagnostic::InputError;

use super::kinds;
use crate::{
    ml::artifact::{self, Artifact, ArtifactError},
    scoring::registry::{Model, Registry, Weights},
};

impl Model {
    pub fn load(file: &[u8]) -> Result<Self, ArtifactError> {
        let artifact = Artifact::open(file)?;
        let recipe = &artifact.card.recipe;
        let kind = kinds().find(|kind| kind.recipe == recipe).ok_or_else(|| {
            ArtifactError::Malformed(format!("this release has no recipe `{recipe:.64}`"))
        })?;
        let weights = (kind.load)(&artifact)?;
        Ok(Self { card: artifact.card, sha256: artifact::sha256(file), weights })
    }

    /// Decodes now what would wait for its first use, so that a broken file is refused at once.
    fn decoded(self) -> Result<Self, ArtifactError> {
        if let Weights::Recipe(model) = &self.weights {
            model.fitted()?;
        }
        Ok(self)
    }
}

/// A model file, named for messages.
pub struct ModelFile {
    name: String,
    pub bytes: Cow<'static, [u8]>,
}

/// The built-in models, then every `.bin` file in `folder`, which need not exist.
pub fn model_files(folder: &Path) -> anyhow::Result<Vec<ModelFile>> {
    let built_in = kinds().filter_map(|kind| {
        Some(ModelFile { name: format!("{} (built in)", kind.id), bytes: kind.built_in()?.into() })
    });
    let mut files: Vec<_> = built_in.collect();
    for path in
        installed_paths(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        let file = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        files.push(ModelFile { name: path.display().to_string(), bytes: file.into() });
    }
    Ok(files)
}

impl Registry {
    /// The built-in models, and those installed in `folder`.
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
        let published = kinds().filter(|kind| kind.published().is_some());
        Ok(Self::new(models, published.map(|kind| kind.id).collect()))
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
    kinds().any(|kind| kind.id == id && kind.built_in().is_some())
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
        .and_then(Model::decoded)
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
