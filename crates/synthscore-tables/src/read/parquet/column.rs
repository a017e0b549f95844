//! One column of a Parquet file: its kind, and its values as cells.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::record::Field;
use parquet::record::reader::TreeBuilder;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type, TypePtr};
use serde_json::Value;
use synthscore_chem::diagnostic::InputCode;

use crate::calendar::{self, DAY};
use crate::cell::{Cell, Kind};
use crate::row::Row;

const BATCH_ROWS: usize = 128;
const MAX_DECIMAL_DIGITS: i32 = 38;

/// Adds the column's next cell to a row.
pub type Values = Box<dyn FnMut(&mut Row) -> Result<()> + Send>;

pub struct Column {
    field: TypePtr,
    pub kind: Kind,
    /// For a date or a time, the nanoseconds in each of its units.
    unit: i128,
    /// Its place among the leaves of the schema. The others are assembled by the library, as JSON.
    leaf: Option<usize>,
}

impl Column {
    pub fn all(schema: &SchemaDescriptor) -> Vec<Self> {
        let nested =
            |field: &TypePtr| Self { field: field.clone(), kind: Kind::Json, unit: 1, leaf: None };
        let mut columns: Vec<_> = schema.root_schema().get_fields().iter().map(nested).collect();
        for (at, leaf) in schema.columns().iter().enumerate() {
            let column = &mut columns[schema.get_column_root_idx(at)];
            let is_flat = column.field.is_primitive()
                && column.field.get_basic_info().repetition() != Repetition::REPEATED;
            match leaf.logical_type_ref() {
                _ if !is_flat => {}
                Some(LogicalType::Float16) => column.kind = Kind::Number,
                _ if leaf.type_precision() > MAX_DECIMAL_DIGITS => column.kind = Kind::Text,
                _ => ((column.kind, column.unit), column.leaf) = (kind_of(leaf), Some(at)),
            }
        }
        columns
    }

    pub fn name(&self) -> &str {
        self.field.name()
    }

    pub fn values(&self, group: &dyn RowGroupReader) -> Result<Values> {
        let Some(leaf) = self.leaf else { return self.assembled(group) };
        let (kind, unit, info) = (self.kind, self.unit, self.field.get_basic_info());
        let is_unsigned =
            matches!(info.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let is_string = info.converted_type() != ConvertedType::NONE;
        let whole = move |number: i128| match kind {
            Kind::Decimal(scale) => Some(Cell::new(kind, decimal(number, scale.into()))),
            _ if kind.is_numeric() => {
                Some(Cell::new(kind, itoa::Buffer::new().format(number).to_owned()))
            }
            _ => calendar::cell(kind, number * unit),
        };
        let optional = info.repetition() == Repetition::OPTIONAL;
        Ok(match group.get_column_reader(leaf)? {
            ColumnReader::BoolColumnReader(reader) => {
                flat(reader, optional, |&flag| Some(Cell::boolean(flag)))
            }
            ColumnReader::Int32ColumnReader(reader) => flat(reader, optional, move |&number| {
                whole(if is_unsigned { number.cast_unsigned().into() } else { number.into() })
            }),
            ColumnReader::Int64ColumnReader(reader) => flat(reader, optional, move |&number| {
                whole(if is_unsigned { number.cast_unsigned().into() } else { number.into() })
            }),
            ColumnReader::Int96ColumnReader(reader) => {
                flat(reader, optional, move |moment| whole(moment.to_micros().into()))
            }
            ColumnReader::FloatColumnReader(reader) => {
                flat(reader, optional, move |&number| Some(Cell::float(kind, number)))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                flat(reader, optional, move |&number| Some(Cell::float(kind, number)))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                flat(reader, optional, move |value| Some(of_bytes(value.data(), kind, is_string)))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                flat(reader, optional, move |value| Some(of_bytes(value.data(), kind, false)))
            }
        })
    }

    fn assembled(&self, group: &dyn RowGroupReader) -> Result<Values> {
        let alone =
            Type::group_type_builder("schema").with_fields(vec![self.field.clone()]).build()?;
        let schema = Arc::new(SchemaDescriptor::new(alone.into()));
        let mut records = TreeBuilder::new().with_batch_size(BATCH_ROWS).as_iter(schema, group)?;
        let kind = self.kind;
        Ok(Box::new(move |row| {
            let record = records.next().ok_or_else(too_short)??;
            row.cells.push_cell(
                &match record.get_column_iter().next().map(|field| json(field.1)) {
                    None | Some(Value::Null) => Cell::default(),
                    Some(Value::String(text)) => Cell::new(Kind::Text, text),
                    Some(json) => Cell::new(kind, json.to_string()),
                },
            );
            Ok(())
        }))
    }
}

/// A value inside a list, a map or a struct.
fn json(field: &Field) -> Value {
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.as_str().into(),
        Field::Bytes(bytes) => of_bytes(bytes.data(), Kind::Text, false).text.into(),
        Field::Double(number) => (*number).into(),
        Field::Float(number) => (*number).into(),
        Field::Float16(number) => number.to_f32().into(),
        Field::Group(row) => {
            row.get_column_iter().map(|(name, field)| (name, json(field))).collect()
        }
        Field::ListInternal(list) => list.elements().iter().map(json).collect(),
        Field::MapInternal(map) => {
            let key = |key| match json(key) {
                Value::String(text) => text,
                other => other.to_string(),
            };
            map.entries().iter().map(|(name, field)| (key(name), json(field))).collect()
        }
        Field::Decimal(_) => field.to_string().into(),
        // Booleans and integers are shown as JSON has them, and dates are not.
        _ => field.to_string().parse().unwrap_or_else(|_| field.to_string().into()),
    }
}

