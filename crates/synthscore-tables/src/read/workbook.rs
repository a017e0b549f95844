//! xlsx workbooks. calamine's reader borrows its workbook, so a sheet goes through a temporary file.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};

use calamine::{Reader, SheetType, SheetVisible, Xlsx, XlsxCellReader};
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::names::{self, Rank};
use super::plan::{self, Plan, Sample};
use super::{
    FileFormat, MAX_COLUMNS, MAX_LINE, ReadOptions, Records, Table, ambiguous, display, invalid,
    listed, mark_used, too_large, too_long, too_wide, unreadable,
};
use crate::row::Row;

/// The parts that calamine holds in memory, and the most bytes of each.
const HELD_PARTS: &[(&str, u64)] = &[
    ("sharedstrings.xml", 192 << 20),
    ("styles.xml", 16 << 20),
    ("workbook.xml", 16 << 20),
    (".rels", 16 << 20),
];

type Workbook = Xlsx<BufReader<File>>;

pub fn open(file: File, options: &ReadOptions) -> Result<Table, InputError> {
    check_expansion(&file, options.max_bytes)?;
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(not_a_workbook)?;
    let (name, sample, plan) = choose_sheet(&mut workbook, options)?;

    let mut sheet = Sheet::new(&mut workbook, &name, options.max_bytes)?;
    let header = plan.header.map(|at| &sample.rows[at]);
    plan::skip_header(&mut sheet, header)?;
    let mut used = vec![false; plan.width];
    header.into_iter().for_each(|header| mark_used(&mut used, &header.cells));

    let file = tempfile::tempfile().map_err(unreadable)?;
    let (mut spool, mut row) =
        (csv::WriterBuilder::new().flexible(true).from_writer(file), Row::default());
    while sheet.next(&mut row)? {
        mark_used(&mut used, &row.cells);
        spool.write_field(itoa::Buffer::new().format(row.line)).map_err(unreadable)?;
        spool.write_record(row.cells.iter()).map_err(unreadable)?;
    }
    let mut file = spool.into_inner().map_err(unreadable)?;
    file.rewind().map_err(unreadable)?;
    let reader = csv::ReaderBuilder::new().flexible(true).has_headers(false).from_reader(file);
    let records = Box::new(Spooled { reader, record: csv::StringRecord::new() });
    Ok(Table { format: FileFormat::Xlsx, records, plan, used })
}

fn not_a_workbook(cause: impl std::fmt::Display) -> InputError {
    invalid(format!("this zip file is cut off, or is no xlsx workbook: {:.200}", cause.to_string()))
}

/// Inflates every part before calamine does, since the sizes that a zip file states may be false.
fn check_expansion(file: &File, max_bytes: u64) -> Result<(), InputError> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(not_a_workbook)?;
    if archive.decompressed_size().is_some_and(|stated| stated > max_bytes.into()) {
        return Err(too_large(max_bytes));
    }
    let mut left = max_bytes;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(not_a_workbook)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let held = HELD_PARTS.iter().find(|(held, _)| name.ends_with(held));
        let limit = held.map_or(left, |&(_, limit)| limit.min(left));
        let mut part = BufReader::with_capacity(64 << 10, part.take(limit.saturating_add(1)));
        let (mut size, mut since_tag) = (0, 0);
        while let bytes @ [_, ..] = part.fill_buf().map_err(not_a_workbook)? {
            let length = bytes.len();
            since_tag = memchr::memrchr(b'<', bytes).map_or(since_tag + length, |at| length - at);
            if since_tag > MAX_LINE && (name.ends_with(".xml") || held.is_some()) {
                return Err(too_long("a cell"));
            }
            size += length as u64;
            part.consume(length);
        }
        if size > limit && limit < left {
            let detail =
                format!("the workbook's {name:.80} is over {} MB: save it as CSV", limit >> 20);
            return Err(InputError::new(InputCode::FileTooLarge, detail));
        }
        left = left.checked_sub(size).ok_or_else(|| too_large(max_bytes))?;
    }
    Ok(())
}

