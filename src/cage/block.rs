//! Building blocks: a precursor as one stereoisomer, with its reactive sites and conformers.

use super::field::{ForceField, to_points, to_position};
use super::quench::{Tolerance, quench};
use super::stereo::{Stereo, is_intact};
use super::{CageError, KeepGoing, failed};
use crate::chem::geometry::{Element, Embedder, Graph, Terms, Vec3};
use crate::chem::molecule::Molecule;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Aldehyde,
    /// Aromatic amines react too if `aromatic` is set.
    Amine {
        aromatic: bool,
    },
}

impl Role {
    /// The groups that [`Molecule::groups`] counts, as a bonder and then its anchor.
    fn pattern(self) -> &'static str {
        match self {
            Self::Aldehyde => "[CX3H1]([#6])=O",
            Self::Amine { aromatic: false } => "[NX3H2][CX4;!$(C([NH2])[#7,#8,#16])]",
            Self::Amine { aromatic: true } => "[NX3H2][c,CX4&!$(C([NH2])[#7,#8,#16])]",
        }
    }

    /// The element that a bonder loses to water.
    fn leaving(self) -> Element {
        if self == Self::Aldehyde { Element::O } else { Element::H }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Aldehyde { "aldehyde" } else { "amine" }
    }
}

/// One reactive group.
pub struct Site {
    /// The carbon or nitrogen that forms the imine bond.
    pub bonder: usize,
    /// The carbon that the bonder hangs from.
    pub anchor: usize,
    /// The atoms that leave as water.
    pub leaving: Vec<usize>,
}

pub struct BuildingBlock {
    /// Canonical, with every stereocentre and double bond marked.
    pub smiles: String,
    pub graph: Graph,
    /// In the order of the SMILES.
    pub sites: Vec<Site>,
    /// At least one, lowest in energy first.
    pub conformers: Vec<Vec<Vec3>>,
    pub stereo: Stereo,
    /// Whether it makes no difference which site takes which bond.
    pub is_symmetric: bool,
    /// Whether the input left stereochemistry open that `smiles` settles.
    pub was_open: bool,
}

impl BuildingBlock {
    /// Nothing here depends on the request's seed, so a precursor is always the same isomer.
    pub fn new(molecule: &Molecule, role: Role, keep_going: KeepGoing) -> Result<Self, CageError> {
        // Starting from the canonical SMILES makes every spelling give the same cage.
        let canonical = molecule.canonical();
        let mut embedder = Embedder::new(&canonical)?;
        let mut conformers = conformers(&embedder, keep_going)?;
        let smiles = Molecule::parse(&embedder.isomer(&conformers[0])?)?.canonical();
        let was_open = smiles != canonical;
        if was_open {
            embedder = Embedder::new(&smiles)?;
            conformers = self::conformers(&embedder, keep_going)?;
        }
        let sites = sites(&embedder, role);
        let bonders: Vec<_> = sites.iter().map(|site| site.bonder).collect();
        Ok(Self {
            smiles,
            graph: embedder.graph().clone(),
            sites,
            stereo: stereo(&embedder, &conformers[0]),
            conformers,
            is_symmetric: embedder.are_equivalent(&bonders),
            was_open,
        })
    }
}

fn sites(embedder: &Embedder, role: Role) -> Vec<Site> {
    let (graph, neighbours) = (embedder.graph(), embedder.graph().neighbours());
    let site = |[bonder, anchor]: [usize; 2]| {
        let around = neighbours[bonder].iter().copied();
        let leaving = around.filter(|&atom| graph.atoms[atom].element == role.leaving());
        Site { bonder, anchor, leaving: leaving.collect() }
    };
    embedder.find(role.pattern()).into_iter().map(site).collect()
}

fn stereo(embedder: &Embedder, positions: &[Vec3]) -> Stereo {
    Stereo::of(embedder.graph(), positions, embedder.centres(), &embedder.double_bonds())
}

/// At least one minimised conformer, lowest in energy first.
fn conformers(embedder: &Embedder, keep_going: KeepGoing) -> Result<Vec<Vec<Vec3>>, CageError> {
    let atoms = embedder.graph().atoms.len();
    let mut terms = Terms::new(embedder.graph(), &vec![Vec3::ZERO; atoms])?;
    // Hydrogen bonds between free amines would favour shapes that the cage has no reason to take.
    terms.pairs.iter_mut().for_each(|pair| pair.coulomb = 0.0);
    let mut field = ForceField::new(atoms, &terms);
    // The cost of embedding rises steeply with size.
    let wanted = (40_000 / (atoms * atoms)).clamp(2, 12);
    let mut found = Vec::new();
    for attempt in 0..20 * wanted as u16 {
        keep_going.check()?;
        let Some(positions) = embedder.embed(attempt) else { continue };
        let (stereo, mut points) = (stereo(embedder, &positions), to_points(&positions));
        field.restrain(&stereo);
        let energy = quench(&mut field, &mut points, Tolerance::RANKING, keep_going)?;
        if stereo.holds(&points) && is_intact(&terms.stretches, &points) {
            found.push((energy, points.iter().map(to_position).collect()));
        }
        if found.len() == wanted {
            break;
        }
    }
    if found.is_empty() {
        return Err(failed(
            "no 3D shape was found for it; check that its stereochemistry is possible",
        ));
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(found.into_iter().map(|(_, positions)| positions).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_are_the_groups_that_a_molecule_counts() {
        for smiles in [
            "O=Cc1cc(C=O)cc(C(=O)O)c1",
            "O=CNCC(=O)CC=O",
            "[2H]C(=O)CCOC=O",
            "[2H]N([2H])CCN",
            "NCc1ccc(N)cc1C(N)=O",
            "NC(N)CC(N)CC(O)N",
            "NNCC(N)SCC=CN",
            "Nc1cccc(=O)[nH]1",
            "NS(=O)(=O)CC(N)(CN)C#N",
        ] {
            let groups = Molecule::parse(smiles).unwrap().groups();
            let count = |role| sites(&Embedder::new(smiles).unwrap(), role).len() as u32;
            assert_eq!(count(Role::Aldehyde), groups.aldehydes, "{smiles}");
            assert_eq!(count(Role::Amine { aromatic: false }), groups.amines, "{smiles}");
            let all = groups.amines + groups.aromatic_amines;
            assert_eq!(count(Role::Amine { aromatic: true }), all, "{smiles}");
        }
    }
}
