//! Parquet files, read a few rows of each column at a time.

mod column;
mod pages;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use synthscore_chem::diagnostic::InputError;

use self::column::{Column, Values};
use self::pages::{Budget, Group};
use super::plan::Sample;
use super::{
    FileFormat, MAX_COLUMNS, MAX_LINE, ReadOptions, Records, Table, inputs, invalid, too_large,
    too_large_to_hold, too_long, too_wide,
};
use crate::row::Row;

const MAX_FOOTER: u64 = 64 << 20;

fn damaged(cause: ParquetError) -> InputError {
    if let ParquetError::External(cause) = &cause
        && let Some(past_a_limit) = cause.downcast_ref::<InputError>()
    {
        return past_a_limit.clone();
    }
    invalid(format!("the Parquet file is cut off or cannot be read: {:.200}", cause.to_string()))
}

/// The library panics on some damage, and on types that it does not know.
fn guarded<T>(read: impl FnOnce() -> Result<T, InputError>) -> Result<T, InputError> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| {
        Err(invalid("the Parquet file is damaged, or has a type that is not read"))
    })
}

pub fn open(file: File, options: &ReadOptions) -> Result<Table, InputError> {
    let end = file.get_bytes(file.len().saturating_sub(8), 8).map_err(damaged)?;
    if let [a, b, c, d, b'P', b'A', b'R', b'1'] = end[..]
        && u64::from(u32::from_le_bytes([a, b, c, d])) > MAX_FOOTER
    {
        return Err(too_large_to_hold("the Parquet file's footer", MAX_FOOTER));
    }
    let (metadata, columns) = guarded(|| {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged)?;
        let columns = Column::all(metadata.file_metadata().schema_descr());
        Ok((Arc::new(metadata), Arc::<[_]>::from(columns)))
    })?;
    if columns.len() > MAX_COLUMNS {
        return Err(too_wide());
    }
    let file = Arc::new(file);
    let rows = || Rows {
        metadata: metadata.clone(),
        budget: Budget::new(options.max_bytes).into(),
        file: file.clone(),
        columns: columns.clone(),
        groups: 0..metadata.num_row_groups(),
        values: Vec::new(),
        left: 0,
        number: 0,
        bytes: 0,
        max_bytes: options.max_bytes,
    };
    let (mut sample, mut header) = (Sample::read(&mut rows())?, Row::default());
    columns.iter().for_each(|column| header.cells.push(column.name()));
    sample.rows.insert(0, header);
    let Some(plan) = inputs::find_with_header(&sample, options) else {
        sample.rows.truncate(1);
        return Err(sample.no_input(options));
    };
    let kinds = columns.iter().map(|column| column.kind.into()).collect();
    let used = vec![true; plan.width];
    Ok(Table { format: FileFormat::Parquet, records: Box::new(rows()), plan, used, kinds })
}

struct Rows {
    file: Arc<File>,
    metadata: Arc<ParquetMetaData>,
    budget: Arc<Budget>,
    columns: Arc<[Column]>,
    /// The row groups still to come.
    groups: std::ops::Range<usize>,
    /// The columns of the open row group, and how many rows it has left.
    values: Vec<Values>,
    left: i64,
    number: u64,
    /// One entry of a dictionary can fill any number of cells, so their text is counted too.
    bytes: u64,
    max_bytes: u64,
}

impl Rows {
    fn read(&mut self, row: &mut Row) -> Result<bool, InputError> {
        while self.left <= 0 {
            let Some(number) = self.groups.next() else { return Ok(false) };
            self.values.clear();
            let metadata = self.metadata.row_group(number);
            let group = Group { file: &self.file, metadata, budget: &self.budget };
            let values = self.columns.iter().map(|column| column.values(&group));
            self.values = values.collect::<Result<_, _>>().map_err(damaged)?;
            self.left = metadata.num_rows();
        }
        (self.left, self.number) = (self.left - 1, self.number + 1);
        row.start(self.number);
        for push_next in &mut self.values {
            push_next(row).map_err(damaged)?;
            if row.cells.bytes() > MAX_LINE {
                return Err(too_long(&format!("row {}", self.number)));
            }
        }
        self.bytes += row.cells.bytes().max(1) as u64;
        if self.bytes > self.max_bytes { Err(too_large(self.max_bytes)) } else { Ok(true) }
    }
}

impl Records for Rows {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        guarded(|| self.read(row))
    }
}
