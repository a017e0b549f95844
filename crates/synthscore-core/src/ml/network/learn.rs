//! Back-propagation and AdamW.

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, linalg::general_mat_mul, s};
use rand::prelude::*;
use rand_distr::StandardNormal;

use super::{Activation, Batch, Layer, Network, Pass, flat, flat_mut, kernel::add_scaled};

/// The settings of one step of training.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub rate: f32,
    pub weight_decay: f32,
    /// The share of ReLU outputs that is zeroed.
    pub dropout: f32,
}

impl Step {
    /// This step when `done` of a run (0 to 1) has passed: a short warm-up, then cosine decay.
    pub fn scheduled(self, done: f32) -> Self {
        let warm = (0.05 + done * 50.0).min(1.0);
        let decay = 0.5 + 0.5 * (std::f32::consts::PI * done).cos();
        Self { rate: self.rate * warm * decay, ..self }
    }
}

impl Network {
    /// An untrained network with layers of the given widths.
    pub fn random(
        dense_inputs: usize,
        sparse_inputs: usize,
        widths: &[(usize, Activation)],
        rng: &mut impl Rng,
    ) -> Self {
        let (mut dense, mut sparse) = (dense_inputs, sparse_inputs);
        let mut layers = Vec::new();
        for &(outputs, activation) in widths {
            let mut layer = Layer::zeros(dense + sparse, outputs, activation);
            let stride = layer.stride();
            // Beside dense inputs, sparse ones start quiet, so that a rare one adds little noise.
            let embedding = if dense == 0 { 1.0 } else { 0.1 };
            for (input, row) in layer.weights.chunks_exact_mut(stride).enumerate() {
                let spread = if input < dense { (dense as f32).sqrt().recip() } else { embedding };
                row[..outputs].fill_with(|| spread * rng.sample::<f32, _>(StandardNormal));
            }
            layers.push(layer);
            (dense, sparse) = (outputs, 0);
        }
        Self { layers }
    }

    pub(super) fn forward_dropping(&self, batch: &Batch, dropout: f32, rng: &mut impl Rng) -> Pass {
        self.forward_with(batch, |layer, values| {
            if layer.activation == Activation::Relu && dropout > 0.0 {
                drop_out(values, dropout, rng.next_u32());
            }
        })
    }

    /// The gradient of each weight, laid out as a network, and of each first-layer sum.
    pub(super) fn backward(
        &self,
        batch: &Batch,
        pass: &Pass,
        output_gradient: ArrayView2<f32>,
        dropout: f32,
    ) -> (Network, Array2<f32>) {
        let mut gradient = self.zeroed();
        let mut delta = Array2::zeros(pass.0[self.layers.len() - 1].dim());
        delta.slice_mut(s![.., ..self.outputs()]).assign(&output_gradient);
        for (at, (layer, gradient)) in
            self.layers.iter().zip(&mut gradient.layers).enumerate().rev()
        {
            through_activation(layer.activation, dropout, flat(&pass.0[at]), flat_mut(&mut delta));
            gradient.bias = delta.sum_axis(Axis(0)).to_vec();
            let input = match at.checked_sub(1) {
                Some(before) => pass.0[before].slice(s![.., ..layer.inputs]),
                None => matrix(&batch.dense, batch.len(), batch.dense_width()),
            };
            let stride = layer.stride();
            let (dense, sparse) = gradient.weights.split_at_mut(input.ncols() * stride);
            let mut dense = ArrayViewMut2::from_shape((input.ncols(), stride), dense)
                .expect("the slice was cut to this shape");
            general_mat_mul(1.0, &input.t(), &delta, 0.0, &mut dense);
            if at == 0 {
                scatter(batch, flat(&delta), stride, sparse);
            } else {
                delta = layer.input_gradient(&delta, layer.inputs, pass.0[at - 1].ncols());
            }
        }
        (gradient, delta)
    }

    fn zeroed(&self) -> Self {
        let zeros = |layer: &Layer| Layer::zeros(layer.inputs, layer.outputs, layer.activation);
        Self { layers: self.layers.iter().map(zeros).collect() }
    }
}

impl Layer {
    /// The gradient of the first `inputs` inputs, in rows padded to `width`.
    pub(super) fn input_gradient(
        &self,
        delta: &Array2<f32>,
        inputs: usize,
        width: usize,
    ) -> Array2<f32> {
        let weights = matrix(&self.weights, inputs, self.stride());
        let mut gradient = Array2::zeros((delta.nrows(), width));
        general_mat_mul(1.0, delta, &weights.t(), 0.0, &mut gradient.slice_mut(s![.., ..inputs]));
        gradient
    }
}

fn matrix(values: &[f32], rows: usize, columns: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((rows, columns), &values[..rows * columns]).expect("cut to this shape")
}

fn scatter(batch: &Batch, delta: &[f32], stride: usize, gradient: &mut [f32]) {
    dispatch!(Level::new(), simd => {
        for (row, delta) in delta.chunks_exact(stride).enumerate() {
            for &(input, value) in batch.sparse_row(row) {
                add_scaled(simd, &mut gradient[input as usize * stride..][..stride], delta, value);
            }
        }
    });
}

fn through_activation(activation: Activation, dropout: f32, outputs: &[f32], delta: &mut [f32]) {
    let kept = (1.0 - dropout).recip();
    let pairs = delta.iter_mut().zip(outputs);
    match activation {
        Activation::Identity => {}
        Activation::Relu => pairs.for_each(|(d, &y)| *d *= if y > 0.0 { kept } else { 0.0 }),
        Activation::Tanh => pairs.for_each(|(d, &y)| *d *= 1.0 - y * y),
    }
}

