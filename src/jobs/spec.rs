//! What a job was asked to do. Stored as JSON: a field may be added but never renamed.

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    cage::CageOptions,
    registry::{ModelRef, Registry},
    scorer::{Score, ScoreOptions, Scorer},
    screening::{Screening, ScreeningOptions},
};
use synthscore_tables::Subject;
use utoipa::ToSchema;

use super::{job::JobKind, record::Stage};
use crate::settings::Settings;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", content = "options", rename_all = "lowercase")]
pub enum JobOptions {
    Screening(Box<ScreeningOptions>),
    Compositions(BulkOptions),
    Smiles(BulkOptions),
    Cages(CageOptions),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct BulkOptions {
    #[serde(flatten)]
    pub score: ScoreOptions,
    pub keep: Option<Keep>,
}

/// Which rows stay in the results. They keep their order, and a row with an error passes no filter.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Keep {
    /// Keep the k best of the rows that pass the other filters
    pub top_k: Option<u64>,
    /// Keep the rows on the good side of the threshold
    pub passing: Option<bool>,
    /// Keep the compositions that are not listed as known, which does not make them new
    pub not_known: Option<bool>,
}

impl Keep {
    /// Applies every filter but the top k, which needs all the rows.
    pub fn admits(&self, score: Option<&Score>) -> bool {
        let (passing, not_known) = (self.passing == Some(true), self.not_known == Some(true));
        match score {
            Some(score) => (!passing || score.passes()) && !(not_known && score.is_known()),
            None => !passing && !not_known && self.top_k.is_none(),
        }
    }
}

impl BulkOptions {
    pub fn keep(&self) -> Keep {
        self.keep.unwrap_or_default()
    }

    pub fn scorer<'a>(
        &self,
        registry: &'a Registry,
        subject: Subject,
    ) -> Result<Scorer<'a>, InputError> {
        if self.keep().top_k == Some(0) {
            return Err(InputError::option("`top_k` is at least 1."));
        }
        if subject == Subject::Smiles && self.keep().not_known == Some(true) {
            return Err(InputError::option("`not_known` applies to compositions only."));
        }
        Scorer::new(registry, subject, &self.score)
    }
}

/// Checks a screening's options under the limit that applies to it.
pub fn screening<'a>(
    registry: &'a Registry,
    options: &'a ScreeningOptions,
    settings: &Settings,
) -> Result<Screening<'a>, InputError> {
    let limit =
        if options.cages.is_some() { settings.max_cages } else { settings.max_selected_pairs };
    Screening::new(registry, options, limit)
}

impl JobOptions {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Screening(_) => JobKind::Screening,
            Self::Compositions(_) => JobKind::Compositions,
            Self::Smiles(_) => JobKind::Smiles,
            Self::Cages(_) => JobKind::Cages,
        }
    }

    pub fn bulk(&self) -> Option<(Subject, &BulkOptions)> {
        match self {
            Self::Compositions(options) => Some((Subject::Formula, options)),
            Self::Smiles(options) => Some((Subject::Smiles, options)),
            _ => None,
        }
    }

    pub fn cages(&self) -> Option<CageOptions> {
        match self {
            Self::Screening(options) => options.cages,
            Self::Cages(options) => Some(*options),
            _ => None,
        }
    }

    /// Checks the options, and gives every model that the results depend on. The models are named
    /// in the options from then on, so a change of default cannot reach the job.
    pub fn pin(
        &mut self,
        registry: &Registry,
        settings: &Settings,
    ) -> Result<Vec<ModelRef>, InputError> {
        let models = match (self.bulk(), &*self) {
            (Some((subject, options)), _) => options.scorer(registry, subject)?.models().to_vec(),
            (_, Self::Screening(options)) => screening(registry, options, settings)?.models,
            _ => Vec::new(),
        };
        if let Some(model) = self.model_mut() {
            *model = Some(models[0].id.clone());
        }
        Ok(models)
    }

    /// Lets the default stand in for a model that is gone, and drops gone models from a comparison.
    pub fn forget_missing_models(&mut self, registry: &Registry) {
        if let Some(model) = self.model_mut() {
            model.take_if(|id| registry.get(id).is_none());
        }
        if let Self::Screening(options) = self {
            options.compare.iter_mut().for_each(|ids| ids.retain(|id| registry.get(id).is_some()));
        }
    }

    fn model_mut(&mut self) -> Option<&mut Option<String>> {
        match self {
            Self::Screening(options) => Some(&mut options.model),
            Self::Compositions(options) | Self::Smiles(options) => Some(&mut options.score.model),
            Self::Cages(_) => None,
        }
    }
}

/// The shape of a job's stored input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputShape {
    pub rows: u64,
    pub chunks: u64,
    /// The user's own header, if the rows came from tables.
    pub columns: Option<Vec<String>>,
    pub has_ids: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub options: JobOptions,
    pub models: Vec<ModelRef>,
    pub input: InputShape,
    /// Kept out of what users see, since such URLs often hold a secret.
    pub webhook: Option<String>,
}

impl Spec {
    pub fn plan(&self) -> Vec<(Stage, u64)> {
        let chunks = self.input.chunks;
        match &self.options {
            JobOptions::Screening(_) => vec![(Stage::Assess, chunks), (Stage::Select, 1)],
            JobOptions::Compositions(options) | JobOptions::Smiles(options) => {
                vec![(Stage::Score, chunks), (Stage::Trim, options.keep().top_k.is_some().into())]
            }
            JobOptions::Cages(_) => vec![(Stage::ListCages, 1)],
        }
    }
}
