//! Candidates to make: the compounds of a chemical system, and substitutions in one compound.

mod candidates;
mod plausibility;
mod request;
mod substitute;
mod system;
#[cfg(test)]
mod tests;

use synthscore_chem::diagnostic::InputError;

use super::answer::{CompositionScorer, Include};
use crate::{
    recipe::Planner,
    scoring::{
        registry::{ModelRef, Registry},
        scorer::{ScoreOptions, check_unit},
    },
};
pub use substitute::{Series, SubstituteRequest, Substitution, Substitutions};
pub use system::{Exploration, ExploreRequest, Sort, Stoichiometry};

/// A request's options, checked against the registry. Unlike scoring, a search always needs the hull.
pub struct Explorer<'a> {
    scorer: CompositionScorer<'a>,
    include: Vec<Include>,
    planner: Option<Planner<'a>>,
    pub model: ModelRef,
}

impl<'a> Explorer<'a> {
    pub fn new(registry: &'a Registry, options: &ScoreOptions) -> Result<Self, InputError> {
        check_unit("threshold", options.threshold)?;
        let (entry, model) = registry.composition(options.model.as_deref())?;
        let reference = entry.reference(options.threshold);
        let scorer = CompositionScorer {
            model,
            catalogue: registry.composition(None)?.1,
            hull: Some(registry.hull(None)?.1),
            planner: None,
            threshold: reference.threshold,
            include: &[],
        };
        let (include, planner) = (options.included()?, options.planner(registry)?);
        Ok(Self { scorer, include, planner, model: reference })
    }

    pub fn scorer(&self) -> CompositionScorer<'_> {
        CompositionScorer { include: &self.include, planner: self.planner.as_ref(), ..self.scorer }
    }
}
