//! Bodies that go to disk. Each is written whole before it is read, so a cut-off one has no effect.

use std::{
    fs::File,
    io::Seek,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, Multipart, Request},
    http::header,
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use synthscore_chem::diagnostic::{InputCode, InputError};
use tokio::io::{AsyncWriteExt, BufWriter};

use super::{
    App, admission::Class, extract::check_declared_length, pace::Pace, problem::Problem,
    quota::Permit,
};
use crate::jobs::intake::{Submission, Upload};

const MAX_FILES: usize = 64;
const WRITE_BYTES: usize = 256 << 10;
/// The form's parser keeps in memory whatever comes between two parts' contents.
const MAX_FRAMING_BYTES: u64 = 2 << 20;

/// Reads a body of JSON, or a form of `file` parts and an `options` part. The slot is taken before
/// the first byte, so that no more uploads are on the disk than the service will work on.
pub async fn receive_in_slot(
    app: &App,
    request: Request,
    max_bytes: u64,
) -> Result<(Submission, Permit), Problem> {
    check_declared_length(&request, max_bytes)?;
    let slot = app.admission.slot(Class::Submitting).await?;
    let (pace, unparsed) = (Pace::new(&app.settings), Arc::default());
    let mut reception = Reception { app, slot, pace, unparsed };
    let mut allowance = Allowance::new(max_bytes);
    let content_type =
        request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let submission =
        if content_type.is_some_and(|value| value.to_ascii_lowercase().starts_with("multipart/")) {
            reception.read_form(request, &mut allowance).await?
        } else {
            let frames = request.into_body().into_data_stream().map_err(Problem::malformed);
            Submission::Json(reception.spool(frames, &mut allowance).await?)
        };
    Ok((submission, reception.slot))
}

struct Allowance {
    limit: u64,
    used: u64,
}

impl Allowance {
    fn new(limit: u64) -> Self {
        Self { limit, used: 0 }
    }
}

struct Reception<'a> {
    app: &'a App,
    slot: Permit,
    pace: Pace,
    /// The bytes that the form's parser has taken since it last gave any.
    unparsed: Arc<AtomicU64>,
}

impl Reception<'_> {
    async fn read_form(
        &mut self,
        request: Request,
        allowance: &mut Allowance,
    ) -> Result<Submission, Problem> {
        let malformed =
            |cause: axum::extract::multipart::MultipartError| Problem::malformed(cause.body_text());
        let request = request.map(|body| rationed(body, self.unparsed.clone()));
        let mut form = Multipart::from_request(request, &()).await.map_err(Problem::malformed)?;
        let (mut uploads, mut options) = (Vec::new(), None);
        while let Some(part) =
            self.pace.wait(form.next_field(), Some(&self.slot)).await?.map_err(malformed)?
        {
            match part.name().unwrap_or_default() {
                "file" if uploads.len() < MAX_FILES => {
                    let name = part.file_name().unwrap_or_default().chars().take(255).collect();
                    let file = self.spool(part.map_err(malformed), allowance).await?;
                    uploads.push(Upload { name, file });
                }
                "options" if options.is_none() => {
                    let mut allowance = Allowance::new(self.app.settings.max_batch_bytes as u64);
                    options = Some(self.spool(part.map_err(malformed), &mut allowance).await?);
                }
                other => {
                    let detail = format!(
                        "A form takes up to {MAX_FILES} `file` parts and one `options` part of JSON, not this `{other:.80}`."
                    );
                    return Err(InputError::option(detail).into());
                }
            }
        }
        if uploads.is_empty() {
            let detail = "The form has no `file` part.";
            return Err(InputError::new(InputCode::EmptyInput, detail).into());
        }
        Ok(Submission::Tables { uploads, options })
    }

    async fn spool(
        &mut self,
        frames: impl Stream<Item = Result<Bytes, Problem>>,
        allowance: &mut Allowance,
    ) -> Result<File, Problem> {
        let file = tokio::fs::File::from_std(self.app.submissions.spool()?);
        let (mut file, mut frames) =
            (BufWriter::with_capacity(WRITE_BYTES, file), std::pin::pin!(frames));
        while let Some(frame) = self.pace.wait(frames.try_next(), Some(&self.slot)).await?? {
            self.pace.count(frame.len());
            self.unparsed.store(0, Relaxed);
            allowance.used += frame.len() as u64;
            if allowance.used > allowance.limit {
                return Err(Problem::too_large(allowance.limit));
            }
            file.write_all(&frame).await?;
        }
        file.flush().await?;
        let mut file = file.into_inner().into_std().await;
        file.rewind()?;
        Ok(file)
    }
}

/// The form's parser reads for as long as bytes are ready, and those of a gzipped body always are.
/// So it gets one frame at a time, and no more once it stops giving any back.
fn rationed(body: Body, unparsed: Arc<AtomicU64>) -> Body {
    let start = (body.into_data_stream(), unparsed);
    Body::from_stream(stream::unfold(start, async |(mut frames, unparsed)| {
        let frame = frames.next().await;
        // Before the end too: the parser refuses a form whose first bytes come with its end.
        tokio::task::yield_now().await;
        let frame = frame?.and_then(|frame| {
            let held = unparsed.fetch_add(frame.len() as u64, Relaxed);
            let lost = || axum::Error::new("the form's boundary is missing");
            if held > MAX_FRAMING_BYTES { Err(lost()) } else { Ok(frame) }
        });
        Some((frame, (frames, unparsed)))
    }))
}
