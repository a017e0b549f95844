//! Conformers of one molecule by distance geometry, and the stereoisomer that a conformer shows.

use std::f64::consts::TAU;

use chematic_3d::rdkit_embed::{
    RdkitEmbedExtraOptions, RdkitEmbedOptions, rdkit_embed_molecule_ext,
};
use chematic_core::{AtomIdx, BondIdx, BondOrder, Chirality, STEREO_H_SENTINEL};
use chematic_smiles::{RdkitMolView, RdkitRankParams};

use super::{Graph, Vec3};
use crate::diagnostic::{InputCode, InputError};

/// RDKit's codes, as `RdkitMolView` gives them.
const DOUBLE_BOND: u8 = 2;
const SP2: u8 = 3;
const STEREO_ANY: u8 = 1;

/// Embedding cannot be interrupted, and its time grows as the cube of the atoms. Past this many
/// it leaves out the hydrogens.
const MAX_EMBEDDED_ATOMS: usize = 150;

pub struct Embedder {
    /// As parsed. The other forms keep its atom numbers and append the hydrogens.
    skeleton: chematic_core::Molecule,
    with_hydrogens: chematic_core::Molecule,
    graph: Graph,
    centres: Vec<usize>,
    double_bonds: Vec<DoubleBond>,
}

struct DoubleBond {
    /// The bond's two atoms, between the largest substituent of each.
    atoms: [usize; 4],
    /// Whether the SMILES leaves its geometry open.
    open: bool,
    /// The atoms that turn with its far end, unless it is in a ring.
    far_side: Option<Vec<usize>>,
}

fn unsupported(cause: impl std::fmt::Display) -> InputError {
    InputError::new(InputCode::CageFailed, format!("it cannot be modelled in 3D: {cause}"))
}

