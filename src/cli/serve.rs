//! `serve`, `worker` and `ready`.

use std::{
    io::{self, IsTerminal},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use synthscore_core::scoring::registry::Registry;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::{
    api,
    backend::Backend,
    client::{self, Client},
    settings::{LogFormat, Settings},
};

pub fn serve(settings: Settings) -> anyhow::Result<()> {
    let has_workers = settings.workers > 0 || settings.database_url.is_some();
    ensure!(has_workers, "with no workers and no --database-url, nothing would run the jobs");
    run(settings, api::serve)
}

pub fn work(settings: Settings) -> anyhow::Result<()> {
    ensure!(settings.database_url.is_some(), "a worker needs --database-url");
    ensure!(settings.workers > 0, "a worker needs --workers 1 or more");
    run(settings, async |_, settings, stopping| {
        tracing::info!(workers = settings.workers, "working");
        stopping.cancelled().await;
        Ok(())
    })
}

/// Runs the worker pool for as long as `front` runs.
fn run(
    settings: Settings,
    front: impl AsyncFnOnce(Backend, Arc<Settings>, CancellationToken) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let filter = EnvFilter::try_new(&settings.log).context("`log` is not a tracing filter")?;
    // A full disk must not turn a log line into a panic.
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .log_internal_errors(false);
    match settings.log_format {
        LogFormat::Text => logs.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    let (registry, settings) = (Registry::load(&settings.models_dir())?, Arc::new(settings));
    let runtime = super::runtime()?;
    let served = runtime.block_on(async {
        let stopping = stop_signal()?;
        let backend = Backend::start(registry, settings.clone()).await?;
        let served = front(backend.clone(), settings.clone(), stopping).await;
        // Whatever is cut short here runs again at the next start.
        let _ =
            tokio::time::timeout(Duration::from_secs(settings.shutdown_grace_s), backend.stop())
                .await;
        served.inspect(|()| tracing::info!("stopped"))
    });
    runtime.shutdown_background();
    served
}

/// A token that Ctrl-C or SIGTERM cancels.
pub fn stop_signal() -> io::Result<CancellationToken> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    let stopping = CancellationToken::new();
    let stop = stopping.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            _ = tokio::signal::ctrl_c() => drop(stop),
            _ = terminate.recv() => drop(stop),
        }
    });
    Ok(stopping)
}

/// The container's health check, since its image has no curl.
pub fn check_ready(settings: &Settings) -> anyhow::Result<()> {
    let mut address =
        settings.listen.to_socket_addrs()?.next().context("`listen` names no address")?;
    match address {
        SocketAddr::V4(_) if address.ip().is_unspecified() => {
            address.set_ip(Ipv4Addr::LOCALHOST.into())
        }
        SocketAddr::V6(_) if address.ip().is_unspecified() => {
            address.set_ip(Ipv6Addr::LOCALHOST.into())
        }
        _ => {}
    }
    client::send(
        Client::new(&format!("http://{address}"), None)?.request(reqwest::Method::GET, "/readyz"),
    )?;
    Ok(())
}
