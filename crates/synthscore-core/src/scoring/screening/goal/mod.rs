//! A goal: build the easiest pairs that are likely to meet it, round by round, until it is met.
//!
//! A round follows from the pool and the cages built so far, and from nothing else. So neither the
//! number of workers nor a restart changes the result.

mod belief;
mod identity;
#[cfg(test)]
mod tests;

use belief::Belief;
use identity::Identities;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use synthscore_cage::{Isomer, Label};
use synthscore_chem::{diagnostic::InputError, molecule::Molecule};

use super::{Pick, Pool, Precursor, Screening, SelectionSummary, Shortlist, options::ensure};
use crate::scoring::{
    cage::CagePair,
    isolated,
    surrogate::{Features, Pair},
};

const DEFAULT_COUNT: u64 = 10;
const BUILDS_A_CAGE: u64 = 10;
/// A goal looks among this many of the easiest pairs.
const MAX_PAIRS: usize = 2_000_000;
/// The first rounds are no larger than this, so that little is built before anything is learnt.
const FIRST_ROUNDS: usize = 4;
/// A pair is likely at this chance with builds to spare, and needs up to the second without.
const LIKELY: [f64; 2] = [0.35, 0.9];

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Goal {
    /// How many distinct persistent cages to find; by default 10
    pub count: Option<u64>,
    /// The smallest cavity diameter, in Å
    pub min_cavity: Option<f64>,
    /// The largest cavity diameter, in Å
    pub max_cavity: Option<f64>,
    /// The most pairs to build; by default ten for each cage asked for
    pub max_builds: Option<u64>,
}

/// A goal that has been checked.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Target {
    pub count: u64,
    pub min_cavity: Option<f64>,
    pub max_cavity: Option<f64>,
    pub max_builds: u64,
}

impl Goal {
    pub(super) fn checked(self, max_cages: u64) -> Result<Target, InputError> {
        let Self { min_cavity, max_cavity, .. } = self;
        let count = self.count.unwrap_or(DEFAULT_COUNT.min(max_cages));
        let max_builds =
            self.max_builds.unwrap_or(count.saturating_mul(BUILDS_A_CAGE).min(max_cages));
        for (name, value) in [("count", count), ("max_builds", max_builds)] {
            let detail = format!("`goal.{name}` is 1 to {max_cages} here.");
            ensure((1..=max_cages).contains(&value), detail)?;
        }
        let (least, most) = (min_cavity.unwrap_or(0.0), max_cavity.unwrap_or(f64::MAX));
        ensure(
            0.0 <= least && least < most && most.is_finite(),
            "A goal's `min_cavity` is at least 0, and less than its `max_cavity`.",
        )?;
        Ok(Target { count, min_cavity, max_cavity, max_builds })
    }
}

impl Target {
    fn is_met_by(&self, cage: &Found) -> bool {
        cage.label == Label::Persistent
            && self.min_cavity.is_none_or(|least| cage.cavity_diameter >= least)
            && self.max_cavity.is_none_or(|most| cage.cavity_diameter <= most)
    }
}

/// What a goal needs to know of a cage's report.
#[derive(Clone, Deserialize)]
pub struct Found {
    pub label: Label,
    pub cavity_diameter: f64,
    pub isomer: Isomer,
}

/// A pair that was built, with its cage unless that failed.
pub struct Trial {
    pub pair: CagePair,
    pub cage: Option<Found>,
}

impl Trial {
    pub fn shape(&self) -> Option<(Label, f64)> {
        self.cage.as_ref().map(|cage| (cage.label, cage.cavity_diameter))
    }
}

pub struct Round {
    /// The distinct cages that meet the goal, easiest first: as pairs, and as indices of the trials.
    pub shortlist: Shortlist,
    pub hits: Vec<usize>,
    /// The pairs to build now. With none, the search is over.
    pub next: Vec<Pick>,
}

impl Round {
    /// Every pair that this round writes a row about.
    pub fn picks(&self) -> Vec<Pick> {
        [&self.shortlist.picks[..], &self.next].concat()
    }
}

/// The pairs that were built, as the pool numbers them, each with its index among the trials.
fn locate<'a>(pool: &Pool, trials: &'a [Trial]) -> Vec<(Pick, usize, Option<&'a Found>)> {
    let places = |list: &[u32], smiles: fn(&Trial) -> &str| -> FxHashMap<&str, u32> {
        let wanted: FxHashSet<_> = trials.iter().map(smiles).collect();
        let found = |(&first, at)| Some((*wanted.get(pool.precursor(first).smiles())?, at));
        list.iter().zip(0..).filter_map(found).collect()
    };
    let amines = places(&pool.amines, |trial| &trial.pair.amine);
    let aldehydes = places(&pool.aldehydes, |trial| &trial.pair.aldehyde);
    let located = |(at, Trial { pair, cage }): (usize, &'a Trial)| {
        let (amine, aldehyde) = (*amines.get(&*pair.amine)?, *aldehydes.get(&*pair.aldehyde)?);
        Some((Pick { amine, aldehyde, selections: 1 }, at, cage.as_ref()))
    };
    trials.iter().enumerate().filter_map(located).collect()
}

/// How often each amine and each aldehyde is used, under `max_per_precursor`.
struct Uses {
    counts: FxHashMap<(bool, u32), u64>,
    cap: u64,
}

