//! Who may call: holders of a key or, on loopback, any local program but no foreign web page.

use std::{collections::BTreeSet, net::IpAddr, sync::Arc, time::Instant};

use axum::{
    body::HttpBody,
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, Version, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{
    App,
    caller::Caller,
    health,
    problem::{Problem, ServiceCode},
};
use crate::{settings::Settings, store::Store};

/// Each key by its name. Keys are held as hashes, so that comparing takes the same time whatever their length.
pub struct Access(Vec<(Arc<str>, [u8; 32])>);

impl Access {
    pub async fn new(settings: &Settings, address: IpAddr, store: &Store) -> anyhow::Result<Self> {
        let unnamed = settings.api_key.clone().map(|key| ("default".to_owned(), key));
        let mut keys: Vec<_> = unnamed.into_iter().chain(settings.api_keys.clone()).collect();
        anyhow::ensure!(keys.iter().all(|(_, key)| !key.trim().is_empty()), "an API key is empty");
        if keys.is_empty() && !address.to_canonical().is_loopback() {
            keys.push(("default".to_owned(), store.generate_key().await?));
            tracing::warn!(
                "no API key is set, so the service has made one; `synthscore key` prints it"
            );
        }
        Ok(Self(
            keys.into_iter()
                .map(|(name, key)| (name.into(), Sha256::digest(key.trim()).into()))
                .collect(),
        ))
    }

    pub fn needs_key(&self) -> bool {
        !self.0.is_empty()
    }

    /// The distinct names of the keys.
    pub fn names(&self) -> Vec<Arc<str>> {
        let names: BTreeSet<_> = self.0.iter().map(|(name, _)| name.clone()).collect();
        names.into_iter().collect()
    }

    /// Gives the name of the request's key, if it needs one.
    fn admit(&self, request: &Request) -> Result<Option<Arc<str>>, Problem> {
        if !self.needs_key() {
            return check_local(request.headers()).map(|()| None);
        }
        if !request.uri().path().starts_with("/v1") {
            return Ok(None);
        }
        let detail = "Send the service's key as `Authorization: Bearer KEY`.";
        let name = self.name_of_key(request.headers());
        name.map(Some).ok_or_else(|| Problem::new(ServiceCode::Unauthorized, detail))
    }

    fn name_of_key(&self, headers: &HeaderMap) -> Option<Arc<str>> {
        let (scheme, key) =
            str::from_utf8(headers.get(header::AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
        let hash = scheme.eq_ignore_ascii_case("bearer").then(|| Sha256::digest(key.trim()))?;
        self.0
            .iter()
            .find(|(_, known)| known[..].ct_eq(&hash[..]).into())
            .map(|(name, _)| name.clone())
    }
}

/// Takes a host as a URL writes it.
pub fn is_loopback(host: &str) -> bool {
    let name = host.trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// A web page can reach loopback under its own host name, or post to it from its own origin.
fn check_local(headers: &HeaderMap) -> Result<(), Problem> {
    let host = headers.get(header::HOST).map(HeaderValue::as_bytes);
    let is_local = |host: Authority| is_loopback(host.host());
    // A proxy changes the Host. No page can set this header, with which a browser vouches for it.
    let is_own_page = headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin");
    let foreign = if host.is_some_and(|host| !Authority::try_from(host).is_ok_and(is_local)) {
        "Host"
    } else if !is_own_page
        && headers.get(header::ORIGIN).is_some_and(|origin| {
            host.is_none() || origin.as_bytes().strip_prefix(b"http://") != host
        })
    {
        "Origin"
    } else {
        return Ok(());
    };
    let detail = format!(
        "A service without an API key refuses a foreign {foreign}. Set `api_key` to serve one."
    );
    Err(Problem::new(ServiceCode::Forbidden, detail))
}

/// A short body that is refused as input has been read, and its connection is worth keeping.
fn may_leave_body_unread(status: StatusCode, body_bytes: u64) -> bool {
    match status {
        StatusCode::UNPROCESSABLE_ENTITY => body_bytes > 1024,
        _ => status.as_u16() >= 400 && body_bytes > 0,
    }
}

pub async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    let (route, started) = (request.extensions().get::<MatchedPath>().cloned(), Instant::now());
    let body_bytes = request.body().size_hint().upper().unwrap_or(u64::MAX);
    let mut response = match app.access.admit(&request) {
        Ok(key) => {
            let needs_length = request.version() == Version::HTTP_10;
            Caller { key, needs_length }.scope(next.run(request)).await
        }
        Err(problem) => problem.into_response(),
    };
    // Answers echo users' text, which a browser must not take for a page.
    response
        .headers_mut()
        .insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if may_leave_body_unread(response.status(), body_bytes) {
        // hyper closes such a connection without saying so, and a client's retry on it would fail.
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    health::count_request(route, response.status(), started.elapsed());
    response
}
