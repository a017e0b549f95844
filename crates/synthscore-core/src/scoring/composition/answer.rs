//! The answer for one composition: its score, and the extra fields that were asked for.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    charge::{ChargeBalance, charge_balance},
    composition::{Composition, Reduced},
    diagnostic::{InputError, Warning},
    formula::{self, Parsed},
};

use super::{
    hull::{EnergySource, HullModel},
    model::{self, CompositionModel, Share},
    plus::analogues::{Analogue, analogues},
};
use crate::recipe::{Planner, Recipe};

/// An optional part of a composition's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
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
    Recipe,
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
    /// The likeliest recipe: a starting point mined from papers, and no safety assessment. Where
    /// there is none, the warning `no_recipe` says why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Box<Recipe>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charge_balance: Option<ChargeBalance>,
    /// Energy above the convex hull of computed phases, in eV/atom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ehull: Option<f64>,
    /// With `ehull`: the stable phases at this composition, each with its share of the atoms.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decomposition: Option<Vec<Share>>,
    /// With `ehull`: the energy against the pure elements, in eV/atom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formation_energy: Option<f64>,
    /// With `ehull`: where the formation energy comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy_source: Option<EnergySource>,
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
    /// Needed for [`Include::Recipe`].
    pub planner: Option<&'a Planner<'a>>,
    pub threshold: f64,
    pub include: &'a [Include],
}

impl CompositionScorer<'_> {
    /// One result for each formula, in order.
    pub fn score(&self, formulas: &[&str]) -> Vec<Result<CompositionScore, InputError>> {
        self.score_as(formulas, |score| score)
    }

    /// As [`Self::score`], with each answer wrapped as it is made, which spares a copy of it.
    pub fn score_as<T>(
        &self,
        formulas: &[&str],
        wrap: impl Fn(CompositionScore) -> T,
    ) -> Vec<Result<T, InputError>> {
        let mut results = Vec::with_capacity(formulas.len());
        for chunk in formulas.chunks(model::CHUNK) {
            let parsed: Vec<_> = chunk.iter().map(|text| formula::parse(text)).collect();
            let mut reduced = Vec::with_capacity(chunk.len());
            reduced.extend(parsed.iter().flatten().map(|parsed| parsed.composition.reduced()));
            let scores = self.model.synthesizability(&reduced);
            let mut answer = self.answers(reduced, scores);
            results.extend(parsed.into_iter().map(|parsed| Ok(wrap(answer(parsed?)))));
        }
        results
    }

    /// Gives the answer for each of these compositions in turn, when handed it as it was typed.
    pub(super) fn answers(
        &self,
        reduced: Vec<Reduced>,
        scores: Vec<f64>,
    ) -> impl FnMut(Parsed) -> CompositionScore {
        let asked = |part| self.include.contains(&part);
        if let Some(known) = self.catalogue.catalogue() {
            reduced.iter().for_each(|one| known.prefetch(one));
        }
        let hull = self.hull.filter(|_| asked(Include::Ehull));
        let mut stabilities = hull.map(|hull| hull.stability(&reduced).into_iter());
        let mut embeddings =
            asked(Include::Embedding).then(|| self.model.embeddings(&reduced).into_iter());
        let catalogue = self.catalogue.catalogue().filter(|_| asked(Include::Analogues));
        let planner = self.planner.filter(|_| asked(Include::Recipe));
        let mut scored = scores.into_iter().zip(reduced);
        move |Parsed { composition, mut warnings }| {
            let (synthesizability, formula) = scored.next().expect("one score a parsed formula");
            warnings.extend(self.model.domain_warning(&composition));
            warnings.extend(hull.and_then(|hull| hull.domain_warning(&formula)));
            let stability = stabilities.as_mut().and_then(Iterator::next);
            let recipe = planner.and_then(|planner| planner.best(&composition, &mut warnings));
            CompositionScore {
                composition,
                synthesizability,
                synthesizable: synthesizability >= self.threshold,
                known: self.catalogue.is_known(&formula),
                warnings,
                recipe: recipe.map(Box::new),
                charge_balance: asked(Include::ChargeBalance).then(|| charge_balance(&formula)),
                ehull: stability.as_ref().map(|found| found.ehull),
                formation_energy: stability.as_ref().and_then(|found| found.formation_energy),
                energy_source: stability.as_ref().map(|found| found.source),
                decomposition: stability.and_then(|found| found.decomposition),
                hosts: asked(Include::Hosts).then(|| self.catalogue.hosts(&formula)),
                analogues: catalogue.map(|catalogue| analogues(&formula, catalogue)),
                embedding: embeddings.as_mut().and_then(Iterator::next),
                formula,
            }
        }
    }
}
