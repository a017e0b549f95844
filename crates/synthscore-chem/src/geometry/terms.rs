//! The terms of MMFF94 or UFF for one molecule, in forms general enough to hold either.
//!
//! Units are kcal/mol, ångströms and radians. Polynomials list their lowest power first.

use chematic_core::Molecule;
use chematic_ff::rdkit_mmff::RdkitMmffField;
use chematic_ff::rdkit_uff::{RdkitUffField, rdkit_uff_atom_labels, rdkit_uff_bond_rest_length};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Graph, Vec3};
use crate::diagnostic::{InputCode, InputError};

/// One millidyne ångström in kcal/mol.
const MILLIDYNE: f64 = 143.9325;
/// The energy of two unit charges one ångström apart.
const COULOMB: f64 = 332.0716;
/// A distance that leaves out no pair.
const NO_CUTOFF: f64 = 1e9;
/// Setting up UFF lists every smallest ring, and each para-phenylene in a macrocycle doubles them.
const MAX_UFF_RINGS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE")]
pub enum FieldKind {
    Mmff94,
    Uff,
}

/// `k d² (1 + cubic d + 7/12 cubic² d²)`, where `d` is the bond's length less `length`.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub atoms: [usize; 2],
    pub length: f64,
    pub k: f64,
    pub cubic: f64,
}

/// MMFF94's `k t² (1 - 0.4 t) + t (coupling · d)`, where `t` is the angle less `angle` and `d` is
/// the two bonds' lengths less `lengths`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bend {
    pub atoms: [usize; 3],
    pub angle: f64,
    pub k: f64,
    pub lengths: [f64; 2],
    pub coupling: [f64; 2],
}

/// A polynomial in the cosine of an angle.
#[derive(Clone, Copy, Debug)]
pub struct CosineBend {
    pub atoms: [usize; 3],
    pub polynomial: [f64; 5],
}

/// A polynomial in the cosine of a dihedral angle.
#[derive(Clone, Copy, Debug)]
pub struct Torsion {
    pub atoms: [usize; 4],
    pub polynomial: [f64; 7],
}

/// `k χ²` plus a polynomial in `cos χ`, where the second atom is the centre and `χ` is the angle
/// of its bond to the fourth out of the plane of the first three.
#[derive(Clone, Copy, Debug)]
pub struct OutOfPlane {
    pub atoms: [usize; 4],
    pub k: f64,
    pub polynomial: [f64; 3],
}

/// Two atoms at least three bonds apart: a well of `depth` at `distance`, and the electrostatic
/// energy at one ångström. The well's shape is the force field's.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub atoms: [u32; 2],
    pub distance: f32,
    pub depth: f32,
    pub coulomb: f32,
}

#[derive(Clone, Debug)]
pub struct Terms {
    pub kind: FieldKind,
    pub stretches: Vec<Stretch>,
    pub bends: Vec<Bend>,
    pub cosine_bends: Vec<CosineBend>,
    pub torsions: Vec<Torsion>,
    pub out_of_planes: Vec<OutOfPlane>,
    pub pairs: Vec<Pair>,
}

