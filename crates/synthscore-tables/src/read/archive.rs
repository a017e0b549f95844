//! Zip files: a workbook, one zipped table, or a document of another kind.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};

use synthscore_chem::diagnostic::InputError;
use zip::ZipArchive;

use super::{FileFormat, ambiguous, foreign, invalid, listed, too_large, unreadable};

/// Zipped documents, by the start of a part's name.
const DOCUMENTS: &[(&str, &str)] = &[
    ("word/document", "a Word document (docx)"),
    ("ppt/presentation", "a PowerPoint presentation (pptx)"),
    ("xl/workbook.bin", "a binary workbook (xlsb)"),
    ("index/document.iwa", "a Numbers or Pages document"),
];
const ODS: &str = "application/vnd.oasis.opendocument.spreadsheet";

pub enum Zipped {
    Workbook(FileFormat),
    /// The one file in the archive, unpacked.
    File(File),
}

pub fn damaged(cause: impl Display) -> InputError {
    invalid(format!("the zip file or workbook is cut off or damaged: {:.200}", cause.to_string()))
}

pub fn open(file: &File, max_bytes: u64) -> Result<Zipped, InputError> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let names: Vec<_> = archive
        .file_names_raw()
        .map(|name| String::from_utf8_lossy(name).replace('\\', "/"))
        .collect();
    let has = |start: &str| names.iter().any(|name| name.to_lowercase().starts_with(start));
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

    // Folders, and what macOS and Windows add to them.
    let is_clutter = |name: &str| {
        let last = name.rsplit('/').next().unwrap_or(name);
        name.starts_with("__MACOSX/")
            || last.is_empty()
            || last.starts_with('.')
            || last == "Thumbs.db"
    };
    let is_about_the_data = |name: &str| {
        let last = name.rsplit('/').next().unwrap_or(name).to_lowercase();
        ["readme", "license", "licence"].iter().any(|start| last.starts_with(start))
    };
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
