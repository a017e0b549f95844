//! Listing, training, measuring and fetching models.

use std::fs;

use serde_json::json;
use sha2::Digest;

use crate::support::*;

#[test]
fn each_built_in_model_has_a_card_and_its_files_hash() {
    let models = Service::start().client.models().unwrap().models;
    assert_eq!(
        models.iter().filter(|model| model.default).map(|model| &model.card.id).collect::<Vec<_>>(),
        ["synthnn-plus", "mpscore-general", "recipe"]
    );
    for model in models {
        let file = fs::read(in_repository(&format!("models/{}.bin", model.card.id))).unwrap();
        assert_eq!(model.sha256, hex::encode(sha2::Sha256::digest(file)));
        assert!(
            !model.card.credit.is_empty() && !model.card.metrics.is_empty(),
            "{}",
            model.card.id
        );
    }
}

#[test]
fn a_users_model_is_trained_measured_and_served_under_its_id() {
    let mut service = Service::start();
    let [labels, svg] = ["labels.csv", "curves.svg"].map(|name| service.folder.path().join(name));
    let numbered = labelled_molecules(true).replace("easy", "1").replace("hard", "0");
    fs::write(&labels, numbered.replace("label", "ada")).unwrap();
    stdout(
        service
            .command()
            .args(["train", "mpscore", "--id", "lab", "--label-column", "ada", "--data"])
            .arg(&labels)
            .output()
            .unwrap(),
    );
    service.restart();
    let difficulty = |smiles| {
        json(service.post("/v1/score/smiles", &json!({"smiles": smiles, "model": "lab"})))["difficulty"].as_f64()
    };
    assert!(difficulty("CCC(Br)(I)OCCN") < difficulty("CCCOCCN"));

    let output = service
        .command()
        .args(["evaluate", "sascore", "--label-column", "ada", "--data"])
        .arg(&labels)
        .arg("--svg")
        .arg(&svg)
        .output();
    let figures = csv_rows(&stdout(output.unwrap()));
    let precision = |model: &str| {
        let row = figures
            .iter()
            .find(|row| row["model"] == model && row["measure"] == "average precision");
        row.unwrap()["value"].parse::<f64>().unwrap()
    };
    assert!(precision("random guess") == 0.5 && precision("sascore") < 0.5);
    assert!(fs::read_to_string(svg).unwrap().contains("mpscore-plus ("));
}

#[test]
fn a_damaged_model_file_stops_start_up_with_its_name() {
    let folder = tempfile::TempDir::new().unwrap();
    let mut file = fs::read(in_repository("models/synthnn.bin")).unwrap();
    file[5000] ^= 1;
    fs::create_dir(folder.path().join("models")).unwrap();
    fs::write(folder.path().join("models/mine.bin"), file).unwrap();
    let output =
        synthscore(folder.path()).args(["serve", "--listen", "127.0.0.1:0"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && said.contains("mine.bin") && said.contains("damaged"),
        "{said}"
    );
}

#[test]
fn a_download_with_the_wrong_checksum_installs_nothing() {
    let (host, _mirror) = serve_locally(axum::Router::new().fallback(async || "0.5 0.25"));
    let folder = tempfile::TempDir::new().unwrap();
    let output = synthscore(folder.path())
        .args(["models", "fetch", "scscore", "--from", &format!("http://{host}")])
        .output()
        .unwrap();
    assert!(
        !output.status.success() && String::from_utf8(output.stderr).unwrap().contains("checksum")
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
