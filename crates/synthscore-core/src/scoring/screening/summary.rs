//! A screening in a few figures. Jobs store it, so a field may be added but never renamed.

use serde::{Deserialize, Serialize};
use synthscore_cage::{Label, Topology};
use synthscore_chem::diagnostic::Warning;

use super::{Overlap, Pool, Round, Screening, SelectionSummary, Shortlist, Target, Trial};
use crate::scoring::{cage_summary::CageSummary, registry::ModelRef};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScreeningSummary {
    /// Distinct usable precursors.
    pub amines: u64,
    pub aldehydes: u64,
    /// Rows merged into an earlier one.
    pub duplicates: u64,
    /// Rows left out; the precursor report says why.
    pub rejected: u64,
    pub pairs: u64,
    /// The pairs that the first model selects; with a goal, the cages found that meet it.
    pub selected: u64,
    /// The difficulty of the last of them.
    pub cutoff: Option<f64>,
    /// How many of all the pairs fall in each of 50 equal steps of difficulty, from 0 to 1.
    #[serde(default)]
    pub histogram: Vec<u64>,
    /// The first model, then those compared with it.
    pub models: Vec<ModelRef>,
    pub selections: Vec<SelectionOutcome>,
    pub overlaps: Vec<Overlap>,
    /// All the cages, once they are built.
    pub cages: Option<CageSummary>,
    /// The topology that `predicted` is for.
    pub topology: Option<Topology>,
    /// The model behind `predicted`.
    pub surrogate: Option<ModelRef>,
    /// The goal, with its defaults filled in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Target>,
    /// How many pairs were built for the goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub built: Option<u64>,
    /// Whether as many cages were found as the goal asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub met: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SelectionOutcome {
    #[serde(flatten)]
    pub selection: SelectionSummary,
    pub cages: Option<CageSummary>,
}

impl Screening<'_> {
    /// Of an input of `rows` rows, before any cage is built.
    pub fn summary(&self, pool: &Pool, shortlist: &Shortlist, rows: u64) -> ScreeningSummary {
        let selections = shortlist.selections.iter().cloned();
        ScreeningSummary {
            amines: pool.amines.len() as u64,
            aldehydes: pool.aldehydes.len() as u64,
            duplicates: pool.duplicates.len() as u64,
            rejected: rows - pool.candidates.len() as u64,
            pairs: pool.pairs(),
            selected: shortlist.selections[0].selected,
            cutoff: shortlist.selections[0].cutoff,
            histogram: pool.histogram(),
            models: self.models.clone(),
            overlaps: shortlist.overlaps(),
            selections: selections
                .map(|it| SelectionOutcome { selection: it, cages: None })
                .collect(),
            cages: None,
            topology: Some(self.topology),
            surrogate: Some(self.surrogate.clone()),
            goal: self.target,
            built: None,
            met: None,
        }
    }
}

impl ScreeningSummary {
    /// Takes each cage's selections, with its label and cavity unless it failed.
    pub fn count_cages(&mut self, cages: &[(u8, Option<(Label, f64)>)]) {
        self.cages = Some(CageSummary::of(cages.iter().map(|cage| cage.1)));
        for (bit, selection) in self.selections.iter_mut().enumerate() {
            let held = cages.iter().filter(|cage| cage.0 >> bit & 1 == 1);
            selection.cages = Some(CageSummary::of(held.map(|cage| cage.1)));
        }
    }

    /// Takes all that a goal has built, and the round that was planned from that.
    pub fn count_trials(&mut self, trials: &[Trial], round: &Round) {
        let mut cages: Vec<_> = trials.iter().map(|trial| (0, trial.shape())).collect();
        round.hits.iter().for_each(|&hit| cages[hit].0 = 1);
        self.count_cages(&cages);
        self.built = Some(trials.len() as u64);
        self.met = self.goal.map(|goal| self.selected >= goal.count);
    }

    /// What to say of a screening that has ended with less than was asked for.
    pub fn shortfall(&self) -> Option<Warning> {
        if self.pairs == 0 {
            let detail =
                "The input lacks a usable amine or aldehyde. The precursor report says why.";
            return Some(Warning::new("no_pairs", detail));
        }
        let (goal, built) = self.goal.zip(self.built).filter(|_| self.met == Some(false))?;
        let cause = match built < goal.max_builds {
            true => "no other pair is left to try",
            false => "that is `max_builds`",
        };
        let (found, count) = (self.selected, goal.count);
        let detail = format!("Found {found} of {count} cages. {built} were built, and {cause}.");
        Some(Warning::new("goal_not_met", detail))
    }
}
