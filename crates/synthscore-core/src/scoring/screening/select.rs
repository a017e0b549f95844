//! The easiest pairs of two lists, without listing them all.
//!
//! A pair's difficulty is a mean, so with both lists sorted, each row of the grid of pairs rises
//! and the next easiest pair is always on a short frontier. Ties go to the easier amine, then to
//! the earlier amine, then likewise by aldehyde.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

#[derive(Clone, Copy, Debug)]
pub enum Selection {
    TopPercent(f64),
    TopK(u64),
    MaxDifficulty(f64),
}

pub fn pair_difficulty(amine: f64, aldehyde: f64) -> f64 {
    (amine + aldehyde) / 2.0
}

/// The pairs that a selection may take.
pub struct Grid {
    /// Difficulty and index in the caller's list, easiest first.
    amines: Vec<(f64, u32)>,
    aldehydes: Vec<(f64, u32)>,
    per_precursor: usize,
    /// All pairs, whatever the two limits allow.
    pairs: u64,
}

impl Grid {
    pub fn new(amines: &[f64], aldehydes: &[f64], hardest: Option<f64>, cap: Option<u64>) -> Self {
        let sorted = |difficulties: &[f64]| {
            let mut list: Vec<_> = difficulties.iter().copied().zip(0..).collect();
            list.retain(|entry| hardest.is_none_or(|hardest| entry.0 <= hardest));
            list.sort_by(|a, b| a.0.total_cmp(&b.0));
            list
        };
        Self {
            amines: sorted(amines),
            aldehydes: sorted(aldehydes),
            per_precursor: cap.unwrap_or(u64::MAX).min(u32::MAX.into()) as usize,
            pairs: amines.len() as u64 * aldehydes.len() as u64,
        }
    }

    /// The aldehydes that an amine can pair with. Taking pairs easiest first under a cap of n,
    /// the n easiest amines use up the n easiest aldehydes, the next n the next, and so on.
    fn partners(&self, amine: usize) -> Range<usize> {
        let start = amine - amine % self.per_precursor;
        let end = start.saturating_add(self.per_precursor);
        start.min(self.aldehydes.len())..end.min(self.aldehydes.len())
    }

    /// How many pairs `selection` takes.
    pub fn count(&self, selection: Selection) -> u64 {
        let (wanted, hardest) = match selection {
            Selection::TopK(k) => (k, f64::INFINITY),
            Selection::TopPercent(percent) => (share(self.pairs, percent), f64::INFINITY),
            Selection::MaxDifficulty(hardest) => (u64::MAX, hardest),
        };
        let allowed = self.amines.iter().enumerate().map(|(at, amine)| {
            let partners = &self.aldehydes[self.partners(at)];
            partners.partition_point(|partner| pair_difficulty(amine.0, partner.0) <= hardest)
                as u64
        });
        wanted.min(allowed.sum())
    }

    /// Every pair as indices of the caller's lists, (amine, aldehyde), easiest first.
    pub fn easiest(&self) -> impl Iterator<Item = (u32, u32)> {
        // The bits of floats that are not negative sort as the floats do.
        let entry = |amine: usize, aldehyde: usize| {
            (amine < self.amines.len() && self.partners(amine).contains(&aldehyde)).then(|| {
                let difficulty = pair_difficulty(self.amines[amine].0, self.aldehydes[aldehyde].0);
                Reverse((difficulty.to_bits(), amine, aldehyde))
            })
        };
        let mut frontier = BinaryHeap::from_iter(entry(0, 0));
        std::iter::from_fn(move || {
            let Reverse((_, amine, aldehyde)) = frontier.pop()?;
            frontier.extend(entry(amine, aldehyde + 1));
            if aldehyde == self.partners(amine).start {
                frontier.extend(entry(amine + 1, self.partners(amine + 1).start));
            }
            Some((self.amines[amine].1, self.aldehydes[aldehyde].1))
        })
    }
}

/// Rounds up in whole numbers: in floats, 0.07% of 10,000 is a little over 7.
fn share(pairs: u64, percent: f64) -> u64 {
    const SCALE: u128 = 1_000_000_000_000;
    let scaled = ((percent * SCALE as f64).round() as u128).max(1);
    (u128::from(pairs) * scaled).div_ceil(100 * SCALE) as u64
}

#[cfg(test)]
mod tests {
    use proptest::{option, prelude::*, test_runner::RngSeed};

    use super::*;

    /// Few distinct values, so that most pairs tie.
    fn difficulty() -> impl Strategy<Value = f64> {
        prop_oneof![(0..=10u8).prop_map(|tenths| f64::from(tenths) / 10.0), 0.0..1.0]
    }

    fn selection() -> impl Strategy<Value = Selection> {
        prop_oneof![
            (1..200u64).prop_map(Selection::TopK),
            (1..=100u8).prop_map(|percent| Selection::TopPercent(percent.into())),
            difficulty().prop_map(Selection::MaxDifficulty),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_selection_equals_brute_force(
            amines in prop::collection::vec(difficulty(), 0..15),
            aldehydes in prop::collection::vec(difficulty(), 0..12),
            selection in selection(),
            hardest in option::of(difficulty()),
            cap in option::of(1..6u64),
        ) {
            let mut all = Vec::new();
            for (i, &a) in amines.iter().enumerate() {
                for (j, &b) in aldehydes.iter().enumerate() {
                    all.push(((a + b) / 2.0, a, i, b, j));
                }
            }
            all.sort_by(|x, y| x.partial_cmp(y).unwrap());
            let pairs = all.len();
            let (mut amine_uses, mut aldehyde_uses) = ([0; 15], [0; 12]);
            all.retain(|&(_, a, i, b, j)| {
                let fits = a.max(b) <= hardest.unwrap_or(1.0)
                    && amine_uses[i].max(aldehyde_uses[j]) < cap.unwrap_or(u64::MAX);
                amine_uses[i] += u64::from(fits);
                aldehyde_uses[j] += u64::from(fits);
                fits
            });
            match selection {
                Selection::TopK(k) => all.truncate(k as usize),
                Selection::TopPercent(percent) => all.truncate((pairs * percent as usize).div_ceil(100)),
                Selection::MaxDifficulty(most) => all.retain(|pair| pair.0 <= most),
            }
            let expected: Vec<_> = all.iter().map(|pair| (pair.2 as u32, pair.4 as u32)).collect();

            let grid = Grid::new(&amines, &aldehydes, hardest, cap);
            prop_assert_eq!(grid.count(selection), expected.len() as u64);
            prop_assert_eq!(grid.easiest().take(expected.len()).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_share_rounds_up_only_where_it_is_not_whole() {
        assert_eq!(share(10_000, 0.07), 7);
        assert_eq!(share(700_014, 1.0), 7001);
        assert_eq!(share(5, 1e-30), 1);
        assert_eq!(share(0, 50.0), 0);
    }
}
