//! A sheet's rows in a temporary file: CSV, with each row's number, error and kinds before its cells.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Take};
use std::ops::Range;

use synthscore_chem::diagnostic::{InputCode, InputError};

use crate::cell::Kind;
use crate::read::{Records, unreadable};
use crate::row::Row;

/// What a workbook can hold. Each is written as the digit of its place here.
const KINDS: [Kind; 9] = [
    Kind::Text,
    Kind::Empty,
    Kind::Integer,
    Kind::Number,
    Kind::Boolean,
    Kind::Date,
    Kind::LOCAL_TIMESTAMP,
    Kind::Time { nanos: false },
    Kind::Duration,
];

pub struct Spool {
    writer: csv::Writer<File>,
    record: csv::ByteRecord,
    kinds: Vec<u8>,
}

impl Spool {
    pub fn new() -> Result<Self, InputError> {
        let file = tempfile::tempfile().map_err(unreadable)?;
        let writer =
            csv::WriterBuilder::new().flexible(true).buffer_capacity(64 << 10).from_writer(file);
        Ok(Self { writer, record: csv::ByteRecord::new(), kinds: Vec::new() })
    }

    pub fn push(&mut self, row: &Row) -> Result<(), InputError> {
        let digit = |kind| b'0' + KINDS.iter().position(|known| known == kind).unwrap_or(0) as u8;
        self.kinds.clear();
        self.kinds.extend(row.cells.kinds().iter().map(digit));
        self.record.clear();
        self.record.push_field(itoa::Buffer::new().format(row.line).as_bytes());
        self.record.push_field(row.error.as_ref().map_or(b"", |error| error.detail.as_bytes()));
        self.record.push_field(&self.kinds);
        self.record.extend(row.cells.iter());
        self.writer.write_byte_record(&self.record).map_err(unreadable)
    }

    /// The number of bytes so far.
    pub fn position(&mut self) -> Result<u64, InputError> {
        self.writer
            .flush()
            .and_then(|()| self.writer.get_ref().stream_position())
            .map_err(unreadable)
    }

    /// The rows between two positions, for one reader at a time, once all have been pushed.
    pub fn rows(&self, between: Range<u64>) -> Result<Spooled, InputError> {
        let mut file = self.writer.get_ref().try_clone().map_err(unreadable)?;
        file.seek(SeekFrom::Start(between.start)).map_err(unreadable)?;
        let rows = file.take(between.end - between.start);
        let reader = csv::ReaderBuilder::new().flexible(true).has_headers(false).from_reader(rows);
        Ok(Spooled { reader, record: csv::StringRecord::new() })
    }
}

pub struct Spooled {
    reader: csv::Reader<Take<File>>,
    record: csv::StringRecord,
}

impl Records for Spooled {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        if !self.reader.read_record(&mut self.record).map_err(unreadable)? {
            return Ok(false);
        }
        let (line, error, kinds) = (&self.record[0], &self.record[1], &self.record[2]);
        row.start(line.parse().map_err(unreadable)?);
        row.error = (!error.is_empty()).then(|| InputError::new(InputCode::InvalidRow, error));
        for (digit, text) in kinds.bytes().zip(self.record.iter().skip(3)) {
            row.cells.push_as(KINDS[usize::from(digit - b'0')], text);
        }
        Ok(true)
    }
}
