//! Penalised logistic regression, by Newton steps that are solved a coefficient at a time.

use crate::scoring::molecule::Platt;

const NEWTON_STEPS: usize = 12;
const SWEEPS: usize = 6;
/// Keeps a step short where every row is already far from even odds.
const LEAST_CURVATURE: f64 = 0.01;

/// One input, and the Gaussian prior on its coefficient.
pub struct Column {
    /// Each row where it is not zero, with its value.
    pub entries: Vec<(u32, f32)>,
    pub prior: f64,
    /// The inverse of the prior's variance.
    pub penalty: f64,
}

impl Column {
    pub fn dense(values: impl Iterator<Item = f64>, prior: f64, penalty: f64) -> Self {
        Self { entries: (0..).zip(values.map(|value| value as f32)).collect(), prior, penalty }
    }

    pub fn intercept(rows: usize) -> Self {
        Self::dense(std::iter::repeat_n(1.0, rows), 0.0, 0.01)
    }
}

/// One coefficient a column. `targets` are from 0 to 1. Dense columns should be centred.
pub fn fit(columns: &[Column], targets: &[f64]) -> Vec<f64> {
    /// A row in the quadratic model of the loss.
    #[derive(Clone, Copy, Default)]
    struct Row {
        log_odds: f64,
        gradient: f64,
        curvature: f64,
    }
    let mut coefficients = vec![0.0; columns.len()];
    let mut rows = vec![Row::default(); targets.len()];
    for _ in 0..NEWTON_STEPS {
        for (row, target) in rows.iter_mut().zip(targets) {
            let chance = Platt::PLAIN.chance(row.log_odds);
            row.gradient = chance - target;
            row.curvature = (chance * (1.0 - chance)).max(LEAST_CURVATURE);
        }
        for _ in 0..SWEEPS {
            for (column, coefficient) in columns.iter().zip(&mut coefficients) {
                let entries = column.entries.iter().map(|&(row, x)| (row as usize, f64::from(x)));
                let mut gradient = column.penalty * (*coefficient - column.prior);
                let mut curvature = column.penalty;
                for (row, value) in entries.clone() {
                    gradient += value * rows[row].gradient;
                    curvature += value * value * rows[row].curvature;
                }
                let step = -gradient / curvature;
                *coefficient += step;
                for (row, value) in entries {
                    let row = &mut rows[row];
                    row.log_odds += step * value;
                    row.gradient += step * value * row.curvature;
                }
            }
        }
    }
    coefficients
}

/// Platt's fit of held-out outputs to their labels. A few rows move the slope little from `slope`.
pub fn platt(outputs: &[f64], labels: &[bool], slope: f64) -> Platt {
    let positives = labels.iter().filter(|&&label| label).count() as f64;
    let negatives = labels.len() as f64 - positives;
    let target =
        |&label: &bool| if label { 1.0 - 1.0 / (positives + 2.0) } else { 1.0 / (negatives + 2.0) };
    let mean = outputs.iter().sum::<f64>() / outputs.len() as f64;
    let centred = Column::dense(outputs.iter().map(|output| (output - mean) * slope), 1.0, 4.0);
    let targets: Vec<_> = labels.iter().map(target).collect();
    let fitted = fit(&[Column::intercept(labels.len()), centred], &targets);
    // Calibration must never turn the ranking round.
    let slope = slope * fitted[1].max(0.1);
    Platt { slope, intercept: fitted[0] - slope * mean }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn platt_scaling_recovers_the_curve() {
        let (truth, rng) = (Platt { slope: 7.0, intercept: -3.0 }, &mut Pcg64Mcg::seed_from_u64(1));
        let outputs: Vec<f64> = (0..20_000).map(|_| rng.random()).collect();
        let labels: Vec<_> = outputs.iter().map(|&x| rng.random_bool(truth.chance(x))).collect();
        let fitted = platt(&outputs, &labels, 4.0);
        assert!((fitted.slope - 7.0).abs() < 0.25 && (fitted.intercept + 3.0).abs() < 0.12);
    }

    #[test]
    fn the_penalty_balances_the_gradient() {
        let column = Column { entries: vec![(0, 1.0), (1, 1.0)], prior: 0.0, penalty: 0.5 };
        let weight = fit(&[column], &[1.0, 1.0, 0.0])[0];
        assert!((2.0 * (1.0 - Platt::PLAIN.chance(weight)) - 0.5 * weight).abs() < 1e-9);
    }
}
