//! Feed-forward networks over dense and sparse inputs.
//!
//! A row's output never depends on the other rows of its batch, down to the last bit.

mod kernel;
pub mod learn;
pub mod set;

use ndarray::{Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};

use super::artifact::ArtifactError;
use kernel::LANES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    Identity,
    Relu,
    Tanh,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer {
    inputs: usize,
    outputs: usize,
    activation: Activation,
    /// One row an input. Each row, and the bias, is padded with zeros to whole vectors.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Layer {
    /// `weights` has one row an input and one column an output.
    pub fn new(
        weights: ArrayView2<f32>,
        bias: &[f32],
        activation: Activation,
    ) -> Result<Self, ArtifactError> {
        let (inputs, outputs) = weights.dim();
        if bias.len() != outputs {
            return Err(misshapen());
        }
        let mut layer = Self::zeros(inputs, outputs, activation);
        layer.bias[..outputs].copy_from_slice(bias);
        let stride = layer.stride();
        for ((input, output), &weight) in weights.indexed_iter() {
            layer.weights[input * stride + output] = weight;
        }
        Ok(layer)
    }

    fn zeros(inputs: usize, outputs: usize, activation: Activation) -> Self {
        let stride = outputs.next_multiple_of(LANES);
        let (weights, bias) = (vec![0.0; inputs * stride], vec![0.0; stride]);
        Self { inputs, outputs, activation, weights, bias }
    }

    fn stride(&self) -> usize {
        self.bias.len()
    }

    fn is_sound(&self) -> bool {
        self.outputs > 0
            && self.outputs.checked_next_multiple_of(LANES) == Some(self.stride())
            && self.inputs.checked_mul(self.stride()) == Some(self.weights.len())
            && self.weights.iter().chain(&self.bias).all(|weight| weight.is_finite())
    }
}

fn misshapen() -> ArtifactError {
    ArtifactError::Malformed("a network's layers do not fit together".into())
}

/// Rows of inputs. Each has the same dense inputs, then any of the sparse ones that follow them.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    dense: Vec<f32>,
    sparse: Vec<(u32, f32)>,
    /// Where each row's sparse inputs end.
    ends: Vec<usize>,
}

impl Batch {
    /// With room for this many rows of so many dense inputs, and a few sparse ones each.
    pub fn with_capacity(rows: usize, width: usize) -> Self {
        Self {
            dense: Vec::with_capacity(rows * width),
            sparse: Vec::with_capacity(16 * rows),
            ends: Vec::with_capacity(rows),
        }
    }

    /// Adds a row. Sparse inputs are numbered from 0, and a repeated one adds up.
    pub fn push(&mut self, dense: &[f32], sparse: impl IntoIterator<Item = (usize, f32)>) {
        self.dense(dense);
        sparse.into_iter().for_each(|(input, value)| self.sparse(input, value));
        self.end_row();
    }

    /// Adds dense inputs to the row being written.
    #[inline(always)]
    pub fn dense(&mut self, values: &[f32]) {
        self.dense.extend_from_slice(values);
    }

