//! Bounds on the memory and the threads that requests hold. Past them, the answer is a 503.

use std::{
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
};

use super::problem::{Problem, ServiceCode};
use crate::settings::Settings;

/// An answer up to this size is sent whole, with its length; a longer one streams.
const PIECE_BYTES: usize = 512 << 10;

/// Each class has its own places, so that slow downloads cannot hold up scoring.
#[derive(Clone, Copy)]
pub enum Class {
    Scoring,
    Submitting,
    Reading,
    /// One place: a model takes every core.
    Training,
}

pub struct Admission {
    places: [Arc<Semaphore>; 4],
    bytes: Arc<Semaphore>,
    wait: Duration,
    stall: Duration,
}

fn overloaded() -> Problem {
    Problem::new(ServiceCode::Overloaded, "The service is busy. Try again shortly.")
}

impl Admission {
    pub fn new(settings: &Settings) -> Self {
        let heavy = settings.max_heavy_requests.get();
        Self {
            places: [heavy, heavy, heavy, 1].map(|places| Semaphore::new(places).into()),
            bytes: Semaphore::new(settings.max_buffered_bytes.max(settings.max_batch_bytes)).into(),
            wait: Duration::from_millis(settings.admission_wait_ms),
            stall: Duration::from_secs(settings.stall_timeout_s),
        }
    }

    /// Room for more of a body. Waiting could deadlock bodies that are each half read.
    pub fn reserve(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Problem> {
        self.bytes.clone().try_acquire_many_owned(bytes as u32).map_err(|_| overloaded())
    }

    pub async fn place(&self, class: Class) -> Result<OwnedSemaphorePermit, Problem> {
        let place =
            tokio::time::timeout(self.wait, self.places[class as usize].clone().acquire_owned());
        place.await.ok().and_then(Result::ok).ok_or_else(overloaded)
    }

    /// Runs `work` on a blocking thread, to its end even if the client leaves.
    pub async fn compute<T: Send + 'static>(
        &self,
        class: Class,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let (place, span) = (self.place(class).await?, tracing::Span::current());
        let work = move || {
            let _held = (place, span.entered());
            work()
        };
        tokio::task::spawn_blocking(work).await.map_err(Problem::internal)?
    }

    /// Runs `work` on a blocking thread, and gives what it writes as a body. An error after the
    /// first piece cuts the connection, so that a part never passes for the whole.
    pub async fn run(
        &self,
        class: Class,
        work: impl FnOnce(&mut Pipe) -> Result<(), Problem> + Send + 'static,
    ) -> Result<Body, Problem> {
        let place = self.place(class).await?;
        let (sender, mut pieces) = mpsc::channel(1);
        let (mut pipe, span) =
            (Pipe { buffer: Vec::new(), sender, stall: self.stall }, tracing::Span::current());
        tokio::task::spawn_blocking(move || {
            let _held = (place, span.entered());
            let last = work(&mut pipe).map(|()| std::mem::take(&mut pipe.buffer).into());
            let _ = pipe.send(Piece::Last(last));
        });
        let first = match pieces.recv().await {
            Some(Piece::Last(whole)) => return whole.map(Body::from),
            Some(Piece::More(first)) => first,
            None => return Err(Problem::internal("the work panicked")),
        };
        let rest = stream::unfold(Some(pieces), async |pieces| {
            let mut pieces = pieces?;
            Some(match pieces.recv().await {
                Some(Piece::More(bytes)) => (Ok(bytes), Some(pieces)),
                Some(Piece::Last(Ok(bytes))) => (Ok(bytes), None),
                Some(Piece::Last(Err(_))) | None => {
                    (Err(io::Error::other("the answer was cut short")), None)
                }
            })
        });
        Ok(Body::from_stream(stream::iter([Ok(first)]).chain(rest)))
    }
}

enum Piece {
    More(Bytes),
    Last(Result<Bytes, Problem>),
}

/// An answer's body, written from a blocking thread no faster than the client reads it.
pub struct Pipe {
    buffer: Vec<u8>,
    sender: mpsc::Sender<Piece>,
    stall: Duration,
}

impl Pipe {
    fn send(&self, piece: Piece) -> io::Result<()> {
        let sent = Handle::current().block_on(self.sender.send_timeout(piece, self.stall));
        sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    /// Fails once the client has gone.
    pub fn check_open(&self) -> io::Result<()> {
        if self.sender.is_closed() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() >= PIECE_BYTES {
            let full = std::mem::replace(&mut self.buffer, Vec::with_capacity(PIECE_BYTES * 5 / 4));
            self.send(Piece::More(full.into()))?;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
