//! Gradient-boosted trees, grown best leaf first.
//!
//! Fragment counts are nearly all zero, so histograms visit only the other values.

use std::ops::{AddAssign, Range, Sub};

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::{Split, Table, Trees};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boosting {
    pub trees: usize,
    pub leaves: usize,
    pub rate: f64,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The penalty on a leaf's value; above 0.
    pub l2: f64,
    /// The share of the features that a tree may use.
    pub features: f64,
    /// The share of the rows that a tree is fitted on.
    pub sample: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Loss {
    /// Targets are chances, and the trees sum to their log-odds.
    Logistic,
    /// Squared error, but an error past this size pulls no harder.
    Huber(f64),
}

impl Loss {
    fn prior(self, targets: &[f64]) -> f64 {
        let (sum, rows) = (targets.iter().sum::<f64>(), targets.len() as f64);
        match self {
            Self::Logistic => ((sum + 1.0) / (rows - sum + 1.0)).ln(),
            Self::Huber(_) => sum / rows.max(1.0),
        }
    }

    fn derivatives(self, margin: f64, target: f64) -> Sums {
        let (gradient, curvature) = match self {
            Self::Logistic => {
                let chance = 1.0 / (1.0 + (-margin).exp());
                (chance - target, chance * (1.0 - chance))
            }
            Self::Huber(limit) => ((margin - target).clamp(-limit, limit), 1.0),
        };
        Sums { gradient, curvature, rows: 1 }
    }
}

/// The loss's first and second derivatives, summed over some rows.
#[derive(Clone, Copy, Default)]
struct Sums {
    gradient: f64,
    curvature: f64,
    rows: usize,
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.gradient += other.gradient;
        self.curvature += other.curvature;
        self.rows += other.rows;
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            gradient: self.gradient - other.gradient,
            curvature: self.curvature - other.curvature,
            rows: self.rows - other.rows,
        }
    }
}

/// One feature's values other than zero.
struct Sparse {
    /// The distinct values, in order.
    levels: Vec<u8>,
    /// A row, and the index of its level.
    entries: Vec<(u32, u8)>,
}

impl Sparse {
    fn new(column: &[u8]) -> Self {
        let present = || (0..).zip(column).filter(|(_, value)| **value > 0);
        let mut levels: Vec<u8> = present().map(|(_, &value)| value).collect();
        levels.sort_unstable();
        levels.dedup();
        let level = |value: &u8| levels.partition_point(|level| level < value) as u8;
        Self { entries: present().map(|(row, value)| (row, level(value))).collect(), levels }
    }
}

struct Leaf {
    node: usize,
    /// Its part of the sampled rows, and of the others.
    spans: [Range<usize>; 2],
    sums: Sums,
    histogram: Vec<Sums>,
    best: Option<(f64, Split)>,
}

/// What one tree is grown from.
struct Round<'a> {
    settings: Boosting,
    columns: &'a [Sparse],
    features: Vec<usize>,
    derivatives: Vec<Sums>,
    /// For each row, its bins in a histogram, which has one a level of each of `features`.
    bins: &'a [Vec<u32>],
    bin_count: usize,
}

impl Boosting {
    /// As [`Self::fit`], on the `most` features that a short first fit uses most. Masked trees
    /// take time by the features that they read.
    pub fn fit_narrow(self, table: &Table, labels: &[bool], most: usize, seed: u64) -> Trees {
        let short = Self { trees: 48, rate: 0.25, ..self };
        let features = short.fit(table, labels, seed).most_used(most);
        let mut trees = self.fit(&table.only(&features), labels, seed);
        trees.renumber(&features);
        trees
    }

    /// Trees whose sum is the log-odds of `true`.
    pub fn fit(self, table: &Table, labels: &[bool], seed: u64) -> Trees {
        let targets: Vec<_> = labels.iter().map(|&label| f64::from(label)).collect();
        self.fit_to(table, &targets, Loss::Logistic, seed)
    }

