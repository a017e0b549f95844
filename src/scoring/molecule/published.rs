//! The SCScore authors' own weights, read from their pickle as data. Nothing in it is run.

use anyhow::{Context, bail};
use ndarray::ArrayView2;
use serde_pickle::{DeOptions, Value};

use super::{MoleculeModel, scscore::Scscore};
use crate::ml::{
    card::{Card, Recipe},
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
    let arrays = arrays(pickle)?;
    let (pairs, _) = arrays.as_chunks();
    let layers = pairs.iter().map(|[weights, bias]| {
        let weights = ArrayView2::from_shape((weights.len() / bias.len(), bias.len()), weights)?;
        let activation = if bias.len() == 1 { Activation::Identity } else { Activation::Relu };
        Ok(Layer::new(weights, bias, activation)?)
    });
    let network = Network::new(layers.collect::<anyhow::Result<_>>()?)?;
    let card = Card {
        id: "scscore".into(),
        recipe: Recipe::Scscore,
        description:
            "SCScore with the weights that its authors published; `raw` runs from 1 to 5. \
                      The threshold is the MPScore paper's cut for it."
                .into(),
        threshold: 0.18,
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
    Ok(MoleculeModel::Scscore(Scscore::new(network)?).encode(&card)?)
}

/// The values of each array in a pickled list of row-major, little-endian float32 NumPy arrays.
fn arrays(pickle: &[u8]) -> anyhow::Result<Vec<Vec<f32>>> {
    let options = DeOptions::new().replace_unresolved_globals();
    let Value::List(arrays) = serde_pickle::value_from_slice(pickle, options)? else {
        bail!("the pickle holds no list");
    };
    let values = |array: &Value| match array {
        // An array's state is its version, shape, type, order and bytes.
        Value::Tuple(state) => match &state[..] {
            [_, _, _, Value::Bool(false), Value::Bytes(bytes)] if bytes.len() >= 4 => {
                Some(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect())
            }
            _ => None,
        },
        _ => None,
    };
    arrays.iter().map(values).collect::<Option<_>>().context("the pickle holds more than arrays")
}
