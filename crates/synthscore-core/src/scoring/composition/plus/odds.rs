//! From a network's outputs, one for each kind of training example, to the chance of "made".

use ndarray::ArrayView1;

use crate::ml::network::Pass;

/// The outputs of a `synthnn-plus` network. The first is "made".
pub const KINDS: usize = 7;

/// The log-odds of "made" against all other kinds together.
pub fn log_odds(outputs: ArrayView1<f32>) -> f32 {
    if outputs.len() == 2 {
        return outputs[0] - outputs[1];
    }
    let rest = outputs.iter().skip(1);
    let top = rest.clone().fold(f32::MIN, |top, &output| top.max(output));
    outputs[0] - top - rest.map(|output| (output - top).exp()).sum::<f32>().ln()
}

pub fn chance(log_odds: f32) -> f64 {
    1.0 / (1.0 + f64::from(-log_odds).exp())
}

pub fn chances(pass: &Pass) -> Vec<f64> {
    pass.output().outer_iter().map(|row| chance(log_odds(row))).collect()
}
