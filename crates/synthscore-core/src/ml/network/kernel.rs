//! The vector code of a layer. Every output sums its terms in input order, whatever the tiling.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{Activation, Batch, Layer};

pub const LANES: usize = 16;
/// Six rows fill the registers without spilling: of one vector on AVX2, and of four on AVX-512.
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
    dispatch!(Level::new(), simd => product.strips(simd, output));
}

impl Product<'_> {
    /// Works through the columns in strips that are as wide as the registers can hold.
    #[inline(always)]
    fn strips<S: Simd>(self, simd: S, output: &mut [f32]) {
        let (stride, mut column) = (self.layer.stride(), 0);
        while column < stride {
            column += match (stride - column) / LANES {
                _ if S::f32s::LEN < LANES => self.strip::<S, 1>(simd, column, output),
                4 | 6.. => self.strip::<S, 4>(simd, column, output),
                3 | 5 => self.strip::<S, 3>(simd, column, output),
                2 => self.strip::<S, 2>(simd, column, output),
                _ => self.strip::<S, 1>(simd, column, output),
            };
        }
        if let Some((batch, weights)) = self.sparse {
            for (row, output) in output.chunks_exact_mut(stride).enumerate() {
                let (inputs, mut column) = (batch.sparse_row(row), 0);
                while column < stride {
                    let (weights, output) = (&weights[column..], &mut output[column..]);
                    column += match output.len() / LANES {
                        4.. => self.add_sparse::<S, 4>(simd, inputs, weights, output),
                        2.. => self.add_sparse::<S, 2>(simd, inputs, weights, output),
                        _ => self.add_sparse::<S, 1>(simd, inputs, weights, output),
                    };
                }
            }
        }
        if self.layer.activation == Activation::Tanh {
            for value in output {
                *value = tanh(*value);
            }
        }
    }

    /// What a finished sum is raised to as it is stored, which spares the ReLU a pass of its own.
    #[inline(always)]
    fn floor(self, is_finished: bool) -> f32 {
        if is_finished && self.layer.activation == Activation::Relu { 0.0 } else { f32::MIN }
    }

    /// Sums the dense inputs for a few vectors of every row, and gives how many columns that was.
    #[inline(always)]
    fn strip<S: Simd, const VECTORS: usize>(
        self,
        simd: S,
        column: usize,
        output: &mut [f32],
    ) -> usize {
        let rows = output.len() / self.layer.stride();
        let tiled = rows - rows % TILE_ROWS;
        for row in (0..tiled).step_by(TILE_ROWS) {
            self.tile::<S, TILE_ROWS, VECTORS>(simd, row, column, output);
        }
        for row in tiled..rows {
            self.tile::<S, 1, VECTORS>(simd, row, column, output);
        }
        VECTORS * LANES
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
        let floor = self.floor(self.sparse.is_none());
        for (at, sums) in sums.into_iter().enumerate() {
            store(sums, floor, &mut output[(row + at) * stride + column..]);
        }
    }

    /// Keeps the first few vectors of a row in registers, and gives how many values that was.
    #[inline(always)]
    fn add_sparse<S: Simd, const VECTORS: usize>(
        self,
        simd: S,
        inputs: &[(u32, f32)],
        weights: &[f32],
        output: &mut [f32],
    ) -> usize {
        let (stride, mut sums) = (self.layer.stride(), load::<S, VECTORS>(simd, output));
        for &(input, value) in inputs {
            let weights = load::<S, VECTORS>(simd, &weights[input as usize * stride..]);
            for (sum, weights) in sums.iter_mut().zip(weights) {
                *sum = weights.mul_add(value, *sum);
            }
        }
        store(sums, self.floor(true), output);
        VECTORS * LANES
    }
}

#[inline(always)]
fn store<S: Simd, const VECTORS: usize>(
    vectors: [f32x16<S>; VECTORS],
    floor: f32,
    values: &mut [f32],
) {
    for (vector, values) in vectors.iter().zip(values[..VECTORS * LANES].chunks_exact_mut(LANES)) {
        vector.max(floor).store_slice(values);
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
