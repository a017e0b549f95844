//! The rows of the source table and of our additions, without the synonyms that are not names.

use std::{collections::BTreeMap, io::Read};

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;

use crate::substances::{cas::Cas, name::folded};

/// Abbreviations, conventions and cage precursors that the source lacks. A row with a SMILES
/// replaces the source's structure and names; one without adds names to the source's row.
const ADDITIONS: &str = include_str!("additions.csv");

/// The first words of other registries' numbers.
const REGISTRIES: &[&str] =
    &["caswell", "einecs", "epa", "fema", "surecn", "schembl", "chembl", "unii"];

/// PubChem's machine-made prefixes, and those that chemists write.
const PREFIXES: [(&str, &str); 8] = [
    ("oxidanylidene", "oxo"),
    ("azanylidene", "imino"),
    ("oxidanyl", "hydroxy"),
    ("azanyl", "amino"),
    ("fluoranyl", "fluoro"),
    ("chloranyl", "chloro"),
    ("bromanyl", "bromo"),
    ("iodanyl", "iodo"),
];

pub struct Row {
    pub cas: Cas,
    pub smiles: String,
    pub listed: bool,
    /// The first is the one that the substance goes by.
    pub names: Vec<String>,
    /// Names that mean this substance, whatever else has them as a synonym.
    pub conventional: Vec<String>,
    /// Whether the source calls it a polymer or a reaction product.
    pub is_polymer: bool,
}

#[derive(Deserialize)]
struct Line {
    cas: String,
    smiles: String,
    #[serde(default)]
    listed: u8,
    names: String,
}

fn lines(table: impl Read) -> impl Iterator<Item = anyhow::Result<(Cas, Line)>> {
    csv::Reader::from_reader(table).into_deserialize().map(|line| {
        let line: Line = line?;
        let cas = Cas::parse(&line.cas).map_err(|_| anyhow!("{} is no CAS number", line.cas))?;
        ensure!(!line.smiles.contains(char::is_whitespace), "the SMILES of {cas} has a space");
        Ok((cas, line))
    })
}

/// In the order of their CAS numbers.
pub fn read(table: impl Read) -> anyhow::Result<Vec<Row>> {
    let mut rows = BTreeMap::new();
    for line in lines(table) {
        let (cas, Line { smiles, listed, names, .. }) = line?;
        let mut names: Vec<_> = names.split('|').filter(|name| is_name(name)).collect();
        let is_polymer = names.first().is_some_and(|name| names_a_polymer(name));
        names.retain(|name| is_polymer || !names_a_polymer(name));
        // "4-Bromophenylacetate" is no name for the acid, and is a space away from an ester's.
        let is_acid = names.first().is_some_and(|title| title.contains(" acid"));
        names.retain(|name| !is_acid || name.contains(' ') || !name.ends_with("ate"));
        let names = names.into_iter().map(with_usual_prefixes).enumerate();
        let names = names.filter(|(at, name)| *at == 0 || fits_elements(name, &smiles));
        let names = names.map(|(_, name)| name).collect();
        let row = Row { cas, smiles, listed: listed == 1, names, conventional: vec![], is_polymer };
        ensure!(rows.insert(cas, row).is_none(), "{cas} has two rows");
    }
    for line in lines(ADDITIONS.as_bytes()) {
        let (cas, Line { smiles, names, .. }) = line.context("in the additions")?;
        let conventional: Vec<_> = names.split('|').map(str::to_owned).collect();
        if !smiles.is_empty() {
            let (listed, names) =
                (rows.get(&cas).is_some_and(|row| row.listed), conventional.clone());
            rows.insert(cas, Row { cas, smiles, listed, names, conventional, is_polymer: false });
        } else if let Some(row) = rows.get_mut(&cas) {
            row.conventional.extend(conventional);
        }
    }
    Ok(rows.into_values().collect())
}

/// False for catalogue and registry codes, and for abbreviations too short to mean one thing.
fn is_name(name: &str) -> bool {
    let name = folded(name);
    let runs = |test: fn(char) -> bool| name.split(move |next| !test(next)).map(str::len);
    let (word, number) = (runs(char::is_alphabetic).max(), runs(char::is_numeric).max());
    let is_locant = |part: &str| part.len() <= 2 && part.parse::<u8>().is_ok();
    let has_locant = name.rsplit(['-', ',']).skip(1).any(is_locant);
    let is_code = number >= Some(4) && !name.contains(',')
        || number > Some(0) && word < Some(5) && !has_locant;
    name.len() > 3
        && word > Some(2)
        && !is_code
        && !name.ends_with("(parent)")
        && !name.contains(char::is_control)
        && !REGISTRIES.iter().any(|registry| name.starts_with(registry) && number > Some(0))
        && !name.contains([';', '$', '&', '?'])
}

/// `1,2-bis(chloranyl)ethane` as `1,2-dichloroethane`.
fn with_usual_prefixes(name: &str) -> String {
    let mut name = name.to_owned();
    for (machine, usual) in PREFIXES {
        if name.contains(machine) {
            for (complex, simple) in [("bis", "di"), ("tris", "tri"), ("kis", "")] {
                name = name.replace(&format!("{complex}({machine})"), &format!("{simple}{usual}"));
            }
            name = name.replace(machine, usual);
        }
    }
    name
}

/// False if the name speaks of an element that the structure lacks. PubChem files the names of
/// many salts under their parents.
fn fits_elements(name: &str, smiles: &str) -> bool {
    let name = name.to_lowercase();
    let is_systematic = name.contains(|letter: char| letter.is_ascii_digit());
    let ions = [("chloride", "Cl"), ("bromide", "Br"), ("sodium", "Na"), ("potassium", "K")];
    let prefixes = [("fluoro", "F"), ("chloro", "Cl"), ("bromo", "Br"), ("iodo", "I")];
    let mut words = ions.iter().chain(prefixes.iter().filter(|_| is_systematic));
    words.all(|(word, symbol)| !name.contains(word) || smiles.contains(symbol))
}

fn names_a_polymer(name: &str) -> bool {
    let name = name.to_lowercase();
    ["poly(", "poly["].iter().any(|start| name.starts_with(start))
        || ["polymer", "telomer with", "reaction product"].iter().any(|word| name.contains(word))
}