fn choose_sheet(
    workbook: &mut Workbook,
    options: &ReadOptions,
) -> Result<(String, Sample, Plan), InputError> {
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let all = sheets.clone().map(|sheet| sheet.name.as_str());
    let names: Vec<String> = match &options.sheet {
        Some(wanted) => {
            let name = names::position(all.clone(), wanted).and_then(|at| all.clone().nth(at));
            let missing =
                || invalid(format!("there is no sheet '{wanted:.80}' among {}", listed(all)));
            vec![name.ok_or_else(missing)?.to_owned()]
        }
        None => (sheets.filter(|sheet| sheet.visible == SheetVisible::Visible))
            .map(|sheet| sheet.name.clone())
            .collect(),
    };
    let (mut best, mut rivals, mut fullest) = (None, Vec::new(), Sample::default());
    for name in names {
        let sample = Sample::read(&mut Sheet::new(workbook, &name, options.max_bytes)?)?;
        let Some(plan) = Plan::find(&sample, options, false) else {
            fullest = if sample.rows.len() > fullest.rows.len() { sample } else { fullest };
            continue;
        };
        // A sheet of notes may mention a compound, and a template has a header but no rows.
        let is_named = plan.rank > Rank::Vague;
        let is_filled = plan.evidence > if is_named { 0 } else { sample.rows.len() };
        let fit = (is_filled, is_filled || is_named, is_filled || plan.evidence > 0);
        match &best {
            Some((best_fit, _)) if fit < *best_fit => {}
            Some((best_fit, _)) if fit == *best_fit => rivals.push(name),
            _ => {
                rivals = vec![name.clone()];
                best = Some((fit, (name, sample, plan)));
            }
        }
    }
    match best {
        Some(((_, false, false), (_, sample, _)))
            if rivals.len() > 1 || !fullest.rows.is_empty() =>
        {
            Err(if fullest.rows.is_empty() { sample } else { fullest }.no_input(options))
        }
        Some(_) if rivals.len() > 1 => {
            let detail = format!(
                "more than one sheet holds {} ({}): name one with the `sheet` option",
                options.subject.plural(),
                listed(rivals.iter().map(String::as_str)),
            );
            Err(ambiguous(detail))
        }
        Some((_, found)) => Ok(found),
        None => Err(fullest.no_input(options)),
    }
}

/// A sheet's rows. Only cells with a value count, whatever size the sheet says it has.
struct Sheet<'a> {
    cells: XlsxCellReader<'a, BufReader<File>>,
    /// The first cell of the next row: its row, its column and its text.
    next: Option<(u32, u32, String)>,
    /// One shared string can fill any number of cells, so their text is counted too.
    max_bytes: u64,
    bytes: u64,
}

impl<'a> Sheet<'a> {
    fn new(workbook: &'a mut Workbook, name: &str, max_bytes: u64) -> Result<Self, InputError> {
        let cells = workbook.worksheet_cells_reader(name).map_err(not_a_workbook)?;
        let mut sheet = Self { cells, next: None, max_bytes, bytes: 0 };
        sheet.advance()?;
        Ok(sheet)
    }

    fn advance(&mut self) -> Result<(), InputError> {
        while let Some((cell, style)) =
            self.cells.next_cell_with_style_id().map_err(not_a_workbook)?
        {
            let format =
                self.cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let (text, (row, column)) =
                (display::text(cell.get_value(), format), cell.get_position());
            if !text.is_empty() {
                self.next = Some((row, column, text));
                break;
            }
        }
        Ok(())
    }
}

impl Records for Sheet<'_> {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let Some((number, ..)) = self.next else { return Ok(false) };
        row.start(u64::from(number) + 1);
        while let Some((_, column, text)) = self.next.take_if(|cell| cell.0 == number) {
            if column as usize >= MAX_COLUMNS {
                return Err(too_wide());
            }
            if (column as usize) < row.cells.len() {
                return Err(not_a_workbook(format!(
                    "the cells of row {} are out of order",
                    row.line
                )));
            }
            row.cells.resize(column as usize);
            row.cells.push(&text);
            if row.cells.bytes() > MAX_LINE {
                return Err(too_long(&format!("row {}", row.line)));
            }
            self.advance()?;
        }
        self.bytes += row.cells.bytes() as u64;
        if self.bytes > self.max_bytes { Err(too_large(self.max_bytes)) } else { Ok(true) }
    }
}

/// Rows as CSV, each after its number.
struct Spooled {
    reader: csv::Reader<File>,
    record: csv::StringRecord,
}

impl Records for Spooled {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        let found = self.reader.read_record(&mut self.record).map_err(unreadable)?;
        let mut cells = self.record.iter();
        row.start(cells.next().and_then(|line| line.parse().ok()).unwrap_or(0));
        cells.for_each(|cell| row.cells.push(cell));
        Ok(found)
    }
}
