//! Assembly: which atoms and bonds the cage has, and where its building blocks start out.

use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};
use synthscore_chem::geometry::{Bond, Graph, Vec3};

use super::automorphism::Turn;
use super::block::{BuildingBlock, Site, bulge, normal};
use super::point::{Point, to_position};
use super::point_group::{PointGroup, Rotation};
use super::stereo::{CisTrans, Stereo};
use super::structure::Structure;
use super::symmetry::Symmetry;
use super::topology::Topology;

/// No two blocks start with atoms nearer than this (Å).
const CLEARANCE: f64 = 2.2;

/// How each of the two blocks turns into itself, if it can.
pub type Turns<'a> = [Option<&'a Turn>; 2];

/// One copy of a building block in the cage.
struct Member {
    /// 0 on a vertex, 1 for a linker.
    kind: usize,
    centre: Vec3,
    /// The members that it is bonded to, anticlockwise as seen from outside.
    partners: Vec<usize>,
    /// The partner that the block's first site bonds to. The other sites follow in turn.
    first: usize,
    /// The cage's number for each atom of the block; `None` for those that leave as water.
    atoms: Vec<Option<usize>>,
}

impl Member {
    /// The site that bonds to `partner`.
    fn site_towards(&self, partner: usize) -> usize {
        let place = self.partners.iter().position(|&p| p == partner).expect("bonds are mutual");
        (place + self.partners.len() - self.first) % self.partners.len()
    }
}

pub struct Assembly<'a> {
    /// The block on the vertices, and the linker.
    blocks: [&'a BuildingBlock; 2],
    members: Vec<Member>,
    pub topology: Topology,
    pub graph: Graph,
    pub stereo: Stereo,
    /// The two atoms of each new bond.
    pub imines: Vec<[usize; 2]>,
    /// For each linker, the vertex and site that each of its sites bonds to, as in `A1-B3`.
    pub arrangement: Vec<String>,
    /// One of each kind of point group that the cage can have, from the largest to the trivial one.
    pub groups: Vec<PointGroup>,
}

impl<'a> Assembly<'a> {
    /// The blocks' numbers of sites must fit the topology. Blocks that can lie more than one way
    /// round are arranged to give the cage the most symmetry.
    pub fn new(topology: Topology, aldehyde: &'a BuildingBlock, amine: &'a BuildingBlock) -> Self {
        let on_vertices = aldehyde.sites.len() >= amine.sites.len();
        let mut assembly = Self {
            blocks: if on_vertices { [aldehyde, amine] } else { [amine, aldehyde] },
            members: Vec::new(),
            topology,
            graph: Graph::default(),
            stereo: Stereo::default(),
            imines: Vec::new(),
            arrangement: Vec::new(),
            groups: Vec::new(),
        };
        let layout = topology.layout();
        let (centres, first_linker) = (layout.centres(), layout.vertices.len());
        for vertex in 0..first_linker {
            let linkers = layout.linkers.iter().zip(first_linker..);
            let partners = linkers.filter(|(linker, _)| linker.1.contains(&vertex));
            assembly.add(0, &centres, partners.map(|(_, member)| member).collect());
        }
        for &(_, vertices) in layout.linkers {
            assembly.add(1, &centres, vertices.to_vec());
        }
        assembly.arrange(PointGroup::all(layout));
        for linker in first_linker..assembly.members.len() {
            assembly.join(linker);
        }
        assembly
    }

    fn add(&mut self, kind: usize, centres: &[Vec3], mut partners: Vec<usize>) {
        let (block, centre) = (self.blocks[kind], centres[self.members.len()]);
        if partners.len() > 2 {
            let axes = centre.axes(centres[partners[0]]);
            partners[1..].sort_by(|&a, &b| centres[a].turn(axes).total_cmp(&centres[b].turn(axes)));
        }
        let mut atoms = Vec::new();
        for (index, &atom) in block.graph.atoms.iter().enumerate() {
            let stays = !block.sites.iter().any(|site| site.leaving.contains(&index));
            atoms.push(stays.then_some(self.graph.atoms.len()));
            self.graph.atoms.extend(stays.then_some(atom));
        }
        for &Bond { atoms: [a, b], order } in &block.graph.bonds {
            let ends = atoms[a].zip(atoms[b]);
            self.graph.bonds.extend(ends.map(|ends| Bond { atoms: ends.into(), order }));
        }
        self.stereo.extend(&block.stereo, |atom| atoms[atom]);
        self.members.push(Member { kind, centre, partners, first: 0, atoms });
    }

