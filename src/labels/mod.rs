//! Chemists' answers to "Can you make 1 g of this compound in under 5 steps?".
//!
//! Calls that read structures or walk all the labels are synchronous: make them from a blocking
//! thread.

pub mod agreement;
mod label;
pub mod pools;
mod store;

use std::{io::Write, sync::Arc};

pub use label::{Answer, Label, LabelPool, Name, NewLabel};
use store::LabelStore;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{item::Item, structures};
use uuid::Uuid;

use crate::{
    jobs::{
        JobError,
        lines::Lines,
        record::now,
        results::{Columns, Exporter, Format, columns},
    },
    settings::Settings,
    store::{Store, wait},
};

const LABELS_A_READ: usize = 4096;

#[derive(Clone)]
pub struct Labels {
    store: LabelStore,
    settings: Arc<Settings>,
}

impl Labels {
    pub fn new(store: &Store, settings: Arc<Settings>) -> Self {
        Self {
            store: LabelStore { writer: store.writer.clone(), readers: store.readers.clone() },
            settings,
        }
    }

    /// Returns once the label is on disk.
    pub fn add(&self, NewLabel { labeller, smiles, answer }: NewLabel) -> Result<Label, JobError> {
        let canonical = structures::to_label(&Item::new(&smiles))?;
        // Rarely, a canonical SMILES canonicalises to another text, which would never leave its pool.
        let keeps_text =
            canonical != smiles && !smiles.contains('\0') && wait(self.store.is_pooled(&smiles))?;
        let label = Label {
            id: Uuid::now_v7().to_string(),
            labeller: labeller.as_str().to_owned(),
            smiles: if keeps_text { smiles } else { canonical },
            answer,
            easy: answer.easy(),
            created_at: now(),
        };
        wait(self.store.put_label(&labeller, &label))?;
        Ok(label)
    }

    pub async fn delete(&self, labeller: &Name, id: &str) -> Result<(), JobError> {
        self.store
            .delete_label(labeller, id)
            .await?
            .then_some(())
            .ok_or(JobError::NotFound("label by this labeller"))
    }

    /// Labels older than the one with id `before`, newest first.
    pub async fn list(
        &self,
        labeller: Option<&Name>,
        before: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Label>, JobError> {
        Ok(self.store.labels(labeller, before, limit).await?)
    }

    /// Hands `each` all the labels, or one labeller's, newest first.
    pub fn walk(
        &self,
        labeller: Option<&Name>,
        mut each: impl FnMut(Vec<Label>) -> Result<(), JobError>,
    ) -> Result<(), JobError> {
        let mut before: Option<String> = None;
        loop {
            let labels = wait(self.list(labeller, before.as_deref(), LABELS_A_READ))?;
            let Some(oldest) = labels.last() else { return Ok(()) };
            before = Some(oldest.id.clone());
            each(labels)?;
        }
    }

    pub fn export(
        &self,
        labeller: Option<&Name>,
        format: Format,
        out: impl Write + Send,
    ) -> Result<(), JobError> {
        if format == Format::Sdf {
            return Err(InputError::option("Labels can be csv, xlsx, parquet or ndjson.").into());
        }
        let mut table = Columns::new(&[]);
        columns!(table, Label: smiles, easy, answer as Text, labeller, created_at);
        let mut exporter = Exporter::new(format, table, out)?;
        self.walk(labeller, |labels| {
            let mut lines = Lines::default();
            labels.iter().for_each(|label| lines.push(label));
            Ok(exporter.write(&lines)?)
        })?;
        Ok(exporter.finish()?)
    }
}
