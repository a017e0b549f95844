//! Molecules and their models, against RDKit and the MPScore paper's data.

mod domain;
mod general;

use std::{
    collections::BTreeMap,
    io::{Seek, Write},
    process::Command,
    sync::LazyLock,
};

use indicatif::ProgressBar;
use serde::{Deserialize, de::DeserializeOwned};
use synthscore_chem::molecule::{Hydrogens, Molecule};
use synthscore_core::{
    models,
    scoring::{
        molecule::MoleculeModel,
        registry::{Model, Registry},
    },
    train::{TrainOptions, molecules::Label},
};

#[derive(Deserialize)]
struct Listed {
    smiles: String,
}

#[derive(Deserialize)]
struct Precursor {
    smiles: String,
    sascore: f64,
    scscore: f64,
}

#[derive(Deserialize)]
struct Rdkit {
    radius_4_with_hydrogens: BTreeMap<u32, u32>,
    radius_2: BTreeMap<u32, u32>,
    aldehydes: u32,
    amines: u32,
    spellings: Vec<String>,
}

fn table<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let reader = csv::Reader::from_path(crate::data(name)).unwrap();
    reader.into_deserialize().map(Result::unwrap).collect()
}

fn parsed(smiles: &str) -> Molecule {
    Molecule::parse(smiles).unwrap_or_else(|error| panic!("{smiles}: {error}"))
}

/// The built-in models, and `scscore`.
static MODELS: LazyLock<Registry> = LazyLock::new(|| {
    let published = models::kind("scscore").and_then(|kind| kind.published()).unwrap();
    let file = published.import_folder(&crate::data("published/scscore")).unwrap();
    let mut models = Registry::load("no-models-of-our-own".as_ref()).unwrap();
    models.put(Model::load(&file).unwrap().into());
    models
});

fn model(id: &str) -> &'static MoleculeModel {
    MODELS.molecule(Some(id)).unwrap().1
}

/// The first fold of the chemists' labels.
fn labels() -> Vec<Label> {
    let rows = table::<(String, u8, u8)>("molecules/labels.csv").into_iter();
    let rows = rows.filter(|&(_, _, fold)| fold == 0);
    rows.map(|(smiles, easy, _)| Label { molecule: parsed(&smiles), easy: easy == 1 }).collect()
}

/// The first fold of the route searches for one source's molecules.
fn routes(source: &str) -> Vec<Label> {
    let rows = table::<(String, u8, String, u8)>("molecules/routes.csv").into_iter();
    let label = |(smiles, found, ..): (String, u8, _, _)| {
        Some(Label { molecule: Molecule::parse(&smiles).ok()?, easy: found == 1 })
    };
    rows.filter(|row| row.2 == source && row.3 == 0).filter_map(label).collect()
}

fn share(found: impl Iterator<Item = bool>) -> f64 {
    let found: Vec<_> = found.collect();
    found.iter().filter(|&&found| found).count() as f64 / found.len() as f64
}

fn rdkit(molecules: &[Molecule]) -> Vec<Rdkit> {
    let mut input = tempfile::tempfile().unwrap();
    molecules.iter().for_each(|molecule| writeln!(input, "{}", molecule.smiles()).unwrap());
    input.rewind().unwrap();
    let output = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/rdkit_molecules.py"))
        .stdin(input)
        .output()
        .expect("PYTHON names a Python with RDKit");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let found = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let found: Vec<_> = found.map(Result::unwrap).collect();
    assert_eq!(found.len(), molecules.len());
    found
}

fn counts(molecule: &Molecule, radius: u8, hydrogens: Hydrogens) -> BTreeMap<u32, u32> {
    let mut counts = BTreeMap::new();
    for environment in molecule.environments(radius, hydrogens) {
        *counts.entry(environment.id).or_default() += u32::from(environment.count);
    }
    counts
}

