//! From a pair of SMILES, as users type them, to a built cage.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::isolated;
use crate::{
    cage::{self, Cage, CageError, CageRequest, Effort, Pores, Structure, Topology},
    chem::molecule::Molecule,
    diagnostic::InputError,
};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema, clap::Args)]
pub struct CageOptions {
    /// How long to search for the best conformer; by default standard
    #[arg(long)]
    pub effort: Option<Effort>,
    /// By default Tri4Di6, or the usual topology for the precursors' groups
    #[arg(long)]
    pub topology: Option<Topology>,
    /// The seed of the conformer search; by default 0
    #[arg(long)]
    pub seed: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CagePair {
    pub aldehyde: String,
    pub amine: String,
    /// Wins over the options' topology.
    pub topology: Option<Topology>,
}

/// Builds one cage. It gives up soon after `keep_going` says no.
pub fn build(
    pair: &CagePair,
    options: CageOptions,
    keep_going: &dyn Fn() -> bool,
) -> Result<Cage, CageError> {
    isolated(|| {
        let aldehyde = precursor("aldehyde", &pair.aldehyde)?;
        let amine = precursor("amine", &pair.amine)?;
        let request = CageRequest {
            aldehyde: aldehyde.smiles(),
            amine: amine.smiles(),
            topology: pair.topology.or(options.topology),
            effort: options.effort.unwrap_or_default(),
            seed: options.seed.unwrap_or_default(),
        };
        let mut cage = cage::build(&request, keep_going)?;
        cage.report.warnings.extend([aldehyde.warnings(), amine.warnings()].concat());
        Ok(cage)
    })
}

/// Measures the structure in an XYZ, MOL or PDB file.
pub fn pores(file: &[u8]) -> Result<Pores, InputError> {
    isolated(|| cage::pores(&Structure::read(file)?))
}

fn precursor(role: &str, smiles: &str) -> Result<Molecule, InputError> {
    Molecule::parse(smiles)
        .map_err(|error| InputError { detail: format!("The {role}: {}", error.detail), ..error })
}
