//! The parts of a request, each refused as a problem when it cannot be read.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use axum::{
    body::HttpBody,
    extract::{FromRequest, FromRequestParts, Path, Request},
    http::request::Parts,
};
use futures_util::TryStreamExt;
use serde::de::DeserializeOwned;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::request::Fields;

use super::{App, caller::Caller, pace::Pace, problem::Problem, quota::Permit};
use crate::jobs::JobError;

/// Bodies up to this size need no room reserved, so single scores get through an overload.
const FREE_BYTES: usize = 16 << 10;

/// A whole body in memory, whatever its `Content-Type`: curl labels JSON as a form.
pub struct Payload {
    pub bytes: Vec<u8>,
    _room: Vec<Permit>,
}

impl FromRequest<App> for Payload {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        let limit = app.settings.max_batch_bytes;
        check_declared_length(&request, limit as u64)?;
        let (mut bytes, mut room, mut held) = (Vec::new(), Vec::new(), 0);
        let mut frames = request.into_body().into_data_stream().map_err(Problem::malformed);
        let mut pace = Pace::new(&app.settings);
        while let Some(frame) = pace.wait(frames.try_next(), room.first()).await?? {
            pace.count(frame.len());
            let length = bytes.len() + frame.len();
            if length > limit {
                return Err(Problem::too_large(limit as u64));
            }
            if length > bytes.capacity() && length > FREE_BYTES {
                let capacity = length.max(2 * bytes.capacity()).min(limit);
                room.push(app.admission.reserve(capacity - held)?);
                held = capacity;
                bytes.reserve_exact(capacity - bytes.len());
            }
            bytes.extend_from_slice(&frame);
        }
        Ok(Self { bytes, _room: room })
    }
}

pub fn check_declared_length(request: &Request, limit: u64) -> Result<(), Problem> {
    let header = request.headers().get(axum::http::header::CONTENT_LENGTH);
    let declared = header.and_then(|length| length.to_str().ok()?.parse().ok());
    if declared.unwrap_or(request.body().size_hint().lower()) > limit {
        Err(Problem::too_large(limit))
    } else {
        Ok(())
    }
}

impl Payload {
    pub fn text(&self) -> Result<Cow<'_, str>, Problem> {
        match encoding_rs::UTF_8.decode(&self.bytes) {
            (text, _, false) => Ok(text),
            _ => Err(Problem::malformed("it is not UTF-8")),
        }
    }

    pub fn fields(&self) -> Result<Fields, Problem> {
        Ok(Fields::parse(self.text()?.as_bytes())?)
    }
}

/// The query's parameters that have not been taken yet.
pub struct Query(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Query {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let pairs = serde_urlencoded::from_str(parts.uri.query().unwrap_or_default());
        Ok(Self(pairs.map_err(|cause| InputError::option(format!("The query: {cause}.")))?))
    }
}

impl Query {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(name, value)| name.len() + value.len()).sum()
    }

    /// Every value of one parameter.
    pub fn take_all(&mut self, name: &str) -> Vec<String> {
        self.0.extract_if(.., |pair| pair.0 == name).map(|pair| pair.1).collect()
    }

    /// Reads the parameters that `T` has, and leaves the others.
    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, InputError> {
        let query = serde_urlencoded::to_string(&self.0).unwrap_or_default();
        let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
        let mut left = std::collections::HashSet::new();
        let mut ignored = |name: serde_ignored::Path| left.extend([name.to_string()]);
        let taken =
            serde_path_to_error::deserialize(serde_ignored::Deserializer::new(pairs, &mut ignored));
        self.0.retain(|pair| left.contains(&pair.0));
        taken.map_err(|cause| InputError::option(format!("The query: {:.300}.", cause.to_string())))
    }

    /// Takes the last parameters, and refuses any other: a misspelt filter must not pass for none.
    pub fn finish<T: DeserializeOwned>(mut self) -> Result<T, InputError> {
        let taken = self.take()?;
        let unknown = |pair: &(String, String)| {
            InputError::option(format!("This request has no parameter `{:.80}`.", pair.0))
        };
        self.0.first().map(unknown).map_or(Ok(taken), Err)
    }
}

/// The `{id}` of a path. Only a UUID reaches the store.
pub struct PathId(Option<uuid::Uuid>);

impl<S: Send + Sync> FromRequestParts<S> for PathId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let segments = Path::<HashMap<String, String>>::from_request_parts(parts, state).await.ok();
        Ok(Self(segments.and_then(|segments| uuid::Uuid::try_parse(segments.get("id")?).ok())))
    }
}

impl PathId {
    pub fn of(self, resource: &'static str) -> Result<String, JobError> {
        Ok(self.0.ok_or(JobError::NotFound(resource))?.to_string())
    }
}

/// The name of the key whose jobs the request is confined to, if it is.
pub fn confined_to(app: &App) -> Option<Arc<str>> {
    Caller::current().key.filter(|_| !app.settings.share_jobs)
}

/// The id of a job that the caller may use. Another key's job is not found.
pub struct JobId(pub String);

impl FromRequestParts<App> for JobId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let id = PathId::from_request_parts(parts, app).await?.of("job")?;
        if let Some(key) = confined_to(app)
            && !app.jobs.is_open_to(&id, Some(&key)).await.map_err(JobError::from)?
        {
            return Err(JobError::NotFound("job").into());
        }
        Ok(Self(id))
    }
}
