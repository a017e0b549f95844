use synthscore_chem::diagnostic::InputCode;

use super::{Identifier, Index, build::build};

/// The CAS number and the warnings that an input gives, or its error's code.
fn outcome(index: &Index, input: &str, by: Option<Identifier>, name: Option<&str>) -> String {
    match index.read(input, by, name) {
        Ok(found) => {
            let codes = found.warnings().map(|warning| warning.code.into_owned());
            let cas = found.cas().unwrap_or("-".into());
            [cas].into_iter().chain(codes).collect::<Vec<_>>().join(" ")
        }
        Err(error) => format!("{:?}", error.code),
    }
}

fn check(by: Option<Identifier>, cases: &[(&str, &str)]) {
    for (input, expected) in cases {
        assert_eq!(outcome(Index::built_in(), input, by, None), *expected, "{input}");
    }
}

#[test]
fn a_name_is_found_however_it_is_typed() {
    check(
        Some(Identifier::Name),
        &[
            (" ASPIRIN ", "50-78-2"),
            ("ethylene diamine", "107-15-3"),
            ("β-Naphthol", "135-19-3"),
            ("1,4-phenylenediamine", "106-50-3"),
            ("n-Heptane", "142-82-5"),
            ("2-aminopropanoic acid", "302-72-7"),
            ("Toluene, anhydrous, 99.8%", "108-88-3"),
            ("THF", "109-99-9"),
            ("1,3,5-Benzenetricarboxaldehyde", "3163-76-6"),
            ("metformin HCl", "1115-70-4 desalted"),
            ("tren trihydrochloride", "4097-89-6 desalted"),
            ("64-17-5", "64-17-5"),
        ],
    );
}

#[test]
fn a_name_with_several_structures_or_none_is_refused() {
    let ambiguous = ["xylene", "butanol", "trichloroethane", "pinene", "divinylbenzene", "TEA"];
    check(Some(Identifier::Name), &ambiguous.map(|name| (name, "AmbiguousName")));
    let unknown =
        ["asprin", "CCO", "einecs 267-371-0", "toluene hydrochloride", "()", "(R)-ethanol"];
    check(Some(Identifier::Name), &unknown.map(|name| (name, "UnknownName")));
}

#[test]
fn a_stereoisomer_is_found_by_its_descriptors_or_said_to_be_missing() {
    check(
        Some(Identifier::Name),
        &[
            ("(1R,2R)-cyclohexane-1,2-diamine", "20439-47-8"),
            ("(S,S)-(+)-1,2-diaminocyclohexane", "21436-03-3"),
            ("cis-1,2-diaminocyclohexane", "1436-59-5"),
            ("trans-1,2-diaminocyclohexane", "1121-22-8 stereo_as_drawn"),
            ("(S)-proline", "147-85-3"),
            ("S-ibuprofen", "51146-56-6"),
            ("(R)-ibuprofen", "- stereo_missing"),
            ("sucrose", "57-50-1 stereo_missing"),
            ("lysine", "56-87-1 stereo_assumed"),
            ("proline", "AmbiguousName"),
            ("(R)-(−)-limonene", "AmbiguousName"),
            ("L-glucose", "UnknownName"),
        ],
    );
}

