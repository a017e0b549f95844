//! The models that are served: those compiled in, and those installed in the data directory.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::{
    composition::{CompositionModel, HullModel},
    molecule::MoleculeModel,
    surrogate::{SURROGATE, Surrogate},
};
use crate::{ml::card::Card, recipe::RecipeModel};

pub const DEFAULT_COMPOSITION_MODEL: &str = "synthnn-plus";
pub use super::molecule::DEFAULT_MOLECULE_MODEL;
pub const HULL_MODEL: &str = "ehull";
pub const RECIPE_MODEL: &str = "recipe";

/// The model that gave an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ModelRef {
    pub id: String,
    pub sha256: String,
    pub threshold: f64,
}

pub enum Weights {
    Cage(Box<Surrogate>),
    Composition(Box<CompositionModel>),
    Hull(Box<HullModel>),
    Molecule(Box<MoleculeModel>),
    Recipe(Box<RecipeModel>),
}

pub struct Model {
    pub card: Card,
    pub sha256: String,
    pub weights: Weights,
}

impl Model {
    /// The answer's field that holds this model's score, and what a high score means.
    pub fn field_and_direction(&self) -> (&'static str, &'static str) {
        match self.weights {
            Weights::Cage(_) => ("persistence", "high stays open"),
            Weights::Composition(_) => ("synthesizability", "high is good"),
            Weights::Hull(_) => ("ehull", "high is unstable"),
            Weights::Molecule(_) => ("difficulty", "high is hard"),
            Weights::Recipe(_) => ("recipes", "high is likely"),
        }
    }

    pub fn reference(&self, threshold: Option<f64>) -> ModelRef {
        let threshold = threshold.unwrap_or(self.card.threshold);
        ModelRef { id: self.card.id.clone(), sha256: self.sha256.clone(), threshold }
    }
}

#[derive(Clone)]
pub struct Registry {
    models: Vec<Arc<Model>>,
    /// The ids that `models fetch` installs, for the advice in an error.
    fetchable: Vec<&'static str>,
}

impl Registry {
    pub(crate) fn new(models: Vec<Arc<Model>>, fetchable: Vec<&'static str>) -> Self {
        Self { models, fetchable }
    }

    /// Serves `model`, in place of any other with its id.
    pub fn put(&mut self, model: Arc<Model>) {
        match self.models.iter_mut().find(|served| served.card.id == model.card.id) {
            Some(served) => *served = model,
            None => self.models.push(model),
        }
    }

    pub fn models(&self) -> &[Arc<Model>] {
        &self.models
    }

    pub fn get(&self, id: &str) -> Option<&Model> {
        self.models.iter().map(Arc::as_ref).find(|model| model.card.id.eq_ignore_ascii_case(id))
    }

    pub fn composition(&self, id: Option<&str>) -> Result<(&Model, &CompositionModel), InputError> {
        self.find(id.unwrap_or(DEFAULT_COMPOSITION_MODEL), "composition", |weights| match weights {
            Weights::Composition(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    pub fn molecule(&self, id: Option<&str>) -> Result<(&Model, &MoleculeModel), InputError> {
        self.find(id.unwrap_or(DEFAULT_MOLECULE_MODEL), "molecule", |weights| match weights {
            Weights::Molecule(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    pub fn hull(&self, id: Option<&str>) -> Result<(&Model, &HullModel), InputError> {
        self.find(id.unwrap_or(HULL_MODEL), "hull", |weights| match weights {
            Weights::Hull(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    pub fn surrogate(&self, id: Option<&str>) -> Result<(&Model, &Surrogate), InputError> {
        self.find(id.unwrap_or(SURROGATE), "cage", |weights| match weights {
            Weights::Cage(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    pub fn recipe(&self, id: Option<&str>) -> Result<(&Model, &RecipeModel), InputError> {
        self.find(id.unwrap_or(RECIPE_MODEL), "recipe", |weights| match weights {
            Weights::Recipe(model) => Some(model.as_ref()),
            _ => None,
        })
    }

    fn find<T>(
        &self,
        id: &str,
        subject: &str,
        of_subject: fn(&Weights) -> Option<&T>,
    ) -> Result<(&Model, &T), InputError> {
        let found = self.get(id).and_then(|model| Some((model, of_subject(&model.weights)?)));
        found.ok_or_else(|| {
            let usable = self.models.iter().filter(|model| of_subject(&model.weights).is_some());
            let ids: Vec<_> = usable.map(|model| model.card.id.as_str()).collect();
            let mut detail =
                format!("There is no {subject} model `{id:.64}`. Choose from: {}.", ids.join(", "));
            if self.fetchable.contains(&id) && self.get(id).is_none() {
                detail += &format!(" `synthscore models fetch {id}` installs it.");
            }
            InputError::new(InputCode::UnknownModel, detail)
        })
    }
}
