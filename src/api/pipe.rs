//! An answer's body, written from a blocking thread no faster than the client reads it.
//!
//! A part never passes for the whole: an error cuts the connection before the last chunk or, on
//! HTTP/1.0, before the declared length.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::PathBuf,
    pin::Pin,
    task::{Context, Poll, ready},
};

use axum::body::{Body, Bytes, HttpBody};
use hyper::body::{Frame, SizeHint};
use tokio::{runtime::Handle, sync::mpsc};

use super::{pace::Pace, problem::Problem, quota::Permit};

/// An answer up to this size is sent whole, with its length; a longer one streams.
const BUFFER_BYTES: usize = 512 << 10;
/// Small, so that a slow client's progress shows every few seconds.
const PIECE_BYTES: usize = 64 << 10;

enum Message {
    /// The answer will stream, and perhaps its length is known.
    Begin(Option<u64>),
    More(Bytes),
    /// The rest of the answer; if nothing came before, all of it.
    End(Result<Bytes, Problem>),
}

enum Overflow {
    /// The answer has fitted the buffer so far. With a folder, it needs a length.
    NotYet(Option<PathBuf>),
    Streamed,
    /// The answer waits here until its length is known.
    Spooled(File),
}

pub struct Pipe {
    buffer: Vec<u8>,
    overflow: Overflow,
    sender: mpsc::Sender<Message>,
    pace: Pace,
    permit: Permit,
}

impl Pipe {
    /// Runs `work` on a blocking thread, and gives what it writes. With a `spool` folder, the
    /// answer always has a length.
    pub async fn open(
        permit: Permit,
        pace: Pace,
        spool: Option<PathBuf>,
        work: impl FnOnce(&mut Self) -> Result<(), Problem> + Send + 'static,
    ) -> Result<Body, Problem> {
        let (sender, mut messages) = mpsc::channel(BUFFER_BYTES / PIECE_BYTES);
        let overflow = Overflow::NotYet(spool);
        let mut pipe = Self { buffer: Vec::new(), overflow, sender, pace, permit };
        let span = tracing::Span::current();
        tokio::task::spawn_blocking(move || {
            let _entered = span.entered();
            let rest = work(&mut pipe).and_then(|()| Ok(pipe.finish()?));
            // After an error that finds no room, the closed channel says as much.
            let _ = match rest {
                Ok(_) => pipe.send(Message::End(rest)).is_ok(),
                Err(_) => pipe.sender.try_send(Message::End(rest)).is_ok(),
            };
        });
        match messages.recv().await {
            Some(Message::End(whole)) => whole.map(Body::from),
            Some(Message::Begin(length)) => {
                Ok(Body::new(Streamed { messages: Some(messages), length }))
            }
            Some(Message::More(_)) | None => Err(Problem::internal("the work panicked")),
        }
    }

    /// Fails once the client has gone.
    pub fn check_open(&self) -> io::Result<()> {
        check_open(&self.sender)
    }

    /// `check_open`, for work that has lent the pipe to a writer.
    pub fn open_check(&self) -> impl Fn() -> io::Result<()> + use<> {
        let sender = self.sender.clone();
        move || check_open(&sender)
    }

    /// As `write_all`, but an answer that is streaming takes the bytes without a copy.
    pub fn write_bytes(&mut self, bytes: Bytes) -> io::Result<()> {
        if !matches!(self.overflow, Overflow::Streamed) {
            return self.write_all(&bytes);
        }
        let waiting = std::mem::take(&mut self.buffer);
        self.stream(waiting.into())?;
        self.stream(bytes)
    }

    fn send(&mut self, message: Message) -> io::Result<()> {
        let sending = self.pace.wait(self.sender.send(message), Some(&self.permit));
        match Handle::current().block_on(sending) {
            Ok(Ok(())) => Ok(()),
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    fn stream(&mut self, mut bytes: Bytes) -> io::Result<()> {
        while !bytes.is_empty() {
            let length = bytes.len().min(PIECE_BYTES);
            self.send(Message::More(bytes.split_to(length)))?;
            self.pace.count(length);
        }
        Ok(())
    }

    fn empty_buffer(&mut self) -> io::Result<()> {
        self.check_open()?;
        if let Overflow::NotYet(spool) = &self.overflow {
            self.overflow = match spool {
                Some(folder) => Overflow::Spooled(tempfile::tempfile_in(folder)?),
                None => self.send(Message::Begin(None)).map(|()| Overflow::Streamed)?,
            };
        }
        let full = std::mem::replace(&mut self.buffer, Vec::with_capacity(BUFFER_BYTES * 5 / 4));
        match &mut self.overflow {
            Overflow::Spooled(file) => file.write_all(&full),
            _ => self.stream(full.into()),
        }
    }

    /// Gives the bytes that are still to be sent.
    fn finish(&mut self) -> io::Result<Bytes> {
        let rest = Bytes::from(std::mem::take(&mut self.buffer));
        let Overflow::Spooled(mut file) = std::mem::replace(&mut self.overflow, Overflow::Streamed)
        else {
            return Ok(rest);
        };
        self.send(Message::Begin(Some(file.stream_position()? + rest.len() as u64)))?;
        file.rewind()?;
        loop {
            let mut part = Vec::with_capacity(BUFFER_BYTES);
            if (&file).take(BUFFER_BYTES as u64).read_to_end(&mut part)? == 0 {
                return Ok(rest);
            }
            self.stream(part.into())?;
        }
    }
}

fn check_open(sender: &mpsc::Sender<Message>) -> io::Result<()> {
    if sender.is_closed() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() >= BUFFER_BYTES {
            self.empty_buffer()?;
        }
        let taken = bytes.len().min(BUFFER_BYTES);
        self.buffer.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Streamed {
    messages: Option<mpsc::Receiver<Message>>,
    length: Option<u64>,
}

impl HttpBody for Streamed {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let Some(messages) = &mut self.messages else { return Poll::Ready(None) };
        let bytes = match ready!(messages.poll_recv(context)) {
            Some(Message::More(bytes)) => bytes,
            Some(Message::End(Ok(bytes))) => {
                self.messages = None;
                bytes
            }
            _ => return Poll::Ready(Some(Err(io::Error::other("the answer was cut short")))),
        };
        self.length = self.length.map(|left| left - bytes.len() as u64);
        Poll::Ready(Some(Ok(Frame::data(bytes))))
    }

    fn size_hint(&self) -> SizeHint {
        self.length.map_or_else(SizeHint::new, SizeHint::with_exact)
    }
}
