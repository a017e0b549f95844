//! Screening jobs: roles, merging, selections and shortlists.

use serde_json::{Value, json};

use crate::support::*;

const OTHER_TRIALDEHYDE: &str = "O=Cc1ccc(N(c2ccc(C=O)cc2)c2ccc(C=O)cc2)cc1";

/// Three amines and two aldehydes, with given difficulties.
fn screen(service: &Service, mut options: Value) -> String {
    let precursor =
        |id, smiles, difficulty| json!({"id": id, "smiles": smiles, "difficulty": difficulty});
    options["precursors"] = json!([
        precursor("a", "NCCN", 0.125),
        precursor("b", "NCC(Br)CN", 0.25),
        precursor("c", "NCc1cccc(CN)c1", 0.75),
        precursor("X", TRIALDEHYDE, 0.0),
        precursor("Y", OTHER_TRIALDEHYDE, 0.5),
    ]);
    service.submit("screening", &options)
}

fn pairs(service: &Service, options: Value) -> String {
    let name = |row: &Value| {
        ["amine", "aldehyde"].map(|side| row[side]["ids"][0].as_str().unwrap()).concat()
    };
    service
        .rows(&screen(service, options), "results")
        .iter()
        .map(name)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn selections_and_shortlists_pick_the_expected_pairs() {
    let service = Service::start();
    for (options, expected) in [
        (json!({}), "aX bX aY bY cX cY"),
        (json!({"select": {"top_k": 2}}), "aX bX"),
        (json!({"select": {"top_percent": 34}}), "aX bX aY"),
        (json!({"select": {"max_difficulty": 0.375}}), "aX bX aY bY cX"),
        (json!({"max_per_precursor": 1}), "aX bY"),
        (json!({"max_precursor_difficulty": 0.5}), "aX bX aY bY"),
        (json!({"exclude": {"elements": ["Br"], "smarts": ["c[NX3](c)c"]}}), "aX cX"),
        (json!({"exclude": {"min_mass": 61, "max_mass": 200}}), "bX cX"),
        (
            json!({"in_stock": ["c", "O=Cc1ccc(cc1)N(c1ccc(C=O)cc1)c1ccc(C=O)cc1"], "select": {"top_k": 2}}),
            "cX cY",
        ),
    ] {
        assert_eq!(pairs(&service, options.clone()), expected, "{options}");
    }
}

#[test]
fn a_pair_names_its_cage_and_the_order_lists_each_precursor_once() {
    let service = Service::start();
    let id = screen(&service, json!({"select": {"top_k": 2}}));
    let first = &service.rows(&id, "results")[0];
    assert_eq!(
        json!([first["rank"], first["difficulty"], first["cage_formula"]]),
        json!([1, 0.0625, "C48H48N12"])
    );
    assert!((first["cage_mass"].as_f64().unwrap() - 792.99).abs() < 0.05);
    let order: Vec<_> =
        service.rows(&id, "order").iter().map(|row| json!([row["ids"][0], row["pairs"]])).collect();
    assert_eq!(json!(order), json!([["a", 1], ["X", 2], ["b", 1]]));
}

#[test]
fn equal_structures_merge_and_every_row_is_reported() {
    let service = Service::start();
    let precursors = json!([
        {"smiles": "NCCN", "id": "bottle", "difficulty": 0.5},
        {"smiles": "C(N)CN.Cl.Cl", "id": 2, "difficulty": 0.25},
        "N[C@@H]1CCCC[C@H]1N", "N[C@H]1CCCC[C@@H]1N", "C1CC[C@@H](N)[C@H](N)C1",
        TRIALDEHYDE, "CCO", "NCC(N)C=O", "C1CC", "Nc1ccc(N)cc1",
    ]);
    let id = service.submit("screening", &json!({"precursors": precursors}));
    let report: Vec<_> = service
        .rows(&id, "precursors")
        .iter()
        .map(|row| json!([row["role"], row["duplicate_of"], row["error"]["code"]]))
        .collect();
    let expected = json!([
        ["amine", null, null],
        ["amine", 1, null],
        ["amine", null, null],
        ["amine", null, null],
        ["amine", 3, null],
        ["aldehyde", null, null],
        [null, null, "wrong_role"],
        [null, null, "wrong_role"],
        [null, null, "invalid_smiles"],
        [null, null, "wrong_role"],
    ]);
    assert_eq!(json!(report), expected);
    let summary = &service.job(&id)["summary"];
    assert_eq!(
        ["amines", "aldehydes", "duplicates", "rejected", "pairs", "selected"]
            .map(|name| &summary[name]),
        [3, 1, 2, 4, 3, 3]
    );
    let merged = service
        .rows(&id, "results")
        .into_iter()
        .find(|row| row["amine"]["smiles"] == "NCCN")
        .unwrap();
    assert_eq!(
        (&merged["amine"]["ids"], &merged["amine"]["difficulty"]),
        (&json!(["bottle", 2]), &json!(0.25))
    );
}

#[test]
fn a_pair_shows_only_the_first_of_very_many_ids() {
    let service = Service::start();
    let bottles = (0..6000).map(|row| json!({"smiles": TRIALDEHYDE, "id": row % 5000}));
    let long = json!({"smiles": "NCCN", "id": "x".repeat(3000)});
    let precursors: Vec<_> = bottles.chain([long]).collect();
    let id = service.submit("screening", &json!({"precursors": precursors}));
    let shown = |side: &Value| json!([side["ids"].as_array().unwrap().len(), side["more_ids"]]);
    let pair = &service.rows(&id, "results")[0];
    assert_eq!(
        json!([shown(&pair["amine"]), shown(&pair["aldehyde"])]),
        json!([[0, 1], [100, 4900]])
    );
    let order = service.rows(&id, "order");
    assert_eq!(json!([shown(&order[0]), shown(&order[1])]), json!([[1, null], [5000, null]]));
    assert_eq!(order[1]["ids"], json!((0..5000).collect::<Vec<_>>()));
}

#[test]
fn other_pairings_and_aromatic_amines_are_there_on_request() {
    let service = Service::start();
    let precursors = ["NCCN", "Nc1ccc(N)cc1", "NCCN(CCN)CCN", "O=Cc1ccc(C=O)cc1", TRIALDEHYDE];
    for (mut options, amines, aldehyde) in [
        (json!({"aromatic_amines": true}), &precursors[..2], TRIALDEHYDE),
        (json!({"pairing": "triamine-dialdehyde"}), &precursors[2..3], precursors[3]),
        (json!({"pairing": "triamine-trialdehyde"}), &precursors[2..3], TRIALDEHYDE),
    ] {
        options["precursors"] = json!(precursors);
        let rows = service.rows(&service.submit("screening", &options), "results");
        assert_eq!(rows.len(), amines.len());
        assert!(rows.iter().all(|row| amines.contains(&row["amine"]["smiles"].as_str().unwrap())
            && row["aldehyde"]["smiles"] == aldehyde));
    }
}

#[test]
fn models_are_compared_beside_a_seeded_control() {
    let service = Service::start();
    let precursors = [diamines(300), vec![TRIALDEHYDE.into(), OTHER_TRIALDEHYDE.into()]].concat();
    let run = |mut options: Value| {
        (options["precursors"], options["select"]) = (json!(precursors), json!({"top_k": 50}));
        let id = service.submit("screening", &options);
        (service.rows(&id, "results"), service.job(&id)["summary"].clone())
    };
    let held = |rows: &[Value], name: &str| {
        let rows = rows.iter().filter(|row| {
            row["selected_by"].as_array().is_none_or(|names| names.contains(&json!(name)))
        });
        rows.map(|row| format!("{}{}", row["amine"]["smiles"], row["aldehyde"]["smiles"]))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let options =
        |seed| json!({"model": "mpscore", "compare": ["sascore"], "control": {"seed": seed}});
    let (rows, summary) = run(options(1));
    assert_eq!(held(&rows, "sascore"), held(&run(json!({"model": "sascore"})).0, ""));
    assert_eq!(held(&rows, "control").len(), 50);
    assert_eq!(rows, run(options(1)).0);
    assert_ne!(held(&rows, "control"), held(&run(options(2)).0, "control"));
    let shared = held(&rows, "mpscore").intersection(&held(&rows, "sascore")).count();
    assert_eq!(
        summary["overlaps"][0],
        json!({"selections": ["mpscore", "sascore"], "pairs": shared})
    );
}

#[test]
fn a_selection_past_the_limit_is_refused_or_fails_with_its_cause() {
    let service = Service::with(&[("MAX_SELECTED_PAIRS", "5")]);
    problem(
        service
            .post("/v1/jobs/screening", &json!({"precursors": ["NCCN"], "select": {"top_k": 6}})),
        422,
        "invalid_option",
    );
    let job = service
        .client
        .wait(&screen(&service, json!({"select": {"top_percent": 100}})), |_| ())
        .unwrap();
    assert_eq!(json!([job.status, job.error.unwrap().code]), json!(["failed", "limit_exceeded"]));
}

#[test]
fn the_report_warns_of_a_precursor_outside_the_models_domain() {
    let service = Service::start();
    let stannane = "NCC[Sn](C)(C)CCN";
    let precursors = json!(["NCCN", stannane, {"smiles": stannane, "difficulty": 0.5}]);
    let id = service.submit("screening", &json!({"precursors": precursors}));
    let is_warned = |row: &Value| row["warnings"].to_string().contains("outside_domain");
    let warned: Vec<_> = service.rows(&id, "precursors").iter().map(is_warned).collect();
    assert_eq!(warned, [false, true, false]);
}
