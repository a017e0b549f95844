//! The surrogate: a pair's persistence and cavity, predicted without building its cage.
//!
//! Geometry gives a cavity for any topology. For diamines with trialdehydes in Tri4Di6, which is all
//! that there are labels for, boosted trees correct it and give the persistence.

mod features;

use std::sync::OnceLock;

pub use features::{Features, Pair, WALL, WIDTH};
use serde::{Deserialize, Serialize};
use synthscore_cage::{Blocks, Topology};
use synthscore_chem::diagnostic::{InputCode, InputError};

use crate::ml::{
    artifact::{Artifact, ArtifactError},
    trees::{Trees, masked::MaskedTrees},
};

/// The id of the built-in surrogate, and the recipe of its cards.
pub const SURROGATE: &str = "cage-surrogate";

/// What a pair's cage would be like. It does not say whether that cage forms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Predicted {
    /// From 0 to 1; over 0.5, the cage is more like those that stay open than those that collapse.
    /// Null unless it is a Tri4Di6 cage of a diamine and a trialdehyde.
    pub persistence: Option<f64>,
    /// Its cavity if it stays open, in Å.
    pub cavity_diameter: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Surrogate {
    /// The log-odds of staying open, then the logarithm of the true width over geometry's.
    trees: [Trees; 2],
    #[serde(skip)]
    masked: OnceLock<Result<[MaskedTrees; 2], String>>,
}

/// A surrogate, ready for the cages of one topology.
#[derive(Clone, Copy)]
pub struct Predictor<'a> {
    trees: Option<&'a [MaskedTrees; 2]>,
    blocks: Blocks,
}

/// A prediction as it is computed.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub log_odds: Option<f64>,
    /// The cavity and one wall, in Å.
    pub width: f64,
}

impl Surrogate {
    pub fn new(persistence: Trees, width: Trees) -> Self {
        Self { trees: [persistence, width], masked: OnceLock::new() }
    }

    pub fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let surrogate: Self = artifact.weights()?;
        surrogate.trees.iter().try_for_each(|trees| trees.check(WIDTH))?;
        Ok(surrogate)
    }

    /// The first call for Tri4Di6 prepares the trees.
    pub fn predictor(
        &self,
        topology: Topology,
        blocks: Blocks,
    ) -> Result<Predictor<'_>, InputError> {
        if topology != Topology::Tri4Di6 || blocks.amines < blocks.aldehydes {
            return Ok(Predictor { trees: None, blocks });
        }
        let prepare = |at: usize| {
            MaskedTrees::try_from(self.trees[at].clone()).map_err(|cause| cause.to_string())
        };
        let trees = self.masked.get_or_init(|| Ok([prepare(0)?, prepare(1)?])).as_ref();
        let trees = trees.map_err(|cause| {
            InputError::new(InputCode::UnknownModel, format!("The surrogate is unusable: {cause}."))
        })?;
        Ok(Predictor { trees: Some(trees), blocks })
    }
}

impl Predictor<'_> {
    pub fn estimate(self, pair: Pair) -> Estimate {
        let width = pair.width(self.blocks);
        let Some([persistence, correction]) = self.trees else {
            return Estimate { log_odds: None, width };
        };
        let row = pair.row();
        let log_odds = Some(persistence.sum(&row, &[]));
        Estimate { log_odds, width: width * correction.sum(&row, &[]).exp() }
    }

    pub fn predict(self, pair: Pair) -> Predicted {
        let Estimate { log_odds, width } = self.estimate(pair);
        let rounded = |value: f64, steps: f64| (value * steps).round() / steps;
        Predicted {
            persistence: log_odds.map(|log_odds| rounded(logistic(log_odds), 1000.0)),
            cavity_diameter: rounded((width - WALL).max(0.0), 100.0),
        }
    }
}

pub fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
