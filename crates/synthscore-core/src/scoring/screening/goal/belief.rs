//! A pair's chance of meeting a goal: the surrogate's prediction, corrected by what has been built.
//!
//! The surrogate learnt from another force field, and knows no stereochemistry. Its errors are
//! modelled as random effects, which a pair shares with those that have the same precursor or frame.

use rustc_hash::FxHashMap;
use synthscore_cage::Label;

use super::{Found, Pick, Target};
use crate::scoring::surrogate::{Pair, Predictor, WALL, logistic};

/// All pairs; then those with the same aldehyde, aldehyde frame, amine, amine frame, and both frames.
const KINDS: usize = 6;
/// For each of those, how far the surrogate may be off: in log-odds, and in the logarithm of the width.
const ODDS_SPREAD: [f64; KINDS] = [0.7, 0.9, 0.8, 0.8, 0.8, 0.8];
const WIDTH_SPREAD: [f64; KINDS] = [0.05, 0.03, 0.04, 0.03, 0.03, 0.04];
/// What is left when they are all known.
const WIDTH_NOISE: f64 = 0.06;
/// The share of the surrogate's log-odds that carries over to our own builds.
const TRUST: f64 = 0.8;
/// Some cages that stay open have uneven windows, and so are not persistent.
const UNEVEN: f64 = 0.3;
const SWEEPS: usize = 20;

type Key = (usize, u64);

fn keys(pick: Pick, pair: Pair) -> [Key; KINDS] {
    let (aldehyde, amine) = (pair.aldehyde.frame(), pair.amine.frame());
    let both = aldehyde.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ amine;
    let values = [0, pick.aldehyde.into(), aldehyde, pick.amine.into(), amine, both];
    std::array::from_fn(|kind| (kind, values[kind]))
}

#[derive(Clone, Copy, Default)]
struct Effect {
    log_odds: f64,
    log_width: f64,
    /// The persistent cages that `log_width` rests on.
    measured: f64,
}

pub struct Belief<'a> {
    predictor: Predictor<'a>,
    effects: FxHashMap<Key, Effect>,
}

/// A built pair: its current log-odds, and how much wider than expected it was if it stayed open.
struct Observation {
    log_odds: f64,
    excess: Option<f64>,
}

impl<'a> Belief<'a> {
    pub fn new<'b>(
        predictor: Predictor<'a>,
        built: impl Iterator<Item = (Pick, Pair<'b>, Option<&'b Found>)>,
    ) -> Self {
        let mut belief = Self { predictor, effects: FxHashMap::default() };
        let mut members = std::collections::BTreeMap::<Key, Vec<usize>>::new();
        let mut seen = Vec::new();
        for (pick, pair, cage) in built {
            keys(pick, pair)
                .iter()
                .for_each(|&key| members.entry(key).or_default().push(seen.len()));
            let (log_odds, log_width) = belief.prior(pair);
            let open = cage.filter(|cage| cage.label == Label::Persistent);
            let excess = open.map(|cage| (cage.cavity_diameter + WALL).ln() - log_width);
            seen.push(Observation { log_odds, excess });
        }
        // One Newton step on each effect in turn, under its Gaussian prior.
        for (key, members) in std::iter::repeat_n(&members, SWEEPS).flatten() {
            let effect = belief.effects.entry(*key).or_default();
            let mut curvature = ODDS_SPREAD[key.0].powi(-2);
            let mut slope = -effect.log_odds * curvature;
            let ridge = (WIDTH_NOISE / WIDTH_SPREAD[key.0]).powi(2);
            let (mut excess, mut measured) = (-effect.log_width * ridge, 0.0);
            for observation in members.iter().map(|&at| &seen[at]) {
                let chance = logistic(observation.log_odds);
                slope += f64::from(observation.excess.is_some()) - chance;
                curvature += chance * (1.0 - chance);
                excess += observation.excess.unwrap_or(0.0);
                measured += f64::from(observation.excess.is_some());
            }
            let steps = ((slope / curvature).clamp(-1.0, 1.0), excess / (measured + ridge));
            effect.log_odds += steps.0;
            effect.log_width += steps.1;
            effect.measured = measured;
            for &at in members {
                seen[at].log_odds += steps.0;
                seen[at].excess.iter_mut().for_each(|excess| *excess -= steps.1);
            }
        }
        belief
    }

    /// The log-odds of a persistent cage and the logarithm of its width, before anything is built.
    fn prior(&self, pair: Pair) -> (f64, f64) {
        let estimate = self.predictor.estimate(pair);
        // Without trees, the pairs with the fewest bends go first.
        let log_odds =
            estimate.log_odds.map_or(2.0 - 0.5 * pair.hinges(), |odds| TRUST * odds - UNEVEN);
        (log_odds, estimate.width.ln())
    }

    pub fn chance(&self, pick: Pick, pair: Pair, target: Target) -> f64 {
        let (mut log_odds, mut log_width) = self.prior(pair);
        let mut variance = WIDTH_NOISE.powi(2);
        for key in keys(pick, pair) {
            let effect = self.effects.get(&key).copied().unwrap_or_default();
            log_odds += effect.log_odds;
            log_width += effect.log_width;
            variance +=
                1.0 / (WIDTH_SPREAD[key.0].powi(-2) + effect.measured / WIDTH_NOISE.powi(2));
        }
        // A logistic distribution of that variance, whose long tails still rank far-off pairs.
        let scale = (3.0 * variance).sqrt() / std::f64::consts::PI;
        let distance = |cavity: f64| ((cavity + WALL).ln() - log_width) / scale;
        let within = target.max_cavity.map_or(1.0, |most| logistic(distance(most)))
            - target.min_cavity.map_or(0.0, |least| logistic(distance(least)));
        logistic(log_odds) * within.max(0.0)
    }
}
