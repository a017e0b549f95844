//! Connecting to PostgreSQL: its URL, what the server must be, and connections that fall silent.

use std::{io, str::FromStr, time::Duration};

use anyhow::{Context, anyhow, ensure};
use reqwest::Url;
use sqlx::{
    Connection, PgConnection, PgPool, Row,
    postgres::{PgConnectOptions, PgPoolOptions},
};
use tracing::subscriber::{NoSubscriber, with_default};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const PING_TIMEOUT: Duration = Duration::from_secs(2);

/// The server must drop a client that is cut off, or its row locks would stall the others. These
/// are statements because PgBouncer refuses settings that come with the login.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '8s';
    SET tcp_keepalives_idle = 3; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 6000; SET client_min_messages = warning";

/// The parameters of a URL that sqlx reads, less their hyphens.
const PARAMETERS: &str = "application_name dbname host hostaddr options password port sslca \
    sslcert sslkey sslmode sslrootcert statementcachecapacity user";

pub async fn connect(url: &str, workers: usize) -> anyhow::Result<PgPool> {
    let options = parse(url)?.application_name("synthscore").extra_float_digits(None);
    let checked = tokio::time::timeout(CONNECT_TIMEOUT, check_server(&options)).await;
    checked.context("it does not answer")??;
    let pool = (PgPoolOptions::new().max_connections(8 + workers.min(8) as u32))
        .acquire_timeout(Duration::from_secs(5))
        .test_before_acquire(false)
        .after_connect(|connection, _| {
            Box::pin(async { sqlx::raw_sql(SESSION).execute(connection).await.map(drop) })
        })
        .before_acquire(|connection, _| Box::pin(answers(connection)))
        .after_release(|connection, _| Box::pin(answers(connection)));
    Ok(pool.connect_lazy_with(options))
}

/// A slip of one character can put the password in any part of a URL, so no message quotes it.
fn parse(url: &str) -> anyhow::Result<PgConnectOptions> {
    let invalid = || {
        anyhow!(
            "`database_url` is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE; \
             write a symbol in the password as % and its hexadecimal code"
        )
    };
    // sqlx logs the value of a parameter that it does not know, and a bad line of ~/.pgpass.
    let options = with_default(NoSubscriber::new(), || PgConnectOptions::from_str(url));
    let (options, url) = options.ok().zip(Url::parse(url).ok()).ok_or_else(invalid)?;
    // The server's refusals quote these.
    let names = [options.get_username(), options.get_database().unwrap_or_default()];
    if names.iter().any(|name| name.contains(['=', ':'])) || url.cannot_be_a_base() {
        return Err(invalid());
    }
    for (position, (name, _)) in (1..).zip(url.query_pairs()) {
        let name = name.split('[').next().unwrap_or_default().replace('-', "");
        if !PARAMETERS.split(' ').any(|known| known == name) {
            tracing::warn!("parameter {position} of `database_url` is unknown, and is ignored");
        }
    }
    Ok(options)
}

/// Refuses at the start what would otherwise fail some jobs much later.
async fn check_server(options: &PgConnectOptions) -> anyhow::Result<()> {
    let mut first = PgConnection::connect_with(options).await?;
    let mut second = PgConnection::connect_with(options).await?;
    let encoding = ask(&mut first, "SHOW server_encoding").await?;
    // SQL_ASCII stores any bytes as they come.
    ensure!(
        ["UTF8", "SQL_ASCII"].contains(&encoding.as_str()),
        "the database's encoding is {encoding}, which cannot hold every input; \
         create one with ENCODING 'UTF8'"
    );
    // Through a pooler that lends sessions, two clients meet in one, or one moves between two.
    let session = "SELECT pg_backend_pid()::text";
    let own = ask(&mut first, session).await?;
    for _ in 0..3 {
        ensure!(
            ask(&mut second, session).await? != own && ask(&mut first, session).await? == own,
            "it is behind a pooler in transaction mode, and the service needs sessions of its own; \
             connect directly, or set PgBouncer's pool_mode to session"
        );
    }
    first.close().await?;
    Ok(second.close().await?)
}

/// Prepares no statement, so that it works through any pooler.
async fn ask(connection: &mut PgConnection, query: &'static str) -> sqlx::Result<String> {
    sqlx::raw_sql(query).fetch_one(connection).await?.try_get(0)
}

/// The pool's own pings have no time limit, so each cut connection would keep its place in it.
async fn answers(connection: &mut PgConnection) -> sqlx::Result<bool> {
    tokio::time::timeout(PING_TIMEOUT, connection.ping()).await.map_err(io::Error::from)??;
    Ok(true)
}
