//! A network over sets of any size: one network reads each member, and a second reads the
//! members' weighted sum and maximum beside the inputs of the set as a whole.

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{
    Activation, ArtifactError, Batch, Network, Pass, flat, flat_mut,
    learn::{Adam, Step},
    span,
};

/// How many inputs and outputs a set network has.
#[derive(Clone, Copy, Debug)]
pub struct SetShape {
    pub member_dense: usize,
    pub member_sparse: usize,
    pub whole: usize,
    pub outputs: usize,
}

#[derive(Clone, Debug, Default)]
pub struct SetBatch {
    members: Batch,
    weights: Vec<f32>,
    wholes: Vec<f32>,
    /// Where each set's members end.
    ends: Vec<usize>,
}

impl SetBatch {
    /// With room for this many members.
    pub fn with_capacity(members: usize, shape: SetShape) -> Self {
        let mut batch =
            Self { members: Batch::with_capacity(members, shape.member_dense), ..Self::default() };
        batch.weights.reserve(members);
        batch.wholes.reserve(members * shape.whole);
        batch
    }

    /// Adds dense inputs to the member being written.
    #[inline(always)]
    pub fn dense(&mut self, values: &[f32]) {
        self.members.dense(values);
    }

    /// Adds a sparse input to the member being written.
    #[inline(always)]
    pub fn sparse(&mut self, input: usize, value: f32) {
        self.members.sparse(input, value);
    }

    /// Adds several at once.
    #[inline(always)]
    pub fn sparse_list(&mut self, inputs: &[(u32, f32)]) {
        self.members.sparse.extend_from_slice(inputs);
    }

    /// Closes a member, with its weight in the set's sum.
    #[inline]
    pub fn end_member(&mut self, weight: f32) {
        self.members.end_row();
        self.weights.push(weight);
    }

