//! A screening's predictions and goals, and the listings that take its cages to the bench.

use serde_json::{Value, json};

use crate::support::*;

/// Small cages build in a moment. The two hands of the second diamine make one cage.
fn small_goal(goal: Value) -> Value {
    let amines = ["NCCN", "C[C@H](N)CN", "C[C@@H](N)CN", "NCCCN", "NCC(C)(C)N", "NCC(F)CN"];
    let mut precursors = json!(amines);
    precursors.as_array_mut().unwrap().push(TRIALDEHYDE.into());
    json!({"precursors": precursors, "goal": goal, "cages": {"effort": "fast"}})
}

fn get(service: &Service, id: &str, listing: &str) -> Vec<Value> {
    let page = json(service.get(&format!("/v1/jobs/{id}/{listing}")));
    page["results"].as_array().unwrap().clone()
}

#[test]
fn every_pair_has_a_prediction_but_persistence_only_where_it_was_learnt() {
    let service = Service::start();
    let predicted = |precursors: [&str; 2], pairing| {
        let id =
            service.submit("screening", &json!({"precursors": precursors, "pairing": pairing}));
        let predicted = &service.rows(&id, "results")[0]["predicted"];
        (predicted["persistence"].as_f64(), predicted["cavity_diameter"].as_f64().unwrap())
    };
    let cc3 = predicted(["N[C@@H]1CCCC[C@H]1N", TRIALDEHYDE], "diamine-trialdehyde");
    assert!(cc3.0.unwrap() > 0.5 && (cc3.1 - 5.5).abs() < 1.0, "{cc3:?}");
    let floppy = predicted(["NCCCCCCCCN", TRIALDEHYDE], "diamine-trialdehyde");
    assert!(floppy.0.unwrap() < 0.2, "{floppy:?}");
    let c11 = ["CCc1c(CN)c(CC)c(CN)c(CC)c1CN", "O=Cc1ccc(C=O)cc1"];
    let c11 = predicted(c11, "triamine-dialdehyde");
    assert!(c11.0.is_none() && (5.0..8.5).contains(&c11.1), "{c11:?}");
}

#[test]
fn a_goal_ends_the_same_after_a_kill_and_with_other_workers() {
    let body = small_goal(json!({"count": 5, "min_cavity": 3, "max_builds": 5}));
    let mut service = Service::with(&[("WORKERS", "1")]);
    let id = service.submit("screening", &body);
    eventually(|| {
        let progress = &service.job(&id)["progress"];
        (progress["unit"] == "cages" && progress["done"] != 0).then_some(())
    });
    service.restart();
    let other = Service::with(&[("WORKERS", "3")]);
    let other_id = other.submit("screening", &body);
    let (job, other_job) = (service.succeeded(&id), other.succeeded(&other_id));
    assert_eq!(job["summary"], other_job["summary"]);
    for listing in ["results", "tried", "order"] {
        let rows = json!(service.rows(&id, listing)).to_string().replace(&id, &other_id);
        assert_eq!(rows, json!(other.rows(&other_id, listing)).to_string());
    }

    let (results, tried) = (service.rows(&id, "results"), service.rows(&id, "tried"));
    let is_hit = |row: &&Value| {
        row["cage"]["label"] == "persistent" && row["cage"]["cavity_diameter"].as_f64() >= Some(3.0)
    };
    assert!(results.len() >= 2 && results.iter().all(|row| is_hit(&row)));
    assert_eq!(tried.iter().filter(is_hit).count(), results.len());
    assert!(results.is_sorted_by_key(|row| row["difficulty"].as_f64()));
    let is_chiral = |row: &&Value| row["amine"]["smiles"].as_str().unwrap().contains('@');
    assert_eq!(tried.iter().filter(is_chiral).count(), 1);
    let summary = &job["summary"];
    assert_eq!(json!([summary["built"], summary["met"]]), json!([5, results.len() == 5]));
    for (rank, row) in (1..).zip(&results) {
        let molfile = |path: &str| service.get(path).text().unwrap();
        assert_eq!(row["rank"], rank);
        assert_eq!(
            molfile(&format!("/v1/jobs/{id}/cages/{rank}/structure")),
            molfile(row["cage"]["structure"].as_str().unwrap())
        );
    }
}

#[test]
fn a_goal_stops_once_it_is_met_and_says_when_it_is_not() {
    let service = Service::start();
    let id = service.submit("screening", &small_goal(json!({"count": 1})));
    let (met, tried) = (service.succeeded(&id), service.rows(&id, "tried"));
    let first_hit = tried.iter().position(|row| row["cage"]["label"] == "persistent").unwrap();
    assert_eq!(
        json!([met["summary"]["built"], met["summary"]["met"]]),
        json!([first_hit + 1, true])
    );
    let id = service.submit("screening", &small_goal(json!({"min_cavity": 30, "max_builds": 1})));
    let missed = service.succeeded(&id);
    assert_eq!(json!([missed["summary"]["built"], missed["summary"]["met"]]), json!([1, false]));
    assert_eq!(missed["warnings"][0]["code"], "goal_not_met");
    assert!(["results", "order", "weigh-out"].iter().all(|it| service.rows(&id, it).is_empty()));

    for wrong in [
        json!({"goal": {"count": 0}}),
        json!({"goal": {"min_cavity": 9, "max_cavity": 6}}),
        json!({"goal": {}, "select": {"top_k": 3}}),
        json!({"goal": {}, "control": {}}),
    ] {
        let mut body = wrong;
        body["precursors"] = json!(["NCCN"]);
        problem(service.post("/v1/jobs/screening", &body), 422, "invalid_option");
    }
}

