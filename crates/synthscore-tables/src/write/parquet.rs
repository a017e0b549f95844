//! Parquet, with nullable columns and Snappy.

use std::io::{self, Write};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArray,
    FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{ColumnPath, Type};

use super::Column;
use crate::calendar::{self, DAY};
use crate::cell::{Cell, Kind};

/// About how much is held before it is written as a row group.
const GROUP_BYTES: usize = 16 << 20;
/// Text is handed to the library in batches that stay in the cache.
const BATCH_ROWS: usize = 1024;
/// What sixteen bytes hold.
const DECIMAL_DIGITS: i32 = 38;

enum Values {
    /// The cells' bytes in a row, and where each ends.
    Text(Vec<u8>, Vec<u32>),
    Boolean(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Decimal(Vec<FixedLenByteArray>),
}

struct Buffer {
    kind: Kind,
    values: Values,
    /// 1 for each row with a value, and 0 for a null.
    levels: Vec<i16>,
}

pub struct Encoder<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    buffers: Vec<Buffer>,
    bytes: usize,
}

fn types(kind: Kind) -> (Physical, Option<LogicalType>) {
    let unit = |nanos| if nanos { TimeUnit::NANOS } else { TimeUnit::MICROS };
    match kind {
        Kind::Boolean => (Physical::BOOLEAN, None),
        Kind::Integer | Kind::Long => (Physical::INT64, None),
        Kind::Unsigned => (Physical::INT64, Some(LogicalType::integer(64, false))),
        Kind::Number => (Physical::DOUBLE, None),
        Kind::Single => (Physical::FLOAT, None),
        Kind::Decimal(scale) => (
            Physical::FIXED_LEN_BYTE_ARRAY,
            Some(LogicalType::decimal(scale.into(), DECIMAL_DIGITS)),
        ),
        Kind::Date => (Physical::INT32, Some(LogicalType::Date)),
        Kind::Timestamp { utc, nanos } => {
            (Physical::INT64, Some(LogicalType::timestamp(utc, unit(nanos))))
        }
        Kind::Time { nanos } => (Physical::INT64, Some(LogicalType::time(false, unit(nanos)))),
        Kind::Empty | Kind::Text | Kind::Json | Kind::Duration => {
            (Physical::BYTE_ARRAY, Some(LogicalType::String))
        }
    }
}

impl<W: Write + Send> Encoder<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<Self> {
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false);
        let mut fields = Vec::new();
        for Column { name, kind } in columns {
            let (physical, logical) = types(*kind);
            let mut field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
            if let Kind::Decimal(scale) = *kind {
                field =
                    field.with_length(16).with_precision(DECIMAL_DIGITS).with_scale(scale.into());
            }
            fields.push(Arc::new(field.with_repetition(Repetition::OPTIONAL).build()?));
            // Unsorted text has no use for its least and greatest value.
            if physical == Physical::BYTE_ARRAY {
                let path = ColumnPath::new(vec![name.clone()]);
                properties =
                    properties.set_column_statistics_enabled(path, EnabledStatistics::None);
            }
        }
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        let writer = SerializedFileWriter::new(out, schema.into(), properties.build().into())?;
        let buffers = columns.iter().map(|column| Buffer::new(column.kind)).collect();
        Ok(Self { writer, buffers, bytes: 0 })
    }

    pub fn write_row(&mut self, cells: &[Cell]) -> io::Result<()> {
        for (buffer, cell) in self.buffers.iter_mut().zip(cells) {
            let misfit = || io::Error::other(format!("{cell:?} is not of its column's kind"));
            buffer.push(cell).ok_or_else(misfit)?;
            self.bytes += cell.text.len() + 6;
        }
        if self.bytes >= GROUP_BYTES { self.write_group() } else { Ok(()) }
    }

    fn write_group(&mut self) -> io::Result<()> {
        let mut group = self.writer.next_row_group()?;
        for buffer in &mut self.buffers {
            let column =
                group.next_column()?.ok_or_else(|| io::Error::other("a column is missing"))?;
            buffer.write(column)?;
        }
        group.close()?;
        self.bytes = 0;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.bytes > 0 {
            self.write_group()?;
        }
        self.writer.into_inner()?.flush()
    }
}

