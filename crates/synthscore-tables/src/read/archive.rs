//! Zip files: a workbook, one zipped table, crystal files, or a document of another kind.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use synthscore_chem::diagnostic::{InputCode, InputError};
use zip::ZipArchive;

use super::crystals::Collection;
use super::shared_file::SharedFile;
use super::{
    FileFormat, ReadOptions, Subject, ambiguous, foreign, invalid, listed, too_large, unreadable,
};

/// Zipped documents, by the start of a part's name.
const DOCUMENTS: &[(&str, &str)] = &[
    ("word/document", "a Word document (docx)"),
    ("ppt/presentation", "a PowerPoint presentation (pptx)"),
    ("xl/workbook.bin", "a binary workbook (xlsb)"),
    ("index/document.iwa", "a Numbers or Pages document"),
];
const ODS: &str = "application/vnd.oasis.opendocument.spreadsheet";
/// The list of a zip file's members is held in memory. This is room for over half a million.
const MAX_DIRECTORY: u64 = 64 << 20;

pub type Archive = ZipArchive<SharedFile>;

pub enum Zipped {
    Crystals(Box<Collection>),
    Workbook(FileFormat),
    /// The one file in the archive, unpacked.
    File(File),
}

pub fn damaged(cause: impl Display) -> InputError {
    invalid(format!("the zip file or workbook is cut off or damaged: {:.200}", cause.to_string()))
}

fn read_directory(file: &File) -> Result<Archive, InputError> {
    let allowance = Arc::new(AtomicU64::new(MAX_DIRECTORY));
    let file = file.try_clone().and_then(|file| SharedFile::new(file, allowance.clone()));
    let archive = ZipArchive::new(file.map_err(unreadable)?);
    if allowance.swap(u64::MAX, Relaxed) == 0 {
        let detail = "the zip file is cut off, or holds too many files: split it";
        return Err(InputError::new(InputCode::FileTooLarge, detail));
    }
    archive.map_err(damaged)
}

/// A member's path, with the slashes of Windows turned round.
pub fn name(archive: &Archive, at: usize) -> String {
    let Ok(entry) = archive.by_index_data(at) else { return String::new() };
    // macOS writes UTF-8 without saying so.
    let name = str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name());
    name.unwrap_or_default().replace('\\', "/")
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Folders, and what macOS, Windows and notebooks add to them.
pub fn is_clutter(path: &str) -> bool {
    path.split('/').any(|part| part == "__MACOSX" || part == ".ipynb_checkpoints")
        || file_name(path).starts_with('.')
        || matches!(file_name(path), "" | "Thumbs.db" | "desktop.ini")
}

pub fn is_about_the_data(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    ["readme", "license", "licence"].iter().any(|start| name.starts_with(start))
}

pub fn open(file: &File, options: &ReadOptions) -> Result<Zipped, InputError> {
    let (mut archive, max_bytes) = (read_directory(file)?, options.max_bytes);
    let names: Vec<_> = (0..archive.len()).map(|at| name(&archive, at)).collect();
    let starts = |name: &String, start: &str| {
        name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
    };
    let has = |start: &str| names.iter().any(|name| starts(name, start));
    if let Some((_, what)) = DOCUMENTS.iter().find(|(part, _)| has(part)) {
        return Err(foreign::refusal(what));
    }
    if has("xl/") || has("[content_types].xml") {
        return Ok(Zipped::Workbook(FileFormat::Xlsx));
    }
    if let Ok(part) = archive.by_name("mimetype") {
        let mut media_type = String::new();
        part.take(100).read_to_string(&mut media_type).map_err(damaged)?;
        return match media_type.starts_with(ODS) {
            true => Ok(Zipped::Workbook(FileFormat::Ods)),
            false if media_type.contains(".text") => Err(foreign::refusal("a text document (odt)")),
            false => Err(foreign::refusal(&format!("a document of the type {media_type}"))),
        };
    }

    if options.subject == Subject::Formula && Collection::is_in(&mut archive) {
        return Ok(Zipped::Crystals(Collection::open(archive, max_bytes)?.into()));
    }
    let mut members: Vec<_> = (0..names.len()).filter(|&at| !is_clutter(&names[at])).collect();
    if members.len() > 1 {
        members.retain(|&at| !is_about_the_data(&names[at]));
    }
    match members[..] {
        [] => Err(invalid("the zip file holds no table")),
        [only] => {
            let member = archive.by_index(only).map_err(unreadable)?;
            Ok(Zipped::File(spool(member, max_bytes, damaged)?))
        }
        _ => Err(ambiguous(format!(
            "the zip file holds more than one file ({}): unpack it, and give the table itself",
            listed(members.iter().map(|&at| names[at].as_str()))
        ))),
    }
}

/// Copies a stream to a temporary file, which can seek.
pub fn spool(
    bytes: impl Read,
    max_bytes: u64,
    failed: impl FnOnce(io::Error) -> InputError,
) -> Result<File, InputError> {
    let mut file = tempfile::tempfile().map_err(unreadable)?;
    let size = io::copy(&mut bytes.take(max_bytes.saturating_add(1)), &mut file).map_err(failed)?;
    if size > max_bytes { Err(too_large(max_bytes)) } else { Ok(file) }
}
