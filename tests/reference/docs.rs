//! The manual: its examples run as they are typed, and its links lead somewhere.

use std::{fs, path::Path, process::Command};

use crate::support::*;

/// The blocks of a page that are fenced as `language`, joined.
fn blocks(page: &str, language: &str) -> String {
    let text = fs::read_to_string(in_repository(page)).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}

/// What a page's `bash` or `python` blocks print, in a folder that holds only `examples`.
fn printed_by(page: &str, language: &str) -> String {
    let service = Service::start();
    let folder = service.folder.path();
    std::os::unix::fs::symlink(in_repository("examples"), folder.join("examples")).unwrap();
    let script =
        blocks(page, language).replace("127.0.0.1:8080", service.url.trim_start_matches("http://"));
    assert!(!script.is_empty(), "{page} has no {language}");
    let (program, script) = if language == "bash" {
        let prelude = format!(
            "set -euo pipefail\ncurl() {{ command curl --fail \"$@\"; }}\nsynthscore() {{ {} --data-dir own \"$@\"; }}\n",
            env!("CARGO_BIN_EXE_synthscore")
        );
        ("bash".into(), prelude + &script)
    } else {
        (std::env::var("PYTHON").unwrap_or("python3".into()), script)
    };
    let mut command = Command::new(program);
    stdout(command.args(["-c", &script]).current_dir(folder).env("NO_PROXY", "*").output().unwrap())
}

#[test]
#[ignore = "needs curl, jq and Python"]
fn the_examples_run() {
    for (page, language) in [
        ("README.md", "bash"),
        ("docs/http.md", "bash"),
        ("docs/http.md", "python"),
        ("docs/commands.md", "bash"),
    ] {
        let printed = printed_by(page, language);
        assert!(
            printed.contains("difficulty") && !printed.contains("about:blank"),
            "{page}: {printed}"
        );
    }
}

/// The notebook's walk-through runs with the Python package's tests.
#[test]
#[ignore = "needs jq"]
fn the_walkthroughs_print_what_they_show() {
    for page in ["docs/walkthroughs/crystals.md", "docs/walkthroughs/cages.md"] {
        assert_eq!(printed_by(page, "bash"), blocks(page, "text"), "{page}");
    }
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let prose = text.split("```").step_by(2).flat_map(str::lines);
    prose
        .filter_map(|line| line.strip_prefix('#'))
        .map(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
        })
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = ["", "docs", "docs/walkthroughs"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(in_repository(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        // A SMILES in backticks can hold `](` too.
        let prose: String = text.split('`').step_by(2).collect();
        for rest in prose.split("](").skip(1).filter(|rest| !rest.starts_with("http")) {
            let link = rest.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            links += 1;
            if !target.exists() || !(anchor.is_empty() || anchors(&target).contains(&anchor.into()))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(links > 100 && broken.is_empty(), "{broken:#?}");
}
