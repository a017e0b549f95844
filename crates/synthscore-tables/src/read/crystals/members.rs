//! Which files of a folder or an archive are worth reading.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use synthscore_chem::crystal::Format;

use crate::read::archive::{file_name, is_about_the_data, is_clutter};
use crate::read::lines::CHUNK;
use crate::read::source::GZIP;

/// VASP's other files. Several start with a copy of the structure.
const VASP: &[&str] = &[
    "AECCAR", "CHG", "DOSCAR", "EIGENVAL", "ELFCAR", "IBZKPT", "INCAR", "KPOINTS", "LOCPOT",
    "OSZICAR", "OUTCAR", "PARCHG", "PCDAT", "POTCAR", "PROCAR", "REPORT", "WAVECAR", "WAVEDER",
    "XDATCAR", "vasprun", "vaspout",
];

/// Whether a file is passed over without a word.
pub fn is_ignored(path: &str) -> bool {
    let is_vasp = || VASP.iter().any(|start| file_name(path).starts_with(start));
    is_clutter(path) || Format::named(path).is_none() && (is_about_the_data(path) || is_vasp())
}

/// A file's bytes, unpacked if it is gzipped.
pub fn unpacked<'a>(bytes: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut bytes = BufReader::new(bytes);
    Ok(match bytes.fill_buf()?.starts_with(GZIP) {
        true => Box::new(MultiGzDecoder::new(bytes)),
        false => Box::new(bytes),
    })
}

/// Only a crystal file's remarks can be anything but ASCII, so their encoding is not guessed.
pub fn decoded(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        text => {
            let bytes = text.map_or_else(|error| error.into_bytes(), String::into_bytes);
            encoding_rs::UTF_8.decode(&bytes).0.into_owned()
        }
    }
}

pub fn head(bytes: impl Read) -> io::Result<String> {
    let mut head = Vec::new();
    unpacked(bytes)?.take(CHUNK as u64).read_to_end(&mut head)?;
    Ok(decoded(head))
}

/// Whether text that is no crystal file could be a table with a column of CIF text.
pub fn may_be_a_table(head: &str) -> bool {
    head.contains("_atom_site") && head.contains("data_")
}