impl Embedder {
    pub fn new(smiles: &str) -> Result<Self, InputError> {
        let skeleton = chematic_smiles::parse_rdkit_smiles(smiles).map_err(unsupported)?;
        let with_hydrogens = chematic_chem::add_hydrogens(&skeleton);
        let graph = Graph::from_chematic(&with_hydrogens)
            .ok_or_else(|| unsupported("it has a wildcard or a dative bond"))?;
        let view = chematic_smiles::rdkit_mol_view(&with_hydrogens).map_err(unsupported)?;
        let centres =
            chematic_smiles::rdkit_potential_tetrahedral_indices(&skeleton).map_err(unsupported)?;
        Ok(Self { double_bonds: double_bonds(&view), skeleton, with_hydrogens, graph, centres })
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The atoms that are stereocentres, whether or not the SMILES marks them.
    pub fn centres(&self) -> &[usize] {
        &self.centres
    }

    /// False if the SMILES certainly leaves no stereochemistry open.
    pub fn may_be_open(&self) -> bool {
        let mark = |&centre: &usize| self.skeleton.atom(AtomIdx(centre as u32)).chirality;
        self.centres.iter().map(mark).any(|mark| matches!(mark, Chirality::None))
            || self.double_bonds.iter().any(|bond| bond.open)
    }

    /// A dihedral across each double bond that has a substituent at both ends.
    pub fn double_bonds(&self) -> Vec<[usize; 4]> {
        self.double_bonds.iter().map(|bond| bond.atoms).collect()
    }

    /// Whether a symmetry of the molecule exchanges these heavy atoms.
    pub fn are_equivalent(&self, atoms: &[usize]) -> bool {
        let mut parameters = RdkitRankParams::default();
        parameters.break_ties = false;
        chematic_smiles::rdkit_canonical_rank_atoms(&self.skeleton, &parameters).is_ok_and(
            |ranks| atoms.windows(2).all(|pair| ranks.get(pair[0]) == ranks.get(pair[1])),
        )
    }

    /// One try at a conformer. Open stereocentres fall either way; open double bonds outside
    /// rings are made trans.
    pub fn embed(&self, attempt: u16) -> Option<Vec<Vec3>> {
        let random_seed = 1 + 7_919 * i32::from(attempt);
        let options = RdkitEmbedOptions { random_seed, max_iterations: 1, ..Default::default() };
        let mut extra = RdkitEmbedExtraOptions::default();
        // Each way of starting fails on molecules that the other copes with.
        extra.use_random_coords = attempt % 2 == 1;
        let is_small = self.graph.atoms.len() <= MAX_EMBEDDED_ATOMS;
        let molecule = if is_small { &self.with_hydrogens } else { &self.skeleton };
        let conformer = rdkit_embed_molecule_ext(molecule, &options, &extra).ok()?;
        let mut positions = with_hydrogens(&self.graph, conformer.into_iter().map(Vec3).collect());
        for bond in self.double_bonds.iter().filter(|bond| bond.open) {
            let corners = bond.atoms.map(|atom| positions[atom]);
            if Vec3::dihedral_cosine(corners) > 0.0 {
                let (pivot, axis) = (corners[2], (corners[2] - corners[1]).unit()?);
                for &atom in bond.far_side.iter().flatten() {
                    let offset = positions[atom] - pivot;
                    positions[atom] = pivot + axis * (2.0 * offset.dot(axis)) - offset;
                }
            }
        }
        Some(positions)
    }

    /// The canonical SMILES, with all that the input left open read from a conformer.
    pub fn isomer(&self, positions: &[Vec3]) -> Result<String, InputError> {
        let mut molecule = self.skeleton.clone();
        for &centre in &self.centres {
            let atom = AtomIdx(centre as u32);
            let mut order: Vec<_> = molecule.neighbors(atom).map(|(other, _)| other.0).collect();
            let (Chirality::None, &[a, b, c, ..]) = (molecule.atom(atom).chirality, &order[..])
            else {
                continue;
            };
            let volume = Vec3::volume([atom.0, a, b, c].map(|atom| positions[atom as usize]));
            order.extend((molecule.implicit_hydrogen_count(atom) > 0).then_some(STEREO_H_SENTINEL));
            molecule.set_stereo_neighbor_order(atom, order);
            molecule.set_chirality(atom, Chirality::Clockwise);
            // SMILES reverses the mark of a centre with a lone pair that closes one ring.
            let reversed = molecule.has_smiles_lone_pair_parity(atom)
                && molecule.smiles_ring_closure_count(atom) == 1;
            if (volume > 0.0) != reversed {
                molecule.set_chirality(atom, Chirality::CounterClockwise);
            }
        }
        if self.double_bonds.iter().any(|bond| bond.open) {
            for bond in (0..molecule.bond_count() as u32).map(BondIdx) {
                molecule.clear_bond_direction(bond);
                if matches!(molecule.bond(bond).order, BondOrder::Up | BondOrder::Down) {
                    molecule.set_bond_order(bond, BondOrder::Single);
                }
            }
            let heavy = positions.iter().take(molecule.atom_count());
            let heavy: Vec<_> = heavy.map(|position| position.0.into()).collect();
            chematic_perception::apply_ez_directions_from_3d(&mut molecule, &heavy);
        }
        chematic_smiles::rdkit_canonical_smiles(&molecule).map_err(unsupported)
    }
}

/// Adds rough positions for the atoms of `graph` that follow those already `placed`.
fn with_hydrogens(graph: &Graph, placed: Vec<Vec3>) -> Vec<Vec3> {
    let mut positions = placed.clone();
    positions.resize(graph.atoms.len(), Vec3::ZERO);
    for (&centre, around) in placed.iter().zip(graph.neighbours()) {
        let (heavy, hydrogens): (Vec<_>, Vec<_>) = around.iter().partition(|&&a| a < placed.len());
        let bonds: Vec<_> =
            heavy.iter().filter_map(|&a: &usize| (placed[a] - centre).unit()).collect();
        let axes =
            (-Vec3::mean(bonds.iter().copied())).axes(bonds.first().copied().unwrap_or_default());
        let spread = if hydrogens.len() == 1 && heavy.len() > 1 { 0.0 } else { 0.9 };
        for (index, &hydrogen) in hydrogens.iter().enumerate() {
            let (sin, cos) = (TAU * index as f64 / hydrogens.len() as f64).sin_cos();
            let offset = Vec3([1.1 - spread / 2.0, spread * sin, spread * cos]);
            positions[hydrogen] = centre + offset.spanned_by(axes);
        }
    }
    positions
}

fn double_bonds(view: &RdkitMolView) -> Vec<DoubleBond> {
    let is_planar = |atom: usize| view.atoms[atom].hybridization == SP2;
    let largest_substituent = |atom, across| {
        let substituents = view.neighbors(atom).filter(|&other| other != across);
        substituents.max_by_key(|&other| branch(view, atom, other).len())
    };
    let bonds = view.bonds.iter().filter(|bond| bond.bond_type == DOUBLE_BOND);
    bonds
        .filter(|bond| is_planar(bond.begin) && is_planar(bond.end))
        .filter_map(|bond| {
            let (near, far) = (bond.begin, bond.end);
            let atoms =
                [largest_substituent(near, far)?, near, far, largest_substituent(far, near)?];
            let far_side = branch(view, near, far);
            let in_ring = view.neighbors(near).any(|atom| atom != far && far_side.contains(&atom));
            let (open, far_side) = (bond.stereo <= STEREO_ANY, (!in_ring).then_some(far_side));
            Some(DoubleBond { atoms, open, far_side })
        })
        .collect()
}

/// The atoms that can be reached from `start` without passing through `root`.
fn branch(view: &RdkitMolView, root: usize, start: usize) -> Vec<usize> {
    let mut seen = vec![false; view.num_atoms()];
    (seen[root], seen[start]) = (true, true);
    let (mut atoms, mut next) = (vec![start], 0);
    while let Some(&atom) = atoms.get(next) {
        atoms.extend(
            view.neighbors(atom).filter(|&other| !std::mem::replace(&mut seen[other], true)),
        );
        next += 1;
    }
    atoms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conformer_shows_the_isomer_that_was_embedded() {
        let large = format!("C/C=C\\[C@H](N)C{}C", "C(C)(C)".repeat(16));
        for smiles in
            ["C[C@H](N)O", "C[C@@H](N)O", "C/C=C\\C[S@](C)=O", "N[C@H]1C[C@@H](O)C1", &large]
        {
            let canonical = |smiles: &str| {
                chematic_smiles::rdkit_canonical_smiles(&chematic_smiles::parse(smiles).unwrap())
            };
            let marked = Embedder::new(smiles).unwrap();
            let positions = (0..20).find_map(|attempt| marked.embed(attempt)).unwrap();
            let bare = Embedder::new(&smiles.replace(['@', '/', '\\'], "")).unwrap();
            assert_eq!(
                canonical(&bare.isomer(&positions).unwrap()).unwrap(),
                canonical(smiles).unwrap()
            );
            for bond in &marked.graph.bonds {
                let length = (positions[bond.atoms[0]] - positions[bond.atoms[1]]).length();
                assert!((0.9..2.0).contains(&length), "{smiles}: {bond:?}");
            }
        }
    }
}
