//! The paper's MPScore: a random forest over a Morgan count fingerprint, then Platt scaling.

use serde::{Deserialize, Serialize};
use synthscore_chem::molecule::{Environment, Hydrogens, Molecule};

use super::{
    domain,
    model::{FragmentModel, Platt, Reading, malformed},
};
use crate::ml::{
    artifact::{Artifact, ArtifactError},
    trees::Trees,
};

const MAX_RADIUS: u8 = 8;

/// RDKit's Morgan count fingerprint, after adding hydrogens and without chirality.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    pub radius: u8,
    /// A power of two.
    pub bits: u16,
}

impl Fingerprint {
    pub fn environments(self, molecule: &Molecule) -> Vec<Environment> {
        molecule.environments(self.radius, Hydrogens::Added)
    }

    /// Counts stop at 255.
    pub fn fold<'a>(self, environments: impl IntoIterator<Item = &'a Environment>) -> Vec<u8> {
        let mut counts = vec![0u8; self.bits.into()];
        for environment in environments {
            let count = &mut counts[environment.id as usize & usize::from(self.bits - 1)];
            *count = count.saturating_add(environment.count);
        }
        counts
    }
}

#[derive(Serialize, Deserialize)]
pub struct Mpscore {
    pub(crate) fingerprint: Fingerprint,
    /// Their sum is the forest's vote for "difficult".
    pub(crate) trees: Trees,
    pub(crate) platt: Platt,
    /// Whether it learnt from the MPScore paper's labels, which the card says.
    #[serde(skip)]
    pub(crate) for_precursors: bool,
}

impl FragmentModel for Mpscore {
    fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let model: Self = artifact.weights()?;
        let Fingerprint { radius, bits } = model.fingerprint;
        if radius > MAX_RADIUS || !bits.is_power_of_two() {
            return Err(malformed("its fingerprint has an impossible size"));
        }
        model.trees.check(bits.into())?;
        model.platt.check()?;
        Ok(Self { for_precursors: domain::is_for_precursors(&artifact.card), ..model })
    }

    fn environments(&self, molecule: &Molecule) -> Vec<Environment> {
        self.fingerprint.environments(molecule)
    }

    fn read<'a>(&'a self, molecule: &Molecule, environments: &'a [Environment]) -> Reading<'a> {
        // A folded fingerprint keeps no record of the fragments that a lab's labels had.
        let outside = self.for_precursors.then(|| domain::not_a_precursor(molecule)).flatten();
        Reading::new(outside, |hidden| {
            let shown =
                environments.iter().filter(|found| hidden.is_none_or(|it| it.id != found.id));
            self.platt.chance(self.trees.sum(&self.fingerprint.fold(shown)))
        })
    }
}
