//! From a file's bytes to its text: gzip, the size limit and the encoding.

use std::fs::File;
use std::io::{self, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use synthscore_chem::diagnostic::InputError;

use super::lines::{CHUNK, Lines};
use super::{invalid, too_large, unreadable};

const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
/// Files that get sent in place of a table, by their first bytes.
const OTHERS: &[(&[u8], &str)] = &[
    (b"\xd0\xcf\x11\xe0", "an .xls workbook, or one with a password"),
    (b"PAR1\x15", "a Parquet file"),
    (b"%PDF", "a PDF"),
    (b"BZh9", "a bzip2 archive"),
    (b"\xfd7zXZ", "an xz archive"),
    (b"\x28\xb5\x2f\xfd", "a zstd archive"),
    (GZIP, "a gzip archive inside another"),
];
/// The detector is slow, so it sees only this much from the first byte that is not ASCII.
const ENCODING_EVIDENCE: usize = 2 * CHUNK;

pub enum Content {
    Text(Source),
    Workbook(File),
}

/// Text that can be read from its start again and again, by one reader at a time.
pub struct Source {
    file: File,
    gzipped: bool,
    encoding: &'static Encoding,
}

impl Source {
    /// Checks the whole of an archive, so that a damaged one gives no rows at all.
    pub fn open(mut file: File, max_bytes: u64) -> Result<Content, InputError> {
        if file.rewind().is_err() {
            file = spool(file, max_bytes)?;
        }
        if file.metadata().map_err(unreadable)?.len() > max_bytes {
            return Err(too_large(max_bytes));
        }
        let gzipped = magic(bytes(&file, false)?).map_err(unreadable)?.starts_with(GZIP);
        if gzipped {
            let mut limited = bytes(&file, true)?.take(max_bytes.saturating_add(1));
            let damaged = |cause| invalid(format!("the gzip file is cut off or damaged: {cause}"));
            if io::copy(&mut limited, &mut io::sink()).map_err(damaged)? > max_bytes {
                return Err(too_large(max_bytes));
            }
        }
        let magic = magic(bytes(&file, gzipped)?).map_err(unreadable)?;
        if magic.starts_with(ZIP) {
            let file = if gzipped { spool(bytes(&file, true)?, max_bytes)? } else { file };
            return Ok(Content::Workbook(file));
        }
        if let Some((_, kind)) = OTHERS.iter().find(|(start, _)| magic.starts_with(start)) {
            return Err(invalid(format!("this is {kind}: save the table as CSV or xlsx")));
        }
        let encoding = guess_encoding(bytes(&file, gzipped)?).map_err(unreadable)?;
        Ok(Content::Text(Self { file, gzipped, encoding }))
    }

    pub fn lines(&self) -> Result<Lines, InputError> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(self.encoding)).bom_override(true);
        let text = decoder.build_with_buffer(bytes(&self.file, self.gzipped)?, vec![0; CHUNK]);
        Ok(Lines::new(Box::new(text.map_err(unreadable)?)))
    }
}

fn bytes(file: &File, gzipped: bool) -> Result<Box<dyn Read + Send>, InputError> {
    let mut file = file.try_clone().map_err(unreadable)?;
    file.rewind().map_err(unreadable)?;
    Ok(if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

fn magic(bytes: impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    bytes.take(8).read_to_end(&mut magic)?;
    Ok(magic)
}

/// Copies a stream to a temporary file, which can seek.
fn spool(bytes: impl Read, max_bytes: u64) -> Result<File, InputError> {
    let mut file = tempfile::tempfile().map_err(unreadable)?;
    io::copy(&mut bytes.take(max_bytes.saturating_add(1)), &mut file).map_err(unreadable)?;
    Ok(file)
}

fn guess_encoding(mut bytes: impl Read) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut chunk, mut evidence) = (vec![0; CHUNK], 0);
    while evidence < ENCODING_EVIDENCE {
        let read = bytes.read(&mut chunk)?;
        // An escape byte would end the detector's quick way through ASCII.
        chunk[..read].iter_mut().for_each(|byte| *byte = if *byte == 0x1b { b' ' } else { *byte });
        if detector.feed(&chunk[..read], read == 0) {
            evidence += read;
        }
        if read == 0 {
            break;
        }
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}
