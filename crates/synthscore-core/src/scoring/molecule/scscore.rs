//! Coley's SCScore: a network over Morgan bits with chirality.

use synthscore_chem::molecule::{Environment, Molecule};

use super::{
    domain,
    model::{FragmentModel, Platt, Reading},
};
use crate::ml::{
    artifact::{Artifact, ArtifactError},
    network::{Batch, Network},
};

const HARDEST: f64 = 5.0;
const BITS: usize = 1024;

pub struct Scscore(Network);

impl FragmentModel for Scscore {
    fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let network: Network = artifact.weights()?;
        network.check(BITS, 1)?;
        Ok(Self(network))
    }

    fn hardest(&self) -> Option<f64> {
        Some(HARDEST)
    }

    fn environments(&self, molecule: &Molecule) -> Vec<Environment> {
        molecule.chiral_environments()
    }

    fn read<'a>(&'a self, _: &Molecule, environments: &'a [Environment]) -> Reading<'a> {
        Reading::new(domain::has_rare_atom(environments), |hidden| {
            let mut bits = [false; BITS];
            let shown =
                environments.iter().filter(|found| hidden.is_none_or(|it| it.id != found.id));
            shown.for_each(|found| bits[found.id as usize % BITS] = true);
            let mut batch = Batch::default();
            batch.push(&[], (0..BITS).filter(|&bit| bits[bit]).map(|bit| (bit, 1.0)));
            Platt::PLAIN.chance(self.0.forward(&batch).output()[[0, 0]].into())
        })
    }
}
