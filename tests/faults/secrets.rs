//! No secret reaches an error, a log or another user of the machine.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

const SECRET: &str = "hunter2hunter2";

fn refusal_of_file(settings: &str) -> String {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("settings.toml");
    fs::write(&file, settings).unwrap();
    let mut command = synthscore(folder.path());
    command.arg("--config").arg(file);
    refusal(command)
}

#[test]
fn a_setting_of_the_wrong_type_is_named_and_not_quoted() {
    for name in ["api_keys", "workers", "log_format", "max_heavy_requests", "share_jobs"] {
        let folder = TempDir::new().unwrap();
        let mut command = synthscore(folder.path());
        command.env(format!("SYNTHSCORE_{}", name.to_uppercase()), SECRET);
        for said in [refusal(command), refusal_of_file(&format!("{name} = '{SECRET}'"))] {
            assert!(said.contains(name) && !said.contains(SECRET), "{said}");
        }
    }
    for line in ["api_key = SECRET", "api_key = ['SECRET']", "api_keys = { SECRET = [] }"] {
        let said = refusal_of_file(&line.replace("SECRET", SECRET));
        assert!(!said.contains(SECRET), "{said}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_slip_in_a_database_url_shows_no_password() {
    let url = postgres();
    let with_slip = format!("{url}?pasword={SECRET}&{SECRET}");
    let log = Service::with(&[("DATABASE_URL", &with_slip), ("LOG", "trace")]).log();
    assert!(!log.contains(SECRET) && log.contains("parameter 1 of `database_url` is unknown"));
    for slip in ["&password=", "?sslmode=prefer?password=", "?user=me;password=", "?port=1,"] {
        let folder = TempDir::new().unwrap();
        let mut command = synthscore(folder.path());
        command.env("SYNTHSCORE_DATABASE_URL", format!("{url}{slip}{SECRET}"));
        let said = refusal(command);
        assert!(!said.contains(SECRET) && said.contains("`database_url` is not"), "{said}");
    }
}

fn assert_private(folder: &Path) {
    let entries: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).collect();
    assert!(entries.iter().any(|entry| entry.file_name() == "jobs.sqlite"));
    for entry in entries {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{entry:?}");
    }
}

#[test]
fn the_files_of_a_new_store_an_old_one_and_a_backup_are_for_their_owner_alone() {
    let folder = TempDir::new().unwrap();
    let [data, copy] = ["data", "copy"].map(|name| folder.path().join(name));
    fs::create_dir_all(data.join("models")).and(fs::create_dir(&copy)).unwrap();
    let mut service = Service::in_folder(folder, &[SQLITE]);
    service.submit("smiles", &json!({"smiles": ["NCCN"]}));
    assert_private(&data);
    stdout(service.command().arg("backup").arg(&copy).output().unwrap());
    assert_private(&copy);

    service.kill();
    for entry in fs::read_dir(&data).unwrap() {
        fs::set_permissions(entry.unwrap().path(), Permissions::from_mode(0o755)).unwrap();
    }
    service.restart();
    assert_private(&data);
}

#[test]
fn an_empty_webhook_secret_is_refused() {
    for secret in ["", "whsec_"] {
        let settings = format!("webhook_hosts = ['localhost']\nwebhook_secret = '{secret}'");
        assert!(refusal_of_file(&settings).contains("`webhook_secret`"));
    }
}
