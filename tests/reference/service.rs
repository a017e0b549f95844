//! The service on the papers' own data.

use std::fs;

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
