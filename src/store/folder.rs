//! The files of a SQLite store: who may read them, which process owns them, and their backup.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io,
    path::Path,
};

use anyhow::{Context, bail, ensure};

use super::database::{Pool, SQLITE_FILE, sql};

/// A backup's database has this name until everything else is in place.
const UNFINISHED_BACKUP: &str = "unfinished-backup";
const LOCK_FILE: &str = "jobs.lock";
pub(super) const RESERVE_FILE: &str = "jobs.reserve";

/// Opens a file for writing. A new one is for its owner alone.
pub(super) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).truncate(false).open(path)
}

/// Takes the folder for this process, which holds it until the returned file is closed.
pub(super) fn claim(folder: &Path) -> anyhow::Result<File> {
    ensure!(
        !folder.join(UNFINISHED_BACKUP).try_exists()?,
        "it holds a backup that did not finish; remove it, and back up again"
    );
    // Two processes cannot share one SQLite queue.
    let lock = create_private(&folder.join(LOCK_FILE))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("another synthscore is using it; stop that one, or give another --data-dir")
        }
        locked => locked?,
    }
    // SQLite gives its other files the mode of this one.
    create_private(&folder.join(SQLITE_FILE))?;
    #[cfg(unix)]
    for name in
        [LOCK_FILE, RESERVE_FILE, SQLITE_FILE, "jobs.sqlite-wal", "jobs.sqlite-shm", "models"]
    {
        match make_private(&folder.join(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                tracing::warn!(name, %error, "other users may be able to read a file of the store");
            }
            _ => {}
        }
    }
    Ok(lock)
}

#[cfg(unix)]
fn make_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(path)?.permissions().mode();
    if mode & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700))
}

/// Copies the store in `folder`, as it is at one moment, into the empty folder `target`, and then
/// has `copy_rest` add to it. Until both are done, no service starts on `target`.
pub async fn back_up(
    folder: &Path,
    target: &Path,
    copy_rest: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    ensure!(folder.join(SQLITE_FILE).exists(), "there is no job store in {}", folder.display());
    let draft = target.join(UNFINISHED_BACKUP);
    let copy = create_private(&draft)?;
    sync_folder(target)?;
    let readers = Pool::sqlite_readers(folder);
    let name = draft.to_str().context("the path is not UTF-8")?;
    sql!(&readers, execute, "VACUUM INTO $1", name)?;
    readers.close().await;
    copy.sync_all()?;
    copy_rest()?;
    for entry in fs::read_dir(target)? {
        sync_folder(&entry?.path())?;
    }
    fs::rename(draft, target.join(SQLITE_FILE))?;
    Ok(sync_folder(target)?)
}

/// Makes a folder's list of names survive a power cut. Windows cannot open a folder.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) && path.is_dir() { File::open(path)?.sync_all() } else { Ok(()) }
}
