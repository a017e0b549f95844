//! A whole screening in one call, in memory.

use rayon::prelude::*;
use synthscore_cage::{CageError, CageReport};
use synthscore_chem::diagnostic::{InputError, Warning};

use super::{
    Bottles, Candidates, Found, Pick, Pool, Rows, Screening, ScreeningSummary, Target, Trial,
    joined, to_json,
};
use crate::scoring::{
    cage::{self, CagePair},
    cage_row::CageOrError,
    item::Item,
};

/// The rows that are assessed between two looks at whether to go on.
const ROWS_AT_ONCE: usize = 4096;

/// Each row is a JSON object, as in a job's listings. Only a cage's `structure` differs: it is the
/// molfile itself.
pub struct Screened {
    pub results: Vec<String>,
    pub precursors: Vec<String>,
    pub order: Vec<String>,
    /// Every cage that a goal built.
    pub tried: Vec<String>,
    pub summary: ScreeningSummary,
    pub warnings: Vec<Warning>,
}

type KeepGoing<'a> = &'a (dyn Fn() -> bool + Sync);

fn check(keep_going: KeepGoing) -> Result<(), CageError> {
    if keep_going() { Ok(()) } else { Err(CageError::Stopped) }
}

impl Screening<'_> {
    /// Gives up soon after `keep_going` says no. Any thread may ask it.
    pub fn run(&self, items: &[Item], keep_going: KeepGoing) -> Result<Screened, CageError> {
        let (mut report, mut candidates) = (Vec::new(), Candidates::default());
        for items in items.chunks(ROWS_AT_ONCE) {
            check(keep_going)?;
            let numbered = items
                .iter()
                .zip(report.len() as u64 + 1..)
                .map(|(item, row)| Item { row: Some(row), ..item.clone() });
            for (line, candidate) in self.assess_all(&numbered.collect::<Vec<_>>()) {
                report.push(line);
                candidate.map(|candidate| candidates.push(candidate)).transpose()?;
            }
        }
        let pool = self.merge(candidates);
        let mut screened = match self.target {
            Some(target) => self.pursue(&pool, target, items, keep_going)?,
            None => self.select(&pool, items, keep_going)?,
        };
        let reported = |(row, line): (u64, String)| pool.reported(row, &line).into_owned();
        screened.precursors = (1..).zip(report).map(reported).collect();
        screened.warnings.extend(pool.warnings.into_iter().chain(screened.summary.shortfall()));
        Ok(screened)
    }

    /// What building a pair is asked for.
    pub fn cage_pair(&self, pool: &Pool, pick: Pick) -> CagePair {
        let [amine, aldehyde] = pool.partners(pick).map(|side| side.smiles().to_owned());
        CagePair {
            aldehyde,
            amine,
            topology: self.options.topology().or(Some(self.topology.into())),
        }
    }

    fn bottles<'a>(
        &'a self,
        pool: &'a Pool,
        picks: &[Pick],
        items: &[Item],
    ) -> Result<Bottles<'a>, InputError> {
        let mut bottles = Bottles::new(self, pool, picks);
        (1..).zip(items).try_for_each(|(row, item)| bottles.offer(row, item))?;
        Ok(bottles)
    }

    /// Each pair as a trial, with the fields that building adds to its row.
    fn build_all(
        &self,
        pool: &Pool,
        picks: &[Pick],
        keep_going: KeepGoing,
    ) -> Result<Vec<(Trial, String)>, CageError> {
        let build = |&pick: &Pick| {
            check(keep_going)?;
            let pair = self.cage_pair(pool, pick);
            let options = self.options.cages.unwrap_or_default();
            let outcome = match cage::build(&pair, options, keep_going) {
                Err(CageError::Stopped) => return Err(CageError::Stopped),
                Err(CageError::Input(error)) => CageOrError::failed(error),
                Ok(cage) => CageOrError::built(cage.report, cage.structure.to_mol("cage")),
            };
            let cage = outcome.cage.as_ref().map(|cage| {
                let CageReport { label, cavity_diameter, isomer, .. } = cage.report.clone();
                Found { label, cavity_diameter, isomer }
            });
            Ok((Trial { pair, cage }, to_json(&outcome)))
        };
        picks.par_iter().with_max_len(1).map(build).collect()
    }

    fn select(
        &self,
        pool: &Pool,
        items: &[Item],
        keep_going: KeepGoing,
    ) -> Result<Screened, CageError> {
        let shortlist = &self.shortlist(pool)?;
        let bottles = &self.bottles(pool, &shortlist.picks, items)?;
        let rows = Rows { screening: self, pool, shortlist, bottles };
        let results = rows.pairs(&shortlist.picks, 1).map(|row| check(keep_going).map(|()| row));
        let mut results = results.collect::<Result<Vec<_>, _>>()?;
        let mut summary = self.summary(pool, shortlist, items.len() as u64);
        if self.options.builds_cages() {
            let built = self.build_all(pool, &shortlist.picks, keep_going)?;
            results.iter_mut().zip(&built).for_each(|(row, built)| *row = joined(row, &built.1));
            let shapes = built.iter().map(|built| built.0.shape());
            let selections = shortlist.picks.iter().map(|pick| pick.selections);
            summary.count_cages(&selections.zip(shapes).collect::<Vec<_>>());
        }
        Ok(Screened::new(rows, results, Vec::new(), summary))
    }

    fn pursue(
        &self,
        pool: &Pool,
        target: Target,
        items: &[Item],
        keep_going: KeepGoing,
    ) -> Result<Screened, CageError> {
        let (mut picks, mut trials, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        let round = loop {
            let round = self.round(pool, target, &trials);
            if round.next.is_empty() {
                break round;
            }
            for (trial, outcome) in self.build_all(pool, &round.next, keep_going)? {
                trials.push(trial);
                outcomes.push(outcome);
            }
            picks.extend(round.next);
        };
        let (shortlist, bottles) = (&round.shortlist, &self.bottles(pool, &picks, items)?);
        let rows = Rows { screening: self, pool, shortlist, bottles };
        let results = rows.pairs(&shortlist.picks, 1).zip(&round.hits);
        let results = results.map(|(row, &hit)| joined(&row, &outcomes[hit])).collect();
        let tried = rows.pairs(&picks, target.count + 1).zip(&outcomes);
        let tried = tried.map(|(row, outcome)| joined(&row, outcome)).collect();
        let mut summary = self.summary(pool, shortlist, items.len() as u64);
        summary.count_trials(&trials, &round);
        Ok(Screened::new(rows, results, tried, summary))
    }
}

