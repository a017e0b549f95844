//! Chemists' answers to "Can you make 1 g of this compound in under 5 steps?".
//!
//! Calls that read structures or walk all the labels are synchronous: make them from a blocking
//! thread.

pub mod agreement;
pub mod pools;

use std::io::Write;

pub use pools::LabelPool;
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::structures;
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    JobError, Jobs,
    lines::Lines,
    record::now,
    results::{As, Columns, Exporter, Format},
    wait,
};

const MAX_NAME_CHARACTERS: usize = 100;
const LABELS_A_READ: usize = 4096;

/// The name of a labeller or a pool: 1 to 100 characters, with spaces tidied.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let name: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        let fits = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count())
            && !name.contains(char::is_control);
        fits.then_some(Self(name))
            .ok_or_else(|| format!("a name is 1 to {MAX_NAME_CHARACTERS} printable characters"))
    }
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Equal for `Ada` and `ada`, who are one labeller.
    pub fn folded(&self) -> String {
        self.0.to_lowercase()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Answer {
    Yes,
    No,
    /// Not asked again, and not trained on.
    Unsure,
}

impl Answer {
    pub fn easy(self) -> Option<bool> {
        (self != Self::Unsure).then_some(self == Self::Yes)
    }
}

#[derive(Deserialize, ToSchema)]
pub struct NewLabel {
    labeller: Name,
    #[schema(example = "NCCN")]
    smiles: String,
    answer: Answer,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Label {
    pub id: String,
    pub labeller: String,
    /// Standardised and canonical.
    pub smiles: String,
    pub answer: Answer,
    /// The answer as `train` and `evaluate` read it; null for `unsure`.
    pub easy: Option<bool>,
    #[schema(format = DateTime)]
    pub created_at: String,
}

impl Label {
    /// As `Name::folded`.
    pub fn person(&self) -> String {
        Name(self.labeller.clone()).folded()
    }
}

impl Jobs {
    /// Returns once the label is on disk.
    pub fn add_label(
        &self,
        NewLabel { labeller, smiles, answer }: NewLabel,
    ) -> Result<Label, JobError> {
        let canonical = structures::to_label(&smiles)?;
        // Rarely, a canonical SMILES canonicalises to another text, which would never leave its pool.
        let keeps_text =
            canonical != smiles && !smiles.contains('\0') && wait(self.store.is_pooled(&smiles))?;
        let label = Label {
            id: Uuid::now_v7().to_string(),
            labeller: labeller.0.clone(),
            smiles: if keeps_text { smiles } else { canonical },
            answer,
            easy: answer.easy(),
            created_at: now(),
        };
        wait(self.store.put_label(&labeller, &label))?;
        Ok(label)
    }

    pub async fn delete_label(&self, labeller: &Name, id: &str) -> Result<(), JobError> {
        self.store
            .delete_label(labeller, id)
            .await?
            .then_some(())
            .ok_or(JobError::NotFound("label by this labeller"))
    }

    /// Labels older than the one with id `before`, newest first.
    pub async fn labels(
        &self,
        labeller: Option<&Name>,
        before: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Label>, JobError> {
        Ok(self.store.labels(labeller, before, limit).await?)
    }

    /// Hands `each` all the labels, or one labeller's, newest first.
    pub fn walk_labels(
        &self,
        labeller: Option<&Name>,
        mut each: impl FnMut(Vec<Label>) -> Result<(), JobError>,
    ) -> Result<(), JobError> {
        let mut before: Option<String> = None;
        loop {
            let labels = wait(self.labels(labeller, before.as_deref(), LABELS_A_READ))?;
            let Some(oldest) = labels.last() else { return Ok(()) };
            before = Some(oldest.id.clone());
            each(labels)?;
        }
    }

    pub fn export_labels(
        &self,
        labeller: Option<&Name>,
        format: Format,
        out: impl Write + Send,
    ) -> Result<(), JobError> {
        if format == Format::Sdf {
            return Err(InputError::option("Labels can be csv, xlsx, parquet or ndjson.").into());
        }
        let mut columns = Columns::new(&[]);
        columns
            .add(As::Text, &["smiles"])
            .add(As::Boolean, &["easy"])
            .add(As::Text, &["answer", "labeller", "created_at"]);
        let mut exporter = Exporter::new(format, columns, out)?;
        self.walk_labels(labeller, |labels| {
            let mut lines = Lines::default();
            labels.iter().for_each(|label| lines.push(label));
            Ok(exporter.write(&lines)?)
        })?;
        Ok(exporter.finish()?)
    }
}
