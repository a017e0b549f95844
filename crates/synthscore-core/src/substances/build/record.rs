//! One substance, with what its structure and its first name say of it.

use synthscore_chem::molecule::Molecule;

use super::source::Row;
use crate::substances::{
    file::{flag, has_stereo_marks, stereo_key},
    name::{Name, display, folded, has_descriptor},
};

/// The keys of a standardised structure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Structure {
    /// The neighbour hash and the constitution hash.
    pub skeleton: (u32, u32),
    pub stereo: u32,
}

pub struct Record {
    pub row: Row,
    /// The name that it goes by.
    pub title: Option<String>,
    pub flags: u8,
    /// `None` for what cannot be scored, such as a mixture.
    pub structure: Option<Structure>,
    /// Whether standardising leaves it as it is: it is no salt, solvate or ion of something.
    pub is_free: bool,
    /// From `Molecule::configuration`.
    pub configuration: String,
    pub has_plain_alkenes: bool,
    pub benzene_position: Option<usize>,
}

impl Record {
    pub fn new(mut row: Row) -> Self {
        row.smiles = repaired(&row).unwrap_or(row.smiles);
        let title = row.names.first().map(String::as_str);
        let molecule = Molecule::parse(&row.smiles).ok().filter(|_| !row.is_polymer);
        let molecule = molecule.as_ref();
        let marked = molecule.filter(|molecule| has_stereo_marks(molecule.smiles()));
        let stereo = marked.map_or(0, |molecule| stereo_key(&molecule.canonical()));
        let configuration = marked.map(Molecule::configuration).unwrap_or_default();
        let named = title.map(|title| Name::new(title).stereo).unwrap_or_default();
        let flags = [
            (flag::MARKED, stereo != 0),
            (flag::UNSPECIFIED, molecule.is_some_and(Molecule::has_unspecified_stereo)),
            (flag::RACEMIC, named.racemic),
            (flag::STEREO_NAME, title.is_some_and(|title| has_descriptor(&folded(title)))),
            (flag::POLYMER, row.is_polymer),
            (flag::CONTRADICTED, named.contradicts(&configuration)),
        ];
        let is_changed = |molecule: &Molecule| {
            let mut codes = molecule.warnings().iter().map(|warning| &*warning.code);
            codes.any(|code| code == "desalted" || code == "neutralised")
        };
        Self {
            title: title.map(display),
            flags: flags.iter().filter(|flag| flag.1).map(|flag| flag.0).sum(),
            structure: molecule.map(|molecule| Structure {
                skeleton: (molecule.neighbour_hash() as u32, molecule.constitution_hash() as u32),
                stereo,
            }),
            is_free: molecule.is_some_and(|molecule| !is_changed(molecule)),
            has_plain_alkenes: marked.is_some_and(Molecule::has_plain_alkenes),
            benzene_position: molecule.and_then(Molecule::benzene_position),
            configuration,
            row,
        }
    }

    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Whether the substance is its structure as drawn: no more and no less particular.
    pub fn is_its_structure(&self) -> bool {
        let is_one_enantiomer_of_it = self.has(flag::RACEMIC) && self.row.smiles.contains('@');
        let is_less_particular =
            self.has(flag::STEREO_NAME) && (self.has(flag::UNSPECIFIED) || !self.has(flag::MARKED));
        self.is_free
            && !self.has(flag::CONTRADICTED | flag::ONE_ISOMER)
            && !is_one_enantiomer_of_it
            && !is_less_particular
    }
}

/// The structure that a row's names speak of, where the source misdraws it.
fn repaired(row: &Row) -> Option<String> {
    let names = row.names.join("|").to_lowercase();
    let title = names.split('|').next().unwrap_or_default();
    let is_radical = names.contains("radical")
        || ["yl", "ylene", "ylidene", "ylidyne"].iter().any(|end| title.ends_with(end));
    // Tin is often divalent.
    let is_hydride =
        !row.smiles.contains("[Sn]") || names.contains("hydride") || title.contains("stannane");
    let hydride = (is_hydride && !is_radical).then_some(&row.smiles);
    let amide = || Molecule::with_amides(&row.smiles).filter(|_| !title.contains("imidic"));
    hydride.and_then(|smiles| Molecule::with_hydrides(smiles)).or_else(amide)
}
