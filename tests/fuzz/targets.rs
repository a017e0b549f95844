//! What must hold for any input. These call below the guard that turns a panic into a row's error.

use std::{
    io::{Cursor, Write},
    sync::LazyLock,
};

use sha2::{Digest, Sha256};
use synthscore_cage::{Structure, pores};
use synthscore_chem::{
    crystal,
    diagnostic::{InputCode, InputError},
    formula,
    molecule::{Molecule, Smarts},
};
use synthscore_core::scoring::{
    composition::{self, CompositionScorer, Include},
    molecule,
    registry::{Model, Registry},
};
use synthscore_tables::{ReadOptions, Row, Subject, TableReader, labelled};

/// Between the parts of an input that stands for several files.
pub const SEPARATOR: u8 = 0x1e;
pub const WORKBOOK_PARTS: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
];
pub const MODEL_HEADER: &[u8] = b"SYNSCORE\x01\0\0\0";
const MAX_BYTES: u64 = 1 << 20;

static MODELS: LazyLock<Registry> = LazyLock::new(|| Registry::load("none".as_ref()).unwrap());

fn refused(error: InputError, input: &str) -> bool {
    assert!(error.position.unwrap_or(0) <= input.chars().count(), "{error:?}");
    false
}

fn score_formula(models: &Registry, id: Option<&str>, input: &str) -> f64 {
    let include = [Include::ChargeBalance, Include::Ehull, Include::Analogues, Include::Embedding];
    let scorer = CompositionScorer {
        planner: None,
        model: models.composition(id).unwrap().1,
        catalogue: models.composition(None).unwrap().1,
        hull: Some(models.hull(None).unwrap().1),
        threshold: 0.5,
        include: &include,
    };
    scorer.score(&[input]).remove(0).unwrap().synthesizability
}

pub fn formula(input: &[u8]) -> bool {
    let input = String::from_utf8_lossy(input);
    let reduced = match formula::parse(&input) {
        Ok(parsed) => parsed.composition.reduced(),
        Err(error) => return refused(error, &input),
    };
    let written = reduced.to_string();
    if written.len() <= formula::MAX_CHARACTERS && written != "AcOH" {
        assert_eq!(formula::parse(&written).unwrap().composition.reduced(), reduced, "{written}");
    }
    assert!((0.0..=1.0).contains(&score_formula(&MODELS, None, &input)));
    true
}

/// A SMILES, and perhaps a SMARTS pattern to find in it.
pub fn smiles(input: &[u8]) -> bool {
    let input = String::from_utf8_lossy(input);
    let (input, pattern) = input.split_once(char::from(SEPARATOR)).unwrap_or((&input, ""));
    let molecule = match Molecule::parse(input) {
        Ok(molecule) => molecule,
        Err(error) => return refused(error, input),
    };
    let again = Molecule::parse(molecule.smiles()).unwrap();
    assert_eq!(again.graph_hash(), molecule.graph_hash(), "{}", molecule.smiles());
    for id in ["mpscore-general", "mpscore-plus", "mpscore", "sascore"] {
        assert!((0.0..=1.0).contains(&MODELS.molecule(Some(id)).unwrap().1.difficulty(&molecule)));
    }
    let explanation = MODELS.molecule(None).unwrap().1.explain(&molecule);
    if let Ok(canonical) = Molecule::parse(&molecule.canonical()) {
        assert_eq!(canonical.smiles(), molecule.canonical(), "cages number their atoms by this");
        let hashes = |one: &Molecule| (one.graph_hash(), one.stereo_hash());
        assert_eq!(hashes(&canonical), hashes(&molecule), "{}", canonical.smiles());
    }
    let _ = (molecule.chiral_environments(), molecule.mass());
    if molecule.svg(&explanation.atom_weights).is_ok() {
        molecule.exchange_groups();
    }
    let _ = Smarts::parse(pattern).and_then(|pattern| molecule.first_match(&[pattern]));
    true
}

