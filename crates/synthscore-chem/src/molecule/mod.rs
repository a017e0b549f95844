//! Molecules from SMILES, read as RDKit reads them and standardised.
//!
//! `notation` finds the SMILES in an input, `syntax` reads it, `plain` or else `strict` completes
//! the graph, and `standardise` strips salts and charges. Stereochemistry stays in the text, and
//! is worked out only for the few callers that need it.

mod centres;
mod charges;
mod descriptors;
mod drawing;
mod exchange;
mod extensions;
mod fragment;
mod graph;
mod groups;
mod handedness;
mod isomers;
mod limits;
mod linker;
mod morgan;
mod notation;
mod plain;
mod profile;
mod rings;
mod salt_form;
mod salts;
mod smarts;
mod standardise;
mod strict;
mod structure;
mod syntax;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chematic_chem::SaScoreTable;
use chematic_core::Element;
use chematic_core::atomic_weight::{rdkit_average_atomic_weight, rdkit_isotope_mass};
use smallvec::SmallVec;

pub use self::descriptors::DESCRIPTORS;
use self::graph::{CARBON, CLASS_RADIUS, Graph, HYDROGEN};
pub use self::groups::{Group, GroupKind, Groups};
use self::isomers::StereoGroups;
pub use self::linker::{Linker, Strut};
pub use self::morgan::{DistinctFragment, Environment, Hydrogens};
pub use self::profile::{PROFILE, Profile, Stereocentres};
pub use self::rings::RingComplexity;
pub use self::salt_form::SaltForm;
pub use self::smarts::Smarts;
use crate::diagnostic::{InputError, Warning};

/// One compound, without counter-ions or solvent, and neutral where protons can make it so.
#[derive(Clone, Debug)]
pub struct Molecule {
    smiles: String,
    graph: Graph,
    stereo_groups: Option<Box<StereoGroups>>,
    warnings: Vec<Warning>,
}

impl Molecule {
    pub fn parse(input: &str) -> Result<Self, InputError> {
        let mut warnings = Vec::new();
        let (structure, stereo_groups) = notation::read(input, &mut warnings)?;
        // A position in a rewritten SMILES would mean nothing to the sender.
        let structure = standardise::standardise(structure, &mut warnings)
            .map_err(|error| InputError { position: None, ..error })?;
        warnings.extend(oddities(&structure.graph));
        Ok(Self { smiles: structure.smiles, graph: structure.graph, stereo_groups, warnings })
    }

    /// The input's own SMILES, unless standardising changed it.
    pub fn smiles(&self) -> &str {
        &self.smiles
    }

    /// Whether it is a racemate or the like, of which `smiles` shows one isomer.
    pub fn has_stereo_groups(&self) -> bool {
        self.stereo_groups.is_some()
    }

    /// `smiles`, with a CXSMILES block for its stereo groups if it has any.
    pub fn cx_smiles(&self) -> Cow<'_, str> {
        match &self.stereo_groups {
            Some(groups) => groups.cx_smiles(&self.smiles).into(),
            None => self.smiles().into(),
        }
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub fn groups(&self) -> Groups {
        groups::count(&self.graph)
    }

    /// Those groups one by one, in the order of the SMILES.
    pub fn reactive_groups(&self) -> impl Iterator<Item = Group> {
        groups::reactive(&self.graph)
    }

    /// Cheap, and equal for every spelling. Stereoisomers share it; other structures rarely do.
    pub fn graph_hash(&self) -> u64 {
        self.graph.hash()
    }

    /// Cheap, and equal for every spelling. It tells most stereoisomers apart.
    pub fn stereo_hash(&self) -> u64 {
        if let Some(groups) = &self.stereo_groups {
            // Either hand of a racemate may be the one drawn.
            let first = groups.isomers().into_iter().flatten().flatten().next();
            return first.and_then(|first| Self::parse(&first).ok()).map_or(0, |m| m.stereo_hash());
        }
        let respelled = || {
            let own = structure::Structure::read(&self.smiles).ok()?.respelled().ok()?;
            handedness::hash(&own.smiles, &own.graph)
        };
        handedness::hash(&self.smiles, &self.graph).or_else(respelled).unwrap_or(0)
    }

