//! Accepts connections until told to stop, then drains them.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::Semaphore,
};
use tokio_io_timeout::TimeoutStream;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Service, access::Access, admission::Admission, health, router};
use crate::{backend::Backend, settings::Settings};

/// Bounds a request's head, and what each connection buffers.
const BUFFER_BYTES: usize = 128 << 10;
/// As many again may wait to be accepted.
const MAX_CONNECTIONS: u16 = 4096;

pub async fn serve(
    Backend { store, models, jobs, submissions, labels, .. }: Backend,
    settings: Arc<Settings>,
    stopping: CancellationToken,
) -> anyhow::Result<()> {
    let mut listener = (TcpListener::bind(&settings.listen).await)
        .with_context(|| format!("cannot listen on {}", settings.listen))?;
    // The usual limits, 128 waiting connections and 1,024 open files, are too low for a burst.
    socket2::SockRef::from(&listener).listen(MAX_CONNECTIONS.into())?;
    rlimit::increase_nofile_limit(u64::MAX)?;
    let address = listener.local_addr()?;
    let access = Access::new(&settings, address.ip(), &store).await?;
    let (admission, metrics) =
        (Admission::new(&settings, &access.names()), health::install_metrics()?);
    let service = Service {
        store,
        models,
        jobs,
        submissions,
        labels,
        settings: settings.clone(),
        access,
        admission,
        metrics,
        stopping: stopping.clone(),
    };
    let router = router(Arc::new(service));
    tracing::info!("listening on http://{address}");

    let connections = TaskTracker::new();
    let idle = Duration::from_secs(settings.stall_timeout_s);
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS.into()));
    while let Some((slot, (stream, _))) = stopping
        .run_until_cancelled(async {
            (slots.clone().acquire_owned().await, Listener::accept(&mut listener).await)
        })
        .await
    {
        let conversation = converse(stream, router.clone(), idle, stopping.clone());
        connections.spawn(async { (conversation.await, drop(slot)) });
    }
    drop(listener);
    connections.close();
    let _ =
        tokio::time::timeout(Duration::from_secs(settings.shutdown_grace_s), connections.wait())
            .await;
    Ok(())
}

/// `axum::serve` would wait for ever on a client that sends no head or reads no answer.
async fn converse(stream: TcpStream, router: Router, idle: Duration, stopping: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let mut stream = std::pin::pin!(TimeoutStream::new(stream));
    stream.as_mut().set_write_timeout_pinned(Some(idle));
    {
        let mut options = http1::Builder::new();
        options.timer(TokioTimer::new()).header_read_timeout(idle).max_buf_size(BUFFER_BYTES);
        let connection =
            options.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router));
        let mut connection = std::pin::pin!(connection);
        if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
    // Closing on unread input resets the connection, and a refused sender would miss its answer.
    let _ = stream.shutdown().await;
    let mut nowhere = tokio::io::sink();
    let rest = tokio::time::timeout(idle, tokio::io::copy(&mut stream, &mut nowhere));
    stopping.run_until_cancelled(rest).await;
}
