//! The command line: inputs, outputs, settings and exit codes.

use std::{fs, io::Write, process::Stdio};

use tempfile::TempDir;

use crate::support::*;

#[test]
fn literals_files_and_standard_input_are_scored_in_order() {
    let inputs = |csv: String, column: &str| {
        csv_rows(&csv).iter().map(|row| row[column].clone()).collect::<Vec<_>>()
    };
    assert_eq!(
        inputs(stdout(run(&["score", "smiles", "C/C=C/C", "NCCN"])), "input"),
        ["C/C=C/C", "NCCN"]
    );
    assert_eq!(
        inputs(stdout(run(&["score", "compositions", "HeNe", "NaCl", "--top-k", "1"])), "input"),
        ["NaCl"]
    );

    let folder = TempDir::new().unwrap();
    let mut command = synthscore(folder.path());
    command
        .args(["score", "compositions", "KCl", "-", "examples/compositions.csv"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"formula\nMgO\n").unwrap();
    assert_eq!(
        inputs(stdout(child.wait_with_output().unwrap()), "formula")[..3],
        ["KCl", "MgO", "LiFePO4"]
    );
}

#[test]
fn exit_codes_tell_failure_from_bad_usage_and_bad_rows() {
    for (arguments, code, message) in [
        (&["score", "compositions", "missing.csv"][..], 1, "cannot read missing.csv"),
        (&["score", "compositions", "NaCl", "--model", "none"], 1, "no composition model"),
        (&["score", "compositions", "NaCl", "-o", "scores.pdf"], 1, "csv, ndjson"),
        (&["screen", "examples/precursors.csv", "--exclude-elements", "N"], 1, "no pairs"),
        (&["worker"], 1, "--database-url"),
        (&["score", "compositions"], 2, "required"),
        (&["score", "compositions", "NaCl", "Al2(SO4"], 3, "1 of 2 rows"),
    ] {
        let output = run(arguments);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(code) && said.contains(message),
            "{arguments:?}: {said}"
        );
    }
}

#[test]
fn a_file_is_replaced_only_by_a_whole_result_even_if_it_is_the_input() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("list.csv");
    let score = |what| run(&["score", "compositions", what, "-o", path.to_str().unwrap()]);
    fs::write(&path, "name,Formula\nsalt,NaCl\n").unwrap();
    assert!(!score("examples/precursors.csv.gz").status.success());
    stdout(score(path.to_str().unwrap()));
    let rows = csv_rows(&fs::read_to_string(&path).unwrap());
    assert_eq!((rows.len(), &*rows[0]["name"], &*rows[0]["synthesizable"]), (1, "salt", "true"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_screening_gives_the_same_files_here_and_on_a_server() {
    let service = Service::with(&[("API_KEY", "key")]);
    let screen = |place: &[&str]| {
        let [report, order] =
            ["report.csv", "order.ndjson"].map(|name| service.folder.path().join(name));
        let mut command = synthscore(service.folder.path());
        command.env("SYNTHSCORE_API_KEY", "key").args([
            "screen",
            "examples/precursors.csv",
            "--top-k",
            "4",
            "--in-stock",
            "N7,A3",
        ]);
        let pairs = stdout(
            command
                .arg("--precursors")
                .arg(&report)
                .arg("--order")
                .arg(&order)
                .args(place)
                .output()
                .unwrap(),
        );
        [pairs, fs::read_to_string(report).unwrap(), fs::read_to_string(order).unwrap()]
    };
    let here = screen(&[]);
    let (pairs, report) = (csv_rows(&here[0]), csv_rows(&here[1]));
    assert_eq!(
        (pairs.len(), &*pairs[0]["amine_ids"], &*pairs[0]["aldehyde_ids"], report.len()),
        (4, "N7", "A3", 12)
    );
    assert_eq!(screen(&["--server", &service.url]), here);
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("settings.toml");
    let score = |toml: &str, variable: &str, flags: &[&str]| {
        fs::write(&file, toml).unwrap();
        let mut command = synthscore(folder.path());
        command.env("SYNTHSCORE_MAX_JOB_ROWS", variable).arg("--config").arg(&file);
        let output =
            command.args(["score", "compositions", "NaCl", "KCl"]).args(flags).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(score("max_job_rows = 1", "", &[]).contains("up to 1 rows"));
    assert_eq!(score("max_job_rows = 1", "2", &[]), "");
    assert!(score("max_job_row = 1", "", &[]).contains("unknown setting, `max_job_row`"));
    let broken = score("api_key = \"secret", "", &[]);
    assert!(broken.contains("line 1") && !broken.contains("secret"), "{broken}");

    fs::create_dir(folder.path().join("models")).unwrap();
    fs::write(
        folder.path().join("models/cut.bin"),
        &fs::read(in_repository("models/synthnn.bin")).unwrap()[..999],
    )
    .unwrap();
    assert!(score("", "", &[]).contains("cut.bin"));
    assert_eq!(score("", "", &["--data-dir", "elsewhere"]), "");
}

#[test]
fn a_service_on_loopback_is_not_asked_through_a_proxy() {
    let (service, (proxy, _proxy)) = (Service::start(), serve_locally(axum::Router::new()));
    let mut command = synthscore(service.folder.path());
    command.env("NO_PROXY", "").env("HTTP_PROXY", format!("http://{proxy}"));
    assert!(
        stdout(command.args(["models", "list", "--server", &service.url]).output().unwrap())
            .contains("mpscore-plus")
    );
}

#[test]
fn completions_name_the_commands() {
    assert!(stdout(run(&["completions", "bash"])).contains("--max-per-precursor"));
}
