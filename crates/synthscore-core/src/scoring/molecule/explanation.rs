//! Which fragments push a score which way: the model is asked again with each one hidden.

use serde::Serialize;
use synthscore_chem::molecule::{Environment, Molecule};

use super::model::{FragmentModel, Hidden, MoleculeModel};

const FRAGMENTS_LISTED: usize = 10;
/// Effects are rounded to five decimals.
const PRECISION: f64 = 1e5;

/// Atoms are numbered from 0 in the order of the answer's `smiles`; a plain `[H]` is not counted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Explanation {
    /// The ten fragments with the largest effect, the largest first.
    pub fragments: Vec<Fragment>,
    /// For each atom, its even share of the effect of every fragment that it is in.
    pub atom_weights: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Fragment {
    /// The fragment as a pattern that starts at its central atom.
    pub smarts: String,
    /// How many bonds it reaches from that atom.
    pub radius: u8,
    /// The difficulty, less what it would be if the model did not see this fragment. Positive
    /// means harder.
    pub effect: f64,
    /// How often the molecule has it.
    pub count: usize,
    /// The atoms of all those places.
    pub atoms: Vec<usize>,
}

impl MoleculeModel {
    pub fn explain(&self, molecule: &Molecule) -> Explanation {
        explain(&*self.0, molecule)
    }
}

fn explain(model: &dyn FragmentModel, molecule: &Molecule) -> Explanation {
    let mut environments = model.environments(molecule);
    environments.sort_unstable_by_key(|environment| (environment.id, environment.radius));
    let difficulty = model.read(molecule, &environments).difficulty;
    let whole = difficulty(None);
    let mut weights = vec![0.0; molecule.atom_count()];
    let mut found: Vec<(Fragment, &[Environment])> = Vec::new();
    for equal in environments.chunk_by(|a, b| a.id == b.id) {
        let count = equal.iter().map(|environment| usize::from(environment.count)).sum();
        let effect = rounded(whole - difficulty(Some(Hidden { id: equal[0].id, count })));
        if effect != 0.0 {
            let mut atoms: Vec<_> =
                equal.iter().flat_map(|place| molecule.atoms_of(place)).collect();
            atoms.sort_unstable();
            atoms.dedup();
            atoms.iter().for_each(|&atom| weights[atom] += effect / atoms.len() as f64);
            let radius = equal[0].radius;
            found.push((Fragment { smarts: String::new(), radius, effect, count, atoms }, equal));
        }
    }
    found.sort_by(|a, b| b.0.effect.abs().total_cmp(&a.0.effect.abs()));
    let named = |(fragment, equal)| Fragment { smarts: molecule.smarts_of(equal), ..fragment };
    Explanation {
        fragments: found.into_iter().take(FRAGMENTS_LISTED).map(named).collect(),
        atom_weights: weights.into_iter().map(|weight| rounded(weight) as f32).collect(),
    }
}

fn rounded(effect: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (effect * PRECISION).round() / PRECISION + 0.0
}
