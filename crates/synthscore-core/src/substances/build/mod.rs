//! Making the index from a table of CAS numbers, structures and names.
//!
//! `source` reads and cleans the table, `record` works out what each structure is, and `names`
//! decides what each name means.

mod names;
mod record;
mod source;

use std::io::Read;

use rayon::prelude::*;

use self::record::Record;
use super::{
    file::{Columns, Strings, StructureEntry, flag},
    index::is_listed,
    text::compress,
};

const CREDIT: &str = "CAS numbers, structures and names from PubChem, and listings from the TSCA, \
    EINECS and DSL inventories, through the chemicals package 1.5.2 by Caleb Bell and contributors \
    (MIT). Laboratory abbreviations and some cage precursors are this project's own, model-written.";

/// The bytes of the index, from a CSV file with the columns `cas`, `smiles`, `listed` and `names`.
pub fn build(table: impl Read) -> anyhow::Result<Vec<u8>> {
    let mut records: Vec<_> = source::read(table)?.into_par_iter().map(Record::new).collect();
    let names = names::entries(&mut records);
    let structures = structures(&mut records);

    let lines = records.iter().map(|record| match &record.title {
        Some(title) => format!("{} {title}\n", record.row.smiles),
        None => format!("{}\n", record.row.smiles),
    });
    let (text, codes) = compress(lines.collect::<String>().into_bytes());
    let texts = Strings::joined(text.split(|&byte| byte == b'\n').take(records.len()));
    let codes = Strings::joined(codes.iter().map(Vec::as_slice));
    let columns = Columns {
        credit: CREDIT.as_bytes(),
        cas: &column(&records, |record| record.row.cas.0.to_le_bytes()),
        flags: &column(&records, |record| record.flags),
        texts: Strings { ends: &texts.0, bytes: &texts.1 },
        codes: Strings { ends: &codes.0, bytes: &codes.1 },
        names: &column(&names, |name| name.0.packed().to_le_bytes()),
        targets: &column(&names, |name| name.1.packed(name.2).to_le_bytes()),
        neighbours: &column(&structures, |structure| structure.0.to_le_bytes()),
        structures: &column(&structures, |structure| structure.1.packed()),
    };
    Ok(columns.write())
}

fn column<R, T>(rows: &[R], cell: impl Fn(&R) -> T) -> Vec<T> {
    rows.iter().map(cell).collect()
}

/// An entry for each distinct structure, after its neighbour hash. Marks the listed records.
fn structures(records: &mut [Record]) -> Vec<(u32, StructureEntry)> {
    let keys = records.iter().zip(0..).filter_map(|(record, at)| Some((record.structure?, at)));
    let mut keys: Vec<(_, u32)> = keys.collect();
    keys.sort_unstable();
    let mut all = Vec::new();
    for isomers in keys.chunk_by(|a, b| a.0.skeleton == b.0.skeleton) {
        let (neighbours, constitution) = isomers[0].0.skeleton;
        let entries = isomers.chunk_by(|a, b| a.0.stereo == b.0.stereo).map(|equal| {
            let equal: Vec<_> = equal.iter().map(|&(_, at)| (&records[at as usize], at)).collect();
            StructureEntry {
                constitution,
                stereo: equal[0].0.structure.map_or(0, |structure| structure.stereo),
                listed: equal.iter().any(|(record, _)| record.row.listed),
                substance: namer(&equal),
            }
        });
        let entries: Vec<_> = entries.collect();
        for (_, at) in isomers.iter().filter(|key| is_listed(&entries, key.0.stereo)) {
            records[*at as usize].flags |= flag::LISTED;
        }
        all.extend(entries.into_iter().map(|entry| (neighbours, entry)));
    }
    all
}

/// Of the records of one structure, the one whose name and number that structure may have.
fn namer(equal: &[(&Record, u32)]) -> Option<u32> {
    let mut fit: Vec<_> = equal.iter().filter(|(record, _)| record.is_its_structure()).collect();
    let is_any_listed = fit.iter().any(|(record, _)| record.row.listed);
    fit.retain(|(record, _)| record.row.listed == is_any_listed);
    // Xylitol and ribitol are both here without their stereochemistry.
    let is_unsure = fit.len() > 1 && fit[0].0.has(flag::UNSPECIFIED);
    fit.first().filter(|_| !is_unsure).map(|record| record.1)
}
