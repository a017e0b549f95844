//! The pools that molecules are drawn from for labelling.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_core::scoring::{
    item::{Item, List},
    request::Fields,
    structures,
};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{LabelPool, Labels, Name};
use crate::{
    jobs::{
        CageFilter, JobError, JobStore,
        intake::{Chunker, InputShape, Submission},
        job::SourceFile,
        kinds::{Listing, bulk, screening},
        lines::Lines,
        record::now,
    },
    store::wait,
};

const MAX_REJECTIONS_LISTED: usize = 20;
const ROWS_A_READ: usize = 4096;

#[derive(Deserialize, ToSchema)]
pub struct PoolOptions {
    name: Name,
    /// Add each molecule's core under the other functional groups, as `synthscore expand` does.
    expand: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
pub struct JobPoolOptions {
    name: Name,
    /// Of a screening, take only the precursors of the selected pairs.
    selected_only: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct NewPool {
    #[serde(flatten)]
    pub pool: LabelPool,
    /// Rows with the structure of an earlier one.
    duplicates: u64,
    /// The molecules that `expand` added.
    added: u64,
    /// Rows left out.
    rejected: u64,
    /// The first 20 of them.
    rejections: Vec<Rejection>,
    files: Vec<SourceFile>,
}

#[derive(Serialize, ToSchema)]
pub struct Rejection {
    /// From 1.
    row: u64,
    input: String,
    error: InputError,
}

#[derive(Serialize, ToSchema)]
pub struct Question {
    /// Null once the labeller has answered the whole pool.
    smiles: Option<String>,
    answered: u64,
    molecules: u64,
}

/// The distinct structures of the rows so far.
#[derive(Default)]
struct Gathering {
    molecules: BTreeSet<String>,
    added: u64,
    rows: u64,
    rejected: u64,
    rejections: Vec<Rejection>,
}

impl Gathering {
    fn add(&mut self, items: &[Item], limit: u64) -> Result<(), InputError> {
        if self.rows + items.len() as u64 > limit {
            return Err(InputError::new(
                InputCode::TooManyRows,
                format!("A pool takes up to {limit} rows."),
            ));
        }
        for (item, structure) in
            items.iter().zip(items.par_iter().map(structures::to_label).collect::<Vec<_>>())
        {
            self.rows += 1;
            match structure {
                Ok(smiles) => drop(self.molecules.insert(smiles)),
                Err(error) => {
                    self.rejected += 1;
                    if self.rejections.len() < MAX_REJECTIONS_LISTED {
                        self.rejections.push(Rejection {
                            row: self.rows,
                            input: format!("{:.200}", item.input),
                            error,
                        });
                    }
                }
            }
        }
        Ok(())
    }

    fn expand(&mut self, limit: u64) -> Result<(), InputError> {
        let given = Vec::from_iter(self.molecules.iter().cloned().map(Item::new));
        for items in given.chunks(ROWS_A_READ) {
            let families: Vec<_> = items.par_iter().flat_map(structures::family).collect();
            self.molecules.extend(families.into_iter().flatten());
            if self.molecules.len() as u64 > limit {
                let detail = format!("A widened pool may have up to {limit} molecules.");
                return Err(InputError::new(InputCode::TooManyRows, detail));
            }
        }
        self.added = (self.molecules.len() - given.len()) as u64;
        Ok(())
    }
}

impl Labels {
    /// Makes a pool of a list or of files.
    pub fn upload_pool(&self, submission: Submission) -> Result<NewPool, JobError> {
        let mut gathering = Gathering::default();
        let mut gather = |_: &InputShape, lines: Lines| {
            Ok(gathering.add(&lines.parse()?, self.settings.max_batch_items)?)
        };
        let mut chunker = Chunker::new(List::Smiles, self.settings.max_job_rows, &mut gather);
        let (PoolOptions { name, expand }, files) =
            submission.read(&mut chunker, &self.settings, Fields::finish)?;
        chunker.finish()?;
        if expand == Some(true) {
            gathering.expand(self.settings.max_batch_items)?;
        }
        self.create_pool(name, gathering, files)
    }

    /// Makes a pool of the molecules that a screening could use, or that a SMILES job scored.
    pub fn pool_of_job(
        &self,
        jobs: &JobStore,
        id: &str,
        options: JobPoolOptions,
    ) -> Result<NewPool, JobError> {
        #[derive(Deserialize)]
        struct Row {
            smiles: Option<String>,
            error: Option<serde::de::IgnoredAny>,
        }
        const SCREENING: &str = screening::KIND.name;
        const SMILES: &str = bulk::SMILES.name;
        let listing = match (wait(jobs.get(id))?.kind.0.as_str(), options.selected_only) {
            (SCREENING, Some(true)) => Listing::Order,
            (SCREENING, _) => Listing::Precursors,
            (SMILES, None | Some(false)) => Listing::Results,
            (SMILES, Some(true)) => {
                return Err(InputError::option("`selected_only` applies to a screening.").into());
            }
            _ => {
                return Err(
                    InputError::option("A pool comes from a screening or a SMILES job.").into()
                );
            }
        };
        let rows = wait(jobs.rows(id, listing, CageFilter::default()))?;
        let (mut gathering, mut cursor) = (Gathering::default(), None::<String>);
        loop {
            let page = rows.page(cursor.as_deref(), ROWS_A_READ)?;
            let usable = page.rows.parse::<Row>()?.into_iter().filter(|row| row.error.is_none());
            let items: Vec<_> = usable.filter_map(|row| row.smiles.map(Item::new)).collect();
            gathering.add(&items, self.settings.max_batch_items)?;
            cursor = page.next;
            if cursor.is_none() {
                return self.create_pool(options.name, gathering, Vec::new());
            }
        }
    }

    fn create_pool(
        &self,
        name: Name,
        gathering: Gathering,
        files: Vec<SourceFile>,
    ) -> Result<NewPool, JobError> {
        let Gathering { molecules, added, rows, rejected, rejections } = gathering;
        if molecules.is_empty() {
            let first = rejections
                .first()
                .map_or(String::new(), |first| format!(" Row {}: {}", first.row, first.error));
            return Err(InputError::new(
                InputCode::EmptyInput,
                format!("No row holds a molecule to label.{first}"),
            )
            .into());
        }
        let pool = LabelPool {
            id: Uuid::now_v7().to_string(),
            name: name.as_str().to_owned(),
            molecules: molecules.len() as u64,
            created_at: now(),
        };
        wait(self.store.create_pool(&pool, &Vec::from_iter(molecules)))?;
        Ok(NewPool {
            duplicates: rows + added - rejected - pool.molecules,
            added,
            pool,
            rejected,
            rejections,
            files,
        })
    }

    /// The newest first.
    pub async fn pools(&self) -> Result<Vec<LabelPool>, JobError> {
        Ok(self.store.pools(None).await?)
    }

    /// Its labels stay.
    pub async fn delete_pool(&self, id: &str) -> Result<(), JobError> {
        self.store.delete_pool(id).await?.then_some(()).ok_or(JobError::NotFound("pool"))
    }

    /// A random molecule of a pool that the labeller has not answered, there or anywhere else.
    pub async fn next_question(&self, id: &str, labeller: &Name) -> Result<Question, JobError> {
        let pool = self.store.pools(Some(id)).await?.pop().ok_or(JobError::NotFound("pool"))?;
        let (smiles, answered) = tokio::try_join!(
            self.store.unanswered(id, labeller),
            self.store.answered(id, labeller)
        )?;
        Ok(Question { smiles, answered, molecules: pool.molecules })
    }
}
