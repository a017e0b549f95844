//! Cages through every interface. The smallest topology keeps these quick.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

fn pair(amine: &str) -> Value {
    json!({"aldehyde": TRIALDEHYDE, "amine": amine, "topology": "Tri2Di3"})
}

#[test]
fn a_cages_job_a_command_and_the_pores_endpoint_agree() {
    let service = Service::start();
    let id = service.submit(
        "cages",
        &json!({"pairs": [pair("CCO"), pair("NCCCCN"), "NCCN"], "effort": "fast"}),
    );
    let rows = service.rows(&id, "results");
    assert_eq!(
        json!([rows[0]["error"]["code"], rows[1]["error"], rows[2]["error"]["code"]]),
        json!(["wrong_role", null, "invalid_row"])
    );
    let cage = &rows[1]["cage"];
    assert_eq!(cage["formula"], "C30H36N6");

    for format in ["mol", "sdf", "xyz"] {
        let structure = service
            .get(&format!("{}?format={format}", cage["structure"].as_str().unwrap()))
            .text()
            .unwrap();
        let pores =
            json(service.request(Method::POST, "/v1/pores").body(structure).send().unwrap());
        assert!(
            (pores["max_diameter"].as_f64().unwrap() - cage["max_diameter"].as_f64().unwrap())
                .abs()
                < 0.005,
            "{format}"
        );
    }
    assert_eq!(String::from_utf8(service.export(&id, "sdf")).unwrap().matches("$$$$").count(), 1);
    problem(service.get(&format!("/v1/jobs/{id}/cages/1/structure")), 404, "not_found");
    problem(
        service.request(Method::POST, "/v1/pores").body("no atoms").send().unwrap(),
        422,
        "invalid_structure",
    );

    let file = service.folder.path().join("cage.xyz");
    let path = file.to_str().unwrap();
    let built = csv_rows(&stdout(run(&[
        "cage",
        TRIALDEHYDE,
        "C(N)CCCN",
        "--topology",
        "Tri2Di3",
        "--effort",
        "fast",
        "-o",
        path,
    ])));
    assert_eq!(built[0]["cage_energy"].parse().ok(), cage["energy"].as_f64());
    assert!(fs::read_to_string(&file).unwrap().starts_with("72\n"));
    assert_eq!(
        stdout(run(&["pores", path])),
        stdout(run(&["pores", path, "--server", &service.url]))
    );
}

#[test]
fn auto_compares_the_topologies_of_a_precursor_with_four_groups() {
    let service = Service::start();
    let pair = json!({"aldehyde": "O=CC=O", "amine": "NCC(CN)(CN)CN"});
    let id =
        service.submit("cages", &json!({"pairs": [pair], "effort": "fast", "topology": "auto"}));
    let cage = &service.rows(&id, "results")[0]["cage"];
    let alternatives = cage["alternatives"].as_array().unwrap();
    let mut formulas: Vec<_> = alternatives.iter().map(|other| other["formula"].as_str()).collect();
    formulas.sort_unstable();
    assert_eq!(formulas, [Some("C18H24N8"), Some("C27H36N12")]);
    assert!(alternatives.iter().any(|other| other["topology"] == cage["topology"]));
    assert!(cage["cavity_spread"].as_f64().unwrap() >= 0.0);
}

#[test]
fn a_screening_builds_each_selected_cage_and_sorts_them() {
    let service = Service::start();
    let precursors = [TRIALDEHYDE, "NCCCCN", "NCCCCCN", "NCCOCCN"];
    let body = json!({"precursors": precursors, "control": {"size": 3}, "select": {"top_k": 1}, "cages": {"effort": "fast", "topology": "Tri2Di3"}});
    let id = service.submit("screening", &body);
    let (rows, job) = (service.rows(&id, "results"), service.job(&id));
    let summary = &job["summary"];
    assert_eq!(
        [&summary["cages"], &summary["selections"][0]["cages"], &summary["selections"][1]["cages"]]
            .map(|cages| &cages["built"]),
        [3, 1, 3]
    );

    let cavities = |rows: &[Value]| {
        rows.iter().map(|row| row["cage"]["cavity_diameter"].as_f64().unwrap()).collect::<Vec<_>>()
    };
    let read = |query: String| {
        cavities(
            json(service.get(&format!("/v1/jobs/{id}/results?{query}")))["results"]
                .as_array()
                .unwrap(),
        )
    };
    let mut sorted = cavities(&rows);
    sorted.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(read("sort=-cavity".into()), sorted);
    assert_eq!(read(format!("sort=cavity&min_cavity={}&limit=1", sorted[1])), [sorted[1]]);
    assert_eq!(read("label=collapsed".into()).len(), summary["cages"]["collapsed"]);
}

#[test]
fn cancelling_keeps_the_finished_cages_and_frees_the_worker() {
    let service = Service::with(&[("WORKERS", "1")]);
    let large = json!({"aldehyde": TRIALDEHYDE, "amine": "NCCCCCCCCCCN", "topology": "Tri8Di12"});
    let id =
        service.submit("cages", &json!({"pairs": [pair("C"), large, large], "effort": "paper"}));
    let finished = || json(service.get(&format!("/v1/jobs/{id}/results")));
    assert_eq!(
        eventually(|| Some(finished()).filter(|page| page["results"] != json!([])))["status"],
        "running"
    );
    service.post(&format!("/v1/jobs/{id}/cancel"), &Value::Null);
    service.succeeded(&service.submit("cages", &json!({"pairs": [pair("C")]})));
    assert_eq!(
        (&finished()["status"], finished()["results"].as_array().unwrap().len()),
        (&json!("cancelled"), 1)
    );
}
