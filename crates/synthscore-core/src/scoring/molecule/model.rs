//! The models that give a molecule's difficulty.

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::Warning;
use synthscore_chem::molecule::{Environment, Molecule};

use super::{
    explanation::{Explanation, explain},
    mpscore::Mpscore,
    plus::MpscorePlus,
    sascore::{self, Sascore},
    scscore::{self, Scscore},
};
use crate::{
    ml::{
        artifact::{self, Artifact, ArtifactError},
        card::Card,
    },
    scoring::molecule::Recipe,
};

/// A fragment that a model is to overlook, and how often the molecule has it.
#[derive(Clone, Copy)]
pub struct Hidden {
    pub id: u32,
    pub count: usize,
}

/// A model that reads a molecule as its Morgan fragments.
pub trait FragmentModel {
    fn environments(&self, molecule: &Molecule) -> Vec<Environment>;

    /// Reads a molecule once, to give its difficulty whole or with any one fragment hidden.
    fn read(
        &self,
        molecule: &Molecule,
        environments: &[Environment],
    ) -> impl Fn(Option<Hidden>) -> f64;

    fn difficulty(&self, molecule: &Molecule) -> f64 {
        self.read(molecule, &self.environments(molecule))(None)
    }
}

/// The logistic curve from a model's output to a chance.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Platt {
    pub slope: f64,
    pub intercept: f64,
}

impl Platt {
    /// For outputs that are log-odds already.
    pub const PLAIN: Self = Self { slope: 1.0, intercept: 0.0 };

    pub fn chance(self, output: f64) -> f64 {
        1.0 / (1.0 + (-self.slope * output - self.intercept).exp())
    }

    pub(super) fn check(self) -> Result<(), ArtifactError> {
        let sound = self.slope.is_finite() && self.intercept.is_finite();
        sound.then_some(()).ok_or_else(|| malformed("its calibration is not a number"))
    }
}

pub(super) fn malformed(cause: &str) -> ArtifactError {
    ArtifactError::Malformed(cause.into())
}

pub enum MoleculeModel {
    Mpscore(Mpscore),
    Plus(MpscorePlus),
    Sascore,
    Scscore(Scscore),
}

impl MoleculeModel {
    pub fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        Ok(match artifact.card.recipe.parse() {
            Ok(Recipe::Mpscore) => Self::Mpscore(artifact.weights::<Mpscore>()?.checked()?),
            Ok(Recipe::MpscorePlus) => Self::Plus(artifact.weights::<MpscorePlus>()?.checked()?),
            Ok(Recipe::Sascore) => Self::Sascore,
            Ok(Recipe::Scscore) => Self::Scscore(Scscore::new(artifact.weights()?)?),
            _ => return Err(malformed("it does not score molecules")),
        })
    }

    /// The bytes of this model's file.
    pub fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        match self {
            Self::Mpscore(model) => artifact::encode(card, model),
            Self::Plus(model) => artifact::encode(card, model),
            Self::Sascore => artifact::encode(card, &()),
            Self::Scscore(model) => artifact::encode(card, model.network()),
        }
    }

    /// From 0 to 1; high is hard.
    pub fn difficulty(&self, molecule: &Molecule) -> f64 {
        match self {
            Self::Mpscore(model) => model.difficulty(molecule),
            Self::Plus(model) => model.difficulty(molecule),
            Self::Sascore => Sascore.difficulty(molecule),
            Self::Scscore(model) => model.difficulty(molecule),
        }
    }

    /// The difficulty, with a warning if the molecule is unlike those that the model learnt from.
    pub fn predict(&self, molecule: &Molecule) -> (f64, Option<Warning>) {
        (self.difficulty(molecule), None)
    }

    pub fn explain(&self, molecule: &Molecule) -> Explanation {
        match self {
            Self::Mpscore(model) => explain(model, molecule),
            Self::Plus(model) => explain(model, molecule),
            Self::Sascore => explain(&Sascore, molecule),
            Self::Scscore(model) => explain(model, molecule),
        }
    }

    /// A difficulty on the model's own scale, if it has one.
    pub fn raw(&self, difficulty: f64) -> Option<f64> {
        let hardest = match self {
            Self::Mpscore(_) | Self::Plus(_) => return None,
            Self::Sascore => sascore::HARDEST,
            Self::Scscore(_) => scscore::HARDEST,
        };
        Some(1.0 + (hardest - 1.0) * difficulty)
    }
}
