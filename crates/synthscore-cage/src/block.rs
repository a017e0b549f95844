//! Building blocks: a precursor as one stereoisomer, with its reactive sites and conformers.

use synthscore_chem::geometry::{Element, Embedder, Graph, Terms, Vec3};
use synthscore_chem::molecule::{Group, GroupKind, Molecule};

use super::automorphism::{self, Turn};
use super::error::{CageError, KeepGoing, failed};
use super::field::ForceField;
use super::point::{to_points, to_position};
use super::quench::{Tolerance, quench};
use super::stereo::{Stereo, is_intact};

/// Annealing finds the rest.
const CONFORMERS: usize = 4;
/// Attempts times the square of the atoms. Open centres in bridged rings make most attempts fail.
const EMBEDDING_BUDGET: usize = 800_000;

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
    /// Its place among the groups of the SMILES, from 0.
    pub number: usize,
    /// The carbon or nitrogen that forms the imine bond.
    pub bonder: usize,
    /// The carbon that the bonder hangs from.
    pub anchor: usize,
    /// The atoms that leave as water.
    pub leaving: Vec<usize>,
}

pub struct BuildingBlock {
    pub graph: Graph,
    /// Anticlockwise, seen from the side that faces out of a cage.
    pub sites: Vec<Site>,
    /// The ways in which it can sit on an axis of a cage.
    pub turns: Vec<Turn>,
    /// At least one, lowest in energy first.
    pub conformers: Vec<Vec<Vec3>>,
    pub stereo: Stereo,
    /// Whether it makes no difference which site takes which bond.
    pub is_symmetric: bool,
}

impl BuildingBlock {
    /// `smiles` has all its stereochemistry marked. Nothing here depends on the request's seed.
    pub fn new(smiles: &str, role: Role, keep_going: KeepGoing) -> Result<Self, CageError> {
        let embedder = Embedder::new(smiles)?;
        let mut conformers = conformers(&embedder, CONFORMERS, keep_going)?;
        let (graph, stereo) = (embedder.graph().clone(), stereo(&embedder, &conformers[0]));
        // Others may have two like substituents exchanged, which the restraints would fight.
        let others = conformers.split_off(1).into_iter();
        conformers.extend(others.filter(|conformer| stereo.holds(&to_points(conformer))));
        let mut sites = sites(&Molecule::parse(smiles)?, &graph, role);
        order_anticlockwise(&mut sites, &conformers[0]);
        let bonders: Vec<_> = sites.iter().map(|site| site.bonder).collect();
        Ok(Self {
            turns: automorphism::turns(&graph, &bonders, &stereo, &conformers[0]),
            is_symmetric: embedder.are_equivalent(&bonders),
            graph,
            sites,
            stereo,
            conformers,
        })
    }
}

/// A bowl-shaped block must face inwards, which fixes the order of its sites.
fn order_anticlockwise(sites: &mut [Site], conformer: &[Vec3]) {
    let bonders = |sites: &[Site]| Vec::from_iter(sites.iter().map(|site| conformer[site.bonder]));
    if let [a, b, c, d] = *bonders(sites) {
        // Of the three ways to pair four corners, the diagonals are the longest.
        let pairings = [(1, [a, b, c, d]), (3, [a, d, b, c]), (2, [a, c, b, d])];
        let span = |[a, b, c, d]: [Vec3; 4]| (a - b).length() + (c - d).length();
        let opposite = pairings.into_iter().max_by(|x, y| span(x.1).total_cmp(&span(y.1)));
        sites.swap(2, opposite.map_or(2, |pairing| pairing.0));
    }
    let bonders = bonders(sites);
    if sites.len() > 2 && normal(&bonders).dot(bulge(conformer, &bonders)) < 0.0 {
        sites[1..].reverse();
    }
}

/// Of the polygon with these three or four corners.
pub fn normal(corners: &[Vec3]) -> Vec3 {
    (corners[2] - corners[0]).cross(corners[corners.len() - 1] - corners[1])
}

/// From the middle of a block's bonders to the middle of its atoms.
pub fn bulge(conformer: &[Vec3], bonders: &[Vec3]) -> Vec3 {
    Vec3::mean(conformer.iter().copied()) - Vec3::mean(bonders.iter().copied())
}

/// `graph` has the atoms of `molecule` in the same order, and then its hydrogens.
fn sites(molecule: &Molecule, graph: &Graph, role: Role) -> Vec<Site> {
    let neighbours = graph.neighbours();
    let site = |(number, Group { bonder, anchor, .. })| {
        let around = neighbours[bonder].iter().copied();
        let leaving = around.filter(|&atom| graph.atoms[atom].element == role.leaving());
        Site { number, bonder, anchor, leaving: leaving.collect() }
    };
    molecule
        .reactive_groups()
        .filter(|group| role.takes(group.kind))
        .enumerate()
        .map(site)
        .collect()
}

fn stereo(embedder: &Embedder, positions: &[Vec3]) -> Stereo {
    Stereo::of(embedder.graph(), positions, embedder.centres(), &embedder.double_bonds())
}

/// At least one minimised conformer, lowest in energy first. There are up to `most`, and fewer of
/// a large molecule.
pub fn conformers(
    embedder: &Embedder,
    most: usize,
    keep_going: KeepGoing,
) -> Result<Vec<Vec<Vec3>>, CageError> {
    let atoms = embedder.graph().atoms.len();
    let mut terms = Terms::new(embedder.graph(), &vec![Vec3::ZERO; atoms])?;
    // Hydrogen bonds between free amines would favour shapes that the cage has no reason to take.
    terms.pairs.iter_mut().for_each(|pair| pair.coulomb = 0.0);
    let mut field = ForceField::new(atoms, &terms);
    // The cost of embedding rises steeply with size.
    let wanted = (most * 3_000 / (atoms * atoms)).clamp(2, most);
    let mut found = Vec::new();
    for attempt in 0..(EMBEDDING_BUDGET / (atoms * atoms)).clamp(40, 240) as u16 {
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
