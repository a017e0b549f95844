//! Tables of molecules that have CAS numbers or names, and no structures.

use synthscore_chem::diagnostic::InputCode::{AmbiguousTable, InvalidTable};
use synthscore_tables::Identifier::{self, Cas, Name};
use synthscore_tables::ReadOptions;
use synthscore_tables::Subject::Smiles;

use crate::{assert_refused, options, read_with};

fn any() -> ReadOptions {
    ReadOptions { identifiers: true, ..options(Smiles) }
}

#[track_caller]
fn assert_read(options: &ReadOptions, by: Option<Identifier>, inputs: &str, texts: &[&str]) {
    let found = |text| read_with(text, options).map(|table| (table.layout.by, table.inputs()));
    let wrong = texts
        .iter()
        .map(|text| (text, found(text)))
        .filter(|(_, found)| *found != Ok((by, inputs.into())));
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn a_column_of_cas_numbers_comes_before_one_of_names() {
    assert_read(
        &any(),
        Some(Cas),
        "107-15-3|64-17-5",
        &[
            "107-15-3\n64-17-5\n",
            "CAS number\n107-15-3\n64-17-5\n",
            "107-15-3 1,2-diaminoethane\n64-17-5 ethyl alcohol\n",
            "ethylenediamine,107-15-3,5 g\nethanol,64-17-5,1 L\n",
            "Stockroom 2\n\nChemical Name;CAS-Nr.;Formula;Hazard;Shelf\nen;107-15-3;C2H8N2;C;B2\nEtOH;64-17-5;C2H6O;F;C3\n",
            "Artikel\tRegistry\na\t107-15-3\nb\t64-17-5\n",
            "name,cas,smiles\nen,107-15-3,\nethanol,64-17-5,\n",
            r#"[{"CAS RN": "107-15-3"}, {"CAS RN": "64-17-5"}]"#,
        ],
    );
    let table =
        read_with("Supplier name,Product name,CAS\nAcme,ethanol,\nAcme,,\n,,64-17-5\n", &any())
            .unwrap();
    assert_eq!((table.layout.name, &*table.inputs()), (Some(1), "|!|64-17-5"));
}

#[test]
fn spaces_and_commas_do_not_split_names() {
    assert_read(
        &any(),
        Some(Name),
        "1,2-diaminoethane|benzoic acid|NBS",
        &[
            "1,2-diaminoethane\nbenzoic acid\nNBS\n",
            "Name\n1,2-diaminoethane\nbenzoic acid\nNBS\n",
            "Chemical name\n1,2-diaminoethane\nbenzoic acid\nNBS\n",
            "Name,Chemical name,Grade\nAda,\"1,2-diaminoethane\",Reagent\nBo,benzoic acid,Reagent\nCy,NBS,\n",
            "Compound\tOwner name\n1,2-diaminoethane\tAda\nbenzoic acid\tBo\nNBS\tCy\n",
        ],
    );
    assert_read(&any(), Some(Name), "NBS", &["name\nNBS", "name,g\nNBS,5", r#"{"name": "NBS"}"#]);
    let locants = ["N,N-dimethylaniline\nN,N'-dimethylurea\n"];
    assert_read(&any(), Some(Name), "N,N-dimethylaniline|N,N'-dimethylurea", &locants);
}

#[test]
fn structures_come_first_unless_an_option_says_otherwise() {
    let text = "cas,name,structure,x\n107-15-3,ethylenediamine,NCCN,diaminoethane\n";
    assert_read(
        &any(),
        None,
        "NCCN",
        &[text, "NCCN ethylenediamine", "Compound\nNCCN", "107-15-3,NCCN"],
    );
    let column = |name: &str| ReadOptions { column: Some(name.into()), ..any() };
    assert_read(&column("CAS"), Some(Cas), "107-15-3", &[text]);
    assert_read(&column("2"), Some(Name), "ethylenediamine", &[text]);
    assert_read(&column("x"), Some(Name), "diaminoethane", &[text]);
    assert_read(&ReadOptions { by: Some(Name), ..any() }, Some(Name), "ethylenediamine", &[text]);
    assert_read(&any(), None, "not a structure", &["smiles\nnot a structure\n"]);
}

#[test]
fn a_table_with_no_such_column_or_two_is_refused() {
    assert_refused(
        read_with("owner,room\nAda Byron,12\n", &any()),
        InvalidTable,
        "CAS numbers or names",
    );
    assert_refused(
        read_with("Name,Chemical\nAda Byron,ethanol\n", &any()),
        AmbiguousTable,
        "holds names",
    );
}
