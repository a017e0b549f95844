//! Labelled files for training.

use synthscore_chem::diagnostic::InputError;
use synthscore_tables::Subject::{self, Formula, Smiles};
use synthscore_tables::labelled::{self, Labelled};

fn read(subject: Subject, text: &str, column: Option<&str>) -> Result<Labelled, InputError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    labelled::read(file.path(), subject, column)
}

#[test]
fn the_header_or_the_words_give_the_direction() {
    for (subject, text, column) in [
        (Smiles, "smiles,easy,fold\nNCCN,1,0\nNCCO,0,1\n", None),
        (Smiles, "smiles;Is Hard?\nNCCN;no\nNCCO;YES\n", None),
        (Smiles, "smiles,difficulty\nNCCN,0.0\nNCCO,1.0\n", Some("difficulty")),
        (Smiles, "smiles,verdict\nNCCN,Easy\nNCCO,hard\n", None),
        (Smiles, "smiles,y\nNCCN,true\nNCCO,false\n", Some("y")),
        (Smiles, "NCCN easy\nNCCO hard\n", None),
        (Formula, "formula,label\nKCl,1\nKCl2,0\n", None),
        (Formula, "formula,not_made\nKCl,0\nKCl2,1\n", None),
        (Formula, "formula,cannot_be_made\nKCl,0\nKCl2,1\n", None),
        (Formula, "formula,Can't make (1/0)\nKCl,0\nKCl2,1\n", None),
        (Formula, "formula,impossible\nKCl,no\nKCl2,yes\n", Some("impossible")),
        (Formula, "formula,made in Oslo\nKCl,1\nKCl2,0\n", Some("made in Oslo")),
        (Formula, "formula,set\nKCl,Positive\nKCl2,negative\n", None),
        (Formula, "formula,label\nKCl,+1\nKCl2,-1\n", None),
        (Smiles, "smiles,hard to make\nNCCN,neg\nNCCO,pos\n", None),
        (Smiles, "smiles,made,difficulty,raw,easy\nNCCN,1,0.6,,false\nNCCO,0,0.1,,true\n", None),
        (Formula, "formula,status\nKCl,made\nKCl2,not made\n", None),
    ] {
        let examples = read(subject, text, column).expect(text).examples;
        assert_eq!(examples.iter().map(|e| e.good).collect::<Vec<_>>(), [true, false], "{text}");
    }
    let list = read(Formula, "formula,year\nKCl,1990\n", None).unwrap();
    assert!(list.label_column.is_none() && list.examples[0].good);
}

#[test]
fn an_unclear_label_is_never_guessed() {
    for (subject, text, cause) in [
        (Smiles, "smiles,label\nNCCN,1\nNCCO,0\n", "could mean easy or hard"),
        (Smiles, "NCCN,1\nNCCO,0\n", "could mean easy or hard"),
        (Smiles, "smiles,easy,hard\nNCCN,1,1\n", "'easy', 'hard'"),
        (Smiles, "smiles,name\nNCCN,a\n", "no column of labels"),
        (Smiles, "smiles,difficulty\nNCCN,0.3\n", "'0.3' is not a label"),
        (Smiles, "smiles,difficulty\nNCCN,0.3\nNCCO,0.6\nCCO,1\n", "'0.3' is not a label"),
        (Smiles, "smiles,difficulty\nNCCN,1\nNCCO,2\nCCO,3\n", "'2' is not a label"),
        (Smiles, "smiles,set\nNCCN,positive\nNCCO,negative\n", "could mean easy or hard"),
        (Smiles, "smiles,easy to oxidise\nNCCN,1\nNCCO,0\n", "could mean easy or hard"),
        (Smiles, "smiles,easy (0=yes)\nNCCN,1\nNCCO,0\n", "could mean easy or hard"),
        (Smiles, "smiles,difficulty,raw,easy\nNCCN,0.1,,true\n", "a model's answers"),
        (Formula, "formula,electrode\nLiCoO2,positive\nLiC6,negative\n", "could mean made"),
        (Formula, "formula,label\nKCl,1\nKCl2,0\nKCl3,-1\n", "'-1' is not a label"),
        (Formula, "formula,metal\nKCl,0\nNiAl,1\n", "could mean made or failed"),
        (Formula, "formula,outcome\nKCl,worked\nKCl2,no luck\n", "'worked' is not a label"),
    ] {
        let error = read(subject, text, None).expect_err(text);
        assert!(error.detail.contains(cause), "{text}: {error}");
    }
    // Naming the column does not say which way it runs.
    for name in ["not observed", "unstable", "negative", "label (1=hard)"] {
        let error = read(Formula, &format!("formula,{name}\nKCl,0\nKCl2,1\n"), Some(name));
        assert!(error.expect_err(name).detail.contains("could mean"), "{name}");
    }
}

#[test]
fn unreadable_rows_are_reported_by_line() {
    let labelled = read(Smiles, "smiles,easy\nNCCN,1\nNCCO,?\n,1\nCCO,\nCCN,0\n", None).unwrap();
    let lines: Vec<_> = labelled.unreadable.iter().map(|error| &error.detail[..6]).collect();
    assert_eq!(lines, ["line 3", "line 4", "line 5"]);
    let examples: Vec<_> = labelled.examples.iter().map(|e| (&*e.input, e.good, e.line)).collect();
    assert_eq!(examples, [("NCCN", true, 2), ("CCN", false, 6)]);
}
