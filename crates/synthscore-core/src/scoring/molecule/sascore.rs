//! Ertl and Schuffenhauer's SAScore, as RDKit's Contrib script defines it.

use synthscore_chem::molecule::{Environment, Hydrogens, Molecule, familiarity};

use super::{
    domain,
    model::{FragmentModel, Reading},
};
use crate::ml::artifact::{Artifact, ArtifactError};

const HARDEST: f64 = 10.0;
/// Above this, the scale is squeezed so that it never reaches its end.
const KNEE: f64 = 8.0;

#[derive(serde::Serialize)]
pub struct Sascore;

impl FragmentModel for Sascore {
    fn load(_: &Artifact) -> Result<Self, ArtifactError> {
        Ok(Self)
    }

    fn hardest(&self) -> Option<f64> {
        Some(HARDEST)
    }

    /// In order of id, so that no spelling changes their sum.
    fn environments(&self, molecule: &Molecule) -> Vec<Environment> {
        let mut environments = molecule.environments(2, Hydrogens::Implicit);
        environments.sort_unstable_by_key(|environment| environment.id);
        environments
    }

    fn read<'a>(&'a self, molecule: &Molecule, environments: &'a [Environment]) -> Reading<'a> {
        let kinds = environments.chunk_by(|a, b| a.id == b.id);
        let sum: f64 =
            kinds.clone().map(|equal| familiarity(equal[0].id) * equal.len() as f64).sum();
        let atoms = molecule.atom_count() as f64;
        let symmetry = 0.5 * (atoms / kinds.count() as f64).ln().max(0.0);
        let rings = molecule.ring_complexity();
        let features = [
            molecule.stereocentres(),
            rings.spiro_atoms,
            rings.bridgeheads,
            rings.macrocycle.into(),
        ];
        let complexity: f64 = features.iter().map(|&count| (count as f64 + 1.0).log10()).sum();
        let structure = symmetry - complexity - (atoms.powf(1.005) - atoms);
        Reading::new(domain::has_rare_atom(environments), move |hidden| {
            let (less, fewer) =
                hidden.map_or((0.0, 0), |it| (familiarity(it.id) * it.count as f64, it.count));
            let mean = (sum - less) / (environments.len() - fewer).max(1) as f64;
            (scaled(mean + structure) - 1.0) / (HARDEST - 1.0)
        })
    }
}

/// From ease, which runs from about -4 to 2.5, to the scale of 1 to 10.
fn scaled(ease: f64) -> f64 {
    let score = 11.0 - (ease + 5.0) / 6.5 * 9.0;
    if score <= KNEE {
        return score.max(1.0);
    }
    // RDKit's logarithm here has a pole, which makes some of the hardest molecules come out easy.
    HARDEST - (HARDEST - KNEE) * (-(score - KNEE) / (HARDEST - KNEE)).exp()
}
