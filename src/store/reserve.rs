//! Disk space that is set aside, because SQLite must write in order to start and to delete.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use tokio::sync::{Mutex, MutexGuard};

use super::folder::{RESERVE_FILE, create_private};

/// Enough to move the whole write-ahead log into the database, and for a batch of deletions.
const RESERVE_BYTES: u64 = 8 << 20;

pub struct Reserve {
    file: Mutex<File>,
    is_released: AtomicBool,
}

/// While this lives, the reserve's space is free.
pub struct Released<'a>(MutexGuard<'a, File>, &'a AtomicBool);

impl Reserve {
    pub fn empty(folder: &Path) -> io::Result<Self> {
        let file = create_private(&folder.join(RESERVE_FILE))?;
        file.set_len(0)?;
        Ok(Self { file: file.into(), is_released: false.into() })
    }

    pub async fn release(&self) -> io::Result<Released<'_>> {
        let file = self.file.lock().await;
        self.is_released.store(true, Relaxed);
        let released = Released(file, &self.is_released);
        released.0.set_len(0).map(|()| released)
    }

    /// Keeps jobs and uploads from filling the space that was released for something else.
    pub fn check_in_place(&self) -> io::Result<()> {
        if self.is_released.load(Relaxed) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    pub async fn top_up(&self) {
        fill(&mut *self.file.lock().await);
    }
}

impl Drop for Released<'_> {
    fn drop(&mut self) {
        fill(&mut self.0);
        self.1.store(false, Relaxed);
    }
}

/// Takes as much as there is room for.
fn fill(file: &mut File) {
    let missing = file.metadata().map_or(0, |held| RESERVE_BYTES.saturating_sub(held.len()));
    let zeros = vec![0; missing as usize];
    let _ = file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&zeros));
}
