//! The answer for one composition: its score, and the extra fields that were asked for.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    charge::{ChargeBalance, charge_balance},
    composition::{Composition, Reduced},
    diagnostic::{InputError, Warning},
    formula,
};

use super::{
    hull::HullModel,
    model::{self, CompositionModel, Share},
    plus::analogues::{Analogue, analogues},
};

/// An optional part of a composition's answer.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumMessage
)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", schema(as = CompositionInclude))]
pub enum Include {
    ChargeBalance,
    Ehull,
    Hosts,
    Analogues,
    Embedding,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CompositionScore {
    /// The reduced formula, which is what was scored.
    pub formula: Reduced,
    /// The amounts as typed.
    pub composition: Composition,
    /// From 0 to 1; high is good.
    pub synthesizability: f64,
    /// Whether the score reaches the threshold.
    pub synthesizable: bool,
    /// Listed as made in the default model's training data. The list is incomplete, so `false`
    /// does not mean new.
    pub known: bool,
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charge_balance: Option<ChargeBalance>,
    /// Estimated energy above the convex hull, in eV/atom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ehull: Option<f64>,
    /// The made compounds that the composition is read as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hosts: Option<Vec<Share>>,
    /// The nearest known compositions, the nearest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analogues: Option<Vec<Analogue>>,
    /// The model's last hidden layer. Only vectors from one model can be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedding: Option<Vec<f32>>,
}

#[derive(Clone, Copy)]
pub struct CompositionScorer<'a> {
    pub model: &'a CompositionModel,
    /// The default model, which answers `known` and `analogues` whichever model scores.
    pub catalogue: &'a CompositionModel,
    /// Needed for [`Include::Ehull`].
    pub hull: Option<&'a HullModel>,
    pub threshold: f64,
    pub include: &'a [Include],
}

impl CompositionScorer<'_> {
    /// One result for each formula, in order.
    pub fn score(&self, formulas: &[&str]) -> Vec<Result<CompositionScore, InputError>> {
        let mut results = Vec::with_capacity(formulas.len());
        for chunk in formulas.chunks(model::CHUNK) {
            self.score_chunk(chunk, &mut results);
        }
        results
    }

    fn score_chunk(
        &self,
        formulas: &[&str],
        results: &mut Vec<Result<CompositionScore, InputError>>,
    ) {
        let parsed: Vec<_> = formulas.iter().map(|text| formula::parse(text)).collect();
        let mut reduced = Vec::with_capacity(formulas.len());
        reduced.extend(parsed.iter().flatten().map(|parsed| parsed.composition.reduced()));
        let asked = |part| self.include.contains(&part);
        let hull = self.hull.filter(|_| asked(Include::Ehull));
        let mut energies = hull.map(|hull| hull.ehull(&reduced).into_iter());
        let mut embeddings =
            asked(Include::Embedding).then(|| self.model.embeddings(&reduced).into_iter());
        let mut scored = self.model.synthesizability(&reduced).into_iter().zip(reduced);
        results.extend(parsed.into_iter().map(|parsed| {
            let formula::Parsed { composition, mut warnings } = parsed?;
            let (synthesizability, formula) = scored.next().expect("one score a parsed formula");
            warnings.extend(self.model.domain_warning(&composition));
            let catalogue = self.catalogue.catalogue().filter(|_| asked(Include::Analogues));
            Ok(CompositionScore {
                composition,
                synthesizability,
                synthesizable: synthesizability >= self.threshold,
                known: self.catalogue.is_known(&formula),
                warnings,
                charge_balance: asked(Include::ChargeBalance).then(|| charge_balance(&formula)),
                ehull: energies.as_mut().and_then(Iterator::next),
                hosts: asked(Include::Hosts).then(|| self.catalogue.hosts(&formula)),
                analogues: catalogue.map(|catalogue| analogues(&formula, catalogue)),
                embedding: embeddings.as_mut().and_then(Iterator::next),
                formula,
            })
        }));
    }
}