    /// Turns the members to suit the largest of `groups` that the blocks allow.
    fn arrange(&mut self, mut groups: Vec<PointGroup>) {
        let members = 0..self.members.len();
        let suits_blocks = |group: &&PointGroup| {
            let on_axis = |rotation, member| {
                Rotation::moves(rotation, member) || self.allows(rotation, member)
            };
            group.rotations.iter().all(|turn| members.clone().all(|member| on_axis(turn, member)))
        };
        let largest = groups.iter().find(suits_blocks).expect("the trivial group suits any block");
        for member in members.clone() {
            let model = largest.rotations.iter().min_by_key(|rotation| rotation.source(member));
            let model = model.expect("a group has its identity");
            let partner = self.members[model.source(member)].partners[0];
            if model.source(member) != member {
                self.members[member].first =
                    self.members[member].site_towards(model.members[partner]);
            }
        }
        groups.retain(|group| {
            group
                .rotations
                .iter()
                .all(|turn| members.clone().all(|member| self.allows(turn, member)))
        });
        for group in groups {
            if !self.groups.iter().any(|kept| kept.is_like(&group)) {
                self.groups.push(group);
            }
        }
    }

    /// By how many sites a member's block turns in itself, when `rotation` moves it.
    fn shift(&self, rotation: &Rotation, member: usize) -> usize {
        let Member { partners, first, .. } = &self.members[member];
        self.members[rotation.members[member]].site_towards(rotation.members[partners[*first]])
    }

    fn allows(&self, rotation: &Rotation, member: usize) -> bool {
        let (shift, block) = (self.shift(rotation, member), self.blocks[self.members[member].kind]);
        shift == 0 || block.turns.iter().any(|turn| shift.is_multiple_of(turn.shift))
    }