fn too_short() -> ParquetError {
    ParquetError::EOF("a column has too few rows".into())
}

/// A leaf's kind, and the nanoseconds in its unit.
fn kind_of(leaf: &ColumnDescriptor) -> (Kind, i128) {
    let nanos_in = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1000,
        TimeUnit::NANOS => 1,
    };
    let timestamp = |utc, unit| (Kind::Timestamp { utc, nanos: unit == 1 }, unit);
    let time = |unit| (Kind::Time { nanos: unit == 1 }, unit);
    let kind = match (leaf.logical_type_ref(), leaf.converted_type(), leaf.physical_type()) {
        (Some(LogicalType::Timestamp(of)), ..) => {
            return timestamp(of.is_adjusted_to_u_t_c, nanos_in(&of.unit));
        }
        (Some(LogicalType::Time(of)), ..) => return time(nanos_in(&of.unit)),
        (_, ConvertedType::TIMESTAMP_MILLIS, _) => return timestamp(true, 1_000_000),
        (_, ConvertedType::TIMESTAMP_MICROS, _) => return timestamp(true, 1000),
        (_, ConvertedType::TIME_MILLIS, _) => return time(1_000_000),
        (_, ConvertedType::TIME_MICROS, _) => return time(1000),
        (_, ConvertedType::DATE, _) => return (Kind::Date, DAY),
        // Spark's timestamps.
        (.., Physical::INT96) => return timestamp(false, 1000),
        (_, ConvertedType::DECIMAL, _) => Kind::Decimal(leaf.type_scale() as u8),
        (_, ConvertedType::UINT_64, _) => Kind::Unsigned,
        (.., Physical::BOOLEAN) => Kind::Boolean,
        (.., Physical::INT32) => Kind::Integer,
        (.., Physical::INT64) => Kind::Long,
        (.., Physical::FLOAT) => Kind::Single,
        (.., Physical::DOUBLE) => Kind::Number,
        (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => Kind::Text,
    };
    (kind, 1)
}

fn flat<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    optional: bool,
    cell: impl Fn(&T::T) -> Option<Cell<'_>> + Send + 'static,
) -> Values {
    // A level of 0 is a null, which has no value.
    let (mut values, mut levels, mut next_row, mut next_value) = (Vec::new(), Vec::new(), 0, 0);
    Box::new(move |row| {
        if next_row == levels.len() {
            values.clear();
            levels.clear();
            let (rows, ..) = reader.read_records(
                BATCH_ROWS,
                optional.then_some(&mut levels),
                None,
                &mut values,
            )?;
            levels.resize(rows, 1);
            (next_row, next_value) = (0, 0);
        }
        let is_null = *levels.get(next_row).ok_or_else(too_short)? == 0;
        let found = match is_null {
            true => Some(Cell::default()),
            false => cell(values.get(next_value).ok_or_else(too_short)?),
        };
        (next_row, next_value) = (next_row + 1, next_value + usize::from(!is_null));
        if found.is_none() {
            row.fail(InputCode::InvalidRow, "a date or time is out of range");
        }
        row.cells.push_cell(&found.unwrap_or_default());
        Ok(())
    })
}

/// Bytes that are not meant as text, and are none, come back in hexadecimal.
fn of_bytes(bytes: &[u8], kind: Kind, is_string: bool) -> Cell<'_> {
    match (kind, str::from_utf8(bytes)) {
        (Kind::Decimal(scale), _) => {
            let sign = if bytes.first().is_some_and(|&first| first >= 0x80) { -1 } else { 0 };
            let number =
                bytes.iter().fold(sign, |number: i128, &byte| number << 8 | i128::from(byte));
            Cell::new(kind, decimal(number, scale.into()))
        }
        (_, Ok(text)) => Cell::new(kind, text),
        _ if is_string => Cell::new(kind, String::from_utf8_lossy(bytes)),
        _ => Cell::new(kind, hex::encode(bytes)),
    }
}

fn decimal(unscaled: i128, scale: usize) -> String {
    let mut digits = format!("{:01$}", unscaled.unsigned_abs(), scale + 1);
    if scale > 0 {
        digits.insert(digits.len() - scale, '.');
    }
    if unscaled < 0 { format!("-{digits}") } else { digits }
}
