//! The syntheses on record to read before following a recipe.

use super::{
    answer::{Precedent, significant},
    candidates::Candidate,
    neighbours::Neighbourhood,
};

const MOST: usize = 3;
/// What it is worth in similarity to have used the same precursors, and to be the lab's own.
const BONUS: f32 = 0.15;

/// From different papers. Among equals, those that were fired nearest to `celsius` come first.
pub fn precedents(near: &Neighbourhood, candidate: &Candidate, celsius: u32) -> Vec<Precedent> {
    let stored = &near.corpus.stored;
    let mut scored = Vec::new();
    for example in &near.examples {
        let agrees = example.agrees(&candidate.sources);
        for record in example.usage.records.iter().map(|&at| &stored.records[at as usize]) {
            let miss = record.celsius.map_or(1000, |own| celsius.abs_diff(own.into()));
            let bonus = BONUS * f32::from(agrees) * (1.0 + f32::from(record.is_own));
            scored.push((example.neighbour.similarity + bonus - 1e-5 * miss as f32, record));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut papers = Vec::new();
    let distinct = scored.into_iter().map(|own| own.1).filter(|record| {
        papers.push(record.paper);
        !papers[..papers.len() - 1].contains(&record.paper)
    });
    let precedent = |record: &super::corpus::Record| Precedent {
        target: near.corpus.targets[record.target as usize].formula(),
        doi: stored.papers[record.paper as usize].clone(),
        precursors: record
            .precursors
            .iter()
            .map(|&id| stored.precursors[usize::from(id)].0.clone())
            .collect(),
        celsius: record.celsius.map(u32::from),
        hours: record.hours.map(|hours| significant(hours.into(), 4)),
        atmosphere: record.atmosphere,
    };
    distinct.take(MOST).map(precedent).collect()
}
