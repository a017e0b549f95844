//! The fast route from a row to its JSON. serde takes longer over a plain composition's answer than
//! `synthnn` takes to score it, so that one shape is written directly. A test holds the two equal.

use serde::Serialize;

use super::{
    composition::CompositionScore,
    item::Echo,
    scorer::{Score, ScoredRow},
};

impl ScoredRow<'_> {
    /// Adds what `serde_json` writes for the row to a text.
    pub fn write_json(&self, json: &mut Vec<u8>) {
        let Some(Score::Composition(CompositionScore {
            formula,
            composition,
            synthesizability,
            synthesizable,
            known,
            warnings,
            charge_balance: None,
            ehull: None,
            decomposition: None,
            formation_energy: None,
            energy_source: None,
            hosts: None,
            analogues: None,
            embedding: None,
            recipe: None,
        })) = self.score
        else {
            return field(json, "", self);
        };
        let Echo { row, input, id, columns } = &self.echo;
        json.push(b'{');
        if let Some(row) = row {
            field(json, r#""row":"#, row);
            json.push(b',');
        }
        field(json, r#""input":"#, input);
        id.inspect(|id| field(json, r#","id":"#, id));
        columns.inspect(|columns| field(json, r#","columns":"#, columns));
        json.extend_from_slice(br#","formula":""#);
        formula.write(json);
        json.extend_from_slice(br#"","composition":"#);
        composition.write_json(json);
        field(json, r#","synthesizability":"#, synthesizability);
        field(json, r#","synthesizable":"#, synthesizable);
        field(json, r#","known":"#, known);
        field(json, r#","warnings":"#, warnings);
        json.push(b'}');
    }
}

#[inline(always)]
fn field(json: &mut Vec<u8>, key: &str, value: &impl Serialize) {
    json.extend_from_slice(key.as_bytes());
    serde_json::to_writer(json, value).expect("our rows have only string keys");
}

#[test]
fn the_fast_route_writes_what_serde_writes() {
    use super::{
        item::{Item, List},
        registry::Registry,
        scorer::{ScoreOptions, Scorer},
    };
    let cases = include_str!("../../../../tests/cases/formulas.jsonl").lines();
    let cases = cases.map(|line| line.replacen(r#""input""#, r#""id": "a\"b", "formula""#, 1));
    let cases: Vec<_> =
        cases.map(|line| serde_json::value::RawValue::from_string(line).unwrap()).collect();
    let mut items: Vec<_> =
        cases.iter().map(|json| Item::from_json(json, List::Formulas)).collect();
    for (row, item) in items.iter_mut().enumerate().step_by(2) {
        (item.row, item.columns, item.id) = (Some(row as u64), Some(&*cases[row]), None);
    }
    let registry = Registry::load(tempfile::tempdir().unwrap().path()).unwrap();
    for include in [None, Some(vec!["hosts".to_owned()])] {
        let options = ScoreOptions { include, ..ScoreOptions::default() };
        let scorer = Scorer::new(&registry, synthscore_tables::Subject::Formula, &options).unwrap();
        let mut scored = 0;
        scorer.score_rows(&items, |row| {
            let mut json = Vec::new();
            row.write_json(&mut json);
            assert_eq!(String::from_utf8(json).unwrap(), serde_json::to_string(&row).unwrap());
            scored += usize::from(row.score.is_some());
        });
        assert!((50..items.len()).contains(&scored), "{scored}");
    }
}
