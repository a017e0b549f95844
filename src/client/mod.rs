//! A typed, blocking client of the service.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    thread,
    time::Duration,
};

use reqwest::{
    Method, Url,
    blocking::{
        RequestBuilder, Response,
        multipart::{Form, Part},
    },
};
use serde_json::Value;

use crate::{
    api::{
        is_loopback,
        models::ModelList,
        problem::{Code, Problem, ServiceCode::Overloaded},
    },
    jobs::{
        CageFilter,
        intake::Upload,
        job::Job,
        kinds::{JobKind, Listing},
        listing::StructureFormat,
        results::Format,
    },
};

/// A job outlives a restart of its service, so a watcher waits this many seconds for one.
const RECONNECTS: u32 = 30;

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error(transparent)]
    Refused(#[from] Problem),
    #[error("the service answered {0}")]
    Unexpected(reqwest::StatusCode),
    #[error("the service's URL must begin with http:// or https://, and name a host")]
    Url,
    #[error(transparent)]
    Http(#[from] reqwest::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

type Result<T> = std::result::Result<T, ClientError>;

/// reqwest is built without a default, so that it shares sqlx's.
#[expect(deprecated, reason = "the other provider would add a second C library to the build")]
pub fn install_tls() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::blocking::Client,
    root: String,
    key: Option<String>,
}

impl Client {
    pub fn new(url: &str, key: Option<String>) -> Result<Self> {
        let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let parsed = parsed.ok_or(ClientError::Url)?;
        install_tls();
        let mut http = reqwest::blocking::Client::builder()
            .timeout(None)
            .connect_timeout(Duration::from_secs(10));
        if parsed.scheme() == "http" {
            // Reading the system's certificates takes longer than most requests.
            http = http.tls_certs_only([]);
        }
        // A proxy cannot reach this machine's loopback, and has no need to see the key.
        if parsed.host_str().is_some_and(is_loopback) {
            http = http.no_proxy();
        }
        Ok(Self { http: http.build()?, root: url.trim_end_matches('/').to_owned(), key })
    }

    /// A request to any path, with the key.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.root));
        self.key.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub fn models(&self) -> Result<ModelList> {
        Ok(send(self.request(Method::GET, "/v1/models"))?.json()?)
    }

    pub fn pores(&self, structure: File) -> Result<Value> {
        Ok(send(self.request(Method::POST, "/v1/pores").body(structure))?.json()?)
    }

    pub fn submit(&self, kind: &JobKind, uploads: Vec<Upload>, options: &Value) -> Result<Job> {
        let mut form = Form::new().text("options", options.to_string());
        for Upload { name, file } in uploads {
            let length = file.metadata()?.len();
            form = form.part("file", Part::reader_with_length(file, length).file_name(name));
        }
        Ok(send(self.request(Method::POST, &format!("/v1/jobs/{}", kind.name)).multipart(form))?
            .json()?)
    }

    pub fn job(&self, id: &str) -> Result<Job> {
        Ok(send(self.request(Method::GET, &format!("/v1/jobs/{id}")))?.json()?)
    }

    /// Tells `progress` of each change, and gives the job once it has ended.
    pub fn wait(&self, id: &str, mut progress: impl FnMut(&Job)) -> Result<Job> {
        let mut failures = 0;
        loop {
            match send(self.request(Method::GET, &format!("/v1/jobs/{id}/events"))) {
                Ok(events) => {
                    let lines = BufReader::new(events).lines().map_while(std::io::Result::ok);
                    for job in lines.filter_map(|line| {
                        serde_json::from_str::<Job>(line.strip_prefix("data:")?).ok()
                    }) {
                        failures = 0;
                        progress(&job);
                        if !job.status.is_active() {
                            return Ok(job);
                        }
                    }
                }
                Err(ClientError::Refused(problem)) if problem.status < 500 => {
                    return Err(problem.into());
                }
                // The service has no stream to spare, so ask.
                Err(ClientError::Refused(Problem { code: Code::Service(Overloaded), .. })) => {
                    let job = self.job(id)?;
                    progress(&job);
                    if !job.status.is_active() {
                        return Ok(job);
                    }
                }
                Err(error) if failures == RECONNECTS => return Err(error),
                Err(_) => failures += 1,
            }
            thread::sleep(Duration::from_secs(1));
        }
    }

    pub fn export(
        &self,
        id: &str,
        listing: Listing,
        filter: CageFilter,
        format: Format,
    ) -> Result<impl Read + use<>> {
        let request = self.request(Method::GET, &format!("/v1/jobs/{id}/{}", listing.name()));
        let request = match listing {
            Listing::WeighOut(millimoles) => request.query(&[("millimoles", millimoles)]),
            _ => request,
        };
        send(request.query(&[("format", format)]).query(&filter))
    }

    pub fn structure(&self, id: &str, row: u64, format: StructureFormat) -> Result<String> {
        let request = self.request(Method::GET, &format!("/v1/jobs/{id}/cages/{row}/structure"));
        Ok(send(request.query(&[("format", format)]))?.text()?)
    }

    pub fn delete(&self, id: &str) -> Result<()> {
        send(self.request(Method::DELETE, &format!("/v1/jobs/{id}"))).map(drop)
    }
}

/// Sends a request, and turns a refusal into its problem.
pub fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send()?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    Err(response.json().map_or(ClientError::Unexpected(status), ClientError::Refused))
}
