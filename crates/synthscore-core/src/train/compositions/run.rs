//! The pace of one fit, and the search for settings.

use std::time::Instant;

use indicatif::ProgressBar;
use rand::SeedableRng;

use super::Random;
use crate::train::TrainOptions;

/// The share of a full fit that each candidate of a search gets.
const TRIAL_EFFORT: f32 = 0.25;
/// However few the rows, a network needs this many steps to settle.
const FEWEST_STEPS: f32 = 600.0;

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub seed: u64,
    pub progress: &'a ProgressBar,
    /// The share of a recipe's steps that is taken.
    pub effort: f32,
    pub deadline: Option<Instant>,
}

impl<'a> Run<'a> {
    pub fn new(options: &'a TrainOptions) -> Self {
        Self { seed: options.seed, progress: &options.progress, effort: 1.0, deadline: None }
    }

    pub fn random(self) -> Random {
        Random::seed_from_u64(self.seed)
    }

    /// How much of the run is done before each step, from 0 to 1. It ends early at the deadline.
    pub fn steps(self, steps: f32) -> impl Iterator<Item = f32> + 'a {
        let steps = (steps.max(FEWEST_STEPS) * self.effort).ceil();
        self.progress.inc_length(steps as u64);
        (0..steps as u64).take_while(move |_| !self.is_late()).map(move |step| {
            self.progress.inc(1);
            step as f32 / steps
        })
    }

    fn is_late(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// The settings with the highest score: `first`, or one drawn before the time is up.
///
/// The seed fixes the order of the candidates; the machine decides how many get a turn.
pub fn search<S>(
    options: &TrainOptions,
    first: S,
    draw: impl Fn(&mut Random) -> S,
    score: impl Fn(&S, Run) -> f64,
) -> S {
    let deadline = options.search.and_then(|time| Instant::now().checked_add(time));
    let run = Run { effort: TRIAL_EFFORT, deadline, ..Run::new(options) };
    if deadline.is_none() {
        return first;
    }
    let rng = &mut run.random();
    options.progress.set_message("Searching: the default settings");
    let mut best = (score(&first, run), first);
    for tried in (1..).take_while(|_| !run.is_late()) {
        options.progress.set_message(format!("Searching: {tried} tried, best {:.4}", best.0.abs()));
        let candidate = draw(rng);
        let score = score(&candidate, run);
        if score > best.0 && !run.is_late() {
            best = (score, candidate);
        }
    }
    best.1
}

/// One of a setting's candidate values.
pub fn one_of<T: Copy, const N: usize>(rng: &mut Random, values: [T; N]) -> T {
    values[rand::RngExt::random_range(rng, 0..N)]
}
