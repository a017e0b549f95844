//! The database, SQLite or PostgreSQL. Jobs and labels keep their own SQL, in a `store` of theirs.

mod database;
mod models;
mod secrets;

use std::{
    fs::{File, TryLockError},
    future::Future,
    path::Path,
    sync::Arc,
};

use anyhow::{Context, bail, ensure};
pub use database::{Database, Durability, Pool, Transaction, with_timeout};
pub(crate) use database::{on_either, sql};
pub use secrets::generated_key;

use crate::settings::Settings;

/// Runs a store call from a blocking thread.
pub fn wait<T>(call: impl Future<Output = T>) -> T {
    tokio::runtime::Handle::current().block_on(call)
}

#[derive(Clone)]
pub struct Store {
    pub writer: Pool,
    pub readers: Pool,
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
        Ok(Self { writer, readers, _lock: lock })
    }

    /// Whether other processes use the database too.
    pub fn is_shared(&self) -> bool {
        self.writer.is_shared()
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
