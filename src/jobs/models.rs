//! The served models as they change while the service runs, and those that jobs are pinned to.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use synthscore_core::{
    ml::artifact,
    models,
    scoring::registry::{Model, ModelRef, Registry},
};

use super::JobError;
use crate::store::Store;

struct Loaded {
    served: Arc<Registry>,
    /// Every model that this process has loaded, so that replacing one leaves its jobs be.
    by_hash: HashMap<String, Arc<Model>>,
}

#[derive(Clone)]
pub struct ServedModels {
    loaded: Arc<Mutex<Loaded>>,
    store: Store,
    /// Where models are installed, unless the store is shared.
    folder: PathBuf,
}

impl ServedModels {
    pub fn new(served: Registry, store: Store, folder: PathBuf) -> Self {
        let by_hash =
            served.models().iter().map(|model| (model.sha256.clone(), model.clone())).collect();
        Self {
            loaded: Mutex::new(Loaded { served: Arc::new(served), by_hash }).into(),
            store,
            folder,
        }
    }

    fn models(&self) -> MutexGuard<'_, Loaded> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn registry(&self) -> Arc<Registry> {
        self.models().served.clone()
    }

    fn serve(&self, model: Arc<Model>) {
        let mut models = self.models();
        models.by_hash.insert(model.sha256.clone(), model.clone());
        Arc::make_mut(&mut models.served).put(model);
    }

    /// Stores a model file and serves it under its id, here at once and elsewhere within seconds.
    pub async fn install(&self, file: Vec<u8>) -> Result<Arc<Model>, JobError> {
        let folder = (!self.store.is_shared()).then(|| self.folder.clone());
        let load = move || {
            let model = models::load_installable(&file)?;
            folder.map_or(Ok(()), |folder| models::save(&folder, &model, &file))?;
            Ok::<_, JobError>((Arc::new(model), file))
        };
        let (model, file) = tokio::task::spawn_blocking(load).await??;
        self.store.add_model_file(&model.sha256, &file).await?;
        if self.store.is_shared() {
            self.store.name_model(&model.card.id, &model.sha256).await?;
        }
        self.serve(model.clone());
        Ok(model)
    }

    /// Puts this process's model files where any worker finds them, whatever its release.
    pub async fn share(&self) -> anyhow::Result<()> {
        for file in models::model_files(&self.folder)? {
            let sha256 = artifact::sha256(&file.bytes);
            let is_new = self.store.add_model_file(&sha256, &file.bytes).await?;
            let id = self.models().by_hash.get(&sha256).map(|model| model.card.id.clone());
            if let Some(id) = id.filter(|id| is_new && !models::is_built_in(id)) {
                self.store.name_model(&id, &sha256).await?;
            }
        }
        Ok(self.refresh().await?)
    }

    /// Copies the installed models into a SQLite store, where a job finds its own after a restart
    /// even if the file in the folder has been replaced.
    pub async fn keep_installed(&self) -> Result<(), JobError> {
        let mut installed = Vec::new();
        for path in models::installed_paths(&self.folder)? {
            let file = std::fs::read(path)?;
            let sha256 = artifact::sha256(&file);
            self.store.add_model_file(&sha256, &file).await?;
            installed.push(sha256);
        }
        Ok(self.store.prune_model_files(&installed).await?)
    }

    /// Serves what other processes have installed.
    pub async fn refresh(&self) -> Result<(), JobError> {
        for (sha256,) in self.store.installed_models().await? {
            if let Some(model) = self.model_by_hash(&sha256).await? {
                self.serve(model);
            }
        }
        Ok(())
    }

    async fn model_by_hash(&self, sha256: &str) -> Result<Option<Arc<Model>>, JobError> {
        if let Some(model) = self.models().by_hash.get(sha256) {
            return Ok(Some(model.clone()));
        }
        let Some(file) = self.store.model_file(sha256).await? else { return Ok(None) };
        let model =
            tokio::task::spawn_blocking(move || Model::load(&file)).await?.ok().map(Arc::new);
        self.models().by_hash.extend(model.clone().map(|model| (sha256.to_owned(), model)));
        Ok(model)
    }

    /// A registry in which each id of `pinned` names that very model, or else the one that is gone.
    pub(super) async fn pinned<'a>(
        &self,
        pinned: &'a [ModelRef],
    ) -> Result<Result<Registry, &'a ModelRef>, JobError> {
        let mut registry = Registry::clone(&self.registry());
        for reference in pinned {
            match self.model_by_hash(&reference.sha256).await? {
                Some(model) => registry.put(model),
                None => return Ok(Err(reference)),
            }
        }
        Ok(Ok(registry))
    }
}
