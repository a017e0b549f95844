//! Groups of stereocentres that stand for both hands: a racemate, or one enantiomer not known which.

use std::collections::BTreeSet;
use std::ops::Range;

use super::standardise::standardise;
use super::structure::Structure;
use super::{strict, syntax};

/// Each group doubles the isomers. With more, a mixture equals only its own spelling.
const MAX_GROUPS: usize = 6;
/// Each centre costs one reading to find again in the standardised SMILES.
const MAX_CENTRES: usize = 32;

#[derive(Clone, Debug)]
pub struct Group {
    /// Both hands are present (`&`), rather than either one (`o`).
    pub is_mixture: bool,
    /// Counted as the SMILES writes its atoms.
    pub centres: Vec<usize>,
}

/// A SMILES as it was sent, and its groups.
#[derive(Clone, Debug)]
pub struct StereoGroups {
    smiles: String,
    positions: Vec<u16>,
    groups: Vec<Group>,
}

/// The `@` or `@@` of the atom that starts at `position`.
pub fn chirality_mark(smiles: &str, position: u16) -> Option<Range<usize>> {
    let atom = smiles[position.into()..].strip_prefix('[')?.split(']').next()?;
    let (at, mark) = atom.find('@').map(|at| (at, &atom[at + 1..]))?;
    let start = usize::from(position) + 1 + at;
    let is_tetrahedral = !mark.starts_with(['T', 'A', 'S', 'O']);
    is_tetrahedral.then(|| start..start + 1 + usize::from(mark.starts_with('@')))
}

impl StereoGroups {
    /// `None` if no group has a marked centre.
    pub fn new(structure: &Structure, mut groups: Vec<Group>) -> Option<Self> {
        let Structure { smiles, positions, .. } = structure;
        for group in &mut groups {
            group.centres.retain(|&atom| chirality_mark(smiles, positions[atom]).is_some());
        }
        groups.retain(|group| !group.centres.is_empty());
        (!groups.is_empty()).then(|| Self {
            smiles: smiles.clone(),
            positions: positions.clone(),
            groups,
        })
    }

    /// The standardised structure with some centres inverted.
    fn inverted(&self, centres: impl Iterator<Item = usize>) -> Option<Structure> {
        let mut smiles = self.smiles.clone();
        for centre in BTreeSet::from_iter(centres).into_iter().rev() {
            let mark = chirality_mark(&self.smiles, self.positions[centre])?;
            smiles.replace_range(mark.clone(), if mark.len() == 1 { "@@" } else { "@" });
        }
        standardise(Structure::read(&smiles).ok()?, &mut Vec::new()).ok()
    }

    /// For each compound that this may be, the canonical SMILES of the isomers that it holds.
    pub fn isomers(&self) -> Option<BTreeSet<BTreeSet<String>>> {
        if self.groups.len() > MAX_GROUPS {
            return None;
        }
        let has = |choice: usize, group: usize| choice >> group & 1 == 1;
        let groups = self.groups.iter().enumerate();
        let mixed: usize =
            groups.clone().map(|(at, group)| usize::from(group.is_mixture) << at).sum();
        let mut compounds = vec![BTreeSet::new(); 1 << self.groups.len()];
        for choice in 0..compounds.len() {
            let chosen = groups.clone().filter(|&(at, _)| has(choice, at));
            let isomer = self.inverted(chosen.flat_map(|(_, group)| group.centres.clone()))?;
            compounds[choice & !mixed].insert(strict::canonical(&isomer.smiles).ok()?);
        }
        Some(compounds.into_iter().filter(|isomers| !isomers.is_empty()).collect())
    }

    /// `standardised` with these groups, or the SMILES as sent if they cannot be found in it.
    pub fn cx_smiles(&self, standardised: &str) -> String {
        let renumbered = (standardised != self.smiles).then(|| self.renumbered(standardised));
        let Self { smiles, groups, .. } = &renumbered.flatten().unwrap_or_else(|| self.clone());
        let fields = groups.iter().zip(1..).map(|(group, number)| {
            let centres: Vec<_> = group.centres.iter().map(usize::to_string).collect();
            format!("{}{number}:{}", if group.is_mixture { '&' } else { 'o' }, centres.join(","))
        });
        match fields.collect::<Vec<_>>().join(",") {
            block if block.is_empty() => smiles.to_owned(),
            block => format!("{smiles} |{block}|"),
        }
    }

    /// Inverts each centre in turn, and sees which mark changes. That of a counter-ion changes none.
    fn renumbered(&self, standardised: &str) -> Option<Self> {
        if self.groups.iter().map(|group| group.centres.len()).sum::<usize>() > MAX_CENTRES {
            return None;
        }
        let marks = |smiles: &str| -> Option<Vec<_>> {
            let positions = syntax::read(smiles).ok()?.positions.into_iter();
            Some(positions.map(|at| chirality_mark(smiles, at).map(|mark| mark.len())).collect())
        };
        let (own, bare) = (marks(standardised)?, standardised.replace('@', ""));
        let mut groups = self.groups.clone();
        for group in &mut groups {
            for centre in std::mem::take(&mut group.centres) {
                let other = self.inverted([centre].into_iter())?.smiles;
                let theirs = marks(&other).filter(|_| other.replace('@', "") == bare)?;
                group.centres.extend((0..own.len()).find(|&atom| own[atom] != theirs[atom]));
            }
        }
        groups.retain(|group| !group.centres.is_empty());
        let positions = syntax::read(standardised).ok()?.positions;
        let renumbered = Self { smiles: standardised.to_owned(), positions, groups };
        // Where standardising reorders the atoms, the mark that changes may be another centre's.
        (renumbered.isomers()? == self.isomers()?).then_some(renumbered)
    }
}
