//! Scores rows of either subject. Endpoints, jobs and commands all come through here.

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, VariantArray};
use synthscore_chem::diagnostic::InputError;
use synthscore_tables::Subject;

use super::{
    composition::{self, CompositionScore, CompositionScorer},
    isolated,
    item::{Echo, Item},
    molecule::{self, MoleculeModel, MoleculeScore, MoleculeScorer},
    registry::{ModelRef, Registry},
};
use crate::recipe::{Planner, RecipeOptions};

/// Rows scored together: enough to fill the vector units, few enough to stay in cache.
pub const BLOCK_ROWS: usize = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScoreOptions {
    /// The model's id; by default synthnn-plus or mpscore-general
    pub model: Option<String>,
    /// The cut between the two verdicts, from 0 to 1; by default the model's own
    pub threshold: Option<f64>,
    /// Extra fields. Compositions: charge_balance, ehull, hosts, analogues, embedding, recipe. SMILES: canonical, explanation
    pub include: Option<Vec<String>>,
    /// With `include: ["recipe"]`, the mass to make and the precursors to choose from
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<RecipeOptions>,
}

impl ScoreOptions {
    /// The extra fields that were asked for, each once.
    pub fn included<I: Choice + PartialEq>(&self) -> Result<Vec<I>, InputError> {
        let mut included = Vec::new();
        for name in self.include.iter().flatten() {
            let field = choice_named::<I>(name.trim()).ok_or_else(|| {
                let names: Vec<_> = I::VARIANTS.iter().map(name_of).collect();
                let names = names.join(", ");
                InputError::option(format!("`include` takes {names} here, not `{name:.40}`."))
            })?;
            if !included.contains(&field) {
                included.push(field);
            }
        }
        Ok(included)
    }

    pub fn asks_for_recipes(&self) -> bool {
        let is_recipe =
            |name: &String| choice_named(name.trim()) == Some(composition::Include::Recipe);
        self.include.iter().flatten().any(is_recipe)
    }

    /// What gives the recipes, if they were asked for.
    pub fn planner<'a>(&self, registry: &'a Registry) -> Result<Option<Planner<'a>>, InputError> {
        match (&self.recipe, self.asks_for_recipes()) {
            (None, false) => Ok(None),
            (None, true) => Planner::new(registry, &RecipeOptions::default()).map(Some),
            (Some(options), true) => Planner::new(registry, options).map(Some),
            (Some(_), false) => {
                Err(InputError::option("The options of recipes need `recipe` in `include`."))
            }
        }
    }
}

/// An enum whose variants users choose by name.
pub trait Choice: VariantArray + EnumMessage + Copy + Into<&'static str> {}

impl<T: VariantArray + EnumMessage + Copy + Into<&'static str>> Choice for T {}

pub fn name_of(&choice: &impl Choice) -> &'static str {
    choice.into()
}

/// The choice with this name, in any letter case.
pub fn choice_named<T: Choice>(name: &str) -> Option<T> {
    let is_named =
        |choice: &T| choice.get_serializations().iter().any(|own| own.eq_ignore_ascii_case(name));
    T::VARIANTS.iter().copied().find(is_named)
}

/// Refuses a difficulty or a threshold outside 0 to 1.
pub fn check_unit(name: &str, value: Option<f64>) -> Result<(), InputError> {
    match value {
        Some(value) if !(0.0..=1.0).contains(&value) => {
            Err(InputError::option(format!("`{name}` is a number from 0 to 1, not {value}.")))
        }
        _ => Ok(()),
    }
}

#[derive(Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "boxing would cost an allocation a row")]
pub enum Score {
    Composition(CompositionScore),
    Molecule(MoleculeScore),
}

impl Score {
    /// Whether the verdict is the good one: synthesizable, or easy.
    pub fn passes(&self) -> bool {
        match self {
            Self::Composition(score) => score.synthesizable,
            Self::Molecule(score) => score.easy,
        }
    }

    pub fn is_known(&self) -> bool {
        matches!(self, Self::Composition(score) if score.known)
    }
}

/// An input with its score or its error.
#[derive(Serialize)]
pub struct ScoredRow<'a> {
    #[serde(flatten)]
    pub(super) echo: Echo<'a>,
    #[serde(flatten)]
    pub score: Option<&'a Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a InputError>,
}

