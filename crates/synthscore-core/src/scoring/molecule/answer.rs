//! The answer for one molecule: its score, and the extra fields that were asked for.

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputError, Warning};

use super::{explanation::Explanation, model::MoleculeModel};
use crate::{scoring::item::Item, substances::Identified};

/// An optional part of a molecule's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", schema(as = MoleculeInclude))]
pub enum Include {
    Canonical,
    Explanation,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MoleculeScore {
    /// The structure that was scored: the input's own SMILES, unless standardising changed it.
    pub smiles: String,
    /// From 0 to 1; high is hard.
    pub difficulty: f64,
    /// Whether the difficulty is under the threshold.
    pub easy: bool,
    pub aldehydes: u32,
    /// Primary aliphatic amines.
    pub amines: u32,
    /// Whether the structure is on a chemical inventory. It is no promise that a vendor sells it.
    pub listed: bool,
    /// The substance that was named or, for a SMILES, the one with this structure; null if none.
    pub name: Option<String>,
    /// Its CAS Registry Number.
    pub cas: Option<String>,
    pub warnings: Vec<Warning>,
    /// The score on its own scale: 1 to 10 for SAScore, 1 to 5 for SCScore.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<f64>,
    /// The canonical SMILES, as RDKit writes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub canonical: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

#[derive(Clone, Copy)]
pub struct MoleculeScorer<'a> {
    pub model: &'a MoleculeModel,
    pub threshold: f64,
    pub include: &'a [Include],
}

impl MoleculeScorer<'_> {
    /// One result for each SMILES, in order.
    pub fn score(&self, smiles: &[&str]) -> Vec<Result<MoleculeScore, InputError>> {
        smiles.iter().map(|smiles| self.score_item(&Item::new(*smiles))).collect()
    }

    pub fn score_item(&self, item: &Item) -> Result<MoleculeScore, InputError> {
        Ok(self.answer(&item.molecule()?))
    }

    fn answer(&self, identified: &Identified) -> MoleculeScore {
        let molecule = &identified.molecule;
        let ((difficulty, outside), groups) = (self.model.predict(molecule), molecule.groups());
        let wants = |part| self.include.contains(&part);
        MoleculeScore {
            smiles: molecule.smiles().to_owned(),
            difficulty,
            easy: difficulty < self.threshold,
            aldehydes: groups.aldehydes,
            amines: groups.amines,
            listed: identified.listed,
            name: identified.name(),
            cas: identified.cas(),
            warnings: identified.warnings().chain(outside).collect(),
            raw: self.model.raw(difficulty),
            canonical: wants(Include::Canonical).then(|| molecule.canonical()),
            explanation: wants(Include::Explanation).then(|| self.model.explain(molecule)),
        }
    }
}
