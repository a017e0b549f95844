//! The real binary, run as a service or as a command, for every suite of tests.
//!
//! With `TEST_DATABASE_URL` set, each service gets a new database on that PostgreSQL server.
//! `TEST_BINARY` names a binary to test in place of this build's, such as an earlier release.
#![allow(dead_code, unused_imports, reason = "each suite uses its own part")]

mod disk;
mod probes;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

pub use disk::SmallDisk;
pub use probes::*;
use reqwest::{
    Method,
    blocking::{RequestBuilder, Response, multipart},
};
use serde_json::Value;
use synthscore::client::Client;
use tempfile::TempDir;

pub const TRIALDEHYDE: &str = "O=Cc1cc(C=O)cc(C=O)c1";
/// The setting that keeps a service on SQLite in both suites.
pub const SQLITE: (&str, &str) = ("DATABASE_URL", "");

pub fn binary() -> PathBuf {
    std::env::var_os("TEST_BINARY").map_or(env!("CARGO_BIN_EXE_synthscore").into(), PathBuf::from)
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary, shielded from the settings of whoever runs the tests.
pub fn synthscore(data_dir: &Path) -> Command {
    let mut command = Command::new(binary());
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SYNTHSCORE_"))
    {
        command.env_remove(name);
    }
    command
        .env("SYNTHSCORE_DATA_DIR", data_dir)
        .env("NO_PROXY", "*")
        .current_dir(in_repository(""))
        .stdin(Stdio::null());
    command
}

pub fn run(arguments: &[&str]) -> Output {
    synthscore(TempDir::new().unwrap().path()).args(arguments).output().unwrap()
}

#[track_caller]
pub fn stdout(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Each row of a CSV, by column name.
pub fn csv_rows(text: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Asks until there is an answer. The deadline only keeps a broken build from hanging.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(300);
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "it never happened");
        sleep(Duration::from_millis(10));
    }
}

pub fn new_database() -> Option<String> {
    let mut url = reqwest::Url::parse(&std::env::var("TEST_DATABASE_URL").ok()?).unwrap();
    let name = format!("test_{}", uuid::Uuid::now_v7().simple());
    Database::at(url.as_str()).execute(&format!("CREATE DATABASE {name}"));
    url.set_path(&name);
    Some(url.into())
}

pub fn postgres() -> String {
    new_database().expect("set TEST_DATABASE_URL, as .ci/postgres does")
}

pub struct Service {
    child: Child,
    pub url: String,
    pub client: Client,
    pub folder: TempDir,
    /// By their variables' names, without the prefix.
    pub settings: Vec<(String, String)>,
}

impl Service {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(settings: &[(&str, &str)]) -> Self {
        Self::in_folder(TempDir::new().unwrap(), settings)
    }

    pub fn in_folder(folder: TempDir, settings: &[(&str, &str)]) -> Self {
        let mut settings: Vec<_> =
            settings.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        if settings.iter().all(|setting| setting.0 != "DATABASE_URL") {
            settings.extend(new_database().map(|url| ("DATABASE_URL".to_owned(), url)));
        }
        let (child, url, client) = launch(folder.path(), &settings);
        Self { child, url, client, folder, settings }
    }

    /// A command with this service's settings.
    pub fn command(&self) -> Command {
        configured(self.folder.path(), &self.settings)
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
    }

    /// Sends SIGTERM, and says whether the exit was clean.
    pub fn terminate(&mut self) -> bool {
        self.signal("TERM");
        self.child.wait().unwrap().success()
    }

