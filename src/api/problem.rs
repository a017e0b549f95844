//! Errors as RFC 9457 problem details, and the one table from code to status.

use std::{fmt::Display, io};

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputCode, InputError};
use utoipa::ToSchema;

use crate::jobs::JobError;

/// Why a request failed, when its input is not the cause. Outside programs match on these names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ServiceCode {
    Unauthorized,
    /// A `Host` or `Origin` that a service without a key does not answer.
    Forbidden,
    NotFound,
    MethodNotAllowed,
    BodyTooLarge,
    /// A `Content-Encoding` other than gzip.
    UnsupportedEncoding,
    /// The body came at less than the minimum rate.
    TooSlow,
    /// The job has not ended, or ended before it had results.
    NoResults,
    IdempotencyKeyReused,
    Overloaded,
    /// The database does not answer, or the service is stopping.
    Unavailable,
    DiskFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Code {
    Input(InputCode),
    Service(ServiceCode),
}

impl Code {
    fn status(self) -> StatusCode {
        use {InputCode::*, ServiceCode::*};
        match self {
            Self::Input(MalformedBody) => StatusCode::BAD_REQUEST,
            Self::Service(Unauthorized) => StatusCode::UNAUTHORIZED,
            Self::Service(Forbidden) => StatusCode::FORBIDDEN,
            Self::Service(NotFound) => StatusCode::NOT_FOUND,
            Self::Service(MethodNotAllowed) => StatusCode::METHOD_NOT_ALLOWED,
            Self::Service(TooSlow) => StatusCode::REQUEST_TIMEOUT,
            Self::Service(UnsupportedEncoding) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::Service(NoResults) => StatusCode::CONFLICT,
            Self::Input(FileTooLarge | TooManyRows) | Self::Service(BodyTooLarge) => {
                StatusCode::PAYLOAD_TOO_LARGE
            }
            Self::Input(InternalError) => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Input(_) | Self::Service(IdempotencyKeyReused) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            Self::Service(Overloaded | Unavailable) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Service(DiskFull) => StatusCode::INSUFFICIENT_STORAGE,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    /// Always `about:blank`: `code` tells problems apart.
    r#type: String,
    title: String,
    pub status: u16,
    pub code: Code,
    pub detail: String,
    /// Where the cause is: characters from the start of the input, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
}

impl Problem {
    fn with_code(code: Code, detail: String) -> Self {
        let status = code.status();
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        Self {
            r#type: "about:blank".into(),
            title,
            status: status.as_u16(),
            code,
            detail,
            position: None,
        }
    }

    pub(super) fn new(code: ServiceCode, detail: impl Into<String>) -> Self {
        Self::with_code(Code::Service(code), detail.into())
    }

    /// The cause goes to the log only, since it may name files or hosts.
    pub(super) fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "a request failed");
        let detail = "The service failed. Its log has the cause, under this answer's X-Request-Id.";
        InputError::new(InputCode::InternalError, detail).into()
    }

    pub(super) fn malformed(cause: impl Display) -> Self {
        InputError::new(InputCode::MalformedBody, format!("The body cannot be read: {cause}."))
            .into()
    }

    pub(super) fn too_large(limit: u64) -> Self {
        Self::new(ServiceCode::BodyTooLarge, format!("This body may have up to {limit} bytes."))
    }
}

impl From<InputError> for Problem {
    fn from(error: InputError) -> Self {
        Self { position: error.position, ..Self::with_code(Code::Input(error.code), error.detail) }
    }
}

impl From<JobError> for Problem {
    fn from(error: JobError) -> Self {
        if error.is_disk_full() {
            tracing::error!("the disk is full");
            return Self::new(
                ServiceCode::DiskFull,
                "The service's disk is full. Nothing was stored; try again once there is room, which deleting a job makes.",
            );
        }
        match error {
            JobError::Input(error) => error.into(),
            JobError::NotFound(_) => Self::new(ServiceCode::NotFound, error.to_string()),
            JobError::NoResults(_) => Self::new(ServiceCode::NoResults, error.to_string()),
            JobError::KeyReused => Self::new(ServiceCode::IdempotencyKeyReused, error.to_string()),
            JobError::Stopped => Self::new(ServiceCode::Unavailable, "The service is stopping."),
            JobError::Store(ref cause) if error.is_transient() => {
                tracing::error!(%cause, "the job store failed");
                Self::new(ServiceCode::Unavailable, "The job store does not answer.")
            }
            JobError::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                Self::new(ServiceCode::Unavailable, "The client stopped reading.")
            }
            JobError::Store(_) | JobError::Io(_) | JobError::Unreadable(_) => Self::internal(error),
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        JobError::Io(error).into()
    }
}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        io::Error::from(error).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = self.code.status();
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/problem+json")], Json(self))
                .into_response();
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
