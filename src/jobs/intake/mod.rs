//! Turns a submission, JSON or tables, into options and chunks of input. Synchronous.

mod tables;

use std::{
    cell::Cell,
    fs::File,
    io::{self, BufReader, Read},
};

use serde::Deserialize;
use serde_json::value::RawValue;
use tables::Tables;
pub use tables::{TableOptions, Upload, unique_names};

use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::{item::Item, request::Fields};

use super::{
    JobError,
    job::{JobKind, SourceFile},
    lines::Lines,
    spec::{BulkOptions, InputShape, JobOptions, Keep},
    webhook::Notification,
};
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

/// Numbers rows, holds them to the limit, and hands them on a chunk at a time.
pub struct Chunker<'a> {
    kind: JobKind,
    max_rows: u64,
    lines: Lines,
    shape: InputShape,
    sink: &'a mut dyn FnMut(&InputShape, Lines) -> Result<(), JobError>,
}

impl<'a> Chunker<'a> {
    pub fn new(
        kind: JobKind,
        settings: &Settings,
        sink: &'a mut dyn FnMut(&InputShape, Lines) -> Result<(), JobError>,
    ) -> Self {
        let max_rows =
            if kind == JobKind::Cages { settings.max_cages } else { settings.max_job_rows };
        Self { kind, max_rows, lines: Lines::default(), shape: InputShape::default(), sink }
    }

    pub fn push(&mut self, item: Item) -> Result<(), JobError> {
        self.shape.rows += 1;
        if self.shape.rows > self.max_rows {
            let detail = format!("A job of this kind takes up to {} rows.", self.max_rows);
            return Err(InputError::new(InputCode::TooManyRows, detail).into());
        }
        self.shape.has_ids |= item.id.is_some();
        self.lines.push(&Item { row: Some(self.shape.rows), ..item });
        // A few hundredths of a second of work, so that jobs take turns and stop promptly.
        // The first are smaller, so that a short job still spreads over the workers.
        let rows = if self.kind == JobKind::Compositions { 8192 } else { 4096 };
        let rows = if self.shape.chunks < 16 { rows / 4 } else { rows };
        if self.lines.is_full(rows) { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), JobError> {
        (self.sink)(&self.shape, std::mem::take(&mut self.lines))?;
        self.shape.chunks += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Result<InputShape, JobError> {
        if self.shape.rows == 0 {
            return Err(InputError::new(InputCode::EmptyInput, "The input has no rows.").into());
        }
        if self.lines.rows() > 0 {
            self.flush()?;
        }
        Ok(self.shape)
    }
}

/// All of a submission but its rows.
pub(super) struct Request {
    pub options: JobOptions,
    pub webhook: Option<String>,
}

impl Submission {
    /// Feeds every row to `chunker`. `check` sees the options as soon as they are known.
    pub(super) fn read(
        self,
        chunker: &mut Chunker,
        settings: &Settings,
        mut check: impl FnMut(&Request) -> Result<(), InputError>,
    ) -> Result<(Request, Vec<SourceFile>), JobError> {
        let kind = chunker.kind;
        self.read_with(chunker, settings, |fields| {
            let request = request(kind, fields)?;
            check(&request).map(|()| request)
        })
    }

    /// Feeds every row to `chunker`. `interpret` gets the other fields as soon as they are known.
    pub fn read_with<T>(
        self,
        chunker: &mut Chunker,
        settings: &Settings,
        interpret: impl FnOnce(Fields) -> Result<T, InputError>,
    ) -> Result<(T, Vec<SourceFile>), JobError> {
        let kind = chunker.kind;
        match self {
            Self::Json(file) => {
                let allowance = Cell::new(settings.max_batch_bytes);
                let body = BufReader::with_capacity(
                    1 << 16,
                    Rationed { body: text(file), allowance: &allowance },
                );
                let json = serde_json::Deserializer::from_reader(body);
                let fields =
                    Fields::read(json, Some(kind.list().key()), |element: Box<RawValue>| {
                        allowance.set(settings.max_batch_bytes);
                        chunker.push(Item::from_json(&element, kind.list()))
                    })?;
                Ok((interpret(fields)?, Vec::new()))
            }
            Self::Tables { uploads, options } => {
                let mut fields = read_options(options)?;
                let table_options = fields.take()?;
                let request = interpret(fields)?;
                let tables = Tables::open(uploads, kind, &table_options, settings.max_job_bytes)?;
                Ok((request, tables.feed(chunker)?))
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

fn request(kind: JobKind, mut fields: Fields) -> Result<Request, InputError> {
    #[derive(Deserialize)]
    struct Filters {
        keep: Option<Keep>,
    }
    let mut bulk = || {
        Ok::<_, InputError>(BulkOptions {
            score: fields.take()?,
            keep: fields.take::<Filters>()?.keep,
        })
    };
    let options = match kind {
        JobKind::Compositions => JobOptions::Compositions(bulk()?),
        JobKind::Smiles => JobOptions::Smiles(bulk()?),
        JobKind::Screening => JobOptions::Screening(fields.take()?),
        JobKind::Cages => JobOptions::Cages(fields.take()?),
    };
    fields.finish().map(|Notification { webhook }| Request { options, webhook })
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