    /// Adds a sparse input to the row being written.
    #[inline(always)]
    pub fn sparse(&mut self, input: usize, value: f32) {
        self.sparse.push((input as u32, value));
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.ends.push(self.sparse.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    fn dense_width(&self) -> usize {
        self.dense.len().checked_div(self.len()).unwrap_or(0)
    }

    #[inline(always)]
    fn sparse_row(&self, row: usize) -> &[(u32, f32)] {
        &self.sparse[span(&self.ends, row)]
    }
}

/// The range of one item, from the list of where each ends.
#[inline(always)]
fn span(ends: &[usize], item: usize) -> std::ops::Range<usize> {
    item.checked_sub(1).map_or(0, |before| ends[before])..ends[item]
}

/// Every layer's output for a batch, one row an input row.
pub struct Pass(Vec<Array2<f32>>, usize);

impl Pass {
    pub fn output(&self) -> ArrayView2<'_, f32> {
        self.0[self.0.len() - 1].slice(s![.., ..self.1])
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    layers: Vec<Layer>,
}

impl Network {
    pub fn new(layers: Vec<Layer>) -> Result<Self, ArtifactError> {
        let network = Self { layers };
        network.shape()?;
        Ok(network)
    }

    /// The numbers of inputs (dense and sparse together) and of outputs, if the layers fit.
    fn shape(&self) -> Result<(usize, usize), ArtifactError> {
        let sound = self.layers.iter().all(Layer::is_sound)
            && self.layers.windows(2).all(|pair| pair[0].outputs == pair[1].inputs);
        let ends = self.layers.first().zip(self.layers.last()).filter(|_| sound);
        ends.map(|(first, last)| (first.inputs, last.outputs)).ok_or_else(misshapen)
    }

    /// Call this on a network read from a file, before anything else.
    pub fn check(&self, inputs: usize, outputs: usize) -> Result<(), ArtifactError> {
        if self.shape()? == (inputs, outputs) { Ok(()) } else { Err(misshapen()) }
    }

    fn outputs(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.outputs)
    }

    pub fn forward(&self, batch: &Batch) -> Pass {
        self.forward_with(batch, |_, _| {})
    }

    /// What the last layer saw for one row of a pass: the network's own description of the row.
    pub fn last_hidden(&self, pass: &Pass, row: usize) -> Vec<f32> {
        let layer = self.layers.len().saturating_sub(2);
        pass.0[layer].slice(s![row, ..self.layers[layer].outputs]).to_vec()
    }

    fn forward_with(&self, batch: &Batch, mut after: impl FnMut(&Layer, &mut [f32])) -> Pass {
        let mut outputs: Vec<Array2<f32>> = Vec::with_capacity(self.layers.len());
        for layer in &self.layers {
            let mut output = Array2::zeros((batch.len(), layer.stride()));
            let values = flat_mut(&mut output);
            match outputs.last() {
                None => kernel::first_layer(layer, batch, values),
                Some(input) => kernel::next_layer(layer, flat(input), input.ncols(), values),
            }
            after(layer, values);
            outputs.push(output);
        }
        Pass(outputs, self.outputs())
    }
}

fn flat(matrix: &Array2<f32>) -> &[f32] {
    matrix.as_slice().expect("our matrices are row-major")
}

fn flat_mut(matrix: &mut Array2<f32>) -> &mut [f32] {
    matrix.as_slice_mut().expect("our matrices are row-major")
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::prelude::*;
    use rand_pcg::Pcg64Mcg;

    use super::{Activation::*, *};

    #[test]
    fn dense_and_sparse_inputs_add_up() {
        let first = Layer::new(array![[1., -1.], [2., 0.], [0., 3.]].view(), &[0.5, 0.], Relu);
        let second = Layer::new(array![[0.1], [-0.2]].view(), &[0.1], Tanh);
        let network = Network::new(vec![first.unwrap(), second.unwrap()]).unwrap();
        let mut batch = Batch::default();
        batch.push(&[1.0], [(0, 2.0)]);
        batch.push(&[1.0], [(1, 1.0), (1, 1.0)]);
        let pass = network.forward(&batch);
        assert_eq!(network.last_hidden(&pass, 0), [5.5, 0.0]);
        assert_eq!(network.last_hidden(&pass, 1), [1.5, 5.0]);
        assert!((pass.output()[[1, 0]] - (-0.75f32).tanh()).abs() < 1e-6);
        assert!(network.check(3, 1).is_ok() && network.check(2, 1).is_err());
    }

    #[test]
    fn layers_that_do_not_fit_are_refused() {
        assert!(Network::new(vec![]).is_err());
        assert!(Network::new(vec![Layer::zeros(2, 3, Relu), Layer::zeros(4, 1, Relu)]).is_err());
        assert!(Network::new(vec![Layer { inputs: 9, ..Layer::zeros(2, 3, Relu) }]).is_err());
    }

    #[test]
    fn a_row_is_the_same_alone_and_in_a_batch() {
        let rng = &mut Pcg64Mcg::seed_from_u64(1);
        let network = Network::random(5, 7, &[(40, Tanh), (70, Relu), (3, Identity)], rng);
        let rows: Vec<[f32; 5]> = (0..20).map(|_| rng.random()).collect();
        let outputs = |rows: &[[f32; 5]]| {
            let mut batch = Batch::default();
            rows.iter().for_each(|row| batch.push(row, [(2, row[0])]));
            network.forward(&batch).output().to_owned()
        };
        let together = outputs(&rows);
        for (at, row) in rows.iter().enumerate() {
            assert_eq!(outputs(&[*row]).row(0), together.row(at));
        }
        assert!(outputs(&[]).is_empty());
    }
}
