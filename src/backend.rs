//! All of the service but HTTP: opens the store, and gives each part what it uses.

use std::{sync::Arc, time::Duration};

use synthscore_core::scoring::registry::Registry;

use crate::{
    jobs::{
        JobStore, housekeeping::keep_house, models::ServedModels, submission::Submissions,
        tasks::Tasks, webhook::Webhooks, workers::Workers,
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
        jobs.discard_abandoned(!store.is_shared()).await?;
        let models = ServedModels::new(registry, store.clone(), settings.models_dir());
        let tasks = Tasks::default();
        if store.is_shared() {
            models.share().await?;
            jobs.queues.count_workers().await?;
            tasks.spawn(follow_cluster(jobs.clone(), models.clone()));
        } else if let Err(error) = models.keep_installed().await {
            // A full disk must not stop the start, which a deletion needs.
            tracing::warn!(%error, "a job starts over if its model is replaced before a restart");
        }
        store.top_up_reserve().await;
        tasks.spawn(keep_house(jobs.clone(), settings.retention()));

        let workers = Workers {
            store: jobs.clone(),
            models: models.clone(),
            webhooks: webhooks.clone(),
            settings: settings.clone(),
            tasks: tasks.clone(),
            company: Arc::default(),
            whole_job: Arc::default(),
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
        // First, since the process may not outlast a step that cannot be interrupted.
        self.tasks.stopping.cancel();
        if let Err(error) = self.jobs.withdraw_attempts().await {
            tracing::warn!(%error, "the steps that this stop interrupts will count it as a crash");
        }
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
