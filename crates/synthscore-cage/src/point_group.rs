//! The groups of rotations that leave a topology as it was.

use synthscore_chem::geometry::Vec3;

use super::symmetry::{IDENTITY, Matrix};
use super::topology::Layout;

#[derive(Clone)]
pub struct Rotation {
    pub matrix: Matrix,
    /// Where it takes each member of the cage.
    pub members: Vec<usize>,
}

impl Rotation {
    pub fn moves(&self, member: usize) -> bool {
        self.members[member] != member
    }

    /// The member that it takes to `member`.
    pub fn source(&self, member: usize) -> usize {
        self.members.iter().position(|&target| target == member).expect("it is a permutation")
    }
}

pub struct PointGroup {
    /// The identity comes first.
    pub rotations: Vec<Rotation>,
}

impl PointGroup {
    /// Every group of the layout's rotations, largest first.
    pub fn all(layout: &Layout) -> Vec<Self> {
        let rotations = rotations(layout);
        let product = |a: &Rotation, b: &Rotation| {
            let members: Vec<_> = a.members.iter().map(|&member| b.members[member]).collect();
            rotations.iter().position(|c| c.members == members).expect("rotations form a group")
        };
        let table: Vec<Vec<_>> =
            rotations.iter().map(|a| rotations.iter().map(|b| product(a, b)).collect()).collect();
        // Two rotations generate any finite group of them.
        let mut groups = Vec::new();
        for (a, b) in (0..table.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let (mut group, mut next) = (vec![0], 0);
            while let Some(&known) = group.get(next) {
                for found in [table[known][a], table[known][b]] {
                    group.extend((!group.contains(&found)).then_some(found));
                }
                next += 1;
            }
            group.sort_unstable();
            groups.push(group);
        }
        groups.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        groups.dedup();
        let group = |members: Vec<usize>| Self {
            rotations: members.into_iter().map(|index| rotations[index].clone()).collect(),
        };
        groups.into_iter().map(group).collect()
    }

    pub fn order(&self) -> usize {
        self.rotations.len()
    }

    /// Whether the two turn by the same angles, and leave as many members in place.
    pub fn is_like(&self, other: &Self) -> bool {
        let character = |group: &Self| {
            let each = group.rotations.iter().map(|rotation| {
                let trace: f64 = (0..3).map(|axis| rotation.matrix[axis].0[axis]).sum();
                let moved = (0..rotation.members.len()).filter(|&member| rotation.moves(member));
                (trace.round() as i8, moved.count())
            });
            let mut each: Vec<_> = each.collect();
            each.sort_unstable();
            each
        };
        character(self) == character(other)
    }
}

/// A rotation is fixed by where it takes one bond, so each bond is tried.
fn rotations(layout: &Layout) -> Vec<Rotation> {
    let centres = layout.centres();
    let bonds = layout.linkers.iter().flat_map(|&(linker, vertices)| {
        vertices.iter().map(move |&vertex| Vec3(layout.vertices[vertex]).axes(Vec3(linker)))
    });
    let bonds: Vec<_> = bonds.collect();
    let rotation = |&to: &Matrix| {
        let matrix = IDENTITY.map(|axis| axis.along(bonds[0]).spanned_by(to));
        let target = |centre: &Vec3| {
            centres.iter().position(|&other| (centre.spanned_by(matrix) - other).length() < 1e-3)
        };
        Some(Rotation { matrix, members: centres.iter().map(target).collect::<Option<_>>()? })
    };
    bonds.iter().filter_map(rotation).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::topology::Topology;

    #[test]
    fn each_topology_has_the_rotations_of_its_solid() {
        let orders = Topology::ALL.map(|topology| PointGroup::all(topology.layout())[0].order());
        assert_eq!(orders, [6, 12, 4, 6, 24, 12, 8, 6, 24]);
        assert_eq!(PointGroup::all(Topology::Tri8Di12.layout()).len(), 30);
    }
}
