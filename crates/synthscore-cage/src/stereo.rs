//! The stereochemistry and bonds that a cage must keep, as conditions on its geometry.

use synthscore_chem::geometry::{Atom, Element, Graph, Stretch, Vec3};

use super::point::{Point, to_position};

/// The bonds from the first atom to the other three span a positive volume.
#[derive(Clone, Copy, Debug)]
pub struct Handedness {
    pub atoms: [usize; 4],
    /// The volume under which the centre is restrained, in Å³.
    pub floor: f64,
}

/// The outer atoms are cis (`sign` 1) or trans (`sign` -1) across a double bond.
#[derive(Clone, Copy, Debug)]
pub struct CisTrans {
    pub atoms: [usize; 4],
    pub sign: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Stereo {
    pub centres: Vec<Handedness>,
    pub double_bonds: Vec<CisTrans>,
}

impl Stereo {
    /// Reads the configuration of `double_bonds`, of `centres`, and of every other tetrahedral
    /// atom that joining a cage could make a stereocentre.
    pub fn of(
        graph: &Graph,
        positions: &[Vec3],
        centres: &[usize],
        double_bonds: &[[usize; 4]],
    ) -> Self {
        let mut stereo = Self::default();
        for (centre, around) in graph.neighbours().iter().enumerate() {
            let hydrogens = around.iter().filter(|&&a| graph.atoms[a] == Atom::new(Element::H));
            let triples: &[[usize; 3]] = match around[..] {
                [a, b, c, d] if hydrogens.count() < 2 => {
                    &[[a, b, c], [a, b, d], [a, c, d], [b, c, d]]
                }
                [a, b, c] if centres.contains(&centre) => &[[a, b, c]],
                _ => &[],
            };
            for &[a, b, c] in triples {
                let volume = Vec3::volume([centre, a, b, c].map(|atom| positions[atom]));
                let atoms = if volume > 0.0 { [centre, a, b, c] } else { [centre, b, a, c] };
                // In a small ring three bonds can lie almost in a plane, and so have no hand.
                if volume.abs() > 0.8 {
                    stereo.centres.push(Handedness { atoms, floor: 0.3 * volume.abs() });
                }
            }
        }
        for &atoms in double_bonds {
            let sign = Vec3::dihedral_cosine(atoms.map(|atom| positions[atom])).signum();
            stereo.double_bonds.push(CisTrans { atoms, sign });
        }
        stereo
    }

    /// Adds a building block's conditions, less those on atoms that `renumber` drops.
    pub fn extend(&mut self, block: &Self, renumber: impl Fn(usize) -> Option<usize>) {
        let all = |[a, b, c, d]: [usize; 4]| {
            Some([renumber(a)?, renumber(b)?, renumber(c)?, renumber(d)?])
        };
        let centres = block.centres.iter();
        self.centres
            .extend(centres.filter_map(|c| Some(Handedness { atoms: all(c.atoms)?, ..*c })));
        let bonds = block.double_bonds.iter();
        self.double_bonds
            .extend(bonds.filter_map(|b| Some(CisTrans { atoms: all(b.atoms)?, ..*b })));
    }

    /// Whether every centre is clearly the right way round, and every double bond within 60°.
    pub fn holds(&self, points: &[Point]) -> bool {
        let at = |atoms: [usize; 4]| atoms.map(|atom| to_position(&points[atom]));
        self.centres.iter().all(|centre| Vec3::volume(at(centre.atoms)) > centre.floor / 2.0)
            && self.double_bonds.iter().all(|b| b.sign * Vec3::dihedral_cosine(at(b.atoms)) > 0.5)
    }
}

/// A bond far from its length is threaded through a ring, or holds shut a cage that cannot close.
pub fn is_intact(bonds: &[Stretch], points: &[Point]) -> bool {
    bonds.iter().all(|bond| {
        let [a, b] = bond.atoms.map(|atom| to_position(&points[atom]));
        ((a - b).length() / bond.length - 1.0).abs() < 0.17
    })
}
