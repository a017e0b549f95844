//! How well scores separate positives from the rest. Higher scores mean "positive".

use crate::ml::card::OperatingPoint;

/// Precision and recall at each distinct score, from the highest score down.
#[derive(Clone, Debug)]
pub struct PrecisionRecall(pub Vec<OperatingPoint>);

impl PrecisionRecall {
    pub fn new(scored: impl IntoIterator<Item = (f64, bool)>) -> Self {
        let mut scored: Vec<_> = scored.into_iter().collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let positives = scored.iter().filter(|row| row.1).count().max(1) as f64;
        let (mut seen, mut hits) = (0.0, 0.0);
        let points = scored.chunk_by(|a, b| a.0 == b.0).map(|tied| {
            seen += tied.len() as f64;
            hits += tied.iter().filter(|row| row.1).count() as f64;
            OperatingPoint {
                threshold: tied[0].0,
                precision: hits / seen,
                recall: hits / positives,
            }
        });
        Self(points.collect())
    }

    /// The sum of precision over steps in recall, without interpolation, as in scikit-learn.
    pub fn average_precision(&self) -> f64 {
        let mut recall = 0.0;
        let area = |point: &OperatingPoint| {
            point.precision * (point.recall - std::mem::replace(&mut recall, point.recall))
        };
        self.0.iter().map(area).sum()
    }

    /// What calling every score of at least `threshold` positive gives.
    pub fn at_threshold(&self, threshold: f64) -> OperatingPoint {
        let passed = self.0.partition_point(|point| point.threshold >= threshold);
        let none = OperatingPoint { threshold, precision: 0.0, recall: 0.0 };
        self.0[..passed].last().map_or(none, |point| OperatingPoint { threshold, ..*point })
    }

    /// The strictest point that reaches `recall`.
    pub fn at_recall(&self, recall: f64) -> Option<OperatingPoint> {
        self.0.iter().find(|point| point.recall >= recall).copied()
    }

    /// The point with the most recall that keeps `precision`.
    pub fn at_precision(&self, precision: f64) -> Option<OperatingPoint> {
        self.0.iter().rfind(|point| point.precision >= precision).copied()
    }
}

pub fn f_beta(point: OperatingPoint, beta: f64) -> f64 {
    let denominator = beta * beta * point.precision + point.recall;
    if denominator == 0.0 {
        return 0.0;
    }
    (1.0 + beta * beta) * point.precision * point.recall / denominator
}

/// The chance that a positive scores above another row, with a tie counted as half.
pub fn auroc(scored: impl IntoIterator<Item = (f64, bool)>) -> f64 {
    let mut scored: Vec<_> = scored.into_iter().collect();
    scored.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut positives, mut below, mut wins) = (0.0, 0.0, 0.0);
    for tied in scored.chunk_by(|a, b| a.0 == b.0) {
        let here = tied.iter().filter(|row| row.1).count() as f64;
        let others = tied.len() as f64 - here;
        wins += here * (below + others / 2.0);
        (positives, below) = (positives + here, below + others);
    }
    wins / f64::max(positives * below, 1.0)
}

/// The gap between stated chance and observed share, averaged over ten equal bins by their size.
pub fn calibration_error(scored: impl IntoIterator<Item = (f64, bool)>) -> f64 {
    let mut gaps = [0.0; 10];
    let mut rows = 0usize;
    for (chance, positive) in scored {
        gaps[((chance * 10.0) as usize).min(9)] += chance - f64::from(positive);
        rows += 1;
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f64>() / rows.max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_count_as_one_step() {
        let curve = PrecisionRecall::new([(0.9, true), (0.5, true), (0.5, false), (0.1, false)]);
        assert!((curve.average_precision() - (0.5 + 0.5 * 2.0 / 3.0)).abs() < 1e-12);
        assert_eq!(curve.at_threshold(0.6).recall, 0.5);
        assert_eq!(curve.at_threshold(0.95).recall, 0.0);
        assert_eq!(curve.at_recall(0.6).unwrap().threshold, 0.5);
        assert_eq!(curve.at_precision(0.9).unwrap().threshold, 0.9);
        assert!((f_beta(curve.at_threshold(0.5), 1.0) - 0.8).abs() < 1e-12);
    }

    #[test]
    fn auroc_counts_a_tie_as_half() {
        assert_eq!(auroc([(0.9, true), (0.5, true), (0.5, false), (0.1, false)]), 3.5 / 4.0);
    }

    #[test]
    fn calibration_error_weighs_bins_by_size() {
        let error = calibration_error([(0.5, true), (0.5, false), (0.9, false), (0.9, false)]);
        assert!((error - 0.45).abs() < 1e-12);
    }
}