impl Buffer {
    fn new(kind: Kind) -> Self {
        let values = match types(kind).0 {
            Physical::BOOLEAN => Values::Boolean(Vec::new()),
            Physical::INT32 => Values::Int32(Vec::new()),
            Physical::INT64 => Values::Int64(Vec::new()),
            Physical::FLOAT => Values::Float(Vec::new()),
            Physical::DOUBLE => Values::Double(Vec::new()),
            Physical::FIXED_LEN_BYTE_ARRAY => Values::Decimal(Vec::new()),
            _ => Values::Text(Vec::new(), Vec::new()),
        };
        Self { kind, values, levels: Vec::new() }
    }

    #[inline(always)]
    fn push(&mut self, cell: &Cell) -> Option<()> {
        let (text, kind) = (&*cell.text, self.kind);
        let is_null = text.is_empty() && (cell.kind, kind) != (Kind::Text, Kind::Text);
        self.levels.push((!is_null).into());
        match &mut self.values {
            _ if is_null => {}
            Values::Text(bytes, ends) => {
                bytes.extend_from_slice(text.as_bytes());
                ends.push(bytes.len().try_into().ok()?);
            }
            Values::Boolean(flags) => flags.push(text.parse().ok()?),
            Values::Int32(days) => days.push((calendar::nanos(kind, text)? / DAY) as i32),
            Values::Int64(integers) => integers.push(match kind {
                Kind::Timestamp { nanos, .. } | Kind::Time { nanos } => {
                    (calendar::nanos(kind, text)? / if nanos { 1 } else { 1000 }).try_into().ok()?
                }
                Kind::Unsigned => text.parse::<u64>().ok()?.cast_signed(),
                _ => text.parse().ok()?,
            }),
            Values::Float(numbers) => numbers.push(text.parse().ok()?),
            Values::Double(numbers) => numbers.push(text.parse().ok()?),
            Values::Decimal(numbers) => {
                let unscaled: i128 = text.replace('.', "").parse().ok()?;
                numbers.push(unscaled.to_be_bytes().to_vec().into());
            }
        }
        Some(())
    }

    /// Leaves the buffer empty, with its memory for the next group.
    fn write(&mut self, mut column: SerializedColumnWriter) -> parquet::errors::Result<()> {
        let levels = &self.levels[..];
        match &mut self.values {
            Values::Text(text, ends) => {
                let (bytes, mut ends, mut start) =
                    (Bytes::from(std::mem::take(text)), ends.drain(..), 0);
                let mut cell = |end: u32| {
                    ByteArray::from(
                        bytes.slice(std::mem::replace(&mut start, end) as usize..end as usize),
                    )
                };
                let mut cells = Vec::new();
                for levels in self.levels.chunks(BATCH_ROWS) {
                    let filled = levels.iter().filter(|&&level| level == 1).count();
                    cells.clear();
                    cells.extend(ends.by_ref().take(filled).map(&mut cell));
                    column.typed::<ByteArrayType>().write_batch(&cells, Some(levels), None)?;
                }
                drop(cells);
                *text = bytes.into();
                text.clear();
            }
            Values::Boolean(cells) => drain::<BoolType>(cells, levels, &mut column)?,
            Values::Int32(cells) => drain::<Int32Type>(cells, levels, &mut column)?,
            Values::Int64(cells) => drain::<Int64Type>(cells, levels, &mut column)?,
            Values::Float(cells) => drain::<FloatType>(cells, levels, &mut column)?,
            Values::Double(cells) => drain::<DoubleType>(cells, levels, &mut column)?,
            Values::Decimal(cells) => drain::<FixedLenByteArrayType>(cells, levels, &mut column)?,
        }
        self.levels.clear();
        column.close()
    }
}

fn drain<T: DataType>(
    cells: &mut Vec<T::T>,
    levels: &[i16],
    column: &mut SerializedColumnWriter,
) -> parquet::errors::Result<()> {
    column.typed::<T>().write_batch(cells, Some(levels), None)?;
    cells.clear();
    Ok(())
}
