//! A table of typed values, written in each format without the code under test.

use std::{
    io::{Cursor, Write},
    sync::Arc,
};

use jiff::civil::{Date, DateTime, date};
use parquet::{
    data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type},
    file::writer::{SerializedColumnWriter, SerializedFileWriter},
    schema::parser::parse_message_type,
};
use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    Text(String),
    Integer(i64),
    Number(f64),
    Boolean(bool),
    Date(Date),
    Moment(DateTime),
}

/// The first row is the header.
pub type Table = [Vec<Value>];

pub const UNIX_EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

impl Value {
    pub fn json(&self) -> serde_json::Value {
        match self {
            Self::Empty => json!(null),
            Self::Text(text) => json!(text),
            Self::Integer(integer) => json!(integer),
            Self::Number(number) => json!(number),
            Self::Boolean(flag) => json!(flag),
            Self::Date(day) => json!(day.to_string()),
            Self::Moment(moment) => json!(moment.to_string()),
        }
    }

    pub fn text(&self) -> String {
        match self.json() {
            serde_json::Value::Null => String::new(),
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        }
    }

    /// As a spreadsheet stores it, and whether that stands for a date.
    fn number(&self) -> Option<(f64, bool)> {
        let days =
            |moment| (25_569.0 + UNIX_EPOCH.duration_until(moment).as_secs_f64() / 86_400.0, true);
        match *self {
            Self::Integer(integer) => Some((integer as f64, false)),
            Self::Number(number) => Some((number, false)),
            Self::Date(day) => Some(days(day.into())),
            Self::Moment(moment) => Some(days(moment)),
            _ => None,
        }
    }
}

fn cells(table: &Table) -> impl Iterator<Item = (u16, u16, &Value)> {
    (0..)
        .zip(table)
        .flat_map(|(row, cells)| (0..).zip(cells).map(move |(column, cell)| (row, column, cell)))
}

pub fn csv(table: &Table) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    table.iter().for_each(|row| writer.write_record(row.iter().map(Value::text)).unwrap());
    writer.into_inner().unwrap()
}

fn objects(table: &Table) -> impl Iterator<Item = serde_json::Value> {
    let names = || table[0].iter().map(Value::text);
    table[1..].iter().map(move |row| names().zip(row.iter().map(Value::json)).collect())
}

pub fn json_list(table: &Table) -> Vec<u8> {
    serde_json::to_vec_pretty(&objects(table).collect::<Vec<_>>()).unwrap()
}

pub fn json_lines(table: &Table) -> Vec<u8> {
    objects(table).flat_map(|row| format!("{row}\n").into_bytes()).collect()
}

