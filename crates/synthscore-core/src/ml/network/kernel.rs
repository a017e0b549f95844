//! The vector code of a layer. Every output sums its terms in input order, whatever the tiling.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{Activation, Batch, Layer};

pub const LANES: usize = 16;
/// Six rows of one vector fill AVX2's registers without spilling.
const TILE_ROWS: usize = 6;

pub fn first_layer(layer: &Layer, batch: &Batch, output: &mut [f32]) {
    let width = batch.dense_width();
    let (weights, sparse_weights) = layer.weights.split_at(width * layer.stride());
    let sparse = Some((batch, sparse_weights)).filter(|_| !batch.sparse.is_empty());
    multiply(Product { input: &batch.dense, width, weights, sparse, layer }, output);
}

/// `input` has rows of `width` values, padding included.
pub fn next_layer(layer: &Layer, input: &[f32], width: usize, output: &mut [f32]) {
    multiply(Product { input, width, weights: &layer.weights, sparse: None, layer }, output);
}

#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sums: &mut [f32], terms: &[f32], scale: f32) {
    let scale = f32x16::splat(simd, scale);
    for (sum, term) in sums.chunks_exact_mut(LANES).zip(terms.chunks_exact(LANES)) {
        let term = f32x16::from_slice(simd, term);
        term.mul_add(scale, f32x16::from_slice(simd, sum)).store_slice(sum);
    }
}

#[derive(Clone, Copy)]
struct Product<'a> {
    input: &'a [f32],
    width: usize,
    weights: &'a [f32],
    /// Sparse inputs, and their weights.
    sparse: Option<(&'a Batch, &'a [f32])>,
    layer: &'a Layer,
}

fn multiply(product: Product, output: &mut [f32]) {
    dispatch!(Level::new(), simd => {
        product.dense(simd, output);
        product.finish(simd, output);
    });
}

impl Product<'_> {
    #[inline(always)]
    fn dense<S: Simd>(self, simd: S, output: &mut [f32]) {
        let stride = self.layer.stride();
        let rows = output.len() / stride;
        let tiled = rows - rows % TILE_ROWS;
        let wide = S::f32s::LEN == LANES;
        for column in (0..stride).step_by(2 * LANES) {
            let pair = column + 2 * LANES <= stride;
            for row in (0..tiled).step_by(TILE_ROWS) {
                if pair && wide {
                    self.tile::<S, TILE_ROWS, 2>(simd, row, column, output);
                    continue;
                }
                self.tile::<S, TILE_ROWS, 1>(simd, row, column, output);
                if pair {
                    self.tile::<S, TILE_ROWS, 1>(simd, row, column + LANES, output);
                }
            }
            for row in tiled..rows {
                if pair {
                    self.tile::<S, 1, 2>(simd, row, column, output);
                } else {
                    self.tile::<S, 1, 1>(simd, row, column, output);
                }
            }
        }
    }

    /// Adds the sparse inputs, and applies the activation.
    #[inline(always)]
    fn finish<S: Simd>(self, simd: S, output: &mut [f32]) {
        let stride = self.layer.stride();
        if let Some((batch, weights)) = self.sparse {
            for (row, output) in output.chunks_exact_mut(stride).enumerate() {
                let (inputs, mut column) = (batch.sparse_row(row), 0);
                while column < stride {
                    let (weights, output) = (&weights[column..], &mut output[column..]);
                    column += match output.len() / LANES {
                        6.. => add_sparse::<S, 6>(simd, inputs, weights, stride, output),
                        2.. => add_sparse::<S, 2>(simd, inputs, weights, stride, output),
                        _ => add_sparse::<S, 1>(simd, inputs, weights, stride, output),
                    };
                }
            }
        }
        activate(self.layer.activation, output);
    }

    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        row: usize,
        column: usize,
        output: &mut [f32],
    ) {
        let stride = self.layer.stride();
        let depth = self.weights.len() / stride;
        let mut inputs = [&self.input[..0]; ROWS];
        for (at, input) in inputs.iter_mut().enumerate() {
            *input = &self.input[(row + at) * self.width..][..depth];
        }
        let mut sums = [load::<S, VECTORS>(simd, &self.layer.bias[column..]); ROWS];
        for (k, weights) in (0..depth).zip(self.weights.chunks_exact(stride)) {
            let weights = load::<S, VECTORS>(simd, &weights[column..]);
            for (sums, input) in sums.iter_mut().zip(inputs) {
                let input = f32x16::splat(simd, input[k]);
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    *sum = weights.mul_add(input, *sum);
                }
            }
        }
        for (at, sums) in sums.into_iter().enumerate() {
            store(sums, &mut output[(row + at) * stride + column..]);
        }
    }
}

/// Keeps the first few vectors of a row in registers, and gives how many values that was.
#[inline(always)]
fn add_sparse<S: Simd, const VECTORS: usize>(
    simd: S,
    inputs: &[(u32, f32)],
    weights: &[f32],
    stride: usize,
    output: &mut [f32],
) -> usize {
    let mut sums = load::<S, VECTORS>(simd, output);
    for &(input, value) in inputs {
        let weights = load::<S, VECTORS>(simd, &weights[input as usize * stride..]);
        for (sum, weights) in sums.iter_mut().zip(weights) {
            *sum = weights.mul_add(value, *sum);
        }
    }
    store(sums, output);
    VECTORS * LANES
}

#[inline(always)]
fn store<S: Simd, const VECTORS: usize>(vectors: [f32x16<S>; VECTORS], values: &mut [f32]) {
    for (vector, values) in vectors.iter().zip(values[..VECTORS * LANES].chunks_exact_mut(LANES)) {
        vector.store_slice(values);
    }
}

#[inline(always)]
fn load<S: Simd, const VECTORS: usize>(simd: S, values: &[f32]) -> [f32x16<S>; VECTORS] {
    let mut vectors = [f32x16::splat(simd, 0.0); VECTORS];
    for (vector, values) in vectors.iter_mut().zip(values[..VECTORS * LANES].chunks_exact(LANES)) {
        *vector = f32x16::from_slice(simd, values);
    }
    vectors
}

#[inline(always)]
fn activate(activation: Activation, values: &mut [f32]) {
    match activation {
        Activation::Identity => {}
        Activation::Relu => {
            for value in values {
                *value = value.max(0.0);
            }
        }
        Activation::Tanh => {
            for value in values {
                *value = tanh(*value);
            }
        }
    }
}

/// Within 3e-7 of the true value, and free of branches so that a loop of it vectorises.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let doubled = (2.0 * x).clamp(-20.0, 20.0);
    let shifted = doubled * std::f32::consts::LOG2_E + ROUND;
    let r = doubled - (shifted - ROUND) * std::f32::consts::LN_2;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * tail));
    let exp = f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23));
    (exp - 1.0) / (exp + 1.0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn tanh_matches_the_standard_library() {
        for step in -30_000..=30_000 {
            let x = step as f32 / 1000.0;
            assert!((super::tanh(x) - x.tanh()).abs() < 3e-7, "{x}");
        }
    }
}
