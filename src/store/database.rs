//! SQLite or PostgreSQL behind one set of queries.

use std::{future::Future, io, path::Path, time::Duration};

use sqlx::{
    PgConnection, PgPool, Postgres, Sqlite, SqliteConnection, SqlitePool,
    sqlite::{
        SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions,
        SqliteSynchronous,
    },
};

pub const SQLITE_FILE: &str = "jobs.sqlite";
/// A cut connection gives no error by itself for many minutes.
const POSTGRES_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub enum Database<S, P> {
    Sqlite(S),
    Postgres(P),
}

pub type Pool = Database<SqlitePool, PgPool>;
pub type Transaction =
    Database<sqlx::Transaction<'static, Sqlite>, sqlx::Transaction<'static, Postgres>>;

/// Awaits one expression, compiled for each database, with `$on` as its pool or connection.
macro_rules! on_either {
    ($database:expr, |$on:ident| $call:expr) => {
        match $database {
            $crate::store::Database::Sqlite($on) => $call.await,
            $crate::store::Database::Postgres($on) => $crate::store::with_timeout($call).await,
        }
    };
}

/// Runs a statement with its values. `execute` gives the count of rows; `fetch_*` give tuples.
macro_rules! sql {
    ($database:expr, execute, $text:expr $(, $value:expr)*) => {
        $crate::store::on_either!($database, |on| async {
            sqlx::query($text)$(.bind($value))*.execute(on).await.map(|done| done.rows_affected())
        })
    };
    ($database:expr, $fetch:ident, $text:expr $(, $value:expr)*) => {
        $crate::store::on_either!($database, |on| sqlx::query_as($text)$(.bind($value))*.$fetch(on))
    };
}
pub(crate) use {on_either, sql};

pub async fn with_timeout<T>(call: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    tokio::time::timeout(POSTGRES_TIMEOUT, call).await.map_err(io::Error::from)?
}

fn sqlite_pool() -> SqlitePoolOptions {
    SqlitePoolOptions::new().test_before_acquire(false).acquire_timeout(Duration::from_secs(60))
}

#[derive(Clone, Copy)]
pub enum Durability {
    /// On the disk before the commit returns: for whatever a user is told has happened.
    Synced,
    /// Safe from a crash of the process: for work that would simply run again.
    Logged,
}

impl Pool {
    /// One connection, so that writes queue fairly instead of retrying on a busy file.
    pub async fn sqlite_writer(folder: &Path) -> sqlx::Result<Self> {
        let options = (SqliteConnectOptions::new().filename(folder.join(SQLITE_FILE)))
            .create_if_missing(true)
            .page_size(16_384)
            .auto_vacuum(SqliteAutoVacuum::Incremental)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Normal)
            // The log stays near 4 MiB, so that the reserve can always take it in.
            .pragma("wal_autocheckpoint", "256")
            .pragma("journal_size_limit", (5 << 20).to_string());
        match sqlite_pool().max_connections(1).connect_with(options).await {
            // SQLITE_IOERR_SHMSIZE, whose own message is only "disk I/O error".
            Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some("4874") => {
                Err(io::Error::new(io::ErrorKind::StorageFull, "the disk is full").into())
            }
            opened => opened.map(Self::Sqlite),
        }
    }

    pub fn sqlite_readers(folder: &Path) -> Self {
        let options = SqliteConnectOptions::new().filename(folder.join(SQLITE_FILE));
        Self::Sqlite(sqlite_pool().max_connections(4).connect_lazy_with(options.read_only(true)))
    }

    pub async fn begin(&self, durability: Durability) -> sqlx::Result<Transaction> {
        match self {
            Self::Sqlite(pool) => {
                let mut connection = pool.acquire().await?;
                let pragma = match durability {
                    Durability::Synced => "PRAGMA synchronous = FULL",
                    Durability::Logged => "PRAGMA synchronous = NORMAL",
                };
                sqlx::raw_sql(pragma).execute(&mut *connection).await?;
                sqlx::Transaction::begin(connection, None).await.map(Database::Sqlite)
            }
            Self::Postgres(pool) => with_timeout(pool.begin()).await.map(Database::Postgres),
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => {
                drop(tokio::time::timeout(Duration::from_secs(1), pool.close()).await)
            }
        }
    }
}

impl Transaction {
    pub fn connection(&mut self) -> Database<&mut SqliteConnection, &mut PgConnection> {
        match self {
            Self::Sqlite(transaction) => Database::Sqlite(transaction),
            Self::Postgres(transaction) => Database::Postgres(transaction),
        }
    }

    pub async fn commit(self) -> sqlx::Result<()> {
        on_either!(self, |transaction| transaction.commit())
    }
}
