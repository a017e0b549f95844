//! Coley's SCScore: a network over Morgan bits with chirality.

use synthscore_chem::molecule::{Environment, Molecule};

use super::model::{FragmentModel, Hidden, Platt};
use crate::ml::{
    artifact::ArtifactError,
    network::{Batch, Network},
};

pub const HARDEST: f64 = 5.0;
const BITS: usize = 1024;

pub struct Scscore(Network);

impl Scscore {
    pub(super) fn new(network: Network) -> Result<Self, ArtifactError> {
        network.check(BITS, 1)?;
        Ok(Self(network))
    }

    pub(super) fn network(&self) -> &Network {
        &self.0
    }
}

impl FragmentModel for Scscore {
    fn environments(&self, molecule: &Molecule) -> Vec<Environment> {
        molecule.chiral_environments()
    }

    fn read(&self, _: &Molecule, environments: &[Environment]) -> impl Fn(Option<Hidden>) -> f64 {
        |hidden| {
            let mut bits = [false; BITS];
            let shown =
                environments.iter().filter(|found| hidden.is_none_or(|it| it.id != found.id));
            shown.for_each(|found| bits[found.id as usize % BITS] = true);
            let mut batch = Batch::default();
            batch.push(&[], (0..BITS).filter(|&bit| bits[bit]).map(|bit| (bit, 1.0)));
            Platt::PLAIN.chance(self.0.forward(&batch).output()[[0, 0]].into())
        }
    }
}
