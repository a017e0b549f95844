//! Who may call: holders of a key or, on loopback, any local program but no foreign web page.

use std::{net::IpAddr, sync::Arc, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, HeaderValue, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{
    App, health,
    problem::{Problem, ServiceCode},
};
use crate::{settings::Settings, store::Store};

/// The name of the key that a request came with.
#[derive(Clone)]
pub struct Caller(pub Arc<str>);

/// Keys are held as hashes, so that comparing takes the same time whatever their length.
pub struct Access(Vec<(Caller, [u8; 32])>);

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
                .map(|(name, key)| (Caller(name.into()), Sha256::digest(key.trim()).into()))
                .collect(),
        ))
    }

    pub fn needs_key(&self) -> bool {
        !self.0.is_empty()
    }

    fn admit(&self, request: &mut Request) -> Result<(), Problem> {
        if !self.needs_key() {
            return check_local(request.headers());
        }
        if request.uri().path().starts_with("/v1") {
            let refusal = || {
                Problem::new(
                    ServiceCode::Unauthorized,
                    "Send the service's key as `Authorization: Bearer KEY`.",
                )
            };
            let caller = self.caller(request.headers()).ok_or_else(refusal)?;
            request.extensions_mut().insert(caller);
        }
        Ok(())
    }

    fn caller(&self, headers: &HeaderMap) -> Option<Caller> {
        let (scheme, key) =
            str::from_utf8(headers.get(header::AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
        let hash = scheme.eq_ignore_ascii_case("bearer").then(|| Sha256::digest(key.trim()))?;
        self.0
            .iter()
            .find(|(_, known)| known[..].ct_eq(&hash[..]).into())
            .map(|(caller, _)| caller.clone())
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
    let foreign = if host.is_some_and(|host| !Authority::try_from(host).is_ok_and(is_local)) {
        "Host"
    } else if headers
        .get(header::ORIGIN)
        .is_some_and(|origin| host.is_none() || origin.as_bytes().strip_prefix(b"http://") != host)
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

pub async fn guard(State(app): State<App>, mut request: Request, next: Next) -> Response {
    let (route, started) = (request.extensions().get::<MatchedPath>().cloned(), Instant::now());
    let mut response = match app.access.admit(&mut request) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    // Answers echo users' text, which a browser must not take for a page.
    response
        .headers_mut()
        .insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    health::count_request(route, response.status(), started.elapsed());
    response
}
