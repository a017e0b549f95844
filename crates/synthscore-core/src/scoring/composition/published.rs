//! The SynthNN authors' own weights, read from their text files.

use anyhow::{Context, ensure};
use ndarray::Array2;

use super::{Predictor, synthnn::Synthnn};
use crate::ml::{
    card::Card,
    network::{Activation, Layer, Network},
};

pub const ID: &str = "synthnn-published";
pub const URL: &str = "https://raw.githubusercontent.com/antoniuk1/SynthNN/\
    93b6041e5eb06318c38e1dd2ceb5eeb14e6a9fb8/Trained_models/Paper_final_model";

/// The name and SHA-256 of each file: the embedding, then each layer's weights and bias.
pub const FILES: [(&str, &str); 7] = [
    (
        "W1_30M_synth_v3_semi14112.txt",
        "4cf4fc6b703a536bfa6c7453d37b73d98221de9a23825b4c5922412fde33f13a",
    ),
    (
        "F1_30M_synth_v3_semi14112.txt",
        "618135da9cf93581c270968765590ebaaa16a88fe56a21cd0f5f4b31eaf56a43",
    ),
    (
        "b1_30M_synth_v3_semi14112.txt",
        "54b92924269e64b74f0640413d1a212bd3b9d5f1b2f682045cdab154324a1b95",
    ),
    (
        "F2_30M_synth_v3_semi14112.txt",
        "a9554569d479ab1c779cbe63fa69c24aa3db869ce8c4e7f6648f1e37878f3829",
    ),
    (
        "b2_30M_synth_v3_semi14112.txt",
        "7ed58fb83a39edd065a2eee8a36b2a9eeeff0b52fea9f46d9c315e4a49e43798",
    ),
    (
        "F3_30M_synth_v3_semi14112.txt",
        "291624aa944814d35cff2851d9f8bdd3dae6f127aceea91410f36686c7015aa1",
    ),
    (
        "b3_30M_synth_v3_semi14112.txt",
        "bdcd687c04e0a44e61fcfc5842675ffe43d0272362b4fd18ad9d73b3d68eda76",
    ),
];

pub const CREDIT: &str = "SynthNN: Antoniuk et al., npj Computational Materials, 2023 (github.com/antoniuk1/SynthNN, MIT)";
pub const DOMAIN: &str = "Two to four elements from H to Pu, in whole-number amounts.";

/// The model file of `synthnn-published`, from the contents of [`FILES`].
pub fn convert(files: &[Vec<u8>]) -> anyhow::Result<Vec<u8>> {
    let matrices = files.iter().map(|file| matrix(file)).collect::<anyhow::Result<Vec<_>>>()?;
    let (embedding, rest) = matrices.split_first().context("there are no weights")?;
    let mut layers =
        vec![Layer::new(embedding.view(), &vec![0.0; embedding.ncols()], Activation::Identity)?];
    let activations = [Activation::Tanh, Activation::Tanh, Activation::Identity];
    for ([weights, bias], activation) in rest.as_chunks().0.iter().zip(activations) {
        layers.push(Layer::new(weights.view(), &bias.column(0).to_vec(), activation)?);
    }
    let card = Card {
        id: ID.into(),
        recipe: ID.into(),
        description: "SynthNN with the weights that its authors published.".into(),
        threshold: 0.5,
        training_data: "53,594 ICSD compositions (October 2020), against generated ones.".into(),
        domain: DOMAIN.into(),
        credit: vec![CREDIT.into()],
        evaluation: "None held out: these weights were trained on most of our test compositions."
            .into(),
        metrics: Default::default(),
        by_threshold: Vec::new(),
    };
    Ok(Synthnn(Network::new(layers)?).encode(&card)?)
}

fn matrix(file: &[u8]) -> anyhow::Result<Array2<f32>> {
    let text = str::from_utf8(file)?;
    let values = text.split_whitespace().map(str::parse).collect::<Result<Vec<f32>, _>>()?;
    ensure!(!values.is_empty(), "a file of weights is empty");
    let rows = text.lines().count();
    Ok(Array2::from_shape_vec((rows, values.len() / rows), values)?)
}