    /// Where a block can sit on an axis in more than one way, as a ring can lie along it or across
    /// it, this draws one.
    pub fn draw_turns(&self, random: &mut impl Rng) -> Turns<'a> {
        self.blocks.map(|block| {
            let finest = block.turns.iter().filter(|turn| turn.shift == block.turns[0].shift);
            finest.choose(random)
        })
    }

    /// How one of `groups` exchanges the cage's atoms.
    pub fn symmetry(&self, group: &PointGroup, turns: Turns) -> Symmetry {
        let exchange = |rotation: &Rotation| {
            let mut atoms = Vec::with_capacity(self.graph.atoms.len());
            for (index, member) in self.members.iter().enumerate() {
                let (target, shift) =
                    (&self.members[rotation.members[index]], self.shift(rotation, index));
                let turned = |atom| turns[member.kind].map_or(atom, |turn| turn.by(shift, atom));
                atoms.extend((0..member.atoms.len()).filter_map(|atom| target.atoms[turned(atom)]));
            }
            (rotation.matrix, atoms)
        };
        let exchanges: Vec<_> = group.rotations.iter().map(exchange).collect();
        Symmetry::new(&self.graph, &exchanges, &self.imines)
    }

    pub fn structure(&self, points: &[Point]) -> Structure {
        Structure::centred(self.graph.clone(), &Vec::from_iter(points.iter().map(to_position)))
    }

    /// Forms a linker's imine bonds, all E.
    fn join(&mut self, linker: usize) {
        let mut ends = Vec::new();
        for &vertex in &self.members[linker].partners {
            let (own_site, [a, b]) = self.site_towards(linker, vertex);
            let (site, [d, c]) = self.site_towards(vertex, linker);
            self.graph.bonds.push(Bond { atoms: [b, c], order: 2 });
            self.imines.push([b, c]);
            self.stereo.double_bonds.push(CisTrans { atoms: [a, b, c, d], sign: -1.0 });
            ends.push((own_site, format!("{}{}", char::from(b'A' + vertex as u8), site + 1)));
        }
        ends.sort();
        self.arrangement.push(ends.into_iter().map(|end| end.1).collect::<Vec<_>>().join("-"));
    }

    /// Which group of its SMILES bonds `member` to `partner`, and the cage's numbers for that
    /// group's anchor and bonder.
    fn site_towards(&self, member: usize, partner: usize) -> (usize, [usize; 2]) {
        let member = &self.members[member];
        let Site { number, anchor, bonder, .. } =
            self.blocks[member.kind].sites[member.site_towards(partner)];
        (number, [anchor, bonder].map(|atom| member.atoms[atom].expect("only water leaves")))
    }

    /// Positions with the blocks where the topology has them and the imine bonds still open. All
    /// copies of a block take one conformer and twist. Half the starts are inside out, since a
    /// nearly flat block may face either way.
    pub fn starting_positions(&self, random: &mut impl Rng) -> Vec<Vec3> {
        let poses = self.blocks.map(|block| {
            let twist = if block.sites.len() > 2 { 0.7 } else { 2.0 };
            (random.random_range(0..block.conformers.len()), random.random_range(-twist..twist))
        });
        let sign = if random.random() { 1.0 } else { -1.0 };
        let centres: Vec<_> = self.members.iter().map(|member| member.centre * sign).collect();
        let members = self.members.iter().zip(&centres);
        let oriented: Vec<_> = members
            .map(|(member, &centre)| {
                let mut partners: Vec<_> =
                    member.partners.iter().map(|&other| centres[other]).collect();
                partners.rotate_left(member.first);
                self.orient(member, frame(&partners, centre), poses[member.kind])
            })
            .collect();
        let at_scale = |scale: f64| -> Vec<Vec<Vec3>> {
            let shifted = |(atoms, &centre): (&Vec<Vec3>, &Vec3)| {
                atoms.iter().map(|&atom| atom + centre * scale).collect()
            };
            oriented.iter().zip(&centres).map(shifted).collect()
        };
        // Draw the blocks in from afar, until they touch or their bonders start to pass each other.
        let widest = oriented.iter().flatten().map(|atom| atom.length()).fold(0.0, f64::max);
        let mut scale = 3.0 * (widest + CLEARANCE);
        let mut positions = at_scale(scale).concat();
        loop {
            scale *= 0.93;
            let closer = at_scale(scale);
            if scale < 1.0 || clash(&closer) || self.gap(&closer.concat()) > self.gap(&positions) {
                return positions;
            }
            positions = closer.concat();
        }
    }

    /// A member's atoms about the middle of its bonders, with its sites turned to the given frame.
    fn orient(
        &self,
        member: &Member,
        [axis, y, z]: [Vec3; 3],
        (conformer, twist): (usize, f64),
    ) -> Vec<Vec3> {
        let block = self.blocks[member.kind];
        let conformer = &block.conformers[conformer];
        let bonders: Vec<_> = block.sites.iter().map(|site| conformer[site.bonder]).collect();
        let from = frame(&bonders, bulge(conformer, &bonders));
        let (sin, cos) = twist.sin_cos();
        let to = [axis, y * cos + z * sin, z * cos - y * sin];
        let middle = Vec3::mean(bonders);
        let kept = conformer.iter().zip(&member.atoms).filter(|(_, number)| number.is_some());
        kept.map(|(&atom, _)| (atom - middle).along(from).spanned_by(to)).collect()
    }

    /// The total length of the imine bonds.
    fn gap(&self, positions: &[Vec3]) -> f64 {
        self.imines.iter().map(|&[a, b]| (positions[a] - positions[b]).length()).sum()
    }
}

/// Axes for two or more points. The first is the one that a block can twist about.
fn frame(points: &[Vec3], outward: Vec3) -> [Vec3; 3] {
    match *points {
        [first, second] => (second - first).axes(outward),
        _ => normal(points).axes(points[0] - Vec3::mean(points.iter().copied())),
    }
}

fn clash(members: &[Vec<Vec3>]) -> bool {
    members.iter().enumerate().any(|(index, member)| {
        let touches = |other: &Vec3| {
            member.iter().any(|&atom| (atom - *other).length_squared() < CLEARANCE * CLEARANCE)
        };
        members[..index].iter().flatten().any(touches)
    })
}
