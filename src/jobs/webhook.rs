//! Calls a job's webhook when it ends, signed as Standard Webhooks.

use std::{
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use anyhow::{anyhow, ensure};
use reqwest::{
    Client, Response, StatusCode, Url,
    header::{CONTENT_TYPE, RETRY_AFTER},
    redirect::Policy,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use standardwebhooks::{
    HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook,
};
use synthscore_chem::diagnostic::InputError;
use utoipa::ToSchema;

use super::{JobError, job::Job, record::Step, store::JobStore};
use crate::settings::Settings;

const TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(24 * 60 * 60);
/// The 24 bytes that Standard Webhooks asks for, in Base64.
const SHORTEST_SECRET: usize = 32;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Notification {
    /// A URL to POST to when the job ends. The operator must have listed its host.
    pub webhook: Option<String>,
}

pub struct Webhooks {
    /// Each a host, or a host and a port.
    hosts: Vec<String>,
    signer: Option<Webhook>,
    /// Made at first use: reading the system's certificates would slow every start.
    client: OnceLock<reqwest::Result<Client>>,
}

impl Webhooks {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let signer = settings.webhook_secret.as_deref().map(signer).transpose()?;
        let hosts = settings.webhook_hosts.clone();
        ensure!(hosts.is_empty() || signer.is_some(), "`webhook_hosts` needs a `webhook_secret`");
        Ok(Self { hosts, signer, client: OnceLock::new() })
    }

    /// A host that is listed without a port is allowed on its scheme's usual one only.
    pub fn check(&self, url: &str) -> Result<(Url, &Webhook), InputError> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| InputError::option("`webhook` is an http or https URL."))?;
        let host = url.host_str().unwrap_or_default();
        let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
        let allows = |listed: &String| {
            listed.eq_ignore_ascii_case(&with_port)
                || (url.port().is_none() && listed.eq_ignore_ascii_case(host))
        };
        match self.signer.as_ref().filter(|_| self.hosts.iter().any(allows)) {
            Some(signer) => Ok((url, signer)),
            None => Err(InputError::option(format!(
                "The service's `webhook_hosts` does not list {with_port:.260}."
            ))),
        }
    }

    async fn send(&self, url: &str, job: Job) -> anyhow::Result<Response> {
        let (url, signer) = self.check(url)?;
        let client = self
            .client
            .get_or_init(|| Client::builder().redirect(Policy::none()).timeout(TIMEOUT).build());
        let client = client.as_ref().map_err(|cause| anyhow!("{cause}"))?;

        let job = Job { webhook: None, ..job };
        let event = format!("job.{}", json!(job.status).as_str().unwrap_or_default());
        let body = json!({ "type": event, "timestamp": job.finished_at, "data": job }).to_string();
        let (id, sent_at) = (format!("msg_{}", job.id), jiff::Timestamp::now().as_second());
        let request = (client.post(url).header(CONTENT_TYPE, "application/json"))
            .header(HEADER_WEBHOOK_SIGNATURE, signer.sign(&id, sent_at, body.as_bytes())?)
            .header(HEADER_WEBHOOK_TIMESTAMP, sent_at)
            .header(HEADER_WEBHOOK_ID, id);
        Ok(request.body(body).send().await.map_err(reqwest::Error::without_url)?)
    }

    /// Makes the attempt that `step` stands for, and notes how it went.
    pub(super) async fn notify(&self, store: &JobStore, step: &Step) -> Result<(), JobError> {
        let record = store.record(&step.job).await?;
        let url = store.spec(&step.job).await?.webhook;
        let Some(url) = url.filter(|_| record.wants(step)) else { return Ok(()) };
        let answer = self.send(&url, record.job).await;
        let error = match &answer {
            Ok(answer) if answer.status().is_success() => None,
            Ok(answer) => Some(format!("the receiver answered {}", answer.status())),
            Err(error) => Some(format!("{error:#}")),
        };
        let gone = answer.as_ref().is_ok_and(|answer| answer.status() == StatusCode::GONE);
        let pause = answer.ok().filter(|_| error.is_some() && !gone).as_ref().and_then(retry_after);
        if let Some(error) = &error {
            tracing::warn!(job = step.job, error, "a webhook was not delivered");
        }
        let noted = store.update(&step.job, |record| {
            if let (true, Some(delivery)) = (record.wants(step), &mut record.job.webhook) {
                delivery.attempts += 1;
                delivery.gone = gone;
                delivery.next_attempt_at =
                    pause.map(|pause| format!("{:.3}", jiff::Timestamp::now() + pause));
                (delivery.delivered, delivery.last_error) = (error.is_none(), error);
            }
        });
        noted.await.map(drop)
    }
}

fn signer(secret: &str) -> anyhow::Result<Webhook> {
    let key = secret.strip_prefix("whsec_").unwrap_or(secret);
    // The library takes an empty key, with which anyone can sign.
    let signer = Webhook::new(secret).ok().filter(|_| !key.is_empty()).ok_or_else(|| {
        anyhow!("`webhook_secret` is whsec_ and then 24 to 64 random bytes in Base64")
    })?;
    if key.len() < SHORTEST_SECRET {
        tracing::warn!("`webhook_secret` is short; Standard Webhooks asks for 24 bytes or more");
    }
    Ok(signer)
}

/// The header holds seconds or a date.
fn retry_after(answer: &Response) -> Option<Duration> {
    let text = answer.headers().get(RETRY_AFTER)?.to_str().ok()?;
    let until_date =
        || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    let pause = text.parse().ok().map(Duration::from_secs).or_else(until_date)?;
    Some(pause.min(LONGEST_RETRY_AFTER))
}
