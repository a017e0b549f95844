//! JSON, SDF and MOL2, whose records name their own fields. A first pass collects the names.

mod fields;
mod json;
mod molecules;

use synthscore_chem::diagnostic::InputError;
use synthscore_chem::{mol2, sdf};

use self::fields::{Fields, Keyed, NamedRecords};
use self::json::{JsonLines, JsonList};
use self::molecules::Molecules;
use super::plan::{self, Sample};
use super::source::Source;
use super::{
    FileFormat, INPUT, ReadOptions, Records, Subject, Table, inputs, invalid, mark_kinds, mark_used,
};
use crate::cell::Kind;
use crate::row::Row;

/// Enough to reach the end of the largest V2000 record.
const SNIFFED_LINES: u64 = 3000;

/// Which of these formats the text is in, if any.
pub fn format(source: &Source) -> Result<Option<FileFormat>, InputError> {
    let head = source.lines()?.head()?;
    if json::starts_a_list(&head) {
        return Ok(Some(FileFormat::JsonList));
    }
    if head.lines().any(|line| line.trim() == mol2::START) {
        return Ok(Some(FileFormat::Mol2));
    }
    if sdf::is_molfile(&head) {
        return Ok(Some(FileFormat::Sdf));
    }
    if head.split_whitespace().next() == Some("{") && head.lines().any(|line| line.trim() == "{") {
        return Err(one_object());
    }
    let mut lines = source.lines()?;
    let (mut filled, mut objects, mut has_counts) = (0, 0, false);
    while let Some((number, line)) = lines.next_line()?.filter(|line| line.0 <= SNIFFED_LINES) {
        let line = line.trim();
        let ends_a_structure = line == sdf::END_OF_STRUCTURE;
        if sdf::is_counts_line(line) && number == 4 || has_counts && line == molecules::END {
            return Ok(Some(FileFormat::Sdf));
        }
        has_counts |= sdf::is_counts_line(line) || ends_a_structure;
        filled += usize::from(!line.is_empty());
        let inside = line.strip_prefix('{');
        objects += usize::from(inside.is_some_and(|rest| rest.trim_start().starts_with('"')));
    }
    Ok((objects > 0 && 4 * objects >= filled).then_some(FileFormat::JsonLines))
}

fn one_object() -> InputError {
    invalid(
        "this is one JSON object, and not a list of rows or JSON Lines: \
         from pandas, save it with orient=\"records\"",
    )
}

pub fn open(
    source: &Source,
    format: FileFormat,
    options: &ReadOptions,
) -> Result<Table, InputError> {
    if format == FileFormat::JsonList && !json::lists_objects(&source.lines()?.head()?) {
        return open_unnamed(source, options);
    }
    let structures = !format.is_typed()
        && options.subject == Subject::Smiles
        && options.by.is_none()
        && options.column.as_deref().is_none_or(|column| column == INPUT);
    let records = |fields: Fields, structures| -> Result<_, InputError> {
        let lines = source.lines()?;
        let records: Box<dyn NamedRecords + Send> = match format {
            FileFormat::JsonLines => Box::new(JsonLines(lines)),
            FileFormat::JsonList => Box::new(JsonList::new(lines)),
            _ => Box::new(Molecules::new(lines, format, structures)),
        };
        Ok(Keyed { records, fields })
    };
    let (mut first_pass, mut row) = (records(Fields::default(), false)?, Row::default());
    while first_pass.read(&mut row)? {}
    let fields = first_pass.fields;

    let mut header = Row::default();
    structures
        .then_some(INPUT)
        .into_iter()
        .chain(fields.names())
        .for_each(|n| header.cells.push(n));
    let mut sample = match structures {
        true => Sample::default(),
        false => Sample::read(&mut records(fields.clone(), false)?)?,
    };
    sample.rows.insert(0, header);
    let named = ReadOptions { column: Some(INPUT.into()), identifiers: false, ..options.clone() };
    let plan = inputs::find_with_header(&sample, if structures { &named } else { options });
    if let [_, only] = &sample.rows[..]
        && only.cells.kinds().contains(&Kind::Json)
        && plan.as_ref().is_none_or(|plan| {
            !plan.has_crystals && only.cells.kinds()[plan.inputs[0]] == Kind::Json
        })
    {
        return Err(one_object());
    }
    let Some(plan) = plan else {
        sample.rows.truncate(1);
        return Err(sample.no_input(options));
    };
    let kinds = if format.is_typed() { fields.kinds().to_vec() } else { Vec::new() };
    let used = vec![true; plan.width];
    Ok(Table { format, records: Box::new(records(fields, structures)?), plan, used, kinds })
}

/// A JSON list of inputs, or of rows that are lists themselves.
fn open_unnamed(source: &Source, options: &ReadOptions) -> Result<Table, InputError> {
    let sample = Sample::read(&mut JsonList::new(source.lines()?))?;
    let plan = inputs::find(&sample, options, false).ok_or_else(|| sample.no_input(options))?;
    let data = || -> Result<_, InputError> {
        let mut records = JsonList::new(source.lines()?);
        plan::skip_header(&mut records, plan.header.map(|at| &sample.rows[at]))?;
        Ok(records)
    };
    let (mut used, mut kinds) = (vec![true; plan.width], Vec::new());
    let (mut records, mut row) = (data()?, Row::default());
    while records.next(&mut row)? {
        mark_used(&mut used, &row.cells);
        mark_kinds(&mut kinds, &row.cells);
    }
    Ok(Table { format: FileFormat::JsonList, records: Box::new(data()?), plan, used, kinds })
}