    pub fn fit_to(self, table: &Table, targets: &[f64], loss: Loss, seed: u64) -> Trees {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let columns: Vec<_> = (0..table.width).map(|at| Sparse::new(table.column(at))).collect();
        let prior = loss.prior(targets);
        let mut trees = Trees::default();
        let root = trees.add_root();
        trees.values[root] = prior as f32;
        let mut margins = vec![prior; targets.len()];
        let mut bins = vec![Vec::new(); targets.len()];
        for _ in 0..self.trees {
            let features: Vec<_> =
                (0..table.width).filter(|_| rng.random_bool(self.features)).collect();
            bins.iter_mut().for_each(Vec::clear);
            let mut bin_count = 0;
            for column in features.iter().map(|&feature| &columns[feature]) {
                for &(row, level) in &column.entries {
                    bins[row as usize].push(bin_count as u32 + u32::from(level));
                }
                bin_count += column.levels.len();
            }
            let derivatives = margins.iter().zip(targets);
            let derivatives = derivatives.map(|(&now, &aim)| loss.derivatives(now, aim)).collect();
            let round = Round {
                settings: self,
                columns: &columns,
                features,
                derivatives,
                bins: &bins,
                bin_count,
            };
            let (sampled, others) =
                (0..targets.len() as u32).partition(|_| rng.random_bool(self.sample));
            round.grow(&mut trees, table, [sampled, others], &mut margins);
        }
        trees
    }
}

impl Round<'_> {
    fn grow(&self, trees: &mut Trees, table: &Table, mut rows: [Vec<u32>; 2], margins: &mut [f64]) {
        let spans = [0..rows[0].len(), 0..rows[1].len()];
        let mut leaves = vec![self.leaf(trees.add_root(), spans, self.tally(&rows[0]))];
        while leaves.len() < self.settings.leaves {
            let open = leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, leaf.best?)));
            let Some((at, (_, split))) = open.max_by(|a, b| a.1.0.total_cmp(&b.1.0)) else { break };
            let Leaf { node, spans, sums, mut histogram, .. } = leaves.swap_remove(at);
            let middles = [0, 1].map(|set| {
                spans[set].start + table.partition(&mut rows[set][spans[set].clone()], split)
            });
            let [left, right] = trees.split(node, split);
            let mut sides = [
                (left, [0, 1].map(|set| spans[set].start..middles[set])),
                (right, [0, 1].map(|set| middles[set]..spans[set].end)),
            ];
            // The larger side's histogram is what the smaller one leaves of the parent's.
            sides.sort_by_key(|(_, spans)| spans[0].len());
            let [smaller, larger] = sides;
            let tally = self.tally(&rows[0][smaller.1[0].clone()]);
            histogram.iter_mut().zip(&tally.1).for_each(|(bin, &part)| *bin = *bin - part);
            leaves.push(self.leaf(larger.0, larger.1, (sums - tally.0, histogram)));
            leaves.push(self.leaf(smaller.0, smaller.1, tally));
        }
        for Leaf { node, spans, sums, .. } in leaves {
            let value = -self.settings.rate * sums.gradient / (sums.curvature + self.settings.l2);
            trees.values[node] = value as f32;
            for (rows, span) in rows.iter().zip(spans) {
                rows[span].iter().for_each(|&row| margins[row as usize] += value);
            }
        }
    }

    fn tally(&self, rows: &[u32]) -> (Sums, Vec<Sums>) {
        let (mut sums, mut histogram) = (Sums::default(), vec![Sums::default(); self.bin_count]);
        for &row in rows {
            let own = self.derivatives[row as usize];
            sums += own;
            self.bins[row as usize].iter().for_each(|&bin| histogram[bin as usize] += own);
        }
        (sums, histogram)
    }

    fn leaf(&self, node: usize, spans: [Range<usize>; 2], tally: (Sums, Vec<Sums>)) -> Leaf {
        let (sums, histogram) = tally;
        let Boosting { l2, min_leaf, .. } = self.settings;
        let score = |sums: Sums| sums.gradient * sums.gradient / (sums.curvature + l2);
        let (mut highest, mut best) = (score(sums), None);
        let mut rest = &histogram[..];
        for &feature in &self.features {
            let levels = &self.columns[feature].levels;
            let bins;
            (bins, rest) = rest.split_at(levels.len());
            let mut right = Sums::default();
            for (&bin, level) in bins.iter().zip(levels).rev().filter(|(bin, _)| bin.rows > 0) {
                right += bin;
                if right.rows.min(sums.rows - right.rows) < min_leaf {
                    continue;
                }
                let parted = score(right) + score(sums - right);
                if parted > highest {
                    highest = parted;
                    best = Some(Split { feature: feature as u16, threshold: level - 1 });
                }
            }
        }
        Leaf {
            node,
            spans,
            sums,
            histogram,
            best: best.map(|split| (highest - score(sums), split)),
        }
    }
}
