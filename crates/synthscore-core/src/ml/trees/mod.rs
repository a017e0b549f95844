//! Forests and boosted trees over small whole-number features.

pub mod boosting;
pub mod forest;
pub mod masked;

use serde::{Deserialize, Serialize};

use super::artifact::ArtifactError;

/// Trees walked side by side, so that one's loads overlap the others'.
const LANES: usize = 8;

/// Training rows, a feature after another.
pub struct Table {
    rows: usize,
    width: usize,
    values: Vec<u8>,
}

impl Table {
    pub fn new(width: usize, rows: impl ExactSizeIterator<Item = Vec<u8>>) -> Self {
        let mut table = Self { rows: rows.len(), width, values: vec![0; rows.len() * width] };
        for (at, row) in rows.enumerate() {
            for (feature, &value) in row.iter().enumerate().filter(|(_, value)| **value > 0) {
                table.values[feature * table.rows + at] = value;
            }
        }
        table
    }

    fn column(&self, feature: usize) -> &[u8] {
        &self.values[feature * self.rows..][..self.rows]
    }

    /// The table of these features alone.
    pub fn only(&self, features: &[u16]) -> Self {
        let values = features.iter().flat_map(|&feature| self.column(feature.into()));
        Self { rows: self.rows, width: features.len(), values: values.copied().collect() }
    }

    /// Moves the rows that go left to the front, keeping their order, and counts them.
    fn partition(&self, rows: &mut [u32], split: Split) -> usize {
        let column = self.column(split.feature.into());
        let (mut left, mut right) = (0, 0);
        let mut rest = vec![0; rows.len()];
        for at in 0..rows.len() {
            let row = rows[at];
            let goes_right = column[row as usize] > split.threshold;
            (rows[left], rest[right]) = (row, row);
            left += usize::from(!goes_right);
            right += usize::from(goes_right);
        }
        rows[left..].copy_from_slice(&rest[..right]);
        left
    }
}

/// Rows with more than `threshold` of `feature` go right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Split {
    feature: u16,
    threshold: u8,
}

/// No row goes right here, so a leaf is a node that leads back to itself.
const LEAF: Split = Split { feature: 0, threshold: u8::MAX };

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Node {
    split: Split,
    /// The right child follows the left one.
    left: u32,
}

/// A sum of trees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trees {
    roots: Vec<u32>,
    nodes: Vec<Node>,
    /// What each node adds if it is a leaf.
    values: Vec<f32>,
}

impl Trees {
    fn add_leaf(&mut self) -> usize {
        self.nodes.push(Node { split: LEAF, left: self.nodes.len() as u32 });
        self.values.push(0.0);
        self.nodes.len() - 1
    }

    fn add_root(&mut self) -> usize {
        self.roots.push(self.nodes.len() as u32);
        self.add_leaf()
    }

    /// Turns a leaf into a split, and gives its two new leaves.
    fn split(&mut self, leaf: usize, split: Split) -> [usize; 2] {
        let children = [self.add_leaf(), self.add_leaf()];
        self.nodes[leaf] = Node { split, left: children[0] as u32 };
        children
    }

    /// Up to `most` features, from the one that is split on most often.
    pub fn most_used(&self, most: usize) -> Vec<u16> {
        let splits = self.nodes.iter().filter(|node| node.split != LEAF);
        let mut features: Vec<_> = splits.map(|node| node.split.feature).collect();
        features.sort_unstable();
        let mut uses: Vec<_> = features.chunk_by(|a, b| a == b).collect();
        uses.sort_by_key(|uses| std::cmp::Reverse(uses.len()));
        uses.into_iter().take(most).map(|uses| uses[0]).collect()
    }

    /// Makes trees that were fitted on some columns read those of a wider row.
    pub fn renumber(&mut self, columns: &[u16]) {
        for node in self.nodes.iter_mut().filter(|node| node.split != LEAF) {
            node.split.feature = columns[usize::from(node.split.feature)];
        }
    }

    /// Call this on trees read from a file, before anything else.
    pub fn check(&self, width: usize) -> Result<(), ArtifactError> {
        let count = self.nodes.len();
        // Children come after their parent, so there is no cycle.
        let is_sound = |(at, node): (usize, &Node)| {
            let left = node.left as usize;
            usize::from(node.split.feature) < width
                && if left == at { node.split == LEAF } else { at < left && left + 1 < count }
        };
        let sound = self.values.len() == count
            && self.values.iter().all(|value| value.is_finite())
            && self.roots.iter().all(|&root| (root as usize) < count)
            && self.nodes.iter().enumerate().all(is_sound);
        sound.then_some(()).ok_or_else(|| ArtifactError::Malformed("its trees are broken".into()))
    }

