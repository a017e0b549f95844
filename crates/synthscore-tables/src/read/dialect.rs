//! Finds a text table's separator by reading its first rows with each one.

use synthscore_chem::crystal::Format;
use synthscore_chem::diagnostic::InputError;

use super::delimited::{Delimited, Separator, Shape};
use super::plan::{self, Plan, Sample};
use super::source::Source;
use super::{
    FileFormat, ReadOptions, Records, Subject, Table, ambiguous, inputs, mark_used, names,
};
use crate::parse_number;
use crate::row::Row;

const COMMA: Separator = Separator::Byte(b',');
const BAR: Separator = Separator::Byte(b'|');
/// Of two that fit equally well, the earlier is taken: formulas have commas and spaces in them.
const SEPARATORS: [Separator; 6] =
    [Separator::Byte(b'\t'), Separator::Byte(b';'), BAR, Separator::None, COMMA, Separator::Spaces];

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
        let splits = |plan: &Plan| stated.is_some() || splits(separator, &sample, plan, options);
        let plan = inputs::find(&sample, options, separator == Separator::Spaces);
        readings.push(Reading { separator, plan: plan.filter(splits), sample });
    }
    let (separator, sample, plan) = choose(readings, options)?;

    let header = plan.header.map(|at| &sample.rows[at]);
    let first = &header.unwrap_or(&sample.rows[0]).cells;
    let mut later_cells = first.iter().skip(1).filter(|cell| !cell.is_empty()).peekable();
    let spaced = later_cells.peek().is_some() && later_cells.all(|cell| cell.starts_with(' '));

    let shape = Shape { width: plan.width, spaced };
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
    Ok(Table { format, records: Box::new(data()?), plan, used, kinds: Vec::new() })
}

/// Whether the separator stands between columns, and not inside the cells of a list.
fn splits(separator: Separator, sample: &Sample, plan: &Plan, options: &ReadOptions) -> bool {
    let (rows, input) = (&sample.rows[plan.header.map_or(0, |at| at + 1)..], plan.inputs[0]);
    let split_rows = rows.iter().filter(|row| row.cells.len() > 1).count();
    match (separator, options.subject) {
        (Separator::None, _) => true,
        _ if plan.width < 2 => false,
        // `Ca CO3` is one formula, and so is `Chemical formula` one name.
        (Separator::Spaces, Subject::Formula) => {
            let is_id = |at: usize| names::id_order(&plan.names[at]).is_some_and(|order| order < 2);
            let is_apart = |row: &Row| {
                let mut later = row.cells.iter().skip(input + 1);
                later.all(|word| matches!(word, "Y" | "N") || Subject::Formula.evidence(word) == 0)
            };
            plan.header.is_some()
                && plan.evidence > 0
                && 2 * split_rows > rows.len()
                && (0..input).all(is_id)
                && (rows.iter().all(is_apart) || input > 0 || is_id(1))
        }
        (Separator::Spaces, Subject::Smiles) => split_rows > 0,
        // The bars of CXSMILES have a space before them and none after.
        (BAR, Subject::Smiles) if plan.header.is_none() => !rows.iter().any(|row| {
            let (smiles, next) = (row.cells.get(input), row.cells.get(input + 1));
            smiles.ends_with(' ') && !next.starts_with(' ') && row.cells.len() > input + 2
        }),
        _ => true,
    }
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
    let any = |holds: fn(&Plan) -> bool| readings.iter().flat_map(|r| &r.plan).any(holds);
    let by_identifier = !any(|plan| plan.is_sure) && any(|plan| plan.by.is_some());
    // Any other separator takes the lines of a crystal file in a cell for rows.
    let has_crystals = |reading: &Reading| {
        let mut cells = reading.sample.rows.iter().flat_map(|row| row.cells.iter());
        reading.plan.is_some() && cells.any(|cell| Format::of(cell).is_some())
    };
    let any_has_crystals = readings.iter().any(has_crystals);
    for reading in &mut readings {
        let is_wrong = any_has_crystals && !has_crystals(reading);
        reading.plan.take_if(|plan| is_wrong || plan.by.is_some() != by_identifier);
    }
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
    let best =
        headed.or_else(|| plans().rev().max_by_key(|(_, _, plan)| (plan.evidence, plan.rank)));

    let widest = readings.iter().filter(|reading| reading.separator != Separator::Spaces);
    let widest =
        &widest.max_by_key(|reading| reading.sample.width(0)).unwrap_or(&readings[0]).sample;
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