const SHELF: &str = "Bottle,name,CAS,Price\n\
    A1,Ethylenediamine,107-15-3,0.1\n\
    A2,Ethylenediamine dihydrochloride,333-18-6,0.2\n\
    A3,Hexamethylenediamine,124-09-4,0.3\n\
    B1,\"1,3,5-Triformylbenzene\",3163-76-6,35\n";

#[test]
fn the_weigh_out_is_of_the_bottle_on_the_shelf_with_its_base() {
    let service = Service::start();
    let options = json!({"in_stock": ["333-18-6"], "select": {"top_k": 1}});
    let id = accepted(service.upload("screening", "shelf.csv", SHELF, &options));
    service.succeeded(&id);
    let row = &get(&service, &id, "weigh-out?millimoles=0.5")[0];
    let amount = |part: &Value| json!([part["mmol"], part["mg"].as_f64().unwrap().round()]);
    assert_eq!(
        json!([row["amine"]["cas"], amount(&row["amine"]), amount(&row["aldehyde"])]),
        json!(["333-18-6", [3.0, 399.0], [2.0, 324.0]])
    );
    assert_eq!(amount(&row["base"]), json!([6.0, 607.0]));
    let file = service.get(&format!("/v1/jobs/{id}/weigh-out?format=csv")).text().unwrap();
    assert_eq!(csv_rows(&file)[0]["amine_mmol"], "0.6");
    let order = service.get(&format!("/v1/jobs/{id}/order?format=csv")).text().unwrap();
    let amine = &csv_rows(&order)[0];
    assert_eq!(
        ["name", "input_name", "supplied_cas", "Price"].map(|column| &*amine[column]),
        ["ethylenediamine", "Ethylenediamine dihydrochloride", "333-18-6", "0.2"]
    );
    for query in ["millimoles=0", "millimoles=NaN", "format=sdf"] {
        problem(service.get(&format!("/v1/jobs/{id}/weigh-out?{query}")), 422, "invalid_option");
    }
}

#[test]
fn the_order_and_the_weigh_out_follow_the_filter_of_the_results() {
    let service = Service::start();
    let precursors = ["NCCN", "NCCCCCCN", TRIALDEHYDE];
    let id = service
        .submit("screening", &json!({"precursors": precursors, "cages": {"effort": "fast"}}));
    service.succeeded(&id);
    let open = get(&service, &id, "results?label=persistent");
    assert_eq!(open.len(), 1);
    let order = get(&service, &id, "order?label=persistent");
    let order = order.iter().map(|row| json!([row["smiles"], row["pairs"], row["best_rank"]]));
    let rank = &open[0]["rank"];
    assert_eq!(json!(Vec::from_iter(order)), json!([["NCCN", 1, rank], [TRIALDEHYDE, 1, rank]]));
    let weighed = get(&service, &id, "weigh-out?label=persistent");
    assert_eq!(
        json!([weighed.len(), weighed[0]["rank"], weighed[0]["base"]]),
        json!([1, rank, null])
    );
}

#[test]
fn a_cages_job_is_weighed_by_its_topology_and_its_salts() {
    let service = Service::start();
    let pairs = json!([
        {"aldehyde": TRIALDEHYDE, "amine": "NCCCN.Cl.Cl", "topology": "Tri2Di3"},
        {"aldehyde": TRIALDEHYDE, "amine": "CCO"},
    ]);
    let id = service.submit("cages", &json!({"pairs": pairs, "effort": "fast"}));
    let rows = service.rows(&id, "weigh-out");
    let amounts = ["amine", "aldehyde", "base"].map(|part| &rows[0][part]["mmol"]);
    assert_eq!(json!([rows.len(), amounts]), json!([1, [0.3, 0.2, 0.6]]));
}

#[test]
fn with_auto_a_pair_is_named_and_weighed_as_the_cage_that_was_chosen() {
    let service = Service::start();
    let body = json!({
        "precursors": ["NCCN(CCN)CCN", "O=CC=O"],
        "pairing": "triamine-dialdehyde",
        "cages": {"effort": "fast", "topology": "auto"},
    });
    let id = service.submit("screening", &body);
    let (pair, weighed) = (&service.rows(&id, "results")[0], &service.rows(&id, "weigh-out")[0]);
    let cage = &pair["cage"];
    assert_eq!(
        [&pair["cage_formula"], &weighed["cage_formula"], &weighed["topology"]],
        [&cage["formula"], &cage["formula"], &cage["topology"]]
    );
    let row = &csv_rows(&String::from_utf8(service.export(&id, "csv")).unwrap())[0];
    assert_eq!(row["cage_formula"], cage["formula"]);
    assert!(row["cage_alternatives"].contains("Tri6Di9") && !row["cage_cavity_spread"].is_empty());
}

#[test]
fn precursors_with_four_groups_pair_and_are_weighed() {
    let service = Service::start();
    let precursors = ["NCC(CN)(CN)CN", "NCCN", "O=Cc1cccc(C=O)c1"];
    let body = json!({"precursors": precursors, "pairing": "tetraamine-dialdehyde"});
    let rows = service.rows(&service.submit("screening", &body), "weigh-out");
    let amounts = ["amine", "aldehyde"].map(|part| &rows[0][part]["mmol"]);
    assert_eq!(
        json!([rows.len(), rows[0]["topology"], amounts]),
        json!([1, "Tet2Di4", [0.2, 0.4]])
    );
}
