//! The API key that the service makes for itself, kept where every replica finds it.

use anyhow::Context;

use super::{Pool, Store, database::Durability, postgres, sql};
use crate::settings::Settings;

const READ_KEY: &str = "SELECT value FROM secret WHERE name = 'api_key'";

impl Store {
    /// Makes the key the first time that it is asked for.
    pub async fn generate_key(&self) -> sqlx::Result<String> {
        if let Some((key,)) = sql!(&self.readers, fetch_optional, READ_KEY)? {
            return Ok(key);
        }
        let fresh = hex::encode(rand::random::<[u8; 32]>());
        let mut transaction = self.writer.begin(Durability::Synced).await?;
        let insert = "INSERT INTO secret VALUES ('api_key', $1) ON CONFLICT DO NOTHING";
        sql!(transaction.connection(), execute, insert, &fresh)?;
        let (key,) = sql!(transaction.connection(), fetch_one, READ_KEY)?;
        transaction.commit().await.map(|()| key)
    }
}

/// Reads the key beside a running service.
pub async fn generated_key(settings: &Settings) -> anyhow::Result<String> {
    let pool = match &settings.database_url {
        Some(url) => Pool::Postgres(postgres::connect(url, 0).await?),
        None => Pool::sqlite_readers(&settings.data_dir),
    };
    let key: Option<(String,)> =
        sql!(&pool, fetch_optional, READ_KEY).context("cannot read the job store")?;
    Ok(key
        .context("the service has made no key; it makes one when it first listens beyond loopback")?
        .0)
}
