//! Turns a submission, JSON or tables, into options and chunks of input. Synchronous.

mod chunker;
mod shape;

use std::{
    cell::Cell,
    fs::File,
    io::{self, BufReader, Read},
};

pub use chunker::Chunker;
use serde_json::value::RawValue;
pub use shape::InputShape;
use synthscore_core::scoring::tables::Tables;
pub use synthscore_core::scoring::tables::{TableOptions, Upload, unique_names};

use synthscore_chem::diagnostic::InputError;

use synthscore_core::scoring::{item::Item, request::Fields};

use super::{JobError, job::SourceFile};
use crate::settings::Settings;

/// A request's body, complete and on disk.
pub enum Submission {
    Json(File),
    /// The options are a JSON object.
    Tables {
        uploads: Vec<Upload>,
        options: Option<File>,
    },
}

impl Submission {
    /// Feeds every row to `chunker`. `interpret` gets the other fields as soon as they are known.
    pub fn read<T>(
        self,
        chunker: &mut Chunker,
        settings: &Settings,
        interpret: impl FnOnce(Fields) -> Result<T, InputError>,
    ) -> Result<(T, Vec<SourceFile>), JobError> {
        let list = chunker.list;
        match self {
            Self::Json(file) => {
                let allowance = Cell::new(settings.max_batch_bytes);
                let body = BufReader::with_capacity(
                    1 << 16,
                    Rationed { body: text(file), allowance: &allowance },
                );
                let json = serde_json::Deserializer::from_reader(body);
                let fields = Fields::read(json, Some(list.key()), |element: Box<RawValue>| {
                    allowance.set(settings.max_batch_bytes);
                    chunker.push(Item::from_json(&element, list))
                })?;
                Ok((interpret(fields)?, Vec::new()))
            }
            Self::Tables { uploads, options } => {
                let mut fields = read_options(options)?;
                let table_options = fields.take()?;
                let request = interpret(fields)?;
                let tables = Tables::open(uploads, list, &table_options, settings.max_job_bytes)?;
                chunker.shape.columns = Some(tables.columns.clone());
                chunker.shape.kinds = tables.kinds.clone();
                let (files, warnings) = tables.read(|item| chunker.push(item))?;
                chunker.shape.warnings.extend(warnings);
                Ok((request, files))
            }
        }
    }
}

/// The fields of a JSON object. A missing or blank file has none.
pub fn read_options(file: Option<File>) -> Result<Fields, JobError> {
    let mut json = Vec::new();
    file.map(|file| text(file).read_to_end(&mut json)).transpose()?;
    Ok(if json.trim_ascii().is_empty() { Fields::default() } else { Fields::parse(&json)? })
}

fn text(file: File) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

/// Stops one huge value from filling memory: the allowance is renewed at each element of the list.
struct Rationed<'a, R> {
    body: R,
    allowance: &'a Cell<usize>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.body.read(buffer)?;
        let left = self.allowance.get().checked_sub(read);
        let too_large = || io::Error::other("one item, or the options, exceed max_batch_bytes");
        self.allowance.set(left.ok_or_else(too_large)?);
        Ok(read)
    }
}