    pub fn sum(&self, row: &[u8]) -> f64 {
        let (groups, rest) = self.roots.as_chunks::<LANES>();
        let grouped = groups.iter().map(|&roots| self.walk(roots, row));
        grouped.chain(rest.iter().map(|&root| self.walk([root], row))).sum()
    }

    #[inline]
    fn walk<const TREES: usize>(&self, mut places: [u32; TREES], row: &[u8]) -> f64 {
        let mut progress = 0;
        loop {
            for place in &mut places {
                let Node { split, left } = self.nodes[*place as usize];
                *place = left + u32::from(row[usize::from(split.feature)] > split.threshold);
            }
            // Places only ever rise, until all are leaves.
            let total: u64 = places.iter().copied().map(u64::from).sum();
            if total == std::mem::replace(&mut progress, total) {
                return places.iter().map(|&leaf| f64::from(self.values[leaf as usize])).sum();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_pcg::Pcg64Mcg;

    use super::{boosting::Boosting, forest::Forest, masked::MaskedTrees, *};

    /// A rule on two of six features, which needs a split under a split.
    fn examples(seed: u64) -> (Vec<Vec<u8>>, Vec<bool>) {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut row = || (0..6).map(|_| rng.random_range(0..5)).collect::<Vec<u8>>();
        let rows: Vec<_> = (0..600).map(|_| row()).collect();
        let labels = rows.iter().map(|row| row[1] > 0 && row[4] < 3).collect();
        (rows, labels)
    }

    fn forest() -> Trees {
        let (rows, labels) = examples(1);
        let forest = Forest { trees: 21, max_depth: 20, min_leaf: 1, features: 3, sample: 0.5 };
        forest.fit(&Table::new(6, rows.into_iter()), &labels, 7)
    }

    fn mistakes(trees: &Trees, cut: f64) -> usize {
        let (rows, labels) = examples(2);
        rows.iter().zip(labels).filter(|(row, label)| (trees.sum(row) > cut) != *label).count()
    }

    #[test]
    fn a_forest_learns_a_rule_the_same_way_each_time() {
        assert_eq!(mistakes(&forest(), 0.5), 0);
        assert_eq!(forest(), forest());
    }

    #[test]
    fn boosting_learns_a_rule() {
        let (rows, labels) = examples(1);
        let boosting = Boosting {
            trees: 43,
            leaves: 5,
            rate: 0.3,
            min_leaf: 5,
            l2: 1.0,
            features: 0.7,
            sample: 0.8,
        };
        let trees = boosting.fit(&Table::new(6, rows.into_iter()), &labels, 7);
        assert_eq!(mistakes(&trees, 0.0), 0);
        assert!(trees.check(6).is_ok());
    }

    #[test]
    fn masks_give_the_sum_that_walking_does() {
        let (rows, mut labels) = examples(1);
        // Noise grows the trees to their full size.
        labels.iter_mut().step_by(3).for_each(|label| *label = !*label);
        let fit = |leaves| {
            let boosting = Boosting {
                trees: 70,
                leaves,
                rate: 0.3,
                min_leaf: 2,
                l2: 1.0,
                features: 0.7,
                sample: 0.8,
            };
            boosting.fit(&Table::new(6, rows.iter().cloned()), &labels, 7)
        };
        let trees = fit(masked::MAX_LEAVES);
        let masked = MaskedTrees::try_from(trees.clone()).unwrap();
        for mut row in examples(2).0.into_iter().chain([vec![0; 6], vec![255; 6]]) {
            row.push(9);
            let sparse = (0..).zip(row[2..].iter().copied()).filter(|entry| entry.1 > 0);
            let sum = masked.sum(&row[..2], &sparse.collect::<Vec<_>>());
            assert!((sum - trees.sum(&row)).abs() < 1e-5, "{row:?}");
        }
        assert!(MaskedTrees::try_from(fit(masked::MAX_LEAVES + 1)).is_err());
    }

    #[test]
    fn broken_trees_are_refused() {
        let damages: [fn(&mut Trees); 6] = [
            |trees| trees.nodes[1].left = 0,
            |trees| trees.nodes[0].left = 0,
            |trees| trees.nodes[0].left = trees.nodes.len() as u32 - 1,
            |trees| trees.nodes[0].split.feature = 6,
            |trees| trees.roots[0] = u32::MAX,
            |trees| trees.values[3] = f32::NAN,
        ];
        assert!(forest().check(6).is_ok());
        for damage in damages {
            let mut trees = forest();
            damage(&mut trees);
            assert!(trees.check(6).is_err());
        }
    }
}
