//! A random forest of Gini trees with balanced class weights, grown as scikit-learn 1.9 grows it.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::{Split, Table, Trees};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forest {
    pub trees: usize,
    pub max_depth: usize,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// Features tried at each split.
    pub features: usize,
    /// The size of each tree's bootstrap, as a share of the rows.
    pub sample: f64,
}

/// Rows of each class: false, then true.
type Counts = [usize; 2];

struct Grower<'a> {
    settings: Forest,
    table: &'a Table,
    labels: &'a [bool],
    /// Every feature, in an order that each split shuffles further.
    features: Vec<u16>,
    rng: Pcg64Mcg,
}

impl Forest {
    /// Trees whose sum is the share of `true` in a row's leaves, averaged over the forest.
    pub fn fit(self, table: &Table, labels: &[bool], seed: u64) -> Trees {
        let (yes, no): (Vec<u32>, Vec<u32>) =
            (0..labels.len() as u32).partition(|&row| labels[row as usize]);
        let classes: Vec<_> = [no, yes].into_iter().filter(|rows| !rows.is_empty()).collect();
        let mut grower = Grower {
            settings: self,
            table,
            labels,
            features: (0..table.width as u16).collect(),
            rng: Pcg64Mcg::seed_from_u64(seed),
        };
        let drawn = (labels.len() as f64 * self.sample).ceil() as usize;
        let mut trees = Trees::default();
        for _ in 0..self.trees {
            // The weights act in the bootstrap, where each class is as likely as the other.
            let draw = |_| classes.choose(&mut grower.rng)?.choose(&mut grower.rng).copied();
            let mut rows: Vec<_> = (0..drawn).filter_map(draw).collect();
            let root = trees.add_root();
            grower.grow(&mut trees, root, &mut rows, 0);
        }
        trees
    }
}

/// Gini impurity times the number of rows, halved.
fn gini([no, yes]: Counts) -> f64 {
    (no * yes) as f64 / (no + yes) as f64
}

impl Grower<'_> {
    fn grow(&mut self, trees: &mut Trees, node: usize, rows: &mut [u32], depth: usize) {
        let positives = rows.iter().filter(|&&row| self.labels[row as usize]).count();
        let counts = [rows.len() - positives, positives];
        let open = depth < self.settings.max_depth && !counts.contains(&0);
        let Some(split) = open.then(|| self.best_split(rows, counts)).flatten() else {
            trees.values[node] = positives as f32 / (rows.len() * self.settings.trees) as f32;
            return;
        };
        let middle = self.table.partition(rows, split);
        let (left, right) = rows.split_at_mut(middle);
        for (child, rows) in trees.split(node, split).into_iter().zip([left, right]) {
            self.grow(trees, child, rows, depth + 1);
        }
    }

    fn best_split(&mut self, rows: &[u32], total: Counts) -> Option<Split> {
        let mut best: Option<(f64, Split)> = None;
        let mut histogram = [[0; 2]; 256];
        let mut varies = false;
        for tried in 0..self.features.len() {
            // A constant feature uses up a try, but the search goes on until one varies.
            if tried >= self.settings.features && varies {
                break;
            }
            let drawn = self.rng.random_range(tried..self.features.len());
            self.features.swap(tried, drawn);
            let feature = self.features[tried];
            let column = self.table.column(feature.into());
            let mut highest = 0;
            for &row in rows {
                let value = usize::from(column[row as usize]);
                histogram[value][usize::from(self.labels[row as usize])] += 1;
                highest = highest.max(value);
            }
            let (mut left, mut below) = ([0; 2], None);
            for (value, bin) in histogram[..=highest].iter_mut().enumerate() {
                let here: Counts = std::mem::take(bin);
                if here == [0; 2] {
                    continue;
                }
                if let Some(below) = below.replace(value) {
                    varies = true;
                    let right = [total[0] - left[0], total[1] - left[1]];
                    let impurity = gini(left) + gini(right);
                    if (left[0] + left[1]).min(right[0] + right[1]) >= self.settings.min_leaf
                        && best.is_none_or(|(lowest, _)| impurity < lowest)
                    {
                        let threshold = below.midpoint(value) as u8;
                        best = Some((impurity, Split { feature, threshold }));
                    }
                }
                left = [left[0] + here[0], left[1] + here[1]];
            }
        }
        best.map(|(_, split)| split)
    }
}
