//! A small file system that a test can fill. Mounting it needs root.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    process::Command,
};

use tempfile::TempDir;

use super::{SQLITE, Service, stdout};

pub struct SmallDisk(TempDir);

impl SmallDisk {
    pub fn mount() -> Self {
        let folder = TempDir::new().unwrap();
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", "size=64m", "tmpfs"]).arg(folder.path());
        stdout(mount.output().unwrap());
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn size_of(&self, name: &str) -> u64 {
        fs::metadata(self.path(name)).unwrap().len()
    }

    pub fn serve(&self) -> Service {
        let data = self.path("data");
        Service::with(&[SQLITE, ("WORKERS", "1"), ("DATA_DIR", data.to_str().unwrap())])
    }

    pub fn fill_but_for(&self, bytes: u64) {
        let mut ballast =
            File::options().create(true).append(true).open(self.path("ballast")).unwrap();
        let full = io::copy(&mut io::repeat(1), &mut ballast).unwrap_err();
        assert_eq!(full.kind(), io::ErrorKind::StorageFull);
        ballast.set_len(self.size_of("ballast") - bytes).unwrap();
    }

    pub fn make_room(&self) {
        fs::remove_file(self.path("ballast")).unwrap();
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(self.0.path()).status();
    }
}
