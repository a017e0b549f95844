//! The service on the papers' own data, and the examples in the docs as they are typed.

use std::{fs, process::Command};

use serde_json::json;

use crate::{data, support::*};

#[test]
#[ignore = "needs the reference data"]
fn the_papers_scores_give_the_papers_screening() {
    let (service, file) = (Service::start(), fs::read(data("molecules/precursors.csv")).unwrap());
    let options = json!({"difficulty_column": "paper_mpscore", "select": {"top_percent": 1}});
    let id = accepted(service.upload("screening", "precursors.csv", file, &options));
    let (rows, summary) = (service.rows(&id, "results"), service.job(&id)["summary"].clone());
    assert_eq!(
        ["amines", "aldehydes", "duplicates", "rejected", "pairs", "selected"]
            .map(|name| &summary[name]),
        [7143, 98, 47, 0, 700_014, 7001]
    );
    assert_eq!((rows.len(), &rows[7000]["difficulty"]), (7001, &summary["cutoff"]));
    assert_eq!(format!("{:.4}", summary["cutoff"].as_f64().unwrap()), "0.2080");
}

#[test]
#[ignore = "needs the reference data"]
fn fetched_and_imported_weights_are_served_alike() {
    let mirror = axum::Router::new().fallback(async |url: axum::http::Uri| {
        fs::read(data(&format!("published{}", url.path()))).unwrap()
    });
    let ((host, _mirror), mut fetched, mut imported) =
        (serve_locally(mirror), Service::start(), Service::start());
    for (id, folder) in [("synthnn-published", "synthnn"), ("scscore", "scscore")] {
        stdout(
            fetched
                .command()
                .args(["models", "fetch", id, "--from", &format!("http://{host}/{folder}")])
                .output()
                .unwrap(),
        );
        stdout(
            imported
                .command()
                .args(["models", "import", id])
                .arg(data(&format!("published/{folder}")))
                .output()
                .unwrap(),
        );
    }
    fetched.restart();
    imported.restart();
    assert_eq!(json(fetched.get("/v1/models")), json(imported.get("/v1/models")));
    let answer = json(fetched.get("/v1/score/composition?formula=KCl&model=synthnn-published"));
    assert!((answer["synthesizability"].as_f64().unwrap() - 0.650_172_7).abs() < 1e-4);
    let id = fetched
        .submit("screening", &json!({"precursors": ["NCCN", TRIALDEHYDE], "model": "scscore"}));
    assert_eq!(fetched.rows(&id, "results").len(), 1);
}

/// The blocks of a page that are fenced as `language`, joined.
fn blocks(page: &str, language: &str) -> String {
    let text = fs::read_to_string(in_repository(page)).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}

#[test]
#[ignore = "needs curl, jq and Python"]
fn the_examples_in_the_docs_run() {
    let service = Service::start();
    let folder = service.folder.path();
    std::os::unix::fs::symlink(in_repository("examples"), folder.join("examples")).unwrap();
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let prelude = format!(
        "set -euo pipefail\ncurl() {{ command curl --fail \"$@\"; }}\nsynthscore() {{ {} --data-dir own \"$@\"; }}\n",
        env!("CARGO_BIN_EXE_synthscore")
    );
    for (page, language) in [
        ("README.md", "bash"),
        ("docs/clients.md", "bash"),
        ("docs/clients.md", "python"),
        ("docs/commands.md", "bash"),
    ] {
        let script = blocks(page, language)
            .replace("127.0.0.1:8080", service.url.trim_start_matches("http://"));
        assert!(!script.is_empty(), "{page} has no {language}");
        let (program, script) = if language == "bash" {
            ("bash", prelude.clone() + &script)
        } else {
            (python.as_str(), script)
        };
        let printed = stdout(
            Command::new(program)
                .args(["-c", &script])
                .current_dir(folder)
                .env("NO_PROXY", "*")
                .output()
                .unwrap(),
        );
        assert!(
            printed.contains("difficulty") && !printed.contains("about:blank"),
            "{page}: {printed}"
        );
    }
}