enum Engine<'a> {
    Composition(CompositionScorer<'a>, Vec<composition::Include>),
    Molecule(&'a MoleculeModel, Vec<molecule::Include>),
}

/// A request's options, checked against the registry.
pub struct Scorer<'a> {
    engine: Engine<'a>,
    planner: Option<Box<Planner<'a>>>,
    /// The chosen model, then any other that the answers depend on.
    models: Vec<ModelRef>,
}

impl<'a> Scorer<'a> {
    pub fn new(
        registry: &'a Registry,
        subject: Subject,
        options: &ScoreOptions,
    ) -> Result<Self, InputError> {
        check_unit("threshold", options.threshold)?;
        let id = options.model.as_deref();
        let planner = options.planner(registry)?.map(Box::new);
        if subject == Subject::Smiles {
            let (entry, model) = registry.molecule(id)?;
            let engine = Engine::Molecule(model, options.included()?);
            return Ok(Self { engine, planner, models: vec![entry.reference(options.threshold)] });
        }
        let (entry, model) = registry.composition(id)?;
        let (catalogue_entry, catalogue) = registry.composition(None)?;
        let mut models = vec![entry.reference(options.threshold), catalogue_entry.reference(None)];
        let include = options.included()?;
        let mut hull = None;
        if include.contains(&composition::Include::Ehull) {
            let (entry, model) = registry.hull(None)?;
            models.push(entry.reference(None));
            hull = Some(model);
        }
        models.extend(planner.as_ref().map(|planner| planner.model.clone()));
        let threshold = models[0].threshold;
        let scorer =
            CompositionScorer { model, catalogue, hull, planner: None, threshold, include: &[] };
        Ok(Self { engine: Engine::Composition(scorer, include), planner, models })
    }

    pub fn model(&self) -> &ModelRef {
        &self.models[0]
    }

    pub fn models(&self) -> &[ModelRef] {
        &self.models
    }

    /// For a caller that adds the recipes itself, to the rows that it keeps.
    pub fn leave_recipes_out(&mut self) {
        self.planner = None;
    }

    pub fn score_one(&self, input: &str) -> Result<Score, InputError> {
        self.score_item(&Item::new(input))
    }

    pub fn score_item(&self, item: &Item) -> Result<Score, InputError> {
        item.error.clone().map_or(Ok(()), Err)?;
        isolated(|| self.score_block(&[item]).remove(0))
    }

    /// Hands `each` one row for every item, in order.
    pub fn score_rows(&self, items: &[Item], mut each: impl FnMut(ScoredRow)) {
        for block in items.chunks(BLOCK_ROWS) {
            let readable: Vec<_> = block.iter().filter(|item| item.error.is_none()).collect();
            let scores =
                isolated(|| Ok(self.score_block(&readable))).unwrap_or_else(|_: InputError| {
                    readable.iter().map(|item| self.score_item(item)).collect()
                });
            let mut scores = scores.iter();
            for item in block {
                let outcome = match &item.error {
                    Some(error) => Err(error),
                    None => scores.next().expect("one score an input").as_ref(),
                };
                each(ScoredRow { echo: item.echo(), score: outcome.ok(), error: outcome.err() });
            }
        }
    }

    fn score_block(&self, items: &[&Item]) -> Vec<Result<Score, InputError>> {
        match &self.engine {
            Engine::Composition(scorer, include) => {
                let formulas: Vec<&str> = items.iter().map(|item| item.input.as_ref()).collect();
                let scorer =
                    CompositionScorer { include, planner: self.planner.as_deref(), ..*scorer };
                let mut scores = scorer.score_as(&formulas, Score::Composition);
                for (score, item) in scores.iter_mut().zip(items) {
                    if let (Ok(Score::Composition(score)), [_, ..]) = (score, &item.warnings[..]) {
                        score.warnings.splice(0..0, item.warnings.iter().cloned());
                    }
                }
                scores
            }
            Engine::Molecule(model, include) => {
                let scorer = MoleculeScorer { model, threshold: self.model().threshold, include };
                items.iter().map(|item| scorer.score_item(item).map(Score::Molecule)).collect()
            }
        }
    }
}
