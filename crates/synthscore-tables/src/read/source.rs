//! From a file's bytes to what it holds: archives, the size limit and the encoding of text.

use std::fs::File;
use std::io::{self, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use synthscore_chem::diagnostic::InputError;

use super::archive::{self, Zipped};
use super::crystals::Collection;
use super::lines::{CHUNK, Lines};
use super::{FileFormat, ReadOptions, foreign, invalid, too_large, unreadable};

pub const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
const EMPTY_ZIP: &[u8] = b"PK\x05\x06";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
const PARQUET: &[u8] = b"PAR1";
/// Enough for a gzipped zip file that holds a workbook.
const MAX_NESTING: usize = 3;
/// The detector is slow, so it sees only this much from the first byte that is not ASCII.
const ENCODING_EVIDENCE: usize = 2 * CHUNK;

pub enum Content {
    Text(Source),
    Workbook(FileFormat, File),
    Parquet(File),
    Crystals(Box<Collection>),
}

/// Text that can be read from its start again and again, by one reader at a time.
pub struct Source {
    file: File,
    gzipped: bool,
    encoding: &'static Encoding,
}

impl Source {
    /// Checks the whole of an archive, so that a damaged one gives no rows at all.
    pub fn open(mut file: File, options: &ReadOptions) -> Result<Content, InputError> {
        let max_bytes = options.max_bytes;
        if file.rewind().is_err() {
            file = archive::spool(file, max_bytes, unreadable)?;
        }
        if file.metadata().map_err(unreadable)?.len() > max_bytes {
            return Err(too_large(max_bytes));
        }
        let damaged = |cause| invalid(format!("the gzip file is cut off or damaged: {cause}"));
        for _ in 0..MAX_NESTING {
            let gzipped = head(bytes(&file, false)?).map_err(unreadable)?.starts_with(GZIP);
            let head = head(bytes(&file, gzipped)?).map_err(damaged)?;
            foreign::check_bytes(&head)?;
            let starts = |signature| head.starts_with(signature);
            // A CSV file can start with these letters too, but has no control character after them.
            let is_parquet = starts(PARQUET) && head.get(4).is_some_and(|&byte| byte < b' ');
            if !is_parquet && ![GZIP, ZIP, EMPTY_ZIP, COMPOUND_FILE].into_iter().any(starts) {
                if gzipped {
                    let mut limited = bytes(&file, true)?.take(max_bytes.saturating_add(1));
                    if io::copy(&mut limited, &mut io::sink()).map_err(damaged)? > max_bytes {
                        return Err(too_large(max_bytes));
                    }
                }
                let encoding = guess_encoding(bytes(&file, gzipped)?).map_err(unreadable)?;
                return Ok(Content::Text(Self { file, gzipped, encoding }));
            }
            if gzipped {
                file = archive::spool(bytes(&file, true)?, max_bytes, damaged)?;
            } else if is_parquet {
                return Ok(Content::Parquet(file));
            } else if starts(COMPOUND_FILE) {
                return Ok(Content::Workbook(FileFormat::Xls, file));
            } else {
                match archive::open(&file, options)? {
                    Zipped::Crystals(collection) => return Ok(Content::Crystals(collection)),
                    Zipped::Workbook(format) => return Ok(Content::Workbook(format, file)),
                    Zipped::File(member) => file = member,
                }
            }
        }
        Err(foreign::refusal("an archive inside other archives"))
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

fn head(bytes: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    bytes.take(512).read_to_end(&mut head)?;
    Ok(head)
}

fn guess_encoding(mut bytes: impl Read) -> io::Result<&'static Encoding> {
    let mut evidence = Vec::new();
    while evidence.is_ascii() {
        evidence.clear();
        if bytes.by_ref().take(CHUNK as u64).read_to_end(&mut evidence)? == 0 {
            return Ok(UTF_8);
        }
    }
    let is_all = bytes.take(ENCODING_EVIDENCE as u64).read_to_end(&mut evidence)? == 0;
    let (mut valid, mut invalid) = (0, 0);
    for chunk in evidence.utf8_chunks() {
        valid += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    // One stray byte rules UTF-8 out for the detector, which would then garble all the rest.
    if valid >= invalid {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&evidence, is_all);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // Western text all but never spells UTF-8 by chance.
    Ok(if guess == WINDOWS_1252 && 10 * valid >= invalid { UTF_8 } else { guess })
}
