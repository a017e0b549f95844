//! Workbooks: chooses the sheet, and copies its rows to a temporary file.
//!
//! That pass finds each column's kinds, and frees the rows from a reader that borrows its workbook.

mod biff;
mod ods;
mod scripts;
mod sheet;
mod spool;
mod xls;
mod xlsx;

use std::fs::File;
use std::io::BufReader;

use calamine::{Ods, Reader, Xls, Xlsx};
use synthscore_chem::diagnostic::InputError;

use self::sheet::Book;
use self::spool::Spool;
use super::names::{self, Rank};
use super::plan::{self, Plan, Sample};
use super::{
    FileFormat, Identifier, ReadOptions, Table, ambiguous, inputs, invalid, listed, mark_kinds,
    mark_used,
};
use crate::row::Row;

pub(super) fn open(
    format: FileFormat,
    file: File,
    options: &ReadOptions,
) -> Result<Table, InputError> {
    let mut book: Box<dyn Book> = match format {
        FileFormat::Xls => Box::new(xls::open(file, options.max_bytes)?),
        FileFormat::Ods => Box::new(ods::open(file, options.max_bytes)?),
        _ => Box::new(xlsx::open(file, options.max_bytes)?),
    };
    let (name, sample, plan) = choose_sheet(&mut *book, options)?;

    let mut sheet = book.rows(&name)?;
    let header = plan.header.map(|at| &sample.rows[at]);
    plan::skip_header(&mut *sheet, header)?;
    let (mut used, mut kinds) = (vec![false; plan.width], Vec::new());
    header.into_iter().for_each(|header| mark_used(&mut used, &header.cells));

    let (mut spool, mut row) = (Spool::new()?, Row::default());
    while sheet.next(&mut row)? {
        mark_used(&mut used, &row.cells);
        mark_kinds(&mut kinds, &row.cells);
        spool.push(&row)?;
    }
    let end = spool.position()?;
    Ok(Table { format, records: Box::new(spool.rows(0..end)?), plan, used, kinds })
}

/// Every sheet of a workbook, hidden ones too. Any other file has none.
pub fn sheet_names(file: &File) -> Vec<String> {
    let file = || BufReader::new(file);
    (Xlsx::new(file()).map(|book| book.sheet_names()).ok())
        .or_else(|| Xls::new(file()).map(|book| book.sheet_names()).ok())
        .or_else(|| Ods::new(file()).map(|book| book.sheet_names()).ok())
        .unwrap_or_default()
}

fn choose_sheet(
    book: &mut dyn Book,
    options: &ReadOptions,
) -> Result<(String, Sample, Plan), InputError> {
    let sheets = book.sheets();
    let all = sheets.iter().map(|sheet| sheet.name.as_str());
    let names: Vec<String> = match &options.sheet {
        Some(wanted) => {
            let name = names::position(all.clone(), wanted).and_then(|at| all.clone().nth(at));
            let missing =
                || invalid(format!("there is no sheet '{wanted:.80}' among {}", listed(all)));
            vec![name.ok_or_else(missing)?.to_owned()]
        }
        None => {
            sheets.iter().filter(|sheet| sheet.is_visible).map(|sheet| sheet.name.clone()).collect()
        }
    };
    let (mut best, mut rivals, mut fullest) = (None, Vec::new(), Sample::default());
    for name in names {
        let sample = Sample::read(&mut *book.rows(&name)?)?;
        let Some(plan) = inputs::find(&sample, options, false) else {
            fullest = if sample.rows.len() > fullest.rows.len() { sample } else { fullest };
            continue;
        };
        // A sheet of notes may mention a compound, and a template has a header but no rows.
        let is_named = plan.rank > Rank::Vague;
        let is_filled = plan.evidence > if is_named { 0 } else { sample.rows.len() };
        // Any sheet of notes is a list of names, and a stock list yields to a sheet of structures.
        let form = match plan.by {
            None => 2,
            Some(_) => u8::from(plan.header.is_some() || plan.by == Some(Identifier::Cas)),
        };
        let fit = (
            is_filled,
            if is_filled { form } else { 0 },
            is_filled || is_named,
            is_filled || plan.evidence > 0,
        );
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
        Some(((_, _, false, false), (_, sample, _)))
            if rivals.len() > 1 || !fullest.rows.is_empty() =>
        {
            Err(if fullest.rows.is_empty() { sample } else { fullest }.no_input(options))
        }
        Some((_, (.., plan))) if rivals.len() > 1 => {
            let detail = format!(
                "more than one sheet holds {} ({}): name one with the `sheet` option",
                plan.by.map_or(options.subject.plural(), Identifier::plural),
                listed(rivals.iter().map(String::as_str)),
            );
            Err(ambiguous(detail))
        }
        Some((_, found)) => Ok(found),
        None => Err(fullest.no_input(options)),
    }
}
