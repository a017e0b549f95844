//! How much each labeller has answered, and how far labellers agree.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use utoipa::ToSchema;

use super::{Answer, Label, Labels};
use crate::jobs::JobError;

/// Pairs grow with the square of the labellers, so only the busiest are compared.
const MAX_COMPARED: usize = 100;

#[derive(Serialize, ToSchema)]
pub struct Agreement {
    /// Distinct structures with any answer.
    molecules: usize,
    /// Structures with both a yes and a no.
    disputed: usize,
    /// The one with the most answers first.
    labellers: Vec<Labeller>,
    /// Every two of the first 100 labellers who have said yes or no to the same structure.
    pairs: Vec<LabellerPair>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Labeller {
    name: String,
    yes: u64,
    no: u64,
    unsure: u64,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub struct LabellerPair {
    labellers: [String; 2],
    /// Structures to which both said yes or no.
    shared: u64,
    agreed: u64,
    /// Cohen's kappa: 1 is full agreement, 0 is chance. Null if all their answers are one word.
    kappa: Option<f64>,
}

/// Structures by the first labeller's answer, then the second's.
type Table = [[u64; 2]; 2];

impl LabellerPair {
    fn new(labellers: [String; 2], [[no_no, no_yes], [yes_no, yes_yes]]: Table) -> Self {
        let (agreed, shared) = (no_no + yes_yes, no_no + no_yes + yes_no + yes_yes);
        // Both shares times `shared` squared, so that they stay whole.
        let by_chance =
            (no_no + no_yes) * (no_no + yes_no) + (yes_no + yes_yes) * (no_yes + yes_yes);
        let room = shared * shared - by_chance;
        let kappa = (room > 0).then(|| ((agreed * shared) as f64 - by_chance as f64) / room as f64);
        Self { labellers, shared, agreed, kappa }
    }
}

#[derive(Default)]
struct Tally {
    indices: HashMap<String, usize>,
    labellers: Vec<Labeller>,
    /// For each structure, each yes or no with its labeller's place.
    verdicts: HashMap<String, Vec<(usize, bool)>>,
}

impl Tally {
    fn add(&mut self, label: Label) {
        let place = *self.indices.entry(label.person()).or_insert_with(|| {
            self.labellers.push(Labeller { name: label.labeller, ..Labeller::default() });
            self.labellers.len() - 1
        });
        let labeller = &mut self.labellers[place];
        match label.answer {
            Answer::Yes => labeller.yes += 1,
            Answer::No => labeller.no += 1,
            Answer::Unsure => labeller.unsure += 1,
        }
        self.verdicts.entry(label.smiles).or_default().extend(label.easy.map(|easy| (place, easy)));
    }

    fn finish(self) -> Agreement {
        let mut ranked: Vec<_> = self.labellers.into_iter().enumerate().collect();
        ranked.sort_by_cached_key(|(_, it)| {
            (std::cmp::Reverse(it.yes + it.no + it.unsure), it.name.clone())
        });
        let ranks: HashMap<_, _> =
            ranked.iter().zip(0..MAX_COMPARED).map(|((place, _), rank)| (*place, rank)).collect();
        let labellers: Vec<_> = ranked.into_iter().map(|(_, labeller)| labeller).collect();

        let mut tables = BTreeMap::<[usize; 2], Table>::new();
        for verdicts in self.verdicts.values() {
            let compared: Vec<_> = verdicts
                .iter()
                .filter_map(|(place, easy)| Some((*ranks.get(place)?, usize::from(*easy))))
                .collect();
            for &(first, said) in &compared {
                for &(second, replied) in compared.iter().filter(|other| other.0 > first) {
                    tables.entry([first, second]).or_default()[said][replied] += 1;
                }
            }
        }
        let pair = |(ranks, table): ([usize; 2], Table)| {
            LabellerPair::new(ranks.map(|rank| labellers[rank].name.clone()), table)
        };
        Agreement {
            molecules: self.verdicts.len(),
            disputed: self
                .verdicts
                .values()
                .filter(|verdicts| verdicts.windows(2).any(|two| two[0].1 != two[1].1))
                .count(),
            pairs: tables.into_iter().map(pair).collect(),
            labellers,
        }
    }
}

impl Labels {
    pub fn agreement(&self) -> Result<Agreement, JobError> {
        let mut tally = Tally::default();
        self.walk(None, |labels| {
            labels.into_iter().for_each(|label| tally.add(label));
            Ok(())
        })?;
        Ok(tally.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kappa_discounts_agreement_by_chance() {
        let kappa = |table| LabellerPair::new(Default::default(), table).kappa;
        // 35 of 50 agree, where chance gives 25.
        assert_eq!(kappa([[15, 10], [5, 20]]), Some(0.4));
        assert_eq!(kappa([[0, 3], [3, 0]]), Some(-1.0));
        assert_eq!(kappa([[0, 0], [0, 7]]), None);
    }
}