fn read_table(bytes: &[u8], subject: Subject) -> Result<(), InputError> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    let limits = labelled::Limits { bytes: MAX_BYTES, rows: 1000 };
    let _ = labelled::read_file(file.try_clone().unwrap(), subject, None, limits);
    let mut reader = TableReader::open(file, &ReadOptions::new(subject, MAX_BYTES))?;
    let mut row = Row::default();
    while reader.read_row(&mut row)? {
        assert_eq!(row.cells.iter().count(), reader.layout().columns.len());
    }
    Ok(())
}

pub fn table(input: &[u8]) -> bool {
    read_table(input, Subject::Formula).is_ok() | read_table(input, Subject::Smiles).is_ok()
}

/// The XML inside a workbook, since no mutation of the archive would pass its checksums.
pub fn workbook(input: &[u8]) -> bool {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, part) in WORKBOOK_PARTS.iter().zip(input.split(|&byte| byte == SEPARATOR)) {
        archive.start_file(*name, stored).unwrap();
        archive.write_all(part).unwrap();
    }
    read_table(archive.finish().unwrap().get_ref(), Subject::Smiles).is_ok()
}

pub fn structure(input: &[u8]) -> bool {
    let Ok(structure) = Structure::read(input) else { return false };
    for written in [structure.to_xyz("title"), structure.to_mol("title")] {
        let again = Structure::read(written.as_bytes()).unwrap();
        assert_eq!(again.positions().len(), structure.positions().len());
    }
    if let Ok(found) = pores(&structure) {
        let diameters = [found.pore_diameter, found.pore_diameter_opt, found.max_diameter];
        assert!(diameters.iter().chain(&found.windows).all(|size| size.is_finite()), "{found:?}");
    }
    true
}

/// A crystal file as the cell of a table, on its own, and in a zip file.
pub fn crystal(input: &[u8]) -> bool {
    let contents = crystal::read_one(&String::from_utf8_lossy(input));
    if let Ok(crystal::Contents { formula, .. }) = &contents
        && let Ok(parsed) = formula::parse(formula)
    {
        assert_eq!(parsed.warnings, [], "{formula}");
    }
    let _ = read_table(input, Subject::Formula);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file("one.cif", stored).unwrap();
    archive.write_all(input).unwrap();
    if let Err(error) = read_table(archive.finish().unwrap().get_ref(), Subject::Formula) {
        assert_eq!(error.code, InputCode::FileTooLarge, "a bad file is only a bad row");
    }
    contents.is_ok()
}

/// The body of a model file, under a checksum that fits it.
pub fn model(body: &[u8]) -> bool {
    serves(&[MODEL_HEADER, &Sha256::digest(body), body].concat())
}

fn serves(file: &[u8]) -> bool {
    let Ok(model) = Model::load(file) else { return false };
    let (id, mut models) = (model.card.id.clone(), MODELS.clone());
    if ["synthnn-plus", "ehull"].iter().any(|needed| needed.eq_ignore_ascii_case(&id)) {
        return false;
    }
    models.put(model.into());
    if let Ok((_, model)) = models.molecule(Some(&id)) {
        let molecule = Molecule::parse("N[C@@H]1CCCC[C@H]1N").unwrap();
        let _ = (model.difficulty(&molecule), model.explain(&molecule));
    } else if let Ok((_, model)) = models.hull(Some(&id)) {
        model.ehull(&[formula::parse("LiFePO4").unwrap().composition.reduced()]);
    } else {
        score_formula(&models, Some(&id), "La0.7Sr0.3MnO3");
    }
    true
}

pub fn matrices(input: &[u8]) -> bool {
    let files: Vec<_> = input.split(|&byte| byte == SEPARATOR).map(Vec::from).collect();
    composition::published::convert(&files).is_ok_and(|file| serves(&file))
}

pub fn pickle(input: &[u8]) -> bool {
    molecule::published::convert(input).is_ok_and(|file| serves(&file))
}
