//! Chemists' answers, and the pools that their questions come from.

use sqlx::QueryBuilder;

use super::label::{Answer, Label, LabelPool, Name};
use crate::store::{Durability, Pool, on_either, sql};

const MOLECULES_AN_INSERT: usize = 2000;

type LabelRow = (String, String, String, Answer, String);

fn label((id, labeller, smiles, answer, created_at): LabelRow) -> Label {
    Label { id, labeller, smiles, answer, easy: answer.easy(), created_at }
}

#[derive(Clone)]
pub struct LabelStore {
    pub writer: Pool,
    pub readers: Pool,
}

impl LabelStore {
    /// Stores a label, in place of the same labeller's earlier answer on that structure.
    pub async fn put_label(&self, labeller: &Name, label: &Label) -> sqlx::Result<()> {
        let upsert =
            "INSERT INTO label VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (person, smiles)
                      DO UPDATE SET id = $3, labeller = $4, answer = $5, created_at = $6";
        let (person, Label { id, labeller, smiles, answer, created_at, .. }) =
            (labeller.folded(), label);
        let mut transaction = self.writer.begin(Durability::Synced).await?;
        sql!(
            transaction.connection(),
            execute,
            upsert,
            &person,
            smiles,
            id,
            labeller,
            answer,
            created_at
        )?;
        transaction.commit().await
    }

    /// Says whether the labeller had such a label.
    pub async fn delete_label(&self, labeller: &Name, id: &str) -> sqlx::Result<bool> {
        let delete = "DELETE FROM label WHERE id = $1 AND person = $2";
        let mut transaction = self.writer.begin(Durability::Synced).await?;
        let deleted = sql!(transaction.connection(), execute, delete, id, labeller.folded())?;
        transaction.commit().await.map(|()| deleted > 0)
    }

    /// Labels older than the one with id `before`, newest first.
    pub async fn labels(
        &self,
        labeller: Option<&Name>,
        before: Option<&str>,
        limit: usize,
    ) -> sqlx::Result<Vec<Label>> {
        let query = "SELECT id, labeller, smiles, answer, created_at FROM label
                     WHERE ($1 IS NULL OR person = $1) AND id < coalesce($2, 'z') ORDER BY id DESC LIMIT $3";
        let person = labeller.map(Name::folded);
        let rows: Vec<LabelRow> =
            sql!(&self.readers, fetch_all, query, &person, before, limit as i64)?;
        Ok(rows.into_iter().map(label).collect())
    }

    /// Whether a pool holds this very text.
    pub async fn is_pooled(&self, smiles: &str) -> sqlx::Result<bool> {
        let query = "SELECT count(*) FROM pool_molecule WHERE smiles = $1";
        let (pools,): (i64,) = sql!(&self.readers, fetch_one, query, smiles)?;
        Ok(pools > 0)
    }

    pub async fn create_pool(&self, pool: &LabelPool, molecules: &[String]) -> sqlx::Result<()> {
        let mut transaction = self.writer.begin(Durability::Synced).await?;
        let insert = "INSERT INTO pool VALUES ($1, $2, $3, $4)";
        sql!(
            transaction.connection(),
            execute,
            insert,
            &pool.id,
            &pool.name,
            pool.molecules as i64,
            &pool.created_at
        )?;
        for molecules in molecules.chunks(MOLECULES_AN_INSERT) {
            on_either!(transaction.connection(), |connection| async {
                let mut insert = QueryBuilder::new("INSERT INTO pool_molecule ");
                insert.push_values(molecules, |mut row, smiles| {
                    row.push_bind(&pool.id).push_bind(smiles);
                });
                insert.build().persistent(false).execute(connection).await.map(drop)
            })?;
        }
        transaction.commit().await
    }

    /// The pool with this id, or else all of them, newest first.
    pub async fn pools(&self, id: Option<&str>) -> sqlx::Result<Vec<LabelPool>> {
        let query = "SELECT id, name, molecules, created_at FROM pool WHERE $1 IS NULL OR id = $1 ORDER BY id DESC";
        let rows: Vec<(String, String, i64, String)> = sql!(&self.readers, fetch_all, query, id)?;
        Ok(rows
            .into_iter()
            .map(|row| LabelPool {
                id: row.0,
                name: row.1,
                molecules: row.2 as u64,
                created_at: row.3,
            })
            .collect())
    }

    /// Says whether there was such a pool.
    pub async fn delete_pool(&self, id: &str) -> sqlx::Result<bool> {
        let mut transaction = self.writer.begin(Durability::Synced).await?;
        let deleted =
            sql!(transaction.connection(), execute, "DELETE FROM pool WHERE id = $1", id)?;
        transaction.commit().await.map(|()| deleted > 0)
    }

    /// How many of a pool's molecules the labeller has answered.
    pub async fn answered(&self, pool: &str, labeller: &Name) -> sqlx::Result<u64> {
        let query = "SELECT count(*) FROM label WHERE person = $2
                     AND EXISTS (SELECT 1 FROM pool_molecule WHERE pool = $1 AND smiles = label.smiles)";
        let (count,): (i64,) = sql!(&self.readers, fetch_one, query, pool, labeller.folded())?;
        Ok(count as u64)
    }

    /// One of the molecules that the labeller has not answered, each as likely as any other.
    pub async fn unanswered(&self, pool: &str, labeller: &Name) -> sqlx::Result<Option<String>> {
        let query = "SELECT smiles FROM pool_molecule WHERE pool = $1
                     AND NOT EXISTS (SELECT 1 FROM label WHERE person = $2 AND smiles = pool_molecule.smiles)
                     ORDER BY random() LIMIT 1";
        let row: Option<(String,)> =
            sql!(&self.readers, fetch_optional, query, pool, labeller.folded())?;
        Ok(row.map(|row| row.0))
    }
}
