//! Jobs, their inputs and their results in the database. Our tables are touched only here.

mod cages;
mod chunks;
mod database;
mod labels;
mod models;
mod records;
mod secrets;

use std::{
    fs::{File, TryLockError},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, bail, ensure};
pub use cages::{CageFilter, CageOrder, CageOutcome, NewCage};
pub use chunks::{Chunk, Part};
pub use database::{Database, Pool, Transaction, within_patience};
pub(crate) use database::{on_either, sql};
pub use records::Completion;
pub use secrets::generated_key;
use tokio::sync::watch;

use super::queue::Queues;
use crate::settings::Settings;

#[derive(Clone)]
pub struct Store {
    writer: Pool,
    readers: Pool,
    pub queues: Queues,
    /// Ticks whenever this process changes a job. It holds how many changes have ended one.
    pub changes: watch::Sender<u64>,
    _lock: Option<Arc<File>>,
}

impl Store {
    pub async fn open(settings: &Settings) -> anyhow::Result<Self> {
        let (writer, readers, lock) = match &settings.database_url {
            Some(url) => {
                let pool = Pool::postgres(url, settings.workers)
                    .await
                    .context("cannot reach PostgreSQL")?;
                (pool.clone(), pool, None)
            }
            None => {
                let folder = &settings.data_dir;
                let failed = || format!("cannot open the job store in {}", folder.display());
                let lock = lock(folder).with_context(failed)?;
                let writer = Pool::sqlite_writer(folder).await.with_context(failed)?;
                (writer, Pool::sqlite_readers(folder), Some(Arc::new(lock)))
            }
        };
        let mut migrations = sqlx::migrate!();
        // apalis takes the usual name.
        migrations.dangerous_set_table_name("synthscore_migrations");
        let migrated = match &writer {
            Pool::Sqlite(pool) => migrations.run(pool).await,
            Pool::Postgres(pool) => migrations.run(pool).await,
        };
        migrated.context("the job store's schema cannot be brought up to this release's")?;
        let queues = Queues::open(&writer, settings.workers)
            .await
            .context("cannot set up the task queues")?;
        Ok(Self { writer, readers, queues, changes: watch::Sender::new(0), _lock: lock })
    }

    /// Whether other processes use the database too.
    pub fn is_shared(&self) -> bool {
        matches!(self.writer, Pool::Postgres(_))
    }

    pub async fn active_count(&self) -> sqlx::Result<u64> {
        let (count,): (i64,) =
            sql!(&self.readers, fetch_one, "SELECT count(*) FROM job WHERE active")?;
        Ok(count as u64)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

/// Two processes cannot share one SQLite queue.
fn lock(folder: &Path) -> anyhow::Result<File> {
    let lock = File::create(folder.join("jobs.lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("another synthscore is using it; stop that one, or give another --data-dir")
        }
        locked => Ok(locked.map(|()| lock)?),
    }
}

/// Copies the SQLite store in `folder`, as it is at one moment, into the empty folder `target`.
pub async fn back_up(folder: &Path, target: &Path) -> anyhow::Result<()> {
    ensure!(
        folder.join(database::SQLITE_FILE).exists(),
        "there is no job store in {}",
        folder.display()
    );
    let copy = target.join(database::SQLITE_FILE);
    let readers = Pool::sqlite_readers(folder);
    let name = copy.to_str().context("the path is not UTF-8")?;
    sql!(&readers, execute, "VACUUM INTO $1", name)?;
    readers.close().await;
    Ok(File::open(copy)?.sync_all()?)
}