impl Screened {
    fn new(
        rows: Rows,
        results: Vec<String>,
        tried: Vec<String>,
        summary: ScreeningSummary,
    ) -> Self {
        let (order, warnings) = (rows.order().collect(), Vec::from_iter(rows.bottles.warning()));
        Self { results, precursors: Vec::new(), order, tried, summary, warnings }
    }
}

#[test]
fn a_screening_in_memory_numbers_its_rows_pursues_its_goal_and_can_be_stopped() {
    use serde_json::{Value, json};

    let registry = crate::scoring::registry::Registry::load("none".as_ref()).unwrap();
    let options = json!({"goal": {"count": 1}, "cages": {"effort": "fast"}});
    let options = serde_json::from_value(options).unwrap();
    let screening = Screening::new(&registry, &options, 10).unwrap();
    let items = ["NCCN.Cl.Cl", "CCO", "O=Cc1cc(C=O)cc(C=O)c1", "NCCN"].map(Item::new);
    let screened = screening.run(&items, &|| true).unwrap();
    let [pair, last] = [&screened.results[0], &screened.precursors[3]]
        .map(|row| serde_json::from_str::<Value>(row).unwrap());
    assert_eq!(
        json!([pair["cage"]["label"], pair["amine"]["supplied"]["base_equivalents"]]),
        json!(["persistent", 2.0])
    );
    assert_eq!(
        json!([last["row"], last["duplicate_of"], screened.summary.met]),
        json!([4, 1, true])
    );
    assert!(matches!(screening.run(&items, &|| false), Err(CageError::Stopped)));
}
