//! Measures a model against held-out rows, as they were mined and without cleaning them.

use std::{collections::BTreeMap, iter::Sum};

use rayon::prelude::*;
use synthscore_chem::{composition::Reduced, formula};

use super::{clean::FIRING, data::Published};
use crate::recipe::{
    Method,
    model::Fitted,
    neighbours::Neighbourhood,
    shelf::Shelf,
    target::{MAX_ELEMENTS, Target},
};

const BINS: usize = 10;

/// How a model did on one target. Every target counts once, however many papers made it.
#[derive(Default)]
struct Outcome {
    /// The place, from 0, of the first set that some paper used.
    place: Option<usize>,
    /// The first set's probability, and the share of the target's rows that used it.
    first: Option<(f64, f64)>,
    /// For the first recipe: its distance from the median of the published temperatures, the share
    /// of them within its interval, and the share of the published atmospheres that it matches.
    error: Option<f64>,
    /// The same, without the temperatures that cannot be those of a firing.
    firing_error: Option<f64>,
    covered: Option<f64>,
    atmosphere: Option<f64>,
}

pub struct Tally(Vec<Outcome>);

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        Self(tallies.flat_map(|tally| tally.0).collect())
    }
}

fn mean(values: impl Iterator<Item = impl Into<f64>>) -> Option<f64> {
    let (sum, count) =
        values.fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let middle = values.len().saturating_sub(1) / 2..=values.len() / 2;
    mean(middle.filter_map(|at| values.get(at).copied()))
}

impl Outcome {
    fn new(fitted: &Fitted, shelf: &Shelf, text: &str, rows: &[&Published]) -> Option<Self> {
        let target = Target::new(formula::parse(text).ok()?.composition);
        if target.elements.count() > MAX_ELEMENTS {
            return None;
        }
        let near = Neighbourhood::new(&fitted.corpus, &fitted.index, &target);

        let ranked = fitted.rank(&near, shelf);
        let sorted = |mut set: Vec<Option<Reduced>>| {
            set.sort();
            set
        };
        let reduced = |text: &String| Some(formula::parse(text).ok()?.composition.reduced());
        let published: Vec<_> =
            rows.iter().map(|row| sorted(row.precursors.iter().map(reduced).collect())).collect();
        let mut shares = ranked.iter().map(|(candidate, _)| {
            let set = candidate.set.iter().map(|&id| &fitted.corpus.precursors[usize::from(id)]);
            let set = sorted(set.map(|own| Some(own.composition.reduced())).collect());
            published.iter().filter(|own| **own == set).count() as f64 / rows.len() as f64
        });
        let (first, chance) = ranked.first()?;
        let (temperature, atmosphere) =
            fitted.networks.conditions.predict(&near, first, shelf.method());
        let temperatures: Vec<_> = rows.iter().filter_map(|row| row.celsius).collect();
        let error = |published| Some((median(published)? - f64::from(temperature.celsius)).abs());
        let interval = f64::from(temperature.low)..=f64::from(temperature.high);
        Some(Self {
            first: shares.clone().next().map(|share| (f64::from(*chance), share)),
            place: shares.position(|share| share > 0.0),
            error: error(temperatures.clone()),
            firing_error: error(
                temperatures.iter().copied().filter(|own| FIRING.contains(own)).collect(),
            ),
            covered: mean(temperatures.iter().map(|own| interval.contains(own))),
            atmosphere: mean(rows.iter().filter_map(|row| Some(row.atmosphere? == atmosphere))),
        })
    }
}

impl Tally {
    /// A target that gets no recipe counts as a miss.
    pub fn new<'a>(
        fitted: &Fitted,
        rows: impl Iterator<Item = &'a Published>,
        method: Option<Method>,
    ) -> Self {
        let shelf = &Shelf::of_method(method);
        let mut targets = BTreeMap::<&str, Vec<_>>::new();
        rows.for_each(|row| targets.entry(&row.target).or_default().push(row));
        Self(
            targets
                .par_iter()
                .map(|(text, rows)| Outcome::new(fitted, shelf, text, rows).unwrap_or_default())
                .collect(),
        )
    }

    /// The mean gap between the first set's probability and how often it was used, over ten bins.
    fn calibration_error(&self) -> Option<f64> {
        let firsts = self.0.iter().filter_map(|outcome| outcome.first);
        let mut gaps = [0.0; BINS];
        for (chance, share) in firsts.clone() {
            gaps[((chance * BINS as f64) as usize).min(BINS - 1)] += chance - share;
        }
        Some(gaps.map(f64::abs).iter().sum::<f64>() / firsts.count() as f64)
            .filter(|gap| gap.is_finite())
    }

    pub fn metrics(&self, suffix: &str) -> Vec<(String, f64)> {
        let top =
            |k: usize| mean(self.0.iter().map(|own| own.place.is_some_and(|place| place < k)));
        let of = |field: fn(&Outcome) -> Option<f64>| mean(self.0.iter().filter_map(field));
        let metrics = [
            ("top_1", top(1)),
            ("top_5", top(5)),
            ("calibration_error", self.calibration_error()),
            ("temperature_error", of(|own| own.error)),
            ("firing_temperature_error", of(|own| own.firing_error)),
            ("interval_coverage", of(|own| own.covered)),
            ("atmosphere_accuracy", of(|own| own.atmosphere)),
        ];
        metrics
            .into_iter()
            .filter_map(|(name, value)| Some((format!("{name}{suffix}"), value?)))
            .collect()
    }
}
