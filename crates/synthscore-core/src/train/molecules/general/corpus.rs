//! The three sources that `mpscore-general` learns from, and the sets that only test it.

use std::path::Path;

use anyhow::Context;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, de::DeserializeOwned};
use synthscore_chem::molecule::{Hydrogens, Molecule, Profile};

use crate::{
    scoring::molecule::{familiarity::Familiarity, general::features},
    train::molecules::{
        data::{self, FOLDS},
        fragments::Inputs,
    },
};

pub struct Entry {
    pub molecule: Molecule,
    pub inputs: Inputs,
    /// Its `tautomer_hash`.
    pub hash: u64,
    pub hard: bool,
    pub fold: u8,
}

impl Entry {
    fn new(molecule: Molecule, hard: bool, fold: u8) -> Self {
        let profile = profile(&molecule);
        let fragments = &profile.fragments;
        let familiarities: Vec<_> = fragments.iter().map(|it| Familiarity::of(it.id)).collect();
        let dense = features::dense(&profile, fragments, &familiarities);
        let inputs = Inputs::new(&dense, fragments.iter().map(|it| (it.id, it.count)));
        Self { hash: molecule.tautomer_hash(), molecule, inputs, hard, fold }
    }
}

fn profile(molecule: &Molecule) -> Profile {
    molecule.profile(&molecule.environments(2, Hydrogens::Implicit))
}

/// A published set of easy and hard molecules: its name, and each one with whether it is hard.
pub type TestSet = (String, Vec<(Molecule, bool)>);

pub struct Corpus {
    /// The chemists' answers.
    pub(super) labels: Vec<Entry>,
    /// Route searches for drug-like molecules (ChEMBL), and for generated ones (GDB).
    pub(super) routes: [Vec<Entry>; 2],
    /// Simple listed substances, as easy, and intricate substances, as hard.
    pub(super) substances: Vec<Entry>,
    pub(super) test_sets: Vec<TestSet>,
}

impl Corpus {
    /// From a folder in the reference layout. The test sets need not be there.
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let (labels, folds) = data::reference(folder)?;
        let entry = |(label, fold): (data::Label, _)| Entry::new(label.molecule, !label.easy, fold);
        let folder = folder.join("molecules");
        Ok(Self {
            labels: labels.into_par_iter().zip(folds).map(entry).collect(),
            routes: routes(&folder.join("routes.csv"))?,
            substances: substances(&folder.join("commerce.csv"))?,
            test_sets: test_sets(&folder.join("accessibility.csv"))?,
        })
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.labels.iter().chain(self.routes.iter().flatten()).chain(&self.substances)
    }
}

fn records<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<T>> {
    let read = || csv::Reader::from_path(path)?.into_deserialize().collect::<Result<_, _>>();
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn routes(path: &Path) -> anyhow::Result<[Vec<Entry>; 2]> {
    #[derive(Deserialize)]
    struct Record {
        smiles: String,
        route_found: u8,
        source: String,
        fold: u8,
    }
    let entry = |Record { smiles, route_found, source, fold }| {
        let entry = Entry::new(Molecule::parse(&smiles).ok()?, route_found == 0, fold % FOLDS);
        Some((entry, source == "gdb"))
    };
    let mut routes = [Vec::new(), Vec::new()];
    let entries: Vec<_> = records(path)?.into_par_iter().filter_map(entry).collect();
    entries.into_iter().for_each(|(entry, generated)| routes[usize::from(generated)].push(entry));
    Ok(routes)
}

fn substances(path: &Path) -> anyhow::Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Record {
        smiles: String,
        listed: u8,
    }
    let entry = |Record { smiles, listed }| {
        // Mixtures and most salts of metals are no one molecule.
        let molecule = Molecule::parse(&smiles).ok()?;
        let (profile, atoms) = (profile(&molecule), molecule.atom_count());
        let (hard, fold) =
            (is_intricate(&profile, atoms), molecule.tautomer_hash() % u64::from(FOLDS));
        let easy = listed == 1 && is_simple(&profile, atoms);
        (easy || hard).then(|| Entry::new(molecule, hard, fold as u8))
    };
    let mut entries: Vec<_> = records(path)?.into_par_iter().filter_map(entry).collect();
    let mut seen = FxHashSet::default();
    entries.retain(|entry| seen.insert(entry.hash));
    Ok(entries)
}

/// Whether a listed substance is a plain one, and no complex natural product.
fn is_simple(profile: &Profile, atoms: usize) -> bool {
    let centres = profile.stereocentres;
    let tangle = centres.in_one_ring_system * profile.fused_rings.saturating_sub(1);
    // The second takes in sugars up to sucrose.
    atoms <= 13
        || atoms <= 23 && profile.fused_rings <= 1 && !profile.macrocycle
        || atoms <= 50 && centres.all <= 3 && tangle < 3
}

/// Whether it has the skeleton of a complex natural product. Route searches pass many of those,
/// because they start from a bought one.
fn is_intricate(profile: &Profile, atoms: usize) -> bool {
    let centres = profile.stereocentres;
    let together = centres.in_one_ring_system;
    atoms >= 17
        && (together >= 3 && together * profile.fused_rings.saturating_sub(1) >= 8
            || together >= 1 && profile.fused_rings >= 5
            || together >= 4 && profile.macrocycle
            || centres.in_rings >= 12)
}

fn test_sets(path: &Path) -> anyhow::Result<Vec<TestSet>> {
    #[derive(Deserialize)]
    struct Record {
        set: String,
        smiles: String,
        hard: u8,
    }
    let mut sets = std::collections::BTreeMap::<_, Vec<_>>::new();
    if path.try_exists()? {
        for Record { set, smiles, hard } in records(path)? {
            let row = Molecule::parse(&smiles).ok().map(|molecule| (molecule, hard == 1));
            sets.entry(set).or_default().extend(row);
        }
    }
    Ok(sets.into_iter().collect())
}