#[test]
#[ignore = "needs the reference data"]
fn fingerprints_and_groups_equal_rdkits_and_no_spelling_changes_a_score() {
    let files = ["molecules/labels.csv", "molecules/precursors.csv"];
    let mut listed: Vec<_> =
        files.into_iter().flat_map(table::<Listed>).map(|row| row.smiles).collect();
    listed.sort();
    listed.dedup();
    let molecules: Vec<_> = listed.iter().map(|smiles| parsed(smiles)).collect();
    let models = ["mpscore-general", "mpscore", "mpscore-plus", "sascore", "scscore"].map(model);
    let scores = |molecule: &Molecule| models.map(|model| model.difficulty(molecule));
    let (mut faults, mut spellings) = (Vec::new(), 0);
    for (molecule, rdkit) in molecules.iter().zip(rdkit(&molecules)) {
        let (smiles, groups) = (molecule.smiles(), molecule.groups());
        if counts(molecule, 4, Hydrogens::Added) != rdkit.radius_4_with_hydrogens
            || counts(molecule, 2, Hydrogens::Implicit) != rdkit.radius_2
        {
            faults.push(format!("fingerprint of {smiles}"));
        }
        if (groups.aldehydes, groups.amines) != (rdkit.aldehydes, rdkit.amines) {
            faults.push(format!("groups of {smiles}"));
        }
        let own = (molecule.graph_hash(), molecule.stereo_hash(), scores(molecule));
        spellings += rdkit.spellings.len();
        for spelling in rdkit.spellings {
            let respelled = parsed(&spelling);
            let other = (respelled.graph_hash(), respelled.stereo_hash(), scores(&respelled));
            if other != own {
                faults.push(format!("{smiles} gives {own:?}, and {spelling} gives {other:?}"));
            }
        }
    }
    println!("{} SMILES and {spellings} other spellings", listed.len());
    assert!(molecules.iter().zip(&listed).all(|(read, listed)| read.smiles() == listed));
    assert!(spellings > 50_000);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

/// The share of precursors whose score is within 1e-3 of their column, where that is `comparable`.
fn agreement(
    model: &MoleculeModel,
    column: fn(&Precursor) -> f64,
    comparable: fn(f64) -> bool,
) -> f64 {
    let (mut compared, mut close) = (0, 0);
    for precursor in table::<Precursor>("molecules/precursors.csv") {
        let raw = model.raw(model.difficulty(&parsed(&precursor.smiles))).unwrap();
        if comparable(raw) {
            compared += 1;
            if (raw - column(&precursor)).abs() <= 1e-3 {
                close += 1;
            } else {
                println!("{}: {raw} for {}", precursor.smiles, column(&precursor));
            }
        }
    }
    println!("{close} of {compared} agree");
    assert!(compared > 7_000);
    f64::from(close) / f64::from(compared)
}

#[test]
#[ignore = "needs the reference data"]
fn sascore_matches_rdkit_up_to_eight() {
    assert!(agreement(model("sascore"), |row| row.sascore, |raw| raw <= 8.0) >= 0.999);
}

#[test]
#[ignore = "needs the reference data"]
fn scscore_matches_its_authors_model() {
    assert!(agreement(model("scscore"), |row| row.scscore, |_| true) >= 0.999);
}

fn figures(id: &str) -> BTreeMap<String, f64> {
    let options = TrainOptions {
        data: crate::data(""),
        id: id.into(),
        seed: 0,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress: ProgressBar::hidden(),
    };
    let evaluate = models::kind(id).and_then(|kind| kind.evaluator()).unwrap();
    let figures = evaluate(&options, MODELS.get(id).unwrap()).unwrap().into_iter();
    let figures = figures.map(|figure| (figure.measure, figure.value)).collect();
    println!("{id}: {figures:#?}");
    figures
}

#[test]
#[ignore = "needs the reference data"]
fn mpscore_reaches_the_papers_figures() {
    let figures = figures("mpscore");
    assert!(figures["average precision"] >= 0.63);
    assert!(figures["precision at recall 0.32"] >= 0.78);
}

#[test]
#[ignore = "needs the reference data"]
fn mpscore_plus_beats_them() {
    let figures = figures("mpscore-plus");
    assert!(figures["average precision"] >= 0.72);
    assert!(figures["recall at precision 0.89"] >= 0.34);
    assert!(figures["calibration error"] <= 0.02);
}
