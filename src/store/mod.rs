//! The database, SQLite or PostgreSQL. Jobs and labels keep their own SQL, in a `store` of theirs.

mod database;
mod folder;
mod models;
mod postgres;
mod reserve;
mod secrets;
mod space;

use std::{fs::File, future::Future, sync::Arc};

use anyhow::Context;
pub use database::{Database, Durability, Pool, Transaction, with_timeout};
pub(crate) use database::{on_either, sql};
pub use folder::back_up;
use reserve::Reserve;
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
    reserve: Option<Arc<Reserve>>,
    _lock: Option<Arc<File>>,
}

impl Store {
    /// The reserve is empty until `top_up_reserve`, so that a start on a full disk has room.
    pub async fn open(settings: &Settings) -> anyhow::Result<Self> {
        let (writer, readers, reserve, lock) = match &settings.database_url {
            Some(url) => {
                let pool = postgres::connect(url, settings.workers).await;
                let pool = Pool::Postgres(pool.context("cannot use PostgreSQL")?);
                (pool.clone(), pool, None, None)
            }
            None => {
                let folder = &settings.data_dir;
                let failed = || format!("cannot open the job store in {}", folder.display());
                let lock = folder::claim(folder).with_context(failed)?;
                let reserve = Reserve::empty(folder).with_context(failed)?;
                let writer = Pool::sqlite_writer(folder).await.with_context(failed)?;
                (writer, Pool::sqlite_readers(folder), Some(reserve.into()), Some(lock.into()))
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
        Ok(Self { writer, readers, reserve, _lock: lock })
    }

    /// Whether other processes use the database too.
    pub fn is_shared(&self) -> bool {
        matches!(self.writer, Pool::Postgres(_))
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
