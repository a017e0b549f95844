//! Cages against RDKit, pywindow, cages that were made, and the labels of the paper's authors.

use std::collections::BTreeMap;
use std::io::Seek;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use synthscore_cage::field::{ForceField, to_points};
use synthscore_cage::{
    Cage, CageError, CageRequest, Effort, FieldKind, Label, Pores, Structure, Topology, build,
    pores,
};
use synthscore_chem::geometry::{Terms, Vec3};

use crate::data;

fn rows<T: DeserializeOwned>(name: &str) -> Vec<T> {
    csv::Reader::from_path(data(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn rdkit<T: DeserializeOwned>(command: &str, request: Value) -> T {
    let python = std::env::var_os("PYTHON").expect("PYTHON must name a Python that has RDKit");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/cages.py");
    let mut input = tempfile::tempfile().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(&input), &request).unwrap();
    input.rewind().unwrap();
    let mut python = Command::new(python);
    let output = python.args([script, command]).stdin(input).stderr(Stdio::inherit()).output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

fn fast(aldehyde: &str, amine: &str, topology: Topology) -> Result<Cage, CageError> {
    let (topology, effort) = (Some(topology.into()), Effort::Fast);
    build(&CageRequest { aldehyde, amine, topology, effort, seed: 0 }, &|| true)
}

#[derive(Deserialize)]
struct Known {
    name: String,
    aldehyde_smiles: String,
    amine_smiles: String,
    topology: Topology,
    pore_diameter: f64,
}

static KNOWN: LazyLock<Vec<(Known, Cage)>> = LazyLock::new(|| {
    let built = rows("cages/known.csv").into_par_iter().map(|row: Known| {
        let cage = fast(&row.aldehyde_smiles, &row.amine_smiles, row.topology);
        let cage = cage.unwrap_or_else(|error| panic!("{}: {error}", row.name));
        (row, cage)
    });
    built.collect()
});

#[test]
#[ignore = "needs the reference data"]
fn energies_agree_with_rdkit_and_gradients_with_finite_differences() {
    const STEP: f32 = 0.004;
    #[derive(Deserialize)]
    struct Case {
        molfile: String,
        kind: FieldKind,
        energy: f64,
    }
    let cages: Vec<_> = KNOWN.iter().map(|(row, cage)| cage.structure.to_mol(&row.name)).collect();
    let request = json!({ "cages": cages, "precursors": data("molecules/precursors.csv") });
    let cases: Vec<Case> = rdkit("energies", request);
    let (mut worst_energy, mut worst_slope) = (0f64, 0f32);
    for case in &cases {
        let structure = Structure::read(case.molfile.as_bytes()).unwrap();
        let terms = Terms::new(structure.graph(), structure.positions()).unwrap();
        let points = to_points(structure.positions());
        let (mut field, mut gradient) = (ForceField::new(points.len(), &terms), points.clone());
        let error = (field.evaluate(&points, &mut gradient) - case.energy).abs();
        assert!(terms.kind == case.kind && error < 0.01, "off by {error}:\n{}", case.molfile);
        worst_energy = worst_energy.max(error);
        for (atom, slope) in gradient.iter().enumerate() {
            let [above, below] = [STEP, -STEP].map(|step| {
                let mut moved = points.clone();
                moved[atom][atom % 3] += step;
                field.energy(&moved)
            });
            let error = (slope[atom % 3] - (above - below) as f32 / (2.0 * STEP)).abs();
            assert!(error < 0.2, "the slope at atom {atom} is off by {error}:\n{}", case.molfile);
            worst_slope = worst_slope.max(error);
        }
    }
    let uff = cases.iter().filter(|case| case.kind == FieldKind::Uff).count();
    println!(
        "{} structures, {uff} in UFF: energies within {worst_energy:.5} kcal/mol, gradients \
         within {worst_slope:.3} kcal/mol/Å",
        cases.len()
    );
    assert!(cases.len() - uff >= 50 && uff > 0);
}

#[test]
#[ignore = "needs the reference data"]
fn known_cages_have_e_imines_and_their_own_stereocentres() {
    let built = KNOWN.iter().map(|(row, cage)| {
        let blocks = row.topology.blocks(3, 2).or(row.topology.blocks(3, 3)).unwrap();
        json!({
            "name": row.name,
            "molfile": cage.structure.to_mol(&row.name),
            "imines": blocks.imines,
            "asked": [row.aldehyde_smiles, row.amine_smiles],
            "reported": [cage.report.isomer.aldehyde, cage.report.isomer.amine],
        })
    });
    assert_eq!(rdkit::<Vec<String>>("stereo", built.collect()), [""; 0]);
}

#[test]
#[ignore = "needs the reference data"]
fn known_cages_have_their_cavities() {
    let (mut all, mut four) = (Vec::new(), Vec::new());
    for (Known { name, pore_diameter, .. }, Cage { report, .. }) in KNOWN.iter() {
        let (cavity, label) = (report.cavity_diameter, report.label);
        println!("{name:<5} {cavity:5.2} Å for {pore_diameter:5.2} Å, {label:?}");
        all.push((cavity - pore_diameter).abs());
        if ["CC2", "CC3", "CC5", "CC10"].contains(&name.as_str()) {
            assert_eq!(label, Label::Persistent, "{name}");
            four.extend(all.last());
        }
    }
    let mean = |errors: &[f64]| errors.iter().sum::<f64>() / errors.len() as f64;
    println!("mean error: {:.2} Å on the four CC cages, {:.2} Å on all", mean(&four), mean(&all));
    assert!(four.len() == 4 && four.iter().all(|&error| error <= 0.3) && mean(&all) < 1.2);
}

#[test]
#[ignore = "needs the reference data"]
fn labels_agree_with_the_authors() {
    #[derive(Deserialize)]
    struct Row {
        aldehyde_smiles: String,
        amine_smiles: String,
        label: Label,
    }
    let rows: Vec<Row> = rows("cages/check.csv");
    let built = rows.par_iter().map(|row| {
        let cage = fast(&row.aldehyde_smiles, &row.amine_smiles, Topology::Tri4Di6);
        (row.label, cage.map(|cage| cage.report.label))
    });
    let (mut right, mut table) = (0, BTreeMap::<_, u32>::new());
    for (theirs, ours) in built.collect::<Vec<_>>() {
        *table.entry(format!("theirs {theirs:?}, ours {ours:?}")).or_default() += 1;
        let agrees = |ours| (ours == Label::Persistent) == (theirs == Label::Persistent);
        right += usize::from(ours.is_ok_and(agrees));
    }
    println!("{right} of {} right: {table:#?}", rows.len());
    assert!(right * 100 >= 70 * rows.len());
}

fn structures() -> Vec<(String, Structure, Pores)> {
    let file = std::fs::read(data("cages/pywindow.json")).unwrap();
    let expected: BTreeMap<String, Pores> = serde_json::from_slice(&file).unwrap();
    let read = |(name, mut expected): (String, Pores)| {
        let file = std::fs::read(data(&format!("cages/structures/{name}.xyz"))).unwrap();
        expected.windows.sort_by(|a, b| b.total_cmp(a));
        (name, Structure::read(&file).unwrap(), expected)
    };
    expected.into_iter().map(read).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn pores_agree_with_pywindow() {
    let structures = structures();
    let (mut same, mut worst) = (0, 0f64);
    for (name, structure, expected) in &structures {
        let found = pores(structure).unwrap();
        worst = worst.max((found.pore_diameter - expected.pore_diameter).abs());
        worst = worst.max((found.max_diameter - expected.max_diameter).abs());
        let near = found.windows.iter().zip(&expected.windows).all(|(a, b)| (a - b).abs() <= 0.1);
        if near && found.windows.len() == expected.windows.len() {
            same += 1;
        } else {
            println!("{name}: windows {:.2?} for {:.2?}", found.windows, expected.windows);
        }
    }
    println!("diameters within {worst:.4} Å; the same windows in {same} of {}", structures.len());
    assert!(worst <= 0.01 && same * 100 >= 85 * structures.len());
}

#[test]
#[ignore = "needs the reference data"]
fn rotating_and_reordering_change_no_label() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let known: Vec<Known> = rows("cages/known.csv");
    let mut changed = Vec::new();
    for (name, structure, _) in structures() {
        let own = known.iter().find(|row| row.name == name).map(|row| row.topology);
        let labels = |structure: &Structure| {
            let pores = pores(structure).unwrap();
            [Topology::default(), own.unwrap_or_default()].map(|topology| pores.label(topology))
        };
        let expected = labels(&structure);
        for _ in 0..20 {
            let mut vector = || Vec3([(); 3].map(|()| random.random_range(-30.0..30.0)));
            let (axes, shift) = (vector().axes(vector()), vector());
            let atoms = structure.graph().atoms.iter().zip(structure.positions());
            let lines = atoms.map(|(atom, position)| {
                let Vec3([x, y, z]) = position.along(axes) + shift;
                format!("{} {x:.3} {y:.3} {z:.3}", atom.element.symbol())
            });
            let mut lines: Vec<_> = lines.collect();
            lines.shuffle(&mut random);
            let file = format!("{}\n\n{}", lines.len(), lines.join("\n"));
            let moved = Structure::read(file.as_bytes()).unwrap();
            changed.extend((labels(&moved) != expected).then(|| name.clone()));
        }
    }
    assert_eq!(changed, [""; 0]);
}