impl Uses {
    fn keys(pick: Pick) -> [(bool, u32); 2] {
        [(false, pick.amine), (true, pick.aldehyde)]
    }

    fn allow(&self, pick: Pick) -> bool {
        Self::keys(pick).iter().all(|key| self.counts.get(key).is_none_or(|&uses| uses < self.cap))
    }

    fn add(&mut self, pick: Pick) {
        Self::keys(pick).into_iter().for_each(|key| *self.counts.entry(key).or_default() += 1);
    }
}

impl Screening<'_> {
    pub fn target(&self) -> Option<Target> {
        self.target
    }

    /// `None` only if the precursor's own SMILES cannot be read again.
    pub(super) fn features(&self, precursor: Precursor) -> Option<Features> {
        let aromatic = self.options.aromatic_amines == Some(true);
        let read = || Ok(Features::new(&Molecule::parse(precursor.smiles())?, aromatic));
        isolated::<_, InputError>(read).ok()
    }

    /// What `trials`, in the order that they were planned, have found, and what to build next.
    pub fn round(&self, pool: &Pool, target: Target, trials: &[Trial]) -> Round {
        let mut built = locate(pool, trials);
        let mut identities = Identities::new(pool);
        built.iter().for_each(|&(pick, _, cage)| identities.note_built(pick, cage));
        let cap = self.options.max_per_precursor.unwrap_or(u64::MAX);
        let mut uses = Uses { counts: FxHashMap::default(), cap };

        built.sort_by_key(|&(pick, at, _)| (pool.difficulty(pick, 0).to_bits(), at));
        let (mut picks, mut hits) = (Vec::new(), Vec::new());
        for &(pick, at, cage) in &built {
            let wanted = hits.len() < target.count as usize && uses.allow(pick);
            let hit = cage.filter(|cage| wanted && target.is_met_by(cage));
            if hit.is_some_and(|cage| identities.claim(pick, cage)) {
                uses.add(pick);
                picks.push(pick);
                hits.push(at);
            }
        }

        let needed = target.count as usize - hits.len();
        let left = (target.max_builds as usize).saturating_sub(trials.len());
        let mut next = Vec::new();
        if needed > 0 && left > 0 {
            // After many misses, a round of one pair would leave the workers idle.
            let size = needed.max((trials.len() - hits.len()) / 4);
            let size = size.min(FIRST_ROUNDS.max(trials.len() / 2)).min(left);
            let prospects = self.prospects(pool, target, &built);
            // Twice the rate of hits that would just meet the goal.
            let likely = (2.0 * needed as f64 / left as f64).clamp(LIKELY[0], LIKELY[1]);
            let lowered = std::iter::successors(Some(likely), |&cut| {
                (cut > 0.0).then_some(if cut > 1e-9 { cut * 0.85 } else { 0.0 })
            });
            let mut above = f64::INFINITY;
            let bands = lowered.map(|cut| cut..std::mem::replace(&mut above, cut));
            let in_turn =
                bands.flat_map(|band| prospects.iter().filter(move |it| band.contains(&it.1)));
            let is_new = |pick: &Pick| {
                let is_new = uses.allow(*pick) && identities.reserve(*pick);
                is_new.then(|| uses.add(*pick)).is_some()
            };
            next.extend(in_turn.map(|prospect| prospect.0).filter(is_new).take(size));
        }
        let selection = SelectionSummary {
            name: self.models[0].id.clone(),
            selected: picks.len() as u64,
            cutoff: picks.last().map(|&last| pool.difficulty(last, 0)),
        };
        Round { shortlist: Shortlist { picks, selections: vec![selection] }, hits, next }
    }

    /// The pairs, easiest first, each with its chance of meeting the goal.
    fn prospects(
        &self,
        pool: &Pool,
        target: Target,
        built: &[(Pick, usize, Option<&Found>)],
    ) -> Vec<(Pick, f64)> {
        let grid = self.grid(pool, 0, None);
        let pick = |(amine, aldehyde)| (Pick { amine, aldehyde, selections: 1 }, 0.0);
        let mut prospects: Vec<_> = grid.easiest().take(MAX_PAIRS).map(pick).collect();
        let described = |list: &[u32], side: fn(&Pick) -> u32| -> Vec<_> {
            let mut is_used = vec![false; list.len()];
            prospects.iter().for_each(|prospect| is_used[side(&prospect.0) as usize] = true);
            let features = |(&first, used): (&u32, bool)| {
                used.then(|| self.features(pool.precursor(first))).flatten()
            };
            list.par_iter().zip(is_used).map(features).collect()
        };
        let amines = described(&pool.amines, |pick| pick.amine);
        let aldehydes = described(&pool.aldehydes, |pick| pick.aldehyde);
        let pair = |pick: Pick| {
            let amine = amines[pick.amine as usize].as_ref()?;
            Some(Pair { amine, aldehyde: aldehydes[pick.aldehyde as usize].as_ref()? })
        };
        let seen = built.iter().filter_map(|&(pick, _, cage)| Some((pick, pair(pick)?, cage)));
        let belief = Belief::new(self.predictor, seen);
        prospects.par_iter_mut().for_each(|(pick, chance)| {
            *chance = pair(*pick).map_or(0.0, |pair| belief.chance(*pick, pair, target));
        });
        prospects
    }
}
