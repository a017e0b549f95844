//! Looks at a service from below: its database, its sockets and its process.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    process::{Command, Stdio},
};

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection, sqlite};
use tokio::runtime::Runtime;

use super::{Service, stdout};

enum Backend {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

/// One connection to a store's database.
pub struct Database {
    backend: Backend,
    runtime: Runtime,
}

impl Database {
    pub fn at(url: &str) -> Self {
        let runtime = Runtime::new().unwrap();
        let backend = Backend::Postgres(runtime.block_on(PgConnection::connect(url)).unwrap());
        Self { backend, runtime }
    }

    pub fn execute(&mut self, statements: &str) {
        let statements = || sqlx::raw_sql(AssertSqlSafe(statements));
        let done = match &mut self.backend {
            Backend::Sqlite(on) => self.runtime.block_on(statements().execute(on)).map(drop),
            Backend::Postgres(on) => self.runtime.block_on(statements().execute(on)).map(drop),
        };
        done.unwrap();
    }

    /// The number of rows in `source`, which may have a WHERE.
    pub fn count(&mut self, source: &str) -> i64 {
        let query = AssertSqlSafe(format!("SELECT count(*) FROM {source}"));
        let count = match &mut self.backend {
            Backend::Sqlite(on) => self.runtime.block_on(sqlx::query_scalar(query).fetch_one(on)),
            Backend::Postgres(on) => self.runtime.block_on(sqlx::query_scalar(query).fetch_one(on)),
        };
        count.unwrap()
    }
}

impl Service {
    pub fn setting(&self, name: &str) -> Option<&str> {
        let setting = self.settings.iter().find(|setting| setting.0 == name);
        setting.map(|setting| setting.1.as_str()).filter(|value| !value.is_empty())
    }

    pub fn database(&self) -> Database {
        if let Some(url) = self.setting("DATABASE_URL") {
            return Database::at(url);
        }
        let folder = self.setting("DATA_DIR").map_or(self.folder.path().join("data"), Into::into);
        let options = sqlite::SqliteConnectOptions::new().filename(folder.join("jobs.sqlite"));
        let runtime = Runtime::new().unwrap();
        let connection = runtime.block_on(SqliteConnection::connect_with(&options)).unwrap();
        Database { backend: Backend::Sqlite(connection), runtime }
    }

    /// Sends a request's head, whose `lines` may be followed by a body at the caller's own pace.
    pub fn begin(&self, lines: &[&str]) -> TcpStream {
        let mut connection = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        write!(connection, "{}\r\nHost: localhost\r\n\r\n", lines.join("\r\n")).unwrap();
        connection
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        stdout(Command::new("sh").args(["-c", &kill]).output().unwrap());
    }

    pub fn peak_resident_mb(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let kilobytes = status.split_once("VmHWM:").unwrap().1.split_whitespace().next();
        kilobytes.unwrap().parse::<u64>().unwrap() / 1024
    }

    /// Hundredths of a second on a core, which the machine's other work does not change.
    pub fn cpu_ticks(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid())).unwrap();
        let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
        fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }
}

/// The status of the next answer on a connection, and its headers in lower case.
pub fn read_head(connection: &TcpStream) -> (u16, String) {
    let lines = BufReader::with_capacity(1, connection).lines().map(Result::unwrap);
    let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    (head[9..12].parse().unwrap(), head.to_lowercase())
}

/// What a service says as it refuses to start.
#[track_caller]
pub fn refusal(mut command: Command) -> String {
    command.arg("serve").env("SYNTHSCORE_LISTEN", "127.0.0.1:0").stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut started = false;
    let said: Vec<_> = lines
        .inspect(|line| {
            if line.contains("listening on") {
                started = true;
                child.kill().unwrap();
            }
        })
        .collect();
    assert!(!child.wait().unwrap().success() && !started, "it started: {said:?}");
    said.join("\n")
}
