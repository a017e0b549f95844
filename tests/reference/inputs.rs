//! The formula reader on every formula of the reference data.

use std::collections::HashSet;

use synthscore::chem::formula;

#[test]
#[ignore = "needs the reference data"]
fn every_formula_is_read_and_its_reduced_form_reads_back() {
    for (name, rows) in [
        ("known", 51_365),
        ("doped", 6_224),
        ("theoretical", 125_507),
        ("benchmark", 286_590),
        ("stability", 77_712),
        ("quiz", 100),
    ] {
        let path = crate::data(&format!("compositions/{name}.csv"));
        let mut compositions = Vec::new();
        for record in csv::Reader::from_path(path).unwrap().records() {
            let typed = &record.unwrap()[0];
            let parsed = formula::parse(typed).unwrap_or_else(|error| panic!("{typed}: {error}"));
            let reduced = parsed.composition.reduced();
            let again = formula::parse(&reduced.to_string()).unwrap();
            assert_eq!(again.composition.reduced(), reduced, "{typed}");
            compositions.push(reduced);
        }
        assert_eq!(compositions.len(), rows, "{name}");
        if name == "known" {
            assert_eq!(compositions.iter().collect::<HashSet<_>>().len(), rows);
        }
    }
}