    /// RDKit's canonical SMILES. It costs many times what scoring does.
    pub fn canonical(&self) -> String {
        strict::canonical(&self.smiles).unwrap_or_else(|_| self.smiles.clone())
    }

    /// Equal just for the same substance: `canonical`, or the isomers that its stereo groups allow.
    pub fn identity(&self) -> String {
        let Some(groups) = &self.stereo_groups else { return self.canonical() };
        let Some(compounds) = groups.isomers() else { return self.cx_smiles().into_owned() };
        let mixtures = compounds.into_iter().map(|isomers| Vec::from_iter(isomers).join(" and "));
        mixtures.collect::<Vec<_>>().join(" or ")
    }

    /// In Hill order, hydrogens included.
    pub fn element_counts(&self) -> Vec<(&'static str, u32)> {
        let mut counts: Vec<(&str, u32)> = Vec::new();
        for isotopes in self.nuclides().chunk_by(|a, b| a.0.0 == b.0.0) {
            let count = isotopes.iter().map(|isotope| isotope.1).sum();
            counts.push((strict::symbol(isotopes[0].0.0), count));
        }
        counts.sort_unstable();
        if counts.iter().any(|&(symbol, _)| symbol == "C") {
            counts.sort_by_key(|&(symbol, _)| (symbol != "C", symbol != "H"));
        }
        counts
    }

    /// The average molar mass in g/mol; labelled atoms weigh what their isotope does.
    pub fn mass(&self) -> f64 {
        let mass = |((element, isotope), count)| {
            let element = Element::from_atomic_number(element)?;
            let each = match isotope {
                0 => rdkit_average_atomic_weight(element),
                _ => rdkit_isotope_mass(element, isotope),
            };
            Some(each * f64::from(count))
        };
        self.nuclides().into_iter().filter_map(mass).sum()
    }

    /// Atoms by element and isotope, in an order that no spelling changes.
    fn nuclides(&self) -> SmallVec<[((u8, u16), u32); 8]> {
        let atoms = &self.graph.atoms;
        let mut counts = SmallVec::<[((u8, u16), u32); 8]>::new();
        counts.push(((HYDROGEN, 0), atoms.iter().map(|atom| u32::from(atom.hydrogens)).sum()));
        for nuclide in atoms.iter().map(|atom| (atom.element, atom.isotope)) {
            match counts.iter_mut().find(|entry| entry.0 == nuclide) {
                Some((_, count)) => *count += 1,
                None => counts.push((nuclide, 1)),
            }
        }
        counts.retain(|entry| entry.1 > 0);
        counts.sort_unstable();
        counts
    }

    /// The first of `patterns` that RDKit's `HasSubstructMatch` finds. A search that cannot finish
    /// is an error, so that "unknown" never passes for "absent".
    pub fn first_match(&self, patterns: &[Smarts]) -> Result<Option<usize>, InputError> {
        if !patterns.is_empty() {
            let molecule = strict::sanitised(&self.smiles)?;
            for (at, pattern) in patterns.iter().enumerate() {
                if pattern.is_in(&molecule)? {
                    return Ok(Some(at));
                }
            }
        }
        Ok(None)
    }

    /// RDKit's Morgan environments without chirality, in no particular order.
    pub fn environments(&self, radius: u8, hydrogens: Hydrogens) -> Vec<Environment> {
        morgan::environments(&self.graph, radius, hydrogens)
    }

    /// RDKit's Morgan environments to radius 2 with chirality, in no particular order.
    pub fn chiral_environments(&self) -> Vec<Environment> {
        let chiral = self.smiles.contains(['@', '/', '\\']).then_some(self.smiles());
        chiral
            .and_then(strict::chiral_environments)
            .unwrap_or_else(|| self.environments(2, Hydrogens::Implicit))
    }

