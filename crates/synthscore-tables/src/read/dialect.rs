//! Finds a text table's separator by reading its first rows with each one.

use synthscore_chem::diagnostic::InputError;

use super::delimited::{Delimited, Separator, Shape};
use super::plan::{self, Plan, Sample};
use super::source::Source;
use super::{FileFormat, ReadOptions, Records, Subject, Table, ambiguous, invalid, mark_used};
use crate::parse_number;
use crate::row::Row;

const COMMA: Separator = Separator::Byte(b',');
/// Of two that fit equally well, the earlier is taken: formulas have commas and spaces in them.
const SEPARATORS: [Separator; 6] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::None,
    COMMA,
    Separator::Spaces,
];

struct Reading {
    separator: Separator,
    sample: Sample,
    plan: Option<Plan>,
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Table, InputError> {
    let stated = stated_separator(source)?;
    let records = |separator| -> Result<_, InputError> {
        let mut lines = source.lines()?;
        if stated.is_some() {
            lines.next_line()?;
        }
        Ok(Delimited::new(lines, separator))
    };
    let mut readings = Vec::new();
    for &separator in stated.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref) {
        let sample = Sample::read(&mut records(separator)?)?;
        let splits =
            |plan: &Plan| plan.width > 1 || separator == Separator::None || stated.is_some();
        let plan = Plan::find(&sample, options, separator == Separator::Spaces);
        readings.push(Reading { separator, plan: plan.filter(splits), sample });
    }
    let (separator, sample, plan) = choose(readings, options)?;

    let header = plan.header.map(|at| &sample.rows[at]);
    let first = &header.unwrap_or(&sample.rows[0]).cells;
    let mut later_cells = first.iter().skip(1).filter(|cell| !cell.is_empty()).peekable();
    let spaced = later_cells.peek().is_some() && later_cells.all(|cell| cell.starts_with(' '));

    let shape =
        Shape { width: plan.width, input: plan.inputs[0], subject: options.subject, spaced };
    let data = || -> Result<_, InputError> {
        let mut records = records(separator)?;
        plan::skip_header(&mut records, header)?;
        Ok(records.with_shape(shape))
    };

    let mut used = vec![false; plan.width];
    sample.rows[plan.header.unwrap_or(0)..].iter().for_each(|row| mark_used(&mut used, &row.cells));
    if used[..plan.width].contains(&false) {
        // A spreadsheet adds a column to every row for one note far down.
        let (mut records, mut row) = (data()?, Row::default());
        while used[..plan.width].contains(&false) && records.next(&mut row)? {
            mark_used(&mut used, &row.cells);
        }
    }
    used.truncate(plan.width);
    let format = match separator {
        Separator::Byte(_) => FileFormat::Delimited,
        Separator::Spaces | Separator::None => FileFormat::List,
    };
    Ok(Table { format, records: Box::new(data()?), plan, used })
}

/// The separator that a first line such as `sep=;` gives to Excel.
fn stated_separator(source: &Source) -> Result<Option<Separator>, InputError> {
    let mut lines = source.lines()?;
    let first = lines.next_line()?.map_or("", |(_, line)| line.trim_matches('"'));
    Ok(match first.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', byte, ..] if byte.is_ascii() => {
            Some(Separator::Byte(*byte))
        }
        _ => None,
    })
}

fn choose(
    mut readings: Vec<Reading>,
    options: &ReadOptions,
) -> Result<(Separator, Sample, Plan), InputError> {
    let plans =
        || readings.iter().enumerate().filter_map(|(at, r)| Some((at, r, r.plan.as_ref()?)));
    let evidence_of = |separator| {
        plans().find(|(_, reading, _)| reading.separator == separator).map_or(0, |r| r.2.evidence)
    };
    let most = plans().map(|(_, _, plan)| plan.evidence).max().unwrap_or(0);
    let whole = evidence_of(Separator::None);
    // A header shows the separator even where some rows would read better with another.
    let headed = plans().filter(|(_, reading, plan)| {
        matches!(reading.separator, Separator::Byte(_))
            && plan.header.is_some()
            && 2 * plan.evidence >= most
    });
    let headed = headed.rev().max_by_key(|(_, _, plan)| (plan.evidence, plan.rank, plan.width));
    // The first word of `Sr4 Ti4 O12` is a formula too.
    let others = plans().filter(|(_, reading, plan)| {
        (reading.separator, options.subject) != (Separator::Spaces, Subject::Formula)
            || plan.header.is_some()
            || plan.evidence > 2 * whole
    });
    let best =
        headed.or_else(|| others.rev().max_by_key(|(_, _, plan)| (plan.evidence, plan.rank)));

    let widest = readings.iter().filter(|reading| reading.separator != Separator::Spaces);
    let widest =
        &widest.max_by_key(|reading| reading.sample.width(0)).unwrap_or(&readings[0]).sample;
    if most == 0 && widest.rows.iter().any(|row| row.cells.iter().any(|cell| cell.contains('\0'))) {
        return Err(invalid(
            "this is not text, or is UTF-16 with no byte-order mark: save it as UTF-8",
        ));
    }
    let is_table = |plan: &Plan| most > 0 || plan.header.is_some() || widest.width(0) == 1;
    let Some((at, reading, plan)) = best.filter(|(_, _, plan)| is_table(plan)) else {
        return Err(widest.no_input(options));
    };
    if reading.separator == Separator::None && plan.header.is_none() {
        let numbered = plans().any(|(_, reading, plan)| {
            let ends_in_number =
                |row: &&Row| row.cells.len() == 2 && parse_number(&row.cells[1]).is_some();
            reading.separator == COMMA
                && plan.evidence == whole
                && 2 * reading.sample.rows.iter().filter(ends_in_number).count()
                    > reading.sample.rows.len()
        });
        if numbered {
            let detail = "the commas could be decimal commas or separate columns: add a header";
            return Err(ambiguous(detail));
        }
    }
    let Reading { separator, sample, plan } = readings.swap_remove(at);
    let plan = plan.ok_or_else(|| sample.no_input(options))?;
    Ok((separator, sample, plan))
}