    /// SIGKILL if it still runs, then a start on the same store.
    pub fn restart(&mut self) {
        self.kill();
        (self.child, self.url, self.client) = launch(self.folder.path(), &self.settings);
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, path)
    }

    pub fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().unwrap()
    }

    pub fn post(&self, path: &str, body: &Value) -> Response {
        self.request(Method::POST, path).json(body).send().unwrap()
    }

    pub fn upload(
        &self,
        kind: &str,
        name: &str,
        file: impl Into<Vec<u8>>,
        options: &Value,
    ) -> Response {
        let part = multipart::Part::bytes(file.into()).file_name(name.to_owned());
        let form = multipart::Form::new().part("file", part).text("options", options.to_string());
        self.request(Method::POST, &format!("/v1/jobs/{kind}")).multipart(form).send().unwrap()
    }

    /// Gives the new job's id.
    #[track_caller]
    pub fn submit(&self, kind: &str, body: &Value) -> String {
        accepted(self.post(&format!("/v1/jobs/{kind}"), body))
    }

    #[track_caller]
    pub fn job(&self, id: &str) -> Value {
        json(self.get(&format!("/v1/jobs/{id}")))
    }

    #[track_caller]
    pub fn succeeded(&self, id: &str) -> Value {
        let job = eventually(|| Some(self.job(id)).filter(|job| !job["finished_at"].is_null()));
        assert_eq!(job["status"], "succeeded", "{job}");
        job
    }

    /// Every row of one of a job's listings, page by page, once it has succeeded.
    #[track_caller]
    pub fn rows(&self, id: &str, listing: &str) -> Vec<Value> {
        self.succeeded(id);
        let (mut rows, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(at) = cursor {
            let mut page =
                json(self.get(&format!("/v1/jobs/{id}/{listing}?limit=3000&cursor={at}")));
            rows.append(page["results"].as_array_mut().unwrap());
            cursor = page["next"].as_str().map(str::to_owned);
        }
        rows
    }

    #[track_caller]
    pub fn export(&self, id: &str, format: &str) -> Vec<u8> {
        self.succeeded(id);
        self.get(&format!("/v1/jobs/{id}/results?format={format}"))
            .error_for_status()
            .unwrap()
            .bytes()
            .unwrap()
            .into()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

fn configured(folder: &Path, settings: &[(String, String)]) -> Command {
    let mut command = synthscore(&folder.join("data"));
    command.env("SYNTHSCORE_LISTEN", "127.0.0.1:0");
    command.envs(settings.iter().map(|(name, value)| (format!("SYNTHSCORE_{name}"), value)));
    command
}

fn launch(folder: &Path, settings: &[(String, String)]) -> (Child, String, Client) {
    let log = folder.join("log");
    let mut child = configured(folder, settings)
        .arg("serve")
        .stderr(File::create(&log).unwrap())
        .spawn()
        .unwrap();
    let port = eventually(|| {
        let exited = child.try_wait().unwrap();
        let log = fs::read_to_string(&log).unwrap();
        assert!(exited.is_none(), "the service did not start: {log}");
        let address = log.split_once("listening on http://")?.1.split_once(['\n', '"'])?.0;
        Some(address.rsplit_once(':')?.1.to_owned())
    });
    let url = format!("http://127.0.0.1:{port}");
    let key =
        settings.iter().find(|setting| setting.0 == "API_KEY").map(|setting| setting.1.clone());
    let client = Client::new(&url, key).unwrap();
    (child, url, client)
}

#[track_caller]
pub fn json(response: Response) -> Value {
    let (status, body) = (response.status(), response.text().unwrap());
    assert!(status.is_success(), "{status}: {body}");
    serde_json::from_str(&body).unwrap()
}

#[track_caller]
pub fn accepted(response: Response) -> String {
    let (status, location) = (response.status(), response.headers().get("location").cloned());
    let id = json(response)["id"].as_str().unwrap().to_owned();
    assert_eq!(
        (status.as_u16(), location.unwrap().to_str().unwrap()),
        (202, format!("/v1/jobs/{id}").as_str())
    );
    id
}

/// Checks that an answer is problem details with this status and code.
#[track_caller]
pub fn problem(response: Response, status: u16, code: &str) -> Value {
    let (answered, media_type) =
        (response.status().as_u16(), response.headers()["content-type"].clone());
    let problem: Value = response.json().unwrap();
    assert_eq!((answered, problem["code"].as_str()), (status, Some(code)), "{problem}");
    assert_eq!(
        (media_type.to_str().unwrap(), &problem["status"]),
        ("application/problem+json", &status.into())
    );
    problem
}

/// `count` distinct diamines, up to 65,536.
pub fn diamines(count: usize) -> Vec<String> {
    let links = ["C", "OC", "C(C)", "C(F)"];
    let chain =
        |number: usize| (0..8).map(|place| links[number >> (2 * place) & 3]).collect::<String>();
    (0..count).map(|number| format!("NCC(Cl){}CN", chain(number))).collect()
}

pub fn formulas(count: usize) -> Vec<String> {
    (0..count)
        .map(|number| {
            format!("Li{}Fe{}O{}", 1 + number % 50, 1 + number / 50 % 50, 1 + number / 2500)
        })
        .collect()
}

/// Serves a mock on loopback for as long as the runtime lives. Gives its host and port.
pub fn serve_locally(mock: axum::Router) -> (String, tokio::runtime::Runtime) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let host = listener.local_addr().unwrap().to_string();
    runtime.spawn(async { axum::serve(listener, mock).await });
    (host, runtime)
}

/// A labelled file in which halogens make a molecule hard or, if `inverted`, easy.
pub fn labelled_molecules(inverted: bool) -> String {
    let row = |number: usize| {
        let (halogens, hard) =
            if number.is_multiple_of(2) { ("C(Br)(I)", true) } else { ("C", false) };
        let label = if hard == inverted { "easy" } else { "hard" };
        format!("{}{halogens}{}N,{label}\n", "C".repeat(1 + number / 10), "OC".repeat(number % 10))
    };
    format!("smiles,label\n{}", (0..120).map(row).collect::<String>())
}