    /// The atoms of one of this molecule's environments.
    pub fn atoms_of(&self, environment: &Environment) -> Vec<usize> {
        fragment::atoms(&self.graph, environment)
    }

    /// A SMARTS pattern for equal environments of this molecule, which starts at their centre.
    pub fn smarts_of(&self, equal: &[Environment]) -> String {
        let classes = self.graph.atom_classes(CLASS_RADIUS);
        let first = equal.iter().min_by_key(|environment| classes[usize::from(environment.atom)]);
        first.map(|first| fragment::smarts(&self.graph, &classes, first)).unwrap_or_default()
    }

    /// Atoms are numbered from 0 as `smiles` writes them, and as in RDKit plain `[H]` is skipped.
    pub fn atom_count(&self) -> usize {
        self.graph.atoms.len()
    }

    /// Tetrahedral centres, specified or not.
    pub fn stereocentres(&self) -> usize {
        let fast = centres::count(&self.smiles, &self.graph);
        fast.or_else(|| strict::stereocentres(&self.smiles)).unwrap_or_default()
    }

    /// Counts of size, symmetry, rings and groups, from this molecule's radius-2 `environments`.
    pub fn descriptors(&self, environments: &[Environment]) -> [u8; DESCRIPTORS] {
        descriptors::descriptors(&self.graph, environments)
    }

    /// The descriptors and the shape of the skeleton, from the same `environments`.
    pub fn profile(&self, environments: &[Environment]) -> Profile {
        profile::profile(&self.graph, environments)
    }

    /// As `graph_hash`, but equal too where a hydrogen has moved between heteroatoms.
    pub fn tautomer_hash(&self) -> u64 {
        profile::tautomer_hash(&self.graph)
    }

    /// Whether two different atoms carry like groups, as in a diamine, a diol or a dibromide.
    pub fn has_like_ends(&self) -> bool {
        groups::has_like_ends(&self.graph)
    }

    /// Each atom's atomic number.
    pub fn elements(&self) -> impl Iterator<Item = u8> {
        self.graph.atoms.iter().map(|atom| atom.element)
    }

    pub fn ring_complexity(&self) -> RingComplexity {
        rings::complexity(&self.graph)
    }
}

pub fn is_element(symbol: &str) -> bool {
    Element::from_symbol(symbol).is_some()
}

/// SAScore's measure of how common an environment is in PubChem; -4 for one that is not there.
pub fn familiarity(id: u32) -> f64 {
    // Different molecules share most of their fragments, and a search of the table is mostly a wait
    // for memory. So each id's last answer is kept beside it, with 0 for none.
    static RECENT: [AtomicU64; 1 << 15] = [const { AtomicU64::new(0) }; _];
    let slot = &RECENT[graph::mix(id.into()) as usize % RECENT.len()];
    let kept = slot.load(Relaxed);
    if kept != 0 && (kept >> 32) as u32 == id {
        return f32::from_bits(kept as u32).into();
    }
    // The table holds its scores in single precision.
    let score = SaScoreTable::built_in().expect("Cargo.toml asks for the table").score(id) as f32;
    slot.store(u64::from(id) << 32 | u64::from(score.to_bits()), Relaxed);
    score.into()
}

/// What makes a molecule unlike the neutral organic ones that the models know.
fn oddities(graph: &Graph) -> impl Iterator<Item = Warning> {
    let atoms = &graph.atoms;
    let checks = [
        (
            atoms.iter().map(|atom| i32::from(atom.charge)).sum::<i32>() != 0,
            "charged",
            "it has a charge that no proton removes, and was scored as that ion",
        ),
        (
            (0..atoms.len()).any(|atom| graph.is_radical(atom)),
            "radical",
            "it has unpaired electrons; an atom in brackets has only the hydrogens written there",
        ),
        (
            atoms.iter().any(|atom| atom.is_metal())
                || atoms.iter().all(|atom| atom.element != CARBON),
            "not_organic",
            "it has a metal or no carbon, and the models know only organic molecules",
        ),
    ];
    checks.into_iter().filter(|check| check.0).map(|(_, code, detail)| Warning::new(code, detail))
}
