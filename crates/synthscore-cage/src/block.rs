//! Building blocks: a precursor as one stereoisomer, with its reactive sites and conformers.

use synthscore_chem::geometry::{Element, Embedder, Graph, Terms, Vec3};
use synthscore_chem::molecule::{Group, GroupKind, Molecule};

use super::error::{CageError, KeepGoing, failed};
use super::field::ForceField;
use super::point::{to_points, to_position};
use super::quench::{Tolerance, quench};
use super::stereo::{Stereo, is_intact};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Aldehyde,
    /// Aromatic amines react too if `aromatic` is set.
    Amine {
        aromatic: bool,
    },
}

impl Role {
    fn takes(self, kind: GroupKind) -> bool {
        match kind {
            GroupKind::Aldehyde => self == Self::Aldehyde,
            GroupKind::Amine => self != Self::Aldehyde,
            GroupKind::AromaticAmine => self == Self::Amine { aromatic: true },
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
        let sites = sites(&Molecule::parse(&smiles)?, embedder.graph(), role);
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

/// `graph` has the atoms of `molecule` in the same order, and then its hydrogens.
fn sites(molecule: &Molecule, graph: &Graph, role: Role) -> Vec<Site> {
    let neighbours = graph.neighbours();
    let site = |Group { bonder, anchor, .. }| {
        let around = neighbours[bonder].iter().copied();
        let leaving = around.filter(|&atom| graph.atoms[atom].element == role.leaving());
        Site { bonder, anchor, leaving: leaving.collect() }
    };
    molecule.reactive_groups().filter(|group| role.takes(group.kind)).map(site).collect()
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
    fn each_site_loses_its_part_of_a_water() {
        for smiles in [
            "O=Cc1cc(C=O)cc(C(=O)O)c1",
            "O=CNCC(=O)CC=O",
            "[2H]C(=O)CCOC=O",
            "[2H]N([2H])CCN",
            "[H]N([H])Cc1ccc(N)cc1C(N)=O",
            "NC(N)CC(N)CC(O)N",
            "NNCC(N)SCC=CN",
            "Nc1cccc(=O)[nH]1",
            "NS(=O)(=O)CC(N)(CN)C#N",
        ] {
            let (molecule, embedder) =
                (Molecule::parse(smiles).unwrap(), Embedder::new(smiles).unwrap());
            let leaving = |role| -> Vec<_> {
                sites(&molecule, embedder.graph(), role)
                    .iter()
                    .map(|site| site.leaving.len())
                    .collect()
            };
            let groups = molecule.groups();
            assert_eq!(leaving(Role::Aldehyde), vec![1; groups.aldehydes as usize], "{smiles}");
            for (aromatic, more) in [(false, 0), (true, groups.aromatic_amines)] {
                let expected = vec![2; (groups.amines + more) as usize];
                assert_eq!(leaving(Role::Amine { aromatic }), expected, "{smiles}");
            }
        }
    }
}
