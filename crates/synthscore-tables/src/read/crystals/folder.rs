//! Folders and loose crystal files, packed into one zip file.
//!
//! A zip file can be sent to a service, and ten thousand files then need one file handle.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use synthscore_chem::crystal::Format;
use synthscore_chem::diagnostic::InputError;
use zip::write::{FullFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::members::{head, is_ignored, may_be_a_table};
use crate::read::lines::CHUNK;
use crate::read::{invalid, too_large};

struct Packer {
    zip: ZipWriter<StreamWriter<BufWriter<File>>>,
    names: HashSet<String>,
    buffer: Vec<u8>,
    crystal_files: usize,
    bytes: u64,
    max_bytes: u64,
}

/// Packs these files, and the crystal files in and under these folders, in order of name. Each is
/// named by its path from the folder that they all share.
pub fn pack(paths: &[impl AsRef<Path>], max_bytes: u64) -> Result<File, InputError> {
    let failed = |cause: io::Error| invalid(format!("the files cannot be packed: {cause}"));
    let paths = paths.iter().map(|path| {
        let path = path.as_ref();
        let missing = |cause| invalid(format!("cannot read {}: {cause}", path.display()));
        let is_folder = fs::metadata(path).map_err(missing)?.is_dir();
        Ok((std::path::absolute(path).map_err(missing)?, is_folder))
    });
    let paths = paths.collect::<Result<Vec<_>, InputError>>()?;
    let root = shared_folder(&paths);
    let file = BufWriter::with_capacity(4 * CHUNK, tempfile::tempfile().map_err(failed)?);
    let mut packer = Packer {
        zip: ZipWriter::new_stream(file),
        names: HashSet::new(),
        buffer: vec![0; CHUNK],
        crystal_files: 0,
        bytes: 0,
        max_bytes,
    };
    let mut pending: Vec<_> = paths.into_iter().rev().collect();
    while let Some((path, is_folder)) = pending.pop() {
        if is_folder {
            let unlisted = |cause| invalid(format!("cannot read {}: {cause}", path.display()));
            pending.extend(entries(&path).map_err(unlisted)?.into_iter().rev());
        } else {
            let name = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy();
            packer.add(&path, name.replace('\\', "/")).map_err(failed)?;
        }
        if packer.bytes > max_bytes {
            return Err(too_large(max_bytes));
        }
    }
    if packer.crystal_files == 0 {
        return Err(invalid("the folder holds no CIF, POSCAR, XYZ or pymatgen file"));
    }
    let file = packer.zip.finish().map_err(io::Error::from).map_err(failed)?.into_inner();
    let mut file = file.into_inner().map_err(|error| failed(error.into_error()))?;
    file.rewind().map_err(failed)?;
    Ok(file)
}

fn shared_folder(paths: &[(PathBuf, bool)]) -> PathBuf {
    let Some((first, is_folder)) = paths.first() else { return PathBuf::new() };
    let mut folders = first.ancestors().skip(usize::from(!is_folder));
    let shared = folders.find(|folder| paths.iter().all(|(path, _)| path.starts_with(folder)));
    shared.unwrap_or(Path::new("")).to_owned()
}

/// A folder's files and folders. A link to a folder is not followed, since it can lead in a circle.
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, bool)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (kind, path) = (entry.file_type()?, entry.path());
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        // A pipe would never end. A broken link gets its row.
        let is_file = || kind.is_file() || fs::metadata(&path).map_or(true, |to| to.is_file());
        if !is_hidden && (kind.is_dir() || is_file()) {
            entries.push((path, kind.is_dir()));
        }
    }
    entries.sort_unstable_by(|one, other| one.0.as_os_str().cmp(other.0.as_os_str()));
    Ok(entries)
}

impl Packer {
    /// Any other file goes in empty, so that the reader can say that it was left out.
    fn add(&mut self, path: &Path, name: String) -> io::Result<()> {
        if is_ignored(&name) || !self.names.insert(name.clone()) {
            return Ok(());
        }
        let has_structures = |head: String| Format::of(&head).is_some() || may_be_a_table(&head);
        let is_wanted = Format::named(&name).is_some()
            || File::open(path).and_then(head).is_ok_and(has_structures);
        self.crystal_files += usize::from(is_wanted);
        let options = FullFileOptions::default().compression_method(CompressionMethod::Stored);
        let mut file = match is_wanted.then(|| File::open(path)) {
            Some(Ok(file)) => file,
            Some(Err(cause)) => {
                return Ok(self
                    .zip
                    .start_file(name, options.with_file_comment(cause.to_string()))?);
            }
            None => return Ok(self.zip.start_file(name, options)?),
        };
        self.zip.start_file(name, options.large_file(self.max_bytes >= u32::MAX.into()))?;
        while self.bytes <= self.max_bytes {
            let read = file.read(&mut self.buffer)?;
            if read == 0 {
                break;
            }
            self.zip.write_all(&self.buffer[..read])?;
            self.bytes += read as u64;
        }
        Ok(())
    }
}