pub fn xlsx(table: &Table) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    let formats = ["0.0", "dd/mm/yy"].map(|code| Format::new().set_num_format(code));
    for (row, column, value) in cells(table) {
        let row = row.into();
        match (value, value.number()) {
            (_, Some((number, is_date))) => {
                sheet.write_with_format(row, column, number, &formats[usize::from(is_date)])
            }
            (&Value::Boolean(flag), _) => sheet.write(row, column, flag),
            _ => sheet.write(row, column, value.text()),
        }
        .unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

pub fn ods(table: &Table) -> Vec<u8> {
    let cell = |value: &Value| {
        let (kind, attribute) = match value {
            Value::Empty => return "<table:table-cell/>".to_owned(),
            Value::Text(text) => {
                let text = text
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('\n', "</text:p><text:p>");
                return format!(
                    "<table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell>"
                );
            }
            Value::Integer(_) | Value::Number(_) => ("float", "value"),
            Value::Boolean(_) => ("boolean", "boolean-value"),
            Value::Date(_) | Value::Moment(_) => ("date", "date-value"),
        };
        format!(
            "<table:table-cell office:value-type='{kind}' office:{attribute}='{}'/>",
            value.text()
        )
    };
    let row = |row: &Vec<Value>| {
        format!("<table:table-row>{}</table:table-row>", String::from_iter(row.iter().map(cell)))
    };
    let rows: String = table.iter().map(row).collect();
    let content = format!(
        "<office:spreadsheet><table:table table:name='a'>{rows}</table:table></office:spreadsheet>"
    );
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in
        [("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", &content)]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The records of [MS-XLS], in place of those of a workbook that is large enough to hold them.
pub fn xls(table: &Table) -> Vec<u8> {
    let record = |kind: u16, data: &[u8]| {
        [&kind.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat()
    };
    let begin = |kind| record(0x809, &[[0, 6, kind, 0], [0; 4], [0; 4], [0; 4]].concat());
    // The second style has the built-in date format.
    let style =
        |format| record(0xe0, &[[0, 0, format, 0], [0; 4], [0; 4], [0; 4], [0; 4]].concat());
    let mut stream = [begin(5), style(2), style(14)].concat();
    let sheet_start = stream.len() as u8 + 17;
    stream.extend(
        [record(0x85, &[sheet_start, 0, 0, 0, 0, 0, 1, 0, b'a']), record(0x0a, &[]), begin(16)]
            .concat(),
    );
    for (row, column, value) in cells(table) {
        let is_date = value.number().is_some_and(|(_, is_date)| is_date);
        let place = [row, column, is_date.into()].map(u16::to_le_bytes).concat();
        let (kind, data) = match (value, value.number()) {
            (_, Some((number, _))) => (0x203, number.to_le_bytes().to_vec()),
            (&Value::Boolean(flag), _) => (0x205, vec![flag.into(), 0]),
            (Value::Text(text), _) => {
                let units: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                (0x204, [&[(units.len() / 2) as u8, 0, 1], &units[..]].concat())
            }
            _ => continue,
        };
        stream.extend(record(kind, &[place, data].concat()));
    }
    stream.extend(record(0x0a, &[]));
    // That workbook's stream fills the eight sectors after the container's header.
    assert!(stream.len() <= 4096);
    stream.resize(4096, 0);
    let mut file = include_bytes!("../../cases/misread/table.xls").to_vec();
    file[512..512 + 4096].copy_from_slice(&stream);
    file
}

/// Each column has the type of its first value.
pub fn parquet(table: &Table) -> Vec<u8> {
    fn write<T: DataType>(
        writer: &mut SerializedColumnWriter,
        cells: &[&Value],
        of: fn(&Value) -> Option<T::T>,
    ) {
        let levels: Vec<i16> = cells.iter().map(|&cell| of(cell).is_some().into()).collect();
        let values: Vec<_> = cells.iter().copied().filter_map(of).collect();
        writer.typed::<T>().write_batch(&values, Some(&levels), None).unwrap();
    }
    let field = |(name, value): (&Value, &Value)| {
        let (physical, logical) = match value {
            Value::Integer(_) => ("int64", ""),
            Value::Number(_) => ("double", ""),
            Value::Boolean(_) => ("boolean", ""),
            Value::Date(_) => ("int32", "(DATE)"),
            Value::Moment(_) => ("int64", "(TIMESTAMP(MILLIS, false))"),
            _ => ("binary", "(STRING)"),
        };
        format!("optional {physical} {} {logical};", name.text())
    };
    let fields: String = table[0].iter().zip(&table[1]).map(field).collect();
    let schema = parse_message_type(&format!("message table {{ {fields} }}")).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for (at, first) in table[1].iter().enumerate() {
        let (mut writer, cells) = (
            group.next_column().unwrap().unwrap(),
            Vec::from_iter(table[1..].iter().map(|row| &row[at])),
        );
        match first {
            Value::Integer(_) => {
                write::<Int64Type>(&mut writer, &cells, |cell| cell.json().as_i64())
            }
            Value::Number(_) => {
                write::<DoubleType>(&mut writer, &cells, |cell| cell.json().as_f64())
            }
            Value::Boolean(_) => {
                write::<BoolType>(&mut writer, &cells, |cell| cell.json().as_bool())
            }
            Value::Date(_) => write::<Int32Type>(&mut writer, &cells, |cell| {
                Some(cell.number()?.0 as i32 - 25_569)
            }),
            Value::Moment(_) => write::<Int64Type>(&mut writer, &cells, |cell| {
                Some(UNIX_EPOCH.duration_until(cell.text().parse().ok()?).as_millis() as i64)
            }),
            _ => write::<ByteArrayType>(&mut writer, &cells, |cell| {
                Some(cell.json().as_str()?.into())
            }),
        }
        writer.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}