#[test]
fn a_structure_gets_its_own_name_and_never_a_stereoisomers() {
    check(
        None,
        &[
            ("OC(=O)c1ccccc1OC(C)=O", "50-78-2"),
            ("CN(C)C(=N)NC(=N)N", "657-24-9"),
            ("NCCN.Cl.Cl", "107-15-3 desalted"),
            ("N[C@@H]1CCCC[C@H]1N", "20439-47-8"),
            ("N[C@H]1CCCC[C@@H]1N", "21436-03-3"),
            ("N[C@@H]1CCCC[C@@H]1N", "1436-59-5"),
            ("N[C@@H]1CCCC[C@H]1N |&1:1,6|", "- stereo_as_drawn"),
            ("NC1CCCCC1N", "694-83-7"),
            ("OC(=O)/C=C/C(O)=O", "110-17-8"),
            ("OC(=O)/C=C\\C(O)=O", "110-16-7"),
            ("C[C@H](C)O", "67-63-0"),
            // (R)-Ibuprofen is not the (S) form or the racemate, and this pentitol is not xylitol.
            ("CC(C)Cc1ccc([C@@H](C)C(=O)O)cc1", "-"),
            ("OCC(O)C(O)C(O)CO", "-"),
            // The source draws these as a radical and as an imidic acid.
            ("CC[SiH](CC)CC", "617-86-7"),
            ("NC(=O)c1cc(Cl)ccc1F", "261762-57-6"),
        ],
    );
}

#[test]
fn a_smiles_stays_strict_and_its_error_points_at_the_right_field() {
    for (input, field) in [("aspirin", "`name`"), ("50-78-2", "`cas`")] {
        let error = Index::built_in().read(input, None, None).err().unwrap();
        assert!(error.code == InputCode::InvalidSmiles && error.detail.ends_with(field), "{error}");
    }
}

#[test]
fn any_input_is_a_smiles_then_a_number_then_a_name() {
    check(
        Some(Identifier::Any),
        &[
            ("CO", "67-56-1"),
            ("NBS", "- read_as_smiles not_organic"),
            ("CCO my bottle", "64-17-5 text_ignored"),
            ("64-17-5", "64-17-5"),
            ("64-17-6", "UnknownName"),
            ("N methylaniline", "100-61-8"),
            ("asprin", "UnknownName"),
            ("xylene", "AmbiguousName"),
            ("C1CC[Na+", "InvalidSmiles"),
            (" ", "EmptyInput"),
        ],
    );
}

#[test]
fn a_name_stands_in_for_a_missing_number_and_checks_a_known_one() {
    for (cas, name, expected) in [
        ("", "ethanol", "64-17-5"),
        ("64-17-6", "ethanol", "64-17-5 cas_ignored"),
        ("64-17-5", "bottle 7", "64-17-5"),
        ("64-17-5", "methanol", "64-17-5 name_mismatch"),
        ("1330-20-7", "xylene", "AmbiguousName"),
        ("", " ", "EmptyInput"),
    ] {
        let found = outcome(Index::built_in(), cas, Some(Identifier::Cas), Some(name));
        assert_eq!(found, expected, "{cas} {name}");
    }
}

#[test]
fn a_table_becomes_an_index_by_the_rules() {
    let table = "cas,smiles,listed,names\n\
        95-47-6,Cc1ccccc1C,1,o-xylene|xylene|nsc 60920\n\
        106-42-3,Cc1ccc(C)cc1,0,p-xylene\n\
        1115-70-4,CN(C)C(=N)NC(=N)N.Cl,1,metformin hydrochloride|metformin\n\
        9003-53-6,C=Cc1ccccc1,1,\"styrene, homopolymer\"\n";
    let file = build(table.as_bytes()).unwrap();
    assert_eq!(file, build(table.as_bytes()).unwrap());
    let index = Index::open(&file).unwrap();
    for (name, expected) in [
        ("1,2-xylene", "95-47-6"),
        ("xylene", "AmbiguousName"),
        ("nsc 60920", "UnknownName"),
        ("metformin", "-"),
        ("9003-53-6", "NotACompound"),
    ] {
        assert_eq!(outcome(&index, name, Some(Identifier::Name), None), expected, "{name}");
    }
    let listed = |smiles| index.read(smiles, None, None).unwrap().listed;
    let structures = ["c1cccc(C)c1C", "CN(C)C(=N)N=C(N)N", "Cc1ccc(C)cc1", "C=Cc1ccccc1"];
    assert_eq!(structures.map(listed), [true, true, false, false]);
    assert!(build("cas,smiles,listed,names\n95-47-7,C,1,x\n".as_bytes()).is_err());
}
