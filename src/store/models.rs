//! Model files in the database, by hash, for the jobs that are pinned to them.

use super::{Store, sql};

impl Store {
    /// Says whether the file is new to the database.
    pub async fn add_model_file(&self, sha256: &str, file: &[u8]) -> sqlx::Result<bool> {
        if sql!(&self.readers, execute, "SELECT 1 FROM model_file WHERE sha256 = $1", sha256)? > 0 {
            return Ok(false);
        }
        sql!(
            &self.writer,
            execute,
            "INSERT INTO model_file VALUES ($1, $2) ON CONFLICT DO NOTHING",
            sha256,
            file
        )?;
        Ok(true)
    }

    pub async fn model_file(&self, sha256: &str) -> sqlx::Result<Option<Vec<u8>>> {
        let file: Option<(Vec<u8>,)> = sql!(
            &self.readers,
            fetch_optional,
            "SELECT file FROM model_file WHERE sha256 = $1",
            sha256
        )?;
        Ok(file.map(|row| row.0))
    }

    /// Removes the files that no unfinished job is pinned to, except those whose hashes are `kept`.
    pub async fn prune_model_files(&self, kept: &[String]) -> sqlx::Result<()> {
        let delete =
            "DELETE FROM model_file WHERE $1 NOT LIKE '%' || sha256 || '%' AND NOT EXISTS (
                          SELECT 1 FROM job JOIN job_spec ON job_spec.job = job.id
                          WHERE active AND spec LIKE '%' || sha256 || '%')";
        sql!(&self.writer, execute, delete, kept.join(" ")).map(drop)
    }

    pub async fn name_model(&self, id: &str, sha256: &str) -> sqlx::Result<()> {
        let upsert = "INSERT INTO model VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET sha256 = $2";
        sql!(&self.writer, execute, upsert, id, sha256).map(drop)
    }

    /// The hash of each installed model.
    pub async fn installed_models(&self) -> sqlx::Result<Vec<(String,)>> {
        sql!(&self.readers, fetch_all, "SELECT sha256 FROM model ORDER BY id")
    }
}
