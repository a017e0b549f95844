//! Parquet, with nullable columns and Snappy.

use std::io::{self, Write};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::{Cell, Column, Kind};

/// About how much is held before it is written as a row group.
const GROUP_BYTES: usize = 16 << 20;

enum Values {
    /// The cells' bytes in a row, and where each ends.
    Text(Vec<u8>, Vec<usize>),
    Number(Vec<f64>),
    Integer(Vec<i64>),
    Boolean(Vec<bool>),
}

struct Buffer {
    values: Values,
    /// 1 for each row with a value, and 0 for a null.
    levels: Vec<i16>,
}

pub struct Encoder<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    kinds: Vec<Kind>,
    buffers: Vec<Buffer>,
    bytes: usize,
}

impl<W: Write + Send> Encoder<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<Self> {
        let field = |column: &Column| {
            let (physical, logical) = match column.kind {
                Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
                Kind::Number => (Physical::DOUBLE, None),
                Kind::Integer => (Physical::INT64, None),
                Kind::Boolean => (Physical::BOOLEAN, None),
            };
            let field =
                Type::primitive_type_builder(&column.name, physical).with_logical_type(logical);
            field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
        };
        let fields = columns.iter().map(field).collect::<Result<_, _>>()?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false);
        let writer = SerializedFileWriter::new(out, schema.into(), properties.build().into())?;
        let kinds: Vec<_> = columns.iter().map(|column| column.kind).collect();
        Ok(Self { writer, buffers: kinds.iter().map(Buffer::new).collect(), kinds, bytes: 0 })
    }

    pub fn write_row(&mut self, cells: &[Cell]) -> io::Result<()> {
        for (buffer, cell) in self.buffers.iter_mut().zip(cells) {
            match (&mut buffer.values, cell) {
                (_, Cell::Empty) => {}
                (Values::Text(bytes, ends), Cell::Text(text)) => {
                    bytes.extend_from_slice(text.as_bytes());
                    ends.push(bytes.len());
                    self.bytes += text.len();
                }
                (Values::Number(numbers), Cell::Number(number)) => numbers.push(*number),
                (Values::Integer(integers), Cell::Integer(integer)) => integers.push(*integer),
                (Values::Boolean(flags), Cell::Boolean(flag)) => flags.push(*flag),
                _ => return Err(io::Error::other(format!("{cell:?} is not of its column's kind"))),
            }
            buffer.levels.push((!matches!(cell, Cell::Empty)).into());
        }
        self.bytes += 10 * cells.len();
        if self.bytes >= GROUP_BYTES { self.write_group() } else { Ok(()) }
    }

    fn write_group(&mut self) -> io::Result<()> {
        let mut group = self.writer.next_row_group()?;
        for (buffer, kind) in self.buffers.iter_mut().zip(&self.kinds) {
            let column =
                group.next_column()?.ok_or_else(|| io::Error::other("a column is missing"))?;
            std::mem::replace(buffer, Buffer::new(kind)).write(column)?;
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
    fn new(kind: &Kind) -> Self {
        let values = match kind {
            Kind::Text => Values::Text(Vec::new(), Vec::new()),
            Kind::Number => Values::Number(Vec::new()),
            Kind::Integer => Values::Integer(Vec::new()),
            Kind::Boolean => Values::Boolean(Vec::new()),
        };
        Self { values, levels: Vec::new() }
    }

    fn write(self, mut column: SerializedColumnWriter) -> parquet::errors::Result<()> {
        let levels = Some(&self.levels[..]);
        match self.values {
            Values::Text(bytes, ends) => {
                let (bytes, mut start) = (Bytes::from(bytes), 0);
                let cell =
                    |end| ByteArray::from(bytes.slice(std::mem::replace(&mut start, end)..end));
                let cells: Vec<_> = ends.into_iter().map(cell).collect();
                column.typed::<ByteArrayType>().write_batch(&cells, levels, None)
            }
            Values::Number(cells) => column.typed::<DoubleType>().write_batch(&cells, levels, None),
            Values::Integer(cells) => column.typed::<Int64Type>().write_batch(&cells, levels, None),
            Values::Boolean(cells) => column.typed::<BoolType>().write_batch(&cells, levels, None),
        }?;
        column.close()
    }
}
