//! All of the service but HTTP: opens the store, and gives each part what it uses.

use std::{sync::Arc, time::Duration};

use synthscore_core::scoring::registry::Registry;

use crate::{
    jobs::{
        JobStore, models::ServedModels, submission::Submissions, tasks::Tasks, webhook::Webhooks,
        workers::Workers,
    },
    labels::Labels,
    settings::Settings,
    store::Store,
};

#[derive(Clone)]
pub struct Backend {
    pub store: Store,
    pub models: ServedModels,
    pub jobs: JobStore,
    pub submissions: Submissions,
    pub labels: Labels,
    tasks: Tasks,
}

impl Backend {
    /// Opens the store and resumes its unfinished jobs.
    pub async fn start(registry: Registry, settings: Arc<Settings>) -> anyhow::Result<Self> {
        let webhooks = Arc::new(Webhooks::new(&settings)?);
        settings.create_data_dir()?;
        let store = Store::open(&settings).await?;
        let jobs = JobStore::open(&store, settings.workers).await?;
        jobs.discard_abandoned().await?;
        let models = ServedModels::new(registry, store.clone(), settings.models_dir());
        let tasks = Tasks::default();
        if store.is_shared() {
            models.share().await?;
            jobs.queues.count_workers().await?;
            tasks.spawn(follow_cluster(jobs.clone(), models.clone()));
        }

        let workers = Workers {
            store: jobs.clone(),
            models: models.clone(),
            webhooks: webhooks.clone(),
            settings: settings.clone(),
            tasks: tasks.clone(),
        };
        tasks.spawn(workers.work());
        let labels = Labels::new(&store, settings.clone());
        let submissions = Submissions {
            store: jobs.clone(),
            models: models.clone(),
            webhooks,
            settings,
            tasks: tasks.clone(),
        };
        Ok(Self { store, models, jobs, submissions, labels, tasks })
    }

    /// Lets short steps finish and interrupts long ones, which the next worker runs again.
    pub async fn stop(&self) {
        self.tasks.stop().await;
        self.store.close().await;
    }
}

/// Keeps up with the models and the workers that other processes add.
async fn follow_cluster(jobs: JobStore, models: ServedModels) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let followed = async {
            jobs.queues.count_workers().await?;
            models.refresh().await
        };
        if let Err(error) = followed.await {
            tracing::warn!(%error, "the database does not answer");
        }
    }
}
