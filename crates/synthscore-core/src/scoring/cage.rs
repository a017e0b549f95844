//! From a pair of SMILES, as users type them, to a built cage.

use serde::{Deserialize, Serialize};
use synthscore_cage::{
    self as cage, Cage, CageError, CageRequest, Effort, Pores, Structure, TopologyChoice,
};
use synthscore_chem::diagnostic::InputError;

use super::isolated;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CageOptions {
    /// How long to search for the best conformer; by default standard
    pub effort: Option<Effort>,
    /// By default Tri4Di6, or the usual topology for the precursors' groups; auto compares all that fit
    pub topology: Option<TopologyChoice>,
    /// The seed of the conformer search; by default 0
    pub seed: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CagePair {
    pub aldehyde: String,
    pub amine: String,
    /// Wins over the options' topology.
    pub topology: Option<TopologyChoice>,
}

/// Builds one cage. It gives up soon after `keep_going` says no.
pub fn build(
    pair: &CagePair,
    options: CageOptions,
    keep_going: &dyn Fn() -> bool,
) -> Result<Cage, CageError> {
    isolated(|| {
        let request = CageRequest {
            aldehyde: &pair.aldehyde,
            amine: &pair.amine,
            topology: pair.topology.or(options.topology),
            effort: options.effort.unwrap_or_default(),
            seed: options.seed.unwrap_or_default(),
        };
        cage::build(&request, keep_going)
    })
}

/// Measures the structure in an XYZ, MOL, MOL2 or PDB file.
pub fn pores(file: &[u8]) -> Result<Pores, InputError> {
    isolated(|| cage::pores(&Structure::read(file)?))
}
