//! The SCScore authors' own weights, read from their pickle as data. Nothing in it is run.

use anyhow::Context;
use ndarray::ArrayView2;

use crate::ml::{
    artifact,
    card::Card,
    network::{Activation, Layer, Network},
};

pub const URL: &str = "https://raw.githubusercontent.com/connorcoley/scscore/\
    37090a6aa8220408f572de20224c33c221312d16/models/full_reaxys_model_1024bool";

/// Its name and SHA-256.
pub const FILE: (&str, &str) = (
    "model.ckpt-10654.as_numpy.pickle",
    "d3369182fc010850549712c0b67be4ba6e5947bf0118f854af78e98d3c89789a",
);

/// The model file of `scscore`, from the contents of [`FILE`].
pub fn convert(pickle: &[u8]) -> anyhow::Result<Vec<u8>> {
    let arrays = arrays(pickle).context("the pickle does not hold the arrays of SCScore")?;
    let (pairs, _) = arrays.as_chunks();
    let layers = pairs.iter().map(|[weights, bias]| {
        let weights = ArrayView2::from_shape((weights.len() / bias.len(), bias.len()), weights)?;
        let activation = if bias.len() == 1 { Activation::Identity } else { Activation::Relu };
        Ok(Layer::new(weights, bias, activation)?)
    });
    let network = Network::new(layers.collect::<anyhow::Result<_>>()?)?;
    let card = Card {
        id: "scscore".into(),
        recipe: "scscore".into(),
        description:
            "SCScore with the weights that its authors published; `raw` runs from 1 to 5. \
                      The threshold is 4 on that scale."
                .into(),
        threshold: 0.75,
        training_data: "Reactions from Reaxys, each product ranked above its reactants.".into(),
        domain: "Organic molecules like those in the reaction literature.".into(),
        credit: vec![
            "SCScore: Coley et al., J. Chem. Inf. Model. 2018 (github.com/connorcoley/scscore, MIT)"
                .into(),
        ],
        evaluation: "`synthscore evaluate scscore` measures it on chemists' labels.".into(),
        metrics: Default::default(),
        by_threshold: Vec::new(),
    };
    Ok(artifact::encode(&card, &network)?)
}

/// The values of each row-major, little-endian float32 NumPy array. The file is a known one, so they
/// are lifted out where they stand: a reader that follows a pickle's instructions can be led astray.
fn arrays(mut pickle: &[u8]) -> Option<Vec<Vec<f32>>> {
    // An array's state ends in "not column-major", then a string with a long or a short length.
    const NEWFALSE: u8 = 0x89;
    let mut arrays = Vec::new();
    while let Some(at) = memchr::memchr(NEWFALSE, pickle) {
        let (length, rest) = match pickle[at + 1..] {
            [b'T', a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]) as usize, rest),
            [b'U', length, ref rest @ ..] => (length.into(), rest),
            _ => return None,
        };
        let bytes;
        (bytes, pickle) = rest.split_at_checked(length).filter(|_| length >= 4)?;
        arrays.push(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect());
    }
    Some(arrays)
}

#[test]
fn arrays_are_lifted_whole_or_not_at_all() {
    let pickle = b"\x80\x02](\x89T\x04\0\0\0\x89\0\x80\x3ftb\x89U\x04\0\0\0\x40tbe.";
    assert_eq!(arrays(pickle), Some(vec![vec![f32::from_bits(0x3f80_0089)], vec![2.0]]));
    assert_eq!(arrays(&pickle[..12]), None);
    assert_eq!(arrays(b"\x89U\0"), None);
}
