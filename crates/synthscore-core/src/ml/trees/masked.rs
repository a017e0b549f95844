//! Small trees read a feature at a time, as in QuickScorer (Lucchese et al., SIGIR 2015).
//!
//! Each tree has a bit for each leaf, from left to right. A split that sends a row right clears the
//! bits of its left side, and the row's leaf is the first bit left. A feature that is zero sends
//! every row left, so a sparse row costs only its other features.

use std::collections::BTreeMap;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Split, Trees};
use crate::ml::artifact::ArtifactError;

pub const MAX_LEAVES: usize = u16::BITS as usize;
/// The masks take memory by the square of this.
const MAX_TREES: usize = 512;
/// The trees whose bits are held in registers together.
const BLOCK: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Masks([u16; BLOCK]);

const OPEN: Masks = Masks([u16::MAX; BLOCK]);

/// Where a feature's values start in `steps`, and the highest value that differs from the last.
#[derive(Clone, Copy, Default)]
struct Feature {
    start: u32,
    highest: u8,
}

/// The same sum as the [`Trees`] that it is made from, and stored as.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Trees", into = "Trees")]
pub struct MaskedTrees {
    trees: Trees,
    /// The last is unused, and stands for all after it.
    features: Vec<Feature>,
    /// The features that some split reads, in order.
    used: Vec<u16>,
    /// For each value of a feature, its place in `masks`; 0 if it clears nothing.
    steps: Vec<u16>,
    /// For each step, the bits that it leaves in each block of trees.
    masks: Vec<Masks>,
    leaves: Vec<[[f32; MAX_LEAVES]; BLOCK]>,
}

impl From<MaskedTrees> for Trees {
    fn from(masked: MaskedTrees) -> Self {
        masked.trees
    }
}

impl TryFrom<Trees> for MaskedTrees {
    type Error = ArtifactError;

    fn try_from(trees: Trees) -> Result<Self, ArtifactError> {
        trees.check(1 << u16::BITS)?;
        let too_large = || ArtifactError::Malformed("its trees are too large".into());
        if trees.roots.len() > MAX_TREES {
            return Err(too_large());
        }
        let blocks = trees.roots.len().div_ceil(BLOCK);
        let mut leaves = vec![[[0.0; MAX_LEAVES]; BLOCK]; blocks];
        // For each feature and threshold, the trees that split there and the bits that stay.
        let mut splits = BTreeMap::<(u16, u8), Vec<(usize, u16)>>::new();
        for (tree, &root) in trees.roots.iter().enumerate() {
            let mut values = Vec::new();
            let mut note = |split: Split, cleared: u16| {
                splits.entry((split.feature, split.threshold)).or_default().push((tree, !cleared));
            };
            trees.number_leaves(root, 0, &mut values, &mut note).ok_or_else(too_large)?;
            leaves[tree / BLOCK][tree % BLOCK][..values.len()].copy_from_slice(&values);
        }
        let width = splits.last_key_value().map_or(0, |(&(last, _), _)| usize::from(last) + 1);
        let (mut features, mut steps) = (vec![Feature::default(); width + 1], vec![0]);
        let (mut masks, mut used) = (vec![OPEN; blocks], Vec::new());
        for (step, ((feature, threshold), kept)) in (1..).zip(splits) {
            let (index, feature) = (feature, &mut features[usize::from(feature)]);
            if feature.start == 0 {
                used.push(index);
                feature.start = steps.len() as u32;
                steps.push(0);
            }
            // A value above this threshold is above the feature's lower ones too.
            let below = steps[steps.len() - 1];
            feature.highest = threshold.saturating_add(1);
            steps.resize(feature.start as usize + usize::from(threshold) + 1, below);
            steps.push(step as u16);
            masks
                .extend_from_within(usize::from(below) * blocks..(usize::from(below) + 1) * blocks);
            for (tree, bits) in kept {
                masks[step * blocks + tree / BLOCK].0[tree % BLOCK] &= bits;
            }
        }
        Ok(Self { trees, features, used, steps, masks, leaves })
    }
}

impl Trees {
    /// Adds the leaves under `node` to `values`, and tells `note` each split's left ones. Gives
    /// the bits of them all, or nothing if the tree has too many.
    fn number_leaves(
        &self,
        node: u32,
        depth: usize,
        values: &mut Vec<f32>,
        note: &mut impl FnMut(Split, u16),
    ) -> Option<u16> {
        if depth.max(values.len()) >= MAX_LEAVES {
            return None;
        }
        let super::Node { split, left } = self.nodes[node as usize];
        if left == node {
            values.push(self.values[node as usize]);
            return Some(1 << (values.len() - 1));
        }
        let on_the_left = self.number_leaves(left, depth + 1, values, note)?;
        note(split, on_the_left);
        Some(on_the_left | self.number_leaves(left + 1, depth + 1, values, note)?)
    }
}

impl MaskedTrees {
    /// The row is `dense`, then zeros but for `sparse`, whose features count on from there.
    pub fn sum(&self, dense: &[u8], sparse: &[(u32, u8)]) -> f64 {
        let step = |Feature { start, highest }, value: u8| {
            self.steps[start as usize + usize::from(value.min(highest))]
        };
        let mut taken = SmallVec::<[u16; 256]>::from_elem(0, dense.len() + sparse.len());
        let used = &self.used[..self.used.partition_point(|&at| usize::from(at) < dense.len())];
        let (taken, mut count) = (&mut taken[..], used.len());
        for (taken, &at) in taken.iter_mut().zip(used) {
            *taken = step(self.features[usize::from(at)], dense[usize::from(at)]);
        }
        // Most fragments are in no split, and which are is hard to predict: so there is no branch.
        let last = self.features.len() - 1;
        for &(at, value) in sparse {
            let feature = self.features[last.min(dense.len() + at as usize)];
            taken[count] = step(feature, value);
            count += usize::from(feature.start != 0);
        }
        let taken = &taken[..count];
        dispatch!(Level::new(), _simd => self.sum_after(taken))
    }

    #[inline(always)]
    fn sum_after(&self, steps: &[u16]) -> f64 {
        let mut sums = [0.0f32; 8];
        for (block, leaves) in self.leaves.iter().enumerate() {
            let mut open = OPEN.0;
            for &step in steps {
                let masks = &self.masks[usize::from(step) * self.leaves.len() + block];
                open.iter_mut().zip(&masks.0).for_each(|(open, kept)| *open &= kept);
            }
            for (bits, values) in open.as_chunks::<8>().0.iter().zip(leaves.as_chunks::<8>().0) {
                for lane in 0..8 {
                    sums[lane] += values[lane][bits[lane].trailing_zeros() as usize % MAX_LEAVES];
                }
            }
        }
        sums.into_iter().map(f64::from).sum()
    }
}
