//! The room that the database takes on its disk.

use std::io;

use super::{Store, database::sql, reserve::Released};

impl Store {
    pub async fn bytes(&self) -> sqlx::Result<u64> {
        let query = if self.is_shared() {
            "SELECT pg_database_size(current_database())"
        } else {
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        };
        let (bytes,): (i64,) = sql!(&self.readers, fetch_one, query)?;
        Ok(bytes as u64)
    }

    /// Gives SQLite's free pages back to the disk. PostgreSQL keeps its own for new rows.
    pub async fn shrink(&self) -> sqlx::Result<()> {
        if self.is_shared() {
            return Ok(());
        }
        let mut before = i64::MAX;
        loop {
            let (free,): (i64,) = sql!(&self.writer, fetch_one, "PRAGMA freelist_count")?;
            if free == 0 || free == before {
                // The file is cut when the log is moved into it.
                return sql!(&self.writer, execute, "PRAGMA wal_checkpoint(PASSIVE)").map(drop);
            }
            before = free;
            // Each page that is moved passes through the log, which must stay small.
            sql!(&self.writer, execute, "PRAGMA incremental_vacuum(64)")?;
        }
    }

    /// Frees the reserve of a SQLite store, until the result is given to `restore_reserve`.
    pub async fn release_reserve(&self) -> io::Result<Option<Released<'_>>> {
        let Some(reserve) = &self.reserve else { return Ok(None) };
        let released = reserve.release().await?;
        self.empty_log().await;
        Ok(Some(released))
    }

    pub async fn restore_reserve(&self, released: Released<'_>) {
        self.empty_log().await;
        drop(released);
    }

    /// Sets aside what there was no room for earlier.
    pub async fn top_up_reserve(&self) {
        if let Some(reserve) = &self.reserve {
            reserve.top_up().await;
        }
    }

    /// Fails while the reserve is released, since that room is not for new rows.
    pub fn check_room(&self) -> io::Result<()> {
        self.reserve.as_ref().map_or(Ok(()), |reserve| reserve.check_in_place())
    }

    async fn empty_log(&self) {
        if let Err(error) = sql!(&self.writer, execute, "PRAGMA wal_checkpoint(TRUNCATE)") {
            tracing::warn!(%error, "the store's log cannot be emptied");
        }
    }
}
