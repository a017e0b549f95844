//! One round of a goal: rank what has been found, and list the cages to build next.
//!
//! The cages under the goal's `count` are the results, and each round rewrites them. Those that are
//! built come after, in the order that they were planned.

use serde::Deserialize;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    cage::CagePair,
    screening::{Found, Rows, Screening, Target, Trial},
};

use super::{
    SELECT,
    steps::{Merged, new_cages},
};
use crate::{
    jobs::{
        JobError,
        context::Context,
        job::Unit,
        lines::Lines,
        record::{Plan, Stage},
        store::{CageOutcome, Chunk, Completion, Part},
    },
    store::wait,
};

fn trial(request: &str, outcome: &str) -> Result<Trial, JobError> {
    #[derive(Deserialize)]
    struct Outcome {
        cage: Option<Found>,
    }
    let pair = serde_json::from_str::<Result<CagePair, InputError>>(request)??;
    Ok(Trial { pair, cage: serde_json::from_str::<Outcome>(outcome)?.cage })
}

pub(super) fn round(
    context: &Context,
    screening: &Screening,
    target: Target,
) -> Result<Completion, JobError> {
    let stored = wait(context.store.built_cages(&context.step.job, target.count))?;
    let trials = stored.iter().map(|(request, outcome)| trial(request, outcome));
    let trials = trials.collect::<Result<Vec<_>, _>>()?;
    let merged = Merged::new(context, screening)?;
    let pool = &merged.pool;
    let round = screening.round(pool, target, &trials);
    let (shortlist, bottles) = (&round.shortlist, &merged.bottles(screening, &round.picks())?);
    let rows = Rows { screening, pool, shortlist, bottles };

    let (mut chunks, mut warnings) = (Vec::new(), Vec::new());
    if trials.is_empty() {
        chunks = merged.write_report()?;
        warnings.clone_from(&pool.warnings);
    }
    let mut order = Lines::default();
    rows.order().for_each(|row| order.push_line(&row));
    chunks.push(Chunk::new(Part::Order, 0, &order));
    let mut cages = new_cages(rows, &shortlist.picks, 0)?;
    for (result, &hit) in cages.iter_mut().zip(&round.hits) {
        let molfile = context.read(Part::Structure, target.count + hit as u64)?;
        chunks.push(Chunk::new(Part::Structure, result.number, &molfile));
        let (shape, fields) = (trials[hit].shape(), stored[hit].1.clone());
        result.outcome = Some(CageOutcome { shape, fields });
    }
    let (built, next) = (trials.len() as u64, round.next.len() as u64);
    cages.extend(new_cages(rows, &round.next, target.count + built)?);

    let mut summary = screening.summary(pool, shortlist, context.spec.input.rows);
    summary.count_trials(&trials, &round);
    let (stages, total) = match next {
        0 => {
            warnings.extend(bottles.warning().into_iter().chain(summary.shortfall()));
            (Vec::new(), built)
        }
        _ => (vec![(Stage::BUILD, next), (SELECT, 1)], target.max_builds),
    };
    let completion = Completion::new(move |record| {
        record.job.set_summary(&summary);
        record.job.warnings.extend(warnings);
        record.extend(Plan { stages, unit: Unit::Cages }, total);
        record.job.progress.done = built;
    });
    Ok(Completion { cages, ..completion.with(chunks) })
}