/// Hashes each position instead of drawing from a generator, which would cost more than the layer.
fn drop_out(values: &mut [f32], share: f32, seed: u32) {
    let (cut, kept) = ((share * u32::MAX as f32) as u32, (1.0 - share).recip());
    dispatch!(Level::new(), _simd => {
        for (at, value) in values.iter_mut().enumerate() {
            let hash = (at as u32).wrapping_add(seed).wrapping_mul(0x9E37_79B1);
            let hash = (hash ^ hash >> 15).wrapping_mul(0x85EB_CA6B);
            let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
            *value *= if hash < cut { 0.0 } else { kept };
        }
    });
}

/// AdamW's running moments for one network.
pub struct Adam {
    mean: Network,
    square: Network,
    steps: i32,
}

impl Adam {
    pub fn new(network: &Network) -> Self {
        Self { mean: network.zeroed(), square: network.zeroed(), steps: 0 }
    }

    /// One step on a batch. `loss` turns the outputs into the loss's gradient for each of them.
    pub fn learn(
        &mut self,
        network: &mut Network,
        batch: &Batch,
        step: Step,
        rng: &mut impl Rng,
        loss: impl FnOnce(ArrayView2<f32>) -> Array2<f32>,
    ) {
        let pass = network.forward_dropping(batch, step.dropout, rng);
        let (gradient, _) =
            network.backward(batch, &pass, loss(pass.output()).view(), step.dropout);
        self.apply(network, &gradient, step);
    }

    pub(super) fn apply(&mut self, network: &mut Network, gradient: &Network, step: Step) {
        const MEAN: f32 = 0.9;
        const SQUARE: f32 = 0.995;
        // Keeps the moments of idle weights out of the subnormal range, where arithmetic is slow.
        const FLOOR: f32 = 1e-20;
        self.steps += 1;
        let rate =
            step.rate * (1.0 - SQUARE.powi(self.steps)).sqrt() / (1.0 - MEAN.powi(self.steps));
        let update =
            |weights: &mut [f32], slopes: &[f32], means: &mut [f32], squares: &mut [f32], keep| {
                let flush = |value: f32| if value.abs() < FLOOR { 0.0 } else { value };
                for (((weight, slope), mean), square) in
                    weights.iter_mut().zip(slopes).zip(means).zip(squares)
                {
                    *mean = flush(MEAN * *mean + (1.0 - MEAN) * slope);
                    *square = flush(SQUARE * *square + (1.0 - SQUARE) * slope * slope);
                    *weight = flush(*weight * keep - rate * *mean / (square.sqrt() + 1e-8));
                }
            };
        let moments = self.mean.layers.iter_mut().zip(&mut self.square.layers);
        for ((layer, slope), (mean, square)) in
            network.layers.iter_mut().zip(&gradient.layers).zip(moments)
        {
            let keep = 1.0 - step.rate * step.weight_decay;
            update(
                &mut layer.weights,
                &slope.weights,
                &mut mean.weights,
                &mut square.weights,
                keep,
            );
            update(&mut layer.bias, &slope.bias, &mut mean.bias, &mut square.bias, 1.0);
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use rand_pcg::Pcg64Mcg;

    use super::{Activation::*, *};

    /// Compares `gradient` with central differences of `loss` at each of `network`'s weights.
    pub fn assert_gradient(network: &Network, gradient: &Network, loss: impl Fn(&Network) -> f32) {
        for (depth, layer) in network.layers.iter().enumerate() {
            for at in (0..layer.weights.len()).filter(|at| at % layer.stride() < layer.outputs) {
                let nudged = |by: f32| {
                    let mut network = network.clone();
                    network.layers[depth].weights[at] += by;
                    loss(&network)
                };
                let measured = (nudged(1e-3) - nudged(-1e-3)) / 2e-3;
                let derived = gradient.layers[depth].weights[at];
                assert!((measured - derived).abs() < 5e-3, "{depth}/{at}: {measured} {derived}");
            }
        }
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let rng = &mut Pcg64Mcg::seed_from_u64(2);
        let network = Network::random(3, 4, &[(5, Tanh), (18, Relu), (2, Identity)], rng);
        let mut batch = Batch::default();
        (0..4).for_each(|row| batch.push(&rng.random::<[f32; 3]>(), [(row, 0.7), (1, -0.4)]));
        let pass = |network: &Network| {
            network.forward_dropping(&batch, 0.25, &mut Pcg64Mcg::seed_from_u64(3))
        };
        let ones = Array2::ones((4, 2));
        let (gradient, _) = network.backward(&batch, &pass(&network), ones.view(), 0.25);
        assert_gradient(&network, &gradient, |network| pass(network).output().sum());
    }

    #[test]
    fn it_learns_exclusive_or() {
        let rng = &mut Pcg64Mcg::seed_from_u64(4);
        let mut network = Network::random(2, 0, &[(8, Tanh), (1, Identity)], rng);
        let mut batch = Batch::default();
        [[0., 0.], [0., 1.], [1., 0.], [1., 1.]].iter().for_each(|row| batch.push(row, []));
        let wanted = ndarray::array![[0.], [1.], [1.], [0.]];
        let mut adam = Adam::new(&network);
        for done in 0..500 {
            let step = Step { rate: 0.05, weight_decay: 0.0, dropout: 0.0 };
            let step = step.scheduled(done as f32 / 500.0);
            adam.learn(&mut network, &batch, step, rng, |output| &output - &wanted);
        }
        assert!((&network.forward(&batch).output() - &wanted).iter().all(|miss| miss.abs() < 0.02));
    }
}
