//! Listings that are worked out from a job's results as they are read: the order list of some of
//! its cages, and the weigh-out.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use synthscore_cage::Topology;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::screening::{
    Base, Portion, ScreeningSummary, WeighOut, check_millimoles, weigh_out,
};

use super::{
    JobError,
    job::Job,
    lines::Lines,
    results::{Columns, columns},
};

/// The rows of the `order` list that the `results` need, counted again over those results.
pub fn order_of(
    results: impl Iterator<Item = Result<Lines, JobError>>,
    order: impl Iterator<Item = Result<Lines, JobError>>,
) -> Result<Lines, JobError> {
    #[derive(Deserialize)]
    struct Pair {
        rank: u64,
        amine: Precursor,
        aldehyde: Precursor,
    }
    #[derive(Deserialize)]
    struct Precursor {
        smiles: String,
    }
    // Each precursor's place in the list, number of pairs and best rank.
    let mut needed = HashMap::<String, (usize, u64, u64)>::new();
    for lines in results {
        for Pair { rank, amine, aldehyde } in lines?.parse()? {
            for side in [amine, aldehyde] {
                let new = (needed.len(), 0, rank);
                let (_, pairs, best_rank) = needed.entry(side.smiles).or_insert(new);
                (*pairs, *best_rank) = (*pairs + 1, rank.min(*best_rank));
            }
        }
    }
    let mut kept = BTreeMap::new();
    for lines in order {
        for line in lines?.iter() {
            let Precursor { smiles } = serde_json::from_str(line)?;
            let Some((place, pairs, best_rank)) = needed.remove(&smiles) else { continue };
            let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_str(line)?;
            let (pairs, best_rank) = (to_raw_value(&pairs)?, to_raw_value(&best_rank)?);
            fields.extend([("pairs", &*pairs), ("best_rank", &*best_rank)]);
            kept.insert(place, serde_json::to_string(&fields)?);
        }
    }
    let mut lines = Lines::default();
    kept.values().for_each(|row| lines.push_line(row));
    Ok(lines)
}

#[derive(Clone, Copy)]
pub struct Weighing {
    millimoles: f64,
    /// That of a pair whose cage is not built.
    topology: Option<Topology>,
}

impl Weighing {
    pub fn new(job: &Job, millimoles: f64) -> Result<Self, InputError> {
        check_millimoles(millimoles)?;
        let summary = job.summary::<ScreeningSummary>();
        let detail = "Release 0.1.0 did not record which precursors are salts, so this screening \
                      has no weigh-out. Submit it again.";
        let topology = summary.map(|it| it.topology.ok_or_else(|| InputError::option(detail)));
        Ok(Self { millimoles, topology: topology.transpose()? })
    }

    pub fn of(self, results: &Lines) -> Result<Lines, JobError> {
        let mut lines = Lines::default();
        for row in results.iter() {
            weigh_out(row, self.topology, self.millimoles)?.inspect(|row| lines.push(row));
        }
        Ok(lines)
    }

    pub fn columns() -> Columns {
        let mut table = Columns::new(&[]);
        columns!(table, WeighOut: rank, cage_formula, topology as Text, cage_mmol, cage_mg);
        columns!(table, WeighOut.amine => Portion: ids as List, name, cas, smiles, mass, mmol, mg);
        columns!(table, WeighOut.aldehyde => Portion: ids as List, name, cas, smiles, mass, mmol, mg);
        columns!(table, WeighOut.base => Base: name, mmol, mg);
        columns!(table, WeighOut: warnings);
        table
    }
}