impl Terms {
    /// MMFF94 if it covers the molecule, and otherwise UFF. The positions only tell UFF which
    /// bonds of a five-coordinate atom are axial.
    pub fn new(graph: &Graph, positions: &[Vec3]) -> Result<Self, InputError> {
        let molecule = graph.to_chematic().ok_or_else(|| {
            let detail = "a force field needs distinct single, double or triple bonds";
            InputError::new(InputCode::InvalidStructure, detail)
        })?;
        let positions: Vec<_> = positions.iter().map(|position| position.0).collect();
        if let Some(terms) = Self::mmff94(&molecule, &positions) {
            return Ok(terms);
        }
        if chematic_perception::relevant_cycles(&molecule, MAX_UFF_RINGS).is_err() {
            let detail = format!(
                "MMFF94 does not cover it, and it has over {MAX_UFF_RINGS} distinct smallest \
                 rings, which is too many for UFF"
            );
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        // UFF would silently leave an atom that it cannot type out of every term.
        let labels = rdkit_uff_atom_labels(&molecule);
        let untyped = labels.iter().position(|l| rdkit_uff_bond_rest_length(1.0, l, l).is_none());
        match untyped {
            None => Ok(Self::uff(&molecule, &positions)),
            Some(atom) => {
                let symbol = graph.atoms[atom].element.symbol();
                let detail = format!("neither MMFF94 nor UFF covers {symbol} as it is bonded here");
                Err(InputError::new(InputCode::UnsupportedElement, detail))
            }
        }
    }

    /// The same, less the terms between pairs.
    pub fn bonded(&self) -> Self {
        Self {
            stretches: self.stretches.clone(),
            bends: self.bends.clone(),
            cosine_bends: self.cosine_bends.clone(),
            torsions: self.torsions.clone(),
            out_of_planes: self.out_of_planes.clone(),
            ..Self::empty(self.kind)
        }
    }

    fn empty(kind: FieldKind) -> Self {
        Self {
            kind,
            stretches: Vec::new(),
            bends: Vec::new(),
            cosine_bends: Vec::new(),
            torsions: Vec::new(),
            out_of_planes: Vec::new(),
            pairs: Vec::new(),
        }
    }

    fn mmff94(molecule: &Molecule, positions: &[[f64; 3]]) -> Option<Self> {
        let field = RdkitMmffField::new(molecule, positions, NO_CUTOFF, false).ok()?;
        if field.formal_bond_terms().len() < molecule.bond_count() {
            return None;
        }
        let mut terms = Self::empty(FieldKind::Mmff94);
        for &(i, j, length, k) in field.formal_bond_terms() {
            let k = MILLIDYNE / 2.0 * k;
            terms.stretches.push(Stretch { atoms: [i, j], length, k, cubic: -2.0 });
        }
        let mut bend_at = FxHashMap::default();
        for &(i, j, l, degrees, k, linear) in field.formal_angle_terms() {
            let (atoms, angle, k) = ([i, j, l], degrees.to_radians(), MILLIDYNE * k);
            if linear {
                terms.cosine_bends.push(CosineBend { atoms, polynomial: [k, k, 0.0, 0.0, 0.0] });
            } else {
                bend_at.insert(atoms, terms.bends.len());
                terms.bends.push(Bend { atoms, angle, k: k / 2.0, ..Bend::default() });
            }
        }
        for &(i, j, l, first, second, degrees, k1, k2) in field.formal_stretch_bend_terms() {
            let (atoms, angle) = ([i, j, l], degrees.to_radians());
            let (lengths, coupling) = ([first, second], [MILLIDYNE * k1, MILLIDYNE * k2]);
            let coupled = Bend { atoms, angle, k: 0.0, lengths, coupling };
            match bend_at.get(&atoms) {
                Some(&at) => terms.bends[at] = Bend { k: terms.bends[at].k, ..coupled },
                None => terms.bends.push(coupled),
            }
        }
        for &(i, j, k, l, v1, v2, v3) in field.formal_torsion_terms() {
            let series = [(0, v1 + v2 + v3), (1, v1), (2, -v2), (3, v3)];
            let polynomial = cosine_series(series.map(|(n, v)| (n, v / 2.0)));
            terms.torsions.push(Torsion { atoms: [i, j, k, l], polynomial });
        }
        for &(i, j, m, l, k) in field.formal_oop_terms() {
            let k = MILLIDYNE / 2.0 * k;
            terms.out_of_planes.push(OutOfPlane { atoms: [i, j, m, l], k, polynomial: [0.0; 3] });
        }
        for (i, j, well, charges) in field.formal_nonbonded_terms() {
            let (distance, depth) = well?;
            let scaled = |(product, is_1_4)| if is_1_4 { 0.75 * product } else { product };
            terms.add_pair([i, j], distance, depth, COULOMB * charges.map_or(0.0, scaled));
        }
        Some(terms)
    }

    fn uff(molecule: &Molecule, positions: &[[f64; 3]]) -> Self {
        let mut terms = Self::empty(FieldKind::Uff);
        let field = RdkitUffField::new(molecule, positions, NO_CUTOFF, false);
        for (kind, atoms, parameters) in field.debug_terms() {
            match (kind, &atoms[..], &parameters[..]) {
                ("bond", &[i, j], &[length, k]) => {
                    terms.stretches.push(Stretch { atoms: [i, j], length, k: k / 2.0, cubic: 0.0 });
                }
                ("angle", &[i, j, l], &[angle, k, order]) => {
                    let polynomial = uff_bend(angle, order as usize).map(|c| k * c);
                    terms.cosine_bends.push(CosineBend { atoms: [i, j, l], polynomial });
                }
                ("torsion", &[i, j, k, l], &[barrier, order, phase]) => {
                    let series = [(0, barrier / 2.0), (order as usize, -phase * barrier / 2.0)];
                    let polynomial = cosine_series(series);
                    terms.torsions.push(Torsion { atoms: [i, j, k, l], polynomial });
                }
                ("inversion", &[i, j, m, l], &[k, c0, c1, c2]) => {
                    let polynomial = cosine_series([(0, k * c0), (1, k * c1), (2, k * c2)]);
                    let atoms = [i, j, m, l];
                    terms.out_of_planes.push(OutOfPlane { atoms, k: 0.0, polynomial });
                }
                ("vdw", &[i, j], &[distance, depth]) => {
                    terms.add_pair([i, j], distance, depth, 0.0);
                }
                _ => debug_assert!(false, "unknown UFF term {kind}"),
            }
        }
        terms
    }

    fn add_pair(&mut self, atoms: [usize; 2], distance: f64, depth: f64, coulomb: f64) {
        let [distance, depth, coulomb] = [distance, depth, coulomb].map(|x| x as f32);
        self.pairs.push(Pair { atoms: atoms.map(|atom| atom as u32), distance, depth, coulomb });
    }
}

/// UFF's bend at unit force constant. Order 0 has its minimum at `angle`; the rest are periodic.
fn uff_bend(angle: f64, order: usize) -> [f64; 5] {
    match order {
        0 => {
            let (cos, c2) = (angle.cos(), 0.25 / angle.sin().powi(2).max(1e-8));
            cosine_series([(0, c2 * (2.0 * cos * cos + 1.0)), (1, -4.0 * c2 * cos), (2, c2)])
        }
        1 => cosine_series([(0, 1.0), (1, 1.0)]),
        _ => cosine_series([(0, 1.0), (order, -1.0)]).map(|c| c / (order * order) as f64),
    }
}

/// The sum of `weight cos(n x)` over `(n, weight)`, as a polynomial in `cos x`.
fn cosine_series<const N: usize>(series: impl IntoIterator<Item = (usize, f64)>) -> [f64; N] {
    const CHEBYSHEV: [&[f64]; 7] = [
        &[1.0],
        &[0.0, 1.0],
        &[-1.0, 0.0, 2.0],
        &[0.0, -3.0, 0.0, 4.0],
        &[1.0, 0.0, -8.0, 0.0, 8.0],
        &[0.0, 5.0, 0.0, -20.0, 0.0, 16.0],
        &[-1.0, 0.0, 18.0, 0.0, -48.0, 0.0, 32.0],
    ];
    let mut polynomial = [0.0; N];
    for (n, weight) in series {
        for (sum, coefficient) in polynomial.iter_mut().zip(CHEBYSHEV[n]) {
            *sum += weight * coefficient;
        }
    }
    polynomial
}
