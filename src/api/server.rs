//! Accepts connections until told to stop, then drains them.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Service, access::Access, admission::Admission, health, router};
use crate::{jobs::Jobs, settings::Settings};

/// Bounds a request's head, and what each connection buffers.
const BUFFER_BYTES: usize = 128 << 10;
const LINGER: Duration = Duration::from_secs(5);

pub async fn serve(
    jobs: Jobs,
    settings: Arc<Settings>,
    stopping: CancellationToken,
) -> anyhow::Result<()> {
    let mut listener = (TcpListener::bind(&settings.listen).await)
        .with_context(|| format!("cannot listen on {}", settings.listen))?;
    let address = listener.local_addr()?;
    let access = Access::new(&settings, address.ip(), &jobs).await?;
    let (admission, metrics) = (Admission::new(&settings), health::install_metrics()?);
    let service = Service {
        jobs,
        settings: settings.clone(),
        access,
        admission,
        metrics,
        stopping: stopping.clone(),
    };
    let router = router(Arc::new(service));
    tracing::info!("listening on http://{address}");

    let connections = TaskTracker::new();
    let stall = Duration::from_secs(settings.stall_timeout_s);
    while let Some((stream, _)) =
        stopping.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        connections.spawn(converse(stream, router.clone(), stall, stopping.clone()));
    }
    drop(listener);
    connections.close();
    let _ =
        tokio::time::timeout(Duration::from_secs(settings.shutdown_grace_s), connections.wait())
            .await;
    Ok(())
}

/// `axum::serve` would wait for a request's head for ever.
async fn converse(
    mut stream: TcpStream,
    router: Router,
    stall: Duration,
    stopping: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    {
        let mut options = http1::Builder::new();
        options.timer(TokioTimer::new()).header_read_timeout(stall).max_buf_size(BUFFER_BYTES);
        let connection =
            options.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router));
        let mut connection = std::pin::pin!(connection);
        if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
    // Closing on unread input resets the connection, and a refused sender would miss its answer.
    let drained = async { tokio::io::copy(&mut stream, &mut tokio::io::sink()).await };
    stopping.run_until_cancelled(tokio::time::timeout(LINGER, drained)).await;
}