    /// Closes a set, with the inputs of the set as a whole in any number of parts.
    #[inline]
    pub fn end_set(&mut self, whole: &[&[f32]]) {
        whole.iter().for_each(|part| self.wholes.extend_from_slice(part));
        self.ends.push(self.weights.len());
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetNetwork {
    /// Ends in a ReLU, so that a maximum over members starts from zero.
    member: Network,
    head: Network,
}

impl SetNetwork {
    /// An untrained network with ReLU layers of the given widths.
    pub fn random(shape: SetShape, member: &[usize], head: &[usize], rng: &mut impl Rng) -> Self {
        let relu = |widths: &[usize]| -> Vec<_> {
            widths.iter().map(|&width| (width, Activation::Relu)).collect()
        };
        let member = Network::random(shape.member_dense, shape.member_sparse, &relu(member), rng);
        let head = [relu(head), vec![(shape.outputs, Activation::Identity)]].concat();
        let head = Network::random(2 * member.outputs() + shape.whole, 0, &head, rng);
        Self { member, head }
    }

    /// Call this on a network read from a file, before anything else.
    pub fn check(&self, shape: SetShape) -> Result<(), ArtifactError> {
        let width = self.member.outputs();
        self.member.check(shape.member_dense + shape.member_sparse, width)?;
        self.head.check(2 * width + shape.whole, shape.outputs)
    }

    pub fn forward(&self, batch: &SetBatch) -> Pass {
        self.head.forward(&pool(batch, &self.member.forward(&batch.members)))
    }

    /// The network that a pass from [`Self::forward`] belongs to.
    pub fn head(&self) -> &Network {
        &self.head
    }

    /// Adds a constant to each output.
    pub fn shift_outputs(&mut self, shifts: &[f32]) {
        let bias = self.head.layers.last_mut().into_iter().flat_map(|layer| &mut layer.bias);
        bias.zip(shifts).for_each(|(bias, shift)| *bias += shift);
    }

    /// The gradients of the member network and of the head.
    fn gradients(
        &self,
        batch: &SetBatch,
        dropout: f32,
        rng: &mut impl Rng,
        loss: impl FnOnce(ArrayView2<f32>) -> Array2<f32>,
    ) -> [Network; 2] {
        let members = self.member.forward_dropping(&batch.members, dropout / 2.0, rng);
        let pooled = pool(batch, &members);
        let pass = self.head.forward_dropping(&pooled, dropout, rng);
        let (head, delta) = self.head.backward(&pooled, &pass, loss(pass.output()).view(), dropout);
        let pools = 2 * self.member.outputs();
        let delta = self.head.layers[0].input_gradient(&delta, pools, pools);
        let delta = unpool(batch, &members, &pooled, &delta);
        let (member, _) =
            self.member.backward(&batch.members, &members, delta.view(), dropout / 2.0);
        [member, head]
    }
}

/// One member's outputs, without their padding.
#[inline(always)]
fn outputs_of(members: &Pass, member: usize) -> &[f32] {
    let last = &members.0[members.0.len() - 1];
    &flat(last)[member * last.ncols()..][..members.1]
}

fn pool(batch: &SetBatch, members: &Pass) -> Batch {
    let (sets, width) = (batch.ends.len(), members.1);
    let whole = batch.wholes.len().checked_div(sets).unwrap_or(0);
    let mut dense = vec![0.0f32; sets * (2 * width + whole)];
    dispatch!(Level::new(), _simd => {
        for (set, row) in dense.chunks_exact_mut(2 * width + whole).enumerate() {
            let (sums, rest) = row.split_at_mut(width);
            let (maxima, wholes) = rest.split_at_mut(width);
            for member in span(&batch.ends, set) {
                let (weight, outputs) = (batch.weights[member], outputs_of(members, member));
                for ((sum, maximum), &output) in sums.iter_mut().zip(&mut *maxima).zip(outputs) {
                    *sum += weight * output;
                    *maximum = maximum.max(output);
                }
            }
            wholes.copy_from_slice(&batch.wholes[set * whole..][..whole]);
        }
    });
    Batch { dense, sparse: Vec::new(), ends: vec![0; sets] }
}

/// Hands the gradient of the pooled rows back to the members that made them.
fn unpool(batch: &SetBatch, members: &Pass, pooled: &Batch, delta: &Array2<f32>) -> Array2<f32> {
    let width = members.1;
    let mut gradient = Array2::zeros((batch.weights.len(), width));
    for (set, delta) in flat(delta).chunks_exact(2 * width).enumerate() {
        let (of_sums, of_maxima) = delta.split_at(width);
        let maxima = &pooled.dense[set * pooled.dense_width() + width..][..width];
        for member in span(&batch.ends, set) {
            let (weight, outputs) = (batch.weights[member], outputs_of(members, member));
            let row = &mut flat_mut(&mut gradient)[member * width..][..width];
            for (at, slope) in row.iter_mut().enumerate() {
                let largest = f32::from(outputs[at] == maxima[at]);
                *slope = weight * of_sums[at] + largest * of_maxima[at];
            }
        }
    }
    gradient
}

/// A set network in training.
pub struct SetLearner {
    pub network: SetNetwork,
    moments: [Adam; 2],
}

impl SetLearner {
    pub fn new(network: SetNetwork) -> Self {
        Self { moments: [Adam::new(&network.member), Adam::new(&network.head)], network }
    }

    /// As [`Adam::learn`]. The member network gets half of the step's dropout.
    pub fn learn(
        &mut self,
        batch: &SetBatch,
        step: Step,
        rng: &mut impl Rng,
        loss: impl FnOnce(ArrayView2<f32>) -> Array2<f32>,
    ) {
        let [member, head] = self.network.gradients(batch, step.dropout, rng, loss);
        self.moments[0].apply(&mut self.network.member, &member, step);
        self.moments[1].apply(&mut self.network.head, &head, step);
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_pcg::Pcg64Mcg;

    use super::{super::learn::tests::assert_gradient, *};

    #[test]
    fn the_gradient_passes_through_pooling() {
        let rng = &mut Pcg64Mcg::seed_from_u64(5);
        let shape = SetShape { member_dense: 2, member_sparse: 3, whole: 1, outputs: 1 };
        let network = SetNetwork::random(shape, &[6, 5], &[4], rng);
        network.check(shape).unwrap();
        let mut batch = SetBatch::default();
        for members in [1, 3] {
            for member in 0..members {
                batch.dense(&rng.random::<[f32; 2]>());
                batch.sparse(member, 1.0);
                batch.end_member(0.4);
            }
            batch.end_set(&[&[rng.random()]]);
        }
        let [member, head] =
            network.gradients(&batch, 0.0, rng, |output| Array2::ones(output.dim()));
        let loss = |member: &Network, head: &Network| {
            SetNetwork { member: member.clone(), head: head.clone() }.forward(&batch).output().sum()
        };
        assert_gradient(&network.member, &member, |member| loss(member, &network.head));
        assert_gradient(&network.head, &head, |head| loss(&network.member, head));
    }
}
