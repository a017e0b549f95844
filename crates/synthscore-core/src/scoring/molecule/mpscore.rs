//! The paper's MPScore: a random forest over a Morgan count fingerprint, then Platt scaling.

use serde::{Deserialize, Serialize};
use synthscore_chem::molecule::{Environment, Hydrogens, Molecule};

use super::model::{FragmentModel, Hidden, Platt, malformed};
use crate::ml::{artifact::ArtifactError, trees::Trees};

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
}

impl Mpscore {
    pub(super) fn checked(self) -> Result<Self, ArtifactError> {
        let Fingerprint { radius, bits } = self.fingerprint;
        if radius > MAX_RADIUS || !bits.is_power_of_two() {
            return Err(malformed("its fingerprint has an impossible size"));
        }
        self.trees.check(bits.into())?;
        self.platt.check()?;
        Ok(self)
    }
}

impl FragmentModel for Mpscore {
    fn environments(&self, molecule: &Molecule) -> Vec<Environment> {
        self.fingerprint.environments(molecule)
    }

    fn read(&self, _: &Molecule, environments: &[Environment]) -> impl Fn(Option<Hidden>) -> f64 {
        |hidden| {
            let shown =
                environments.iter().filter(|found| hidden.is_none_or(|it| it.id != found.id));
            self.platt.chance(self.trees.sum(&self.fingerprint.fold(shown)))
        }
    }
}
