//! What a model of molecules must do, and the one type that holds any of them.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    diagnostic::Warning,
    molecule::{Environment, Hydrogens, Molecule},
};

use super::domain;
use crate::ml::artifact::{Artifact, ArtifactError};

/// A fragment that a model is to overlook, and how often the molecule has it.
#[derive(Clone, Copy)]
pub struct Hidden {
    pub id: u32,
    pub count: usize,
}

/// What a model makes of one molecule.
pub struct Reading<'a> {
    /// The difficulty, whole or with any one fragment hidden.
    pub difficulty: Box<dyn Fn(Option<Hidden>) -> f64 + 'a>,
    /// Why the molecule is unlike those that this model learnt from, if it is.
    outside: Option<&'static str>,
}

impl<'a> Reading<'a> {
    pub fn new(
        outside: Option<&'static str>,
        difficulty: impl Fn(Option<Hidden>) -> f64 + 'a,
    ) -> Self {
        Self { difficulty: Box::new(difficulty), outside }
    }
}

/// A model that reads a molecule as its Morgan fragments.
pub trait FragmentModel: Send + Sync + 'static {
    /// Reads the weights, and checks that no molecule can make them panic.
    fn load(artifact: &Artifact) -> Result<Self, ArtifactError>
    where
        Self: Sized;

    fn environments(&self, molecule: &Molecule) -> Vec<Environment> {
        molecule.environments(2, Hydrogens::Implicit)
    }

    fn read<'a>(&'a self, molecule: &Molecule, environments: &'a [Environment]) -> Reading<'a>;

    fn difficulty(&self, molecule: &Molecule) -> f64 {
        (self.read(molecule, &self.environments(molecule)).difficulty)(None)
    }

    /// The top of the model's own scale, if it has one. The scale starts at 1.
    fn hardest(&self) -> Option<f64> {
        None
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

pub struct MoleculeModel(pub(super) Box<dyn FragmentModel>);

impl MoleculeModel {
    pub(crate) fn new(model: impl FragmentModel) -> Self {
        Self(Box::new(model))
    }

    /// From 0 to 1; high is hard.
    pub fn difficulty(&self, molecule: &Molecule) -> f64 {
        self.0.difficulty(molecule)
    }

    /// The difficulty, with a warning if the molecule is unlike those that the model learnt from.
    pub fn predict(&self, molecule: &Molecule) -> (f64, Option<Warning>) {
        let environments = self.0.environments(molecule);
        let Reading { difficulty, outside } = self.0.read(molecule, &environments);
        let warning = domain::not_ordinary_organic(molecule).or(outside).map(|reason| {
            let detail = format!("the model learnt from few molecules like this one: {reason}");
            Warning::new("outside_domain", detail)
        });
        (difficulty(None), warning)
    }

    /// A difficulty on the model's own scale, if it has one.
    pub fn raw(&self, difficulty: f64) -> Option<f64> {
        self.0.hardest().map(|hardest| 1.0 + (hardest - 1.0) * difficulty)
    }
}
